"""A stand-in for a motion laboratory: skin markers on a body whose joints are known, and a C3D writer."""

import struct

import numpy as np

import gftmocap as gm

INTEL, DEC, MIPS = 84, 85, 86
LEGS = [f"{side}_{part}" for side in ("left", "right") for part in ("hip", "knee", "ankle")]


def walker(**options):
    return gm.synthetic.walk(**{"duration_s": 1.2, "rate": 50.0} | options)


def unit(vectors):
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)


def skin_markers(body, *, medial=False, arms=True):
    """Plug-in Gait labels and their paths, in metres with y up, at a typical adult's offsets."""
    joint = body.joint
    left = unit(joint("left_hip") - joint("right_hip"))
    forward = unit(np.cross(left, [0, 1, 0]))
    up = np.cross(forward, left)
    size = np.linalg.norm(joint("left_knee") - joint("left_ankle"), axis=1).mean() / 0.43
    middle = (joint("left_hip") + joint("right_hip")) / 2
    markers = {}
    for letter, side, out in (("L", "left", left), ("R", "right", -left)):

        def at(part, outward=0.0, ahead=0.0, above=0.0, side=side, out=out):
            origin = middle if part == "pelvis" else joint(part if part == "head" else f"{side}_{part}")
            return origin + size * (outward * out + ahead * forward + above * up)

        own = {
            "ASI": at("pelvis", 0.12, 0.056, 0.083),
            "PSI": at("pelvis", 0.045, -0.12, 0.083),
            "KNE": at("knee", 0.058),
            "ANK": at("ankle", 0.045),
            "HEE": at("heel"),
            "TOE": at("toe"),
            "THI": at("knee", 0.09, 0, 0.15),
        }
        if medial:
            own |= {"KNM": at("knee", -0.058), "MED": at("ankle", -0.045)}
        if arms:
            own |= {"SHO": at("shoulder", 0, 0, 0.06), "ELB": at("elbow", 0.035)}
            own |= {"WRA": at("wrist", 0, 0.03), "WRB": at("wrist", 0, -0.03)}
            own |= {"FHD": at("head", 0.06, 0.08), "BHD": at("head", 0.06, -0.08)}
        markers |= {letter + label: path for label, path in own.items()}
    return markers


def z_up_mm(markers):
    return {label: 1000 * path[:, [2, 0, 1]] for label, path in markers.items()}


def error(motion, body, joints=LEGS):
    """The largest distance between the two, in metres."""
    return np.linalg.norm(motion.select(joints).positions - body.select(joints).positions, axis=2).max()


