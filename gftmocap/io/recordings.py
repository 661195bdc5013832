"""Many recordings at once: from files, folders and manifests."""

from __future__ import annotations

import logging
import math
import os
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import groupby
from pathlib import Path
from typing import Any, TypeAlias, TypeVar

import pandas as pd

from gftmocap.errors import MotionError
from gftmocap.files import PathLike, result_kinds
from gftmocap.io.copies import converted_copies, note_copies
from gftmocap.io.keypoints.series import video_of
from gftmocap.io.kinect.offsets import has_positions_twin
from gftmocap.io.kinect.states import has_joints_twin
from gftmocap.io.manifests.columns import BARE_END, with_known_columns
from gftmocap.io.manifests.headings import height_unit
from gftmocap.io.manifests.manifest import manifest_table
from gftmocap.io.reader import read
from gftmocap.io.sniffing import sniff
from gftmocap.motion import Motion
from gftmocap.parallel import parallel_map

T = TypeVar("T")
Sources: TypeAlias = PathLike | Iterable[PathLike] | pd.DataFrame
Row: TypeAlias = Mapping[Any, Any]

_MANIFESTS = ("manifest", "segments")
_ALWAYS_RECORDINGS = (".c3d", ".amc", ".bvh", ".trc", ".skeleton", ".mvnx")
_SOMETIMES_RECORDINGS = (".csv", ".tsv", ".txt", ".npz")
_SURE_KINDS = ("c3d", "amc", "bvh", "trc", "named", "ntu", "mvnx", "json", "workbook")
_READ_COLUMNS = ("rate", "person", "skeleton", "static", "joints", "unit", "aspect")


@dataclass(frozen=True, eq=False, repr=False)
class Recordings:
    """What `read_many` read.

    Attributes:
        motions: The recordings that could be read.
        table: A row for each motion: its `path`, and the columns of its manifest.
        failures: A row for each of the others: its `path` and the `reason`, which starts with the path.

    Examples:
        >>> gm.io.Recordings([gm.synthetic.walk()], pd.DataFrame({"path": ["a"], "group": ["control"]}))
        <Recordings: 1 read, 0 failed>
    """

    motions: list[Motion]
    table: pd.DataFrame
    failures: pd.DataFrame = field(default_factory=lambda: pd.DataFrame(columns=["path", "reason"]))

    def __repr__(self) -> str:
        return f"<Recordings: {len(self.motions)} read, {len(self.failures)} failed>"

    def _repr_html_(self) -> str:
        failures = f"<p>Failed:</p>{self.failures.to_html(max_rows=10)}" if len(self.failures) else ""
        return f"<p>{len(self.motions)} recordings</p>{self.table.to_html(max_rows=10)}{failures}"


def find_recordings(sources: Sources, **read_options: Any) -> pd.DataFrame:
    """List recordings: a row each, with its `path` and its manifest's columns.

    A folder is searched to any depth, passing over skeletons, twins, manifests, hidden files, gftmocap's
    results, converted copies of what is listed, and whatever is no recording. Bare arrays count only with
    `joints`, and a video's files count once. Files are read only to tell whether they are such copies. A
    file that does not exist keeps its row, and fails when read.

    Args:
        sources: Files, folders or manifests, one or several; or a table such as this function gives.
        **read_options: As for `read`.

    Examples:
        >>> _ = gm.write(gm.synthetic.walk(duration_s=2), "walks/a.trc")
        >>> len(gm.io.find_recordings("walks"))
        1
    """
    if isinstance(sources, pd.DataFrame):
        sources = with_known_columns(sources)
        if "path" not in sources.columns or sources["path"].isna().any():
            raise MotionError("A table of recordings needs a column named path, filled in every row.")
        return sources.reset_index(drop=True)
    paths = [Path(sources)] if isinstance(sources, str | os.PathLike) else [Path(s) for s in sources]
    tables, seen, named = [], set(), set(map(str, paths))
    searched: set[str] = set()
    bare = read_options.get("joints") is not None
    for are_manifests, group in groupby(paths, lambda path: _kind(path) in _MANIFESTS):
        if are_manifests:
            tables += [manifest_table(path, allow_absent=True) for path in dict.fromkeys(group)]
            continue
        files = []
        for file in (f for path in group for f in (_recordings_in(path, bare) if path.is_dir() else [path])):
            if (absolute := os.path.abspath(video_of(file) or file)) not in seen:  # noqa: PTH100
                seen.add(absolute)
                files.append(str(file))
        searched |= set(files) - named
        tables.append(pd.DataFrame({"path": pd.Series(files, dtype=str)}))
    table = pd.concat(tables, ignore_index=True) if tables else pd.DataFrame({"path": []})
    if searched and (copies := converted_copies(list(table["path"].unique()), searched, read_options)):
        return table[~table["path"].isin(copies)].reset_index(drop=True)
    return table


