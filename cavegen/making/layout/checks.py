"""Whether the later stages can keep their promises on a layout, whatever rock the automaton grows there."""

import numpy as np

from cavegen.automaton.stepping import Pins
from cavegen.connect.bodies import covered_by, positions_in
from cavegen.connect.regions import Regions
from cavegen.connect.repair import region_to_keep
from cavegen.core.errors import CavegenError
from cavegen.core.grid import Point, count
from cavegen.core.kernels.words import Words
from cavegen.making.layout.sheet import FLOOR, FREE, TAKEN, Sheet
from cavegen.making.ways import errands_of, over, room_to_dig, surely_holds


class Crowded(CavegenError):  # noqa: N818 - it says what the map is
    """A design that a larger map may hold."""


def bar_walled_off(sheet: Sheet) -> None:
    """Keep entrances and rooms out of the cells that pinned walls part from the cave."""
    grid, recipe, passage, border, pins = sheet.grid, sheet.recipe, sheet.passage, sheet.border, sheet.pins()
    if recipe.connect == "none" or not pins.wall.any():
        return
    inside = grid.interior(border)
    regions = Regions(grid, positions_in(grid, inside & ~pins.wall, passage))
    if sheet.gates:
        kept = covered_by(grid, regions.only(regions.at(sheet.gates[0].before)), passage)
        if (pins.floor & inside & ~kept).any():
            raise Crowded(f"With locks = {recipe.locks}, the bands of rock between zones shut in pinned floor.")
    elif regions.count > 1:
        kept = covered_by(grid, _region_for_entrances(sheet, regions, pins), passage)
    else:
        return
    sheet.within_reach = kept
    if (recipe.rooms or recipe.entrances) and (lost := inside & ~(kept | pins.wall | pins.floor)).any():
        np.putmask(sheet.marks, grid.unpack(lost), TAKEN)


def pin_dens(sheet: Sheet) -> None:
    """Pin floor in the dens that are still free. Outside a secret room too, the ends need room in solid rock."""
    (height, width), side, reach = sheet.marks.shape, sheet.passage, sheet.within_reach
    corners: list[Point] = [(width * sixths // 6, height * sixths // 6) for sixths in (1, 5) if sheet.secrets]
    fitting = sheet.grid.interior(sheet.border, side) if reach is None else positions_in(sheet.grid, reach, side)

    def pinned(x: int, y: int) -> bool:
        body = sheet.marks[y : y + side, x : x + side]
        if free := body.tobytes() == bytes([FREE]) * side**2 and sheet.grid.holds(fitting, (x, y)):
            body[...] = FLOOR
        return free

    sheet.dens = [[den for den in dens if pinned(*den)] for dens in sheet.dens or [corners] * bool(corners)]


def check_sheet(sheet: Sheet) -> None:
    """Refuse a layout on which even the fullest digging would leave something out of reach, or without a cell."""
    grid, recipe, passage, plot = sheet.grid, sheet.recipe, sheet.passage, sheet.plot()
    _check_clear_of_things(sheet)
    required = [rule for rule in recipe.things if rule.required and not rule.at]
    errands = errands_of(grid, passage, plot, sheet.ends)
    placed = plot.gates and any(sheet.ends)
    if recipe.connect != "tunnel" or not (required or errands or placed or (plot.gates and recipe.entrances)):
        return
    pins = sheet.pins()
    regions = Regions(grid, room_to_dig(grid, pins, passage, sheet.border))
    if not regions.count:
        return  # connecting says what is wrong
    allowed = regions.only(regions.at(plot.gates[0].before) if plot.gates else region_to_keep(regions, passage, pins))
    if plot.gates and (pins.floor & ~covered_by(grid, allowed, passage)).any():
        raise Crowded(f"With locks = {recipe.locks}, the bands of rock between zones shut in an entrance.")
    if placed:
        _check_zones_of_ends(sheet, allowed)
    for errand in errands:
        errand.stands_in(errand.regions_of(allowed))
    spare = count(pins.wall) // 16  # for the corners between pinned walls, which repair may have to fill
    if required and not surely_holds(grid, allowed, passage, plot, required, spare):
        most = sum(rule.counts[-1] for rule in required)
        raise Crowded(f"A map of {recipe.width}x{recipe.height} has no room for all {most:,} required things.")


def _region_for_entrances(sheet: Sheet, regions: Regions, pins: Pins) -> Words:
    """The positions that repair will keep, among those that reach every side with an entrance."""
    grid, reaching = sheet.grid, np.ones(regions.count, np.bool_)
    for side in set(sheet.recipe.entrances):
        axis, outward = int(side in ("left", "right")), 1 if side in ("bottom", "right") else -1
        rim = regions.words & ~grid.shifted(grid.interior(sheet.border, sheet.passage), axis, outward)
        at_side = [regions.at((x, y)) for y, x in np.argwhere(grid.unpack(rim)).tolist()]
        reaching &= np.isin(np.arange(regions.count), at_side)
    if reaching.any():
        regions = Regions(grid, regions.keep(reaching))
    return regions.only(region_to_keep(regions, sheet.passage, pins))


def _check_clear_of_things(sheet: Sheet) -> None:
    doors = {cell for gate in sheet.secrets for cell in gate.cells}
    for name, x, y in sheet.things:
        if (x, y) in doors:
            raise CavegenError(f"The {name} at {x, y} stands in a secret door. Move it.")


def _check_zones_of_ends(sheet: Sheet, allowed: Words) -> None:
    doors = [cell for gate in sheet.gates for cell in gate.cells]
    zones = Regions(sheet.grid, allowed & ~over(sheet.grid, doors, sheet.passage))
    for end, gate in zip(sheet.ends, (sheet.gates[0].before, sheet.gates[-1].after), strict=True):
        if end and not sheet.grid.holds(zones.only(zones.at(gate)), end):
            raise Crowded("The spawn and the exit leave no room for the locks between them.")