def write_c3d(
    path,
    points,
    *,
    labels=None,
    rate=50.0,
    processor=INTEL,
    scale=-1.0,
    first=1,
    analog=0,
    parameters=None,
    header=None,
    header_events=(),
    poses=None,
    start=24,
):
    """Write points, a mapping from label to path or an array, as the format's manual lays them out.

    `parameters` adds, replaces or (with None) removes parameters, and `header` replaces header words.
    `start` is the block of the first frame.
    """
    order = ">" if processor == MIPS else "<"
    if isinstance(points, dict):
        labels, points = list(points), np.stack(list(points.values()), axis=1)
    frames, count = points.shape[:2]

    def floats(values):
        array = np.asarray(values, dtype=float).ravel()
        if processor == DEC:
            return (4 * array).astype("<f4").view("<u2").reshape(-1, 2)[:, ::-1].tobytes()
        return array.astype(order + "f4").tobytes()

    def words(values):
        return np.asarray(values).astype(np.int64).astype(order + "u2").tobytes()

    def record(name, group, body):
        return struct.pack("bb", len(name), group) + name.encode() + words([len(body) + 3]) + body + b"\0"

    def encoded(value):
        array = np.asarray(value)
        if array.dtype.kind == "U":
            texts = [text.encode() for text in array.ravel()]
            width = max(map(len, texts))
            shape, kind, raw = (width, *array.shape), -1, b"".join(text.ljust(width) for text in texts)
        else:
            kind = 4 if array.dtype.kind == "f" else 2
            shape, raw = array.shape[::-1], floats(array) if kind == 4 else words(array)
        return struct.pack("bB", kind, len(shape)) + bytes(shape) + raw

    table = np.concatenate([np.nan_to_num(points), -1.0 * np.isnan(points[..., :1])], axis=2)
    if scale > 0:
        table[..., :3] = np.rint(table[..., :3] / scale)
    table = np.hstack([table.reshape(frames, -1), np.full((frames, analog), 77.0)])
    data = floats(table) if scale < 0 else words(table)
    data += bytes(-len(data) % 512)

    values = {
        "POINT:USED": count,
        "POINT:FRAMES": frames,
        "POINT:DATA_START": start,
        "POINT:SCALE": scale,
        "POINT:RATE": rate,
        "POINT:UNITS": "mm",
        "POINT:Y_SCREEN": "+Z",
        "POINT:LABELS": labels[:255] or None,
        "POINT:LABELS2": labels[255:] or None,
        "ANALOG:USED": analog,
    }
    if poses:
        matrices = np.tile(np.append(np.eye(4).ravel(), 0), (frames, len(poses), 1))
        matrices[..., 12:15] = np.stack(list(poses.values()), axis=1)
        values |= {"ROTATION:USED": len(poses), "ROTATION:LABELS": list(poses), "ROTATION:RATIO": 1}
        values["ROTATION:DATA_START"] = start + len(data) // 512
        data += floats(matrices)
    values = {key: value for key, value in (values | (parameters or {})).items() if value is not None}
    groups = list(dict.fromkeys(key.split(":")[0] for key in values))
    section = bytes([1, 0x50, start - 2, processor])
    section += b"".join(record(group, -number, b"") for number, group in enumerate(groups, 1))
    for key, value in values.items():
        group, name = key.split(":")
        section += record(name, groups.index(group) + 1, encoded(value))
    assert len(section) < (start - 2) * 512

    block = bytearray(512)
    block[:24] = (
        bytes([2, 0x50])
        + words([count, analog, first, first + frames - 1, 0])
        + floats(scale)
        + words([start, 1])
        + floats(rate)
    )
    block[298:302] = words([12345, len(header_events)])
    for i, (label, time) in enumerate(header_events):
        block[304 + 4 * i : 308 + 4 * i] = floats(time)
        block[396 + 4 * i : 400 + 4 * i] = label.ljust(4).encode()
    for number, value in (header or {}).items():
        raw = floats(value) if isinstance(value, float) else words([value])
        block[2 * number - 2 : 2 * number - 2 + len(raw)] = raw
    path.write_bytes(bytes(block) + section.ljust((start - 2) * 512, b"\0") + data)
    return path


def _text_rows(points, delimiter, *columns):
    return [
        delimiter.join(map(str, row))
        for row in zip(*columns, *np.hstack(list(points.values())).T, strict=True)
    ]


def nexus_csv(points, events, *, first=101, rate=50, events_last=False):
    """A Nexus export of points in mm, with events as (subject, context, name, seconds)."""
    frames = range(first, first + len(next(iter(points.values()))))
    listed = ["Events", str(rate), "Subject,Context,Name,Time (s),Description"]
    listed += [",".join(map(str, event)) + ',"The instant, as marked"' for event in events]
    table = ["Trajectories", str(rate), ",," + ",,,".join(points), "Frame,Sub Frame" + ",X,Y,Z" * len(points)]
    table += ["," + ",mm" * 3 * len(points), *_text_rows(points, ",", frames, [0] * len(frames))]
    return "\n".join([*table, "", *listed, ""] if events_last else [*listed, "", *table, ""])


def qualisys_tsv(points, events, *, first=101, rate=50, clock=("Frame", "Time")):
    """A Qualisys export of points in mm, with events as (name, seconds)."""
    frames = np.arange(first, first + len(next(iter(points.values()))))
    lines = [f"NO_OF_FRAMES\t{len(frames)}", f"NO_OF_MARKERS\t{len(points)}", f"FREQUENCY\t{rate}"]
    lines += [f"EVENT\t{name}\t{round(time * rate) + 1}\t{time:.5f}" for name, time in events]
    lines += ["\t".join(["MARKER_NAMES", *points])]
    lines += ["\t".join([*clock, *(f"{label} {axis}" for label in points for axis in "XYZ")])]
    columns = {"Frame": frames, "Time": (frames - 1) / rate}
    return "\n".join([*lines, *_text_rows(points, "\t", *map(columns.get, clock)), ""])


def event_parameters(*events):
    """EVENT parameters from (label, context, seconds) or (label, context, seconds, subject)."""
    return {
        "EVENT:USED": len(events),
        "EVENT:LABELS": [event[0] for event in events],
        "EVENT:CONTEXTS": [event[1] for event in events],
        "EVENT:TIMES": [divmod(float(event[2]), 60) for event in events],
        "EVENT:SUBJECTS": ["".join(event[3:]) for event in events],
    }
