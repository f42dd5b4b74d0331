"""What the tilemap tests share: caves, small maps written out, and the real Tiled."""

import json
import subprocess
import time
import uuid

import numpy as np
from programs import offline_home

import cavegen
from cavegen.cave import draft_of
from cavegen.plugins.tiled_install import install

USER = """
let started = false;
tiled.activeAssetChanged.connect(function (map) {
    if (started || !map || !map.isTileMap) return;
    started = true;
    const folder = FileInfo.path(map.fileName) + "/", notes = {};
    const keep = name => tiled.mapFormat("tmx").write(map, folder + name + ".tmx");
    const layer = name => map.layers.find(each => each.name === name);
    try { STEPS } catch (error) { notes.error = error.message; }
    const file = new TextFile(folder + "notes.json", TextFile.WriteOnly);
    file.write(JSON.stringify(notes));
    file.commit();
});
"""


AWKWARD = ['say "hi"', "<a> & 'b'", "two\nlines\r\tand a tab", "пещера 洞窟 🦇", "back\\nslash\\\\", '"\\/"', "]]>"]


def cells(drawing):
    return np.array([[mark == "#" for mark in row] for row in drawing.split("/")])


def sample_cave(**overrides):
    things = [{"name": "treasure", "count": 3}, {"name": "big bat", "count": 2}]
    return cavegen.generate(**{"width": 37, "height": 22, "seed": 5, "fill": 0.45, "things": things} | overrides)


def awkward_cave(text):
    return sample_cave(seed=text, things=[{"name": text, "count": 2}], sketch="??\n??")


def assert_same_cave(loaded, cave):
    assert np.array_equal(loaded.walls, cave.walls)
    for name in ("spawn", "exit", "things", "seed", "recipe", "passage", "wrap"):
        assert getattr(loaded, name) == getattr(cave, name), name
    assert draft_of(loaded).placed == draft_of(cave).placed


def run_tiled(folder, *command):
    subprocess.run(list(map(str, command)), env=offline_home(folder), check=True, capture_output=True, timeout=60)


def use_plugin(command, environment, folder, steps, screen=None, meanwhile=None):
    """Open map.tmx in Tiled, run some steps, and return their notes. On a screen, `meanwhile` answers dialogs."""
    extensions = install(folder / "config/tiled/extensions").parent
    (extensions / "user.js").write_text(USER.replace("STEPS", steps), "utf-8")
    notes, display = folder / "notes.json", {"QT_QPA_PLATFORM": "xcb", "DISPLAY": screen.display} if screen else {}
    with subprocess.Popen(
        [*command, folder / "map.tmx"], env=environment | display, stderr=subprocess.DEVNULL
    ) as tiled:
        try:
            if screen:
                screen.process = tiled
                meanwhile()
            deadline = time.monotonic() + 120
            while not notes.exists() and tiled.poll() is None and time.monotonic() < deadline:
                time.sleep(0.05)
        finally:
            tiled.kill()
    return json.loads(notes.read_text("utf-8"))


def level_cave(**overrides):
    """A small cave with some of everything."""
    recipe = {
        "width": 44,
        "height": 30,
        "seed": 3,
        "locks": 1,
        "biomes": [{"name": "upper", "share": 1}, {"name": "deep", "share": 1, "theme": "lava"}],
        "terrain": [
            {"name": "water", "share": 0.1, "blocks": False},
            {"name": "lava", "share": 0.1, "blocks": True, "shore": "ash"},
            {"name": "gold ore", "shape": "veins", "on": "rock", "share": 0.05},
        ],
        "rooms": [{"name": "vault", "secret": True, "plan": "######\n#....#\n#....#\n######"}],
        "things": [
            {"name": "chest", "count": 2, "solid": True, "properties": {"gold": 50, "rare item": "a<b", "odds": 0.5}}
        ],
    }
    return cavegen.generate(**recipe | overrides)


def assert_same_level(loaded, cave):
    for name in ("walls", "terrain", "biome"):
        assert np.array_equal(getattr(loaded, name), getattr(cave, name)), name
    for name in ("terrain_names", "biome_names", "spawn", "exit", "things", "doors", "rooms"):
        assert getattr(loaded, name) == getattr(cave, name), name
    assert [(each.properties, each.solid) for each in loaded.things] == [(t.properties, t.solid) for t in cave.things]


