"""Does a fault to a container, and undoes it."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from datetime import UTC, datetime
from typing import Any

from .cluster import Cluster
from .docker import Container
from .history import History
from .schedule import Fault, Kind, Role


@asynccontextmanager
async def harmed(target: Container, kind: Kind, peer: Container | None = None) -> AsyncIterator[None]:
    """After an error nothing is undone, since the containers are about to be removed."""
    match kind:
        case "kill":
            await target.kill()
            yield
            await target.start()
        case "drain":
            if status := await target.terminate():
                raise RuntimeError(f"{target.name} ended with status {status} on SIGTERM")
            yield
            await target.start()
        case "freeze":
            await target.freeze()
            yield
            await target.thaw()
        case "cut":
            await target.cut(peer)
            yield
            await target.mend()


async def inflict(cluster: Cluster, writer: Container, status: Any, fault: Fault, history: History) -> None:
    agent = cluster.agents[fault.pick % len(cluster.agents)]
    # That agent's bridge, since cutting a link that does not exist would show nothing.
    in_use = {host.bridge for host in status.hosts if host.name == agent.name}

    def find(role: Role) -> Container:
        candidates = {
            "database": [cluster.database],
            "writer": [writer],
            "standby": [world for world in cluster.worlds if world != writer],
            "bridge": [bridge for bridge in cluster.bridges if bridge.name in in_use] or cluster.bridges,
            "agent": [agent],
        }[role]
        return candidates[fault.pick % len(candidates)]

    target, peer = find(fault.role), find(fault.peer) if fault.peer else None
    await asyncio.sleep(fault.after_s)
    whom = f"{target.name} ({fault.role})" + (f" from {peer.name}" if peer else "")
    history.faults.append(f"{datetime.now(UTC):%H:%M:%S.%f} {fault.kind} {whom} for {fault.lasts_s:.1f} s")
    print(len(history.faults), history.faults[-1], flush=True)
    async with harmed(target, fault.kind, peer):
        await asyncio.sleep(fault.lasts_s)