def read_row(row: Row, **read_options: Any) -> Motion:
    """Read one row of `find_recordings` or `read_manifest`, as a mapping or a Series.

    The row's `rate`, `person`, `skeleton`, `static`, `joints`, `unit`, `height` and `aspect` come before
    `read_options`, which are those of `read`, and its `start_s` and `end_s` cut a clip.

    Args:
        row: It has a `path`.
        **read_options: As for `read`.

    Examples:
        >>> _ = gm.write(gm.synthetic.walk(duration_s=2), "walks/a.trc")
        >>> gm.io.read_row({"path": "walks/a.trc", "start_s": 0.5}).duration
        1.5
    """
    return _clip(read(row["path"], **(read_options | _how_to_read(row))), row)


def read_many(sources: Sources, **read_options: Any) -> Recordings:
    """Read files, folders or manifests. A file that cannot be read is listed, and does not stop the rest.

    Args:
        sources: As for `find_recordings`.
        **read_options: As for `read`.

    Raises:
        MotionError: A manifest has faults other than absent files.

    Examples:
        >>> _ = gm.write(gm.synthetic.walk(duration_s=2), "walks/a.trc")
        >>> recordings = gm.read_many(["walks", "absent.c3d"])
        >>> len(recordings.motions), recordings.failures["reason"][0]
        (1, 'absent.c3d: no such file.')
    """
    recordings = Recordings(*map_recordings(_itself, sources, **read_options))
    if failed := len(recordings.failures):
        total = failed + len(recordings.motions)
        logging.getLogger(__name__).warning("%d of %d recordings could not be read.", failed, total)
    if list(recordings.table) == ["path"]:
        note_copies(recordings.motions)
    return recordings


def map_recordings(
    function: Callable[[Motion], T], sources: Sources, *, description: str = "Reading", **read_options: Any
) -> tuple[list[T], pd.DataFrame, pd.DataFrame]:
    """Apply a function to each recording where it is read, and keep only the results.

    Args:
        function: What to make of each motion.
        sources: As for `find_recordings`.
        description: The label of the progress bar.
        **read_options: As for `read`.

    Returns:
        The results, and the `table` and `failures` of `Recordings`. A `MotionError` is a failure.

    Examples:
        >>> _ = gm.write(gm.synthetic.walk(duration_s=2), "walks/a.trc")
        >>> durations, table, failures = gm.io.map_recordings(lambda motion: motion.duration, "walks")
        >>> durations
        [2.0]
    """
    table = find_recordings(sources, **read_options)
    used = ("path", *_READ_COLUMNS, "start_s", "end_s", BARE_END, *_heights(table))
    rows = table[[column for column in used if column in table]].to_dict("records")
    files = [list(clips) for _, clips in groupby(rows, lambda row: (row["path"], _how_to_read(row)))]
    batches = parallel_map(_apply_to_clips, files, function, read_options, description=description)
    outcomes = [outcome for batch in batches for outcome in batch]
    failed = {i: str(outcome) for i, outcome in enumerate(outcomes) if isinstance(outcome, MotionError)}
    return (
        [outcome for outcome in outcomes if not isinstance(outcome, MotionError)],
        table.drop(index=list(failed)).reset_index(drop=True),
        pd.DataFrame(
            [(str(rows[i]["path"]), reason) for i, reason in failed.items()], columns=["path", "reason"]
        ),
    )


def _itself(motion: Motion) -> Motion:
    return motion


