"""Every ```python and ```console block in the manual, and every example, runs and makes its figures."""

import pytest

from docs import figures

SOURCES = [*filter(figures.blocks, figures.PAGES), *figures.EXAMPLES]
MAX_BYTES = {".png": 100_000, ".gif": 400_000}


@pytest.mark.parametrize("source", SOURCES, ids=lambda path: str(path.relative_to(figures.ROOT)))
def test_the_code_runs_and_writes_the_figures_shown(source, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    try:
        figures.run(source)
    except figures.UnavailableError as reason:
        pytest.skip(str(reason))
    assert [written for written in figures.figures(source).values() if not written.exists()] == []
    if source in figures.EXAMPLES:
        assert capsys.readouterr().out or list(tmp_path.iterdir())


def test_every_image_is_shown_made_by_code_and_small():
    stored = set(figures.IMAGES.rglob("*.*"))
    assert stored == figures.shown(), "run python docs/figures.py PAGE"
    assert stored == {image for source in SOURCES for image in figures.figures(source)}
    assert [image for image in stored if image.stat().st_size > MAX_BYTES[image.suffix]] == []
