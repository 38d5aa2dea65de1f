"""What goes into a reply: text of a size that a model can read, and the warnings of its own call."""

import warnings
from collections.abc import Iterable
from contextvars import ContextVar
from itertools import accumulate, takewhile
from typing import Any, TypeVar

from ..errors import TroupeWarning

T = TypeVar("T")

MAX_CHARACTERS = 20_000
# `warnings.catch_warnings` is for the whole process, and calls run side by side.
WARNINGS: ContextVar[list[str]] = ContextVar("warnings")


def clipped(text: str) -> str:
    if len(text) <= MAX_CHARACTERS:
        return text
    return f"{text[:MAX_CHARACTERS]}\n[{len(text) - MAX_CHARACTERS} more characters are left out]"


def fitted(items: Iterable[T]) -> list[T]:
    """As many of the first as fit."""
    items = list(items)
    sizes = accumulate(len(str(item)) for item in items)
    return items[: sum(1 for _ in takewhile(lambda size: size <= MAX_CHARACTERS, sizes))]


def collect_warnings() -> None:
    """From now on, keeps each of Troupe's warnings for the call that caused it."""
    show = warnings.showwarning

    def keep(message: Warning | str, category: type[Warning], *where: Any, **how: Any) -> None:
        if category is TroupeWarning:
            WARNINGS.get([]).append(clipped(str(message)))
        else:
            show(message, category, *where, **how)

    warnings.simplefilter("always", TroupeWarning)
    warnings.showwarning = keep


def forget_warnings() -> None:
    WARNINGS.set([])


def call_warnings() -> list[str]:
    """This call's so far: the first, and as many more as fit."""
    found = WARNINGS.get([])
    return fitted(found) or found[:1]
