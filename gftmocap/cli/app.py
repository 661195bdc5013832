"""The ``gftmocap`` program.

A command is the function ``command(run, ...)`` in the module of its name. Its other parameters are its own
Typer arguments; the options below are added to each. Command modules reach the library through the lazy
``import gftmocap as gm`` only, which keeps ``--help`` quick. In a docstring, a line holding ``\\b`` keeps
the paragraph after it, the examples, from being wrapped.
"""

from __future__ import annotations

import atexit
import gc
import inspect
import sys
from collections.abc import Callable, Sequence
from importlib import import_module
from pathlib import Path
from typing import Annotated, Any

import typer

from gftmocap import parallel
from gftmocap.cli import options
from gftmocap.cli.arguments import Command, expanded
from gftmocap.cli.output import library_notes, note, progress_bar
from gftmocap.cli.run import REFUSED, Run
from gftmocap.cli.settings import read_settings

COMMANDS = (
    *(
        "demo",
        "info",
        "view",
        "convert",
        "repair",
        "fetch",
        "spectrum",
        "compare",
        "gait",
        "norm",
        "study",
        "match",
        "train",
    ),
    *("recognize", "evaluate", "assess", "reproduce kao2014", "reproduce celiktutan2013"),
)

_WITHOUT_FIGURES = ("info", "view", "convert", "fetch", "train", "norm")
_READING: dict[str, tuple[Any, Any]] = {
    "rate": (options.Rate, None),
    "skeleton": (options.Skeleton, None),
    "static": (options.Static, None),
    "markers": (options.Markers, None),
    "person": (options.Person, None),
    "up": (options.Up, None),
    "joints": (options.Joints, None),
    "unit": (options.Unit, None),
    "height": (options.Height, None),
    "aspect": (options.Aspect, None),
    "jobs": (options.Jobs, None),
    "scheduler": (options.Scheduler, None),
}
_STYLE: dict[str, Any] = {
    "add_completion": False,
    "no_args_is_help": True,
    "pretty_exceptions_enable": False,
    "rich_markup_mode": None,
    "context_settings": {"help_option_names": ["-h", "--help"], "max_content_width": 110},
}


def main(arguments: Sequence[str] | None = None) -> None:
    """Run the program and exit: with status 2, and a message in place of a traceback, on a refusal."""
    words = list(sys.argv[1:] if arguments is None else arguments)
    if arguments is None:
        # Imports and figures make many objects that live on, and collecting takes a tenth of a short run.
        gc.set_threshold(100_000)
        atexit.register(gc.freeze)
        words = expanded(words) if sys.platform == "win32" else words
    for stream in (sys.stdout, sys.stderr):
        if hasattr(stream, "reconfigure"):
            stream.reconfigure(errors="backslashreplace")
    asked = [name for name in COMMANDS if name.split() == words[: len(name.split())]]
    if asked in (["assess"], ["gait"], ["view"]):
        words = import_module(f"gftmocap.cli.{asked[0]}").arranged(words)
    try:
        build_app(asked or COMMANDS)(words, prog_name="gftmocap")
    except ValueError as error:
        note(f"Error: {error}")
    except OSError as error:
        note(f"Error: {error.filename}: {error.strerror}." if error.filename else f"Error: {error}")
    except MemoryError:
        note("Error: out of memory. Try fewer or shorter recordings.")
    sys.exit(REFUSED)


def build_app(names: Sequence[str] = COMMANDS) -> typer.Typer:
    """The Typer application with these commands."""
    app, reproduce = typer.Typer(**_STYLE), typer.Typer(**_STYLE)
    app.callback()(_program)
    for name in names:
        function = import_module(f"gftmocap.cli.{name.replace(' ', '_')}").command
        group, summary = reproduce if " " in name else app, (function.__doc__ or "").partition("\n")[0]
        group.command(name.split()[-1], cls=Command, short_help=summary)(_with_common_options(name, function))
    app.add_typer(reproduce, name="reproduce", help="Set a paper's published figures beside reproduced ones.")
    return app


def _show_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        typer.echo(f"gftmocap {version('gftmocap')}")
        raise typer.Exit


def _program(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """Graph-spectral analysis of human movement.

    \b
    Examples:
      gftmocap demo
      gftmocap study manifest.csv --by group -o results
    """


def _with_common_options(name: str, function: Callable[..., None]) -> Callable[..., None]:
    own = list(inspect.signature(function, eval_str=True).parameters.values())[1:]

    def load_config(context: typer.Context, path: Path | None) -> Path | None:
        if path is not None:
            context.default_map = read_settings(path, {p.name: p.annotation for p in parameters[:-1]})
        return path

    config = typer.Option(
        metavar="FILE", callback=load_config, is_eager=True, help="Settings in a TOML file."
    )
    common = {} if name == "fetch" else dict(_READING)
    if name not in _WITHOUT_FIGURES:
        common["figures"] = (options.Figures, None)
    common |= {"json": (options.Json, False), "config": (Annotated[Path | None, config], None)}
    parameters = own + [
        inspect.Parameter(key, inspect.Parameter.KEYWORD_ONLY, annotation=annotation, default=default)
        for key, (annotation, default) in common.items()
    ]

    def invoke(**settings: Any) -> None:
        run = Run(name, settings)
        spread = parallel.workers(jobs=settings.get("jobs", 1), scheduler=settings.get("scheduler"))
        with library_notes(), parallel.progress(progress_bar), spread:
            function(run, **{p.name: settings[p.name] for p in own})
        run.finish()

    invoke.__doc__ = function.__doc__
    invoke.__annotations__ = {p.name: p.annotation for p in parameters}
    invoke.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    return invoke
