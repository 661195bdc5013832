"""Small recordings in each text format, with their true positions worked out through SciPy."""

import numpy as np
from scipy.spatial.transform import Rotation

import gftmocap as gm
from gftmocap.skeleton import KINECT_V1_JOINTS, KINECT_V2_JOINTS, PARENTS, STANDARD_JOINTS

MSR_ORDER = [
    *("left_shoulder", "right_shoulder", "neck", "spine", "left_hip", "right_hip", "pelvis"),
    *(
        f"{side}_{part}"
        for part in ("elbow", "wrist", "hand", "knee", "ankle", "toe")
        for side in ("left", "right")
    ),
    "head",
]


def _limb(side, parts):
    return [f"{side}_{part}" for part in parts.split()]


_ARM, _LEG = "shoulder elbow wrist", "hip knee ankle"
OTHER_ORDERS = {
    "OpenPose BODY_25": [
        *("head", "neck", *_limb("right", _ARM), *_limb("left", _ARM), "pelvis"),
        *(*_limb("right", _LEG), *_limb("left", _LEG), *["head"] * 4),
        *(*_limb("left", "toe toe heel"), *_limb("right", "toe toe heel")),
    ],
    "OpenPose MPI": [
        *("head", "neck", *_limb("right", _ARM), *_limb("left", _ARM)),
        *(*_limb("right", _LEG), *_limb("left", _LEG), "pelvis"),
    ],
    "ends last": sorted(STANDARD_JOINTS, key=lambda joint: joint.endswith(("wrist", "ankle"))),
    "MSR's rows side by side": MSR_ORDER,
    "head first": [*KINECT_V1_JOINTS[3::-1], *KINECT_V1_JOINTS[4:]],
    "legs first": [*KINECT_V1_JOINTS[:4], *KINECT_V1_JOINTS[12:], *KINECT_V1_JOINTS[4:12]],
    "left first": sorted(KINECT_V1_JOINTS, key=lambda joint: ("_" in joint, joint.startswith("right"))),
    **{
        f"{len(joints)} shuffled, {seed}": np.random.default_rng(seed).permutation(joints).tolist()
        for joints in (STANDARD_JOINTS, KINECT_V1_JOINTS, KINECT_V2_JOINTS)
        for seed in range(3)
    },
}
_SDK_NAMES = (
    "SpineBase SpineMid Neck Head ShoulderLeft ElbowLeft WristLeft HandLeft ShoulderRight ElbowRight "
    "WristRight HandRight HipLeft KneeLeft AnkleLeft FootLeft HipRight KneeRight AnkleRight FootRight "
    "SpineShoulder HandTipLeft ThumbLeft HandTipRight ThumbRight"
)
SDK_NAMES = _SDK_NAMES.split()


def body(frames=12, joints=KINECT_V2_JOINTS):
    """A walker in front of a Kinect, (frames, joints, 3), rounded as the files are."""
    walk = gm.synthetic.walk(duration_s=max(frames / 30, 2), rate=30, left_arm_scale=0.5)

    def path(joint):
        return (
            walk.joint(joint) if joint in walk.joints else path(PARENTS[joint]) + np.array([0.01, 0.05, 0.02])
        )

    return (np.stack([path(joint) for joint in joints], axis=1)[:frames] + np.array([0.3, -0.9, 1.5])).round(
        5
    )


def standard(points, joints=KINECT_V2_JOINTS):
    return points[:, [list(joints).index(joint) for joint in STANDARD_JOINTS]]


def rows(table, mark=" ", end="\n"):
    return "".join(mark.join(f"{value:.5f}" for value in row) + end for row in table)


def beside(points, *columns):
    """Each joint's x, y and z followed by these values, flattened to a row a frame."""
    extra = np.broadcast_to(columns, (*points.shape[:2], len(columns)))
    return np.concatenate([points, extra], axis=2).reshape(len(points), -1)


def timed_text(points, times):
    z_up = points[..., [2, 0, 1]]
    indexed = np.concatenate([np.broadcast_to(np.arange(25.0)[:, None], (len(points), 25, 1)), z_up], axis=2)
    return rows(np.column_stack([times, indexed.reshape(len(points), -1)]), "\t")


def named_text(points, milliseconds):
    def joints(frame):
        return (
            f"({n},Tracked,{x},{y},{z},193.3,205.4)" for n, (x, y, z) in zip(SDK_NAMES, frame, strict=True)
        )

    lines = (f"{8000 + i},5,{ms},{','.join(joints(points[i]))}\n" for i, ms in enumerate(milliseconds))
    return "Version0.1\n" + "".join(lines)


