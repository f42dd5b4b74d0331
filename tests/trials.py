"""Holds random recipes to all fifteen guarantees, by checkers that share no code with cavegen.

`python tests/trials.py 0 100000` runs those trial numbers, and prints each fault with its recipe.
"""

import random
import sys
import time
import traceback
from collections import Counter

import numpy as np
from jump_checker import check_jumper
from msgspec.structs import replace
from reference import check_ends_apart, check_guarantees
from solver import check_plot
from trial_recipes import random_fields

import cavegen
from cavegen import CavegenError, Recipe

AVERAGED_SEEDS = 40
SLOW = 2  # seconds
LEAST_GROUND = 500  # cells; a terrain with as many is never absent
LEAST_AVERAGED = 4  # a share of fewer cells cannot be met to a quarter in whole cells


def fields_of(number):
    return random_fields(random.Random(number))


def outcome(recipe, seed, **fields):
    """A cave, or the message that refuses it."""
    try:
        return cavegen.generate(recipe, seed=seed, **fields)
    except CavegenError as error:
        return str(error)


def run(number):
    """Says whether the trial was "played" or "refused". A broken guarantee is an `AssertionError`."""
    recipe = Recipe(**fields_of(number))
    cave = outcome(recipe, number)
    if isinstance(cave, str):
        for seed in ("again", "once more") if recipe.connect == "tunnel" else ():
            assert isinstance(outcome(recipe, seed), str), f"only some seeds are refused: {cave}"
        return "refused"
    check_cave(cave, recipe, number)
    check_wishes(cave, recipe)
    check_amounts(cave, recipe)
    return "played"


