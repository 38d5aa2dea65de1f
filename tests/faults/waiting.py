"""Waits for a condition, up to a deadline."""

import asyncio
import time
from collections.abc import Awaitable, Callable

# Far beyond any timeout of the services, so that a busy machine does not pass for a fault.
PATIENCE_S = 60


class Stuck(Exception):
    """Something did not happen in time."""


async def until(what: str, holds: Callable[[], bool | Awaitable[bool]], every_s: float = 0.05) -> None:
    deadline = time.monotonic() + PATIENCE_S
    while not (result if isinstance(result := holds(), bool) else await result):
        if time.monotonic() > deadline:
            raise Stuck(f"waited {PATIENCE_S} s until {what}")
        await asyncio.sleep(every_s)
