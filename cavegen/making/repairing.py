"""Making anyone's map playable: it enters the list of stages at `connect`."""

from contextlib import suppress

import numpy as np

from cavegen.automaton.stepping import Pins
from cavegen.connect.bodies import covered_by, positions_in
from cavegen.connect.floor import Floor
from cavegen.core.errors import CavegenError
from cavegen.core.grid import count, grid_of
from cavegen.core.kernels.words import Words
from cavegen.core.seeds import Seed
from cavegen.making.clearing import clear_the_way
from cavegen.making.doors import keep_doors
from cavegen.making.editing import marks_last
from cavegen.making.jumps import aid_jumper
from cavegen.making.land.mending import connect_over_terrain
from cavegen.making.layout import lay_out
from cavegen.making.layout.entrances import entrances_in, openings_at
from cavegen.making.pipeline import marked, start_of
from cavegen.making.standing import standing_marks
from cavegen.making.ways import door_cells, over, secret_cells, solid_cells
from cavegen.making.zones import zones_of
from cavegen.model.draft import Draft, Marks
from cavegen.model.jump import AIDS
from cavegen.model.recipe import Recipe, fields_in, sides_of

REPAIR_FIELDS = fields_in("repair")


def repaired(draft: Draft, given: dict[str, object], wrap: bool | None = None, seed: Seed | None = None) -> Draft:
    """The playable draft. Of the `REPAIR_FIELDS`, those that are not `given` come from its own recipe."""
    grid = grid_of(draft.grid.shape, draft.wrap if wrap is None else bool(wrap))
    own = draft.recipe or Recipe(passage=max(2, draft.passage), connect="none")
    chosen = {name: getattr(own, name) if given.get(name) is None else given[name] for name in REPAIR_FIELDS}
    settings = Recipe.load(Recipe(), **sides_of(grid.shape), edges="wrap" if grid.wrap else "alive", **chosen)
    draft, openings = _with_openings(draft, settings)
    start = with_design(draft)
    _check_doors(start, settings)
    designed, floor = start.pins, Floor(grid, draft.floor.words, settings.passage)
    start = start.replace(floor=floor, natural=None, earlier_repair=(0, 0))
    pins = _pins_for(start, settings, openings)
    done = connect_over_terrain(
        start.replace(recipe=settings, seed=(draft.seed if seed is None else seed) or 0, pins=pins)
    )
    kept = _in_plain_sight(draft, draft.marks if marks_last(draft) else draft.placed).on(done.floor)
    done = _past_obstacles(done.replace(placed=draft.placed.on(done.floor)), kept)
    done = aid_jumper(done)
    kept = standing_marks(done, kept, scatters_again=not draft.design or draft.design.things in ((), own.things))
    recipe = _recipe_after(draft.recipe, settings)
    done = done.replace(recipe=recipe, design=draft.design_under(recipe), seed=draft.seed, pins=designed)
    return marked(_in_their_zones(done.with_marks(kept.on(done.floor), placed=draft.placed.on(done.floor))))


def repaired_in_editor(draft: Draft) -> Draft:
    """The repair of a map that is open in an editor: the marks that show there stay, and no loops are added."""
    return repaired(draft.replace(placed=draft.known_marks), {"connect": "tunnel", "extra_tunnels": 0})


def repair_report(before: Draft, after: Draft) -> str:
    """What to tell the user of a repair."""
    dug, filled = after.repair_counts
    old = {cover.name: cover.cells for cover in before.covers}
    new = {c.name: count(c.cells & ~old.get(c.name, before.grid.empty())) for c in after.covers if c.name in AIDS}
    built = " and ".join(f"{cells:,} cells of {aid}" for aid, cells in new.items() if cells)
    return f"Repair dug {dug:,} cells and filled {filled:,}." + (f" It built {built}." if built else "")


def _in_plain_sight(draft: Draft, marks: Marks) -> Marks:
    """The marks, less an end that was chosen in a secret room because an edit had cut off all else."""
    if not (hidden := secret_cells(draft.rooms)) or draft.floor.in_one_piece:
        return marks
    inside = over(draft.grid, hidden, draft.passage)
    spawn, exit_ = (
        None if end and end != placed and draft.grid.holds(inside, end) else end
        for end, placed in zip(marks[:2], draft.placed[:2], strict=True)
    )
    return marks._replace(spawn=spawn, exit=exit_)


def _in_their_zones(draft: Draft) -> Draft:
    """The draft less the ends that were chosen after an edit, on the wrong side of a lock."""
    if not (locked := keep_doors(draft)).plot.gates:
        return draft
    zone_for = zones_of(locked).zone_for
    spawn, exit_ = (
        end if end and (end == draft.placed[number] or draft.grid.holds(zone_for(number, None), end)) else None
        for number, end in enumerate(draft.known_marks[:2])
    )
    return draft.replace(spawn_mark=spawn, exit_mark=exit_)


def _recipe_after(recipe: Recipe | None, settings: Recipe) -> Recipe | None:
    """A cave's recipe tells its passage and jump. Its loops stay as they were, since repair only ever adds some."""
    if recipe and (recipe.passage, recipe.connect, recipe.jump) != (settings.passage, settings.connect, settings.jump):
        with suppress(CavegenError):  # the map may have been resized since, to fit what its recipe cannot
            return recipe.replace(
                **{name: getattr(settings, name) for name in REPAIR_FIELDS if name != "extra_tunnels"}
            )
    return settings if settings.jump and not (recipe and recipe.jump == settings.jump) else recipe


