"""What cavegen reads of an LDtk project, under the names of its JSON."""

from operator import attrgetter
from typing import Annotated, Any

import msgspec
import numpy as np
from msgspec import Meta, Raw, Struct, field

from cavegen.core.limits import check_size
from cavegen.formats.layers import TileNumbers, as_grid

_NO_ITEMS = Raw(b"[]")  # long arrays stay text until their layer is chosen
_Count = Annotated[int, Meta(ge=1, le=1 << 24)]


class _Part(Struct, rename="camel"):
    pass


class Field(_Part):
    """The value of a field."""

    identifier: str = field(name="__identifier")
    value: Any = field(name="__value", default=None)
    def_uid: int = -1


class Entity(_Part):
    """An entity in a level."""

    identifier: str = field(name="__identifier")
    px: tuple[float, float]
    pivot: tuple[float, float] = field(name="__pivot", default=(0, 0))
    tags: list[str] = field(name="__tags", default=[])
    iid: str = ""
    width: float = 0
    height: float = 0
    field_instances: list[Field] = []


class _Pixel(Struct, array_like=True, gc=False):
    x: int
    y: int


class _Shown(_Part, gc=False):
    """A layer may hold millions, and with no tuple in them the garbage collector passes them over."""

    px: _Pixel
    t: int = 0


class Tile(_Shown, gc=False):
    """A tile in a layer."""

    d: tuple[int, ...] = ()


class _OldValue(_Part, gc=False):
    coord_id: int
    v: int


class Layer(_Part):
    """A layer of a level."""

    identifier: str = field(name="__identifier")
    type: str = field(name="__type")
    width: int = field(name="__cWid")
    height: int = field(name="__cHei")
    grid_size: _Count = field(name="__gridSize")
    x: int = field(name="__pxTotalOffsetX", default=0)
    y: int = field(name="__pxTotalOffsetY", default=0)
    tileset_uid: int | None = field(name="__tilesetDefUid", default=None)
    iid: str = ""
    layer_def_uid: int = 0
    seed: int = 0
    optional_rules: list[int] = []
    int_grid_csv: Raw = _NO_ITEMS
    int_grid: Raw = _NO_ITEMS  # before LDtk 0.8
    grid_tiles: Raw = _NO_ITEMS
    auto_layer_tiles: Raw = _NO_ITEMS
    entity_instances: list[Entity] = []

    @property
    def tile_key(self) -> str:
        """Under which its tiles lie."""
        return "gridTiles" if self.type == "Tiles" else "autoLayerTiles"

    def tiles(self) -> list[Tile]:
        """Its tiles, from the bottom up."""
        return msgspec.json.decode(self._tile_text, type=list[Tile])

    @property
    def _tile_text(self) -> Raw:
        return self.grid_tiles if self.type == "Tiles" else self.auto_layer_tiles

    def numbers(self) -> TileNumbers:
        """The values of an IntGrid or, for a layer of tiles, each tile's id plus one."""
        check_size(self.width, self.height)
        if self.type != "IntGrid":
            return self.tile_numbers()
        if self.int_grid_csv is not _NO_ITEMS or self.int_grid is _NO_ITEMS:
            return as_grid(msgspec.json.decode(self.int_grid_csv, type=list[int]), self.width, self.height)
        numbers = np.zeros((self.height, self.width), np.uint32)
        for each in msgspec.json.decode(self.int_grid, type=list[_OldValue]):
            if not 0 <= each.coord_id < numbers.size:
                raise ValueError(f"a layer of {self.width}x{self.height} cells holds the cell {each.coord_id}")
            numbers.flat[each.coord_id] = each.v + 1
        return numbers

    def tile_numbers(self) -> TileNumbers:
        """The id of each cell's topmost tile, plus one."""
        check_size(self.width, self.height)
        numbers = np.zeros((self.height, self.width), np.uint32)
        tiles = msgspec.json.decode(self._tile_text, type=list[_Shown])
        x, y, ids = (np.fromiter(map(attrgetter(name), tiles), np.int64, len(tiles)) for name in ("px.x", "px.y", "t"))
        x, y = x // self.grid_size, y // self.grid_size
        inside = (x >= 0) & (x < self.width) & (y >= 0) & (y < self.height)
        numbers[y[inside], x[inside]] = ids[inside] + 1
        return numbers

    @property
    def is_empty(self) -> bool:
        """Whether nobody has put anything in it. What rules draw does not count."""
        return not self.entity_instances and (self.type in ("AutoLayer", "Entities") or not self.numbers().any())


