"""A Motion stored whole, with its events, markers, signals and history."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import numpy as np

from gftmocap.archive import read_archive, write_archive
from gftmocap.errors import MotionError
from gftmocap.markers import Markers
from gftmocap.motion import Fresh, Motion
from gftmocap.repairs import Repair, RepairLog, Span
from gftmocap.signals import Signal

_KIND, _VERSION = "motion", 2


def write_npz(motion: Motion, path: Path) -> None:
    """Store everything but the motion's name and format, which are the new file's when it is read."""
    markers, log = motion.markers, motion.repair_log
    state = {
        "positions": motion.positions,
        "joints": motion.joints,
        "rate": motion.rate,
        "events": motion.annotations,
        "assumptions": motion.assumptions,
        "joint_sources": dict(motion.joint_sources),
        "steps": motion.steps,
        "lacks": sorted(motion.stated_lacks),
        "repairs": {"list": log.repairs, "filled": log.filled, "current": log.current},
        "signals": {name: vars(signal) for name, signal in motion.signals.items()},
        "markers": markers
        and {
            "positions": markers.positions,
            "labels": markers.labels,
            "landmarks": dict(markers.landmarks),
            "custom": sorted(markers.custom),
            "mirrored": markers.mirrored,
        },
    }
    write_archive(path, _KIND, _VERSION, state)


def read_npz(path: Path) -> Motion:
    """Read what `write_npz` stored."""
    version, state = read_archive(path, _KIND, _VERSION)
    if version == 1:
        repairs = {"list": [], "filled": [], "current": False}
        state |= {"lacks": [], "repairs": repairs, "markers": None, "signals": {}}
    try:
        return Motion(
            Fresh(np.require(state["positions"], np.float64, "W")),
            state["joints"],
            state["rate"],
            events=state["events"],
            name=str(path),
            format="gftmocap npz",
            assumptions=map(str, state["assumptions"]),
            joint_sources={joint: str(source) for joint, source in state["joint_sources"].items()},
            steps=map(str, state["steps"]),
            lacks=state["lacks"],
            markers=None if state["markers"] is None else _markers(state["markers"]),
            signals={name: Signal(**signal) for name, signal in state["signals"].items()},
            repair_log=_repair_log(state["repairs"]),
        )
    except MotionError:
        raise
    except (ArithmeticError, AttributeError, KeyError, TypeError, ValueError) as error:
        raise MotionError(f"{path}: is damaged ({error!r}). Convert the recording again.") from error


def _markers(state: dict[str, Any]) -> Markers:
    labels, positions = tuple(map(str, state["labels"])), np.asarray(state["positions"], dtype=np.float64)
    landmarks = {name: tuple(map(int, columns)) for name, columns in state["landmarks"].items()}
    if np.isinf(positions).any() or not all(
        c and 0 <= min(c) <= max(c) < len(labels) for c in landmarks.values()
    ):
        raise ValueError("its markers are not whole")
    return Markers(
        positions, labels, landmarks, frozenset(map(str, state["custom"])), bool(state["mirrored"])
    )


def _repair_log(state: dict[str, Any]) -> RepairLog:
    repairs = [
        Repair(float(start), float(end), tuple(map(str, points)), str(fault), str(action), float(error))
        for start, end, points, fault, action, error in state["list"]
    ]
    spans = [Span(float(start), float(end), str(joint)) for start, end, joint in state["filled"]]
    return RepairLog(tuple(repairs), tuple(spans), bool(state["current"]))
