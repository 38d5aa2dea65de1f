"""Keeps clients running against a cluster, and brings them to rest."""

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass

from . import CAST
from .clients import Audience, MoodSetter, Prompter, Watcher
from .cluster import Cluster
from .driver import Driver
from .stale_host import StaleHost
from .typist import Typist
from .waiting import until
from .wire import Dialler, Session

# Longer than any fault, so that such a client is still on an old writer when it wakes.
PATIENT_S = 9


@dataclass(frozen=True)
class Crowd:
    audience: Audience
    readers: list[Watcher | Prompter]

    async def until_all_answer(self) -> None:
        now = time.monotonic()
        await until("every character answers a new prompt", lambda: self.audience.all_answer(now))

    async def settle(self) -> None:
        """Stops sending, and waits until nobody is owed anything."""
        audience, history = self.audience, self.audience.history
        audience.hushed = True
        senders = (history.players | history.directors).values()
        await until("all that was sent is answered", lambda: not any(one.unanswered() for one in senders))
        await until("every prompt is answered", lambda: not audience.open_prompts)
        end = max(reader.position for reader in self.readers)
        await until("every reader catches up", lambda: all(reader.position >= end for reader in self.readers))


@asynccontextmanager
async def gathered(cluster: Cluster, audience: Audience, seed: int, *, full: bool) -> AsyncIterator[Crowd]:
    """One player and one watcher, or a `full` house. A client that fails ends the block."""
    world = cluster.world_dialler
    player, watcher = Prompter("pia", audience, seed, every_s=0.1), Watcher("watcher", audience)
    sessions: list[tuple[Dialler, Session]] = [
        (world("player"), player.session),
        (world("watcher"), watcher.session),
    ]
    crowd = Crowd(audience, [player, watcher])
    if full:
        player = Prompter("quin", audience, seed, every_s=0.3)
        watcher = Watcher("patient watcher", audience)
        crowd.readers.extend([player, watcher])
        sessions += [
            (world("player", PATIENT_S), player.session),
            (world("watcher", PATIENT_S), watcher.session),
            (world("bridge"), StaleHost(CAST[-1], audience, world("agent")).session),
        ]
        # One stays with each bridge, and one takes whichever is up.
        for index, bridges in enumerate([cluster.bridges[:1], cluster.bridges[1:], cluster.bridges]):
            director = MoodSetter(f"director_{index}", CAST[index], audience, seed, every_s=0.6)
            sessions.append((cluster.bridge_dialler(bridges, "director"), director.session))
        # The driven character may be dealt to an agent of either bridge.
        for bridge in cluster.bridges:
            driver = Driver(f"driver of {bridge.name}", audience.history, seed)
            sessions.append((cluster.bridge_dialler([bridge], "renderer"), driver.session))
    async with asyncio.TaskGroup() as group:
        tasks = [group.create_task(dialler.keep_up(session)) for dialler, session in sessions]
        if full:
            tasks.append(group.create_task(Typist(cluster, audience, seed).keep_up()))
        yield crowd
        for task in tasks:
            task.cancel()
