"""Holds what the clients saw against the journal. Each function yields the breaches of one promise."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from itertools import pairwise

from . import CAST, TYPIST, trades
from .history import History, Sighting
from .journal import Event, Grant, Journal, Refusal, events, grants, story

# The drill's thread counts up to this, and starts again.
COUNTS_TO = 5

# How the drill's own events end, as a player reads them.
NUMBERED_TEXT = re.compile(r" \d+\.$")

# A run must have one of each thing for every ten faults, but for these.
FAULTS_FOR_EACH = {
    "takeovers by the other world": 200,
    "telnet reconnections": 20,
    "plans completed": 60,
    "lessons learned": 40,
    "jobs done by the pupil": 40,
}

Breaches = Iterator[str]
Numbered = tuple[str, int]


def check(history: History, journal: Journal) -> dict[str, list[str]]:
    """The breaches of each promise that is broken."""
    found = {
        name: [breach for rule in rules for breach in rule(history, journal)] for name, rules in RULES.items()
    }
    return {name: breaches for name, breaches in found.items() if breaches}


def lines(journal: Journal) -> list[Numbered]:
    """A player's line carries its own number as its last argument."""
    typed = (event for event in events(journal, "prompt", "chalk") if event.number is None)
    return [(event.actor, int(event.args[-1])) for event in typed]


def directions(journal: Journal) -> list[Numbered]:
    return [event.director for event in events(journal) if event.director]


def commands(journal: Journal) -> list[Numbered]:
    answered = (entry for entry in journal if isinstance(entry, Event | Refusal))
    return [(entry.actor, entry.number) for entry in answered if entry.number is not None]


def prompts(journal: Journal) -> list[tuple[str, ...]]:
    """Each as its character, player and number, which is also the form of `replies`."""
    return [(event.args[0], event.actor, event.args[1]) for event in events(journal, "prompt")]


def replies(journal: Journal) -> list[tuple[str, ...]]:
    return [(event.actor, *event.args) for event in events(journal, "reply")]


def scrawled(journal: Journal) -> list[int]:
    """The numbers of the telnet player's lines."""
    return [int(event.args[0]) for event in events(journal, "scrawl")]


def chalked(journal: Journal) -> dict[int, int]:
    """The position of each of the stale host's tags."""
    return {int(event.args[0]): event.position for event in events(journal, "chalk") if event.number}


def sighting(event: Event) -> Sighting:
    return Sighting(event.position, event.seq, event.tick, event.actor, event.act, event.text)


def by_sender(numbered: list[Numbered]) -> dict[str, list[int]]:
    numbers = defaultdict(list)
    for sender, number in numbered:
        numbers[sender].append(number)
    return numbers


def acknowledged_is_stored(history: History, journal: Journal) -> Breaches:
    for kind, senders, stored in (
        ("line", history.players, set(lines(journal))),
        ("direction", history.directors, set(directions(journal))),
    ):
        for name, sender in senders.items():
            lost = (number for number in sorted(sender.accepted) if (name, number) not in stored)
            yield from (f"{kind} {number} of {name} was acknowledged, and is lost" for number in lost)
    positions = chalked(journal)
    for attempt in history.attempts:
        for verdict, position in attempt.receipts:
            if verdict == "done" and positions.get(attempt.tag) != position:
                yield f"act {attempt.tag} has a receipt for position {position}, and is not there"


def shown_is_stored(history: History, journal: Journal) -> Breaches:
    at = {event.position: event for event in events(journal)}
    for name, sightings in history.watchers.items():
        for seen in sightings:
            if seen.position not in at or sighting(at[seen.position]) != seen:
                yield f"{name} was shown {seen}, which is not there"
    for name, player in history.players.items():
        for position, text in player.texts:
            if position not in at or at[position].told.get(name) != text:
                yield f"{name} read {text!r} at position {position}, which is not there"
    told = {(event.tick, event.text) for event in at.values()}
    for name, director in history.directors.items():
        yield from (f"{name} read {text}, which is not there" for text in director.texts if text not in told)


def never_goes_back(history: History, journal: Journal) -> Breaches:
    """A resend can fill the hole that a loss has left, so the end of the run alone would not show it."""
    yield from (f"{name} had seen more than the journal held" for name in history.ahead)
    for name, player in history.players.items():
        for accepted, last_number in player.welcomes:
            if last_number < accepted:
                yield f"{name} was welcomed at line {last_number}, after line {accepted} was acknowledged"


