"""Runs the examples in the package's docstrings, each in an empty folder with `gm`, `np` and `pd` at hand."""

import pytest


def pytest_ignore_collect(collection_path, config):
    """Collecting a module imports it, so pass over those of the package that have no example."""
    if collection_path.suffix == ".py" and collection_path.is_relative_to(config.rootpath / "gftmocap"):
        return b">>>" not in collection_path.read_bytes() or None
    return None


@pytest.fixture(autouse=True)
def _example_setting(request):
    if not isinstance(request.node, pytest.DoctestItem):
        yield
        return
    import matplotlib.pyplot as plt
    import numpy as np
    import pandas as pd

    import gftmocap as gm

    request.getfixturevalue("doctest_namespace").update(gm=gm, np=np, pd=pd)
    request.getfixturevalue("monkeypatch").chdir(request.getfixturevalue("tmp_path"))
    yield
    plt.close("all")
