"""How the controls were recorded and measured, and whether a person's trials are of that kind."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product
from pathlib import PurePath
from typing import Any

from gftmocap.errors import MotionError
from gftmocap.gait.norm.trials import Trial
from gftmocap.wording import listed

_FACTS = ("format", "ground", "depth", "angles", "definition")


@dataclass(frozen=True)
class System:
    """For each of `Trial.system`'s facts, all that hold among the controls; and their range of `rates`."""

    facts: dict[str, list[str]]
    rates: tuple[float, float]

    @classmethod
    def of(cls, controls: Sequence[Trial]) -> System:
        """The controls' system. A MotionError refuses a mixture that no band can hold."""
        facts = {fact: sorted({trial.system[fact] for trial in controls}) for fact in controls[0].system}
        if len(facts["depth"]) > 1:
            flat = listed(trial.name for trial in controls if trial.system["depth"] == "2D")
            raise MotionError(f"{flat}: flat recordings cannot share a norm with 3D ones. Leave them out.")
        if len(facts["definition"]) > 1:
            raise MotionError(
                f"The controls have {' or '.join(facts['angles'])}. Choose one source with the option angles."
            )
        return cls(facts, (min(trial.rate for trial in controls), max(trial.rate for trial in controls)))

    @classmethod
    def from_state(cls, state: dict[str, Any]) -> System:
        """Check and rebuild a stored one."""
        facts = {fact: [str(state["facts"][fact][0]), *map(str, state["facts"][fact][1:])] for fact in _FACTS}
        lowest, highest = map(float, state["rates"])
        return cls(facts, (lowest, highest))

    def check(self, trials: Sequence[Trial]) -> list[str]:
        """Warnings on how these trials differ. A MotionError refuses those that cannot be compared."""
        for trial, (fact, words) in product(trials, (("depth", "depth"), ("definition", "angles"))):
            if trial.system[fact] not in self.facts[fact]:
                raise MotionError(
                    f"{trial.name}: the norm is from another kind of system: its recordings give "
                    f"{' or '.join(self.facts[words])}, and this one gives {trial.system[words]}. Build a "
                    "norm from controls who were recorded in the same way, or with angles that both can give "
                    "(gftmocap norm --angles markers, or trunk)."
                )
        others = {
            fact: listed((t.system[fact] for t in trials if t.system[fact] not in known), 2)
            for fact, known in self.facts.items()
        }
        differences = [
            f"these trials {verb} {others[fact]}, and the controls {listed(self.facts[fact])}"
            for fact, verb in (("format", "are"), ("ground", "use"))
            if others[fact]
        ]
        lowest, highest = self.rates
        if rates := listed(f"{t.rate:g}" for t in trials if not lowest / 2 <= t.rate <= 2 * highest):
            differences.append(f"these trials have {rates} frames a second, and the controls {highest:g}")
        lacking = listed((PurePath(trial.name).name for trial in trials if not trial.on_graph), 2)
        warnings = {
            "The norm may be from another kind of system, and then it does not apply: {}.": "; ".join(
                differences
            ),
            "Angles may be offset, as they were not calibrated alike: {}. --static gives a static trial.": (
                others["angles"]
                and f"these trials have {others['angles']}, and the controls {listed(self.facts['angles'])}"
            ),
            "Some of the controls' joints are missing in {}, which the spectrum needs.": lacking,
        }
        return [form.format(details) for form, details in warnings.items() if details]
