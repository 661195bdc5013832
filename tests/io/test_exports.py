"""Other programs' text exports, with their events."""

import numpy as np
import pytest

import gftmocap as gm
from tests.io.laboratory import error, nexus_csv, qualisys_tsv, skin_markers, walker, z_up_mm
from tests.io.layouts import saved

BODY = walker()
STORED = z_up_mm(skin_markers(BODY, medial=True))
EVENTS = ((0.3, "left", "strike"), (0.7, "right", "off"))
IN_NEXUS = [("Ana", "Left", "Foot Strike", 2.3), ("Ana", "Right", "Foot Off", 2.7)]
IN_QUALISYS = [("LHS", 2.3), ("Right Toe Off", 2.7)]
EXPORTS = {
    "Nexus": nexus_csv(STORED, IN_NEXUS),
    "Nexus, events last": nexus_csv(STORED, IN_NEXUS, events_last=True),
    "Nexus, many events": nexus_csv(STORED, 300 * IN_NEXUS),
    "Qualisys": qualisys_tsv(STORED, IN_QUALISYS),
    "Qualisys, frames only": qualisys_tsv(STORED, IN_QUALISYS, clock=["Frame"]),
    "Qualisys, many events": qualisys_tsv(STORED, 600 * IN_QUALISYS),
}


@pytest.fixture
def read(tmp_path):
    return lambda text, **options: gm.read(saved(tmp_path, "walk.txt", text), **options)


@pytest.mark.parametrize("export", EXPORTS)
@pytest.mark.parametrize("european", [False, True])
def test_events_are_on_the_clock_of_the_rows(read, export, european):
    text = EXPORTS[export]
    motion = read(text.replace(",", ";").replace(".", ",") if european else text)
    assert (motion.annotations, motion.rate) == (EVENTS, 50)
    assert error(motion, BODY, ["left_knee", "right_ankle"]) < 1e-9
    assert [note for note in motion.assumptions if "up axis" not in note] == []


def test_each_person_has_their_own_events(read):
    both = {f"{name}:{label}": path for name in ("Ana", "Bo") for label, path in STORED.items()}
    text = nexus_csv(both, [*IN_NEXUS, ("Bo", "Left", "Foot Off", 2.5)])
    assert read(text).annotations == EVENTS
    assert read(text, person="Bo").annotations == ((0.5, "left", "off"),)


def test_events_that_are_left_out_are_noted_and_unknown_ones_can_be_named(read):
    text = qualisys_tsv(STORED, [("Trigger", 2.0), ("Links auf", 2.3), ("RTO", 2.7), ("RHS", 1.0)])
    motion = read(text)
    assert motion.annotations == EVENTS[1:]
    assert '"Trigger", "Links auf" were passed over' in motion.assumptions[0]
    assert "1 of 2 events lie outside" in motion.assumptions[1]
    assert read(text, markers={"left_strike": "Links auf"}).annotations == EVENTS


def test_rows_with_no_clock_take_events_only_if_they_can_be_the_whole_capture(read):
    whole = read(qualisys_tsv(STORED, [("LHS", 0.3)], first=1, clock=[]))
    assert whole.annotations == EVENTS[:1]
    assert "timed from the first row" in whole.assumptions[0]
    part = read(qualisys_tsv(STORED, [("LHS", 0.9), ("RHS", 1.5)], first=31, clock=[]))
    assert part.annotations == ()
    assert "events were passed over" in part.assumptions[0]


@pytest.mark.parametrize(
    ("export", "old", "new", "message"),
    [
        ("Nexus", "Strike,2.3", "Strike,soon", "line 4 has 'soon'"),
        ("Nexus", "Strike,2.3", "Strike,", "event on line 4 has no time"),
        ("Nexus", "Subject,Context,Name", "Who,Where,What", "lacks the heading"),
        ("Qualisys", "\t2.70000", "", "event on line 5 has no time"),
        ("Qualisys", "\n102\t2.02", "\n102\tlate", "line 9 has 'late'"),
    ],
)
def test_a_fault_is_named_by_its_line(read, export, old, new, message):
    with pytest.raises(gm.MotionError, match=message):
        read(EXPORTS[export].replace(old, new))


def test_the_exports_of_a_real_walk_read_as_its_c3d_file_does(corpus):
    twin = corpus / "c3d/gaitalytics/hbm2_treadmill.c3d"
    files = [corpus / "exports/built" / name for name in ("hbm_nexus_events.csv", "hbm_qualisys_events.tsv")]
    nexus, qualisys = map(gm.read, files)
    assert len(nexus.annotations) == 43
    assert nexus.annotations == gm.read(twin).annotations
    assert qualisys.annotations == ((1.0, "left", "strike"), (1.55, "right", "strike"))
    for file in files:
        ours = gm.read(file, own_points=True)
        theirs = gm.read(twin, own_points=True).select(ours.joints)
        assert ours.rate == theirs.rate
        np.testing.assert_allclose(ours.positions, theirs.positions, atol=1e-7)
