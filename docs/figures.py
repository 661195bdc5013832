"""Make the manual's figures by running its own code.

python docs/figures.py [PAGES or EXAMPLES]

A link to images/NAME/FILE shows the PNG or GIF file FILE, which the page or example NAME writes in its
working folder. With no argument, every figure is renewed. Images that no page shows are removed. The tests
run the manual through `run` too. Some pages need the public recordings, in the folder GFTMOCAP_DATA.
"""

import contextlib
import os
import re
import runpy
import shlex
import shutil
import sys
import tempfile
from glob import glob
from pathlib import Path
from unittest.mock import patch

import matplotlib.pyplot as plt
from PIL import Image

from gftmocap.cli.app import main as command_line

ROOT = Path(__file__).resolve().parents[1]
IMAGES = ROOT / "docs/images"
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
EXAMPLES = sorted((ROOT / "examples").glob("*.py"))
BLOCK = re.compile(r"^```(python|console)\n(.*?)^```", re.MULTILINE | re.DOTALL)
LINK = re.compile(r"!\[[^]]*\]\(([^)]+)\)")
DOTS_PER_INCH, MAX_PIXELS, COLOURS = 120, 1100, 96


class UnavailableError(Exception):
    """A block needs the public recordings or a browser, which this computer lacks."""


def blocks(page: Path) -> list[tuple[str, str]]:
    """The language and text of each block that is meant to run."""
    return BLOCK.findall(page.read_text(encoding="utf-8"))


def shown() -> set[Path]:
    """The images that the manual links to."""
    return {
        (page.parent / link).resolve()
        for page in PAGES
        for link in LINK.findall(page.read_text(encoding="utf-8"))
    }


def figures(source: Path) -> dict[Path, Path]:
    """The images that a page or example makes, each with the file that its code writes."""
    folder = IMAGES / source.stem
    if source.suffix == ".md" and not blocks(source):
        return {}
    return {image: image.relative_to(folder) for image in shown() if image.is_relative_to(folder)}


def run(source: Path) -> None:
    """Run an example, or a page's blocks in order, in the current folder."""
    try:
        if source.suffix == ".py":
            with patch.object(sys, "argv", [str(source)]):
                runpy.run_path(str(source), run_name="__main__")
        else:
            _run_page(source, os.environ.get("GFTMOCAP_DATA", ""))
    finally:
        plt.close("all")


def _run_page(page: Path, corpus: str) -> None:
    namespace = {"DATA": Path(corpus)}
    for language, text in blocks(page):
        if not corpus and re.search(r"\bDATA\b|GFTMOCAP_DATA", text):
            raise UnavailableError(f"{page.name} needs the public recordings: set GFTMOCAP_DATA")
        if "chromium" in text and not shutil.which("chromium"):
            raise UnavailableError(f"{page.name} needs chromium on PATH")
        if language == "python":
            exec(compile(text, str(page), "exec"), namespace)
        else:
            for line in re.findall(r"^\$ (.*)", text.replace("\\\n", " "), re.MULTILINE):
                _run_command(line, corpus)


def _run_command(line: str, corpus: str) -> None:
    words = [word.replace("$GFTMOCAP_DATA", corpus) for word in shlex.split(line, comments=True)]
    program, *arguments = (
        match
        for word in words
        for match in (sorted(glob(word)) if "*" in word else [word])  # noqa: PTH207
    )
    assert program == "gftmocap", line
    status: object = 0
    try:
        command_line(arguments)
    except SystemExit as stop:
        status = stop.code or 0
    assert status == (2 if "status 2" in line else 0), f"status {status}: {line}"


def _store(written: Path, image: Path) -> None:
    """Copy an animation, or a picture at a screen's size and in few colours."""
    image.parent.mkdir(parents=True, exist_ok=True)
    if written.suffix == ".gif":
        shutil.copyfile(written, image)
        return
    with Image.open(written) as picture:
        width = min(MAX_PIXELS, round(picture.width * DOTS_PER_INCH / picture.info["dpi"][0]))
        small = picture.convert("RGB")
    small.thumbnail((width, MAX_PIXELS), Image.Resampling.HAMMING)
    small.quantize(COLOURS, Image.Quantize.MAXCOVERAGE, dither=Image.Dither.NONE).save(image, optimize=True)


def main(names: list[str]) -> None:
    """Renew the figures of these pages and examples, or of all."""
    plt.switch_backend("Agg")
    for source in [Path(name).resolve() for name in names] or [*PAGES, *EXAMPLES]:
        if not (wanted := figures(source)):
            continue
        with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
            run(source)
            for image, written in sorted(wanted.items()):
                _store(written, image)
                print(f"{image.relative_to(ROOT)}: {image.stat().st_size // 1000} kB")
    for image in set(IMAGES.rglob("*.*")) - shown():
        image.unlink()


if __name__ == "__main__":
    main(sys.argv[1:])
