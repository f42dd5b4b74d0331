"""What a jumper's repair costs, beside the same caves without it."""

from timing import best_times, header, milliseconds, row

import cavegen


def batch(preset, seeds, **fields):
    """The same seeds in every round, since the work differs from seed to seed."""
    return lambda _: [cavegen.generate(preset, seed=seed, **fields).exit for seed in range(seeds)]


def rock(preset, side, **fields):
    return lambda _: cavegen.generate(preset, seed=1, width=side, height=side, **fields).walls


header("80x50, with the exit", "`cavern`", "`shafts`", "ratio")
for mode, seeds in (("compiled", 40), ("plain", 8)):
    with cavegen.kernel_mode(mode):
        cavern, shafts = best_times([batch("cavern", seeds), batch("shafts", seeds, width=80, height=50)], 4)
    row(mode, milliseconds(cavern / seeds), milliseconds(shafts / seeds), f"{shafts / cavern:.1f}")

header("recipe", "size", "without `jump`", "with it", "ratio", "repair for a million cells")
for preset, side in (("shafts", 1024), ("strata", 1024), ("cavern", 1024), ("shafts", 2048), ("shafts", 4096)):
    jobs = [rock(preset, side, jump=jump, things=[]) for jump in (None, cavegen.Jump())]
    with cavegen.kernel_mode("compiled"):
        bare, repaired = best_times(jobs, 5 if side == 1024 else 2)
    times = milliseconds(bare), milliseconds(repaired)
    row(
        f"`{preset}`",
        f"{side}x{side}",
        *times,
        f"{repaired / bare:.1f}",
        milliseconds((repaired - bare) * 1e6 / side**2),
    )

header("`cavern` at 1024x1024, with the aids", "time")
for aids in (["ladder"], ["platform"], []):
    with cavegen.kernel_mode("compiled"):
        (taken,) = best_times([rock("cavern", 1024, jump={"aids": aids})], 3)
    row(aids, milliseconds(taken))
