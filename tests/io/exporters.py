"""A body whose joints are known, written as other programs would."""

import io
import json
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import openpyxl
from scipy.io import savemat

from tests.io.laboratory import qualisys_tsv


def both(*parts):
    return [f"{side}_{part}" for part in parts for side in ("left", "right")]


def limb(side, parts):
    return [f"{side}_{part}" for part in parts.split()]


ARM, LEG = "shoulder elbow wrist", "hip knee ankle"
LIMBS = both(*ARM.split(), *LEG.split())
COCO = ["head", *4 * ["head"], *LIMBS]
HALPE = [*COCO, "head", "neck", "pelvis", *both("toe", "toe", "heel")]
BODY_25 = ["head", "neck", *limb("right", ARM), *limb("left", ARM), "pelvis", *limb("right", LEG)]
BODY_25 += [*limb("left", LEG), *4 * ["head"], *limb("left", "toe toe heel"), *limb("right", "toe toe heel")]
H36M = ["pelvis", *limb("right", LEG), *limb("left", LEG), "pelvis", "neck", "head", "head"]
H36M += [*limb("left", ARM), *limb("right", ARM)]
SMPL = ["pelvis", *both("hip"), "pelvis", *both("knee"), "neck", *both("ankle"), "neck", *both("toe"), "neck"]
SMPL += ["neck", "neck", "head", *both(*ARM.split())]
MEDIAPIPE = [*11 * ["head"], *both(*ARM.split(), *3 * ["wrist"], *LEG.split(), "heel", "toe")]
AZURE = ["pelvis", "pelvis", "neck", "neck"]
AZURE += [joint for side in ("left", "right") for joint in ("neck", *limb(side, ARM + 3 * " wrist"))]
AZURE += [*limb("left", LEG + " toe"), *limb("right", LEG + " toe"), *6 * ["head"]]


def segments(names):
    """Each segment's name, side first, and the joint that it starts at."""
    joints = ["neck", *ARM.split(), *LEG.split(), "toe"]
    return {
        mark + name: joint if joint == "neck" else f"{side}_{joint}"
        for side, mark in zip(("left", "right"), names.split()[:2], strict=True)
        for name, joint in zip(names.split()[2:], joints, strict=True)
    }


XSENS = {"Pelvis": "pelvis", "Neck": "neck", "Head": "head"}
XSENS |= segments("Left Right Shoulder UpperArm ForeArm Hand UpperLeg LowerLeg Foot Toe")
MOTIVE = {"Hip": "pelvis", "Neck": "neck", "Head": "head"}
MOTIVE |= segments("L R Shoulder UArm FArm Hand Thigh Shin Foot Toe")


def paths(body, joints):
    return np.stack([body.joint(joint) for joint in joints], axis=1)


def from_camera(body, joints):
    """In metres, y down, three metres away."""
    return paths(body, joints) * [1, -1, -1] + [0, 1, 3]


def side_view(body, joints):
    """(frames, points, 2) in metres: forward, and up."""
    travel = np.ptp(body.joint("pelvis"), axis=0)
    return paths(body, joints)[..., [0 if travel[0] > travel[2] else 2, 1]]


def pixels(body, joints):
    """A side view in a picture of 1920 by 1080."""
    view = side_view(body, joints)
    return (view - [view[..., 0].min(), 0]) * [400, -400] + [100, 1000]


def rated(points, confidence=0.9):
    return np.concatenate([points, np.full((*points.shape[:-1], 1), confidence)], axis=-1)


def table(heading, *columns, mark=","):
    rows = np.column_stack([np.reshape(column, (len(column), -1)) for column in columns])
    lines = [*heading, *([f"{number:.10g}" for number in row] for row in rows)]
    return "".join(mark.join(line) + "\n" for line in lines)


def frames(body):
    return np.arange(body.n_frames)


def motive(body, space="Global"):
    settings = f"Format Version,1.23,Export Frame Rate,50,Total Exported Frames,{body.n_frames},Length Units,"
    columns = [
        ("Bone", f"Ana:{bone}", "1", quantity, axis)
        for bone in MOTIVE
        for quantity, axes in (("Rotation", "XYZW"), ("Position", "XYZ"))
        for axis in axes
    ]
    starts = [("", "Type"), ("", "Name"), ("", "ID"), ("", ""), ("Frame", "Time (Seconds)")]
    heading = [[*start, *row] for start, row in zip(starts, zip(*columns, strict=True), strict=True)]
    points = 100 * paths(body, MOTIVE.values())
    values = np.concatenate([np.ones((*points.shape[:2], 4)), points], axis=2)
    title = [[f"{settings}Centimeters,Coordinate Space,{space}"], []]
    return table(title + heading, frames(body), body.times, values)


