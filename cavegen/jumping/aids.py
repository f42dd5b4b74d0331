"""Ladders and platforms. Each is built where the jumper walks off a ledge, and leads back up from where it lands."""

from cavegen.connect.bitmaps import clear_bit, get_bit, set_bit
from cavegen.core.kernels import inline, itemwise, kernel
from cavegen.core.kernels.words import Int32s
from cavegen.jumping.course import Bitmaps
from cavegen.jumping.moves import AIR, DEADLY, FITS, GROUND, HOLD, Flags, is_ledge, is_safe, landing, too_wide

Sizes = tuple[int, int, int]  # spots from row to row, the body's side, the height of a jump

LADDERS, PLATFORMS = 1, 2
NEVER = 1 << 28  # the price of what cannot be built
PER_AID = 2  # added to the price of an aid's cells, so that one long ladder beats two short ones
CRAMPED = 2  # and of a ladder that ends on a mere notch, or is lower than a jump
ANCHOR = 3  # how far a platform reaches back for rock to rest on
SHORT_FLIGHT = 4  # where ladders may be built too, flights have up to twice so many platforms


@itemwise
def price(
    flags: Flags,
    cells: Bitmaps,
    sizes: Sizes,
    aids: int,
    tops: Int32s,
    feet: Int32s,
    luck: int,
    prices: Int32s,
    gains: Int32s,
) -> None:
    """For each move from `tops` to `feet`, about how many cells the way back takes, and how many places it adds."""
    pitch, passage, _ = sizes
    for move in range(len(tops)):
        top, foot = tops[move], feet[move]
        side, drop = foot % pitch - top % pitch, foot // pitch - top // pitch
        prices[move], gains[move] = NEVER, 0
        if drop < 0 or abs(side) > 1 or flags[top] & DEADLY or (side and not flags[top] & GROUND):
            continue
        platforms = _platforms_for(flags, cells, sizes, aids, top, foot, luck)
        if platforms:
            prices[move], gains[move] = platforms * max(passage, 2) + PER_AID, platforms * max(passage, 2)
        elif aids & LADDERS:
            column = _ladder_column(flags, cells, sizes, top + side, foot, side)
            length = (_ladder_foot(cells, pitch, column, foot + passage * pitch) - column) // pitch
            cramped = not flags[top - side] & GROUND or flags[foot] & HOLD or drop <= sizes[2]
            prices[move], gains[move] = length + PER_AID + (CRAMPED if cramped else 0), drop * (passage + 1) * 5 // 8


@itemwise
def build(flags: Flags, cells: Bitmaps, sizes: Sizes, aids: int, tops: Int32s, feet: Int32s, luck: int) -> None:
    """Build the way back for each move."""
    for move in range(len(tops)):
        top, foot = tops[move], feet[move]
        side = foot % sizes[0] - top % sizes[0]
        if _platforms_for(flags, cells, sizes, aids, top, foot, luck):
            _flight(flags, cells, sizes, top, foot, side, 1)
        elif aids & LADDERS:
            caught = landing(flags, sizes[0], top + side)  # by a ladder that was built just now, and can be shared
            _ladder(flags, cells, sizes, top, caught if side and flags[caught] & HOLD else foot, side)


@kernel
def _platforms_for(flags: Flags, cells: Bitmaps, sizes: Sizes, aids: int, top: int, foot: int, luck: int) -> int:
    """How many platforms a climb takes; 0 if it gets none. Given the choice, the longer it is the likelier a ladder."""
    pitch, passage, height = sizes
    side, drop = foot % pitch - top % pitch, foot // pitch - top // pitch
    most_jumps = SHORT_FLIGHT + ((top ^ luck) * 0x9E3779B1 >> 24) % SHORT_FLIGHT
    suits = height >= max(passage, 2) and drop <= height * most_jumps
    if side and drop and (aids == PLATFORMS or (aids & PLATFORMS and suits)):
        return _flight(flags, cells, sizes, top, foot, side, 0)
    return 0


@kernel
def _ladder(flags: Flags, cells: Bitmaps, sizes: Sizes, top: int, foot: int, side: int) -> None:
    """It ends a cell above the ledge, so that the body can step off. Nobody jumps off a ladder, so if the ledge is too
    short to let go of it, it goes on to the next step.
    """
    pitch, passage, height = sizes
    _, _, ladders, platforms = cells
    cell = _ladder_column(flags, cells, sizes, top + side, foot, side)
    end = _ladder_foot(cells, pitch, cell, foot + passage * pitch)
    if side and 0 <= cell % pitch - top % pitch < passage and not flags[top - side] & FITS:
        for rise in range(1, height + 1):
            if flags[top - rise * pitch] != AIR:
                break
            if flags[top - side - rise * pitch] & (GROUND | DEADLY) == GROUND:
                cell -= rise * pitch
                break
    for rung in range(cell, end, pitch):
        set_bit(ladders, rung)
        clear_bit(platforms, rung)
    for row in range(max(cell - (passage - 1) * pitch, cell % pitch), end, pitch):
        for spot in range(max(row - passage + 1, 0), row + 1):
            flags[spot] |= HOLD * (flags[spot] & FITS)


