"""How the controls were recorded and measured, and whether a person's trials are of that kind."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from gftmocap.errors import MotionError
from gftmocap.gait.norm.trials import Trial
from gftmocap.wording import listed

# What may differ with a warning, and how to say it.
_FACTS = {"format": "were read from {}", "ground": "walk on {}", "angles": "have {}"}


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
        facts = {
            fact: [str(state["facts"][fact][0]), *map(str, state["facts"][fact][1:])]
            for fact in (*_FACTS, "depth", "definition")
        }
        lowest, highest = map(float, state["rates"])
        return cls(facts, (lowest, highest))

    def check(self, trials: Sequence[Trial]) -> list[str]:
        """Warnings on how these trials differ. A MotionError refuses those that cannot be compared."""
        for trial in trials:
            for fact, words in (("depth", "depth"), ("definition", "angles")):
                if trial.system[fact] not in self.facts[fact]:
                    raise MotionError(
                        f"{trial.name}: the norm is from another kind of system: its recordings give "
                        f"{listed(self.facts[words])}, and this one gives {trial.system[words]}. Build a norm "
                        "from controls who were recorded in the same way, or with angles that both can give."
                    )
        differences = [
            f"these trials {words.format(listed(others))}, and the controls {words.format(listed(self.facts[fact]))}"
            for fact, words in _FACTS.items()
            if (
                others := [
                    trial.system[fact] for trial in trials if trial.system[fact] not in self.facts[fact]
                ]
            )
        ]
        lowest, highest = self.rates
        if rates := [f"{trial.rate:g}" for trial in trials if not lowest / 2 <= trial.rate <= 2 * highest]:
            theirs = listed(f"{rate:g}" for rate in self.rates)
            differences.append(
                f"these trials have {listed(rates)} frames a second, and the controls {theirs}"
            )
        warnings = []
        if differences:
            warnings.append(
                f"The norm may be from another kind of system, and then it does not apply: {'; '.join(differences)}."
            )
        if lacking := [trial.name for trial in trials if not trial.on_graph]:
            warnings.append(
                f"{listed(lacking)}: some of the controls' joints are missing, so the spectrum and the whole "
                "body's asymmetry are left out."
            )
        return warnings