def ntu_text(frames):
    """`frames` has a list of bodies for each frame."""
    text = f"{len(frames)}\n"
    for bodies in frames:
        text += f"{len(bodies)}\n"
        for joints in bodies:
            text += "72057594037931101 0 1 1 1 1 0 0.02 0.05 2\n25\n"
            text += "".join(
                f"{x} {y} {z} 277.4 191.8 1036.2 519.2 -0.2 0.05 0.97 -0.1 2\n" for x, y, z in joints
            )
    return text


def kinect_texts(frames=12):
    """Each layout's text, its rate, and its true standard joints."""
    v1, v2, msr = body(frames, KINECT_V1_JOINTS), body(frames), body(frames, MSR_ORDER)
    counts = np.arange(frames)
    flat1, flat2, truth = v1.reshape(frames, -1), v2.reshape(frames, -1), standard(v2)
    texts = {
        "msr": rows(beside(msr, 0.0).reshape(-1, 4)),
        "v1": rows(flat1),
        "utkinect": rows(np.column_stack([190 + 2 * counts, flat1]), "  "),
        "v2": rows(flat2, ","),
        "counted": rows(np.column_stack([counts, flat2]), ","),
        "seconds": rows(np.column_stack([5 + counts / 30, flat2]), ","),
        "milliseconds": rows(np.column_stack([(counts * 100 / 3).round(), flat2]), ","),
        "kimore": "\n\n" + rows(beside(v2, 2.0), ",", ",\n"),
        "keraal": rows(beside(v2, 0.0, 0.0, 1.0, 0.0)),
        "timed": timed_text(v2, (59.9 + counts / 30) % 60),
        "named": named_text(v2, 18432 + counts * 100 // 3),
        "ntu": ntu_text([[frame] for frame in v2]),
    }
    return {key: (text, 15 if key == "msr" else 30, truth) for key, text in texts.items()}


# (bone, parent, the way to its far end in metres, the joint there)
BONES = [
    *(
        row
        for s, side, x in (("l", "left", 1), ("r", "right", -1))
        for row in (
            (f"{s}hipjoint", "root", (0.09 * x, -0.08, 0.03), f"{side}_hip"),
            (f"{s}femur", f"{s}hipjoint", (0.02 * x, -0.42, 0.02), f"{side}_knee"),
            (f"{s}tibia", f"{s}femur", (0, -0.41, -0.03), f"{side}_ankle"),
            (f"{s}foot", f"{s}tibia", (0, -0.04, 0.13), f"{side}_toe"),
        )
    ),
    ("thorax", "root", (0, 0.4, 0), "neck"),
    ("lowerneck", "thorax", (0, 0.1, 0), None),
    ("head", "lowerneck", (0, 0.12, 0), "head"),
    *(
        row
        for s, side, x in (("l", "left", 1), ("r", "right", -1))
        for row in (
            (f"{s}clavicle", "thorax", (0.18 * x, 0.03, 0), f"{side}_shoulder"),
            (f"{s}humerus", f"{s}clavicle", (0.29 * x, 0, 0), f"{side}_elbow"),
            (f"{s}radius", f"{s}humerus", (0.24 * x, 0, 0), f"{side}_wrist"),
            (f"{s}wrist", f"{s}radius", (0.07 * x, 0, 0), None),
        )
    ),
]
ORDERS = ["xyz", "zyx", "yxz", "xzy", "zxy", "yzx"]


def acclaim(frames=6, seed=0, radians=False):
    """ASF text, AMC text, and each joint's true path. Every bone has its own axes and order of turns."""
    rng, unit, turn = np.random.default_rng(seed), 0.0254 / 0.45, np.pi / 180 if radians else 1.0
    asf = f":version 1.10\n:units\n length 0.45\n angle {'rad' if radians else 'deg'}\n"
    asf += ":root\n order TX TY TZ RX RY RZ\n axis XYZ\n position 0 0 0\n orientation 0 0 0\n:bonedata\n"
    root = rng.normal([0, 0.95, 0], 0.02, (frames, 3))
    angles = rng.uniform(-15, 15, (frames, 3))
    values = {"root": np.hstack([root / unit, angles * turn])}
    ends, turns = {"root": root}, {"root": Rotation.from_euler("xyz", angles, degrees=True)}
    for bone, parent, reach, _ in BONES:
        axis, axis_order, size = rng.uniform(-90, 90, 3), rng.choice(ORDERS), np.linalg.norm(reach)
        dofs = "" if "hipjoint" in bone else rng.choice(ORDERS)[: rng.integers(1, 4)]
        asf += f" begin\n  name {bone}\n  direction {' '.join(map(str, np.divide(reach, size)))}\n"
        asf += f"  length {size / unit}\n  axis {' '.join(map(str, axis * turn))} {axis_order.upper()}\n"
        turns[bone] = turns[parent]
        if dofs:
            angles = rng.uniform(-15, 15, (frames, len(dofs)))
            values[bone] = angles * turn
            asf += f"  dof {' '.join('r' + dof for dof in dofs)}\n  limits (-90 90)\n"
            axes = Rotation.from_euler(axis_order, axis[["xyz".index(a) for a in axis_order]], degrees=True)
            turns[bone] = turns[parent] * axes * Rotation.from_euler(dofs, angles, degrees=True) * axes.inv()
        asf += " end\n"
        ends[bone] = ends[parent] + turns[bone].apply(reach)
    asf += ":hierarchy\n begin\n" + "".join(f"  {parent} {bone}\n" for bone, parent, *_ in BONES) + " end\n"
    amc = f"# made for a test\n:FULLY-SPECIFIED\n:{'RADIANS' if radians else 'DEGREES'}\n"
    for frame in range(frames):
        amc += f"{frame + 1}\n" + "".join(f"{b} {' '.join(map(str, v[frame]))}\n" for b, v in values.items())
    return asf, amc, {"pelvis": root} | {joint: ends[bone] for bone, *_, joint in BONES if joint}


LIMB_NAMES = ("{Side}UpLeg {Side}Leg {Side}Foot", "{Side}Shoulder {Side}Arm {Side}ForeArm {Side}Hand")


def bvh(frames=6, seed=0, limbs=LIMB_NAMES, prefix="", positions=None, frame_time="0.008333"):
    """BVH text in centimetres, and each joint's true path. `positions` is None, "absolute" or "added"."""
    rng, columns, truth = np.random.default_rng(seed), [], {}

    def chain(names, side, offsets, joints):
        spelled = [
            n.format(side=side, Side=side.title(), s=side[0], S=side[0].upper()) for n in names.split()
        ]
        node = []
        for name, (x, y, z), joint in reversed(list(zip(spelled, offsets, joints, strict=True))):
            node = [(name, (x if side == "left" else -x, y, z), joint and f"{side}_{joint}", node)]
        return node[0]

    def write(node, origin, turn, keyword="JOINT"):
        name, offset, joint, children = node
        order, angles = rng.choice(ORDERS).upper(), rng.uniform(-10, 10, (frames, 3)).round(4)
        channels, shift = [f"{axis}rotation" for axis in order], np.tile(np.array(offset, float), (frames, 1))
        if keyword == "ROOT" or positions:
            shift += rng.normal(0, 0.5, (frames, 3)).round(4)
            channels = ["Xposition", "Yposition", "Zposition", *channels]
            columns.append(shift - offset if positions == "added" else shift)
        columns.append(angles)
        place = origin + turn.apply(shift)
        truth[joint] = place / 100
        turn = turn * Rotation.from_euler(order, angles, degrees=True)
        text = f"{keyword} {prefix}{name}\n{{\n\tOFFSET {' '.join(map(str, offset))}\n"
        text += f"\tCHANNELS {len(channels)} {' '.join(channels)}\n"
        text += "".join(write(child, place, turn) for child in children)
        tip = "0 -5 14" if "ankle" in str(joint) else "0 10 0"
        return text + ("" if children else f"End Site\n{{\n\tOFFSET {tip}\n}}\n") + "}\n"

    leg = [(9, -5, 0), (0, -42, 2), (0, -41, -3)], ["hip", "knee", "ankle"]
    arm = [(3, 0, 0), (15, 0, 0), (29, 0, 0), (24, 0, 0)], [None, "shoulder", "elbow", "wrist"]
    neck = ("Neck", (0, 10, 0), "neck", [("Head", (0, 12, 0), "head", [])])
    chest = ("Spine", (0, 38, 0), None, [neck, *(chain(limbs[1], side, *arm) for side in ("left", "right"))])
    root = (
        "Hips",
        (0, 93, 0),
        "pelvis",
        [chest, *(chain(limbs[0], side, *leg) for side in ("right", "left"))],
    )
    text = "HIERARCHY\n" + write(root, np.zeros(3), Rotation.identity(), "ROOT")
    del truth[None]
    return f"{text}MOTION\nFrames: {frames}\nFrame Time: {frame_time}\n{rows(np.hstack(columns))}", truth


def saved(folder, name, text, encoding="utf-8"):
    path = folder / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode(encoding))
    return path


def assert_joints(motion, truth, atol=1e-9):
    for joint, path in truth.items():
        np.testing.assert_allclose(motion.joint(joint), path, rtol=0, atol=atol, err_msg=joint)
