import pytest

import gftmocap as gm


@pytest.fixture(scope="session")
def cohort():
    return gm.synthetic.exercise_cohort(n_subjects=4, n_trials=1, diversity=0.5)


@pytest.fixture(scope="session")
def strangers():
    return gm.synthetic.exercise_cohort(n_subjects=2, n_trials=1, diversity=0.5, random_state=7)


@pytest.fixture(scope="session")
def trained(cohort):
    motions, table = cohort
    return gm.ActionRecognizer().fit(motions, table["label"], groups=table["subject"])
