"""A walker built forwards from known angles, in a laboratory's axes: x ahead, y left, z up, in mm."""

import numpy as np
from scipy.spatial.transform import Rotation

import gftmocap as gm
from tests.io.laboratory import event_parameters, write_c3d

RATE = 100.0
SIGNS = {"left": 1, "right": -1}


def turn(order, *degrees):
    return Rotation.from_euler(order, np.column_stack(np.broadcast_arrays(*degrees)), degrees=True)


def puppet(*, standing=False, tilt=3.0, left_hip=22.0, speed=1200.0, course=0.0, wand_error=0.0):
    """Markers, and the true angles by column. A cycle lasts 1 s, and the left foot strikes at 0.25 s.

    The pelvis tilts by `tilt` once a cycle, most when the left hip is most flexed.
    """
    time = np.arange(50 if standing else 401) / RATE
    phase, gain = 2 * np.pi * (time - 0.25), float(not standing)
    pelvis_angles = gain * (12 + tilt * np.cos(phase)), gain * 4 * np.sin(phase), gain * 6 * np.cos(phase)
    room = turn("Z", course + 0 * time)
    pelvis = room * turn("YXZ", pelvis_angles[0], pelvis_angles[1], -pelvis_angles[2])
    origin = room.apply(np.column_stack([gain * speed * time, 0 * time, 1000 + 0 * time]))
    markers = {"SACR": origin + pelvis.apply([-174, 0, 0])}
    lean = gain * (3 + 2 * np.sin(2 * phase)), gain * 2 * np.cos(phase), -gain * 5 * np.cos(phase)
    trunk = room * turn("YXZ", lean[0], lean[1], -lean[2])
    thorax = {"C7": [-150, 0, 450], "T10": [-150, 0, 250], "CLAV": [0, 0, 450], "STRN": [0, 0, 250]}
    markers |= {label: origin + trunk.apply(place) for label, place in thorax.items()}
    truth = {}
    for side, sign in SIGNS.items():
        own = phase + np.pi * (side == "right")
        angles = {
            "hip_flexion": gain * (15 + (left_hip if side == "left" else 22) * np.cos(own)),
            "hip_adduction": gain * (2 + 5 * np.sin(own)),
            "hip_rotation": gain * (4 + 5 * np.cos(own + 1)),
            "knee_flexion": gain * (5 + 55 * ((1 - np.sin(own)) / 2) ** 3),
            "ankle_dorsiflexion": gain * 10 * np.sin(own - 0.5),
        }
        flexion, adduction, rotation, knee_flexion, dorsiflexion = angles.values()
        thigh = pelvis * turn("YXZ", -flexion, -sign * adduction, -sign * rotation)
        shank = thigh * turn("Y", knee_flexion)
        foot = shank * turn("YZ", -dorsiflexion, sign * 10)
        # Harrington's hip for a pelvis 240 wide and 160 deep, under markers of radius 7.
        hip = origin + pelvis.apply([-0.24 * 160 - 9.9 - 7, sign * (0.33 * 240 + 7.3), -0.3 * 240 - 10.9])
        knee = hip + thigh.apply([0, 0, -420])
        ankle = knee + shank.apply([0, 0, -420])
        places = {
            "ASI": (origin, pelvis, [0, 120, 0]),
            "THI": (knee, thigh, [110 * np.tan(np.radians(wand_error)), 110, 170]),
            "KNE": (knee, thigh, [0, 59, 0]),
            "KNM": (knee, thigh, [0, -59, 0]),
            "TIB": (ankle, shank, [0, 90, 170]),
            "ANK": (ankle, shank, [0, 46, 0]),
            "MED": (ankle, shank, [0, -46, 0]),
            "HEE": (ankle, foot, [-60, 0, -40]),
            "TOE": (ankle, foot, [140, 0, -40]),
        }
        for number, corner in enumerate([[40, 80, 150], [-30, 85, 160], [35, 85, 250], [-35, 80, 240]], 1):
            places |= {f"_UP{number}": (knee, thigh, corner), f"_LOW{number}": (ankle, shank, corner)}
        for label, (at, segment, place) in places.items():
            markers[side[0].upper() + label] = at + segment.apply(np.multiply(place, [1, sign, 1]))
        sideways = (room.inv() * foot).apply([1, 0, 0])[:, 1]
        angles["foot_progression"] = -sign * np.degrees(np.arcsin(sideways))
        for part, (forward, up, ahead) in ("pelvis", pelvis_angles), ("trunk", lean):
            angles |= {
                f"{part}_tilt": forward,
                f"{part}_obliquity": sign * up,
                f"{part}_rotation": sign * ahead,
            }
        truth |= {f"{side}_{name}_deg": values for name, values in angles.items()}
    return markers, truth


def without(markers, *endings):
    return {label: path for label, path in markers.items() if not label.endswith(endings)}


def stored(truth):
    """Plug-in Gait's outputs for these angles, with a moment in N·mm/kg and the power that it makes."""
    parts = {
        "Pelvis": ("pelvis_tilt", "pelvis_obliquity", "pelvis_rotation"),
        "Hip": ("hip_flexion", "hip_adduction", "hip_rotation"),
        "Knee": ("knee_flexion", "", ""),
        "Ankle": ("ankle_dorsiflexion", "", ""),
        "FootProgress": ("", "", "foot_progression"),
    }
    time = np.arange(len(truth["left_hip_flexion_deg"])) / RATE
    outputs = {}
    for side in SIGNS:
        letter, own = side[0].upper(), 2 * np.pi * (time - 0.25) + np.pi * (side == "right")
        for part, names in parts.items():
            columns = [truth.get(f"{side}_{name}_deg", 1 + 0 * time) for name in names]
            outputs[f"{letter}{part}Angles"] = np.column_stack(columns)
        moment = 1500 * np.maximum(np.sin(own), 0.01)
        power = -moment / 1000 * np.gradient(np.radians(truth[f"{side}_ankle_dorsiflexion_deg"])) * RATE
        outputs[f"{letter}AnkleMoment"] = np.column_stack([moment, 50 + 0 * time, 20 * np.cos(3 * own)])
        outputs[f"{letter}AnklePower"] = np.column_stack([0 * time, 0 * time, power + 1e-6])
    return outputs


def write(path, markers, outputs=None):
    events = [
        (label, side.title(), time)
        for side, start in (("left", 0.25), ("right", 0.75))
        for label, delay in (("Foot Strike", 0), ("Foot Off", 0.6))
        for time in np.arange(-1, 4) + start + delay
        if 0 <= time < len(markers["SACR"]) / RATE
    ]
    parameters = event_parameters(*events) | ({"POINT:ANGLES": list(outputs)} if outputs else {})
    return write_c3d(path, markers | (outputs or {}), rate=RATE, parameters=parameters)


def read(folder, markers, outputs=None, **options):
    return gm.read(write(folder / "walk.c3d", markers, outputs), **options)


def worst(table, truth, *names):
    """The largest error in the columns that hold any of these words, or in all."""
    columns = [column for column in truth if not names or any(name in column for name in names)]
    return np.max([np.abs(table[column].to_numpy() - truth[column]).max() for column in columns])
