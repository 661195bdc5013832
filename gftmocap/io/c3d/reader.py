"""One person's markers and events from a C3D file."""

from __future__ import annotations

import math
import os
from collections.abc import Iterable
from pathlib import Path

import numpy as np

from gftmocap.errors import MotionError
from gftmocap.io.body.sizes import metres_per
from gftmocap.io.c3d.events import read_events
from gftmocap.io.c3d.layout import PADDING, Layout, find_layouts, frame_rate
from gftmocap.io.c3d.outputs import read_outputs
from gftmocap.io.c3d.parameters import BLOCK, Parameters
from gftmocap.io.c3d.plates import read_plates
from gftmocap.io.c3d.samples import read_samples
from gftmocap.io.capture import Capture, ReadOptions
from gftmocap.io.markers.labels import squeeze, useful
from gftmocap.io.markers.people import choose_person
from gftmocap.io.text import read_bytes
from gftmocap.motion import Array

_HEAD_BYTES = 2048 * BLOCK
_MODEL_OUTPUTS = ("ANGLES", "FORCES", "MOMENTS", "POWERS", "SCALARS", "REACTIONS")


def parse_c3d(path: Path, options: ReadOptions) -> Capture:
    """Read a C3D file, or refuse one that is cut off or contradicts itself."""
    name = str(path)
    parameters = Parameters(read_bytes(path, _HEAD_BYTES), name)
    with path.open("rb") as file:
        size = file.seek(-BLOCK, os.SEEK_END) + BLOCK
        zeros = BLOCK - len(file.read().rstrip(b"\0"))
    layouts = find_layouts(parameters, size, zeros, name)
    layout, labels = max(
        ((layout, _labels(parameters, layout)) for layout in layouts),
        key=lambda pair: len(layouts) > 1 and len(useful(list(pair[1].values()), options)),
    )
    if not labels:
        raise MotionError(f"{name}: holds only angles or forces, and no markers. Export it with its markers.")
    stored = list(labels)

    def read(which: Iterable[int]) -> Array:
        return read_samples(path, parameters, layout, [stored[i] for i in which])

    person = choose_person(list(labels.values()), options, name, lambda own: not np.isnan(read(own)).all())
    columns = list(person.labels)
    own = list(person.labels.values())
    kept = range(len(own)) if options.own_points else useful(own, options)
    points = read(columns[i] for i in kept)

    stated = _stated_rate(parameters, options, name) * layout.ratio
    duration = (len(points) - 1) / stated
    events, notes = read_events(parameters, stated / layout.ratio, duration, options, person.others)
    scale = parameters.number("POINT:SCALE") or layout.scale
    if layout.scale > 0 and not math.isclose(layout.scale, scale, rel_tol=1e-3):
        notes.append(
            f"The header's scale, {layout.scale:.4g}, was used, and not the parameters' {scale:.4g}."
        )
    if (extra := size - layouts[-1].end) >= PADDING:
        notes.append(f"{extra:,} bytes after the last frame that the file states were ignored.")
    plates, unread = read_plates(path, parameters, layouts[0], stated / layout.ratio)
    screen_up = parameters.text("POINT:Y_SCREEN").lower()
    return Capture(
        name=name,
        format="C3D",
        points=points,
        labels=tuple(own[i] for i in kept),
        skipped=tuple(own[i] for i in sorted(set(range(len(own))).difference(kept))),
        rate=stated,
        metres_per_unit=metres_per(parameters.text("POINT:UNITS")),
        up=screen_up if screen_up in ("+y", "+z") else None,
        events=tuple(events),
        signals=read_outputs(path, parameters, layout, person.others, stated) | plates,
        assumptions=(*person.notes, *notes, *unread),
    )


def _stated_rate(parameters: Parameters, options: ReadOptions, name: str) -> float:
    """The rate that event times were written at, which is the file's even where that is wrong."""
    try:
        return frame_rate(parameters, name)
    except MotionError:
        if options.rate is None:
            raise
        return options.rate


def _labels(parameters: Parameters, layout: Layout) -> dict[int, str]:
    """Each column's label, without the angles, forces and moments that are stored as points."""
    labels = parameters.texts(f"{layout.group}:LABELS")[: layout.points]
    labels += [""] * (layout.points - len(labels))
    outputs = {label for kind in _MODEL_OUTPUTS for label in parameters.texts(f"POINT:{kind}")} - {""}
    columns = {i: label or f"point{i + 1}" for i, label in enumerate(labels) if label not in outputs}
    cut_short = max(map(len, labels)) <= 4 and len(set(labels)) < len(labels)
    if cut_short:  # the descriptions have them whole
        for i, text in enumerate(parameters.texts(f"{layout.group}:DESCRIPTIONS")):
            if i in columns and " " not in text and squeeze(text).startswith(squeeze(columns[i])):
                columns[i] = text
    return columns
