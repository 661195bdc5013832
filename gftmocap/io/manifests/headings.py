"""What a column's heading means, however it is typed: ``AffectedSide``, ``Start (ms)``, ``rate_hz``."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterable
from typing import NamedTuple

from gftmocap.errors import MotionError

PATH_HEADING = r'(?:^|([\t,;|]))[ "]*+(?:file[ _-]?)?path[ "]*+(?:([\t,;|])|$)'
"""The heading that makes a line of text a manifest's header, and the separators around it."""


class KnownHeading(NamedTuple):
    """What a heading names.

    Attributes:
        column: One of the columns that gftmocap knows.
        factor: Turns its numbers into seconds or hertz. None for times that are counted in something else.
        stands_in: It is another word, which serves only in a sheet that lacks the column itself.
        unit_assumed: It is a time, and states no unit.
    """

    column: str
    factor: float | None = 1.0
    stands_in: bool = False
    unit_assumed: bool = False


# Patterns are for headings in lower case, with letters and digits only.
_NAMES = {
    "path": "(file)?path",
    "skeleton": "skeleton(file|path)?",
    "static": "static(trial|file|path)?",
    "affected_side": "affectedside|sideaffected",
    "joints": "joints|jointorder",
    "unit": "(length)?units?",
    "aspect": "(image|video)?aspect(ratio)?",
    **{name: name for name in ("subject", "label", "group", "person", "score", "correct")},
}
_OTHER_WORDS = {
    "subject": "(subj|subject|participant)(id|no|nr|number|code|name)?|patient(id|no|nr|number|code|name)",
    "label": "(exercise|action|activity)(name|label)?",
    "correct": "(is)?correct",
    "affected_side": "sideaffected|(more|most)?(affected|paretic|hemiplegic|impaired|involved|injured)"
    "(body)?(side|leg|limb)",
}
_TIME_UNITS: dict[str, float | None] = {
    "|s|secs?|seconds?": 1.0,
    "ms|msecs?|milliseconds?": 1e-3,
    "mins?|minutes?": 60.0,
    "(frames?|samples?)(no|nr|number|index)?|index|pct|percent|mmss|h?hmmss": None,
}
_QUANTITIES: dict[str, tuple[str, dict[str, float | None]]] = {
    "start_s": ("(clip|trial|time|t)?(start|begin)(time)?|first(?=frame)|framestart", _TIME_UNITS),
    "end_s": ("(clip|trial|time|t)?(end|stop|finish)(time)?|last(?=frame)|frameend", _TIME_UNITS),
    "rate": (
        "(frame|sample|sampling|capture|camera)?rate|(sample|sampling|capture|camera)freq(uency)?|fps|framespersecond",
        {"|hz|fps|1s|frames(per)?(s|sec|second)": 1.0, "khz": 1e3},
    ),
}
_HEIGHT = re.compile(
    "(?:body|subject|participant|patient)?(?:height|stature)(?:in(?=[cm]))?(m|cm|mm|in|inches)?"
)
_REMARK = re.compile(r"[(\[].*[)\]]\s*$")


def meaning(heading: object) -> KnownHeading | None:
    """The known column that a heading names, if any."""
    typed = str(heading)
    letters = _letters(typed)
    for column, pattern in _NAMES.items():
        if re.fullmatch(pattern, letters):
            return KnownHeading(column)
    for column, pattern in _OTHER_WORDS.items():
        if re.fullmatch(pattern, _letters(_REMARK.sub("", typed))):
            return KnownHeading(column, stands_in=True)
    if typed.lower() in ("starts", "stops", "ends") and typed.endswith("s"):  # counts, not seconds
        return None
    for column, (words, units) in _QUANTITIES.items():
        for unit, factor in units.items():
            if found := re.fullmatch(f"(?:{words})(?:in)?(?P<unit>{unit})", letters):
                bare = not found["unit"] and column != "rate"
                if factor is None or (bare and "frame" in letters):
                    return KnownHeading(column, None, stands_in=True)
                return KnownHeading(column, factor, unit_assumed=bare)
    return None


def height_unit(heading: object) -> str | None:
    """The unit that a column of people's heights states, "" if it states none, and None for other columns."""
    return (found[1] or "") if (found := _HEIGHT.fullmatch(_letters(str(heading)))) else None


def find_column(headings: Iterable[object], name: str) -> str | None:
    """The heading that a user means by `name`: itself, the column it became, or another spelling of it.

    Args:
        headings: A table, or the names of its columns.
        name: What the user typed.

    Raises:
        MotionError: Several headings fit equally well.

    Examples:
        >>> gm.io.find_column(["path", "Age (years)"], "age_years")
        'Age (years)'
    """
    present, meant = list(map(str, headings)), meaning(name)
    for fits in (
        [heading for heading in present if heading == name],
        [heading for heading in present if meant and not meant.stands_in and heading == meant.column],
        [heading for heading in present if _letters(heading) == _letters(name) != ""],
    ):
        if len(fits) > 1:
            raise MotionError(f"{name!r} could be the column {' or '.join(map(repr, fits))}. Rename one.")
        if fits:
            return fits[0]
    return None


def _letters(heading: str) -> str:
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", heading).casefold().replace("%", "pct"))
