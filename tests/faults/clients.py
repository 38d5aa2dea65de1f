"""Players, directors and watchers that keep to the contracts, and write down what they see."""

import asyncio
import secrets
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from random import Random
from typing import Any

import grpc

from . import CAST
from .history import Director, History, Player, Sender, Sighting
from .wire import Connection, Link

# Of one sender. It keeps a resent direction within the 64 numbers that the world remembers.
MAX_UNANSWERED = 8

# From one player to one character. It keeps a mind within the 16 things that it can have to answer.
MAX_OPEN_PROMPTS = 3


@dataclass
class Prompt:
    character: str
    sent_at: float
    answered_at: float | None = None


@dataclass
class Audience:
    """What the clients share. The watchers tell the players which prompts have been answered."""

    history: History = field(default_factory=History)
    prompts: dict[tuple[str, int], Prompt] = field(default_factory=dict)
    open_prompts: dict[tuple[str, int], Prompt] = field(default_factory=dict)
    # When each character's latest answered prompt was sent.
    heard_at: dict[str, float] = field(default_factory=dict)
    # When each position was first seen.
    seen_at: dict[int, float] = field(default_factory=dict)
    # Nothing new is sent while this is set.
    hushed: bool = False

    def all_answer(self, since: float) -> bool:
        """Whether every character has answered a prompt that was sent after `since`."""
        return all(self.heard_at.get(character, 0) > since for character in CAST)

    @contextmanager
    def resuming(self, name: str) -> Iterator[None]:
        try:
            yield
        except grpc.aio.AioRpcError as error:
            if error.code() == grpc.StatusCode.OUT_OF_RANGE and name not in self.history.ahead:
                self.history.ahead.append(name)
            raise


class Watcher:
    def __init__(self, name: str, audience: Audience) -> None:
        self.name, self.audience, self.position = name, audience, 0
        self.seen = audience.history.watchers[name] = []

    async def session(self, world: Connection) -> None:
        with self.audience.resuming(self.name):
            async for page in world.call("unary_stream", "Watch", {"after": self.position}):
                for event in page.events:
                    self.see(event)
                self.position = page.position

    def see(self, event: Any) -> None:
        audience, now = self.audience, time.monotonic()
        self.seen.append(Sighting(event.position, event.seq, event.tick, event.actor, event.act, event.text))
        audience.seen_at.setdefault(event.position, now)
        if event.act == "reply":
            prompt = audience.open_prompts.pop((event.args[0].atom, event.args[1].number), None)
            if prompt:
                prompt.answered_at = now
                audience.heard_at[prompt.character] = prompt.sent_at


class Numberer:
    """Sends numbered messages until they are answered, and now and then one that has been."""

    kind: str

    def __init__(self, name: str, audience: Audience, record: Sender, seed: int, every_s: float) -> None:
        self.name, self.audience, self.sender, self.every_s = name, audience, record, every_s
        self.dice = Random(f"{seed} {name}")
        self.texts: dict[int, str] = {}

    def compose(self, number: int) -> str:
        raise NotImplementedError

    def hear(self, kind: str, message: Any) -> None:
        raise NotImplementedError

    async def converse(self, link: Link) -> None:
        speaking = asyncio.create_task(self.speak(link))
        try:
            while True:
                self.hear(*await link.receive())
        finally:
            speaking.cancel()

    async def speak(self, link: Link) -> None:
        await self.send(link, self.repeats() + self.sender.unanswered())
        while True:
            await asyncio.sleep(self.dice.uniform(0, 2 * self.every_s))
            if self.audience.hushed or len(self.sender.unanswered()) >= MAX_UNANSWERED:
                continue
            number = self.sender.sent = self.sender.sent + 1
            self.texts[number] = self.compose(number)
            await self.send(link, [*(self.repeats() if self.dice.random() < 0.1 else []), number])

    def repeats(self) -> list[int]:
        """Even numbers only: if all were sent again, they would make good any that the world had lost."""
        last = max(self.sender.accepted, default=0)
        numbers = [number for number in range(max(1, last - 3), last + 1) if number % 2 == 0]
        self.sender.repeats += len(numbers)
        return numbers

    async def send(self, link: Link, numbers: list[int]) -> None:
        if numbers:
            await link.send(*({self.kind: {"number": n, "text": self.texts[n]}} for n in numbers))


class Prompter(Numberer):
    """A player who prompts the characters in turn."""

    kind = "line"

    def __init__(self, name: str, audience: Audience, seed: int, every_s: float) -> None:
        self.record = audience.history.players[name] = Player()
        super().__init__(name, audience, self.record, seed, every_s)
        self.first = self.dice.randrange(len(CAST))
        # It proves that the seat is this player's, while the world still has the last link.
        self.secret = secrets.token_hex(16)

    @property
    def position(self) -> int:
        return self.record.texts[-1][0] if self.record.texts else 0

    async def session(self, world: Connection) -> None:
        with self.audience.resuming(self.name):
            link = world.link("Play")
            join = {"name": self.name, "resume_after": self.position, "secret": self.secret}
            await link.send({"join": join})
            welcome = await link.expect("welcome")
            self.record.welcomes.append((max(self.record.accepted, default=0), welcome.last_number))
            await self.converse(link)

    def compose(self, number: int) -> str:
        character, audience = CAST[(self.first + number) % len(CAST)], self.audience
        awaited = [prompt.character for (who, _), prompt in audience.open_prompts.items() if who == self.name]
        if awaited.count(character) >= MAX_OPEN_PROMPTS:
            return f"chalk {number}"
        prompt = Prompt(character, time.monotonic())
        audience.prompts[self.name, number] = audience.open_prompts[self.name, number] = prompt
        return f"prompt {character} with {number}"

    def hear(self, kind: str, message: Any) -> None:
        if kind == "text":
            # A newcomer is shown the yard, which is no event.
            if len(self.record.welcomes) > 1 or not message.text.startswith("Yard\n"):
                self.record.texts.append((message.position, message.text))
        elif kind == "done":
            (self.record.refused if message.refused else self.record.accepted).add(message.number)


class MoodSetter(Numberer):
    """A director who keeps changing one character's mood."""

    kind = "direct"

    def __init__(self, name: str, character: str, audience: Audience, seed: int, every_s: float) -> None:
        self.record = audience.history.directors[name] = Director()
        super().__init__(name, audience, self.record, seed, every_s)
        self.character = character

    async def session(self, bridge: Connection) -> None:
        link = bridge.link("Direct")
        await link.send({"hello": {"director": self.name, "character": self.character}})
        await link.expect("welcome")
        await self.converse(link)

    def compose(self, number: int) -> str:
        return f"mood happy {number % 100}"

    def hear(self, kind: str, message: Any) -> None:
        if kind == "story":
            self.record.texts.append((message.tick, message.text))
        elif kind == "answer":
            (self.record.refused if message.HasField("refusal") else self.record.accepted).add(message.number)