def _apply_to_clips(
    rows: list[Row], function: Callable[[Motion], T], read_options: dict[str, Any]
) -> list[T | MotionError]:
    """The outcome for each clip of one file, which is read once."""
    try:
        whole = read(rows[0]["path"], **(read_options | _how_to_read(rows[0])))
    except MotionError as error:
        return [MotionError(str(error))] * len(rows)
    outcomes: list[T | MotionError] = []
    for row in rows:
        try:
            outcomes.append(function(_clip(whole, row)))
        except MotionError as error:
            outcomes.append(MotionError(str(error)))  # without the traceback, which holds the file's data
    return outcomes


def _stated(row: Row, columns: Iterable[str]) -> dict[str, Any]:
    return {c: row[c] for c in columns if c in row and pd.isna(row[c]) is not True}  # `joints` may be a list


def _heights(headings: Iterable[Any]) -> list[Any]:
    return [heading for heading in headings if height_unit(heading) is not None]


def _how_to_read(row: Row) -> dict[str, Any]:
    """A row's options for `read`. A height keeps its heading, since it may be a study's covariate too."""
    options = _stated(row, _READ_COLUMNS)
    for heading, value in _stated(row, _heights(row.keys())).items():
        options.setdefault("height", value if isinstance(value, str) else f"{value} {height_unit(heading)}")
    return options


def _clip(motion: Motion, row: Row) -> Motion:
    if not (span := _stated(row, ("start_s", "end_s"))):
        return motion
    if _stated(row, [BARE_END]) and span.get("end_s", 0.0) > motion.duration + 1:
        raise MotionError(
            f"{motion.name}: lasts {motion.duration:g} s, so a clip's end of {span['end_s']:g} is not in "
            "seconds. Give seconds or milliseconds, and say which in the heading: end_s or end_ms."
        )
    start, end = span.get("start_s", 0.0), min(span.get("end_s", math.inf), motion.duration)
    return motion.crop(**span).replace(name=f"{motion.name} [{start:.2f}–{end:.2f} s]")


def _kind(path: Path) -> str:
    try:
        return sniff(path)
    except MotionError:
        return "unreadable"


def _recordings_in(folder: Path, bare: bool) -> list[Path]:
    found: list[Path] = []
    passed_over: list[str] = []
    unnamed: list[str] = []
    videos: dict[Path, Path] = {}
    for path in _files_in(folder):
        suffix = path.suffix.lower()
        if video := video_of(path):
            if videos.setdefault(video, path) == path:
                found.append(path)
        elif suffix in _ALWAYS_RECORDINGS:
            found.append(path)
        elif has_joints_twin(path) or has_positions_twin(path):
            continue
        elif (kind := _kind(path)) in _SURE_KINDS or (kind == "arrays" and bare):
            found.append(path)
        elif kind == "arrays":
            unnamed.append(path.name)
        elif suffix in _SOMETIMES_RECORDINGS and kind == "text":
            passed_over.append(path.name)
        elif suffix in _SOMETIMES_RECORDINGS and kind not in ("asf", *_MANIFESTS):
            found.append(path)
    for what, names in (("text that is no recording", passed_over), ("arrays, which need --joints", unnamed)):
        if names:
            listed = ", ".join(names[:5]) + ", …" * (len(names) > 5)
            logging.getLogger(__name__).warning("%s: passed over %s: %s", folder, what, listed)
    counts = Counter(video.parent for video in videos)
    return [path.parent if video_of(path) and counts[path.parent] == 1 else path for path in found]


def _files_in(folder: Path) -> Iterator[Path]:
    """Every visible file below a folder that is no result, through links but never twice."""

    def warn(error: OSError) -> None:
        logging.getLogger(__name__).warning("%s: cannot be searched (%s).", error.filename, error.strerror)

    visited = set()
    for parent, folders, names in os.walk(folder, onerror=warn, followlinks=True):
        if (real := Path(parent).resolve()) in visited:
            folders.clear()
            continue
        visited.add(real)
        folders[:] = sorted(name for name in folders if not name.startswith((".", "__MACOSX")))
        others = sorted(names - result_kinds(parent).keys())
        yield from (Path(parent, name) for name in others if not name.startswith((".", "~$")))
