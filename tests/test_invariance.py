"""Real recordings, changed in ways that must not matter, through every analysis.

These are the checks of benchmarks/validate_invariance.py on few recordings; the bars allow for chance.
"""

import pandas as pd
import pytest

from benchmarks import validate_invariance as suite

SMALL = {
    "spectra": {"count": 4},
    "gait": {"count": 4},
    "norms": {"count": 4},
    "recognition": {"count": 20, "sets": ["ui_prmd"]},
    "verdicts": {"count": 20, "sets": ["ui_prmd"], "labels": slice(6, 7)},
    "scores": {"count": 12, "labels": slice(0, 1)},
    "assessments": {"count": 20, "sets": ["ui_prmd"], "labels": slice(6, 7)},
}


def test_every_part_of_the_suite_runs_here():
    assert set(SMALL) == set(suite.PARTS)


@pytest.mark.parametrize("part", SMALL)
def test_what_must_not_matter_does_not(corpus, part):
    kept = pd.concat(map(suite.kept_shares, suite.PARTS[part](**SMALL[part])))
    assert kept.mean(axis=None) >= 0.97, kept.to_string()
    assert kept.mean().min() >= 0.8, kept.to_string()