def captury(body):
    names = [joint[0].upper() + joint.partition("_")[2].title() for joint in LIMBS]
    heading = [
        ["Frames", str(body.n_frames)],
        ["", "", "", *(f"{name}Positions;;;{name}Angles;;" for name in names)],
        ["Frame", "Sub Frame", "Annotations", *2 * len(names) * "XYZ"],
        ["", "", "", *len(names) * ["mm;mm;mm;deg;deg;deg"]],
    ]
    points = 1000 * paths(body, LIMBS)
    values = np.concatenate([points, np.ones(points.shape)], axis=2)
    text = table(heading, frames(body), np.zeros((body.n_frames, 2)), values, body.times, mark=";")
    return text + "\nCamera Calibration;Origin;;;Forward\n;X;Y;Z;X;Y;Z\nCamera 1;1;2;3;4;5;6;\n"


def qualisys_without_heading(body, clock=()):
    points = {joint: 1000 * body.joint(joint)[:, [2, 0, 1]] for joint in LIMBS}
    lines = qualisys_tsv(points, [], clock=clock).split("\n")
    return "\n".join(lines[:4] + lines[5:])


def azure_csv(body, bystander=False):
    names = [f"{joint.partition('_')[2]}_{joint.partition('_')[0]}".upper() for joint in LIMBS]
    heading = [["timestamp", "body_idx", *(f"{name} ({axis})" for name in names for axis in "xyzc")]]
    values = rated(1000 * from_camera(body, LIMBS), 2)[:, None]
    if bystander:
        values = np.concatenate([values * 0 + values[0] + [2500, 0, 0, 0], values], axis=1)
    times = np.repeat(333500 + 1e6 * body.times, values.shape[1])
    return table(heading, times, times * 0, values.reshape(len(times), -1), mark=";")


def azure_json(body):
    listed = [
        {"timestamp_usec": 333500 + round(1e6 * time), "bodies": [{"body_id": 1, "joint_positions": joints}]}
        for time, joints in zip(body.times, (1000 * from_camera(body, AZURE)).round(5).tolist(), strict=True)
    ]
    return json.dumps({"frames": listed, "k4abt_sdk_version": "1.1.2"}, sort_keys=True)


def mvnx(body, configuration="FullBody"):
    points = paths(body, XSENS.values())[..., [2, 0, 1]].reshape(body.n_frames, -1).round(9)
    listed = [
        ("tpose", 0, points[0] + 1),
        *(("normal", *pair) for pair in zip(body.times, points, strict=True)),
    ]
    return (
        '<?xml version="1.0" encoding="UTF-8"?>\n<mvnx xmlns="http://www.xsens.com/mvn/mvnx" version="4">\n'
        f'<subject label="Ana" frameRate="50" configuration="{configuration}">\n<segments>\n'
        + "".join(f'<segment label="{label}"><points/></segment>\n' for label in XSENS)
        + "</segments>\n<frames>\n"
        + "".join(
            f'<frame time="{1000 * time:.0f}" type="{kind}"><position>{" ".join(map(str, row))}</position>'
            "</frame>\n"
            for kind, time, row in listed
        )
        + "</frames>\n</subject>\n</mvnx>\n"
    )


