"""Side views: the recipe's jump, what repair builds, and a jumper's routes and things."""

import pickle

import numpy as np
import pytest
from click.testing import CliRunner
from jump_checker import check_jumper
from scipy import ndimage
from tilemaps import cells

import cavegen
from cavegen import CavegenError, Jump, Recipe
from cavegen.cli import main

UPRIGHT = [[0, 1, 0]] * 3


def side_view(rows, passage=1, **fields):
    """A drawn map as it is, with H for ladders and = for platforms."""
    marks = np.array([[*row] for row in rows.split("/")])
    ends = {end: fields.pop(end, None) for end in ("spawn", "exit")}
    cave = cavegen.Cave(marks == "#", passage=passage, recipe=Recipe(jump=fields, passage=passage), **ends)
    return cave.replace(terrain={"ladder": marks == "H", "platform": marks == "=", "lava": marks == "~"})


def gap(width, headroom=6):
    sky, pit = "#" + "." * (width + 6) + "#", "####" + "." * width + "####"
    return "/".join(["#" * (width + 8), *[sky] * headroom, *[pit] * 8, "#" * (width + 8)])


@pytest.mark.parametrize("passage", [1, 2, 3])
def test_a_gap_of_reach_is_jumped_and_a_wider_one_is_not(passage):
    for width, crossed in ((4, True), (5, False)):
        cave = side_view(gap(width, headroom=8), passage)
        moves = cave.moves((1, 9 - passage), (width + 4, 9 - passage))
        assert [move.kind for move in moves if move.kind != "walk"] == ["jump"] * crossed


def test_a_low_ceiling_spoils_a_legal_gap():
    assert side_view(gap(4, headroom=2)).route((1, 2), (9, 2)) == []


@pytest.mark.parametrize("height", [1, 2, 5])
def test_a_ledge_of_height_is_got_onto_and_a_higher_one_is_not(height):
    for rise in (height, height + 1):
        cave = side_view("/".join(["######", *["#....#"] * 3, *["#..###"] * rise, "######"]), height=height)
        assert bool(cave.route((1, 3 + rise), (4, 3))) == (rise == height)
        assert cave.route((4, 3), (1, 3 + rise))


def test_moves_tell_their_kinds_and_make_up_the_route():
    cave = side_view("########/#......#/#.H....#/#.H#...#/#.H#.==#/#.H#...#/########", height=2, reach=1)
    moves = cave.moves((1, 5), (4, 5))
    assert [move.kind for move in moves] == ["walk", "climb", "climb", "climb", "walk", "fall"]
    assert cave.route((1, 5), (4, 5)) == [(1, 5), *(at for move in moves for at in move.positions[1:])]
    assert cave.moves((6, 5), (6, 3)) == [("jump", (6, 5), (6, 3))]
    assert len(cave.route((6, 3), (6, 5))) == 7, "a platform is not passed from above"
    assert cave.distance_from((1, 5))[5, 4] == len(cave.route((1, 5), (4, 5))) - 1
    assert cave.route((1, 1), (1, 5)) == [(1, y) for y in range(1, 6)], "a body in the air falls first"


def test_no_move_touches_lava():
    cave = side_view("#########/" + "#.......#/" * 5 + "###~~~###/#########", reach=5)
    assert cave.route((1, 5), (7, 5)) == []
    assert cavegen.repair(cave.replace(spawn=(1, 5), exit=(7, 5)), passage=1).path > 0


def test_the_checker_finds_a_trap_and_a_missing_ladder():
    with pytest.raises(AssertionError, match="no way"):
        check_jumper(side_view(gap(4), spawn=(1, 6), exit=(10, 6)))
    cave = cavegen.generate("shafts", seed=1)
    with pytest.raises(AssertionError, match="no way"):
        check_jumper(cave.replace(terrain={"floor": cave.mask("ladder")}))


@pytest.mark.parametrize("preset", ["strata", "cavern"])
def test_aids_are_few_and_look_built(preset):
    shares = []
    for seed in range(25):
        cave = cavegen.generate(preset, seed=seed, jump={})
        ladders, platforms = cave.mask("ladder"), cave.mask("platform")
        assert np.array_equal(cave.walls, cavegen.generate(preset, seed=seed).walls)
        shares.append((ladders | platforms).sum() / (~cave.walls).sum())
        bears = cave.walls | platforms
        for rows, column in ndimage.find_objects(ndimage.label(ladders, UPRIGHT)[0]):
            assert bears[rows.stop, column.start], "a ladder hangs in the air"
            assert bears[rows.start + 1, max(column.start - 2, 0) : column.start + 3].any(), "it ends at no ledge"
        for row, columns in ndimage.find_objects(ndimage.label(platforms, np.transpose(UPRIGHT))[0]):
            near = platforms[max(row.start - 3, 0) : row.stop + 3, max(columns.start - 2, 0) : columns.stop + 2]
            anchored = cave.walls[row.start, [columns.start - 1, columns.stop]].any()
            assert anchored or near.sum() > columns.stop - columns.start, "a platform floats alone"
    assert np.mean(shares) <= 0.05


