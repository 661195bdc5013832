"""Comparing features under the same matcher and classifier."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from pathlib import Path

import pandas as pd
from sklearn.base import clone

from gftmocap.features.views import DEFAULT_FEATURES, FEATURES
from gftmocap.learning.evaluation import Evaluation
from gftmocap.recognition.classifying.paper_method import PAPER
from gftmocap.recognition.recognizer import ActionRecognizer
from gftmocap.spectral import GRAPH_NAMES

_COMPARED = ("default", "angles", "distances", "positions", *GRAPH_NAMES[:3], "pca")


def with_features(recognizer: ActionRecognizer, name: str) -> ActionRecognizer:
    """A copy of a recogniser with other features.

    The name is "default", one of `features.FEATURES`, several joined by "+", or a graph's name or file for
    its Fourier features alone. Only the default also compares the limbs, which would hide the differences.
    """
    parts, model = tuple(name.lower().split("+")), clone(recognizer)
    if parts == ("default",):
        model.set_params(features=DEFAULT_FEATURES, limbs=True)
    elif model.preset == PAPER:
        raise ValueError(f"The preset {PAPER} has features of its own. Choose features without it.")
    elif parts[0] in FEATURES:
        model.set_params(features=parts, limbs=False)
    elif name.lower() in GRAPH_NAMES or Path(name).is_file():
        model.set_params(features="fourier", graph=name, limbs=False)
    else:
        raise ValueError(
            f"No features are called {name!r}. Choose from {', '.join(_COMPARED)}, or a graph file."
        )
    return model  # type: ignore[no-any-return]


def feature_variants(
    recognizer: ActionRecognizer, names: Sequence[str] = ("all",)
) -> dict[str, ActionRecognizer]:
    """`with_features` by name. "all" is the default, angles, distances, positions, Kao's graphs and PCA."""
    listed = (name for asked in names for name in (_COMPARED if asked.lower() == "all" else [asked]))
    return {name: with_features(recognizer, name) for name in listed}


def comparison_table(evaluations: Mapping[str, Evaluation]) -> pd.DataFrame:
    """The summaries of several evaluations, a row each, with their names in the column `features`."""
    return pd.DataFrame([{"features": name} | result.summary for name, result in evaluations.items()])
