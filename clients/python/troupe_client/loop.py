"""The loop: keeps a seat linked to a world and a bridge, and yields its turns."""

import logging
import os
import secrets
import sys
import time
from collections.abc import Generator
from contextlib import ExitStack, closing, suppress
from pathlib import Path
from queue import Empty, Full, Queue
from typing import Any

import grpc

from .errors import Rejected, Unreachable
from .seat import Seat
from .settings import Settings
from .turn import Turn
from .wire import CALL_S, MISTAKES, Keys, Link, Lost

RETRY_S = 0.25

# While the program thinks. Beyond it the services hold what they send, and at last end the link.
MAX_BATCHES = 4096

log = logging.getLogger("troupe_client")


def turns(settings: Settings) -> Generator[Turn, None, None]:
    """Takes the character, and yields a turn whenever its body is free.

    It ends when a lockstep run does, or an operator drains this host. Leave the loop to give the character
    back sooner. Raises `Rejected` or `Unreachable`.
    """
    keys = Keys.read(Path(settings.keys)) if settings.keys else None
    seat, away_since, has_warned = Seat(settings.character), time.monotonic(), False
    while True:
        try:
            with closing(Session(seat)) as session:
                session.open(settings, keys)
                yield from session.turns()
            return
        except Lost as lost:
            if lost.is_run_over:
                return
            # After a break, the host that has the character may be this one, on its old link.
            if lost.code in MISTAKES or (lost.code == grpc.StatusCode.ALREADY_EXISTS and not seat.sheet):
                raise Rejected(str(lost)) from None
            if session.was_welcome:
                away_since, has_warned = time.monotonic(), False
            if time.monotonic() - away_since >= settings.patience_s:
                advice = "" if keys or seat.sheet else ". Is it running, and does it need --keys?"
                raise Unreachable(f"gave up after {settings.patience_s:g} s on {lost}{advice}") from None
            if not has_warned:
                log.warning("waiting for %s", lost)
                has_warned = True
        time.sleep(RETRY_S)


class Session:
    """One link to the bridge and one to the world. If either breaks, both are made anew."""

    def __init__(self, seat: Seat) -> None:
        self.seat = seat
        self.inbox: Queue[tuple[Link, Any]] = Queue(MAX_BATCHES)
        self.links = ExitStack()
        self.is_closed = self.was_welcome = False

    def open(self, settings: Settings, keys: Keys | None) -> None:
        key = secrets.token_bytes(16)
        self.seat.link(key)
        self.world = self.links.enter_context(closing(Link("world", "HostMinds", settings.world, keys)))
        self.bridge = self.links.enter_context(closing(Link("bridge", "Drive", settings.bridge, keys)))
        self.bridge.listen(self.deliver)
        self.bridge.send([{"hello": {"key": key}}])
        try:
            _, first = self.inbox.get(timeout=CALL_S)
        except Empty:
            first = Lost(self.bridge.who, grpc.StatusCode.DEADLINE_EXCEEDED, "it sent no welcome")
        if isinstance(first, Lost):
            raise first
        name = f"{Path(sys.argv[0]).stem[:40] or 'python'}:{os.getpid()}"
        hello = {"name": name, "key": key, "bridge": first[0].welcome.bridge, "takes": [settings.character]}
        self.world.listen(self.deliver)
        self.world.send([{"hello": hello}])

    def turns(self) -> Generator[Turn, None, None]:
        while not self.seat.is_dismissed:
            self.hear(*self.inbox.get())
            for _ in range(self.inbox.qsize()):
                self.hear(*self.inbox.get())
            while turn := self.seat.next_turn():
                self.flush()
                yield turn
                self.seat.end_turn()
            self.flush()

    def hear(self, link: Link, messages: Any) -> None:
        if isinstance(messages, Lost):
            raise messages if link is self.world or messages.code in MISTAKES else self.last_word(messages)
        self.was_welcome |= link is self.world
        hear = self.seat.hear_world if link is self.world else self.seat.hear_bridge
        for message in messages:
            if kind := message.WhichOneof("kind"):
                hear(kind, getattr(message, kind))

    def last_word(self, bridge: Lost) -> Lost:
        """The bridge may have gone because the run is over, and only the world can say so."""
        self.world.stop_sending()
        with suppress(Empty):
            while not isinstance(heard := self.inbox.get(timeout=CALL_S)[1], Lost):
                self.hear(self.world, heard)
            return heard if heard.is_run_over else bridge
        return bridge

    def flush(self) -> None:
        self.bridge.send(self.seat.to_bridge)
        self.world.send(self.seat.to_world)
        self.seat.to_bridge, self.seat.to_world = [], []

    def deliver(self, link: Link, heard: Any) -> None:
        while not self.is_closed:
            with suppress(Full):
                return self.inbox.put((link, heard), timeout=RETRY_S)

    def close(self) -> None:
        self.is_closed = True
        self.links.close()
