"""``gftmocap info``."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Annotated, Any

import typer

import gftmocap as gm
from gftmocap.cli import options
from gftmocap.cli.run import Run

_RECORDING_COLUMNS = {
    "path": "",
    "format": "",
    "rate_hz": "g",
    "duration_s": ".2f",
    "n_joints": "d",
    "missing_share": ".1%",
    "bone_spread": ".1%",
    "n_events": "d",
    "lacks": "",
}
_JOINT_COLUMNS = {
    "joint": "",
    "missing_share": ".1%",
    "longest_gap_s": ".2f",
    "bone_length_m": ".3f",
    "bone_spread": ".1%",
    "source": "",
}


def command(
    run: Run,
    sources: options.Sources,
    details: Annotated[
        bool, typer.Option("--details", help="Show every joint of every file, as for a single file.")
    ] = False,
    own_points: Annotated[
        bool, typer.Option("--own-points", help="Describe the file's own points, and make no joints.")
    ] = False,
) -> None:
    """Show what recordings hold: rate, joints, gaps, events, what they lack and what was assumed.

    \b
    Examples:
      gftmocap info walk03.c3d
      gftmocap info recordings --json
    """
    described, _, failures = gm.io.map_recordings(
        gm.io.describe, sources, own_points=own_points, **run.read_options
    )
    if not described:
        reasons = "\n".join(failures["reason"])
        raise gm.MotionError(reasons or f"{', '.join(map(str, sources))}: no recordings.")
    in_full = details or len(described) == 1
    text = "\n\n".join(map(_details, described)) if in_full else _overview(described)
    run.show({"recordings": described, "failures": failures}, text)
    for reason in failures["reason"]:
        run.leave_out(reason)


def _details(recording: dict[str, Any]) -> str:
    events = Counter(f"{event['side']} {event['kind']}" for event in recording["events"])
    has_standard_joints = len(recording["absent"]) < len(gm.skeleton.STANDARD_JOINTS)
    facts = [
        ("format", recording["format"]),
        ("rate", f"{recording['rate_hz']:g} Hz"),
        ("duration", f"{recording['duration_s']:.2f} s, {recording['frames']} frames"),
        ("events", ", ".join(f"{count} × {event}" for event, count in sorted(events.items())) or "none"),
        ("lacks", ", ".join(recording["lacks"])),
        ("absent", ", ".join(recording["absent"]) if has_standard_joints else ""),
        *(("assumed", assumption) for assumption in recording["assumptions"]),
    ]
    lines = [f"{key + ':':10}{value}" for key, value in facts if value]
    return "\n  ".join([recording["path"], *lines, *_table(recording["joints"], _JOINT_COLUMNS)])


def _overview(recordings: Sequence[dict[str, Any]]) -> str:
    assumed = Counter(assumption for recording in recordings for assumption in recording["assumptions"])
    lines = _table([r | {"lacks": ", ".join(r["lacks"])} for r in recordings], _RECORDING_COLUMNS)
    lines += [f"Assumed for {count} of {len(recordings)}: {text}" for text, count in assumed.most_common()]
    return "\n".join(lines)


def _table(rows: Iterable[dict[str, Any]], columns: dict[str, str]) -> list[str]:
    """Lines with text to the left and numbers to the right, each in its column's format."""
    cells = [list(columns)]
    cells += [[format(r[k], f) if r[k] == r[k] else "" for k, f in columns.items()] for r in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    pads = [f"{'>' if f else '<'}{width}" for f, width in zip(columns.values(), widths, strict=True)]
    return ["  ".join(map(format, row, pads)).rstrip() for row in cells]
