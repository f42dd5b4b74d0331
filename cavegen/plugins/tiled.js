// "Generate Cave" and "Repair Cave" for Tiled's Map menu. This only asks, and applies what cavegen answers.
// It runs in Tiled 1.8, which has no `?.` or object spread. All extensions share one scope, hence the one object.
var cavegen = (function (setup) {
    "use strict";

    const KEEP = -2;
    const ID_BITS = 20;
    const WAIT_MILLISECONDS = 180000;
    const ALIGNMENTS = ["TopLeft", "Top", "TopRight", "Left", "Center", "Right", "BottomLeft", "Bottom", "BottomRight"];
    const FIELDS = [
        { option: "fill", label: "Fill", scale: 100, most: 100, suffix: "%" },
        { option: "birth-limit", label: "Birth limit", scale: 1, most: 9, suffix: "" },
        { option: "death-limit", label: "Death limit", scale: 1, most: 9, suffix: "" },
    ];
    let lastLine = "cavern --fill 0.48 --birth-limit 5 --death-limit 4";
    let lastAnswers = { preset: "cavern", values: {}, seed: "" };

    function layersIn(parent) {
        let layers = [];
        for (let index = 0; index < parent.layerCount; index++) {
            const layer = parent.layerAt(index);
            layers = layers.concat(layer.isGroupLayer ? layersIn(layer) : [layer]);
        }
        return layers;
    }

    function objectsIn(map) {
        const objects = {};
        for (const layer of layersIn(map))
            for (let index = 0; layer.isObjectLayer && index < layer.objectCount; index++)
                objects[layer.objectAt(index).id] = layer.objectAt(index);
        return objects;
    }

    // The cells that cavegen is shown: the map or, if it is infinite, all that is painted or selected.
    function frameOf(map) {
        const painted = map.infinite ? layersIn(map).filter(layer => layer.isTileLayer) : [];
        const boxes = painted.map(layer => layer.region().boundingRect)
            .concat(map.infinite ? [map.selectedArea.boundingRect] : []).filter(box => box.width > 0);
        if (!boxes.length)
            return { x: 0, y: 0, width: map.width, height: map.height };
        const x = Math.min(...boxes.map(box => box.x)), y = Math.min(...boxes.map(box => box.y));
        const right = Math.max(...boxes.map(box => box.x + box.width));
        const bottom = Math.max(...boxes.map(box => box.y + box.height));
        return { x: x, y: y, width: right - x, height: bottom - y };
    }

    function eachCell(frame, valueAt) {
        const values = [];
        for (let y = frame.y; y < frame.y + frame.height; y++)
            for (let x = frame.x; x < frame.x + frame.width; x++)
                values.push(valueAt(x, y));
        return values;
    }

    function cellsOf(layer, tilesets, frame) {
        return eachCell(frame, function (x, y) {
            const tile = layer.tileAt(x, y);
            return tile ? (tilesets.indexOf(tile.tileset) + 1 << ID_BITS) + tile.id : 0;
        });
    }

    function objectsOf(layer, tilesets) {
        const objects = [];
        for (let index = 0; index < layer.objectCount; index++) {
            const each = layer.objectAt(index);
            objects.push({
                id: each.id, name: each.name, type: each.className || each.type || "",
                x: each.x, y: each.y, width: each.width, height: each.height, rotation: each.rotation,
                gid: each.tile ? tilesets.indexOf(each.tile.tileset) + 1 : 0, point: each.shape === MapObject.Point,
            });
        }
        return objects;
    }

    // The open map, in the shape of Tiled's own JSON.
    function copyOf(map, frame) {
        const tilesets = Array.from(map.tilesets), selected = map.selectedArea.get();
        const layers = layersIn(map).filter(layer => layer.isTileLayer || layer.isObjectLayer);
        return {
            path: map.fileName, width: frame.width, height: frame.height,
            tilewidth: map.tileWidth, tileheight: map.tileHeight,
            properties: { cavegen: map.property("cavegen") },
            current_layer: map.currentLayer ? map.currentLayer.id : 0,
            selection: selected.boundingRect.width > 0 ? eachCell(frame, (x, y) => selected.contains(x, y)) : null,
            tilesets: tilesets.map((set, place) => ({
                firstgid: place + 1, name: set.name, source: set.fileName, count: set.tileCount,
                objectalignment: (ALIGNMENTS.find(name => Tileset[name] === set.objectAlignment) || "").toLowerCase(),
            })),
            layers: layers.map(layer => layer.isTileLayer ? {
                type: "tilelayer", id: layer.id, name: layer.name, width: frame.width, height: frame.height,
                data: cellsOf(layer, tilesets, frame),
            } : {
                type: "objectgroup", id: layer.id, name: layer.name, objects: objectsOf(layer, tilesets),
                offsetx: layer.offset.x - frame.x * map.tileWidth, offsety: layer.offset.y - frame.y * map.tileHeight,
            }),
        };
    }

    function call(words, copy) {
        const process = new Process();
        process.codec = "UTF-8";
        if (copy.path)
            process.workingDirectory = FileInfo.path(copy.path);
        try {
            if (!process.start(setup.command[0], setup.command.slice(1).concat("plugin", words)))
                throw new Error(`Cannot start ${setup.command[0]}. Run "cavegen plugin install tiled" again.`);
            process.write(JSON.stringify(copy));
            process.closeWriteChannel();
            if (!process.waitForFinished(WAIT_MILLISECONDS)) {
                process.kill();
                throw new Error("cavegen took too long. Try fewer steps, or a smaller selection.");
            }
            if (process.exitCode !== 0)
                throw new Error(process.readStdErr().trim().replace(/^[^]*?Error: /, ""));
            return JSON.parse(process.readStdOut());
        } finally {
            process.close();
        }
    }

    function newLayer(map, edit) {
        const layer = new TileLayer(edit.name);
        layer.width = edit.rows[0].length;
        layer.height = edit.rows.length;
        layer.visible = edit.visible;
        layer.offset = Qt.point(edit.offset, edit.offset);
        map.insertLayerAt(edit.name === "floor" ? 0 : map.layerCount, layer);
        return layer;
    }

    function paint(layer, rows, tileset, frame) {
        const edit = layer.edit(), tiles = {};
        rows.forEach((row, y) => row.forEach(function (id, x) {
            if (id !== KEEP)
                edit.setTile(frame.x + x, frame.y + y, id < 0 ? null : tiles[id] || (tiles[id] = tileset.tile(id)));
        }));
        edit.apply();
    }

    function addPoints(map, points, frame) {
        let layer = layersIn(map).find(each => each.isObjectLayer && each.name === "things");
        if (!layer) {
            layer = new ObjectGroup("things");
            layer.color = "#ffd34a";
            map.addLayer(layer);
        }
        for (const [name, x, y] of points) {
            const point = new MapObject(name);
            point.shape = MapObject.Point;
            point.x = (frame.x + x) * map.tileWidth - layer.offset.x;
            point.y = (frame.y + y) * map.tileHeight - layer.offset.y;
            layer.addObject(point);
        }
    }

    function apply(map, edits, frame) {
        let tileset = map.tilesets[edits.tileset];
        if (typeof edits.tileset === "string") {
            tileset = tiled.tilesetFormat("tsx").read(edits.tileset);
            File.remove(edits.tileset);
            map.addTileset(tileset);
        }
        const layers = layersIn(map), objects = objectsIn(map);
        for (const edit of edits.layers)
            paint(layers.find(layer => layer.id === edit.id) || newLayer(map, edit), edit.rows, tileset, frame);
        for (const [id, x, y] of edits.move)
            objects[id].pos = Qt.point(objects[id].x + x * map.tileWidth, objects[id].y + y * map.tileHeight);
        for (const id of edits.remove)
            objects[id].layer.removeObject(objects[id]);
        if (edits.add.length)
            addPoints(map, edits.add, frame);
        for (const name in edits.properties)
            map.setProperty(name, edits.properties[name]);
    }

    function run(map, title, words) {
        if (map.orientation !== TileMap.Orthogonal)
            throw new Error("cavegen works on orthogonal maps only.");
        const frame = frameOf(map), edits = call(words, copyOf(map, frame));
        map.macro(title, () => apply(map, edits, frame));
        tiled.log(edits.message);
    }

    // Both askers give the words that follow `cavegen generate`, or nothing if the user cancels.
    function askInLine() {
        const line = tiled.prompt(
            "A preset and any options of `cavegen generate`, such as --seed 42. With no seed, one is drawn.",
            lastLine, "Generate Cave");
        if (!line)
            return null;
        lastLine = line;
        return (line.match(/(?:"[^"]*"|\S)+/g) || []).map(word => word.replace(/"([^"]*)"/g, "$1"));
    }

    function askInDialog() {
        const names = Object.keys(setup.presets), dialog = new Dialog("Generate Cave");
        const row = function (label, addInput) {
            dialog.addLabel(label);  // an input's own label would not line up with the others
            const input = addInput();
            dialog.addNewRow();
            return input;
        };
        dialog.minimumWidth = 280;
        const preset = row("Preset", () => dialog.addComboBox("", names));
        const inputs = FIELDS.map(function (field) {
            const input = row(field.label, () => dialog.addNumberInput(""));
            input.decimals = 0;
            input.maximum = field.most;
            input.suffix = field.suffix;
            return input;
        });
        const seed = row("Seed", () => dialog.addTextInput("", lastAnswers.seed));
        seed.placeholderText = "random";

        const own = field => setup.presets[names[preset.currentIndex]][field.option];
        const show = values => FIELDS.forEach(function (field, index) {
            inputs[index].enabled = own(field) !== null;  // a preset with a rule has no limits
            inputs[index].value = field.option in values ? values[field.option] : Math.round(own(field) * field.scale);
        });
        preset.currentIndex = names.indexOf(lastAnswers.preset);
        show(lastAnswers.values);
        preset.currentIndexChanged.connect(() => show({}));

        // The inputs are read before the dialog closes, which deletes them. Only what was changed is passed on, as a
        // limit would override those of the preset's later phases too.
        let words = null;
        dialog.addButton("Generate").clicked.connect(function () {
            lastAnswers = { preset: names[preset.currentIndex], values: {}, seed: seed.text };
            words = [lastAnswers.preset].concat(seed.text ? [`--seed=${seed.text}`] : []);
            FIELDS.forEach(function (field, index) {
                if (inputs[index].value !== Math.round(own(field) * field.scale)) {
                    lastAnswers.values[field.option] = inputs[index].value;
                    words.push(`--${field.option}=${inputs[index].value}${field.suffix}`);
                }
            });
            dialog.accept();
        });
        dialog.addButton("Cancel").clicked.connect(() => dialog.reject());
        dialog.exec();
        return words;
    }

    const actions = {
        generate: (map, words) => run(map, "Generate Cave", ["tiled-generate"].concat(words)),
        repair: map => run(map, "Repair Cave", ["tiled-repair"]),
    };

    function register(id, text, perform) {
        tiled.registerAction(id, function () {
            try {
                if (!tiled.activeAsset || !tiled.activeAsset.isTileMap)
                    throw new Error("Open a map first.");
                perform(tiled.activeAsset);
            } catch (error) {
                tiled.alert(error.message, "cavegen");
            }
        }).text = text;
    }

    register("GenerateCave", "Generate Cave...", function (map) {
        const words = typeof Dialog === "undefined" ? askInLine() : askInDialog();
        if (words)
            actions.generate(map, words);
    });
    register("RepairCave", "Repair Cave", actions.repair);
    if (tiled.menus.includes("Map"))  // an export from the command line has no menus
        tiled.extendMenu("Map", [{ separator: true }, { action: "GenerateCave" }, { action: "RepairCave" }]);
    return actions;
})(SETUP);
