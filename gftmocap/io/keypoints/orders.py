"""Joint orders: what the points of a bare array are called."""

from __future__ import annotations

import re
import tomllib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from importlib.resources import files

from gftmocap.errors import MotionError
from gftmocap.io.capture import Capture, ReadOptions
from gftmocap.io.markers.labels import squeeze
from gftmocap.skeleton import KINECT_V1_JOINTS, KINECT_V2_JOINTS, STANDARD_JOINTS

_NUMBERED = re.compile(r"([^\W\d_]*)[ _.-]?(\d{1,5})")


@dataclass(frozen=True)
class Order:
    """An entry of orders.toml or, with no `names`, a user's own list."""

    names: tuple[str, ...]
    counts: tuple[int, ...]
    points: tuple[str, ...]
    up: str | None = None
    metres_per_unit: float | None = None

    def labelled(self, capture: Capture) -> Capture:
        """The capture with its points, in their order, under these names."""
        count = capture.points.shape[1]
        labels = (*self.points[:count], *(f"point{i + 1}" for i in range(len(self.points), count)))
        return replace(self.conventions(capture), labels=labels, order=self.names[0] if self.names else "")

    def conventions(self, capture: Capture) -> Capture:
        """The capture with the maker's unit and up axis, where it states none."""
        return replace(
            capture,
            up=capture.up or self.up,
            metres_per_unit=capture.metres_per_unit or self.metres_per_unit,
            keypoints=bool(self.names),
        )


@cache
def known_orders() -> list[Order]:
    """Every named order."""
    text = files(__package__).joinpath("orders.toml").read_text(encoding="utf-8")
    entries = {entry["names"][0]: entry for entry in tomllib.loads(text)["order"]}
    orders = [
        Order(
            tuple(entry["names"]),
            tuple(entry["counts"]),
            tuple(entries[entry.get("points_of", name)]["points"].split()),
            entry.get("up"),
            entry.get("metres_per_unit"),
        )
        for name, entry in entries.items()
    ]
    ours = {
        ("kinect_v1", "kinect"): KINECT_V1_JOINTS,
        ("kinect_v2", "kinect"): KINECT_V2_JOINTS,
        ("standard",): STANDARD_JOINTS,
    }
    return orders + [Order(names, (len(points),), points) for names, points in ours.items()]


def orders_by_count(joints: str | Sequence[str], name: str) -> dict[int, Order]:
    """What the option `joints` means for each number of points that it allows."""
    if isinstance(joints, str):
        if named := [order for order in known_orders() if squeeze(joints) in map(squeeze, order.names)]:
            return {count: order for order in reversed(named) for count in order.counts}
        listed = [label.strip(" \t\"'[]") for label in re.split(r"[,;|\n]", joints)]
        listed = [label for label in listed if label] if len(listed) > 1 else joints.split()
        if len(listed) < 2:
            raise MotionError(f"{name}: no joint order is called {joints[:40]!r}. {how_to_name()}")
        joints = listed
    return {len(joints): Order((), (len(joints),), tuple(map(str, joints)))}


def how_to_name(*counts: int) -> str:
    """Advice for points without names, with the orders that have one of these counts, if any has."""
    fitting = [order for order in known_orders() if set(counts) & set(order.counts)] or known_orders()
    names = ", ".join(order.names[0] for order in fitting)
    return f"Give --joints the name of an order ({names}), or the points' names with commas between them."


def in_order(capture: Capture, joints: str | Sequence[str]) -> Capture:
    """The capture with its points named by the option `joints`."""
    count, orders = capture.points.shape[1], orders_by_count(joints, capture.name)
    if count not in orders:
        named = " or ".join(map(str, sorted(orders)))
        raise MotionError(
            f"{capture.name}: has {count} points, but --joints names {named}. {how_to_name(count)}"
        )
    return orders[count].labelled(capture)


def with_names(capture: Capture, options: ReadOptions) -> Capture:
    """Points that are only numbered get names, and those that a maker named get the maker's conventions."""
    numbered = [match for label in capture.labels if (match := _NUMBERED.fullmatch(label))]
    if len(numbered) < max(len(capture.labels), 2) or len({match[1] for match in numbered}) > 1:
        present = set(map(squeeze, capture.labels))
        makers = (order for order in known_orders() if order.up and len(present) >= len(order.points))
        maker = next((order for order in makers if present.issuperset(map(squeeze, order.points))), None)
        return maker.conventions(capture) if maker else capture
    if options.joints is None and (options.own_points or options.markers):
        return capture
    columns = sorted(range(len(numbered)), key=lambda column: int(numbered[column][2]))
    capture = replace(capture, points=capture.points.take(columns, axis=1))
    if options.joints is not None:
        return in_order(capture, options.joints)
    if len(columns) != 33:
        raise MotionError(
            f"{capture.name}: its {len(columns)} points are numbered, not named. {how_to_name(len(columns))} "
            "If they are not a person's, read them with --own-points."
        )
    note = "The 33 points are numbered, not named; MediaPipe's order was assumed."
    return replace(in_order(capture, "mediapipe"), assumptions=(*capture.assumptions, note))
