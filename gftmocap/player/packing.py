"""A scene as compact text, which ``web/unpack.js`` reads. No label reaches the page as markup."""

from __future__ import annotations

import base64
import json
import zlib
from dataclasses import is_dataclass
from typing import Any

import numpy as np

from gftmocap.player.scene import Scene, Series

_MISSING = -(2**31)


def packed(scene: Scene) -> str:
    """Deflated and in base64: the length of some JSON, that JSON, and the `Series` that it points to."""
    blocks: list[bytes] = []

    def plain(value: Any) -> Any:
        if isinstance(value, Series):
            at, (block, step) = sum(map(len, blocks)), _planes(value)
            blocks.append(block)
            return {"at": at, "frames": len(value.values), "width": value.values[0].size, "step": step}
        if is_dataclass(value):
            return {key: plain(item) for key, item in vars(value).items()}
        if isinstance(value, list | tuple):
            return [plain(item) for item in value]
        return float(f"{value:.9g}") if isinstance(value, float) else value

    text = json.dumps(plain(scene), allow_nan=False, separators=(",", ":")).encode()
    return base64.b64encode(zlib.compress(b"".join([len(text).to_bytes(4), text, *blocks]), 5)).decode()


def _planes(series: Series) -> tuple[bytes, float]:
    """Each channel's changes in whole steps, with the sign in the last bit, as four planes of bytes.

    Smooth movement leaves three of the planes nearly all zeros. The differences wrap around at 32 bits.
    """
    values = series.values.reshape(len(series.values), -1).T.ravel()
    known = np.isfinite(values)
    step = max(series.step, float(np.abs(values).max(where=known, initial=0)) / 2**30)
    counts = np.where(known, np.rint(values / step), _MISSING).astype("<i4")
    changes = np.diff(counts, prepend=np.int32(0))
    folded = ((changes << 1) ^ (changes >> 31)).astype("<i4", copy=False)
    return folded.view(np.uint8).reshape(-1, 4).T.tobytes(), step
