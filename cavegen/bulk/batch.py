"""Many caves from one recipe: made side by side, filtered by their metrics, saved, and listed in a table."""

import csv
import errno
import os
import tempfile
from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import Executor
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any, Literal, NamedTuple

from cavegen.analysis.metrics import names_for
from cavegen.api import generate
from cavegen.bulk.ledger import FolderLedger
from cavegen.bulk.seeds import check_pattern, folder_of, path_for, seeds_of
from cavegen.bulk.sending import Encoded, Receiver, encoded_for_sending, origin_of
from cavegen.cave import draft_of
from cavegen.core.errors import CavegenError, check_callable
from cavegen.core.files import Output, PathLike, as_path, explaining
from cavegen.core.seeds import Seed
from cavegen.core.spreadsheets import as_cell
from cavegen.core.workers import in_order
from cavegen.formats import check_writable, outputs_of
from cavegen.formats.options import SaveFormat, SaveKeywords, SaveOptions
from cavegen.model.recipe import Recipe, RecipeSource
from cavegen.tuning.targets import Target, targets_of

if TYPE_CHECKING:
    from typing_extensions import Unpack

TABLE_NAME = "batch.csv"


class SeedResult(NamedTuple):
    """What became of one seed."""

    seed: Seed
    status: Literal["kept", "rejected", "failed"]
    metrics: dict[str, float]
    error: str = ""


@dataclass
class Batch:
    """What a batch came to."""

    kept: list[Seed] = field(default_factory=list)
    rejected: list[Seed] = field(default_factory=list)
    failed: dict[Seed, str] = field(default_factory=dict)  # with the reasons
    skipped: int = 0  # how many of the kept and rejected an earlier run had finished
    table: Path | None = None
    backups: list[Path] = field(default_factory=list)  # files that the user had changed, under their new names
    leftovers: list[Path] = field(default_factory=list)  # older files of seeds that were not kept


def run_batch(
    recipe: RecipeSource,
    seeds: str | Iterable[Seed],
    outputs: PathLike | Iterable[PathLike] = (),
    *,
    keep: Mapping[str, float | str | tuple[float | None, float | None]] | Iterable[str] = (),
    table: PathLike | IO[str] | None = None,
    executor: Executor | None = None,
    report: Callable[[SeedResult], object] | None = None,
    format: SaveFormat | None = None,
    **options: "Unpack[SaveKeywords]",
) -> Batch:
    """Make a cave for each seed, and save those whose metrics meet `keep` to outputs such as "maps/{seed}.tmx".

    The CSV goes to `table`: by default, to batch.csv beside the first output. `report` hears of each seed, in order.
    `format` and the other options are those of `Cave.save`. Work that an earlier run finished is skipped.
    """
    recipe, seeds = Recipe.load(recipe).replace(seed=None), seeds_of(seeds)
    listed = outputs if isinstance(outputs, Iterable) and not isinstance(outputs, str) else [outputs]
    patterns = [os.fspath(path) for path in listed if as_path(path)]
    check_callable("report", report)
    if not (table is None or hasattr(table, "write")):
        as_path(table)
    for pattern in patterns:
        check_pattern(pattern)
        check_writable(pattern, format, len(recipe.shape))
    receiver = Receiver(recipe, options)
    job = _Job(recipe, targets_of(keep, len(recipe.shape)), [*dict.fromkeys(patterns)], format, receiver.options)
    batch = Batch(table=Path(table) if isinstance(table, str | os.PathLike) else None)
    folder = folder_of(patterns[0]) if patterns else batch.table and batch.table.parent
    if table is None and folder:
        batch.table = folder / TABLE_NAME
    _check_table(batch.table, job, seeds)
    with ExitStack() as stack:
        saved = None
        if folder:
            saved = _SavedWork(job, receiver, stack.enter_context(FolderLedger(folder)))
            batch.backups = saved.ledger.backups
            if batch.table:
                table = stack.enter_context(_table_file(batch.table, saved.ledger, named=table is not None))
        write_row = _row_writer(table, job)
        finished = {seed for seed in seeds if saved and saved.is_finished(seed)}
        made = stack.enter_context(closing(in_order(job.make, (s for s in seeds if s not in finished), executor)))
        for seed in seeds:
            if saved:
                result = saved.recall(seed) if seed in finished else saved.store(*next(made))
            else:
                result, _ = next(made)
            _count(result, batch, job)
            write_row(result)
            if report:
                report(result)
        batch.skipped = len(finished)
    return batch


class _Job(NamedTuple):
    """All that a worker needs."""

    recipe: Recipe
    targets: tuple[Target, ...]
    patterns: list[str]
    format: str | None
    options: SaveOptions

    def paths(self, seed: Seed) -> list[Path]:
        return [path_for(pattern, seed) for pattern in self.patterns]

    def judge(self, seed: Seed, metrics: dict[str, float]) -> SeedResult:
        met = all(target.accepts(metrics[target.name]) for target in self.targets)
        return SeedResult(seed, "kept" if met else "rejected", metrics)

    def encode(self, seed: Seed, path: Path) -> list[Output]:
        return outputs_of(draft_of(generate(self.recipe, seed=seed)), path, self.format, self.options)

    def make(self, seed: Seed) -> tuple[SeedResult, list[Encoded]]:
        try:
            cave = generate(self.recipe, seed=seed)
            result = self.judge(seed, cave.metrics.as_dict())
            paths = self.paths(seed) if result.status == "kept" else []
            encoders = (partial(outputs_of, draft_of(cave), path, self.format, self.options) for path in paths)
            return result, [encoded_for_sending(encode, self.options) for encode in encoders]
        except Exception as error:  # whatever it is, the other seeds may be spared it
            return SeedResult(seed, "failed", {}, _reason(error)), []


