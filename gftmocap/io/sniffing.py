"""Telling what a file is from its first bytes."""

from __future__ import annotations

import re
from pathlib import Path

from gftmocap.errors import MotionError
from gftmocap.io.manifests.headings import PATH_HEADING
from gftmocap.io.text import decode, read_bytes

_HEAD_BYTES = 16_384
_ZIP = b"PK\x03\x04"
_NUMBER = r'"?[-+−]?\.?\d[\d.eE+-]*+"?'

# The first pattern that is found decides.
_SIGNS = {
    "bvh": r"^[ \t]*+HIERARCHY\s",
    "asf": r"^[ \t]*:(?:bonedata|units|root|version)\s",
    "amc": r"^[ \t]*:(?:FULLY-SPECIFIED|DEGREES|RADIANS)\s|^[ \t]*\d+[ \t]*\n[ \t]*root[ \t]",
    "trc": r'^[ \t"]*(?:PathFileType|DataRate)\b',
    "manifest": PATH_HEADING,
    "segments": r"\A\s*+[\w-]++[ \t]*+\n\s*+\w++:[ \t]+(?:\d+|NaN)[ \t]+(?:\d+|NaN)[ \t]*$",
    "table": r'^[ "]*+(?:NO_OF_MARKERS\b|Subject\W++Context\W++Name\W++Time\b)',  # events may fill the head
    "named": r"\(SpineBase, ?(?:Tracked|Inferred|NotTracked),",
    "ntu": r"\A\s*+\d++ *+\n\s*+(?:0 *+\n\s*+)*+(?:[1-9] *+\n\s*+[^\n]++\n\s*+25 *+\n|\Z)",
}
_NUMBERS = re.compile(rf"^[ \t]*+{_NUMBER}(?:[ \t,;|]++{_NUMBER}){{2}}", re.MULTILINE)
_AXIS = re.compile(
    r'([xyz])(?:[ _]?[(\[]?(?:[cm]?m|in)[)\]]?)?(?=["\t,;| ]|$)|(?<![^"\t,;| ])([xyz])[_.:-][a-z]'
)
_PATTERNS = {kind: re.compile(sign, re.MULTILINE | re.IGNORECASE) for kind, sign in _SIGNS.items()}


def sniff(path: Path) -> str:
    """A file's kind: "c3d", "npz", a key of `_SIGNS`, "numbers", or other "text" or "binary"."""
    head = read_bytes(path, _HEAD_BYTES)
    if head.startswith(_ZIP):
        if is_workbook(path):
            from gftmocap.io.manifests.workbook import manifest_sheets

            return "manifest" if manifest_sheets(path) else "text"
        return "npz" if b".npy" in head or path.suffix.lower() == ".npz" else "binary"
    if head[1:2] == b"\x50" and head[0] and b"\0\0" in head[:512]:
        return "c3d"
    if len(head) == _HEAD_BYTES and b"\0" not in head:
        head = head.rstrip(bytes(range(128, 256)))  # the cut may have split a UTF-8 character
    try:
        text = decode(head, str(path))
    except MotionError:
        return "binary"
    has_words = bool(text.encode(errors="ignore").translate(None, b"0123456789eE+-.,; \t\n"))
    for kind in _PATTERNS if has_words else ["ntu"]:
        if _PATTERNS[kind].search(text):
            return kind
    if "\0" in text.rstrip("\0"):
        return "binary"
    if has_words and any(map(_names_axes, text.split("\n", 100)[:100])):
        return "table"
    return "numbers" if _NUMBERS.search(text) else "text"


def is_workbook(path: Path) -> bool:
    """Whether a file is an Excel workbook, whatever its suffix."""
    head = read_bytes(path, _HEAD_BYTES)
    return head.startswith(_ZIP) and re.search(rb"xl/(?:workbook|worksheets|_rels|theme)", head) is not None


def _names_axes(line: str) -> bool:
    """Whether a line heads columns of x, y and z: for two points or more, or for one that it names."""
    marks = _AXIS.findall(line.lower())
    axes = [axis for mark in marks for axis in mark if axis]
    named = "_" in line and len(axes) >= 3
    return min(map(axes.count, "xyz")) >= (1 if named else 2)
