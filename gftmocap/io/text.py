"""What the text formats share: bytes to text, lines to fields, and fields to numbers."""

from __future__ import annotations

import csv
import math
import re
import stat
from collections.abc import Iterable, Sequence
from pathlib import Path

from gftmocap.errors import MotionError
from gftmocap.io.limits import MAX_FILE_BYTES, MAX_NUMBER, check_limit

MISSING = frozenset({"", "na", "n/a", "nan", "null", "none", "#n/a", "#nv", "#n/d", "#n/b"})
"""How a missing number is spelled, in lower case. Spreadsheets translate #N/A."""

_ENCODINGS = (
    "utf-8",
    "utf-8-sig",
    "utf-16",
    "cp1250",
    "cp1251",
    "cp1252",
    "latin-1",
    "cp932",
    "cp949",
    "gb18030",
)
_WESTERN_ODDS = 1.25  # a few Spanish or Italian names fit Windows-1250 as well as their own code page
_GROUPED = re.compile(r"[-+−]?[1-9]\d{0,2}([., '’\u00a0\u202f])\d{3}(?:\1\d{3})*(?:(?!\1)[.,]\d+)?")
_DECIMAL = re.compile(r"[-+−]?\d*([.,])\d+")


def read_bytes(path: Path, size: int = -1) -> bytes:
    """A file's content, or its first `size` bytes. Refuses what is absent, empty, too large or no file."""
    if "\0" in str(path):
        raise MotionError(f"{str(path)!r}: no such file.")
    try:
        status = path.stat()
        if stat.S_ISDIR(status.st_mode):
            raise MotionError(f"{path}: is a folder. Name a file in it.")
        if not stat.S_ISREG(status.st_mode):
            raise MotionError(f"{path}: is not an ordinary file.")
        if status.st_size == 0:
            raise MotionError(f"{path}: the file is empty.")
        check_limit(str(path), "bytes", status.st_size, MAX_FILE_BYTES)
        with path.open("rb") as file:
            return file.read(size)
    except FileNotFoundError:
        raise MotionError(f"{path}: no such file.") from None
    except OSError as error:
        raise MotionError(f"{path}: cannot be read ({error.strerror}).") from None


def decode(data: bytes, name: str) -> str:
    """Bytes as text, without a byte-order mark and with Unix line ends."""
    text = data.decode("ascii") if data.isascii() else data.decode(_encoding(data, name), "replace")
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def _encoding(data: bytes, name: str) -> str:
    import chardet

    guesses = chardet.detect_all(
        data, ignore_threshold=True, max_bytes=len(data), include_encodings=_ENCODINGS, compat_names=False
    )
    best = max(guesses, key=lambda g: g["confidence"] * (_WESTERN_ODDS if g["encoding"] == "cp1252" else 1))
    if best["encoding"] is None:
        raise MotionError(f"{name}: is not text in any known encoding.")
    return best["encoding"]


def read_text(path: Path) -> str:
    """A text file's content."""
    return decode(read_bytes(path), str(path))


def find_delimiter(lines: Sequence[str]) -> str | None:
    """The separator that most of these lines use: a tab, ";", "|" or ",", or None for runs of spaces.

    A comma comes last, because beside any other separator it is a decimal comma.
    """
    filled = [line.strip() for line in lines if line.strip()]
    return next((mark for mark in "\t;|," if 2 * sum(mark in line for line in filled) > len(filled)), None)


def split_fields(line: str, delimiter: str | None) -> list[str]:
    """One line's fields, without quotes or padding."""
    if delimiter is None:
        return line.split()
    if '"' not in line:
        return list(map(str.strip, line.split(delimiter)))
    try:
        fields = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))
    except csv.Error:
        fields = line.split(delimiter)
    return [field.strip() for field in fields]


def to_number(field: str) -> float:
    """A number as people spell it, with a decimal comma or a real minus sign; NaN for a blank.

    Raises:
        ValueError: The field is something else.
    """
    text = field.strip().replace(",", ".").replace("−", "-")
    if "_" in text:  # Python reads 1_0 as 10
        raise ValueError(field)
    return math.nan if text.lower() in MISSING else float(text)


def decimal_marks(cells: Iterable[str], delimiter: str | None) -> str:
    """The marks that a table uses before decimals, so that any other one in 1,250 groups thousands."""
    certain = {m[1] for cell in cells if (m := _DECIMAL.fullmatch(cell)) and not _GROUPED.fullmatch(cell)}
    return "".join(certain) or ("." if delimiter == "," else ".,")


def ungrouped(cell: str, marks: str) -> str:
    """A number without the marks between its thousands, given the table's `decimal_marks`."""
    grouped = _GROUPED.fullmatch(cell)
    is_grouped = grouped and (grouped[1] not in marks or ("." in cell and "," in cell))
    return cell.replace(grouped[1], "") if grouped and is_grouped else cell


def parse_numbers(fields: Sequence[str], name: str, line: int) -> list[float]:
    """The fields of line number `line` as numbers."""
    numbers = []
    for field in fields:
        try:
            number = to_number(field)
        except ValueError:
            raise MotionError(f"{name}: line {line} has {field[:40]!r} where a number belongs.") from None
        if math.isinf(number):
            raise MotionError(f"{name}: line {line} holds an infinite number.")
        numbers.append(math.copysign(MAX_NUMBER, number) if abs(number) > MAX_NUMBER else number)
    return numbers


def header_numbers(words: Sequence[str], count: int, what: str) -> list[float]:
    """Exactly `count` ordinary numbers from a file's header. `what` starts the message if they are not."""
    try:
        numbers = [number for number in map(to_number, words[:count]) if abs(number) < 1e9]
    except ValueError:
        numbers = []
    if len(numbers) < count:
        raise MotionError(f"{what} needs {count} number(s), but has {' '.join(words[:count])[:80]!r}.")
    return numbers
