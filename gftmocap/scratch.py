"""Hidden folders in which files are written before they take their place."""

from __future__ import annotations

import errno
import os
import re
import shutil
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

_NAME = re.compile(r"\.gftmocap-[a-z0-9_]{8}")
_STAGED, _OWNER = "results", "owner"
_DAY_S = 86_400
_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


@contextmanager
def scratch_folder(folder: Path, name: str = "") -> Iterator[Path]:
    """An empty folder inside `folder`, which lasts for this block. Those of killed runs are removed first.

    An OSError names the place that a file was meant for or, on a full disk, `name` in `folder`.
    """
    folder.mkdir(parents=True, exist_ok=True)
    _remove_abandoned(folder)
    # Not tempfile's: on Windows, files keep the private permissions of its folders when they move out.
    scratch = folder / f".gftmocap-{os.urandom(4).hex()}"
    staged, made = scratch / _STAGED, False
    try:
        scratch.mkdir()
        made = True
        with (scratch / _OWNER).open("wb", buffering=0) as owner:
            with suppress(OSError):  # on a file system without locks, no run is taken for a dead one
                _lock(owner)
                owner.write(_machine())
            staged.mkdir()
            yield staged
    except OSError as error:
        failed = Path(error.filename) if isinstance(error.filename, str | Path) else None
        if failed and staged in failed.parents:
            error.filename = str(folder / failed.relative_to(staged))
        elif failed.is_relative_to(scratch) if failed else error.errno in _NO_ROOM:
            error.filename = str(folder / name)
        raise
    finally:
        if made:
            shutil.rmtree(scratch, ignore_errors=True)


def _remove_abandoned(folder: Path) -> None:
    with suppress(OSError):
        for scratch in map(folder.joinpath, filter(_NAME.fullmatch, os.listdir(folder))):  # noqa: PTH208
            with suppress(OSError):  # it is locked, or not ours to remove
                if _is_abandoned(scratch):
                    shutil.rmtree(scratch)


def _is_abandoned(scratch: Path) -> bool:
    """Whether a folder is laid out as ours are, and its run has ended. Raises OSError while it is locked."""
    parts = {part.name for part in scratch.iterdir()}
    if not parts or not parts <= {_STAGED, _OWNER}:
        return False
    if _OWNER in parts:
        with (scratch / _OWNER).open("r+b") as owner:
            _lock(owner)
            if owner.read() == _machine():
                return True
    # Another machine's lock may not show here, so only time can tell.
    return all(time.time() - part.lstat().st_mtime > _DAY_S for part in scratch.rglob("*"))


def _machine() -> bytes:
    import platform

    return f"gftmocap on {platform.node()}".encode()


def _lock(file: IO[bytes]) -> None:
    """Take a lock that ends when the file is closed or its process dies."""
    if sys.platform == "win32":
        import msvcrt

        msvcrt.locking(file.fileno(), msvcrt.LK_NBLCK, 1)
    else:
        import fcntl

        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