@pytest.mark.parametrize(("height", "reach", "passage"), [(3, 4, 2), (1, 1, 2), (2, 4, 3)])
def test_with_no_aids_most_floor_is_kept(height, reach, passage):
    kept = []
    for preset, seed in [(preset, seed) for preset in ("strata", "cavern") for seed in range(4)]:
        floor = ~cavegen.generate(preset, seed=seed, passage=passage).walls
        cave = cavegen.generate(preset, seed=seed, passage=passage, jump=Jump(height=height, reach=reach, aids=()))
        assert cave.terrain_names == ("floor", "rock")
        kept.append((floor & ~cave.walls).sum() / floor.sum())
    assert np.mean(kept) >= 0.8


@pytest.mark.parametrize("preset", ["shafts", "ledges"])
def test_presets_lead_down_or_to_the_right(preset):
    for seed in range(5):
        check_jumper(cave := cavegen.generate(preset, seed=seed))
        axis = preset == "shafts"
        assert cave.exit[axis] - cave.spawn[axis] > max(cave.walls.shape) // 2


@pytest.mark.parametrize("aids", [["ladder", "platform"], ["platform"], []])
def test_plain_and_compiled_give_the_same_cave(aids):
    caves = []
    for mode in ("plain", "compiled"):
        with cavegen.kernel_mode(mode):
            cave = cavegen.generate("ledges", seed=3, width=60, jump={"aids": aids})
            caves.append(
                (cave.terrain.tolist(), cave.route(cave.spawn, cave.exit), cave.things, cave.distance.tolist())
            )
    assert caves[0] == caves[1]


def test_anyones_map_is_repaired_once_and_for_all(tmp_path):
    cave = cavegen.repair(cavegen.generate("strata", seed=2, connect="none").walls, jump={"height": 2, "reach": 3})
    check_jumper(cave)
    cave.save(tmp_path / "cave.json")
    for again in (cavegen.repair(cave), cavegen.load(tmp_path / "cave.json"), pickle.loads(pickle.dumps(cave))):
        assert np.array_equal(again.terrain, cave.terrain)
        assert (again.jump, again.spawn, again.exit, again.path) == (cave.jump, cave.spawn, cave.exit, cave.path)


@pytest.mark.parametrize("aids", [["ladder"], ["platform"], []])
def test_what_was_placed_in_the_air_stays_and_comes_in_reach(aids):
    walls = np.pad(np.zeros((24, 40), bool), 1, constant_values=True)
    placed = cavegen.Cave(walls, passage=2, spawn=(5, 8), exit=(30, 23), things=[("star", 30, 10)])
    cave = cavegen.repair(placed, jump={"aids": aids})
    assert (cave.spawn, cave.exit, cave.things) == (placed.spawn, placed.exit, placed.things)
    check_jumper(cave)


def test_chosen_ends_and_things_move_to_the_ground():
    check_jumper(cavegen.repair(cavegen.generate("cavern", seed=4, things=[{"name": "coin", "count": 20}]), jump={}))


def test_things_take_the_ground_and_the_ceiling():
    rules = [{"name": where, "where": where, "count": 15} for where in ("ground", "ceiling")]
    cave = cavegen.generate("shafts", seed=3, things=rules)
    bears = cave.rock | cave.mask("platform")
    assert len(cave.things) == 30
    for name, x, y in cave.things:
        assert cave.rock[y - 1, x] if name == "ceiling" else bears[y + 1, x] and cave.route(cave.spawn, (x, y))


@pytest.mark.parametrize("blocks", [False, True])
def test_pools_are_level_and_cover_their_share(blocks):
    shares = []
    for seed in range(12):
        cave = cavegen.generate("cavern", seed=seed, jump={}, terrain=[{"name": "oil", "share": 0.1, "blocks": blocks}])
        pools, count = ndimage.label(cave.mask("oil"))
        for pool in range(1, count + 1):
            surface = (pools == pool) & np.roll(cave.mask("floor"), 1, axis=0)
            assert len({*np.nonzero(surface)[0]}) <= 1
        shares.append(cave.mask("oil").sum() / (~cavegen.generate("cavern", seed=seed).walls).sum())
    assert 0.075 <= np.mean(shares) <= 0.125


@pytest.mark.parametrize(("width", "height", "passage"), [(2, 45, 2), (7, 8, 7), (64, 30, 1), (1, 1, 1)])
def test_a_map_with_no_border_is_built_within_its_edges(width, height, passage):
    with cavegen.kernel_mode("plain"):  # which checks every index
        cave = cavegen.generate(
            width=width, height=height, passage=passage, border=0, fill=0.6, jump="1,4,none", seed=7
        )
    check_jumper(cave)


@pytest.mark.parametrize("aids", [[], ["platform"]])
def test_a_river_of_lava_is_crossed_without_hollowing_the_cave(aids):
    river = {"name": "lava", "shape": "river", "blocks": True}
    for seed in range(8):
        rock = cavegen.generate("cavern", seed=seed).walls
        cave = cavegen.generate("cavern", seed=seed, jump={"aids": aids}, terrain=[river])
        assert (rock & ~cave.walls).sum() < 0.15 * rock.sum()
        assert not cave.mask("bridge").any()


