"""A cave at each moment of its making."""

from collections.abc import Iterator, Sequence
from typing import overload

from cavegen.core.errors import CavegenError
from cavegen.core.grid import Cells
from cavegen.core.limits import MAX_STAGE_BYTES
from cavegen.core.seeds import Seed
from cavegen.making.clearing import clear_the_way
from cavegen.making.connecting import connect
from cavegen.making.fill import fill
from cavegen.making.growth import grow, grow_by_steps, steps_of
from cavegen.making.jumps import aid_jumper
from cavegen.making.land.relaying import lay_again
from cavegen.making.land.rim import raise_rim
from cavegen.making.land.terrain import lay_terrain
from cavegen.making.pipeline import STAGES, start_of
from cavegen.model.draft import Draft, Stage
from cavegen.model.recipe import Recipe

# The stages that get a frame if they do anything, and its name.
SHOWN: dict[Stage, str] = {
    fill: "fill",
    raise_rim: "rim",
    connect: "repair",
    lay_terrain: "terrain",
    clear_the_way: "clearing",
    aid_jumper: "jump",
    lay_again: "jump",  # it may repair again, and its frame then replaces the first
}


class Stages(Sequence[Cells]):
    """A cave's walls at each moment of its making.

    `names` are "fill", "step 1", "step 2", ... and then those of "rim", "repair", "terrain", "clearing" and "jump" that
    had anything to do.
    """

    def __init__(self, recipe: Recipe, seed: Seed) -> None:
        moments = dict(history(recipe, seed))
        self.names = tuple(moments)
        self._floors = [draft.floor for draft in moments.values()]

    def __len__(self) -> int:
        return len(self._floors)

    @overload
    def __getitem__(self, index: int) -> Cells: ...
    @overload
    def __getitem__(self, index: slice) -> list[Cells]: ...
    def __getitem__(self, index: int | slice) -> Cells | list[Cells]:
        if isinstance(index, slice):
            return [self[number] for number in range(len(self))[index]]
        return self._floors[index].grid.unpack(~self._floors[index].words)


def history(recipe: Recipe, seed: Seed) -> Iterator[tuple[str, Draft]]:
    """The name and the draft of each moment."""
    draft = start_of(recipe, seed)
    if (steps := steps_of(recipe)) * draft.floor.words.nbytes > MAX_STAGE_BYTES:
        raise CavegenError(
            f"The maps of {steps:,} steps at this size are past the limit of {MAX_STAGE_BYTES >> 30} GiB. "
            "Take fewer steps, or a smaller map."
        )
    for stage in STAGES:
        before = draft
        if stage is grow:
            for number, draft in enumerate(grow_by_steps(before), 1):
                yield f"step {number}", draft
        elif (draft := stage(before)) is not before and stage in SHOWN:
            yield SHOWN[stage], draft
