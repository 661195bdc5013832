"""Trials of the CMU Graphics Lab's database, downloaded once and kept."""

from __future__ import annotations

import logging
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

import pooch

from gftmocap.errors import MotionError
from gftmocap.files import PathLike
from gftmocap.io.animation.asf import read_skeleton
from gftmocap.io.reader import read

CMU_URL = "http://mocap.cs.cmu.edu/subjects"

_TRIAL = re.compile(r"([0-9]{1,3})_([0-9]{1,3})(?:\.(amc|c3d))?")
_TIMEOUT_S = 30


def fetch(trial: str, *, folder: PathLike | None = None, url: str | None = None) -> Path:
    """Download a CMU trial and its skeleton, unless they are there already, and return the trial's path.

    CMU publishes no checksums, so a download is kept only if it is complete and can be read.

    Args:
        trial: A name such as "105_29" for the AMC file, or "105_29.c3d" for the markers.
        folder: Where to keep a folder for each subject; by default, in the user's cache.
        url: A mirror of CMU's ``subjects`` folder.

    Examples:
        >>> walk = gm.read(gm.io.fetch("07_01", folder="cmu"))  # doctest: +SKIP
    """
    match = _TRIAL.fullmatch(trial.strip().lower())
    if match is None:
        raise MotionError(f"{trial}: is not the name of a CMU trial. Give one such as 105_29 or 07_01.c3d.")
    subject, suffix = f"{int(match[1]):02}", match[3] or "amc"
    home = (pooch.os_cache("gftmocap") / "cmu" if folder is None else Path(folder)) / subject
    source = f"{(url or CMU_URL).rstrip('/')}/{subject}"
    skeleton = _retrieve(source, home / f"{subject}.asf", read_skeleton) if suffix == "amc" else None
    file = home / f"{subject}_{int(match[2]):02}.{suffix}"
    return _retrieve(source, file, lambda path: read(path, skeleton=skeleton, own_points=True))


def _retrieve(source: str, file: Path, check: Callable[[Path], object]) -> Path:
    address = f"{source}/{file.name}"

    def download(url: str, scratch: Any, *_: Any) -> None:
        try:
            pooch.HTTPDownloader(chunk_size=2**16, timeout=_TIMEOUT_S)(url, scratch, None)
            check(Path(scratch))
        except MotionError as error:
            reason = str(error).replace(scratch, file.name)
            raise MotionError(f"{url}: the reply is no sound recording, and was not kept. {reason}") from None
        except OSError as error:
            raise MotionError(f"{url}: {_failure(error)}") from error

    logger = pooch.get_logger()
    level = logger.level
    logger.setLevel(logging.WARNING)  # pooch would otherwise print advice on pinning hashes
    try:
        pooch.retrieve(address, None, file.name, file.parent, downloader=download)
    finally:
        logger.setLevel(level)
    return file


def _failure(error: OSError) -> str:
    """Why a download failed. The errors of the requests library are OSErrors too."""
    response = getattr(error, "response", None)
    if response is not None and response.status_code == 404:
        return "the server has no such file. Check the trial's name."
    if response is not None:
        return f"the server answered {response.status_code}. Try again later."
    if error.strerror:
        return f"the download could not be saved ({error.strerror})."
    return f"the connection failed or broke off ({type(error).__name__}). Check the network and try again."
