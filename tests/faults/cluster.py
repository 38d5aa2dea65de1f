"""A deployment in containers: PostgreSQL, worlds, bridges and three agents, with TLS and tokens."""

import asyncio
import os
import secrets
import ssl
import tempfile
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import grpc

from . import DRILL
from .docker import Build, Container, Network, docker, network, run
from .waiting import PATIENCE_S, Stuck, until
from .wire import Dialler

WORLD_PORT, BRIDGE_PORT, TELNET_PORT, MONITOR_PORT = 7411, 7412, 7413, 7415
AGENTS = 3
POSTGRES_IMAGE = "troupe-test-postgres"


@dataclass(frozen=True)
class Cluster:
    build: Build
    # It has the keys, and the database's password.
    private: Path
    database: Container
    worlds: list[Container]
    bridges: list[Container]
    agents: list[Container]

    @property
    def services(self) -> list[Container]:
        return [*self.worlds, *self.bridges, *self.agents]

    def world_dialler(self, role: str, patience_s: int = 2) -> Dialler:
        addresses = [f"{world.ip}:{WORLD_PORT}" for world in self.worlds]
        return Dialler("WorldService", addresses, self.private / "keys" / role, patience_s)

    def bridge_dialler(self, bridges: list[Container], role: str) -> Dialler:
        addresses = [f"{bridge.ip}:{BRIDGE_PORT}" for bridge in bridges]
        return Dialler("BridgeService", addresses, self.private / "keys" / role)

    async def status(self) -> tuple[Container, Any]:
        """The writer, and its `GetStatusResponse`."""
        try:
            async with asyncio.timeout(PATIENCE_S):
                while True:
                    async with self.world_dialler("watcher").connect() as connection:
                        try:
                            status = await connection.call("unary_unary", "GetStatus", {})
                        except grpc.aio.AioRpcError:
                            continue
                    ip = connection.address.partition(":")[0]
                    return next(world for world in self.worlds if world.ip == ip), status
        except TimeoutError:
            raise Stuck(f"waited {PATIENCE_S} s until a world serves") from None

    async def until_whole(self) -> None:
        """Waits until every service is ready, and every agent plays somebody."""
        for service in self.services:
            await until(f"{service.name} is ready", partial(self.is_ready, service))

        async def is_spread() -> bool:
            _, status = await self.status()
            return {casting.host for casting in status.cast} == {agent.name for agent in self.agents}

        await until("the cast is spread over the agents", is_spread, every_s=0.2)

    async def is_ready(self, service: Container) -> bool:
        trust = ssl.create_default_context(cafile=self.private / "keys/watcher/ca.crt")
        try:
            async with asyncio.timeout(2):
                reader, writer = await asyncio.open_connection(
                    service.ip, MONITOR_PORT, ssl=trust, server_hostname="troupe-monitor"
                )
                try:
                    writer.write(b"GET /readyz HTTP/1.1\r\nHost: troupe-monitor\r\n\r\n")
                    return b" 200 " in await reader.readline()
                finally:
                    writer.close()
        except ssl.SSLCertVerificationError:
            raise
        except OSError:
            return False

    async def journal(self) -> list[str]:
        query = "select entry from troupe.journal order by position"
        return (await docker("exec", self.database.id, "psql", "-U", "troupe", "-Atc", query)).splitlines()

    async def export(self) -> str:
        password = {"TROUPE_WORLD__STORE_PASSWORD_FILE": str(self.private / "password")}
        return await run(self.build.binary, "export", "--store", store_url(self.database), env=password)

    async def admin(self, *args: str) -> None:
        worlds = ",".join(self.world_dialler("operator").addresses)
        await run(self.build.binary, "admin", *args, "--world", worlds, "--keys", self.private / "keys")


def store_url(database: Container) -> str:
    return f"postgres://troupe@{database.ip}:5432/troupe?sslmode=disable"


@asynccontextmanager
async def deployed(
    build: Build,
    logs: Path,
    story: Sequence[str],
    copies: int = 2,
    settings: Sequence[str] = (),
) -> AsyncIterator[Cluster]:
    """Starts `copies` of `troupe world STORY...` and of the bridge. Each setting is `VARIABLE=VALUE`."""
    with tempfile.TemporaryDirectory() as private:
        async with network() as net:
            cluster = await create(build, net, Path(private), story, copies, settings)
            everything = [cluster.database, *cluster.services]
            try:
                # All at once, because they are meant to start in any order.
                await asyncio.gather(*(container.start() for container in everything))
                yield cluster
            finally:
                logs.mkdir(parents=True, exist_ok=True)
                await asyncio.gather(*(container.save_log(logs) for container in everything))


async def create(
    build: Build, net: Network, private: Path, story: Sequence[str], copies: int, settings: Sequence[str]
) -> Cluster:
    worlds, bridges, agents = (
        {f"{role}-{n}": str(net.subnet[first + n]) for n in range(1, count + 1)}
        for role, first, count in (("world", 10, copies), ("bridge", 20, copies), ("agent", 30, AGENTS))
    )
    await run(build.binary, "keys", "--dir", private / "keys", *worlds.values(), *bridges.values())
    password = secrets.token_hex(16)
    (private / "password").write_text(password)
    # Told no time zone, `initdb` reads them all, which can take ten seconds.
    variables = ["--env=TZ=UTC", "--env=POSTGRES_USER=troupe", f"--env=POSTGRES_PASSWORD={password}"]
    database = await net.create("database", str(net.subnet[2]), *variables, POSTGRES_IMAGE)

    async def service(name: str, ip: str, role: str, *args: str, options: Sequence[str] = ()) -> Container:
        return await net.create(
            name,
            ip,
            # Only their owner can read the keys.
            f"--user={os.getuid()}",
            f"--volume={private / 'keys' / role}:/keys:ro",
            *(f"--env={setting}" for setting in ("NO_COLOR=1", *settings)),
            *options,
            build.image,
            *(role, *args, "--keys=/keys", f"--monitor=0.0.0.0:{MONITOR_PORT}"),
        )

    world_options = [
        f"--volume={DRILL}:/drill:ro",
        f"--volume={private / 'password'}:/password:ro",
        "--env=TROUPE_WORLD__STORE_PASSWORD_FILE=/password",
    ]
    listeners = [f"--listen=0.0.0.0:{WORLD_PORT}", f"--telnet=0.0.0.0:{TELNET_PORT}"]
    world_args = [*story, f"--store={store_url(database)}", *listeners]
    to_world = "--world=" + ",".join(f"{ip}:{WORLD_PORT}" for ip in worlds.values())
    to_bridge = "--bridge=" + ",".join(f"{ip}:{BRIDGE_PORT}" for ip in bridges.values())
    listen = f"--listen=0.0.0.0:{BRIDGE_PORT}"
    return Cluster(
        build,
        private,
        database,
        [await service(name, ip, "world", *world_args, options=world_options) for name, ip in worlds.items()],
        [
            await service(name, ip, "bridge", f"--name={name}", listen, to_world)
            for name, ip in bridges.items()
        ],
        [
            await service(name, ip, "agent", f"--name={name}", to_world, to_bridge)
            for name, ip in agents.items()
        ],
    )
