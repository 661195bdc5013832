"""The angles, and the ways in which they can be defined."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

from gftmocap.errors import MotionError

# Each part's angles in the sagittal, frontal and transverse plane.
PLANES = {
    "pelvis": ("pelvis_tilt", "pelvis_obliquity", "pelvis_rotation"),
    "trunk": ("trunk_tilt", "trunk_obliquity", "trunk_rotation"),
    "hip": ("hip_flexion", "hip_adduction", "hip_rotation"),
    "knee": ("knee_flexion", "", ""),
    "ankle": ("ankle_dorsiflexion", "", ""),
    "foot": ("", "", "foot_progression"),
}
JOINTS = ("hip", "knee", "ankle")
ANGLES = tuple(name for names in PLANES.values() for name in names if name)
"""The angles of each side."""

DEFINITIONS = {
    "file": "the laboratory's own angles",
    "modelled": "angles from markers and the file's joint centres, with the hip against the pelvis",
    "skin": "angles from skin markers, with the hip against the pelvis",
    "poses": "angles from the file's segment poses, with the hip against the pelvis",
    "trunk": "angles from joint centres, with the hip against the trunk",
    "vertical": "angles from joint centres, with the hip against the vertical",
}
"""Each definition in words, the best first."""

SOURCES = ("auto", "file", "markers", "skin", "trunk", "vertical")
"""What can be asked for. "markers" is the best definition but "file", and the later ones start lower down."""


class Definition(NamedTuple):
    """How a recording's angles were made.

    Attributes:
        name: One of `DEFINITIONS`.
        details: What else moves their zeros, such as a static trial.
        possible: The definitions that the recording supports; none if it has no angles.
    """

    name: str
    details: tuple[str, ...] = ()
    possible: tuple[str, ...] = ()

    def describe(self) -> str:
        """A phrase for a caption or a paper's methods."""
        return DEFINITIONS[self.name] + f" ({'; '.join(self.details)})" * bool(self.details)


def check_source(source: str) -> None:
    """Refuse one that is not among `SOURCES`."""
    if source not in SOURCES:
        raise MotionError(f"The angles' source must be one of {', '.join(SOURCES)}, not {source!r}.")


def shared_source(definitions: Iterable[Definition]) -> str:
    """The source that gives all these recordings one definition, and the best that they all support."""
    supported = [set(definition.possible) for definition in definitions if definition.possible]
    best = next(name for name in DEFINITIONS if all(name in names for names in supported))
    return {"file": "auto", "modelled": "markers", "poses": "markers"}.get(best, best)