def check_cave(cave, recipe, number=0, placed=False):
    """Guarantees 1 to 6, and 8 to 15."""
    check_border(cave, recipe)
    check_guarantees(cave, recipe.passage, 0, corners=recipe.connect == "tunnel", wrap=cave.wrap, placed=True)
    if not (placed or recipe.spawn or recipe.exit or "S" in (recipe.sketch or "")):
        check_ends_apart(cave)
    if recipe.locks or cave.doors or cave.things:
        check_plot(cave, recipe.locks)
    if recipe.jump:
        check_jumper(cave, hitbox=(0.7, 0.9)[number % 2], overshoot=(0.1, 0.9)[number // 2 % 2])
    if "bridge" in cave.terrain_names:
        assert not (cave.mask("bridge") & cave.walls).any(), "a bridge blocks"


def check_border(cave, recipe):
    """It is open where there is an entrance, and nowhere else."""
    if cave.wrap or not (border := recipe.border):
        return
    for side, walls in (
        ("top", cave.walls), ("bottom", cave.walls[::-1]), ("left", cave.walls.T), ("right", cave.walls.T[::-1]),
    ):  # fmt: skip
        assert walls[0].all() != (side in recipe.entrances), f"the {side} border is not as asked"
        assert walls[:border].all() or side in recipe.entrances, f"the {side} border is open"


def check_wishes(cave, recipe):
    """What the recipe gives a place, or requires, is there."""
    assert (recipe.spawn or cave.spawn, recipe.exit or cave.exit) == (cave.spawn, cave.exit), "an end has moved"
    assert sorted(room.name for room in cave.rooms) == [room.name for room in recipe.rooms], "a room is missing"
    assert sum(not door.key for door in cave.doors) >= sum(room.secret for room in recipe.rooms), "a secret is open"
    for rule in recipe.things:
        points = [thing[1:] for thing in cave.things if thing.name == rule.name]
        assert not rule.required or len(points) >= rule.counts[0], "a required thing is missing"
        assert rule.per or len(points) <= rule.counts[-1], "there are too many things"
        assert not rule.at or points == [rule.at], "a thing is not at its place"
        if rule.within and not rule.required:
            assert all(cave.mask(rule.within)[y, x] for x, y in points), "a thing has left its place"


def check_amounts(cave, recipe):
    """Guarantee 7. If this seed misses a share by more than a quarter, the average over many must not."""
    if cave.width >= 80 and cave.height >= 50:
        assert all(cave.mask(biome.name).any() for biome in recipe.biomes), "a biome is absent"
    if not recipe.terrain:
        return
    names = {part.name for part in recipe.terrain}  # things that lie in a terrain still have floor dug for them
    things = [replace(rule, within=None) if rule.within in names else rule for rule in recipe.things]
    bare = recipe.replace(terrain=[], things=things)
    if recipe.jump and all(isinstance(outcome(bare, seed), str) for seed in (cave.seed, "again")):
        return  # there is no floor without the terrain, to take a share of
    if _missed(recipe, amounts := [amounts_of(cave, bare)]):
        for seed in range(AVERAGED_SEEDS):
            if not isinstance(other := outcome(recipe, seed), str):
                amounts.append(amounts_of(other, bare))
            if seed >= 3 and not _missed(recipe, amounts):
                return
        raise AssertionError(f"a share is missed: {_missed(recipe, amounts)}")


def amounts_of(cave, bare):
    """For each terrain, the cells that it covers and those that it should."""
    plain = outcome(bare, cave.seed)
    assert not isinstance(plain, str), f"only some seeds are refused: {plain}"
    free, amounts = ~pinned(plain), []
    for part in cave.recipe.terrain:
        area = plain.mask(part.within) if part.within else True
        cells, ground = cave.mask(part.name), int(((plain.walls == (part.on == "rock")) & area & free).sum())
        assert not (part.within and (cells & ~cave.mask(part.within)).any()), "a terrain has left its biome"
        assert (cave.walls[cells] == (part.blocks or part.on == "rock")).all(), "a terrain has the wrong footing"
        assert ground < LEAST_GROUND or cells.any(), f"a terrain is absent: {part.name}"
        amounts.append((int(cells.sum()), ground * part.share))
    return amounts


def pinned(cave):
    """The cells that the sketch and the rooms draw, and the bodies at given ends."""
    cells, recipe = np.zeros_like(cave.walls), cave.recipe
    if recipe.sketch:
        drawn = np.array([list(row) for row in recipe.sketch.split()]) != "?"
        rows, columns = (np.arange(side) * few // side for side, few in zip(cells.shape, drawn.shape, strict=True))
        inside = np.s_[(border := recipe.border * (not cave.wrap)) : cave.height - border, border : cave.width - border]
        cells[inside] = drawn[rows][:, columns][inside]  # a sketch does not draw on the border
    for room in cave.rooms:
        cells[room.y : room.y + room.height, room.x : room.x + room.width] = True
    for x, y in filter(None, (recipe.spawn, recipe.exit)):
        cells[y : y + cave.passage, x : x + cave.passage] = True
    return cells


def _missed(recipe, amounts):
    means = zip(recipe.terrain, np.mean(amounts, axis=0).tolist(), strict=True)
    return {
        part.name: round(got / due, 2)
        for part, (got, due) in means
        if due >= LEAST_AVERAGED and abs(got - due) > due / 4
    }


def main(first, stop):
    tally = Counter()
    with cavegen.kernel_mode("compiled"):
        for number in range(first, stop):
            began = time.process_time()
            try:
                tally[run(number)] += 1
            except Exception as error:
                tally["faulty"] += 1
                place = traceback.extract_tb(error.__traceback__)[-1]
                print(f"{number}: {error!r} in {place.name}:{place.lineno}\n    {fields_of(number)}", flush=True)
            if (took := time.process_time() - began) > SLOW and number > first + 20:
                print(f"{number} took {took:.0f} s", flush=True)
            if (number + 1) % 500 == 0 or number + 1 == stop:
                print(f"Trials {first} to {number}: {dict(tally)}, {time.process_time():.0f} s of CPU", flush=True)
    return tally["faulty"]


if __name__ == "__main__":
    sys.exit(bool(main(*map(int, sys.argv[1:]))))
