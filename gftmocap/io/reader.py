"""Any supported file to a Motion."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from gftmocap.errors import MotionError
from gftmocap.files import PathLike
from gftmocap.io.body.assemble import to_motion, with_joints
from gftmocap.io.body.posture import AXES
from gftmocap.io.body.sizes import CMU_UNIT_M, NO_UNIT, at_height, metres_per
from gftmocap.io.capture import Capture, ReadOptions
from gftmocap.io.keypoints.fit import check_order
from gftmocap.io.markers.labels import names_a_limb
from gftmocap.io.sniffing import kind_of_text, sniff, tables_among
from gftmocap.io.text import read_text
from gftmocap.io.timing import NoRate
from gftmocap.motion import Motion

# Where the content shows no format, the parser that the suffix names can best say what is wrong.
_KIND_BY_SUFFIX = {
    ".npy": "arrays",
    **{f".{kind}": kind for kind in ("c3d", "amc", "bvh", "trc", "json", "mvnx")},
}
_ANY_RATE = 30.0
_UNKNOWN = (
    "is not a recording in a known format: C3D, ASF/AMC, BVH, TRC, Kinect, MVNX, keypoints, an array or a "
    "table of joints."
)
_NOT_RECORDINGS = {
    "asf": "is a skeleton, which holds no motion. Read the AMC file that goes with it.",
    "manifest": "is a manifest, not one recording. Name a file that it lists.",
    "text": f"{_UNKNOWN} A manifest needs a column named path.",
    "segments": "lists labelled segments, and is not one recording. Use it as a manifest.",
}


def read(
    path: PathLike,
    *,
    rate: float | None = None,
    skeleton: PathLike | None = None,
    markers: PathLike | Mapping[str, str] | None = None,
    person: str | int | None = None,
    up: str | None = None,
    own_points: bool = False,
    joints: str | Sequence[str] | None = None,
    unit: str | None = None,
    height: float | str | None = None,
    aspect: float | str | None = None,
    static: PathLike | None = None,
) -> Motion:
    """Read one person's motion from a file. Its content decides the format.

    Args:
        path: A laboratory's, a depth camera's or a pose estimator's file, a table or array of positions, a
            folder of OpenPose's files, or a converted `.npz` file.
        rate: Frames a second, in place of what the file states or the reader assumes.
        skeleton: An AMC file's ASF skeleton; by default, the one beside it.
        markers: Your own marker labels, as a file or a mapping.
        person: Whom to read from a file with several people.
        up: The file's vertical axis, such as "z" or "-y", where the file and the body leave it in doubt.
        own_points: Give the file's own points under their own labels, and not the standard joints.
        joints: For points that have no names: an order such as "coco", or a list of names. "standard"
            also makes joints of a file that was written from a recording's own points.
        unit: "m", "cm", "mm" or "in", in place of what the file states or the reader assumes; "px" for none.
        height: The person's height in metres, which gives a scale to a recording that has none.
        aspect: The picture's width over its height, such as "16:9", for points that are fractions of those.
        static: A standing trial of the same markers. It places the landmarks that this file lacks, and levels
            the feet for `joint_angles`.

    Returns:
        Joints in metres, right-handed, y up. Its `assumptions` list whatever the file did not state, and
        its `lacks` what the file cannot show.

    Raises:
        MotionError: The file cannot be read. The message names the file, the cause and the fix.

    Examples:
        >>> path = gm.write(gm.synthetic.walk(duration_s=2), "walk.trc")
        >>> walk = gm.read(path)
        >>> walk.format, walk.rate, walk.positions.shape
        ('TRC', 100.0, (201, 19, 3))
    """
    file = Path(path)
    options = _options(
        str(file),
        rate=rate,
        skeleton=skeleton,
        markers=markers,
        person=None if person is None else str(person),
        up=up,
        own_points=own_points,
        joints=joints,
        unit=unit,
        height=height,
        aspect=aspect,
    )
    kind = _kind(file)
    if static is not None:
        return _adjusted(_motion(_calibrated(kind, file, Path(static), options), options), options)
    if kind == "npz":
        from gftmocap.io.writing.npz import read_npz

        motion = read_npz(file)
    else:
        motion = _parsed(kind, file, options)
    if joints == "standard" and not own_points:
        motion = with_joints(motion, options)
    return _adjusted(motion, options)


def from_array(
    array: ArrayLike,
    joints: str | Sequence[str],
    rate: float,
    *,
    unit: str | None = None,
    up: str | None = None,
    height: float | str | None = None,
    aspect: float | str | None = None,
    markers: PathLike | Mapping[str, str] | None = None,
    own_points: bool = False,
    name: str = "array",
) -> Motion:
    """Make a motion of an array, with the name matching and the checks of unit and axes that files get.

    Args:
        array: (frames, points, 2 or 3), with its axes in any order, or a row for each frame. A confidence may
            follow each point's coordinates. NaN, a masked value and a point at zero are gaps.
        joints: An order such as "coco", or each point's name. Names that make no arm or leg stay as they are.
        rate: Frames a second.
        unit: "m", "cm", "mm" or "in"; "px" for none. By default the size of the body tells.
        up: The vertical axis, such as "z" or "-y". By default the posture tells.
        height: The person's height in metres, which gives a scale to points that have none.
        aspect: The picture's width over its height, such as "16:9", for points that are fractions of those.
        markers: Your own labels for landmarks, as a file or a mapping.
        own_points: Keep the points under their own names, and make no standard joints.
        name: What messages call the motion.

    Raises:
        MotionError: The array does not fit the joints, or its axes cannot be told apart.

    Examples:
        >>> walk = gm.synthetic.walk(duration_s=2)
        >>> pixels = walk.positions[..., [2, 1]] * [300, -300] + 800  # a side view, with y down
        >>> seen = gm.from_array(pixels, joints=walk.joints, rate=100)
        >>> sorted(seen.lacks)
        ['depth', 'scale']
    """
    from gftmocap.io.keypoints.arrays import array_capture

    options = _options(
        name,
        rate=rate,
        markers=markers,
        up=up,
        own_points=own_points,
        joints=joints,
        unit=unit,
        height=height,
        aspect=aspect,
    )
    try:
        numbers = np.ma.asarray(array, dtype=np.float64).filled(np.nan)
    except (TypeError, ValueError) as error:
        raise MotionError(
            f"{name}: is not an array of numbers with the same points in every frame."
        ) from error
    return _adjusted(_motion(array_capture({"": numbers}, name, "array", options), options), options)


def _options(
    name: str, *, rate: float | None, up: str | None, unit: str | None, **others: Any
) -> ReadOptions:
    if rate is not None and not 0 < rate < math.inf:
        raise MotionError(f"{name}: the rate must be a positive number of frames a second, not {rate}.")
    axis = None if up is None else up.strip().lower().rjust(2, "+")
    if axis not in (None, *AXES):
        raise MotionError(f"{name}: the up axis must be x, y or z, with or without a sign, not {up!r}.")
    word = str(unit).strip().casefold()
    size = CMU_UNIT_M if word == "cmu" else metres_per(word)
    if size is None and word not in NO_UNIT:
        raise MotionError(f"{name}: the unit of length must be m, cm, mm, in, cmu, px or none, not {unit!r}.")
    if not isinstance(others["joints"], str | None):
        others["joints"] = tuple(others["joints"])
    return ReadOptions(rate=rate, up=axis, unit=unit, metres_per_unit=size, **others)


def _parsed(kind: str, file: Path, options: ReadOptions) -> Motion:
    """A file that needs a rate often needs another option too, and one refusal names both."""
    try:
        return _motion(_capture(kind, file, options), options)
    except NoRate as error:
        try:
            _motion(_capture(kind, file, replace(options, rate=_ANY_RATE)), options)
        except MotionError as other:
            raise MotionError(f"{error} Also, {str(other).removeprefix(f'{file}: ')}") from None
        raise MotionError(str(error)) from None


def _motion(capture: Capture, options: ReadOptions) -> Motion:
    """`to_motion`, but a list of names need not be a person's, and a named order must fit."""
    if capture.order == "" and not options.own_points and not names_a_limb(capture.labels, options):
        note = "No point is named as a person's knee or elbow, so the points keep their names."
        capture = replace(capture, assumptions=(*capture.assumptions, note))
        options = replace(options, own_points=True)
    motion = to_motion(capture, options)
    if capture.order:
        check_order(capture, motion, options)
    return motion


