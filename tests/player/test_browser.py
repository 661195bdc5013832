"""The player in headless Chromium. `show` fails a test on any console message or request."""

import re

import networkx as nx
import numpy as np
import pytest

import gftmocap as gm

MARKUP = '</script><img src=x onerror="alert(1)"><!--&amp;'


def distances(pose):
    return np.linalg.norm(pose[:, None] - pose, axis=-1)


def test_it_draws_plays_scrubs_and_steps(show, walk):
    shown = show(gm.view(walk).html())
    page, first = shown.page, shown.picture()
    blue = shown.run(
        """player.canvas.getContext("2d").getImageData(0, 0, player.canvas.width, player.canvas.height)
            .data.filter((red, i, all) => i % 4 === 0 && all[i + 2] > red + 100 && all[i + 3] > 250).length"""
    )
    assert blue > 1000  # the left arm and leg

    page.get_by_role("button", name="Play").click()
    page.wait_for_function("() => document.querySelector('.scrubber').value > 10")
    page.keyboard.press("Space")
    assert shown.time() == shown.time() > 0.1
    assert shown.picture() != first

    shown.scrub(250)
    np.testing.assert_allclose(shown.pose(), walk.positions[250], atol=5e-4)
    assert page.locator(".clock").inner_text() == "2.50 s"
    knee = page.locator(".panel").nth(1)
    assert knee.locator("select option:checked").inner_text() == "knee flexion (°)"
    reading = float(knee.locator("output").first.inner_text().split()[-1])
    assert reading == pytest.approx(gm.joint_angles(walk)["left_knee_flexion_deg"][250], abs=0.1)

    page.keyboard.press("ArrowRight")
    page.keyboard.press("Shift+ArrowLeft")
    assert shown.time() == pytest.approx(2.41)
    page.keyboard.press("]")
    events = gm.analyse_gait(walk).events["time"]
    assert shown.time() == pytest.approx(events[events > 2.415].min(), abs=0.006)

    # A click on the timeline puts its cursor, and that of the curves, at that time.
    box = page.locator(".timeline").bounding_box()
    page.mouse.click(box["x"] + 78 + (box["width"] - 84) * 0.8, box["y"] + 8)
    assert shown.time() == pytest.approx(0.8 * walk.duration, abs=0.011)
    chart, cursor = (knee.locator(part).bounding_box() for part in (".chart", ".cursor"))
    assert (cursor["x"] - chart["x"] - 40) / (chart["width"] - 46) == pytest.approx(0.8, abs=0.01)


def test_mouse_keys_and_fingers_turn_and_zoom(show, walk):
    shown = show(gm.view(walk).html(), viewport={"width": 390, "height": 800}, has_touch=True, is_mobile=True)
    page, first = shown.page, shown.picture()
    assert shown.run("document.documentElement.scrollWidth") <= 390
    camera = "[view.camera.yaw, view.camera.zoom]"
    yaw, _ = shown.run(camera)

    page.mouse.move(300, 250)
    page.mouse.down()
    page.mouse.move(360, 250)
    page.mouse.up()
    page.keyboard.press("+")
    assert shown.run(camera) == pytest.approx([yaw - 0.5, 1.2])
    assert shown.picture() != first
    page.keyboard.press("0")
    assert shown.picture() == first

    session = page.context.new_cdp_session(page)

    def touch(*steps):
        for kind, xs in zip(["touchStart", *["touchMove"] * len(steps)], steps, strict=False):
            points = [{"x": x, "y": 250, "id": i} for i, x in enumerate(xs)]
            session.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
        session.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})

    touch([250], [280], [310])
    touch([150, 250], [125, 275], [100, 300])
    assert shown.run(camera) == pytest.approx([yaw - 0.5, 2])


