"""A C3D file's header and parameter section, read with every offset checked."""

from __future__ import annotations

import math
import struct
from typing import NamedTuple

from gftmocap.errors import MotionError

BLOCK = 512
INTEL, DEC, MIPS = 84, 85, 86
_TEXT, _BYTE, _INTEGER, _FLOAT = -1, 1, 2, 4


class _Value(NamedTuple):
    kind: int
    shape: tuple[int, ...]
    raw: bytes


class Parameters:
    """The start of a C3D file. Parameters are named as "POINT:RATE"; an absent one is empty."""

    def __init__(self, head: bytes, name: str) -> None:
        start = (head[0] - 1) * BLOCK if head else 0
        if len(head) < 2 or head[1] != 0x50 or start < BLOCK:
            raise MotionError(f"{name}: does not start as a C3D file does. Export it again.")
        if len(head) < start + BLOCK:
            raise MotionError(f"{name}: is cut off before its parameters. Copy or export it again.")
        self.processor = head[start + 3] or INTEL
        if self.processor not in (INTEL, DEC, MIPS):
            raise MotionError(f"{name}: is damaged: {self.processor} is not a C3D processor type.")
        self.order = ">" if self.processor == MIPS else "<"
        self.header = head[:BLOCK]
        self._words: tuple[int, ...] = struct.unpack(f"{self.order}256H", self.header)
        self._values = self._walk(head, start + 4, name)
        self._decoded: dict[str, list[float]] = {}

    def word(self, number: int) -> int:
        """An unsigned word of the header, counted from 1 as the format's manual does."""
        return self._words[number - 1]

    def header_floats(self, word: int, n: int = 1) -> list[float]:
        """Floats of the header, from this word on."""
        return self._floats(self.header[2 * word - 2 :][: 4 * n])

    def numbers(self, key: str) -> list[float]:
        """A parameter's numbers in file order, integers as unsigned, with KEY2, KEY3… appended."""
        if key not in self._decoded:
            self._decoded[key] = [number for value in self._parts(key) for number in self._numbers(value)]
        return self._decoded[key].copy()

    def number(self, key: str) -> float | None:
        """A parameter's first number, if it has a finite one."""
        values = self.numbers(key)
        return values[0] if values and math.isfinite(values[0]) else None

    def texts(self, key: str) -> list[str]:
        """A parameter's strings without their padding, with KEY2, KEY3… appended."""
        texts = []
        for value in self._parts(key):
            if value.kind == _TEXT and value.raw:
                width = value.shape[0] if value.shape else 1
                texts += [decode(value.raw[i : i + width]) for i in range(0, len(value.raw), width)]
        return texts

    def text(self, key: str) -> str:
        """A parameter's first string."""
        return next(iter(self.texts(key)), "")

    def _parts(self, key: str) -> list[_Value]:
        parts: list[_Value] = []
        while value := self._values.get(f"{key}{len(parts) + 1}" if parts else key):
            parts.append(value)
        return parts

    def _numbers(self, value: _Value) -> list[float]:
        if value.kind == _FLOAT:
            return self._floats(value.raw)
        return [] if value.kind == _TEXT else self._unpacked("B" if value.kind == _BYTE else "H", value.raw)

    def _floats(self, raw: bytes) -> list[float]:
        if self.processor != DEC:
            return self._unpacked("f", raw)
        swapped = b"".join(raw[i + 2 : i + 4] + raw[i : i + 2] for i in range(0, len(raw), 4))
        return [number / 4 for number in self._unpacked("f", swapped)]  # the exponent's bias is two more

    def _unpacked(self, code: str, raw: bytes) -> list[float]:
        return list(struct.unpack(f"{self.order}{len(raw) // struct.calcsize(code)}{code}", raw))

    def _walk(self, head: bytes, at: int, name: str) -> dict[str, _Value]:
        """Follow the chain of records. Descriptions, which writers often get wrong, are stepped over."""
        data_start = (self.word(9) - 1) * BLOCK
        end = data_start if data_start > at else len(head)
        if end > len(head):
            raise MotionError(f"{name}: is cut off inside its parameters. Copy or export it again.")
        groups: dict[int, str] = {}
        values: list[tuple[int, str, _Value]] = []
        while at + 4 <= end and head[at] and head[at + 1]:
            length, group = min(head[at], 256 - head[at]), min(head[at + 1], 256 - head[at + 1])  # unsigned
            link = at + 2 + length
            label = head[at + 2 : link].decode("latin-1").strip().upper()
            if head[at + 1] > 127:
                groups.setdefault(group, label)
            elif (value := _value(head, link + 2, end)) is not None:
                values.append((group, label, value))
            else:
                raise MotionError(f"{name}: is damaged: the parameter at byte {at} cannot be read.")
            step = int.from_bytes(head[link : link + 2], "big" if self.processor == MIPS else "little")
            if step == 0:
                break
            at = link + step
        return {f"{groups.get(group)}:{label}": value for group, label, value in reversed(values)}


def _value(head: bytes, at: int, end: int) -> _Value | None:
    if at + 2 > end:
        return None
    kind = _TEXT if head[at] == 255 else head[at]
    start = at + 2 + head[at + 1]
    shape = tuple(head[at + 2 : start])
    stop = start + abs(kind) * math.prod(shape)
    padding_overruns = (
        kind == _TEXT and stop <= len(head) and not any(head[end:stop])
    )  # as Theia3D 2025 writes
    if kind not in (_TEXT, _BYTE, _INTEGER, _FLOAT) or (stop > end and not padding_overruns):
        return None
    return _Value(kind, shape, head[start:stop])


def decode(raw: bytes) -> str:
    """A label without its padding."""
    return raw.decode("utf-8", "replace").replace("\0", " ").strip()
