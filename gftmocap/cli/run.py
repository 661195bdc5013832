"""What every command is handed: its inputs read, its results written and shown, all in one way."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import typer

import gftmocap as gm
from gftmocap.cli.output import as_json, as_text, note
from gftmocap.cli.settings import settings_text

if TYPE_CHECKING:
    import pandas as pd

REFUSED = 2
_READ_OPTIONS = (
    "rate",
    "skeleton",
    "static",
    "markers",
    "person",
    "up",
    "joints",
    "unit",
    "height",
    "aspect",
)


@dataclass
class Run:
    """One run of a command. `settings` holds all its arguments, and `left_out` counts unused inputs."""

    name: str
    settings: dict[str, Any]
    left_out: int = 0

    @property
    def json(self) -> bool:
        """Whether the result is to be printed as JSON."""
        return bool(self.settings["json"])

    @property
    def read_options(self) -> dict[str, Any]:
        """The keyword arguments for `gm.read` that the user gave."""
        given = {key: self.settings.get(key) for key in _READ_OPTIONS}
        return {key: value for key, value in given.items() if value is not None}

    @property
    def settings_text(self) -> str:
        """This run's ``settings.toml``."""
        return settings_text(self.name, self.settings)

    @property
    def report_options(self) -> dict[str, Any]:
        """The keyword arguments for the writers in `gm.report`."""
        return {"settings": self.settings_text, "figures": self.settings["figures"] or ("svg",)}

    def read(self, path: Path, **options: Any) -> gm.Motion:
        """One recording, with a note of what its reader assumed."""
        motion = gm.read(path, **self.read_options, **options)
        self._note_assumptions([motion])
        return motion

    def read_many(self, sources: Sequence[Path] | pd.DataFrame, **options: Any) -> gm.io.Recordings:
        """Files, folders or manifests. A file that cannot be read is named, and shows in the exit status."""
        recordings = gm.read_many(sources, **self.read_options, **options)
        reasons = list(recordings.failures["reason"])
        if not recordings.motions:
            raise gm.MotionError("\n".join(reasons) or f"{', '.join(map(str, sources))}: no recordings.")
        for reason in reasons:
            self.leave_out(reason)
        self._note_assumptions(recordings.motions)
        return recordings

    def leave_out(self, reason: str) -> None:
        """Name an input that gave no result. The command goes on, and ends with status 2."""
        note(f"Left out: {reason}")
        self.left_out += 1

    def finish(self) -> None:
        """End the command: with status 2, and a last line that says why, if an input was left out."""
        if self.left_out:
            note(f"Inputs that gave no result: {self.left_out}. They are named above.")
        raise typer.Exit(REFUSED if self.left_out else 0)

    @contextmanager
    def results(self, output: Path) -> Iterator[Path]:
        """A folder to fill with files, which reach `output` together, with the settings, or not at all."""
        shared = gm.files.result_kinds(output).get("settings.toml", self.name) != self.name
        name = f"settings-{self.name.split()[-1]}.toml" if shared else "settings.toml"
        with gm.files.results_folder(output, self.name) as folder:
            yield folder
            (folder / name).write_text(self.settings_text, encoding="utf-8")
        note(f"Results are in {output}")

    def write(
        self, output: Path, tables: Mapping[str, pd.DataFrame], figures: Mapping[str, Any] | None = None
    ) -> None:
        """Write tables and matplotlib figures to `output`, each under its name."""
        endings = self.settings["figures"] or ("png", "svg")
        with self.results(output) as folder:
            for name, table in tables.items():
                gm.files.write_table(table, folder / f"{name}.csv")
            for name, figure in (figures or {}).items():
                gm.plots.save_figure(figure, *(folder / f"{name}.{ending}" for ending in endings))

    def show(self, result: Any, text: str | None = None) -> None:
        """Print a table or a mapping: as JSON if that was asked for, else as `text` or laid out plainly."""
        typer.echo(as_json(result) if self.json else as_text(result) if text is None else text)

    def _note_assumptions(self, motions: Sequence[gm.Motion], most: int = 4) -> None:
        names: dict[str, list[str]] = {}
        for motion in motions:
            for assumption in motion.assumptions:
                names.setdefault(assumption, []).append(Path(motion.name).name)
        for assumption, files in sorted(names.items(), key=lambda item: -len(item[1]))[:most]:
            note(f"Note: {files[0] if len(files) == 1 else f'{len(files)} recordings'}: {assumption}")
        if len(names) > most:
            note(f"Note: `gftmocap info` shows {len(names) - most} more things that had to be assumed.")
