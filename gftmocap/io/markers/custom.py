"""A laboratory's own labels for landmarks and events, from `--markers FILE` or a mapping."""

from __future__ import annotations

import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple, TypeAlias

from gftmocap.errors import MotionError
from gftmocap.io.text import find_delimiter, read_text, split_fields
from gftmocap.motion import EVENT_KINDS
from gftmocap.skeleton import SIDES

EVENT_NAMES = {side + kind: (side, kind) for side in SIDES for kind in EVENT_KINDS}
"""The side and kind of `left_strike` and its like, by their letters."""

Markers: TypeAlias = str | os.PathLike[str] | Mapping[str, str] | None

_HEADINGS = re.compile(r"(?:(?:our|own|my|file|lab)?[ _]?(?:joint|landmark|label|marker|name)s?[ _]?)+", re.I)
_IGNORED = re.compile(r"(?:^|\s)#.*|^\s*\[[^\]]*\]\s*$|^sep=.$")  # comments, TOML tables, Excel's first line
_ASSIGNS = re.compile(r"""=|^[^,;|\t]*:(?=[\s"'])""")
_SEPARATORS = re.compile(r"""[=,+]|:(?=[\s"'])""")
_EXAMPLE = 'left_knee = "LKNE"'


class Naming(NamedTuple):
    """A landmark and a label, in either order, and where the user gave them."""

    first: str
    second: str
    where: str


def namings(markers: Markers) -> list[Naming]:
    """The user's names for landmarks and joints."""
    return [naming for naming in _pairs(markers) if _as_event(naming) is None]


def event_namings(markers: Markers) -> list[Naming]:
    """The user's names for events, each as a key of `EVENT_NAMES` and then the label."""
    return list(filter(None, map(_as_event, _pairs(markers))))


def _as_event(naming: Naming) -> Naming | None:
    for event, label in (naming[:2], naming[1::-1]):
        if (key := re.sub(r"[\W_]|foot", "", event.casefold())) in EVENT_NAMES:
            return Naming(key, label, naming.where)
    return None


def _pairs(markers: Markers) -> list[Naming]:
    """What the user's mapping or file says.

    A file has a landmark and its labels on each line: `left_knee = "GEN_G"`, or a spreadsheet's row.
    """
    if markers is None:
        return []
    if isinstance(markers, Mapping):
        return [
            Naming(str(key), str(label), "markers")
            for key, labels in markers.items()
            for label in (labels if isinstance(labels, list | tuple) else [labels])
        ]
    found: list[Naming] = []
    for number, whole in enumerate(read_text(Path(markers)).split("\n"), 1):
        line = _IGNORED.sub("", whole)
        if not _ASSIGNS.search(line) and (delimiter := find_delimiter([line])):  # further columns are remarks
            line = "=".join([cell for cell in split_fields(line, delimiter) if cell][:2])
        cells = [cell for piece in _SEPARATORS.split(line) if (cell := piece.strip(" \t\xa0\"'“”[]{}"))]
        if len(cells) == 1 and len(cells[0].split()) == 2 and (found or "_" in cells[0]):
            cells = cells[0].split()
        if len(cells) > 1 and not all(map(_HEADINGS.fullmatch, cells[:2])):
            found += [Naming(cells[0], label, f"{markers}, line {number}") for label in cells[1:]]
        elif cells and found:
            raise MotionError(f"{markers}: line {number} is not a landmark and its label, as in {_EXAMPLE}.")
    if not found:
        raise MotionError(f"{markers}: names no markers. Write one on each line, as in {_EXAMPLE}.")
    return found