def workbook(sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    return stored(book.save)


def xsens_workbook(body):
    heading = ["Frame", *(f"{label} {axis}" for label in XSENS for axis in "xyz")]
    points = paths(body, XSENS.values())[..., [2, 0, 1]].reshape(body.n_frames, -1)
    return workbook(
        {
            "General Information": [["Suit Label", "MVN System"], ["Frame Rate", 50]],
            "Segment Position": [heading, *np.column_stack([frames(body), points]).tolist()],
            "Segment Velocity": [heading, [0] * len(heading)],
        }
    )


def deeplabcut(body, individuals=()):
    columns = [
        ("DLC_resnet50", who, joint, axis)
        for who in individuals or [""]
        for joint in LIMBS
        for axis in ("x", "y", "likelihood")
    ]
    rows = dict(
        zip(("scorer", "individuals", "bodyparts", "coords"), zip(*columns, strict=True), strict=True)
    )
    heading = [[key, *row] for key, row in rows.items() if any(row)]
    return table(heading, frames(body), *(rated(pixels(body, LIMBS)) for _ in individuals or [""]))


def anipose(body):
    heading = [f"{joint}_{end}" for joint in LIMBS for end in ("x", "y", "z", "error", "ncams", "score")]
    values = rated(rated(rated(1000 * from_camera(body, LIMBS), 4.2), 3))
    return table([[*heading, "center_0", "fnum"]], values, 0 * body.times, frames(body))


def mediapipe(body, label="{axis}{number}", world=False):
    """Fractions of a picture with an exaggerated depth, or metres about the hips."""
    points = from_camera(body, MEDIAPIPE)
    points -= points[:, 23:25].mean(axis=1, keepdims=True)
    if not world:
        points = np.dstack([pixels(body, MEDIAPIPE) / [1920, 1080], points[..., 0]])
    heading = [label.format(axis=axis, number=number) for number in range(33) for axis in "xyzv"]
    return table([heading], rated(points))


def keraal(body):
    points = from_camera(body, LIMBS).round(8).tolist()
    named = [dict(zip(map(str.capitalize, LIMBS), frame, strict=True)) for frame in points]
    return json.dumps({"positions": {f"{number}.0": frame for number, frame in enumerate(named, 1)}})


def openpose(*people):
    return json.dumps({"version": 1.3, "people": [{"pose_keypoints_2d": p.ravel().tolist()} for p in people]})


def alphapose(body):
    people = rated(pixels(body, HALPE)).round(6).reshape(body.n_frames, -1).tolist()
    return json.dumps([{"image_id": f"{n}.jpg", "keypoints": p} for n, p in enumerate(people)])


def stored(save, *arrays, **named):
    save(stream := io.BytesIO(), *arrays, **named)
    return stream.getvalue()


def matlab(body, **how):
    trial = {"xyz": from_camera(body, COCO).T, "fs": 50, "notes": np.array(["a", "bc"], dtype=object)}
    return stored(savemat, {"trial": trial, "who": "Ana"}, **how)


class Layout(NamedTuple):
    """How to write a layout, the options that it needs, and what it cannot show."""

    content: Callable
    options: dict
    lacks: tuple = ()


RATE, FLAT = {"rate": 50}, ("depth", "scale")
LAYOUTS = {
    "motive.csv": Layout(motive, {}),
    "captury.csv": Layout(captury, RATE),
    "qualisys.tsv": Layout(qualisys_without_heading, {}),
    "qualisys_with_times.tsv": Layout(lambda body: qualisys_without_heading(body, ("Frame", "Time")), {}),
    "azure.csv": Layout(azure_csv, {}),
    "azure_two_people.csv": Layout(lambda body: azure_csv(body, bystander=True), {}),
    "azure.json": Layout(azure_json, {}),
    "xsens.mvnx": Layout(mvnx, {}),
    "xsens.xlsx": Layout(xsens_workbook, {}),
    "deeplabcut.csv": Layout(deeplabcut, RATE, FLAT),
    "deeplabcut_two.csv": Layout(lambda body: deeplabcut(body, ["ana", "bo"]), RATE, FLAT),
    "anipose.csv": Layout(anipose, RATE),
    "mediapipe_image.csv": Layout(mediapipe, RATE | {"aspect": "16:9"}, FLAT),
    "mediapipe_world.csv": Layout(lambda body: mediapipe(body, "L{number}_{axis}", True), RATE, ("travel",)),
    "keraal.json": Layout(keraal, RATE),
    "alphapose.json": Layout(alphapose, RATE, FLAT),
    "one_frame.json": Layout(
        lambda body: openpose(*2 * [rated(pixels(body, BODY_25))[0].round(6)]), RATE, FLAT
    ),
    "bare.csv": Layout(
        lambda body: table([], body.times, rated(pixels(body, COCO))), {"joints": "coco"}, FLAT
    ),
    "coco.npy": Layout(
        lambda body: stored(np.save, rated(pixels(body, COCO))), RATE | {"joints": "coco"}, FLAT
    ),
    "coco.npz": Layout(lambda body: stored(np.savez, xyz=paths(body, COCO), fps=50), {"joints": "coco"}),
    "plain.mat": Layout(matlab, {"joints": "coco"}),
    "compressed.mat": Layout(lambda body: matlab(body, do_compression=True), {"joints": "coco"}),
}


def save(folder, name, content):
    (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return folder / name
