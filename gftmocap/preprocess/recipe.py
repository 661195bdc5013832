"""What one analysis asks of the preparation."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, Literal

_UP = {
    "checked": "a tilted sensor was levelled, by the body's plumb line and the floor",
    "legs": "up was the line of the standing legs",
    "body": "up was the line of the standing legs, or else of the trunk",
}
_HEADING = {
    "mean": "the body was turned to face forwards",
    "followed": "the body was turned to face forwards, also through the turns of a walk",
}


@dataclass(frozen=True, kw_only=True)
class Recipe:
    """How `prepare` makes a body ready. Analyses differ in nothing else, and results and models carry theirs.

    The defaults leave a recording as it is.

    Attributes:
        least_seen: The share of the frames in which a joint must be seen to be usable.
        fewest_joints: A recording with fewer usable standard joints is refused. With 0 the file's other
            points are usable too.
        paired: Whether a joint is usable only with its twin on the other side.
        shows, lacks: Words of `Motion.lacks` by which a recording of another kind is refused.
        repair: Whether to `repair` first.
        trim: Which ends go: "none", the "empty" ones, the "idle" ones too, or those once it has "settled".
        rate: Frames a second; None keeps the recording's.
        bridge: Whether the gaps that remain get straight lines, for methods that need every frame.
        up: The "recorded" y; that axis "checked" against the body and the floor; the line of the standing
            "legs"; or that line and, in someone who sits, the trunk's ("body").
        heading: As "recorded", facing +z in the "mean", or also "followed" through the turns of a walk.
        scaled: Whether lengths are in the body's `standard_size`, and not in metres.
        median_s: The window of a `vector_median`.
        blur_s: The standard deviation of a Gaussian filter.
        denoise: Whether each joint is smoothed further, by as much as its own noise calls for.
        cutoff_hz: Of a `lowpass`.

    Examples:
        >>> gm.preprocess.Recipe(cutoff_hz=6).describe()
        'Positions were low-passed at 6 Hz (second-order Butterworth, both ways).'
    """

    least_seen: float = 0.25
    fewest_joints: int = 0
    paired: bool = False
    shows: tuple[str, ...] = ()
    lacks: tuple[str, ...] = ()
    repair: bool = False
    trim: Literal["none", "empty", "idle", "settled"] = "none"
    rate: float | None = None
    bridge: bool = False
    up: Literal["recorded", "checked", "legs", "body"] = "recorded"
    heading: Literal["recorded", "mean", "followed"] = "recorded"
    scaled: bool = False
    median_s: float = 0.0
    blur_s: float = 0.0
    denoise: bool = False
    cutoff_hz: float | None = None

    @classmethod
    def from_state(cls, state: dict[str, Any]) -> Recipe:
        """Check and rebuild what `dataclasses.asdict` gave."""
        import msgspec

        try:
            recipe = msgspec.convert(state, cls)
        except msgspec.ValidationError as error:
            raise ValueError(f"its recipe is impossible: {error}") from None
        shares = recipe.least_seen, recipe.median_s, recipe.blur_s
        hertz = (value for value in (recipe.rate, recipe.cutoff_hz) if value is not None)
        if not (all(0 <= value <= 1 for value in shares) and all(1 <= value <= 1000 for value in hertz)):
            raise ValueError("its recipe has an impossible number")
        return recipe

    def describe(self) -> str:
        """The steps as a sentence for a paper's methods."""
        steps = [
            "jumps, swaps and gaps were repaired on the skeleton graph" * self.repair,
            "standing still at either end was left out" * (self.trim in ("idle", "settled")),
            f"positions were resampled to {self.rate:g} Hz" if self.rate else "",
            "remaining gaps were bridged by straight lines" * self.bridge,
            _UP.get(self.up, ""),
            _HEADING.get(self.heading, ""),
            "lengths were divided by the body's size" * self.scaled,
            f"a vector median ran over {self.median_s:g} s" * bool(self.median_s),
            f"a Gaussian filter of {self.blur_s:g} s was applied" * bool(self.blur_s),
            "each joint was smoothed according to its noise" * self.denoise,
            f"positions were low-passed at {self.cutoff_hz:g} Hz (second-order Butterworth, both ways)"
            if self.cutoff_hz
            else "",
        ]
        text = "; ".join(filter(None, steps)) or "positions were used as recorded"
        return f"{text[0].upper()}{text[1:]}."
