"""Telling what a file is from its first bytes."""

from __future__ import annotations

import re
import zipfile
from pathlib import Path

from gftmocap.errors import MotionError
from gftmocap.io.keypoints.series import holds_frames, video_of
from gftmocap.io.manifests.headings import PATH_HEADING
from gftmocap.io.text import decode, read_bytes

_HEAD_BYTES = 16_384
_ZIP = b"PK\x03\x04"
_ARRAYS = (b"\x93NUMPY", b"MATLAB 5.0 MAT", b"MATLAB 7.3 MAT")
_NUMBER = r'"?[-+−]?\.?\d[\d.eE+-]*+"?'

# The first pattern that is found decides.
_SIGNS = {
    "json": r'\A\s*+[{\[](?s:.*?)"(?:people|keypoints|positions|bone_list|joint_positions)"\s*:',
    "text": r'\A\s*+[{\[]\s*+["{\[]',  # other JSON, whose "x" and "y" head no columns
    "mvnx": r"\A\s*+<(?s:.*?)(?<=<)mvnx\b",
    "bvh": r"^[ \t]*+HIERARCHY\s",
    "asf": r"^[ \t]*:(?:bonedata|units|root|version)\s",
    "amc": r"^[ \t]*:(?:FULLY-SPECIFIED|DEGREES|RADIANS)\s|^[ \t]*\d+[ \t]*\n[ \t]*root[ \t]",
    "trc": r'^[ \t"]*(?:PathFileType|DataRate)\b',
    "manifest": PATH_HEADING,
    "segments": r"\A\s*+[\w-]++[ \t]*+\n\s*+\w++:[ \t]+(?:\d+|NaN)[ \t]+(?:\d+|NaN)[ \t]*$",
    "table": (  # events or the first rows of a heading may fill the head
        r'^[ "]*+(?:NO_OF_MARKERS\b|Subject\W++Context\W++Name\W++Time\b'
        r'|Format Version\W++\d|scorer[ "]*+[,;\t](?=[^\n]*+\n[ "]*+(?:bodyparts|individuals)|[^\n]*+\Z))'
    ),
    "named": r"\(SpineBase, ?(?:Tracked|Inferred|NotTracked),",
    "ntu": r"\A\s*+\d++ *+\n\s*+(?:0 *+\n\s*+)*+(?:[1-9] *+\n\s*+[^\n]++\n\s*+25 *+\n|\Z)",
}
_NUMBERS = re.compile(rf"^[ \t]*+{_NUMBER}(?:[ \t,;|]++{_NUMBER}){{2}}", re.MULTILINE)
_AXIS = re.compile(
    r'([xyz])[)\]）]?(?:[ _]?[(\[]?(?:[cm]?m|in|px)[)\]]?)?(?=["\t,;| ]|$)'
    r'|(?<![^"\t,;| ])([xyz])(?:[_.:-][a-z]|[_.]?\d)'
)
_WORD_END = re.compile(r"(?<=[a-z])[xyz]\b")
_PATTERNS = {kind: re.compile(sign, re.MULTILINE | re.IGNORECASE) for kind, sign in _SIGNS.items()}


def sniff(path: Path) -> str:
    """A file's kind: "c3d", "npz", "arrays", "workbook", "binary", or one that `kind_of_text` gives."""
    if holds_frames(path) or video_of(path):
        return "json"
    head = read_bytes(path, _HEAD_BYTES)
    if head.startswith(_ZIP):
        if is_workbook(path):
            from gftmocap.io.manifests.workbook import manifest_sheets
            from gftmocap.io.workbooks import sheet_heads

            heads = sheet_heads(path)
            return "manifest" if manifest_sheets(heads) else "workbook" if tables_among(heads) else "text"
        return "binary" if b".npy" not in head and path.suffix.lower() != ".npz" else _kind_of_npz(path)
    if head.startswith(_ARRAYS):
        return "arrays"
    if head[1:2] == b"\x50" and head[0] and b"\0\0" in head[:512]:
        return "c3d"
    if len(head) == _HEAD_BYTES and b"\0" not in head:
        head = head.rstrip(bytes(range(128, 256)))  # the cut may have split a UTF-8 character
    try:
        return kind_of_text(decode(head, str(path)))
    except MotionError:
        return "binary"


def tables_among(heads: dict[str, str]) -> list[str]:
    """The sheets whose first rows are those of a recording."""
    return [title for title, head in heads.items() if kind_of_text(head) in ("table", "trc")]


def _kind_of_npz(path: Path) -> str:
    """ "npz" for what gftmocap stored, whole or damaged, and "arrays" for anyone else's."""
    try:
        with zipfile.ZipFile(path) as archive:
            return "npz" if "header.npy" in archive.namelist() else "arrays"
    except Exception:  # the reader names the damage
        return "npz"


def kind_of_text(text: str) -> str:
    """A key of `_SIGNS`, "numbers" or "binary", by a file's start."""
    text = text[:_HEAD_BYTES]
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
    """Whether a line heads columns of x, y and z, for two points or for one that it names, or of two axes."""
    fewest = _axis_counts(line)[0]
    if fewest >= (1 if "_" in line else 2):
        return True
    return _axis_counts(_WORD_END.sub("", line))[1] >= 2  # prose has many words that end in x or y


def _axis_counts(line: str) -> list[int]:
    axes = "".join(map("".join, _AXIS.findall(line.lower())))
    return sorted(map(axes.count, "xyz"))