class Level(_Part):
    """A level. One that is kept in a file of its own has no layers here."""

    identifier: str
    iid: str = ""
    uid: int = 0
    px_wid: int = 0
    px_hei: int = 0
    layer_instances: list[Layer] | None = None
    external_rel_path: str | None = None
    field_instances: list[Field] = []


class World(_Part):
    """One of several worlds."""

    identifier: str
    levels: list[Level]
    iid: str = ""


class Value(_Part):
    """A value of an IntGrid."""

    value: int = 0  # before LDtk 0.8 they only had their places
    identifier: str | None = None
    group_uid: int = 0


class Rule(_Part):
    """An auto-layer rule."""

    uid: int
    size: Annotated[int, Meta(ge=1, le=15)]
    pattern: list[int]
    active: bool = True
    tile_rects_ids: list[list[int]] = []
    tile_ids: list[int] | None = None  # before LDtk 1.5
    tile_mode: str = "Single"
    alpha: int | float = 1
    chance: float = 1
    break_on_match: bool = False
    out_of_bounds_value: int | None = None
    flip_x: bool = False
    flip_y: bool = False
    x_modulo: _Count = 1
    y_modulo: _Count = 1
    x_offset: int = 0
    y_offset: int = 0
    checker: str = "None"
    pivot_x: float = 0
    pivot_y: float = 0
    tile_x_offset: int = 0
    tile_y_offset: int = 0
    tile_random_x_min: int = 0
    tile_random_x_max: int = 0
    tile_random_y_min: int = 0
    tile_random_y_max: int = 0
    perlin_active: bool = False

    @property
    def stamps(self) -> list[list[int]]:
        """The groups of tiles among which it chooses."""
        old = self.tile_ids or []
        stamps = self.tile_rects_ids or ([old] if self.tile_mode == "Stamp" else [[tile] for tile in old])
        return [*filter(None, stamps)]

    @property
    def is_shifted(self) -> bool:
        """Whether its tiles may lie off their cells."""
        random = (self.tile_random_x_min, self.tile_random_x_max, self.tile_random_y_min, self.tile_random_y_max)
        return any((self.tile_x_offset, self.tile_y_offset, *random))


class _RuleGroup(_Part):
    uid: int
    rules: list[Rule]
    active: bool = True
    is_optional: bool = False
    required_biome_values: list[str] = []


class LayerDefinition(_Part):
    """What all levels' layers of one name share."""

    identifier: str
    uid: int
    type: str = field(name="__type", default="")
    doc: str | None = None
    grid_size: _Count = 16
    int_grid_values: list[Value] = []
    auto_rule_groups: list[_RuleGroup] = []
    auto_source_layer_def_uid: int | None = None
    tile_pivot_x: float = 0
    tile_pivot_y: float = 0

    @property
    def value_names(self) -> dict[int, str]:
        """What each value of an IntGrid is called."""
        return {each.value or place: each.identifier or "" for place, each in enumerate(self.int_grid_values, 1)}


class TilesetDefinition(_Part):
    """A tile image."""

    identifier: str
    uid: int
    px_wid: int = 0
    tile_grid_size: _Count = 16
    spacing: Annotated[int, Meta(ge=0)] = 0
    padding: int = 0
    cached_pixel_data: dict[str, Any] | None = None

    @property
    def columns(self) -> int:
        """Unlike Tiled, LDtk counts a column that the image's edge cuts short."""
        return max(1, -((2 * self.padding - self.px_wid) // (self.tile_grid_size + self.spacing)))

    def corner_of(self, tile: int) -> list[int]:
        """The left and top of a tile in the image."""
        return [self.padding + line * (self.tile_grid_size + self.spacing) for line in divmod(tile, self.columns)[::-1]]


class _FieldDefinition(_Part):
    uid: int
    doc: str | None = None


class _EntityDefinition(_Part):
    field_defs: list[_FieldDefinition] = []


class _Definitions(_Part):
    layers: list[LayerDefinition] = []
    tilesets: list[TilesetDefinition] = []
    entities: list[_EntityDefinition] = []


class Project(_Part):
    """A whole project."""

    levels: list[Level]
    worlds: list[World] = []
    defs: _Definitions = field(default_factory=_Definitions)
    iid: str = ""
    next_uid: int = 1
    default_grid_size: _Count = 16
    external_levels: bool = False

    @property
    def all_levels(self) -> list[Level]:
        """Those of all its worlds."""
        return self.levels + [level for world in self.worlds for level in world.levels]

    def definition_of(self, layer: Layer) -> LayerDefinition:
        """That of a layer, or an empty one."""
        found = (each for each in self.defs.layers if each.uid == layer.layer_def_uid)
        return next(found, LayerDefinition(layer.identifier, layer.layer_def_uid))