@kernel
def _ladder_column(flags: Flags, cells: Bitmaps, sizes: Sizes, start: int, foot: int, side: int) -> int:
    """The top cell of a ladder for a body at `start`: beside the ledge, or above the ladder on which its fall ends."""
    pitch, passage, _ = sizes
    feet = (passage - 1) * pitch
    for step in range(min(passage, too_wide(passage)) if (flags[foot] if side else flags[start]) & HOLD else 0):
        column = step if side >= 0 else passage - 1 - step
        if get_bit(cells[2], (foot + feet if side else start) + column):
            return start + feet + column
    return start + feet + (0 if side >= 0 else passage - 1)


@kernel
def _ladder_foot(cells: Bitmaps, pitch: int, cell: int, under: int) -> int:
    """The cell on which a ladder stands. Above deadly terrain it stops short, in the row of `under`."""
    floor, deadly, _, platforms = cells
    cell = least = under - under % pitch + cell % pitch
    while get_bit(floor, cell) and not get_bit(platforms, cell):
        cell += pitch
    return least if get_bit(deadly, cell) else cell


@kernel
def _flight(flags: Flags, cells: Bitmaps, sizes: Sizes, top: int, foot: int, side: int, lay: int) -> int:
    """Platforms at even steps, in turn at the wall and away from it. Returns how many; 0 if there is no room."""
    pitch, passage, height = sizes
    if not flags[foot] & GROUND or (flags[foot] | flags[top]) & HOLD or landing(flags, pitch, top + side) != foot:
        return 0
    drop = (foot - top - side) // pitch
    jumps = (drop + height - 1) // height
    count = jumps - 1 if is_ledge(flags, pitch, top) else jumps  # a low opening gets a doorstep
    width = max(2, passage)
    for number in range(1, count + 1):
        spot = foot - (drop * number + jumps - 1) // jumps * pitch
        if number > 1 and (count - number) & 1 and _room(flags, sizes, spot + side * width, side, width) == width:
            if lay:
                _platform(flags, cells, sizes, spot + side * width, side, 0, width)
            continue
        length = _room(flags, sizes, spot, side, width + (count == 2 and number == 1))
        back = _anchor(flags, cells, sizes, spot, side)
        if length < 1 or length + max(back, 0) < 2 or (back < 0 and count == 1):
            return 0
        if lay:
            _platform(flags, cells, sizes, spot, side, max(back, 0), length)
    return count


@kernel
def _room(flags: Flags, sizes: Sizes, spot: int, side: int, width: int) -> int:
    """How many cells, up to `width`, a platform may stick out under a body, so that it can still walk off the end."""
    length = -1
    while length < width and flags[spot + (length + 1) * side] == AIR:
        length += 1
    while length > 0 and not is_safe(flags[landing(flags, sizes[0], spot + length * side)]):
        length -= 1
    return length


@kernel
def _anchor(flags: Flags, cells: Bitmaps, sizes: Sizes, spot: int, side: int) -> int:
    """How many cells lie between the rock and a platform under this body; -1 if there is no rock so near."""
    floor, deadly, ladders, platforms = cells
    for back in range(ANCHOR + 1):
        cell = _inner_cell(sizes, spot, side) - (back + 1) * side
        if get_bit(deadly, cell) or get_bit(ladders, cell):
            break
        if not get_bit(floor, cell) or get_bit(platforms, cell):
            return back
        if flags[spot - (back + 1) * side] != AIR:
            break
    return -1


@kernel
def _platform(flags: Flags, cells: Bitmaps, sizes: Sizes, spot: int, side: int, back: int, length: int) -> None:
    for step in range(-back, length):
        set_bit(cells[3], _inner_cell(sizes, spot, side) + step * side)
    for step in range(1 - back - sizes[1], length):
        flags[spot + step * side] |= GROUND * (flags[spot + step * side] & FITS)


@inline
def _inner_cell(sizes: Sizes, spot: int, side: int) -> int:
    """The cell under a body that is nearest to the ledge that it has left."""
    pitch, passage, _ = sizes
    return spot + passage * pitch + (0 if side > 0 else passage - 1)