def test_modes_rebuild_the_body_as_the_library_does(show, walk):
    shown = show(gm.view(walk).html())
    page = shown.page
    shown.tab("Modes")
    shown.scrub(130)
    smooth = gm.preprocess.lowpass(walk)
    whole = shown.pose()
    np.testing.assert_allclose(distances(whole), distances(smooth.positions[130, :15]), atol=0.003)

    before = shown.picture()
    page.locator(".mode input").nth(3).uncheck()
    assert shown.picture() != before
    share = gm.energy_spectrum(walk)["share"][3]
    assert page.locator(".held").inner_text() == f"{100 * (1 - share):.0f}% of the energy"

    page.get_by_label("Graph").select_option("contralateral")
    basis = gm.fourier_basis(gm.skeleton_graph("contralateral"))
    page.get_by_role("button", name="Play mode 2 alone").click()
    assert shown.run("player.playing")
    shown.scrub(130)
    alone = gm.spectral.graph_filter(smooth, basis, response=lambda _: np.arange(15) == 1)
    assert np.abs(distances(alone.positions[130]) - distances(whole)).max() > 0.05
    np.testing.assert_allclose(distances(shown.pose()), distances(alone.positions[130]), atol=0.004)

    bars = "[...document.querySelectorAll('.bar')].map((bar) => bar.style.transform)"
    now = shown.run(bars)
    shown.scrub(160)
    assert shown.run(bars) != now

    page.get_by_label("Graph").select_option("natural, with masses")
    shown.scrub(130)
    np.testing.assert_allclose(shown.pose(), whole, atol=0.001)


def test_a_finding_goes_to_its_moment(show, squats):
    result = gm.assess(*squats)
    shown = show(gm.report.assessment_page(result).html())
    page = shown.page
    button = page.locator(".moments button").first
    button.click()
    (finding,) = [row for row in result.findings.itertuples() if row.text[1:] in button.inner_text()][:1]
    assert finding.limb == "left_arm"
    assert finding.start_s - 0.02 <= shown.time() <= finding.end_s + 0.02
    assert shown.run("view.ringed") == ["left_shoulder", "left_elbow", "left_wrist"]

    apart = dict(zip(result.joints, np.linalg.norm(shown.pose(0) - shown.pose(1), axis=1), strict=True))
    assert apart["left_wrist"] > 5 * apart["right_wrist"]
    paints = dict(zip(result.joints, shown.run("player.actors()[0].paints"), strict=True))
    assert paints["left_elbow"][0] > paints["right_elbow"][0] + 50

    assert "This page holds the person's movement" in page.locator(".movement").inner_text()
    page.emulate_media(media="print")
    assert not page.locator(".movement").is_visible()


def test_groups_differ_by_as_much_as_is_asked(show):
    motions, table = gm.synthetic.walking_cohort(n_subjects=6, n_trials=1, limp=0.4)
    table["group"] = table["group"].replace({"limp": MARKUP})
    study = gm.run_study(gm.io.Recordings(motions, table), by="group")
    shown = show(gm.view(study).html())
    page = shown.page
    shown.scrub(20)
    control, limp = shown.pose(0), shown.pose(1)
    for pose, own in ((control, motions[:6]), (limp, motions[6:])):
        gaits = [gm.analyse_gait(motion, events="auto") for motion in own]
        cycles = [g.basis.inverse(g.mean_mode_waveforms) / g.summary["leg_length_m"] for g in gaits]
        np.testing.assert_allclose(pose, np.mean(cycles, axis=0)[20], atol=0.001)

    page.get_by_label("Difference").fill("4")
    np.testing.assert_allclose(shown.pose(1) - shown.pose(0), 4 * (limp - control), atol=1e-5)
    assert MARKUP in page.locator(".layers").inner_text()

    button = page.locator(".moments button", has_text=re.compile(r"Left .* of the cycle")).first
    start, end = map(int, re.search(r"at (\d+)–(\d+)%", button.inner_text()).groups())
    button.click()
    assert start <= shown.time() <= end


