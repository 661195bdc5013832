import matplotlib.pyplot as plt
import pytest
from fontTools.fontBuilder import FontBuilder
from fontTools.pens.ttGlyphPen import TTGlyphPen
from matplotlib import font_manager

import gftmocap as gm

pytestmark = pytest.mark.filterwarnings("error:Glyph")


@pytest.fixture
def installed(tmp_path, monkeypatch):
    """A font, new since matplotlib made its list, whose only letter is a solid block for 𫝆."""
    pen = TTGlyphPen(None)
    pen.moveTo((0, 0))
    for corner in ((0, 1000), (1000, 1000), (1000, 0)):
        pen.lineTo(corner)
    pen.closePath()
    font = FontBuilder(1000, isTTF=True)
    font.setupGlyphOrder([".notdef", "block"])
    font.setupCharacterMap({ord("𫝆"): "block"})
    font.setupGlyf({".notdef": TTGlyphPen(None).glyph(), "block": pen.glyph()})
    font.setupHorizontalMetrics({".notdef": (1000, 0), "block": (1000, 0)})
    font.setupHorizontalHeader(ascent=1000, descent=0)
    font.setupNameTable({"familyName": "Block", "styleName": "Regular"})
    font.setupOS2()
    font.setupPost()
    font.save(tmp_path / "block.ttf")
    usual = [font for font in font_manager.fontManager.ttflist if "mpl-data" in font.fname]
    monkeypatch.setattr(font_manager.fontManager, "ttflist", usual)
    monkeypatch.setattr(font_manager, "findSystemFonts", lambda: [str(tmp_path / "block.ttf")])


@pytest.mark.usefixtures("installed")
def test_a_label_is_drawn_in_a_font_that_has_its_letters(tmp_path, caplog):
    figure = plt.figure(figsize=(1, 1))
    figure.text(0, 0, "𫝆", size=72, va="baseline")
    gm.plots.save_figure(figure, tmp_path / "a.png")
    assert plt.imread(tmp_path / "a.png")[..., 0].mean() < 0.1
    assert "No installed font" not in caplog.text


@pytest.mark.usefixtures("installed")
def test_a_figure_that_is_only_shown_has_the_font_too():
    table = gm.energy_spectrum(gm.synthetic.walk(duration_s=2)).assign(path="a", group="𫝆")
    figure = gm.plots.plot_spectrum(table, by="group").figure
    assert any("𫝆" in text.get_text() for text in figure.findobj(plt.Text))
    figure.canvas.draw()  # it would warn of a missing glyph
    plt.close(figure)


@pytest.mark.usefixtures("installed")
@pytest.mark.parametrize(("ending", "said"), [("png", True), ("svg", False)])
def test_letters_that_no_font_has_are_named(tmp_path, caplog, ending, said):
    ax = plt.figure().add_subplot()
    ax.bar(["歩行", "run"], [1, 2])
    gm.plots.save_figure(ax, tmp_path / f"a.{ending}")
    assert ("No installed font has the letters 歩行" in caplog.text) == said
