"""The names of `gftmocap.learning` that a user of the recogniser needs."""

from gftmocap.learning.evaluation import Evaluation, subject_interval
from gftmocap.learning.splits import subject_splits

__all__ = ["Evaluation", "subject_interval", "subject_splits"]
