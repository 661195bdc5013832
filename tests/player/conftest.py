import shutil
from itertools import count

import pytest

import gftmocap as gm

FLAGS = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]


class Shown:
    """A page in the browser, and the first player on it."""

    def __init__(self, page):
        self.page = page

    def run(self, expression):
        """The value of JavaScript on `player` and its `view`, once the next frame is drawn."""
        return self.page.evaluate(
            f"""async () => {{
                const player = document.querySelector(".player").player;
                await player.ready;
                await player.views[player.wanted];
                await new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)));
                const view = player.view;
                return {expression};
            }}"""
        )

    def picture(self, canvas=".stage canvas"):
        return self.run(f"player.find('{canvas}').toDataURL()")

    def time(self):
        return self.run("view.scene.start + view.frame / view.scene.rate")

    def pose(self, actor=0):
        """Where the page puts a figure's points."""
        import numpy as np

        return np.array(self.run(f"[...player.actors()[{actor}].pose]"), dtype=float).reshape(-1, 3)

    def tab(self, name):
        self.page.get_by_role("tab", name=name).click()
        assert self.run("view.scene.name") == name

    def scrub(self, frame):
        self.page.locator(".scrubber").first.fill(str(frame))


@pytest.fixture(scope="module")
def browser():
    if not (path := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("needs Chromium on the PATH")
    api = pytest.importorskip("playwright.sync_api")
    with api.sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=FLAGS)


@pytest.fixture
def show(browser, tmp_path):
    """Open some HTML. The test fails if it logs anything, throws, opens a dialog or asks for another file."""
    trouble, numbers, contexts = [], count(), []

    def opened(html, **options):
        path = tmp_path / f"{next(numbers)}.html"
        path.write_text(html, encoding="utf-8")
        contexts.append(browser.new_context(**{"viewport": {"width": 1100, "height": 760}} | options))
        page = contexts[-1].new_page()
        page.on("console", lambda message: trouble.append(message.text))
        page.on("pageerror", lambda error: trouble.append(error))
        page.on("dialog", lambda dialog: (trouble.append(dialog.message), dialog.dismiss()))
        page.on("request", lambda request: request.url == path.as_uri() or trouble.append(request.url))
        page.goto(path.as_uri())
        return Shown(page)

    yield opened
    for context in contexts:
        context.close()
    assert not trouble


@pytest.fixture(scope="module")
def walk():
    return gm.synthetic.walk(duration_s=5, left_leg_scale=0.8)


@pytest.fixture(scope="module")
def squats():
    """An attempt whose left arm rises too little, and its reference."""
    reference = gm.synthetic.exercise("squat", repetitions=3, duration_s=2)
    slower = gm.synthetic.exercise("squat", repetitions=3, duration_s=3)
    return gm.perturb(slower, limbs="left_arm", less_range=0.5), reference