def test_the_page_against_a_norm_plays_and_prints_on_two_sheets(show):
    motions, _ = gm.synthetic.walking_cohort(n_subjects=5, n_trials=1, limp=0.4)
    comparison = gm.GaitNorm().fit(motions[:5]).compare(motions[5], before=motions[6])
    shown = show(gm.report.norm_page(comparison).html())

    # The person's mean cycle is the measured one, but for its start and its higher harmonics.
    gait = gm.analyse_gait(motions[5])
    cycle = gait.basis.inverse(gait.mean_mode_waveforms) / gait.summary["leg_length_m"]
    assert np.abs(cycle - shown.pose(1)).max(axis=(1, 2)).min() < 0.05
    ahead = []
    for frame in (0, 25, 50):
        shown.scrub(frame)
        left, right = shown.pose(0)[[gait.basis.joints.index(f"{s}_ankle") for s in ("left", "right")], 2]
        ahead.append(left - right)
    assert ahead[0] > 0.5 > abs(ahead[1])
    assert ahead[2] < -0.5

    shown.tab("Movement")
    np.testing.assert_allclose(shown.pose(), motions[5].positions[0], atol=5e-4)
    assert len(re.findall(rb"/Type\s*/Page\b", shown.page.pdf(format="A4"))) == 2
    assert "<script" not in gm.report.norm_page(comparison, movement=False).html()


def test_a_skeleton_of_ones_own_keeps_its_labels_as_text(show):
    names = ["wrist", MARKUP, "constructor", "{{ 1 + 1 }}", "指"]
    angles = np.sin(np.arange(90) / 5)[:, None] * np.arange(5) / 4
    positions = 0.04 * np.stack([np.sin(angles), np.cos(angles), 0.1 * angles**2], axis=-1).cumsum(axis=1)
    positions[40:70, 1] = np.nan
    graph = nx.path_graph(names)
    graph.name = MARKUP
    hand = gm.Motion(positions, names, 30, name="<b>hand&", assumptions=[MARKUP])
    shown = show(gm.view(hand, graph=graph).html())
    page = shown.page
    assert page.title() == "<b>hand&"
    assert MARKUP in page.locator(".notes").first.inner_text()
    assert MARKUP in page.locator(".moments").inner_text()
    assert len(shown.run("view.scene.figures[0].bones")) == 4

    page.get_by_label("Names").check()
    (point,) = shown.run(
        "player.drawn.filter((point) => point.name.includes('script')).map(({x, y}) => ({x, y}))"
    )
    page.locator(".stage canvas").click(position=point)
    shown.run("0")
    assert page.locator(".panel option:checked").first.inner_text() == f"{MARKUP}, x (m)"
    shown.tab("Modes")
    assert page.get_by_label("Graph").inner_text() == MARKUP
    assert page.locator("img, .top b").count() == 0


def test_a_flat_recording_does_not_turn(show, walk):
    flat = walk.replace(positions=walk.positions[..., [2, 1, 0]] * [1, 1, 0])
    shown = show(gm.view(flat).html())
    for tab in ("Movement", "Modes"):
        shown.tab(tab)
        before = shown.run("player.drawn.map(({x}) => x)")
        assert np.ptp(before) > 60  # seen in its own plane, and not edge on
        shown.page.keyboard.press("d")
        np.testing.assert_allclose(shown.run("player.drawn.map(({x}) => x)"), np.add(before, 15))


def test_it_plays_in_a_notebook_and_with_a_single_frame(show, walk):
    shown = show(f"<meta charset=utf-8><link rel=icon href='data:,'>{gm.view(walk)._repr_html_()}")
    frame = shown.page.frame_locator("iframe")
    frame.locator(".clock", has_text="0.00 s").wait_for()
    frame.get_by_role("button", name="A frame on").click()
    frame.locator(".clock", has_text="0.01 s").wait_for()

    still = show(gm.view(walk.crop(1, 1)).html())
    still.page.get_by_role("button", name="Play").click()
    np.testing.assert_allclose(still.pose(), walk.positions[100], atol=5e-4)
