"""What repair found and did."""

from __future__ import annotations

from collections import Counter

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from gftmocap.errors import MotionError
from gftmocap.motion import Array, Motion
from gftmocap.plots.panels import canvas
from gftmocap.plots.style import COLOURS, plain, styled
from gftmocap.repairs import ACTIONS, FILLED, GAP, LEFT, Repair
from gftmocap.vectors import length

_COLOURS = dict(zip(ACTIONS, (COLOURS[0], COLOURS[2], COLOURS[1]), strict=True))
_BEFORE = "#999999"
_PANELS, _ROWS = 3, 30


@styled
def plot_repair(before: Motion, after: Motion, *, ax: Axes | None = None) -> Figure:
    """When each point was repaired, above the largest repairs: the recorded path, and the repaired one.

    Args:
        before: The recording.
        after: What `repair` made of it.
        ax: Axes whose place the panels take, in a figure with `layout="constrained"`.

    Examples:
        >>> walk = gm.synthetic.walk(noise_m=0.001)
        >>> positions = walk.positions.copy()
        >>> positions[200:220, walk.joints.index("left_knee")] = np.nan
        >>> gapped = walk.replace(positions=positions)
        >>> figure = gm.plots.plot_repair(gapped, gm.repair(gapped))
    """
    if (before.n_frames, before.joints) != (after.n_frames, after.joints):
        raise MotionError(f"{after.name}: give a recording, and what gftmocap.repair made of it.")
    repairs, old, new = after.repair_log.repairs, _paths(before), _paths(after)
    worst = _largest(repairs, old, new, after.rate)
    counts = Counter(point for repair in repairs for point in repair.points)
    rows = [point for point, _ in counts.most_common(_ROWS)]
    heights = [1.0 + 0.14 * len(rows), *([2.4] if worst else [])]
    figure = canvas(ax, (8.5, sum(heights) + 0.4))
    grid = figure.add_gridspec(len(heights), max(len(worst), 1), height_ratios=heights)
    _timeline(figure.add_subplot(grid[0, :]), after, sorted(rows), len(counts))
    for column, (repair, point) in enumerate(worst):
        _close_up(figure.add_subplot(grid[1, column]), repair, point, old[point], new[point], after)
    handles = [Patch(color=_COLOURS[a], label=a) for a in ACTIONS if any(r.action == a for r in repairs)]
    if worst:
        handles += [Patch(color=_BEFORE, label="as recorded"), Patch(color="black", label="repaired")]
    if handles:
        figure.legend(handles=handles, loc="outside upper center", ncols=len(handles))
    return figure.figure


def _paths(motion: Motion) -> dict[str, Array]:
    paths = dict(zip(motion.joints, motion.positions.swapaxes(0, 1), strict=True))
    if motion.markers:
        paths |= zip(motion.markers.labels, motion.markers.positions.swapaxes(0, 1), strict=True)
    return paths


def _frames(repair: Repair, rate: float) -> slice:
    return slice(round(repair.start_s * rate), round(repair.end_s * rate) + 1)


def _largest(
    repairs: tuple[Repair, ...], old: dict[str, Array], new: dict[str, Array], rate: float
) -> list[tuple[Repair, str]]:
    """The largest repair of each kind, then the next largest, each with the point that it moved most."""
    sized = []
    for repair in (r for r in repairs if (r.fault, r.action) != (GAP, LEFT)):
        frames = _frames(repair, rate)
        moves = {
            p: np.nansum(length(old[p][frames] - new[p][frames]))
            for p in repair.points
            if p in old and p in new
        }
        if moves:
            point = max(moves, key=moves.__getitem__)
            sized.append((moves[point], frames.stop - frames.start, repair, point))
    seen: Counter[str] = Counter()
    ranked = []
    for _, _, repair, point in sorted(sized, key=lambda item: item[:2], reverse=True):
        ranked.append((seen[repair.fault], repair, point))
        seen[repair.fault] += 1
    return sorted(item[1:] for item in sorted(ranked, key=lambda item: item[0])[:_PANELS])


def _timeline(ax: Axes, motion: Motion, rows: list[str], total: int) -> None:
    least = max(1 / motion.rate, motion.duration / 400)  # a bar must be wide enough to see
    for row, point in enumerate(rows):
        own = [r for r in motion.repair_log.repairs if point in r.points]
        bars = [(r.start_s - least / 2, r.end_s - r.start_s + least) for r in own]
        ax.broken_barh(bars, (row - 0.4, 0.8), facecolors=[_COLOURS[r.action] for r in own])
    ax.set_yticks(range(len(rows)), [plain(point) for point in rows], size=7)
    ax.set(xlim=(-least, motion.duration + least), ylim=(max(len(rows), 1) - 0.4, -0.6), xlabel="time (s)")
    if not rows:
        ax.text(0.5, 0.5, "Nothing needed repair.", ha="center", va="center", transform=ax.transAxes)
    elif total > len(rows):
        ax.set_title(f"The {len(rows)} most repaired of {total} points")


def _close_up(ax: Axes, repair: Repair, point: str, old: Array, new: Array, motion: Motion) -> None:
    frames, margin = _frames(repair, motion.rate), round(motion.rate / 2)
    shown = slice(max(frames.start - margin, 0), frames.stop + margin)
    change = np.nansum(np.abs(old[frames] - new[frames]), axis=0)
    both = np.concatenate([old[shown], new[shown]])
    wiggle = np.nansum(np.abs(np.diff(both, 2, axis=0)), axis=0)
    axis = int((change if change.any() else wiggle).argmax())
    times, colour = motion.times, _COLOURS[repair.action]
    half = 0.5 / motion.rate
    ax.axvspan(repair.start_s - half, repair.end_s + half, color=colour, alpha=0.12, lw=0)
    ax.plot(times[shown], old[shown, axis], ".-", color=_BEFORE, lw=2.5, ms=3)
    ax.plot(times[shown], new[shown, axis], color="black", lw=0.9)
    title = f"{plain(point)}: {repair.fault}, {repair.action}"
    if repair.action == FILLED:
        error = repair.expected_error_m
        ax.fill_between(
            times[frames], new[frames, axis] - error, new[frames, axis] + error, color=colour, alpha=0.5, lw=0
        )
        title += f" ± {1000 * error:.0f} mm"
    ax.set(xlabel="time (s)", ylabel=f"{'xyz'[axis]} (m)")
    ax.set_title(title, size=9)