def with_design(draft: Draft) -> Draft:
    """The draft with the pins of its sketch, rooms and locks, less those that an edit has undone, and with its plot.

    A file stores only their recipe.
    """
    recipe, pins, plot = draft.design or draft.asked, draft.pins, draft.plot
    if not (recipe.sketch or recipe.rooms or (recipe.locks and draft.doors) or any(rule.at for rule in recipe.things)):
        return draft.replace(pins=None)
    forgotten = pins is None or len(plot.gates) < recipe.locks  # an edit that buries the way to a door drops its gate
    if forgotten and draft.seed is not None and recipe.shape == draft.grid.shape:
        with suppress(CavegenError):  # a file may hold any recipe
            design = lay_out(start_of(recipe, draft.seed))
            pins, plot = design.pins, design.plot
    return draft.replace(pins=pins and Pins(pins.wall & ~draft.floor.words, pins.floor & draft.floor.words), plot=plot)


def _with_openings(draft: Draft, settings: Recipe) -> tuple[Draft, Words | None]:
    """The gaps in the border that hold what the user placed, and the draft whose ends step aside for a larger body."""
    grid, passage, border, placed = draft.grid, settings.passage, settings.border, draft.placed
    if not any(placed) or settings.connect != "tunnel" or settings.edges == "wrap" or draft.depth:
        return draft, None
    outer = [point for point in placed.points if not grid.holds(grid.interior(border), point)]
    openings = (
        grid.pack(openings_at(outer, draft.walls, passage, border)) if outer and not draft.asked.entrances else None
    )
    room = positions_in(grid, grid.interior(border) | (draft.floor.words if openings is None else openings), passage)
    steps = sorted(np.ndindex(passage, passage), key=sum) if passage > draft.passage or settings.jump else [(0, 0)]
    rooms = [room]
    if settings.jump:  # an end that is drawn on the ground is the body's foot, so it rises sooner than dig in
        rooms.insert(0, room & positions_in(grid, draft.floor.words, passage))
    for name, end in zip(("spawn", "exit"), placed[:2], strict=True):
        near = [(end[0] - back, end[1] - up) for back, up in steps] if end else ()
        if (moved := next((at for cells in rooms for at in near if grid.holds(cells, at)), end)) != end:
            placed = placed._replace(spawn=moved) if name == "spawn" else placed._replace(exit=moved)
            draft = draft.replace(placed=placed, **{f"{name}_mark": moved})
    return draft, openings


def _check_doors(draft: Draft, settings: Recipe) -> None:
    """Refuse a repair that would spoil a lock."""
    gates = {gate.cells for gate in draft.plot.gates} if draft.pins else set()
    for door in (door for door in draft.doors if door.key):
        if len(door.cells) < settings.passage and door.cells in gates:
            raise CavegenError(
                f"The {door.name} is {len(door.cells)} cells wide, so no passage of {settings.passage} leads through "
                f"it. Generate the cave with passage = {settings.passage}."
            )
        if settings.jump:
            raise CavegenError("A side view has no locks, so this cave takes no jump. Generate it with locks = 0.")
        if settings.extra_tunnels and not gates:
            raise CavegenError(f"An extra tunnel might lead round the {door.name}. Leave extra_tunnels out.")


def _past_obstacles(done: Draft, kept: Marks) -> Draft:
    """The draft with a way round each solid thing that is kept, and round each secret door."""
    if not ((solids := solid_cells(kept.things or ())) or done.plot.secrets):
        return done
    start = keep_doors(done.with_marks(kept))
    try:
        cleared = clear_the_way(start.replace(plot=start.plot._replace(things=start.things)))
    except CavegenError:
        if solids:
            raise
        return done  # an edit may have moved an end into a secret room
    return done.replace(floor=cleared.floor, covers=cleared.covers)


def _pins_for(draft: Draft, settings: Recipe, openings: Words | None) -> Pins | None:
    """The designer's pins, and floor in the entrances and under what the user placed, so that tunnels lead there."""
    grid, passage, border = draft.grid, settings.passage, 0 if draft.wrap else settings.border
    drawn = draft.asked.sketch or draft.asked.rooms
    floors = [grid.inside(draft.pins.floor, border) if drawn else grid.empty()] if draft.pins else []
    if settings.connect == "tunnel" and draft.doors:
        keys = [door.key[1:] for door in draft.doors if door.key]
        floors.append(grid.inside(grid.words_of(door_cells(draft.doors) + keys), border))
        lines = {door.cells for door in draft.doors} if passage == draft.asked.passage else ()
        sides = [side for gate in draft.plot.gates if gate.cells in lines for side in gate[1:]]
        floors.append(covered_by(grid, grid.words_of(sides), passage))
    if draft.asked.entrances and border and settings.connect != "none" and not draft.depth:
        floors.append(grid.pack(entrances_in(draft.walls, draft.asked.entrances, passage, border)))
        if settings.connect == "largest":  # which may not dig
            floors[-1] = covered_by(grid, positions_in(grid, floors[-1] & draft.floor.words, passage), passage)
    if settings.connect == "tunnel" and any(draft.placed):
        floors.append(grid.inside(_under(draft, draft.placed), border))  # what lies in its corners is given up
    floors += [] if openings is None else [openings]
    if not floors:
        return None
    floor = grid.empty()
    for cells in floors:
        floor |= cells
    return Pins(draft.pins.wall & ~floor if draft.pins else grid.empty(), floor)


def _under(draft: Draft, marks: Marks) -> Words:
    bodies = covered_by(draft.grid, draft.grid.words_of([*filter(None, marks[:2])]), draft.passage)
    return bodies | draft.grid.words_of([thing[1:] for thing in marks.things or ()])
