"""The stored journal, reduced to what the checker reads."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Event:
    position: int
    seq: int = 0
    tick: int = 0
    actor: str = ""
    act: str = ""
    args: tuple[str, ...] = ()
    text: str = ""
    # What each of its audience reads.
    told: dict[str, str] = field(default_factory=dict)
    # For a character's act: the lease that it was commanded under, and the command's number.
    epoch: int | None = None
    number: int | None = None
    # For a direction: who gave it, and their number for it.
    director: tuple[str, int] | None = None
    # It is only the beginning of an act, which a driver has yet to confirm.
    is_attempt: bool = False


@dataclass(frozen=True)
class Grant:
    position: int
    character: str
    epoch: int
    host: str = ""
    tick: int = 0


@dataclass(frozen=True)
class Refusal:
    position: int
    actor: str
    number: int
    reason: str = ""


@dataclass(frozen=True)
class Other:
    position: int


Entry = Event | Grant | Refusal | Other
Journal = list[Entry]


def parse(lines: Iterable[str]) -> Journal:
    return [parse_entry(line) for line in lines]


def parse_entry(line: str) -> Entry:
    entry = json.loads(line)
    position, tick = entry["position"], entry["tick"]
    match entry["record"]:
        case {"event": happening}:
            event, tellings = happening["event"], dict(happening.get("tellings", []))
            told = {who: tellings.get(who, event["text"]) for who in happening["audience"]}
            return Event(
                position=position,
                seq=event["seq"],
                tick=tick,
                actor=event.get("actor", ""),
                act=event["act"],
                args=tuple(event.get("args", [])),
                text=event["text"],
                told={who: text for who, text in told.items() if text},
                epoch=happening.get("epoch"),
                number=happening.get("own", {}).get("number"),
                director=tuple(happening["director"]) if "director" in happening else None,
                is_attempt=event.get("classes") == ["attempt"],
            )
        case {"grant": grant}:
            return Grant(position, grant["character"], grant["epoch"], grant["host_name"], tick)
        case {"refusal": refusal}:
            return Refusal(position, refusal["character"], refusal["number"], refusal["reason"])
        case _:
            return Other(position)


def events(journal: Journal, *acts: str) -> Iterator[Event]:
    """The events of these acts, or all of them."""
    return (entry for entry in journal if isinstance(entry, Event) and (not acts or entry.act in acts))


def story(journal: Journal) -> list[Event]:
    return [event for event in events(journal) if event.seq]


def grants(journal: Journal) -> list[Grant]:
    return [entry for entry in journal if isinstance(entry, Grant)]