def _adjusted(motion: Motion, options: ReadOptions) -> Motion:
    """The motion at the user's rate and, if it has no scale, at the user's height."""
    if options.height is not None and "scale" in motion.stated_lacks:
        motion = at_height(motion, options.height)
    if (rate := options.rate) is None or rate == motion.rate:
        return motion
    events = [event._replace(time=event.time * (motion.rate / rate)) for event in motion.annotations]
    return motion.replace(rate=rate, events=events)


def _kind(file: Path) -> str:
    kind = sniff(file)
    return _KIND_BY_SUFFIX.get(file.suffix.lower(), kind) if kind in ("text", "binary") else kind


def _calibrated(kind: str, file: Path, static: Path, options: ReadOptions) -> Capture:
    from gftmocap.io.markers.static import calibrated

    if "npz" in (kind, static_kind := _kind(static)):
        raise MotionError(f"{file}: a static trial needs both original files. Give it when you convert them.")
    every_point = replace(options, own_points=True)
    standing = to_motion(_capture(static_kind, static, every_point), replace(options, own_points=False))
    return calibrated(_capture(kind, file, every_point), standing, options)


def _capture(kind: str, path: Path, options: ReadOptions) -> Capture:
    """Each parser is imported when its format is first met, which keeps start-up short."""
    match kind:
        case "table" | "trc" | "workbook":
            return _tabular(kind, path, options)
        case "arrays":
            from gftmocap.io.keypoints.stores import parse_arrays

            return parse_arrays(path, options)
        case "json":
            from gftmocap.io.keypoints.json_files import parse_json

            return parse_json(path, options)
        case "c3d":
            from gftmocap.io.c3d import parse_c3d

            return parse_c3d(path, options)
        case "amc":
            from gftmocap.io.animation.amc import parse_amc as parse
        case "bvh":
            from gftmocap.io.animation.bvh import parse_bvh as parse
        case "named":
            from gftmocap.io.kinect.named import parse_named as parse
        case "ntu":
            from gftmocap.io.kinect.ntu import parse_ntu as parse
        case "mvnx":
            from gftmocap.io.mvnx import parse_mvnx as parse
        case "numbers" if options.joints is not None:
            from gftmocap.io.keypoints.arrays import parse_bare_table as parse
        case "numbers":
            from gftmocap.io.kinect.tables import parse_kinect_table as parse
        case _:
            raise MotionError(f"{path}: {_NOT_RECORDINGS.get(kind, _UNKNOWN)}")
    return parse(read_text(path), path, options)


def _tabular(kind: str, path: Path, options: ReadOptions) -> Capture:
    from gftmocap.io.tabular.long_files import file_ends
    from gftmocap.io.tabular.table import parse_table
    from gftmocap.io.tabular.trc import parse_trc

    if kind == "workbook":
        from gftmocap.io.workbooks import recording_text, sheet_heads

        heads = sheet_heads(path)
        text = recording_text(path, heads, tables_among(heads))
        return (parse_trc if kind_of_text(text) == "trc" else parse_table)(text, path, options)
    parse = parse_trc if kind == "trc" else parse_table
    with suppress(MotionError):  # the whole text settles what the ends leave in doubt, and names any fault
        if ends := file_ends(path):
            return parse(ends, path, options, ends=True)
    return parse(read_text(path), path, options)
