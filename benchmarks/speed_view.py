"""The player: the size of its page, the time to write it, and the time until Chromium has drawn it."""

import logging
import shutil
from functools import partial

from harness import SCRATCH, Case, corpus, main
from playwright.sync_api import sync_playwright

import gftmocap as gm

FLAGS = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]
DRAWN = """async () => {
    const player = document.querySelector(".player").player;
    await player.ready;
    await new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)));
    if (!player.drawn.length) throw new Error("nothing is drawn");
}"""


def recordings():
    yield "10 s, generated", gm.synthetic.walk(duration_s=10, noise_m=0.001)
    yield "10 s, 54 markers at 150 Hz", gm.read(corpus() / "c3d/gaitkit/pd_sub05_off.c3d").crop(0, 10)
    yield "1 h, generated", gm.synthetic.walk(duration_s=3600, noise_m=0.001)


def write(motion, path):
    gm.view(motion).save(path)


def open_page(browser, path):
    page = browser.new_page()
    page.goto(path.as_uri())
    page.evaluate(DRAWN)
    page.close()


def embedded():
    """What the player adds to each report."""
    motions, table = gm.synthetic.walking_cohort()
    squats = gm.synthetic.exercise(repetitions=5)
    results = {
        "assessment": gm.assess(gm.perturb(squats, less_range=0.3), squats),
        "norm": gm.GaitNorm().fit(motions[:16], groups=table["subject"][:16]).compare(motions[16]),
        "study": gm.run_study(gm.io.Recordings(motions, table), by="group"),
    }
    for name, result in results.items():
        size = f"{len(gm.view(result).html()) // 1000} kB"
        yield Case(f"player in the report: {name}", size, partial(write, result, SCRATCH / "report.html"))


def cases():
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=FLAGS)
        for name, motion in recordings():
            write(motion, path := SCRATCH / "view.html")
            size = f"{name}, {path.stat().st_size // 1000} kB"
            yield Case("view: open", size, partial(open_page, browser, path))
            yield Case("view: write", size, partial(write, motion, path))
    yield from embedded()


if __name__ == "__main__":
    logging.disable(logging.WARNING)
    main(cases)