class _SavedWork:
    """The files and metrics of a job, on the caller's disk."""

    def __init__(self, job: _Job, receiver: Receiver, ledger: FolderLedger) -> None:
        self._job, self._receiver, self.ledger = job, receiver, ledger
        self._names = names_for(len(job.recipe.shape))
        self._measured_by, self._saved_by = origin_of(job.recipe, self._names), receiver.origin(job.format)
        self._first_names = tuple(name for name in self._names if name not in ("quest", "blocked", "bridges"))
        self._first_measured_by = origin_of(job.recipe, self._first_names)

    def is_finished(self, seed: Seed) -> bool:
        status = self.recall(seed).status
        files = (self.ledger.has(path, f"{self._saved_by}/{seed}") for path in self._job.paths(seed))
        return status == "rejected" or (status == "kept" and all(files))

    def recall(self, seed: Seed) -> SeedResult:
        values = self.ledger.recall(f"\0{seed}", self._measured_by, list[int | float])  # no file has such a name
        if values is None and (first := self.ledger.recall(f"\0{seed}", self._first_measured_by, list[int | float])):
            known = dict(zip(self._first_names, first, strict=False))  # noted by 0.1.0, which had no locks or terrain
            known |= {"quest": known.get("path", 0), "blocked": 0.0, "bridges": 0}
            values = [known[name] for name in self._names if name in known]
        if values is None or len(values) != len(self._names):
            return SeedResult(seed, "failed", {})
        return self._job.judge(seed, dict(zip(self._names, values, strict=True)))

    def store(self, result: SeedResult, maps: list[Encoded]) -> SeedResult:
        seed = result.seed
        try:
            for sent, path in zip(maps, self._job.paths(seed), strict=False):
                self._receiver.write(
                    sent, partial(self._job.encode, seed, path), f"{self._saved_by}/{seed}", self.ledger
                )
        except CavegenError as error:
            return result._replace(status="failed", error=_reason(error))
        if result.metrics:
            self.ledger.note(f"\0{seed}", self._measured_by, [*result.metrics.values()])
        return result


def _reason(error: Exception) -> str:
    """Why one seed failed. A full disk would fail all the others too, so it ends the batch."""
    if getattr(error.__context__, "errno", None) in (errno.ENOSPC, errno.EDQUOT):
        raise CavegenError(f"{error} Free some space, and run this again.") from None
    return str(error) if isinstance(error, CavegenError) else repr(error)


def _count(result: SeedResult, batch: Batch, job: _Job) -> None:
    if result.status == "kept":
        batch.kept.append(result.seed)
        return
    if result.status == "rejected":
        batch.rejected.append(result.seed)
    else:
        batch.failed[result.seed] = result.error
    batch.leftovers += filter(os.path.isfile, job.paths(result.seed))


def _check_table(table: Path | None, job: _Job, seeds: list[Seed]) -> None:
    if table and os.path.isdir(table):  # noqa: PTH112 - never raises
        raise CavegenError(f"Cannot write the table to {table}: it is a folder. Name a file.")
    if table and any(Path(pattern).suffix == table.suffix for pattern in job.patterns):
        target = table.absolute()
        if any(path.name == target.name and path.absolute() == target for seed in seeds for path in job.paths(seed)):
            raise CavegenError(f"{table} would be both a map and the table of metrics. Give the table another name.")


@contextmanager
def _table_file(path: Path, ledger: FolderLedger, named: bool) -> Iterator[IO[str]]:
    """Rows gather in a nameless file, so that a batch that is killed leaves no draft, and the last table in place."""
    with (
        explaining("write", path),
        tempfile.TemporaryFile("w+", encoding="utf-8", errors="backslashreplace", newline="") as rows,
    ):
        yield rows
        rows.seek(0)
        ledger.write([Output(path, (row.encode() for row in rows))], "", named)


def _row_writer(file: Any, job: _Job) -> Callable[[SeedResult], None]:
    """Write the table's header, and return what writes a row."""
    if file is None:
        return lambda result: None
    names = names_for(len(job.recipe.shape))
    file.write(",".join(["seed", "status", *names, "file", "error"]) + "\n")
    writer = csv.writer(file, quoting=csv.QUOTE_NONNUMERIC, lineterminator="\n")

    def write_row(result: SeedResult) -> None:
        seed, status, metrics, error = result
        values = [round(metrics[name], 6) if metrics else "" for name in names]
        saved = path_for(job.patterns[0], seed) if job.patterns and status == "kept" else None
        name = saved.relative_to(folder_of(job.patterns[0])).as_posix() if saved else ""
        writer.writerow(
            [as_cell(seed), status, *values, f"./{name}" if name[:1] in tuple("=+-@") else name, as_cell(error)]
        )

    return write_row
