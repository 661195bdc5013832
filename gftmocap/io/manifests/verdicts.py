"""The words for correct and wrong, in manifests and for estimators alike."""

from __future__ import annotations

import re

from gftmocap.io.manifests.sheet import folded

# A spreadsheet saves its booleans in its own language.
_CORRECT = "1 +1 yes y true correct right good wahr vrai verdadero verdadeiro vero waar prawda pravda истина"
_WRONG = "0 -1 no n false incorrect wrong bad falsch faux falso onwaar fałsz nepravda ложь"
_VERDICTS = dict.fromkeys(_CORRECT.split(), True) | dict.fromkeys(_WRONG.split(), False)


def verdict(value: object) -> bool | None:
    """True for a word or number that means correct, False for one that means wrong, and else None."""
    return _VERDICTS.get(re.sub(r"[.,]0+$", "", folded(str(value)).replace("−", "-")))
