"""Timing for the speed benchmarks. Each ``speed_*.py`` has ``cases()``, which yields `Case` objects."""

import os
import subprocess
import sys
import tempfile
import time
import tracemalloc
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from pathlib import Path

_SCRATCH = tempfile.TemporaryDirectory(prefix="gftmocap-benchmarks-")
SCRATCH = Path(_SCRATCH.name)
TURNS, TURN_S = 6, 0.15


def corpus() -> Path:
    """The folder of public recordings."""
    if not os.environ.get("GFTMOCAP_DATA"):
        sys.exit("Set GFTMOCAP_DATA to the folder of public recordings; see data/README.md.")
    return Path(os.environ["GFTMOCAP_DATA"])


@dataclass
class Case:
    """One piece of work, done by gftmocap and by its peers.

    A peer that must run elsewhere is given as its measured seconds. `target` is the least wanted ratio of
    the fastest peer's time to ours.
    """

    name: str
    size: str
    ours: Callable[[], object]
    peers: dict[str, Callable[[], object] | float] = field(default_factory=dict)
    target: float | None = None


class Process:
    """A Python process as a piece of work. Its peak memory is its resident size."""

    def __init__(self, *arguments: object, status: int = 0, python: str = sys.executable):
        self.arguments, self.status, self.peak_bytes = [python, *map(str, arguments)], status, 0

    def __call__(self) -> None:
        import psutil

        with tempfile.TemporaryFile() as log:
            child = psutil.Popen(self.arguments, cwd=SCRATCH, stdout=subprocess.DEVNULL, stderr=log)
            while child.poll() is None:
                try:
                    self.peak_bytes = max(self.peak_bytes, child.memory_info().rss)
                except psutil.Error:
                    break
                time.sleep(0.005)
            if child.wait() != self.status:
                log.seek(0)
                raise RuntimeError(f"{self.arguments} failed: {log.read().decode()[-2000:]}")


def command(*arguments: object, status: int = 0) -> Process:
    """A gftmocap command, start-up included, run in a scratch folder."""
    return Process("-m", "gftmocap", *arguments, status=status)


def released(*arguments: object) -> dict[str, Process]:
    """A command of release 0.1.0 as a peer, if GFTMOCAP_RELEASE_PYTHON names a Python that has it."""
    python = os.environ.get("GFTMOCAP_RELEASE_PYTHON")
    return {"release 0.1.0": Process("-E", "-m", "gftmocap", *arguments, python=python)} if python else {}


def best_times(*works: Callable[[], object]) -> list[float]:
    """The least of several runs of each, in seconds. Work that takes over ten seconds runs once.

    They take turns, so that a machine that slows down for a while slows them all.
    """
    times: list[list[float]] = [[] for _ in works]
    for turn in range(1, TURNS + 1):
        for work, taken in zip(works, times, strict=True):
            while sum(taken) < 10 and (len(taken) < min(turn, 2) or sum(taken[1:]) < turn * TURN_S):
                start = time.perf_counter()
                work()
                taken.append(time.perf_counter() - start)
    return [min(taken) for taken in times]


def peak_bytes(work: Callable[[], object]) -> int:
    """A process's peak resident size, or the most that a call has allocated at once."""
    if isinstance(work, Process):
        return work.peak_bytes
    tracemalloc.start()
    work()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


def _seconds(value: float) -> str:
    scale, unit = (1, "s") if value >= 0.9995 else (1e3, "ms") if value >= 0.9995e-3 else (1e6, "µs")
    return f"{value * scale:.3g} {unit}"


def run(cases: Iterable[Case], only: str = "") -> list[tuple[float, str]]:
    """Print a Markdown row for each case whose name holds `only`; return (ratio / target, name) pairs."""
    print("| Work | Input | Time | Peak MB | Fastest peer | Its time | Ratio | Target |\n" + "|---" * 8 + "|")
    gaps = []
    for case in (case for case in cases if only in case.name):
        here = {name: peer for name, peer in case.peers.items() if callable(peer)}
        ours, *theirs = best_times(case.ours, *here.values())
        cells = [case.name, case.size, _seconds(ours), f"{peak_bytes(case.ours) / 1e6:.0f}", "", "", "", ""]
        if case.peers:
            times = case.peers | dict(zip(here, theirs, strict=True))
            name = min(times, key=times.get)
            ratio = times[name] / ours
            cells[4:] = [
                name,
                _seconds(times[name]),
                f"{ratio:.2f}×",
                f"{case.target:.2g}×" if case.target else "",
            ]
            if case.target:
                gaps.append((ratio / case.target, f"{case.name}, {case.size}"))
        print(f"| {' | '.join(cells)} |", flush=True)
    return gaps


def main(cases: Callable[[], Iterable[Case]]) -> None:
    """Run one file's cases; a word on the command line picks those whose name holds it."""
    run(cases(), *sys.argv[1:2])