def prompts_are_remembered(history: History, journal: Journal) -> Breaches:
    for character, player, number in sorted(set(prompts(journal)) - set(replies(journal))):
        yield f"{character} never answered prompt {number} of {player}"


def minds_keep_their_place(history: History, journal: Journal) -> Breaches:
    counted: dict[str, int] = {}
    for event in events(journal, "count"):
        last, number = counted.get(event.actor, 0), int(event.args[0])
        if number != last % COUNTS_TO + 1:
            yield f"{event.actor} counted {number} after {last}, at position {event.position}"
        counted[event.actor] = number


def nothing_is_repeated(history: History, journal: Journal) -> Breaches:
    for kind, read in (("line", lines), ("direction", directions), ("command", commands)):
        for (sender, number), times in Counter(read(journal)).items():
            if times > 1:
                yield f"{kind} {number} of {sender} took effect {times} times"


def prompts_are_answered_once(history: History, journal: Journal) -> Breaches:
    for character, player, number in Counter(replies(journal)) - Counter(prompts(journal)):
        yield f"{character} answered prompt {number} of {player} more often than it was given"


def telnet_lines_take_effect_at_most_once(history: History, journal: Journal) -> Breaches:
    for number, times in Counter(scrawled(journal)).items():
        if times > int(number <= history.typist.sent):
            yield f"telnet line {number} took effect more often than it was sent"


def telnet_keeps_its_order(history: History, journal: Journal) -> Breaches:
    """Telnet has no positions, so each connection's texts must be found as one run of the player's share."""
    falls = ((last, number) for last, number in pairwise(scrawled(journal)) if number < last)
    yield from (f"telnet line {number} follows {last}" for last, number in falls)

    def joined(texts: Iterable[str]) -> str:
        return "".join(f"[{text}]" for text in texts if NUMBERED_TEXT.search(text))

    rest = joined(event.told.get(TYPIST, "") for event in events(journal))
    for index, session in enumerate(history.typist.sessions):
        read = joined(session)
        if read in rest:
            rest = rest[rest.index(read) + len(read) :]
        else:
            yield f"what telnet connection {index} read is not the next run of its share"


def journal_has_no_gap(history: History, journal: Journal) -> Breaches:
    for kind, numbers in (
        ("position", [entry.position for entry in journal]),
        ("story event", [event.seq for event in story(journal)]),
    ):
        gaps = ((last, number) for last, number in pairwise([0, *numbers]) if number != last + 1)
        yield from (f"{kind} {number} follows {last}" for last, number in gaps)


def senders_keep_their_order(history: History, journal: Journal) -> Breaches:
    for kind, read in (("line", lines), ("direction", directions)):
        for sender, numbers in by_sender(read(journal)).items():
            # A repeat is for Once to report.
            for last, number in pairwise([0, *dict.fromkeys(numbers)]):
                if number != last + 1:
                    yield f"{kind} {number} of {sender} follows {last}"


def readers_miss_nothing(history: History, journal: Journal) -> Breaches:
    """A reader stops before the journal does, so what it got must be a beginning of its share."""
    told = [event.position for event in story(journal)]
    shares = [(name, [seen.position for seen in got], told) for name, got in history.watchers.items()]
    for name, player in history.players.items():
        share = [event.position for event in events(journal) if name in event.told]
        shares.append((name, [position for position, _ in player.texts], share))
    for name, got, due in shares:
        wrong = [(sent, wanted) for sent, wanted in zip(got, [*due, None], strict=False) if sent != wanted]
        yield from (f"{name} was sent position {sent} when {wanted} was due" for sent, wanted in wrong[:1])


def acts_are_under_the_latest_grant(history: History, journal: Journal) -> Breaches:
    latest: dict[str, int] = {}
    for entry in journal:
        if isinstance(entry, Grant):
            if entry.epoch <= latest.get(entry.character, 0):
                yield f"the grant of {entry.character} at position {entry.position} does not raise its epoch"
            latest[entry.character] = entry.epoch
        elif isinstance(entry, Event) and entry.number is not None:
            held = latest.get(entry.actor, 0)
            if entry.epoch != held:
                yield f"{entry.actor} acted under epoch {entry.epoch} in epoch {held}, at {entry.position}"


