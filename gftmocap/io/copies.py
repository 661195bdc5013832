"""Copies among files, which would count a recording twice."""

from __future__ import annotations

import logging
import re
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from typing import Any

from gftmocap.errors import MotionError
from gftmocap.fingerprints import Fingerprint, fingerprint, first_copies
from gftmocap.io.reader import read
from gftmocap.io.text import read_bytes
from gftmocap.motion import Motion
from gftmocap.parallel import parallel_map
from gftmocap.wording import listed

_OUR_START = re.compile(rb'time,[^,\n]+_x"?,|PathFileType\t[^\n]*\tgftmocap|PK\x03\x04')


def converted_copies(files: Sequence[str], searched: Collection[str], options: Mapping[str, Any]) -> set[str]:
    """Those of the `searched` files that repeat another of `files`, which is noted.

    A copy is in a format that gftmocap writes, is named after the other as `convert` does it, and holds the
    same positions. Only files that meet the first two are read, with the `options` of `read`.
    """
    by_stem = defaultdict(list)
    for file in files:
        by_stem[Path(file).stem.casefold()].append(file)
    written, related = set(), set()
    for file in searched:
        stems = [stem for stem in _stems_within(Path(file).stem.casefold()) if stem in by_stem]
        if sum(len(by_stem[stem]) for stem in stems) > 1 and _is_written_so(Path(file)):
            written.add(file)
            related.update(stems)
    suspects = sorted(
        (file for stem in related for file in by_stem[stem]),
        key=lambda file: (file in written, len(file), file),
    )
    prints = parallel_map(_fingerprint, suspects, options, description="Looking for copies")
    known = {file: own for file, own in zip(suspects, prints, strict=True) if own is not None}
    names = list(known)
    firsts = first_copies(list(known.values()))
    copies = {
        file: names[first]
        for file, first in zip(names, firsts, strict=True)
        if file in written and file != names[first]
    }
    if copies:
        pairs = listed((f"{copy} (of {original})" for copy, original in copies.items()), 3)
        logging.getLogger(__name__).warning("Passed over copies, so that each counts once: %s.", pairs)
    return set(copies)


def note_copies(motions: Sequence[Motion]) -> None:
    """Name the motions that repeat an earlier one."""
    firsts = first_copies(list(map(fingerprint, motions)))
    if pairs := [f"{motions[i].name} (of {motions[j].name})" for i, j in enumerate(firsts) if i != j]:
        logging.getLogger(__name__).warning("These are copies, and count again: %s.", listed(pairs, 3))


def _stems_within(stem: str) -> set[str]:
    """The names that a converted file may have had before its folders, extension or number were added."""
    parts = stem.split("_")
    ends = range(max(len(parts) - 1, 1), len(parts) + 1)
    return {"_".join(parts[start:end]) for end in ends for start in range(end)}


def _is_written_so(path: Path) -> bool:
    try:
        return _OUR_START.match(read_bytes(path, 256)) is not None
    except MotionError:
        return False


def _fingerprint(file: str, options: Mapping[str, Any]) -> Fingerprint | None:
    try:
        return fingerprint(read(file, **options))
    except MotionError:
        return None
