import csv
import errno
import io
import os
import subprocess
import sys
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import gftmocap as gm
from gftmocap.archive import read_archive, write_archive
from gftmocap.files import atomic_path, results_folder, write_table


def visible(folder):
    return {p.name: p.read_text() for p in folder.iterdir() if p.name != ".gftmocap-results"}


def run(folder, error=None, **contents):
    with results_folder(folder) as staged:
        for name, text in contents.items():
            (staged / name).write_text(text)
        if error:
            raise error


def test_a_new_run_replaces_the_last_one_and_keeps_the_users_files(tmp_path):
    run(tmp_path, a="1", b="1", c="1")
    (tmp_path / "mine").write_text("keep")
    (tmp_path / "c").write_text("edited")
    run(tmp_path, a="2")
    assert visible(tmp_path) == {"a": "2", "c": "edited", "mine": "keep"}


def test_another_commands_results_stay(tmp_path):
    with results_folder(tmp_path, "train") as staged:
        (staged / "model").write_text("dear")
    run(tmp_path, a="1")
    run(tmp_path, b="2")
    with pytest.raises(gm.MotionError, match="replace model, last written by a run of train"):
        run(tmp_path, model="cheap")
    assert visible(tmp_path) == {"model": "dear", "b": "2"}


def test_a_failed_run_leaves_no_new_folder(tmp_path):
    with pytest.raises(KeyError):
        run(tmp_path / "new", KeyError(), a="1")
    assert list(tmp_path.iterdir()) == []


def test_a_result_never_overwrites_a_users_file(tmp_path):
    (tmp_path / "a").write_text("keep")
    with pytest.raises(gm.MotionError, match="would replace a,"):
        run(tmp_path, a="1", b="1")
    assert visible(tmp_path) == {"a": "keep"}
    with pytest.raises(gm.MotionError, match="is a file"):
        run(tmp_path / "a")


@pytest.mark.parametrize("error", [KeyboardInterrupt(), OSError(errno.ENOSPC, "No space left on device")])
def test_an_interrupted_run_leaves_earlier_results_whole(tmp_path, error):
    run(tmp_path, a="1", b="1")
    with pytest.raises(type(error)):
        run(tmp_path, error, a="2")

    def write_half():
        with atomic_path(tmp_path / "b") as scratch:
            scratch.write_text("half")
            raise error

    with pytest.raises(type(error)):
        write_half()
    assert visible(tmp_path) == {"a": "1", "b": "1"}


@pytest.mark.skipif(sys.platform == "win32", reason="needs a limit on file sizes")
@pytest.mark.parametrize("name", ["walk.csv", "walk.npz", "plot.png"])
def test_a_write_that_finds_no_room_names_its_file(tmp_path, name):
    import resource

    walk, limits = gm.synthetic.walk(noise_m=0.001), resource.getrlimit(resource.RLIMIT_FSIZE)
    figure = gm.plots.plot_spectrum(gm.energy_spectrum(walk)) if name == "plot.png" else None

    def write():
        with results_folder(tmp_path / "out") as staged:
            resource.setrlimit(resource.RLIMIT_FSIZE, (5000, limits[1]))
            try:
                gm.plots.save_figure(figure, staged / name) if figure else gm.write(walk, staged / name)
            finally:
                resource.setrlimit(resource.RLIMIT_FSIZE, limits)

    with pytest.raises(OSError, match="too large") as failure:
        write()
    assert failure.value.filename == str(tmp_path / "out" / name)
    assert list(tmp_path.iterdir()) == []


def test_a_killed_runs_folder_is_removed_but_never_a_live_runs_or_a_users(tmp_path):
    code = "import sys; from gftmocap.files import results_folder\n"
    code += "with results_folder(sys.argv[1]) as f: (f / 'half').touch(); print(flush=True); input()"
    mine = [tmp_path / ".gftmocap-settings" / "notes", tmp_path / ".gftmocap-mine" / "results"]
    for folder in mine:
        folder.mkdir(parents=True)
        os.utime(folder, (0, 0))
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", code, tmp_path], **pipes) as other:
        other.stdout.readline()
        (half,) = tmp_path.rglob("half")
        for part in half.parents[1].rglob("*"):
            os.utime(part, (0, 0))
        run(tmp_path, a="1")
        assert half.exists()
        half.touch()
        other.kill()
    run(tmp_path, a="2")
    assert {path for path in tmp_path.iterdir() if path.is_dir()} == {folder.parent for folder in mine}


