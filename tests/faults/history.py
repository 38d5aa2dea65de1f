"""What the clients saw."""

from dataclasses import dataclass, field
from typing import NamedTuple


class Sighting(NamedTuple):
    """An event, as a watcher was sent it."""

    position: int
    seq: int
    tick: int
    actor: str
    act: str
    text: str


@dataclass
class Sender:
    """A player or a director, who numbers what they send from 1."""

    sent: int = 0
    # How often a number was sent again after its answer had come.
    repeats: int = 0
    accepted: set[int] = field(default_factory=set)
    refused: set[int] = field(default_factory=set)

    def unanswered(self) -> list[int]:
        return sorted(set(range(1, self.sent + 1)) - self.accepted - self.refused)


@dataclass
class Player(Sender):
    # Each with its position.
    texts: list[tuple[int, str]] = field(default_factory=list)
    # For each link: the highest number accepted before it, and the `last_number` of its welcome.
    welcomes: list[tuple[int, int]] = field(default_factory=list)


@dataclass
class Director(Sender):
    # Each with its tick.
    texts: list[tuple[int, str]] = field(default_factory=list)


@dataclass
class Typed:
    """The telnet player sent the lines from 1 to `sent`, each once."""

    sent: int = 0
    # The lines that it read on each connection.
    sessions: list[list[str]] = field(default_factory=list)


@dataclass
class Attempt:
    """One act of the stale host, `chalk TAG`, and every receipt for it."""

    character: str
    epoch: int
    tag: int
    # Whether the host knew that it had lost this lease before it sent the act.
    stale: bool
    # Each a verdict with its position.
    receipts: list[tuple[str, int]] = field(default_factory=list)


@dataclass
class History:
    players: dict[str, Player] = field(default_factory=dict)
    directors: dict[str, Director] = field(default_factory=dict)
    watchers: dict[str, list[Sighting]] = field(default_factory=dict)
    typist: Typed = field(default_factory=Typed)
    # The position of each attempt that a driver said had succeeded.
    confirmed: list[int] = field(default_factory=list)
    attempts: list[Attempt] = field(default_factory=list)
    # The leases that the stale host was given, each a character and an epoch.
    leases: list[tuple[str, int]] = field(default_factory=list)
    # The clients that were told that the journal is shorter than what they had seen.
    ahead: list[str] = field(default_factory=list)
    faults: list[str] = field(default_factory=list)
    # How often the other world was found to be the writer.
    takeovers: int = 0
    # What did not come back by itself.
    stuck: list[str] = field(default_factory=list)
