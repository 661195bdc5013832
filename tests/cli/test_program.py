import errno
import logging
import os
import subprocess
import sys
import tomllib

import numpy as np
import pandas as pd
import pytest
import typer

import gftmocap as gm
from gftmocap.cli.app import COMMANDS, build_app, main
from gftmocap.cli.output import as_json, library_notes


@pytest.fixture
def walk(tmp_path):
    gm.write(gm.synthetic.walk(duration_s=2), tmp_path / "gå.npz")
    return "gå.npz"


@pytest.mark.parametrize("name", COMMANDS)
def test_every_commands_help_has_an_example(cli, name):
    run = cli(*name.split(), "--help")
    assert run.status == 0
    assert f"  gftmocap {name}" in run.out.partition("Example")[2]


def test_help_loads_no_heavy_library():
    code = "import sys, atexit; atexit.register(lambda: print(*sys.modules))\n"
    code += "from gftmocap.cli.app import main; main()"
    shown = subprocess.run(
        [sys.executable, "-c", code, "--help"], capture_output=True, text=True, check=True
    ).stdout
    assert "Graph-spectral" in shown
    assert not {"numpy", "pandas", "scipy", "numba", "matplotlib"} & set(shown.split())


def test_the_version_is_shown(cli):
    assert cli("--version").out.startswith("gftmocap 0.")


def test_every_public_name_exists():
    packages = [gm, *(getattr(gm, name) for name in gm.__all__ if hasattr(getattr(gm, name), "__path__"))]
    assert [(p.__name__, name) for p in packages for name in p.__all__ if not hasattr(p, name)] == []


def test_settings_come_from_a_file_and_the_command_line_wins(cli, walk, tmp_path):
    (tmp_path / "in").mkdir()
    (tmp_path / "in" / "s.toml").write_text(
        f'sources = "../{walk}"\nCutoff-Hz = 3\ngraph = "bilateral"', "utf-8-sig"
    )
    assert (
        cli(
            "spectrum", "--config", "in/s.toml", "--graph", "ipsilateral", "--figures", "svg", "-o", "out"
        ).status
        == 0
    )
    written = (tmp_path / "out" / "settings.toml").read_text("utf-8")
    assert "cutoff_hz = 3.0" in written
    assert 'graph = "ipsilateral"' in written


@pytest.mark.parametrize(("words", "figure"), [(["match"], "alignment"), (["assess", "-r"], "assessment")])
def test_figures_come_in_the_format_asked_for_and_the_settings_repeat_that(cli, tmp_path, words, figure):
    gm.write(gm.synthetic.exercise(), "squat.npz")
    command = *words, "squat.npz", "squat.npz", "-o", "out", "--figures"
    assert cli(*command, "PDF").status == 0
    assert (tmp_path / "out" / f"{figure}.pdf").read_bytes().startswith(b"%PDF")
    assert {path.suffix for path in (tmp_path / "out").glob("*")}.isdisjoint({".svg", ".png"})
    assert tomllib.loads((tmp_path / "out" / "settings.toml").read_text("utf-8"))["figures"] == ["pdf"]
    assert cli(*command, "gif").status == 2


def test_two_commands_in_one_folder_each_keep_their_settings(cli, walk, tmp_path):
    with gm.files.results_folder("out", "train") as earlier:
        (earlier / "settings.toml").write_text("seed = 3")
    assert cli("match", walk, walk, "--window", 5, "--figures", "svg", "-o", "out").status == 0
    assert (tmp_path / "out" / "settings.toml").read_text() == "seed = 3"
    assert "window = 5" in (tmp_path / "out" / "settings-match.toml").read_text("utf-8")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("colour = 1", "has no colour"),
        ("a b", "not a TOML file"),
        ("rate = 'x'", "--rate"),
        ("rate = 30\nRate = 60", "twice"),
    ],
)
def test_bad_settings_are_refused(cli, walk, tmp_path, text, cause):
    (tmp_path / "s.toml").write_text(text)
    run = cli("spectrum", walk, "--config", "s.toml")
    assert (run.status, cause in run.err) == (2, True)


@pytest.mark.parametrize(
    ("error", "status", "message"),
    [
        (OSError(errno.ENOSPC, "No space left on device"), 2, "spectrum.png: No space"),
        (KeyboardInterrupt(), 130, ""),
        (MemoryError(), 2, "memory"),
    ],
)
def test_a_run_that_breaks_off_keeps_the_earlier_results(
    cli, walk, tmp_path, monkeypatch, error, status, message
):
    with gm.files.results_folder("out", "spectrum") as earlier:
        (earlier / "spectrum.csv").write_text("earlier")
    before = {path: path.read_bytes() for path in (tmp_path / "out").iterdir()}

    def fail(*_, **__):
        raise error

    monkeypatch.setattr("matplotlib.figure.Figure.savefig", fail)
    run = cli("spectrum", walk, "--graph", "bilateral", "-o", "out")
    assert (run.status, message in run.err) == (status, True)
    assert {path: path.read_bytes() for path in (tmp_path / "out").iterdir()} == before


def test_json_is_strict():
    result = {"t": pd.DataFrame({"a": [np.nan, np.inf], "b": [pd.NA, "x"]}), "n": np.int64(1), "ok": np.True_}
    assert as_json(result) == '{"t": [{"a": null, "b": null}, {"a": null, "b": "x"}], "n": 1, "ok": true}'


def test_a_note_is_shown_once(capsys):
    with library_notes():
        for _ in range(3):
            logging.getLogger("gftmocap.gait").warning("short")
    assert capsys.readouterr().err == "Note: short\n"


def test_jobs_use_other_processes_and_keep_the_order():
    with gm.parallel.workers(jobs=2):
        results = gm.parallel.parallel_map(lambda x, power: (x**power, os.getpid()), range(9), 2)
    assert [value for value, _ in results] == [x**2 for x in range(9)]
    assert os.getpid() not in {pid for _, pid in results}


@pytest.mark.parametrize("name", COMMANDS)
def test_a_repeated_option_that_takes_one_value_is_refused(cli, name):
    command = typer.main.get_command(build_app([name]))
    for word in name.split():
        command = command.commands[word]
    options = [p for p in command.params if p.param_type_name == "option" and not (p.multiple or p.is_flag)]
    assert options
    for option in options:
        run = cli(*name.split(), option.opts[-1], "1", f"{option.opts[0]}=2")
        assert (run.status, f"{option.opts[0]} takes one value" in run.err) == (2, True)


def test_flags_and_options_for_several_values_may_repeat(cli, walk):
    assert cli("spectrum", walk, "--json", "--json", "--figures", "svg", "--figures", "pdf").status == 0


def test_wildcards_are_worked_out_on_windows(cli, tmp_path, monkeypatch, capsys):
    for name in ("w[1]b.npz", "w[1]a.npz", "w1c.npz"):
        gm.write(gm.synthetic.walk(duration_s=1), name)
    cli("info", "w1c.npz")  # whatever is imported on the way must see the real platform
    monkeypatch.setattr("sys.argv", ["gftmocap", "info", "w[1]*.npz"])
    monkeypatch.setattr("sys.platform", "win32")
    with pytest.raises(SystemExit):
        main()
    assert [line.split()[0] for line in capsys.readouterr().out.splitlines()[1:]] == [
        "w[1]a.npz",
        "w[1]b.npz",
    ]


def test_a_column_is_found_as_it_was_typed(cli, walk, tmp_path):
    (tmp_path / "m.csv").write_text(f"Path,Group\n{walk},a\n", "utf-8")
    assert cli("spectrum", "m.csv", "--by", "Group").status == 0
