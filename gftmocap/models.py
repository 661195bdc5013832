"""Saving and loading fitted estimators."""

from __future__ import annotations

from importlib import import_module
from typing import Any, Protocol

from gftmocap.archive import read_archive, write_archive
from gftmocap.errors import MotionError
from gftmocap.files import PathLike

FORMAT_VERSION = 2

_PACKAGES = {
    "ActionRecognizer": "recognition",
    "QualityClassifier": "quality",
    "QualityScorer": "quality",
    "GaitNorm": "gait",
}


class Storable(Protocol):
    """An estimator that `save` takes. Its class has `from_state(state)`, which checks and rebuilds it."""

    def to_state(self) -> dict[str, Any]:
        """Parameters and all that was learned, as dicts, lists, JSON scalars and arrays."""


def save(estimator: Storable, path: PathLike) -> None:
    """Write a fitted ActionRecognizer, QualityClassifier, QualityScorer or GaitNorm to one file, atomically.

    The file holds arrays and JSON only, so loading it runs no code. It includes the training recordings as
    they were prepared, from which `refit` learns again.

    Args:
        estimator: The fitted model.
        path: The file, usually ending in `.npz`. One that exists is replaced.

    Examples:
        >>> gm.save(gm.ActionRecognizer().fit([gm.synthetic.exercise("curl")], ["curl"]), "model.npz")
    """
    name = type(estimator).__name__
    if name not in _PACKAGES:
        raise TypeError(f"save takes one of {', '.join(_PACKAGES)}, not {name}.")
    write_archive(path, "model", FORMAT_VERSION, {"estimator": name, "state": estimator.to_state()})


def load(path: PathLike) -> Any:
    """Read an estimator that `save` wrote. A damaged, foreign or newer file raises a MotionError.

    Args:
        path: The model's file, of this release or an earlier one.

    Examples:
        >>> gm.save(gm.ActionRecognizer().fit([gm.synthetic.exercise("curl")], ["curl"]), "model.npz")
        >>> gm.load("model.npz").classes_.tolist()
        ['curl']
    """
    version, stored = read_archive(path, "model", FORMAT_VERSION)
    try:
        name, state = stored["estimator"], stored["state"]
        if version == 1:
            from gftmocap.version1 import upgraded

            state = upgraded(name, state)
        return getattr(import_module(f"gftmocap.{_PACKAGES[name]}"), name).from_state(state)
    except (AttributeError, LookupError, TypeError, ValueError) as error:
        raise MotionError(f"{path}: the model in it is damaged ({type(error).__name__}: {error}).") from error
