"""Many recordings to one format."""

from __future__ import annotations

import filecmp
import logging
import os
from collections import Counter
from pathlib import Path
from typing import Any

import pandas as pd

from gftmocap.errors import MotionError
from gftmocap.files import PathLike, atomic_path
from gftmocap.io.recordings import Row, Sources, find_recordings, read_row
from gftmocap.io.writing.writer import FORMATS, write
from gftmocap.parallel import parallel_map


def convert(
    sources: Sources, output: PathLike, *, to: str | None = None, overwrite: bool = False, **read_options: Any
) -> pd.DataFrame:
    """Write each recording in another format. One that cannot be read does not stop the rest.

    Args:
        sources: Files, folders or manifests.
        output: A folder, where each recording keeps its name, with its folders' names if another has the
            same. For one recording, it may be a file ending in `.csv`, `.trc` or `.npz`.
        to: "csv" (the default), "trc" or "npz".
        overwrite: Replace files that exist and differ. An input is never replaced.
        **read_options: As for `read`.

    Returns:
        A row for each recording: its `path`, and its `output` and `assumptions` or the `reason` for none.

    Examples:
        >>> _ = gm.write(gm.synthetic.walk(duration_s=2), "walks/a.trc")
        >>> done = gm.io.convert("walks", "tables", to="csv")
        >>> gm.read(done["output"][0]).format
        'table'
    """
    if not isinstance(sources, pd.DataFrame):
        sources = [sources] if isinstance(sources, str | os.PathLike) else list(sources)
    rows = find_recordings(sources, **read_options).to_dict("records")
    paths = [Path(row["path"]).resolve() for row in rows]
    targets = _targets(paths, Path(output), to)
    inputs = [*paths, *(sources if isinstance(sources, list) else ()), read_options.get("markers")]
    protected = {_identity(path) for path in inputs if isinstance(path, str | os.PathLike)} - {None}
    if clash := next((target for target in targets if _identity(target) in protected), None):
        raise MotionError(f"{clash}: is one of the inputs, so it stays as it is. Write somewhere else.")
    jobs = list(zip(rows, targets, strict=True))
    outcomes = parallel_map(_convert_one, jobs, overwrite, read_options, description="Converting")
    assumed = Counter(note for _, _, notes, _ in outcomes for note in notes)
    for note, count in assumed.most_common():
        logging.getLogger(__name__).warning("%d of %d recordings: %s", count, len(rows), note)
    return pd.DataFrame(outcomes, columns=["path", "output", "assumptions", "reason"])


def _convert_one(
    job: tuple[Row, Path], overwrite: bool, read_options: dict[str, Any]
) -> tuple[str, str, tuple[str, ...], str]:
    row, target = job
    try:
        motion = read_row(row, **read_options)
        with atomic_path(target) as scratch:
            write(motion, scratch)
            if not overwrite and target.exists() and not filecmp.cmp(scratch, target, shallow=False):
                raise MotionError(f"{target}: exists already, and differs. Replace it with --overwrite.")
    except MotionError as error:
        return str(row["path"]), "", (), str(error)
    return str(row["path"]), str(target), motion.assumptions, ""


def _identity(path: PathLike) -> tuple[int, int] | None:
    """The same for every name of one file, whatever its links or letter case."""
    try:
        status = Path(path).stat()
    except OSError:
        return None
    return status.st_dev, status.st_ino


def _targets(paths: list[Path], output: Path, to: str | None) -> list[Path]:
    named = "" if output.is_dir() else output.suffix.lower().removeprefix(".")
    kind = to.lower().removeprefix(".") if to else named if named in FORMATS else "csv"
    if kind not in FORMATS:
        raise MotionError(f"Cannot convert to {to!r}. Choose from {', '.join(FORMATS)}.")
    if named in FORMATS:
        if len(paths) > 1 or kind != named:
            raise MotionError(f"{output}: can hold only one recording, as {named}. Name a folder instead.")
        return [output] * len(paths)
    if output.is_file():
        raise MotionError(f"{output}: is a file. Name a folder, or a file ending in .csv, .trc or .npz.")
    return [output / f"{stem}.{kind}" for stem in _distinct_stems(paths)]


def _distinct_stems(paths: list[Path]) -> list[str]:
    """Names that differ even where letter case does not count: by folder, then extension, then number."""
    stems = [path.stem for path in paths]
    depth = len(Path(os.path.commonpath([path.parent for path in paths])).parts) if _one_drive(paths) else 1
    by_folder = ["_".join([*path.parts[depth:-1], path.stem]) for path in paths]
    by_extension = [f"{stem}_{path.suffix[1:]}" for stem, path in zip(by_folder, paths, strict=True)]
    for longer in (by_folder, by_extension, [f"{stem}_{i}" for i, stem in enumerate(by_folder, 1)]):
        counts = Counter(stem.casefold() for stem in stems)
        stems = [new if counts[old.casefold()] > 1 else old for old, new in zip(stems, longer, strict=True)]
    if len({stem.casefold() for stem in stems}) < len(stems):
        return [f"{i + 1}_{stem}" for i, stem in enumerate(stems)]
    return stems


def _one_drive(paths: list[Path]) -> bool:
    return len({path.anchor for path in paths}) == 1
