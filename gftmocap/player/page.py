"""Player: scenes as HTML, alone or inside a report."""

from __future__ import annotations

import base64
import hashlib
import html
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

import jinja2
from markupsafe import Markup

from gftmocap.files import PathLike, atomic_path
from gftmocap.player.packing import packed
from gftmocap.player.scene import Scene

_MODULES = (
    "unpack",
    "drawing",
    "gestures",
    "camera",
    "stage",
    "charts",
    "modes",
    "groups",
    "sidebar",
    "player",
)
_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("gftmocap.player", "web"),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)


@dataclass(frozen=True, eq=False, repr=False)
class Player:
    """What `view` gives. As the last value of a notebook's cell, it shows there."""

    title: str
    scenes: Sequence[Scene]

    def save(self, path: PathLike) -> None:
        """Write one HTML file, which needs no network and no other file."""
        with atomic_path(path) as scratch:
            scratch.write_bytes(self.html().encode(errors="replace"))

    def html(self) -> str:
        """The whole page as text."""
        return _TEMPLATES.get_template("view.html").render(
            title=self.title, element=self.element(), assets=assets(), policy=policy(script=True)
        )

    def element(self) -> Markup:
        """The player alone, for a page that has the `assets` after it."""
        scenes = [(scene.name, scene.notes, packed(scene)) for scene in self.scenes]
        return Markup(_TEMPLATES.get_template("player.html").render(title=self.title, scenes=scenes))

    def __repr__(self) -> str:
        return f"<Player of {self.title!r}: {', '.join(scene.name for scene in self.scenes)}>"

    def _repr_html_(self) -> str:
        page = html.escape(self.html().encode(errors="replace").decode())
        style = "width: 100%; height: 760px; border: 0"
        return (
            f'<iframe title="Player" sandbox="allow-scripts" allow="fullscreen" style="{style}" '
            f'srcdoc="{page}"></iframe>'
        )


def assets() -> Markup:
    """The style and the script, which serve every player of a page."""
    return Markup(f'<style>{_text("player.css")}</style>\n<script type="module">{_script()}</script>')


def policy(*, script: bool) -> Markup:
    """A content security policy under which nothing is fetched, and no script but the player's runs."""
    digest = base64.b64encode(hashlib.sha256(_script().encode()).digest()).decode() if script else ""
    return Markup(
        "default-src 'none'; img-src data:; style-src 'unsafe-inline'"
        + f"; script-src 'sha256-{digest}'" * script
    )


@cache
def _script() -> str:
    """The modules as one, which needs no imports."""
    return re.sub(r"^import [^;]*;\n", "", "".join(_text(f"{name}.js") for name in _MODULES), flags=re.M)


def _text(name: str) -> str:
    return (files("gftmocap.player") / "web" / name).read_text(encoding="utf-8")
