"""From the findings of every repetition to graded faults, and the few to tell a person of."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from gftmocap.motion import Array
from gftmocap.quality.assessment import limbs
from gftmocap.quality.assessment.comparison import Comparison
from gftmocap.quality.assessment.findings import Finding, findings
from gftmocap.quality.assessment.template import SPREADS

GRADES = ("slight", "clear", "marked")
MOST_TOLD = 3

_GRADED_FROM = 4.0, 9.0  # the severities of a clear and of a marked fault
_OF_TRACKING = ("shake", "tracking")


class Fault(NamedTuple):
    """One finding, by the number of each repetition that has it, and its mean severity over all of them."""

    found: dict[int, Finding]
    severity: float

    @property
    def worst(self) -> tuple[int, Finding]:
        """The repetition in which it is largest, and its finding."""
        return max(self.found.items(), key=lambda item: abs(item[1].amount))

    @property
    def grade(self) -> str:
        """One of the `GRADES`."""
        return GRADES[int(np.searchsorted(_GRADED_FROM, self.severity, side="right"))]

    def sentence(self, *, numbered: bool) -> str:
        """The worst finding with its grade and, if they are `numbered`, the repetitions."""
        number, worst = self.worst
        others = ", ".join(str(other) for other in self.found if other != number)
        where = f"; repetition {number}{'; also ' * bool(others)}{others}" * bool(numbered and number)
        return f"{worst.text} ({self.grade}{where})"


def faults(comparisons: Sequence[Comparison], by_limb: Array) -> list[Fault]:
    """Those of a set, by grade, then by their limbs' deviations `by_limb`, then by severity.

    Beside whole repetitions, those that the recording's ends cut off have none.
    """
    groups: dict[tuple[str, str, bool], dict[int, Finding]] = {}
    whole = [c for c in comparisons if c.finished == 1] or comparisons
    for number, comparison in enumerate(comparisons, 1):
        for found in findings(comparison) if comparison in whole else ():
            groups.setdefault((found.limb, found.measure, found.amount > 0), {})[number] = found
    # A limb that is badly tracked in half of the repetitions is not to be trusted in the others.
    unsure = {
        limb
        for (limb, measure, _), found in groups.items()
        if measure in _OF_TRACKING and 2 * len(found) >= len(whole)
    }
    kept = [
        Fault(found, sum(finding.severity for finding in found.values()) / len(whole))
        for (limb, measure, _), found in groups.items()
        if measure in _OF_TRACKING or limb not in unsure
    ]

    def rank(fault: Fault) -> tuple[float, ...]:
        return GRADES.index(fault.grade), by_limb[limbs.NAMES.index(fault.worst[1].limb)], fault.severity

    return sorted(kept, key=rank, reverse=True)


def too_few(count: int, prescribed: int, span: tuple[float, float]) -> list[Fault]:
    """The fault of doing under the prescribed number of repetitions, if it is made. It has repetition 0."""
    if count >= prescribed:
        return []
    text = f"{count} of {prescribed} repetition{'s' * (prescribed > 1)} done"
    severity = SPREADS * prescribed / max(count, 1e-9)
    return [
        Fault({0: Finding("", "count", count - prescribed, "repetitions", *span, text, severity)}, severity)
    ]


def told(ranked: Sequence[Fault]) -> list[Fault]:
    """The first few, in their order. No limb has more than two while another has none."""
    names = [fault.worst[1].limb for fault in ranked]
    rows = sorted(range(len(ranked)), key=lambda row: names[:row].count(names[row]) >= MOST_TOLD - 1)
    return [ranked[row] for row in sorted(rows[:MOST_TOLD])]
