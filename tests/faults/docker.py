"""Containers on a network of their own, and the ways to harm one."""

import asyncio
import os
import secrets
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, field
from ipaddress import IPv4Network
from pathlib import Path

from . import ROOT

FREEZE_TRIES = 5


async def run(*command: str | Path, stdin: str = "", env: dict[str, str] | None = None) -> str:
    pipe = asyncio.subprocess.PIPE
    process = await asyncio.create_subprocess_exec(
        *command, stdin=pipe, stdout=pipe, stderr=pipe, env=os.environ | (env or {})
    )
    output, errors = await process.communicate(stdin.encode())
    if process.returncode:
        raise RuntimeError(f"{' '.join(map(str, command))}: status {process.returncode}\n{errors.decode()}")
    return output.decode()


async def docker(*args: str | Path) -> str:
    return (await run("docker", *args)).strip()


@dataclass(frozen=True)
class Container:
    name: str
    id: str
    ip: str

    async def start(self) -> None:
        await docker("start", self.id)

    async def kill(self) -> None:
        await docker("kill", self.id)

    async def terminate(self) -> int:
        """Sends SIGTERM, and returns the exit status."""
        await docker("stop", self.id)
        return int(await self.inspect(".State.ExitCode"))

    async def freeze(self) -> None:
        # On a busy machine the kernel may not freeze every process in time, and then Docker thaws them all.
        for _ in range(FREEZE_TRIES - 1):
            with suppress(RuntimeError):
                await docker("pause", self.id)
                return
        await docker("pause", self.id)

    async def thaw(self) -> None:
        await docker("unpause", self.id)

    async def cut(self, peer: "Container | None" = None) -> None:
        """Drops every packet to and from `peer`, or anybody. Neither end is told."""
        inward, outward = (
            (f"ip saddr {peer.ip}", f"ip daddr {peer.ip}") if peer else ("iif != lo", "oif != lo")
        )
        await self.firewall(f"""
            table ip cut {{
                chain inward {{ type filter hook input priority 0; {inward} drop; }}
                chain outward {{ type filter hook output priority 0; {outward} drop; }}
            }}""")

    async def mend(self) -> None:
        await self.firewall("delete table ip cut")

    async def firewall(self, rules: str) -> None:
        """The machine's `nft` is run in the container's network namespace, so the image needs none."""
        pid = await self.inspect(".State.Pid")
        if pid == "0":
            raise RuntimeError(f"{self.name} is not running")
        as_root = ["sudo"] if os.getuid() else []
        await run(*as_root, "nsenter", "--target", pid, "--net", "nft", "--file", "-", stdin=rules + "\n")

    async def inspect(self, path: str) -> str:
        return await docker("inspect", "--format", "{{" + path + "}}", self.id)

    async def save_log(self, folder: Path) -> None:
        with (folder / f"{self.name}.log").open("wb") as log:
            command = ["docker", "logs", self.id]
            await (await asyncio.create_subprocess_exec(*command, stdout=log, stderr=log)).wait()


@dataclass
class Network:
    name: str
    subnet: IPv4Network
    # Each container's name in Docker, noted before it is made so that none is left behind.
    members: list[str] = field(default_factory=list)

    async def create(self, name: str, ip: str, *args: str | Path) -> Container:
        """It keeps its address when it is started again."""
        self.members.append(full_name := f"{self.name}-{name}")
        await docker("create", "--name", full_name, "--hostname", name, "--net", self.name, "--ip", ip, *args)
        return Container(name, full_name, ip)


@asynccontextmanager
async def network() -> AsyncIterator[Network]:
    name = f"troupe-faults-{secrets.token_hex(4)}"
    # Docker finds a free subnet, but allows fixed addresses only in one that it was given.
    await docker("network", "create", "--internal", name)
    subnet = await docker("network", "inspect", "--format", "{{(index .IPAM.Config 0).Subnet}}", name)
    await docker("network", "rm", name)
    await docker("network", "create", "--internal", "--subnet", subnet, name)
    made = Network(name, IPv4Network(subnet))
    try:
        yield made
    finally:
        if made.members:
            await docker("rm", "--force", "--volumes", *made.members)
        await docker("network", "rm", name)


@dataclass(frozen=True)
class Build:
    binary: Path
    image: str


@asynccontextmanager
async def packed(binary: Path) -> AsyncIterator[Build]:
    """An image of this very binary, so that an old one is never tested by mistake."""
    image = f"troupe-faults:{secrets.token_hex(4)}"
    await run(ROOT / ".ci/images", binary, image)
    try:
        yield Build(binary, image)
    finally:
        await docker("rmi", image)
