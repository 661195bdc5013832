"""One loop for work on many files or motions: in this process, on the cores, or on a Dask cluster."""

from __future__ import annotations

import os
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, nullcontext, suppress
from contextvars import ContextVar
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeAlias, TypeVar

T = TypeVar("T")
Tracker: TypeAlias = Callable[[Iterable[Any], int, str], Iterable[Any]]

_START_S, _HANDOVER_S = 2.0, 0.3  # what it costs to start processes, and to use those that run
_MOST_ON_DEMAND = 8


@dataclass
class _OnDemand:
    jobs: int = 0  # that are running

    def pays(self, seconds: float) -> bool:
        """Whether processes would do so much work sooner than this one. If so, they count as running."""
        if seconds < (cost := _HANDOVER_S if self.jobs else _START_S):
            return False
        from joblib import cpu_count

        jobs = min(cpu_count(), _MOST_ON_DEMAND)
        if sooner := seconds / jobs + cost < seconds:
            self.jobs = jobs
        return sooner


_tracker: ContextVar[Tracker | None] = ContextVar("tracker", default=None)
_on_demand: ContextVar[_OnDemand | None] = ContextVar("on_demand", default=None)


@contextmanager
def workers(*, jobs: int | None = 1, scheduler: str | None = None) -> Iterator[None]:
    """Spread the work inside this block over `jobs` processes (−1: all cores) or over a Dask cluster.

    Args:
        jobs: Local processes. Starting them takes a second or two, so it pays for large jobs only. None
            starts up to eight as soon as a loop's pace shows that they will pay, as commands do by default.
        scheduler: The address of a running Dask scheduler. Its workers must see the files at the same paths.

    Examples:
        >>> walks, _ = gm.synthetic.walking_cohort(n_subjects=1)
        >>> with gm.parallel.workers(jobs=1):  # or -1, for all cores
        ...     spectra = gm.spectral.energy_spectra(walks)
    """
    if jobs == 0:
        raise ValueError("jobs must be a number of processes, or -1 for all cores.")
    with ExitStack() as stack:
        if scheduler is not None:
            from joblib import parallel_config

            try:
                from distributed import Client
            except ImportError as error:
                raise ValueError('A scheduler needs Dask: python -m pip install ".[cluster]"') from error
            stack.enter_context(Client(scheduler, timeout=10))
            stack.enter_context(parallel_config(backend="dask"))
        elif jobs is None:
            stack.callback(_on_demand.reset, _on_demand.set(_OnDemand()))
        elif jobs != 1:
            from joblib import parallel_config

            stack.enter_context(parallel_config(backend="loky", n_jobs=jobs))
        yield


@contextmanager
def progress(tracker: Tracker | None) -> Iterator[None]:
    """Pass each long loop inside this block through `tracker(items, total, description)`."""
    token = _tracker.set(tracker)
    try:
        yield
    finally:
        _tracker.reset(token)


def tracked(items: Iterable[T], total: int, description: str) -> Iterable[T]:
    """The same items, counted on the progress bar if there is one."""
    tracker = _tracker.get()
    return items if tracker is None or total < 2 or not description else tracker(items, total, description)


def on_cluster() -> bool:
    """Whether `parallel_map` would send its work to a Dask cluster."""
    if "distributed" not in sys.modules:
        return False
    from joblib.parallel import get_active_backend

    return type(get_active_backend()[0]).__name__ == "DaskDistributedBackend"


def parallel_map(
    function: Callable[..., T], items: Iterable[Any], *shared: Any, description: str = ""
) -> list[T]:
    """`[function(item, *shared) for item in items]` through joblib's active backend, in order.

    Workers run it in the caller's current folder, and a cluster's each get `shared` once. The `description`
    labels a progress bar.
    """
    work = list(items)
    results = _spread if len(work) > 1 and _spreads() else _in_turn
    return list(tracked(results(function, work, shared), len(work), description))


def _in_turn(function: Callable[..., T], work: list[Any], shared: tuple[Any, ...]) -> Iterator[T]:
    demand, began = _on_demand.get(), 0.0
    for done, item in enumerate(work):
        if done == 1:  # the first item pays for imports and caches
            began = time.thread_time()
        elif demand and 1 < done < len(work) - 1:
            spent = time.thread_time() - began
            if spent > _HANDOVER_S / 3 and demand.pays(spent / (done - 1) * (len(work) - done)):
                yield from _spread(function, work[done:], shared, backend="loky", n_jobs=demand.jobs)
                return
        yield function(item, *shared)


def _spread(function: Callable[..., T], work: list[Any], shared: tuple[Any, ...], **how: Any) -> Iterator[T]:
    from joblib import Parallel, delayed, parallel_config

    task = _Task(function, shared, _current_folder())
    with parallel_config(backend="dask", scatter=[task]) if on_cluster() else nullcontext():
        # joblib would park a bare large item on one Dask worker, and lose it if that worker stopped.
        yield from Parallel(return_as="generator", **how)(delayed(_run)(task, (item,)) for item in work)


def _spreads() -> bool:
    if "joblib" not in sys.modules:  # then nobody has asked for workers, and its import time is saved
        return False
    from joblib import effective_n_jobs

    return on_cluster() or effective_n_jobs(None) > 1


@dataclass(eq=False)
class _Task:
    function: Callable[..., Any]
    shared: tuple[Any, ...]
    folder: str


def _current_folder() -> str:
    try:
        return str(Path.cwd())
    except OSError:  # it has been removed
        return ""


class _Visits:
    """Takes a worker to its callers' folders, since it outlives a call and would stay where it started.

    A process has one current folder, so its threads can serve only one folder at a time.
    """

    def __init__(self) -> None:
        self.turn, self.folder, self.tasks, self.way_back = threading.Condition(), "", 0, ExitStack()

    @contextmanager
    def to(self, folder: str) -> Iterator[None]:
        with self.turn:
            self.turn.wait_for(lambda: not self.tasks or self.folder == folder)
            if not self.tasks:
                self._enter(folder)
            self.tasks += 1
        try:
            yield
        finally:
            with self.turn, suppress(OSError):
                self.tasks -= 1
                if not self.tasks:
                    self.turn.notify_all()
                    self.way_back.close()

    def _enter(self, folder: str) -> None:
        home, self.folder = _current_folder(), folder
        try:
            os.chdir(folder)
        except OSError:  # this machine lacks it, so a relative path must find nothing
            os.chdir(self.way_back.enter_context(tempfile.TemporaryDirectory()))
        self.way_back.callback(os.chdir, home)


_visits = _Visits()


def _run(task: _Task, item: tuple[Any]) -> Any:
    from joblib import parallel_config

    with parallel_config(backend="sequential"), _visits.to(task.folder):
        return task.function(*item, *task.shared)
