"""The command line's words, before Typer makes values of them."""

from __future__ import annotations

import glob
import os
from collections import Counter
from itertools import pairwise
from typing import Any

from typer.core import TyperCommand

from gftmocap.errors import MotionError


def expanded(words: list[str]) -> list[str]:
    """The words with ``~``, ``*`` and ``?`` worked out, which Windows leaves to each program.

    Typer does so only for words that it fetches itself. A bracket is part of a name, as is usual there.
    """
    result = []
    for word in map(os.path.expanduser, words):
        wild = "*" in word or "?" in word
        matches = glob.glob(word.replace("[", "[[]"), recursive=True) if wild else []  # noqa: PTH207
        result += sorted(matches) or [word]
    return result


def listing(words: list[str], *names: str) -> list[str]:
    """Let an option, by any of its `names`, take all the words up to the next, as a wildcard gives them."""
    result, inside = words[:1], False
    for before, word in pairwise(words):
        inside = before in names or (inside and not word.startswith("-"))
        result += [names[0], word] if inside and before not in names else [word]
    return result


class Command(TyperCommand):
    """A command that refuses a second value for an option that takes one, where Typer would keep the last."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        """Check for repeats, and then parse as usual."""
        given: list[Any] = self.make_parser(ctx).parse_args(args=list(args))[2]
        for option, count in Counter(given).items():
            if count > 1 and not (option.multiple or option.is_flag):
                raise MotionError(f"{option.opts[0]} takes one value, but is given {count} times. Keep one.")
        return super().parse_args(ctx, args)
