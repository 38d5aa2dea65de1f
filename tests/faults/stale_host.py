"""A host that takes a character, loses it, and goes on acting under its old passes.

It has a bridge link of its own, because a real bridge would stop such acts before the world saw them.
"""

import asyncio
import secrets
from dataclasses import dataclass
from itertools import count

from .clients import Audience
from .history import Attempt
from .wire import Connection, Dialler, Link

# Long enough for an agent to play the character in between.
REST_S = 3

# A turn that is held up by a fault is given up, so that the character is not kept from the agents.
TURN_S = 10


@dataclass(frozen=True)
class Lease:
    epoch: int
    key: bytes


class StaleHost:
    def __init__(self, character: str, audience: Audience, as_agent: Dialler) -> None:
        self.character, self.audience, self.as_agent = character, audience, as_agent
        self.history = audience.history
        self.tags = count(1)
        self.leases: list[Lease] = []
        self.last_number = 0

    async def session(self, world: Connection) -> None:
        await asyncio.sleep(REST_S)
        if not self.audience.hushed:
            async with asyncio.timeout(TURN_S):
                await self.take_turn(world)

    async def take_turn(self, world: Connection) -> None:
        name, bridge = f"stale-{secrets.token_hex(4)}", world.link("HostBodies")
        await bridge.send({"hello": {"name": name}})
        await bridge.expect("primer")
        key = secrets.token_bytes(16)
        # With the same key and bridge twice, nothing but the epoch tells the old pass from the new.
        for _ in range(2):
            async with self.as_agent.connect() as connection:
                host = connection.link("HostMinds")
                lease = await self.take(host, name, key)
                # The oldest of these has been through an agent's hands, and perhaps a change of world.
                for old in self.leases[-3:-1]:
                    await self.act(bridge, old, times=1)
                await self.act(bridge, lease, times=2)
                await host.close()
        await self.act(bridge, lease, times=1, lost=True)

    async def take(self, host: Link, bridge: str, key: bytes) -> Lease:
        brings = [{"id": self.character, "sheet_json": "{}"}]
        await host.send({"hello": {"name": bridge, "key": key, "bridge": bridge, "brings": brings}})
        grant = await host.expect("grant")
        self.history.leases.append((grant.character, grant.epoch))
        self.leases.append(Lease(grant.epoch, key))
        self.last_number = grant.last_number
        return self.leases[-1]

    async def act(self, bridge: Link, lease: Lease, times: int, lost: bool = False) -> None:
        attempt = Attempt(
            self.character, lease.epoch, next(self.tags), stale=lost or lease != self.leases[-1]
        )
        self.history.attempts.append(attempt)
        # A number that has not been used, so that it cannot be turned away as a repeat.
        self.last_number += 1
        command = {
            "pass": {"character": self.character, "epoch": lease.epoch, "key": lease.key},
            "number": self.last_number,
            "act": {"compound": {"name": "chalk", "args": [{"number": attempt.tag}]}},
            "source": "stale_host",
        }
        for _ in range(times):
            await bridge.send({"act": {"command": command}})
            receipt = (await bridge.expect("receipt")).receipt
            attempt.receipts.append((receipt.WhichOneof("verdict"), receipt.position))