def test_an_end_that_is_drawn_on_the_ground_stands_on_it(tmp_path):
    (tmp_path / "map.txt").write_text("\n".join(["#" * 12, *["#..........#"] * 4, "#.S.......E#", *["#" * 12] * 3]))
    cave = cavegen.repair(drawn := cavegen.load(tmp_path / "map.txt"), jump={})
    assert (cave.spawn, cave.exit) == ((2, 4), (9, 4))
    assert np.array_equal(cave.walls, drawn.walls)


def test_water_never_lies_on_lava():
    pools = [{"name": "water", "share": 0.1}, {"name": "lava", "share": 0.06, "blocks": True}]
    for seed in range(30):
        cave = cavegen.generate(seed=seed, jump={"aids": ["platform"]}, terrain=pools)
        assert not (cave.mask("water")[:-1] & cave.mask("lava")[1:]).any(), seed


def test_no_jump_counts_on_a_rung_that_only_the_top_of_a_large_body_touches():
    def climbs(rungs):
        rows = ["#" * 6, *["#.H..#"] * rungs, *["#....#"] * (12 - rungs), "#" * 6]
        return bool(side_view("/".join(rows), passage=4, height=3).route((1, 9), (1, 1)))

    assert (climbs(6), climbs(7)) == (False, True)


def test_more_pools_than_a_map_holds_are_refused_for_every_seed():
    pools = [{"name": name, "share": 0.25} for name in ("water", "oil", "mud")]
    for seed in range(4):
        with pytest.raises(CavegenError, match=r"cannot give the terrain '\w+' its share.*Lower"):
            cavegen.generate(seed=seed, width=30, height=24, fill=0, passage=4, jump={}, terrain=pools)


def test_pins_that_trap_the_jumper_are_refused_by_cell():
    well = "\n".join(["#" * 12, *["#" + "." * 10 + "#"] * 3, *["#..######..#"] * 8, "#" * 12])
    fields = {"sketch": well, "width": 12, "height": 13, "seed": 1}
    with pytest.raises(CavegenError, match=r"at \((1|9), 10\) traps the jumper"):
        cavegen.generate(jump={"aids": []}, **fields)
    check_jumper(cavegen.generate(jump={}, **fields))


@pytest.mark.parametrize(
    ("fields", "named"),
    [
        ({"locks": 1}, "locks"),
        ({"edges": "wrap"}, "jump"),
        ({"connect": "none"}, "jump"),
        ({"jump": {"height": 0}}, "jump.height"),
        ({"jump": {"aids": ["rope"]}}, "ladder"),
        ({"jump": "3"}, "HEIGHT,REACH"),
        ({"jump": None, "things": [{"name": "bat", "where": "ceiling"}]}, "ceiling"),
    ],
)
def test_what_a_side_view_cannot_be_is_refused_by_name(fields, named):
    with pytest.raises(CavegenError, match=named):
        cavegen.generate("cavern", **{"jump": {}} | fields)


def test_worlds_and_3d_refuse_jump():
    for make in (lambda: cavegen.World("cavern", jump={}), lambda: cavegen.generate("caverns-3d", jump={})):
        with pytest.raises(CavegenError, match="jump"):
            make()


def test_physics_give_the_same_jump_in_any_unit_of_time():
    arcade = Jump.from_physics(gravity=1, jump_speed=20, run_speed=5, tile_size=32)
    assert (arcade.height, arcade.reach) == (5, 5)  # it rises 190 pixels, and is up for 39 updates
    assert Jump.from_physics(gravity=3600, jump_speed=-1200, run_speed=300, tile_size=32, step=1 / 60) == arcade
    with pytest.raises(CavegenError, match="step=1/60"):
        Jump.from_physics(gravity=980, jump_speed=400, run_speed=300, tile_size=16)
    with pytest.raises(CavegenError, match="gravity"):
        Jump.from_physics(gravity=0, jump_speed=20, run_speed=5, tile_size=32)


def test_convert_repairs_for_a_jumper_and_inspect_draws_it(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    cavegen.Cave(cells(gap(4)), spawn=(1, 6), exit=(10, 6)).save(drawn := "drawn.json")
    run, out = CliRunner().invoke, "out.json"
    assert run(main, f"convert {drawn} --repair --passage 1 --jump 3,4,ladder -o {out}").exit_code == 0
    assert cavegen.load(out).jump == Jump(aids=["ladder"])
    drawing = run(main, f"inspect {out} --draw jumps").output
    assert {*"H_*"} <= {*drawing}
    assert "!" not in drawing
    side_view(gap(4), spawn=(1, 6), exit=(10, 6)).save(drawn)
    assert {*"!^"} <= {*run(main, f"inspect {drawn} --draw jumps").output}
    assert run(main, f"inspect {drawn} -o jumps.png").exit_code == 0
