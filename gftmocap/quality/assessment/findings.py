"""What lies outside the references' variation in one repetition, in plain words and real units."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from gftmocap.motion import Array, runs
from gftmocap.quality.assessment import limbs
from gftmocap.quality.assessment.comparison import Check, Comparison, checks
from gftmocap.quality.assessment.template import SPREADS, TOLERANCE_DEG
from gftmocap.quality.movement.angles import ANGLES, differences
from gftmocap.vectors import Mask

_NOISE_DEG = 2.0
_SHORTEST_S = 0.2
STRETCH = 0.1
"""A limb whose bones change by this share of their length, beyond the references', is badly tracked."""


class Finding(NamedTuple):
    """One thing that differs. `amount` is in `unit`, and `text` says it all.

    `severity` is the difference in standard deviations of the references, with what any two people differ by.
    """

    limb: str
    measure: str
    amount: float
    unit: str
    start_s: float
    end_s: float
    text: str
    severity: float


def findings(comparison: Comparison) -> list[Finding]:
    """Those of the limbs that are judged. One that shakes or is badly tracked gets that finding alone."""
    unsure = list(_tracking(comparison))
    doubted = ~tracked(comparison, unsure)
    found = list(_angles(comparison))
    if comparison.finished < 1:
        found += _unfinished(comparison)
    else:
        against = checks(comparison.measures, comparison.template.pooled_measures)
        alone, paired = (share > 1 / 2 for share in comparison.template.shares)
        paired &= comparison.judged[limbs.OTHER_SIDE] & ~doubted[limbs.OTHER_SIDE]
        found += _ranges(comparison, against, alone, paired)
        if not (doubted & alone).any():
            timings = _timings(comparison, against, alone & comparison.judged, paired)
            found = [*(_as_cause(timing, found) for timing in timings), *found]
    sound = dict(zip(limbs.NAMES, comparison.judged & ~doubted, strict=True))
    return unsure + [finding for finding in found if sound[finding.limb]]


def _as_cause(timing: Finding, others: list[Finding]) -> Finding:
    """A limb that lags is at the wrong angles meanwhile, so its lag is as severe as those."""
    angles = [f.severity for f in others if f.limb == timing.limb and not f.measure.endswith("range")]
    return (
        timing._replace(severity=max(timing.severity, *angles, 0)) if timing.measure == "side_lag" else timing
    )


def tracked(comparison: Comparison, found: Iterable[Finding] | None = None) -> Mask:
    """(limbs,): those with no finding about tracking, among the `found` if they are known."""
    return ~np.isin(
        limbs.NAMES, [finding.limb for finding in (_tracking(comparison) if found is None else found)]
    )


def _words(limb: int) -> str:
    return limbs.NAMES[limb].replace("_", " ")


def _severity(size: Array, spread: Array) -> Array:
    return np.asarray(np.abs(size) / np.hypot(spread, TOLERANCE_DEG))


def _throughout(
    comparison: Comparison, limb: int, measure: str, amount: float, unit: str, text: str, severity: float
) -> Finding:
    return Finding(limbs.NAMES[limb], measure, float(amount), unit, *comparison.span, text, float(severity))


def _tracking(comparison: Comparison) -> Iterator[Finding]:
    """A person may tremble, but only a tracker changes the length of a bone."""
    shake = np.sqrt(limbs.SHARES @ comparison.shake**2)
    stretch = limbs.SHARES @ (comparison.repetition.stretch - comparison.template.stretch)
    for limb in map(int, np.flatnonzero(comparison.judged)):
        if shake[limb] > SPREADS * _NOISE_DEG:
            more = f"{shake[limb]:.0f}° more jitter than the reference"
            text = f"{_words(limb)} shakes, or is badly tracked: {more}"
            yield _throughout(comparison, limb, "shake", shake[limb], "deg", text, shake[limb] / _NOISE_DEG)
        elif stretch[limb] > STRETCH:
            percent = 100 * stretch[limb]
            text = f"{_words(limb)} is badly tracked: its bones change length by {percent:.0f}%"
            yield _throughout(
                comparison, limb, "tracking", percent, "%", text, SPREADS * stretch[limb] / STRETCH
            )


