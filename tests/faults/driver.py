"""A renderer that drives one body, and writes down each attempt that it confirms."""

import asyncio
from random import Random

from . import DRIVEN
from .history import History
from .wire import Connection, Link

# It takes up to this long over an attempt, so that most faults strike in the middle of one.
LONGEST_S = 2

# How often it does each thing with an attempt.
ENDINGS = {"confirm": 16, "fail": 2, "hang up": 2}


class Driver:
    def __init__(self, name: str, history: History, seed: int) -> None:
        self.name, self.history, self.dice = name, history, Random(f"{seed} {name}")

    async def session(self, bridge: Connection) -> None:
        link = bridge.link("Render")
        await link.send({"hello": {"protocol": 1, "name": self.name, "drives": [DRIVEN]}})
        working: asyncio.Task[None] | None = None
        try:
            while True:
                perform = await link.expect("perform")
                if perform.drive:
                    # A character's next performance replaces its last.
                    if working:
                        working.cancel()
                    working = asyncio.create_task(self.work(link, perform.id, perform.attempt))
        finally:
            if working:
                working.cancel()

    async def work(self, link: Link, performance: str, is_attempt: bool) -> None:
        await asyncio.sleep(self.dice.uniform(0, LONGEST_S))
        (ending,) = self.dice.choices(list(ENDINGS), list(ENDINGS.values())) if is_attempt else ["finish"]
        if ending == "hang up":
            await link.call.done_writing()
            return
        if ending == "confirm":
            # An attempt's id is the position of its beginning in the journal.
            self.history.confirmed.append(int(performance))
        await link.send({"finished": {"id": performance, "failed": ending == "fail"}})
