"""Fonts for the letters in users' labels that the usual font lacks, such as Chinese ones."""

from __future__ import annotations

from contextlib import suppress
from functools import lru_cache

from matplotlib import font_manager
from matplotlib.figure import Figure
from matplotlib.text import Text


def add_fonts(figure: Figure) -> str:
    """Give each text the installed fonts that its letters need, and return the letters that none has."""
    for ax in figure.axes:
        ax.get_xticklabels(), ax.get_yticklabels()  # ticks get their text only when it is asked for
    texts = figure.findobj(Text)
    lacking = frozenset(
        letter
        for text in texts
        if not text.get_text().isascii()
        for letter in set(text.get_text()) - _letters(font_manager.findfont(text.get_fontproperties()))
        if letter.isprintable()
    )
    if not lacking:
        return ""
    families, lacking = _fonts_for(lacking)
    for text in texts:
        text.set_fontfamily(list(dict.fromkeys([*text.get_fontfamily(), *families])))
    return "".join(sorted(lacking))


def _fonts_for(letters: frozenset[str]) -> tuple[list[str], frozenset[str]]:
    """Few families that hold these letters, and the letters that are left."""
    manager = font_manager.fontManager
    # matplotlib keeps its list of fonts on disk, and so misses those that were installed since.
    for path in set(font_manager.findSystemFonts()) - {font.fname for font in manager.ttflist}:
        with suppress(OSError, RuntimeError):
            manager.addfont(path)
    # A font of last resort has a box for every letter.
    fonts = [font for font in manager.ttflist if "lastresort" not in font.name.replace(" ", "").lower()]
    fonts.sort(
        key=lambda font: (font.style != "normal", font.weight != 400, "Sans" not in font.name, font.name)
    )
    held = {}
    for font in fonts:
        if font.name not in held:
            held[font.name] = letters & _letters(font.fname)
    families = []
    while held[best := max(held, key=lambda name: len(held[name] & letters))] & letters:
        families.append(best)
        letters -= held[best]
    return families, letters


@lru_cache(maxsize=8)
def _letters(path: str) -> frozenset[str]:
    try:
        return frozenset(map(chr, font_manager.get_font(path).get_charmap()))
    except (OSError, RuntimeError):
        return frozenset()
