"""How kernels are compiled: once, cached on disk, and with a word to whoever waits."""

import contextlib
import functools
import logging
import pickle
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numba
from numba.core import caching, event

# Kernels allocate nothing, so they need no reference counts, which would cost more than a short pair does.
_OPTIONS = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True, "_nrt": False}
# numba watches only a kernel's own file. With this in its name, it sees changes to its subkernels too.
_SOURCES = zlib.crc32(b"".join(path.read_bytes() for path in sorted(Path(__file__).parent.glob("*.py"))))
_kernels: list[Any] = []


class _Cache(caching.FunctionCache):
    """numba's cache, which is done without where it is damaged or the disk is full."""

    def load_overload(self, signature: Any, context: Any) -> Any:
        try:
            return super().load_overload(signature, context)
        except Exception:  # a cut-off or overwritten file can fail in any way as it is unpickled
            with contextlib.suppress(OSError):
                self.flush()
            return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        with contextlib.suppress(OSError, EOFError, pickle.UnpicklingError):
            super().save_overload(signature, compiled)


def kernel(function: Callable[..., Any]) -> Any:
    """Compile a function that Python calls.

    numba caches beside the source or, on a read-only install, in the user's cache folder. Where neither can
    be written, each process compiles for itself.
    """
    function.__qualname__ += f"_{_SOURCES:08x}"
    compiled = numba.njit(**_OPTIONS)(function)
    with contextlib.suppress(RuntimeError):
        compiled._cache = _Cache(function)  # as enable_caching does with its own class
    _kernels.append(compiled)
    return compiled


def subkernel(function: Callable[..., Any]) -> Any:
    """Compile a function that only kernels call. It is cached as part of them."""
    return numba.njit(no_cpython_wrapper=True, **_OPTIONS)(function)


def inlined(function: Callable[..., Any]) -> Any:
    """A subkernel for inner loops, where a call would cost more than its work."""
    return numba.njit(no_cpython_wrapper=True, forceinline=True, **_OPTIONS)(function)


@functools.cache
def _announce(outlook: str) -> None:
    logging.getLogger(__name__).warning(
        "Compiling the matcher for this computer takes a few seconds. %s", outlook
    )


class _Announcer(event.Listener):
    def on_start(self, compiling: Any) -> None:
        if (dispatcher := compiling.data["dispatcher"]) in _kernels:
            kept = dispatcher.stats.cache_path is not None
            _announce(
                "It is kept for next time."
                if kept
                else "To keep it, set NUMBA_CACHE_DIR to a writable folder."
            )

    def on_end(self, compiling: Any) -> None:
        pass


event.register("numba:compile", _Announcer())
