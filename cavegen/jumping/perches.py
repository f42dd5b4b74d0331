"""Placed ends and things: where the jumper must stand to get them, and ground for those in the air."""

from cavegen.connect.bitmaps import Bitmap, clear_bit, get_bit, set_bit
from cavegen.core.kernels import itemwise
from cavegen.core.kernels.words import Int32s
from cavegen.jumping.aids import LADDERS, PLATFORMS, Sizes
from cavegen.jumping.course import Bitmaps
from cavegen.jumping.moves import DEADLY, FITS, HOLD, STANDS, Flags, is_safe, landing


@itemwise
def find_stands(flags: Flags, floor: Bitmap, sizes: Sizes, things: Int32s, stands: Int32s) -> None:
    """For each thing's cell, a spot from which a jump at most gets it; or else one whose body covers it.

    One that hangs from a ceiling, out of reach, gets -1.
    """
    pitch, passage, height = sizes
    for thing in range(len(things)):
        y, x = divmod(things[thing], pitch)
        best, least = -1, 1 << 30
        for row in range(y, max(y - passage, -1), -1):
            for spot in range(row * pitch + max(0, x - passage + 1), row * pitch + x + 1):
                if flags[spot] & FITS:
                    ground = landing(flags, pitch, spot)
                    drop = (ground - spot) // pitch
                    sure = is_safe(flags[ground]) and (drop == 0 or not flags[ground] & HOLD)
                    for rise in range(drop + 1, height + 2 if drop else 0):
                        sure = sure and not flags[max(ground - rise * pitch, 0)] & DEADLY
                    if sure and drop <= height and drop < least:
                        best, least = ground, drop
                    elif least > height and not get_bit(floor, things[thing] - pitch):
                        best = -1
                    elif least > height and (best < 0 or flags[best] & DEADLY):
                        best = spot
        stands[thing] = best


@itemwise
def build_perches(flags: Flags, cells: Bitmaps, spared: Bitmap, sizes: Sizes, aid: int, spots: Int32s) -> None:
    """Let a body stand safely at these spots: on a platform, on a ladder, or on rock where no pin is `spared`."""
    pitch, passage, _ = sizes
    floor, deadly, ladders, platforms = cells
    for spot in spots:
        for row in range(spot - pitch, spot + (passage + 1) * pitch, pitch):
            for cell in range(row - 1, row + passage + 1):
                clear_bit(deadly, cell)
        under = spot + passage * pitch
        if flags[spot] & STANDS or not flags[spot + pitch] & FITS:
            continue
        if aid == LADDERS:
            cell = under - pitch + passage // 2
            while (get_bit(floor, cell) and not get_bit(platforms, cell)) or cell < under:
                set_bit(ladders, cell)
                clear_bit(platforms, cell)
                cell += pitch
        for cell in range(under, under + passage):
            if aid == PLATFORMS and not get_bit(ladders, cell):
                set_bit(platforms, cell)
            elif not aid and not get_bit(spared, cell):
                clear_bit(floor, cell)