def csv(rows):
    return ",\n".join(",".join(row) for row in rows.replace("#", "1").replace(".", "0").split("/"))


def tiled_map(rows, *parts, name="walls", tileset='<tileset firstgid="1" source="my.tsx"/>'):
    """A map of one layer, drawn with # for 1, . for 0 and other digits for themselves."""
    size = f'width="{len(rows.split("/")[0])}" height="{rows.count("/") + 1}"'
    return (
        f'<?xml version="1.0"?>\n<map version="1.8" orientation="orthogonal" {size} tilewidth="16" tileheight="16">\n'
        f' {tileset}\n <layer name="{name}" {size}><data encoding="csv">\n{csv(rows)}\n</data></layer>\n'
        f"{''.join(parts)}</map>\n"
    )


def ldtk_project(rows, values, entities=()):
    """The least that is read of a project, drawn as for `tiled_map`."""
    size = {"__cWid": len(rows.split("/")[0]), "__cHei": rows.count("/") + 1, "__gridSize": 16}
    grid = {"__identifier": "Collisions", "__type": "IntGrid", **size, "layerDefUid": 1}
    grid["intGridCsv"] = json.loads(f"[{csv(rows)}]")
    things = {"__identifier": "Entities", "__type": "Entities", **size, "layerDefUid": 2, "entityInstances": entities}
    named = [{"value": value, "identifier": name} for value, name in enumerate(values, 1)]
    definition = {"identifier": "Collisions", "__type": "IntGrid", "uid": 1, "intGridValues": named}
    return {"defs": {"layers": [definition]}, "levels": [{"identifier": "Level_0", "layerInstances": [things, grid]}]}


def values(node, key):
    """All that a JSON document holds under a key, at any depth."""
    if isinstance(node, dict):
        return ([node[key]] if key in node else []) + values(list(node.values()), key)
    return [found for item in node for found in values(item, key)] if isinstance(node, list) else []


def assert_sound_project(project, samples):
    """LDtk's schema accepts it, and it is right in what the schema does not check."""
    from jsonschema import Draft7Validator

    schema = json.loads((samples / "tilemaps/ldtk-schema.json").read_text("utf-8"))
    layers = [layer for level in project["levels"] for layer in level["layerInstances"]]
    few = {"gridTiles", "autoLayerTiles", "intGridCsv", "rules", "customData"}  # the check is slow, and they are alike

    def shortened(node):
        if isinstance(node, dict):
            return {key: shortened(value[:2] if key in few else value) for key, value in node.items()}
        return [*map(shortened, node)] if isinstance(node, list) else node

    Draft7Validator(schema).validate(short := shortened(project))
    uids, iids = values(project["defs"], "uid") + values(short["levels"], "uid"), values(short["levels"], "iid")
    assert len(set(uids)) == len(uids)
    assert max(uids) < project["nextUid"]
    assert len({uuid.UUID(iid) for iid in iids}) == len(iids)
    for key in ("layerDefUid", "defUid", "levelId", "tilesetDefUid", "__tilesetDefUid", "tilesetUid", "tilesetId"):
        assert set(values(short, key)) - {None} <= set(uids)
    assert {*values(short["levels"], "entityIid"), *values(short["levels"], "layerIid")} <= set(iids)
    for level in project["levels"]:
        assert [each["layerDefUid"] for each in level["layerInstances"]] == [
            d["uid"] for d in project["defs"]["layers"]
        ]
        for layer in level["layerInstances"]:
            assert layer["__cWid"] == -((layer["pxOffsetX"] - level["pxWid"]) // layer["__gridSize"])
    definitions = {each["uid"]: each for each in project["defs"]["layers"]}
    for layer in layers:
        definition = definitions[layer["layerDefUid"]]
        assert len(layer["intGridCsv"]) == layer["__cWid"] * layer["__cHei"] * (layer["__type"] == "IntGrid")
        assert set(layer["intGridCsv"]) <= {0, *values(definition["intGridValues"], "value")}
        assert {tile["d"][0] for tile in layer["autoLayerTiles"]} <= set(values(definition["autoRuleGroups"], "uid"))
        for tile in layer["gridTiles"]:
            assert [layer["__gridSize"] * line for line in divmod(tile["d"][0], layer["__cWid"])] == tile["px"][::-1]
