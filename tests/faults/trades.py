"""The checker's rules for the planners, the learners and the driven body of `drill/trades.toml`."""

from collections.abc import Iterator
from itertools import cycle, pairwise

from . import DRIVEN
from .history import History
from .journal import Event, Journal, Refusal, events

PLANNERS, LEARNERS = ("gil", "hal"), ("joy", "kit")

# What each pair does, over and over, and the acts by which it would give a round up.
PLAN, LESSON = ("request", "accept", "heat", "hammer", "quench"), ("teach", "conclude", "learn")
GIVING_UP = ("reject", "forget", "break_off", "lesson_lapses")

# Undisturbed, the longest rest between two steps is about 200 ticks.
LONGEST_REST_TICKS = 400

Breaches = Iterator[str]


def rounds_are_seen_through(history: History, journal: Journal) -> Breaches:
    for event in events(journal, *GIVING_UP):
        yield f"a round was given up by {event.act}, at position {event.position}"
    for steps in (PLAN, LESSON):
        for event, due in zip(events(journal, *steps), cycle(steps)):
            if event.act != due:
                yield f"{event.act} came when {due} was due, at position {event.position}"
                break


def rounds_keep_coming(history: History, journal: Journal) -> Breaches:
    """Only the ticks in which both were present count."""
    for steps, pair in ((PLAN, PLANNERS), (LESSON, LEARNERS)):
        absent: set[str] = set()
        rested = 0
        for last, event in pairwise(events(journal)):
            rested += 0 if absent else event.tick - last.tick
            if rested > LONGEST_REST_TICKS:
                yield f"no {steps[0]} or what follows it came in {rested} ticks, up to {event.position}"
                break
            if event.act in steps:
                rested = 0
            elif event.act == "absent":
                absent |= set(pair) & set(event.args)
            elif event.act == "returned":
                absent -= set(event.args)


def only_what_was_confirmed_happens(history: History, journal: Journal) -> Breaches:
    """Until its first driver comes, the character's acts are ordinary ones."""
    confirmed, is_driven, begun = set(history.confirmed), False, None
    for entry in journal:
        if not isinstance(entry, Event | Refusal) or entry.actor != DRIVEN:
            continue
        if isinstance(entry, Event) and entry.is_attempt:
            if begun:
                yield f"the attempt at position {begun} was never settled"
            is_driven, begun = True, entry.position
            continue
        if isinstance(entry, Event) and entry.act == "hop" and is_driven and begun not in confirmed:
            yield f"no driver confirmed the hop at position {entry.position}"
        begun = None


def activity(history: History, journal: Journal) -> dict[str, int]:
    refusals = [entry for entry in journal if isinstance(entry, Refusal) and entry.actor == DRIVEN]
    return {
        "plans completed": len(list(events(journal, "quench"))),
        "lessons learned": len(list(events(journal, "learn"))),
        "jobs done by the pupil": sum(event.actor == LEARNERS[1] for event in events(journal, "dust")),
        "absences": len(list(events(journal, "absent"))),
        "attempts confirmed": len(history.confirmed),
        "attempts left unconfirmed": sum(refusal.reason == "No driver confirmed it." for refusal in refusals),
    }