def command_numbers_rise(history: History, journal: Journal) -> Breaches:
    for character, numbers in by_sender(commands(journal)).items():
        # An equal number is for Once to report.
        falls = ((last, number) for last, number in pairwise(numbers) if number < last)
        yield from (f"command {number} of {character} follows {last}" for last, number in falls)


def stale_host_is_refused(history: History, journal: Journal) -> Breaches:
    """This rests on what the host knew, and not on the epochs that the world wrote down."""
    stored = chalked(journal)
    for attempt in history.attempts:
        let_in = attempt.tag in stored or any(verdict != "fenced" for verdict, _ in attempt.receipts)
        if attempt.stale and let_in:
            yield f"act {attempt.tag} was let in under the old pass {attempt.epoch} of {attempt.character}"
    granted = {(grant.character, grant.epoch) for grant in grants(journal)}
    for lease, times in Counter(history.leases).items():
        if times > 1 or lease not in granted:
            yield f"the lease {lease} was given twice, or is not in the journal"


def everything_comes_back(history: History, journal: Journal) -> Breaches:
    yield from history.stuck
    for name, sender in (history.players | history.directors).items():
        if sender.unanswered():
            yield f"{name} has no answer to {sender.unanswered()}"


def activity(history: History, journal: Journal) -> dict[str, int]:
    """How much there was of each thing that the promises are about."""
    counters = Counter(event.actor for event in events(journal, "count"))
    cast = {grant.character for grant in grants(journal)} & set(CAST)
    players, directors = history.players.values(), history.directors.values()
    return {
        "faults": len(history.faults),
        "takeovers by the other world": history.takeovers,
        "grants to agents after the first": sum(
            grant.epoch > 1 and (grant.character, grant.epoch) not in history.leases
            for grant in grants(journal)
        ),
        "lines acknowledged": sum(len(player.accepted) for player in players),
        "lines repeated on purpose": sum(player.repeats for player in players),
        "players' reconnections": sum(len(player.welcomes[1:]) for player in players),
        "directions acknowledged": sum(len(director.accepted) for director in directors),
        "directions repeated on purpose": sum(director.repeats for director in directors),
        "acts repeated on purpose": sum(len(attempt.receipts) > 1 for attempt in history.attempts),
        "stale acts answered": sum(attempt.stale and bool(attempt.receipts) for attempt in history.attempts),
        "prompts answered": len(replies(journal)),
        "counts by the quietest character": min((counters[name] for name in cast), default=0),
        "events seen by the slowest watcher": min(map(len, history.watchers.values()), default=0),
        "texts read by the slowest player": min((len(player.texts) for player in players), default=0),
        "texts read by directors": sum(len(director.texts) for director in directors),
        "telnet lines that took effect": len(scrawled(journal)),
        "telnet reconnections": len(history.typist.sessions[1:]),
        "texts read over telnet": sum(
            bool(NUMBERED_TEXT.search(text)) for texts in history.typist.sessions for text in texts
        ),
    } | trades.activity(history, journal)


def run_was_busy(history: History, journal: Journal) -> Breaches:
    """An idle run keeps every promise, so there must be some of each thing, and more in a longer run."""
    for what, count in activity(history, journal).items():
        if count < max(1, len(history.faults) // FAULTS_FOR_EACH.get(what, 10)):
            yield f"too few {what}: {count}"
    for name, sender in (history.players | history.directors).items():
        if sender.refused:
            yield f"{name} was refused {sorted(sender.refused)}, though all that it sends is possible"


RULES: dict[str, list[Callable[[History, Journal], Breaches]]] = {
    "Durable": [
        acknowledged_is_stored,
        shown_is_stored,
        never_goes_back,
        prompts_are_remembered,
        minds_keep_their_place,
    ],
    "Once": [nothing_is_repeated, prompts_are_answered_once, telnet_lines_take_effect_at_most_once],
    "Ordered": [journal_has_no_gap, senders_keep_their_order, readers_miss_nothing, telnet_keeps_its_order],
    "Fenced": [acts_are_under_the_latest_grant, command_numbers_rise, stale_host_is_refused],
    "Resumable": [everything_comes_back, trades.rounds_keep_coming],
    "Fair": [trades.rounds_are_seen_through],
    "Confirmed": [trades.only_what_was_confirmed_happens],
    "Busy": [run_was_busy],
}
