"""Writing that never leaves half a file, and never overwrites what gftmocap did not write."""

from __future__ import annotations

import json
import math
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

from gftmocap.errors import MotionError
from gftmocap.scratch import scratch_folder

if TYPE_CHECKING:
    import pandas as pd

PathLike: TypeAlias = str | os.PathLike[str]

_LEDGER = ".gftmocap-results"
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


@contextmanager
def atomic_path(path: PathLike) -> Iterator[Path]:
    """A path with the same name to write to; it takes the place of `path` only if the block succeeds."""
    target = Path(path)
    if target.is_dir():
        raise MotionError(f"{target}: is a folder. Give the name of a file to write.")
    with scratch_folder(target.parent, target.name) as scratch:
        yield scratch / target.name
        _replace(scratch / target.name, target)


@contextmanager
def results_folder(path: PathLike, kind: str = "results") -> Iterator[Path]:
    """An empty folder to fill; on success its files move into `path`.

    A hidden list in `path` records what gftmocap wrote there. What is left from an earlier run of the same
    `kind` is removed, so that two runs never mix. Every other file stays, and a result with its name is
    refused: the user's files, results that have changed since, and results of another kind.

    Args:
        path: The folder for the results.
        kind: A word for the sort of run, such as "gait".

    Examples:
        >>> with gm.files.results_folder("results") as folder:
        ...     gm.files.write_table(gm.energy_spectrum(gm.synthetic.walk()), folder / "spectrum.csv")
        >>> len(pd.read_csv("results/spectrum.csv"))
        15
    """
    folder = Path(path)
    if folder.is_file():
        raise MotionError(f"{folder}: is a file. Give a folder for the results.")
    existed = folder.exists()
    try:
        with scratch_folder(folder) as staged:
            yield staged
            _move_results(staged, folder, kind)
    finally:
        if not existed and folder.is_dir() and not any(folder.iterdir()):
            folder.rmdir()


def _move_results(staged: Path, folder: Path, kind: str) -> None:
    new = {file.name: checksum(file) for file in staged.iterdir()}
    earlier = _earlier_results(folder)
    kinds = {name: of_kind for name, _, of_kind in earlier}
    if taken := sorted(name for name in new if kinds.get(name) != kind and (folder / name).exists()):
        owners = {f"a run of {kinds[name]}" if name in kinds else "you" for name in taken}
        raise MotionError(
            f"{folder}: writing here would replace {', '.join(taken)}, last written by "
            f"{' and '.join(sorted(owners))}. Move that away, or choose another folder with -o."
        )
    # Listing both runs first keeps every file accounted for if the moves are interrupted.
    both = {*earlier, *((name, digest, kind) for name, digest in new.items())}
    (staged / _LEDGER).write_text(json.dumps(sorted(both)), encoding="utf-8")
    for name in (_LEDGER, *new):
        _replace(staged / name, folder / name)
    for name, of_kind in kinds.items():
        if of_kind == kind and name not in new:
            (folder / name).unlink()


def _replace(new: Path, target: Path) -> None:
    """Move a file into place, with the permissions of the one that it replaces."""
    with suppress(OSError):
        shutil.copymode(target, new)
    new.replace(target)


def result_kinds(folder: PathLike) -> dict[str, str]:
    """The kind of run that wrote each of a folder's results."""
    return {name: kind for name, _, kind in _earlier_results(Path(folder))}


def checksum(path: PathLike) -> str:
    """A file's SHA-256."""
    import hashlib

    with Path(path).open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _earlier_results(folder: Path) -> list[tuple[str, str, str]]:
    """The name, checksum and kind of each listed file that is still as it was written."""
    try:
        entries = json.loads((folder / _LEDGER).read_text(encoding="utf-8"))
        listed = [(str(name), str(digest), str(kind)) for name, digest, kind in entries]
    except (OSError, ValueError, TypeError):
        return []
    names = {name for name, _, _ in listed}
    now = {file.name: checksum(file) for file in folder.iterdir() if file.name in names and file.is_file()}
    return [(name, digest, kind) for name, digest, kind in listed if now.get(name) == digest]


def spreadsheet_safe(value: object) -> object:
    """Text that a spreadsheet would run as a formula gets a leading apostrophe; all else is unchanged."""
    if isinstance(value, os.PathLike):
        value = os.fspath(value)
    return f"'{value}" if isinstance(value, str) and value.startswith(_FORMULA_STARTS) else value


def write_table(table: pd.DataFrame, path: PathLike) -> None:
    """Write a table, without its index, as a CSV file in which text stays text in a spreadsheet.

    Args:
        table: Any DataFrame.
        path: The file to write.

    Examples:
        >>> gm.files.write_table(pd.DataFrame({"subject": ["=1+1"], "speed_m_s": [1.25]}), "speeds.csv")
        >>> pd.read_csv("speeds.csv")
          subject  speed_m_s
        0   '=1+1       1.25
    """
    import pandas as pd

    safe = table.rename(columns=spreadsheet_safe)
    for position, dtype in enumerate(safe.dtypes):
        if dtype.kind == "f":  # thrice as fast as to_csv's float_format
            numbers = safe.iloc[:, position].to_numpy(float, na_value=math.nan).tolist()
            safe.isetitem(position, pd.array([f"{x:.10g}" if x == x else "" for x in numbers], dtype=object))
        elif dtype.kind not in "biucmM":
            column = safe.iloc[:, position].astype(object)
            if any(spreadsheet_safe(value) != value for value in column.dropna().astype(str).unique()):
                safe.isetitem(position, column.map(spreadsheet_safe))
    with atomic_path(path) as scratch:
        safe.to_csv(scratch, index=False, encoding="utf-8", lineterminator="\n")
