from pathlib import Path

import numpy as np
import pytest

import gftmocap as gm
from tests.io.laboratory import skin_markers, walker, write_c3d, z_up_mm

STORED = z_up_mm(skin_markers(walker()))


@pytest.fixture
def walk(tmp_path):
    return write_c3d(tmp_path / "walk é.c3d", STORED, parameters={"POINT:UNITS": None})


@pytest.mark.parametrize("kind", ["csv", "trc", "npz"])
def test_converts_into_a_folder(cli, walk, kind):
    run = cli("convert", walk, "--to", kind, "--json")
    assert run.json == [{"path": str(walk), "output": str(Path("gftmocap-convert", f"walk é.{kind}"))}]
    assert "mm was assumed" in run.err
    np.testing.assert_allclose(gm.read(run.json[0]["output"]).positions, gm.read(walk).positions, atol=1e-9)


def test_converts_to_one_file_with_its_own_points(cli, walk):
    assert cli("convert", walk, "-o", "markers.trc", "--own-points").status == 0
    assert gm.read("markers.trc").joints == tuple(STORED)


def test_a_bad_file_does_not_stop_the_rest_and_names_stay_distinct(cli, tmp_path, walk):
    for name in ("in/a/walk.c3d", "in/b/WALK.c3d", "in/b/run.c3d", "in/bad.c3d"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_bytes(walk.read_bytes()[: 900 if "bad" in name else None])
    gm.write(walker(), tmp_path / "in/b/run.trc")
    run = cli("convert", "in", "-o", "out")
    assert run.status == 2
    assert "bad.c3d: is cut off" in run.err
    written = {path.name for path in Path("out").iterdir()}
    assert written == {"a_walk.csv", "b_WALK.csv", "b_run_c3d.csv", "b_run_trc.csv"}


def test_nothing_is_lost(cli, walk):
    assert cli("convert", walk, "-o", "walk.csv").status == 0
    assert cli("convert", walk, "-o", "walk.csv").status == 0
    before = Path("walk.csv").read_bytes()
    assert "--overwrite" in cli("convert", walk, "-o", "walk.csv", "--rate", 99).err
    assert "one of the inputs" in cli("convert", "walk.csv", "-o", ".", "--overwrite", "--rate", 99).err
    assert Path("walk.csv").read_bytes() == before
    assert cli("convert", walk, "-o", "walk.csv", "--rate", 99, "--overwrite").status == 0
    assert gm.read("walk.csv").rate == 99


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--to", "bvh"], "Choose from csv, trc, npz"),
        (["--to", "trc", "-o", "walk.csv"], "only one recording, as csv"),
        (["other.c3d", "-o", "walk.csv"], "only one recording"),
        (["-o", "walk é.c3d"], "is a file"),
    ],
)
def test_refusals(cli, walk, arguments, message):
    run = cli("convert", walk, *arguments)
    assert run.status == 2
    assert message in run.err


@pytest.mark.parametrize("where", [[], ["-o", "."], ["--to", "trc"], ["--to", "npz", "-o", "a"]])
def test_a_converted_folder_counts_each_recording_once(cli, tmp_path, where):
    originals = [Path("a", "walk.c3d"), Path("b", "walk.c3d"), Path("run.c3d")]
    for index, path in enumerate(originals):
        path.parent.mkdir(exist_ok=True)
        write_c3d(path, {label: points[index:] for label, points in STORED.items()})
    for _ in range(2):
        assert len(cli("convert", ".", *where, "--json").json) == 3
    run = cli("spectrum", ".", "--json")
    assert sorted(Path(row["path"]) for row in run.json["summary"]) == originals
    assert "Passed over copies" in run.err


def test_converted_files_count_on_their_own_or_when_named_or_changed(cli, walk):
    for kind in ("csv", "trc"):
        cli("convert", walk, "--to", kind, "-o", "out")
    assert len(gm.io.find_recordings("out")) == 1
    named = cli("spectrum", walk, "out/walk é.csv", "--json")
    assert (len(named.json["summary"]), "count again" in named.err) == (2, True)
    gm.write(gm.read(walk).crop(0.5), "out/walk é.npz")
    assert len(gm.io.find_recordings(".")) == 2