def test_another_machines_folder_is_removed_only_after_a_day(tmp_path):
    (theirs := tmp_path / ".gftmocap-0123abcd" / "results").mkdir(parents=True)
    (theirs.parent / "owner").write_text("gftmocap on another machine")
    run(tmp_path, a="1")
    assert theirs.exists()
    for part in theirs.parent.iterdir():
        os.utime(part, (0, 0))
    run(tmp_path, a="1")
    assert not theirs.parent.exists()


def test_results_are_staged_in_no_private_folder_and_keep_the_permissions_that_they_had(tmp_path):
    (tmp_path / "usual").mkdir()
    with atomic_path(tmp_path / "a") as scratch:
        scratch.write_text("1")
        modes = {folder.stat().st_mode for folder in scratch.parents if tmp_path in folder.parents}
    assert modes == {(tmp_path / "usual").stat().st_mode}
    (tmp_path / "a").chmod(0o600)
    before = (tmp_path / "a").stat().st_mode
    write_table(pd.DataFrame({"x": [1]}), tmp_path / "a")
    assert (tmp_path / "a").stat().st_mode == before


def test_text_stays_text_in_a_table(tmp_path):
    table = pd.DataFrame({"=name": ["=1+1", "Zoë", Path("@x")], "value": [-1.5, np.nan, 2]})
    write_table(table, tmp_path / "tå.csv")
    rows = list(csv.reader(io.StringIO((tmp_path / "tå.csv").read_text(encoding="utf-8-sig"))))
    assert rows == [["'=name", "value"], ["'=1+1", "-1.5"], ["Zoë", ""], ["'@x", "2"]]


def test_an_archive_reads_back_the_same(tmp_path):
    matrix = np.asfortranarray(np.arange(6.0).reshape(2, 3))
    write_archive(
        tmp_path / "x", "thing", 1, {"a": [matrix, np.array(["é"])], "b": np.float32(2), "c": np.inf}
    )
    version, state = read_archive(tmp_path / "x", "thing", 1)
    np.testing.assert_array_equal(state["a"][0], matrix)
    assert (version, state["a"][1][0], state["b"], state["c"]) == (1, "é", 2, np.inf)


def test_objects_are_never_stored_or_loaded(tmp_path):
    with pytest.raises(gm.MotionError, match="cannot store"):
        write_archive(tmp_path / "x", "thing", 1, {"a": np.array([{}])})
    np.savez(tmp_path / "y.npz", header=np.array([{}]))
    with pytest.raises(gm.MotionError, match="not a gftmocap thing"):
        read_archive(tmp_path / "y.npz", "thing", 1)
    assert not (tmp_path / "x").exists()


def test_foreign_newer_and_absent_models_are_refused(tmp_path):
    write_archive(tmp_path / "other", "recording", 1, {})
    write_archive(tmp_path / "newer", "model", 99, {})
    write_archive(tmp_path / "odd", "model", 1, {"estimator": "Popen"})
    causes = {
        "other": "not a model",
        "newer": "Upgrade",
        "odd": "damaged",
        "none": "no such file",
        "": "folder",
    }
    for name, cause in causes.items():
        with pytest.raises(gm.MotionError, match=cause):
            gm.load(tmp_path / name)
    with pytest.raises(TypeError, match="not dict"):
        gm.save({}, tmp_path / "x")


def test_a_damaged_archive_is_refused_or_unchanged(tmp_path):
    path = tmp_path / "x"
    write_archive(path, "thing", 1, {"a": np.arange(20.0)})
    whole = path.read_bytes()
    for at in range(0, len(whole), 3):
        for data in (whole[:at], whole[:at] + bytes([whole[at] ^ 0x55]) + whole[at + 1 :]):
            path.write_bytes(data)
            try:
                state = read_archive(path, "thing", 1)[1]
            except gm.MotionError:
                continue
            np.testing.assert_array_equal(state["a"], np.arange(20.0))


def test_an_archive_past_the_limit_is_refused_before_it_is_read(tmp_path, monkeypatch):
    monkeypatch.setattr("gftmocap.archive.MAX_BYTES", 1000)
    with zipfile.ZipFile(tmp_path / "x", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("header.npy", bytes(2000))
    with pytest.raises(gm.MotionError, match="limit"):
        read_archive(tmp_path / "x", "thing", 1)
    with pytest.raises(gm.MotionError, match="too large"):
        write_archive(tmp_path / "y", "thing", 1, {"a": np.zeros(200)})
