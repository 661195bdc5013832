"""A C3D file's coordinates, decoded by ezc3d from a repaired copy.

ezc3d trusts what it reads: a damaged file can hang or crash it, and an inconsistent one gives wrong numbers.
So it never sees the user's file. It gets the wanted points alone, a bounded number of frames at a time,
under a header written here from the checked layout. That also spares it the analog channels and the model
outputs, which are most of a clinical file.
"""

from __future__ import annotations

import os
import struct
import tempfile
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from ezc3d import ezc3d

from gftmocap.errors import MotionError
from gftmocap.io.c3d.layout import Layout
from gftmocap.io.c3d.parameters import BLOCK, DEC, INTEL, Parameters
from gftmocap.motion import Array

_PIECE_BYTES = 2**22
_PIECE_SAMPLES = 2**15 - 1  # also the most frames that a signed count holds


def read_samples(path: Path, parameters: Parameters, layout: Layout, columns: Sequence[int]) -> Array:
    """These points of the layout as (frames, points, 3), with NaN for every kind of gap."""
    points = np.empty((len(columns), layout.frames, 3)).transpose(1, 0, 2)  # each path in one piece
    if not columns:
        return points
    words = (np.array(columns)[:, None] * layout.stride + layout.fields).ravel()
    word_type = f"u{layout.row_bytes // layout.width}"
    processor = DEC if parameters.processor == DEC else INTEL
    step = max(min(_PIECE_BYTES // layout.row_bytes, _PIECE_SAMPLES // len(columns)), 1)
    with path.open("rb") as file:
        file.seek(layout.start)
        for start in range(0, layout.frames, step):
            piece = points[start : start + step]
            rows = np.frombuffer(file.read(len(piece) * layout.row_bytes), parameters.order + word_type)
            data = rows.reshape(len(piece), -1).take(words, axis=1).astype("<" + word_type, copy=False)
            header = _header(processor, len(piece), len(columns), layout.scale)
            decoded = _decode(header + data.tobytes(), path)
            if decoded.shape[1:] != (len(columns), len(piece)):
                raise MotionError(f"{path}: ezc3d did not decode all of its frames. Export it again.")
            reach = np.abs(decoded[:3]).sum(axis=0)
            seen = (reach > 0) & (reach < 1e7)  # writers also mark a gap by zeros or by 9999999
            for axis in range(3):
                piece[..., axis] = np.where(seen, decoded[axis], np.nan).T
    return points


def _decode(content: bytes, source: Path) -> Array:
    """The points of a C3D file as (4, points, frames). ezc3d reads only from disk.

    It hands a path's UTF-8 bytes to a C++ stream, which Windows reads in its own code page, and it takes no
    path that is not UTF-8. So where the user's temporary folder fails, the system's is used, whose name is
    plain.
    """
    faults = []
    for folder in dict.fromkeys([tempfile.gettempdir(), _system_folder()]):
        try:
            return _decode_in(folder, content)
        except (OSError, TypeError) as error:
            faults.append(f"{folder!r} ({getattr(error, 'strerror', None) or 'ezc3d cannot open that path'})")
    raise MotionError(
        f"{source}: cannot be decoded without a temporary file in {' or '.join(faults)}. Set the environment "
        "variable TMPDIR to a folder that has room, and only ASCII letters in its path."
    )


def _system_folder() -> str:
    windows = os.environ.get("SYSTEMROOT")
    return str(Path(windows, "Temp")) if windows else "/tmp"


def _decode_in(folder: str, content: bytes) -> Array:
    handle, copy = tempfile.mkstemp(prefix="gftmocap-", suffix=".c3d", dir=folder)
    try:
        with os.fdopen(handle, "wb") as file:
            file.write(content)
        points: Array = ezc3d.c3d(copy).get_points()
        return points
    finally:
        Path(copy).unlink()


def _header(processor: int, frames: int, points: int, scale: float) -> bytes:
    """Two blocks: the header and the parameters that must agree with it."""

    def real(value: float) -> bytes:
        raw = struct.pack("<f", value * (4 if processor == DEC else 1))
        return raw[2:] + raw[:2] if processor == DEC else raw

    def record(name: bytes, group: int, body: bytes) -> bytes:
        return struct.pack("<bb", len(name), group) + name + struct.pack("<H", len(body) + 3) + body + b"\0"

    def scalar(name: bytes, value: bytes) -> bytes:
        return record(name, 1, bytes([len(value), 0]) + value)

    stored_scale, rate = real(scale if scale > 0 else -1), real(100)
    header = struct.pack("<BB5H4s2H4s", 2, 0x50, points, 0, 1, frames, 0, stored_scale, 3, 0, rate)
    parameters = [
        bytes([1, 0x50, 1, processor]),
        record(b"POINT", -1, b""),
        scalar(b"USED", struct.pack("<H", points)),
        scalar(b"FRAMES", struct.pack("<H", frames)),
        scalar(b"DATA_START", struct.pack("<H", 3)),
        scalar(b"SCALE", stored_scale),
        scalar(b"RATE", rate),
    ]
    return header.ljust(BLOCK, b"\0") + b"".join(parameters).ljust(BLOCK, b"\0")
