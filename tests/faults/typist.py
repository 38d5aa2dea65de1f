"""A telnet player, who never sends a line twice and cannot resume."""

import asyncio
import re
import secrets
from contextlib import suppress
from random import Random
from typing import NoReturn

from . import TYPIST
from .clients import Audience
from .cluster import TELNET_PORT, Cluster
from .wire import RETRY_S

# The drill is never this quiet, so a link that is has been lost.
SILENCE_S = 4

EVERY_S = 0.3

# Telnet's commands, and the prompt.
NOT_TEXT = re.compile(rb"\xff[\xfb-\xfe].|\xff[\xef-\xfa]|> ", re.DOTALL)


class Typist:
    def __init__(self, cluster: Cluster, audience: Audience, seed: int) -> None:
        self.cluster, self.audience, self.dice = cluster, audience, Random(f"{seed} {TYPIST}")
        self.record, self.password = audience.history.typist, secrets.token_hex(8)

    async def keep_up(self) -> NoReturn:
        while True:
            async with self.cluster.world_dialler("player").connect() as writer:
                host, token = writer.address.partition(":")[0], writer.token
            with suppress(OSError):
                await self.session(host, token)
            await asyncio.sleep(RETRY_S)

    async def session(self, host: str, token: str) -> None:
        reader, writer = await asyncio.wait_for(asyncio.open_connection(host, TELNET_PORT), SILENCE_S)
        texts: list[str] = []
        typing = None
        try:
            writer.write(f"connect {TYPIST} {token} {self.password}\r\n".encode())
            while (line := await asyncio.wait_for(reader.readline(), SILENCE_S)).endswith(b"\n"):
                texts.append(NOT_TEXT.sub(b"", line).decode().strip())
                if not typing and texts[-1].lower() == f"you are {TYPIST}.":
                    self.record.sessions.append(texts)
                    typing = asyncio.create_task(self.type(writer))
        finally:
            if typing:
                typing.cancel()
            writer.close()

    async def type(self, writer: asyncio.StreamWriter) -> None:
        while not self.audience.hushed and not writer.is_closing():
            self.record.sent += 1
            writer.write(f"scrawl {self.record.sent}\r\n".encode())
            await asyncio.sleep(self.dice.uniform(0, 2 * EVERY_S))
