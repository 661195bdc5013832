from .evaluation import Evaluation as Evaluation
from .evaluation import subject_interval as subject_interval
from .splits import subject_splits as subject_splits
