"""Lists and counts inside sentences."""

from __future__ import annotations

from collections.abc import Iterable


def listed(items: Iterable[object], most: int = 6) -> str:
    """The first few distinct items, and how many more there are."""
    names = list(dict.fromkeys(map(str, items)))
    shown = ", ".join(names[:most])
    return f"{shown} and {len(names) - most} more" if len(names) > most else shown


def number_of(count: int, noun: str) -> str:
    """The count, and the noun in the singular or the plural."""
    return f"{count} {noun}" if count == 1 else f"{count} {noun}s"


def repair_sentence(share: float) -> str:
    """How much of what was analysed had been repaired."""
    if not share:
        return "Nothing needed repair."
    return f"{100 * share:.2g}% of the joint positions were repaired; gftmocap repair lists them."


def set_sentence(consistency_deg: float, fatigue_percent: float) -> str:
    """How a set's repetitions differ from each other; empty where that is not known."""
    if not consistency_deg >= 0:
        return ""
    trend = f", and the range {'falls' if fatigue_percent > 0 else 'grows'} by {abs(fatigue_percent):.0f}%"
    over = f"{trend} over the set" * (abs(fatigue_percent) >= 1)
    return f"The repetitions differ from each other by {consistency_deg:.1f}°{over}."
