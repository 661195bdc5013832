"""Biovision hierarchies (BVH): a skeleton, then a row of channel values for each frame."""

from __future__ import annotations

import re
from collections import Counter
from pathlib import Path

from gftmocap.errors import MotionError
from gftmocap.io.animation import cmu
from gftmocap.io.animation.kinematics import ORIGIN, Link, ancestors
from gftmocap.io.animation.rigs import find_joints, pose
from gftmocap.io.capture import Capture, ReadOptions
from gftmocap.io.limits import MAX_DEPTH, MAX_POINTS, check_limit, check_size
from gftmocap.io.number_tables import number_table
from gftmocap.io.text import header_numbers
from gftmocap.motion import Array
from gftmocap.signals import pose_signals

_MOTION = re.compile(r"\n[ \t]*+MOTION\s++Frames[ \t:]*+(\d{1,18})\s++Frame[ \t]*+Time[ \t:]*+(\S+)", re.I)
_LATER_KEYWORD = re.compile(r" (?=CHANNELS |JOINT |End Site)")  # a line may hold several
_CHANNELS = frozenset(axis + kind for axis in "xyz" for kind in ("position", "rotation", "scale"))


def parse_bvh(text: str, path: Path, options: ReadOptions) -> Capture:
    """Each joint's position in each frame."""
    name = str(path)
    motion = _MOTION.search(text)
    if motion is None:
        raise MotionError(f"{name}: has no MOTION, Frames and Frame Time lines. It may be cut off.")
    links, width = _hierarchy(text[: motion.start()], name)
    frames = int(motion[1])
    check_size(name, frames, width // 3)
    first_line = text.count("\n", 0, motion.end()) + 1
    table = number_table(text[motion.end() :].split("\n"), name, first_line=first_line, width=width)
    if len(table) < frames:
        raise MotionError(f"{name}: states {frames} frames but holds {len(table)}. It seems to be cut off.")
    assumptions: tuple[str, ...] = ()
    if len(table) > frames:
        assumptions += (f"The file states {frames} frames but holds {len(table)}; all were read.",)

    channels = table.T
    links = _one_person(links, options.person, name)
    found = find_joints(links, named_by_far_end=False)
    _, thigh_y, thigh_z = links[found.get("left_knee", 0)].offset
    rate = options.rate or _rate(motion[2], name)
    if options.rate is None and rate == cmu.USUAL_RATE and cmu.is_conversion(links, found):
        rate, notes = _cmu_rate(path)
        assumptions += notes
    links = _with_shifts_resolved(links, channels)
    points, labels, joints, poses = pose(links, found, channels, name, options)
    return Capture(
        name=name,
        format="BVH",
        points=points,
        labels=labels,
        rate=rate,
        joints=joints,
        up=None if thigh_z < -abs(thigh_y) else "+y",  # Blender builds its skeletons along z
        signals=pose_signals(poses, rate),
        assumptions=assumptions,
    )


def _rate(frame_time: str, name: str) -> float:
    """Frames a second. A whole number is preferred if it explains every digit, as 120 does 0.00833."""
    (seconds,) = header_numbers([frame_time], 1, f"{name}: Frame Time")
    if not 1e-5 <= seconds <= 10:
        raise MotionError(f"{name}: {frame_time} is no possible Frame Time. Give the rate with --rate.")
    digits = len(f"{seconds:.12f}".rstrip("0").partition(".")[2])
    for whole in (30 * round(1 / seconds / 30), round(1 / seconds)):
        if whole and digits > 2 and abs(1 / whole - seconds) < min(10.0**-digits, 0.011 * seconds):
            return float(whole)
    return 1 / seconds


def _cmu_rate(path: Path) -> tuple[float, tuple[str, ...]]:
    """The rate of a conversion from CMU's database, which states the usual one for every trial."""
    fault = f"CMU's BVH files all state {cmu.USUAL_RATE:g} Hz"
    if (listed := cmu.listed_rate(path.stem)) is None:
        advice = f"If CMU lists it at {cmu.HALF_RATE:g} Hz, restore its name, such as 79_01, or give --rate."
        return cmu.USUAL_RATE, (f"{fault}, and this one's name shows no trial. {advice}",)
    note = f"{fault}; {listed:g} Hz, as CMU lists this trial, was assumed."
    return listed, () if listed == cmu.USUAL_RATE else (note,)


def _hierarchy(text: str, name: str) -> tuple[list[Link], int]:
    """The links, and the number of channels in a row."""
    start = re.search(r"(?im)^[ \t]*HIERARCHY", text)
    spread = text[start.end() if start else 0 :].replace("{", "\n{\n").replace("}", "\n}\n")
    lines = _LATER_KEYWORD.sub("\n", spread).split("\n")
    links: list[Link] = []
    open_links: list[int] = []
    taken: Counter[str] = Counter()
    width = 0
    for keyword, *words in filter(None, map(str.split, lines)):
        here = open_links[-1] if open_links else -1
        match keyword.upper(), bool(open_links):
            case ("ROOT", False) | ("JOINT" | "END", True):
                label = f"{links[here].name}_end" if keyword.upper() == "END" else " ".join(words)[:200]
                taken[label] += 1
                open_links.append(len(links))
                links.append(Link(label if taken[label] == 1 else f"{label}#{taken[label]}", here))
                check_limit(name, "joints", len(links), MAX_POINTS)
                check_limit(name, "levels of joints", len(open_links), MAX_DEPTH)
            case "OFFSET", True:
                offset = header_numbers(words, 3, f"{name}: the OFFSET of {links[here].name}")
                links[here] = links[here]._replace(offset=offset)
            case "CHANNELS", True:
                links[here] = _with_channels(links[here], words, width, name)
                width += len(words) - 1
            case "}", True:
                open_links.pop()
            case _ if keyword[0] not in "{#":
                after = f" after {links[-1].name}" if links else ""
                raise MotionError(f"{name}: {keyword[:40]!r} does not belong in the hierarchy{after}.")
    if open_links or not width:
        raise MotionError(
            f"{name}: the hierarchy {'lacks a closing }' if open_links else 'has no channels'}."
        )
    if bare := [link.name for link in links if link.offset is ORIGIN and link.parent >= 0]:
        raise MotionError(f"{name}: {bare[0]} has no OFFSET.")
    return links, width


def _with_channels(link: Link, words: list[str], first_column: int, name: str) -> Link:
    channels = [word.lower() for word in words[1:]]
    if words[:1] != [str(len(channels))] or not _CHANNELS.issuperset(channels):
        raise MotionError(
            f"{name}: {link.name} has the CHANNELS {' '.join(words)[:100]!r}, where a count belongs and "
            "that many names such as Xposition and Zrotation."
        )
    shifts, turns = (
        tuple(("xyz".index(c[0]), column) for column, c in enumerate(channels, first_column) if c[1:] == kind)
        for kind in ("position", "rotation")
    )
    return link._replace(shifts=shifts, turns=turns)


def _one_person(links: list[Link], person: str | None, name: str) -> list[Link]:
    """The only root's links, or the chosen root's."""
    roots = [index for index, link in enumerate(links) if link.parent < 0]
    if len(roots) == 1:
        return links
    choices = {links[root].name: root for root in roots} | {str(n): root for n, root in enumerate(roots, 1)}
    if person not in choices:
        people = ", ".join(f"{n} ({links[root].name})" for n, root in enumerate(roots[:9], 1))
        raise MotionError(f"{name}: holds the skeletons {people}. Choose one with --person.")
    root = choices[person]
    below = [link for index, link in enumerate(links) if root in ancestors(links, index)]
    return [links[root], *(link._replace(parent=link.parent - root) for link in below)]


def _with_shifts_resolved(links: list[Link], channels: Array) -> list[Link]:
    """Most writers' position channels stand in for the offset, but some add to it. The values show which."""
    pairs = [(link.offset[axis], channels[column, 0]) for link in links[1:] for axis, column in link.shifts]
    added = sum(abs(value) for _, value in pairs) < sum(abs(value - offset) for offset, value in pairs)

    def without_offset(link: Link) -> Link:
        moved = {axis for axis, _ in link.shifts}
        return link._replace(offset=[ORIGIN[a] if a in moved else link.offset[a] for a in range(3)])

    return links if added else [without_offset(link) if link.shifts else link for link in links]