def _angles(comparison: Comparison) -> Iterator[Finding]:
    template, times = comparison.template, comparison.times
    degrees, ways = differences(comparison.directions, template.nodes)
    order = np.argsort(times, kind="stable")
    for column, angle in enumerate(ANGLES):
        limb = int(limbs.LIMB_OF[angle.segments[0]])
        size = np.abs(degrees[:, column]) * comparison.repetition.seen[:, angle.segments].all(axis=1)
        # A segment with a small share in its limb is tracked less well.
        unsure = 1 / min(2 * limbs.SHARES[limb, angle.segments[0]], 1) ** 0.5
        spread = template.angle_spread[:, column] * template.leeway[limb]
        if not (outside := size > SPREADS * np.hypot(spread, _NOISE_DEG * unsure)).any():
            continue
        episode = _worst_episode(size[order], outside[order], np.sign(degrees[order, column]), times[order])
        if episode is None:
            continue
        peak, start, end = order[episode[0]], *episode[1:]
        way = angle.ways[int(ways[peak, column])]
        text = f"{angle.part} {size[peak]:.0f}° {way} than the reference, {start:.1f}–{end:.1f} s"
        severity = float(_severity(size[peak], spread[peak]) / unsure)
        yield Finding(
            limbs.NAMES[limb], angle.name, float(degrees[peak, column]), "deg", start, end, text, severity
        )


def _worst_episode(size: Array, outside: Mask, sign: Array, times: Array) -> tuple[int, float, float] | None:
    """The peak of the largest lasting stretch outside the band, and when it is at least half as large."""
    stretches = [
        (start, stop)
        for side in (sign > 0, sign < 0)
        for start, stop in runs(outside & side)
        if times[stop - 1] - times[start] >= _SHORTEST_S
    ]
    if not stretches:
        return None
    start, stop = max(stretches, key=lambda pair: size[slice(*pair)].max())
    peak = start + int(size[start:stop].argmax())
    large = start + np.flatnonzero(size[start:stop] >= size[peak] / 2)
    first, last = np.interp([large[0] - 0.5, large[-1] + 0.5], np.arange(len(times)), times)
    return peak, float(first), float(last)


def _outside(check: Check, among: Mask) -> dict[int, float]:
    """The limbs whose check is outside the band, each with its severity."""
    size, spread = check.difference * check.degrees, check.spread * check.degrees
    outside = among & (np.abs(size) > SPREADS * np.hypot(spread, _NOISE_DEG))
    return {int(limb): float(_severity(size, spread)[limb]) for limb in np.flatnonzero(outside)}


def _unfinished(comparison: Comparison) -> Iterator[Finding]:
    limb, percent = (
        int((comparison.template.shares[0] * comparison.judged).argmax()),
        100 * comparison.measures.shown[0],
    )
    text = f"the movement is not finished: {percent:.0f}% of a repetition is recorded"
    yield _throughout(comparison, limb, "unfinished", percent, "%", text, SPREADS / comparison.finished**2)


def _ranges(
    comparison: Comparison, against: dict[str, Check], alone: Mask, paired: Mask
) -> Iterator[Finding]:
    done, less = comparison.measures.range_deg, against["range"].difference

    def moves(limb: int) -> str:
        return f"{_words(limb)} moves through {done[limb]:.0f}°"

    short = _outside(against["range"], alone & (less < 0))
    for limb, severity in short.items():
        text = f"{moves(limb)}, the reference through {done[limb] - less[limb]:.0f}°"
        yield _throughout(comparison, limb, "range", less[limb], "deg", text, severity)
    lesser = (against["side_range"].difference < 0) & (done < done[limbs.OTHER_SIDE])
    for limb, severity in _outside(against["side_range"], paired & lesser).items():
        if limb not in short:
            other = limbs.OTHER_SIDE[limb]
            text = f"{moves(limb)}, the {_words(other)} through {done[other]:.0f}°"
            yield _throughout(comparison, limb, "side_range", done[limb] - done[other], "deg", text, severity)


def _timings(
    comparison: Comparison, against: dict[str, Check], alone: Mask, paired: Mask
) -> Iterator[Finding]:
    duration = comparison.measures.duration_s[0]
    apart = _outside(against["side_turn"], paired)
    for limb, severity in apart.items():
        if (late := against["side_turn"].difference[limb] * duration) > 0:
            text = f"{_words(limb)} {late:.2f} s behind the {_words(limbs.OTHER_SIDE[limb])}"
            yield _throughout(comparison, limb, "side_lag", late, "s", text, severity)
    leading = int(np.argmax(alone * (comparison.timing + 1)))
    if leading not in apart and (severity := _outside(against["turn"], alone).get(leading, 0)):
        late = against["turn"].difference[leading] * duration
        pace = "slower out and quicker back" if late > 0 else "quicker out and slower back"
        yield _throughout(
            comparison, leading, "rhythm", late, "s", f"{_words(leading)} {pace} than the reference", severity
        )
    if severity := _outside(against["tempo"], alone).get(leading, 0):
        usual = duration / np.exp(against["tempo"].difference[0])
        text = f"the movement takes {duration:.1f} s, the reference {usual:.1f} s"
        yield _throughout(comparison, leading, "tempo", duration - usual, "s", text, severity)
