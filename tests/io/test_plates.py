import ezc3d
import numpy as np
import pytest

import gftmocap as gm

CORNERS_MM = np.array([[400, 600, 0], [0, 600, 0], [0, 0, 0], [400, 0, 0]], dtype=float)


def write(path, types, channels, analog):
    walk = gm.synthetic.walk(duration_s=1)
    file = ezc3d.c3d()
    for key, value in {"RATE": [100], "LABELS": walk.joints, "UNITS": ["mm"]}.items():
        file["parameters"]["POINT"][key]["value"] = value
    file["data"]["points"] = 1000 * walk.positions[..., [2, 0, 1]].T
    file["parameters"]["ANALOG"]["RATE"]["value"] = [500]
    file["parameters"]["ANALOG"]["LABELS"]["value"] = [f"channel{i}" for i in range(len(analog))]
    file["data"]["analogs"] = np.outer(analog, np.ones(5 * walk.n_frames))[None]
    for key, value in {"USED": [len(types)], "TYPE": types, "CHANNEL": np.array(channels).T}.items():
        file["parameters"]["FORCE_PLATFORM"][key]["value"] = value
    file.add_parameter("FORCE_PLATFORM", "CORNERS", np.dstack([CORNERS_MM.T] * len(types)))
    file.write(str(path))
    return gm.read(path)


def test_a_plate_that_is_unwired_or_unknown_is_named_and_costs_only_itself(tmp_path):
    channels = [[0] * 8, list(range(1, 9)), list(range(1, 9))]
    motion = write(tmp_path / "walk.c3d", [2, 3, 7], channels, [1, 2, 3, 4, 100, 110, 120, 130])
    assert set(motion.signals) == {"plate2_force", "plate2_corners"}
    force = motion.signals["plate2_force"]
    assert force.rate == 500
    assert force.values[0, 1] == pytest.approx(460)
    assert np.linalg.norm(force.values[0, ::2]) == pytest.approx(np.hypot(3, 7))
    assert np.ptp(motion.signals["plate2_corners"].values[0], axis=0).sum() == pytest.approx(1.0)
    notes = " ".join(motion.assumptions)
    assert "plate 1 was passed over: it is not wired" in notes
    assert "plate 3 was passed over: its type is 7" in notes


@pytest.mark.parametrize(
    "name",
    ["motonms/unipd_ior", "c3dorg/s03_pig", "c3dorg/s00_codamotion_wands", "btk/helenhayes_gait"],
    ids=["type 1", "type 2, DEC integers", "type 3", "type 4"],
)
def test_forces_are_those_that_ezc3d_extracts(corpus, name):
    path = corpus / "c3d" / f"{name}.c3d"
    theirs = ezc3d.c3d(str(path), extract_forceplat_data=True)["data"]["platform"][0]["force"]
    ours = gm.read(path).signals["plate1_force"].values
    np.testing.assert_allclose(np.linalg.norm(ours, axis=1), np.linalg.norm(theirs, axis=0), atol=0.01)
