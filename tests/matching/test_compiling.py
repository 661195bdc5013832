"""One small kernel in fresh processes, from a copy of the package that cannot be written to."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import gftmocap
from gftmocap.matching.compiling import kernel

SCRIPT = """
import numpy as np
from gftmocap.matching.programme import time_steps
out = np.zeros((1, 2), np.float32)
time_steps(np.array([2.0, 5.0]), 0, out)
assert out[0, 1] == 3
"""


@pytest.fixture
def run(tmp_path):
    package = tmp_path / "gftmocap"
    shutil.copytree(Path(gftmocap.__file__).parent, package, ignore=shutil.ignore_patterns("__pycache__"))
    (package / "matching" / "__pycache__").touch()  # unlike a permission, a file in the way stops root too
    homes = dict.fromkeys(("HOME", "XDG_CACHE_HOME"), str(tmp_path / "home"))
    environment = {name: value for name, value in os.environ.items() if name != "NUMBA_CACHE_DIR"} | homes
    command = [sys.executable, "-c", SCRIPT]
    return lambda: (
        subprocess.run(
            command, cwd=tmp_path, env=environment, capture_output=True, text=True, check=True
        ).stderr
    )


def test_a_read_only_install_compiles_once_and_again_when_any_source_changes(run, tmp_path):
    assert run().count("kept for next time") == 1
    assert run() == ""
    with (tmp_path / "gftmocap/matching/lanes.py").open("a") as source:
        source.write("# a newer version\n")
    assert "Compiling" in run()


@pytest.mark.parametrize("ending", ["nbi", "nbc"])
def test_a_cut_off_cache_is_compiled_again_and_kept(tmp_path, monkeypatch, ending):
    monkeypatch.setattr("numba.config.CACHE_DIR", str(tmp_path))

    def loaded():
        def double(x):
            return 2 * x

        compiled = kernel(double)
        assert compiled(4) == 8
        return bool(compiled.stats.cache_hits)

    assert not loaded()
    (file,) = tmp_path.rglob(f"*.{ending}")
    for share in (0.5, 0):
        file.write_bytes(file.read_bytes()[: int(share * file.stat().st_size)])
        assert [loaded(), loaded()] == [False, True]


@pytest.mark.skipif(sys.platform == "win32", reason="the cache folder there is not set by the environment")
def test_it_runs_with_nowhere_to_cache_and_says_what_to_do(run, tmp_path):
    (tmp_path / "home").touch()
    assert "NUMBA_CACHE_DIR" in run()
