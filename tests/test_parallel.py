import itertools
import os
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from types import SimpleNamespace

import pytest

import gftmocap as gm
from gftmocap.parallel import _visits


@pytest.mark.parametrize("kind", ["processes", "cluster"])
def test_reused_workers_follow_the_callers_folder(tmp_path, monkeypatch, request, kind):
    how = (
        {"jobs": 2}
        if kind == "processes"
        else {"scheduler": request.getfixturevalue("cluster").scheduler_address}
    )
    with gm.parallel.workers(**how):
        for rate in (30, 40):
            for seconds in (1, 2):
                walk = gm.synthetic.walk(rate=rate, duration_s=seconds)
                gm.write(walk, tmp_path / str(rate) / "trials" / f"{seconds}.npz")
            monkeypatch.chdir(tmp_path / str(rate))
            assert [motion.rate for motion in gm.read_many("trials").motions] == [rate, rate]
            gm.io.convert("trials", "out")
            assert sorted(path.name for path in Path("out").iterdir()) == ["1.csv", "2.csv"]


def test_a_workers_threads_serve_one_folder_at_a_time_and_go_back(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in "ab":
        (tmp_path / name / f"in {name}").mkdir(parents=True)

    def look(name):
        with _visits.to(str(tmp_path / name)):
            time.sleep(0.002)
            return os.listdir()  # noqa: PTH208

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(look, ["a", "b", "absent"] * 5)) == [["in a"], ["in b"], []] * 5
    assert Path.cwd() == tmp_path


def test_processes_start_on_demand_only_when_the_rest_of_a_loop_pays_for_them(monkeypatch):
    def process(item):
        return item, os.getpid()

    with gm.parallel.workers(jobs=None):
        assert {pid for _, pid in gm.parallel.parallel_map(process, range(50))} == {os.getpid()}
        clock = itertools.count()
        monkeypatch.setattr("gftmocap.parallel.time", SimpleNamespace(thread_time=lambda: next(clock)))
        monkeypatch.setattr("joblib.cpu_count", lambda: 2)
        items, pids = zip(*gm.parallel.parallel_map(process, range(50)), strict=True)
    assert items == tuple(range(50))
    assert set(pids[:2]) == {os.getpid()}
    assert os.getpid() not in pids[2:]
    assert {pid for _, pid in gm.parallel.parallel_map(process, range(50))} == {os.getpid()}
