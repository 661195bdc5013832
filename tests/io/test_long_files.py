"""A long table is read from the disk by pandas, and must come out as its whole text would."""

import numpy as np
import pandas as pd
import pytest

import gftmocap as gm
from gftmocap.io.tabular import long_files
from tests.io.exporters import LAYOUTS
from tests.io.laboratory import walker
from tests.io.layouts import saved
from tests.io.test_exports import EXPORTS

BODY = walker()
MIDDLE = 25


def outcome(path, **options):
    try:
        motion = gm.read(path, **options)
    except gm.MotionError as error:
        return str(error)
    return motion.positions.round(10), motion.joints, motion.rate, motion.annotations, motion.assumptions


@pytest.fixture
def compare(tmp_path, monkeypatch):
    """Asserts the same outcome both ways, and tells whether pandas read the rows."""

    def both_ways(text, **options):
        path, tables, read_csv = saved(tmp_path, "walk.txt", text), [], pd.read_csv
        expected = outcome(path, **options)
        monkeypatch.setattr(long_files, "LONG_BYTES", 0)
        monkeypatch.setattr(long_files, "_HEAD_LINES", 12)
        monkeypatch.setattr(long_files, "_TAIL_BYTES", 5000)
        monkeypatch.setattr(pd, "read_csv", lambda *a, **k: tables.append(read_csv(*a, **k)) or tables[-1])
        np.testing.assert_equal(outcome(path, **options), expected)
        return bool(tables)

    return both_ways


@pytest.mark.parametrize("name", [name for name in LAYOUTS if name.endswith((".csv", ".tsv"))])
def test_each_layout_reads_the_same(compare, name):
    compare(LAYOUTS[name].content(BODY), **LAYOUTS[name].options)


@pytest.mark.parametrize("name", EXPORTS)
def test_each_export_with_events_reads_the_same(compare, name):
    compare(EXPORTS[name])


@pytest.mark.parametrize("kind", ["csv", "trc"])
@pytest.mark.parametrize("spelling", ["plain", "windows", "european"])
def test_ordinary_tables_take_the_quick_way(compare, tmp_path, kind, spelling):
    text = gm.write(BODY, tmp_path / f"written.{kind}").read_text()
    european = text.replace(",", ";").replace(".", ",")
    assert compare({"plain": text, "windows": text.replace("\n", "\r\n"), "european": european}[spelling])


@pytest.mark.parametrize("kind", ["csv", "trc"])
@pytest.mark.parametrize(
    "change",
    [
        lambda cells: cells[:3] + cells[4:],
        lambda cells: cells[:-3],
        lambda cells: [*cells, "1", "2", "3"],
        lambda cells: [""] * len(cells),
        lambda cells: [],
        *(
            lambda cells, word=word: [*cells[:5], word, *cells[6:]]
            for word in ("", "NaN", "#NV", "1.#IND", "inf", "1e300", "soon", "−0.5", '"1"', "1_0")
        ),
    ],
)
def test_an_odd_row_in_the_middle_has_the_same_outcome(compare, tmp_path, kind, change):
    lines = gm.write(BODY, tmp_path / f"written.{kind}").read_text().split("\n")
    mark = "," if kind == "csv" else "\t"
    lines[MIDDLE] = mark.join(change(lines[MIDDLE].split(mark)))
    compare("\n".join(lines))


@pytest.mark.parametrize("kind", ["csv", "trc"])
@pytest.mark.parametrize("cut", [1, 4, 100])
def test_a_cut_off_file_has_the_same_outcome(compare, tmp_path, kind, cut):
    compare(gm.write(BODY, tmp_path / f"written.{kind}").read_text()[:-cut])
