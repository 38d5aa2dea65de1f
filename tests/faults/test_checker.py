"""The checker passes a good history, and names the promise that each bad one breaks."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import pytest

from .checker import RULES, check, sighting
from .history import Attempt, Director, History, Player, Typed
from .journal import Event, Grant, Journal, Other, Refusal, story
from .trades import LESSON, PLAN


def good() -> tuple[History, Journal]:
    journal: Journal = [
        Grant(1, "ann", 1),
        Event(2, 1, 0, "ann", "count", ("1",), "one", {"pia": "one"}, epoch=1, number=1),
        Event(3, 2, 0, "pia", "prompt", ("ann", "1"), "ask", {"pia": "you ask"}),
        Grant(4, "ann", 2),
        Event(5, 3, 1, "ann", "chalk", ("1",), "chalk", {"pia": "chalk"}, epoch=2, number=2),
        Grant(6, "ann", 3),
        Event(7, 4, 1, "ann", "reply", ("pia", "1"), "reply", {"pia": "reply"}, epoch=3, number=3),
        Event(8, act="direct", director=("dee", 1)),
        Refusal(9, "ann", 4),
        Event(10, 5, 2, "pia", "chalk", ("2",), "chalk", {"pia": "you chalk"}),
        Event(11, 6, 2, "ann", "count", ("2",), "two", {"pia": "two"}, epoch=3, number=5),
    ]
    # As in a real run, the journal goes on after the clients have stopped.
    seen = story(journal)[:-1]
    journal += [
        Event(12, act="scrawl", args=("1",), told={"tam": "You scrawl 1."}),
        Event(13, act="scrawl", args=("3",), told={"tam": "You scrawl 3."}),
        Event(14, act="wave", told={"tam": "Ann waves 1."}),
        Event(15, actor="ivy", act="hop"),
        Event(16, actor="ivy", act="hop", is_attempt=True),
        Refusal(17, "ivy", 1, "No driver confirmed it."),
        Event(18, actor="ivy", act="hop", is_attempt=True),
        Event(19, actor="ivy", act="hop"),
        *(Event(position, act=act) for position, act in enumerate([*PLAN, *LESSON], 20)),
        Event(28, actor="kit", act="dust"),
        Event(29, act="absent", args=("0", "hal", "joy")),
        Event(30, tick=1000, act="returned", args=("hal", "joy")),
    ]
    texts = [(event.position, event.told["pia"]) for event in seen]
    history = History(
        players={"pia": Player(2, 1, {1, 2}, texts=texts, welcomes=[(0, 0), (1, 1)])},
        directors={"dee": Director(1, 1, {1}, texts=[(1, "reply")])},
        watchers={"wes": [sighting(event) for event in seen]},
        attempts=[
            Attempt("ann", 2, 1, False, [("done", 5)] * 2),
            Attempt("ann", 2, 2, True, [("fenced", 6)]),
        ],
        typist=Typed(3, [["You are Tam.", "You scrawl 1."], ["You scrawl 3.", "Ann waves 1."]]),
        confirmed=[18],
        leases=[("ann", 2)],
        faults=["kill"],
        takeovers=1,
    )
    return history, journal


Spoiler = Callable[[History, Journal], object]


def alter(position: int, /, **fields: Any) -> Spoiler:
    def spoil(_: History, journal: Journal) -> None:
        journal[position - 1] = replace(journal[position - 1], **fields)

    return spoil


def lose(position: int) -> Spoiler:
    def spoil(_: History, journal: Journal) -> None:
        journal[position - 1] = Other(position)

    return spoil


def add(actor: str, act: str, *args: str, **fields: Any) -> Spoiler:
    return lambda _, journal: journal.append(Event(31, 7, 3, actor, act, args, **fields))


BAD: list[tuple[str, str, Spoiler]] = [
    ("Durable", "line 2 of pia was acknowledged", lose(10)),
    ("Durable", "direction 1 of dee was acknowledged", lose(8)),
    ("Durable", "act 1 has a receipt for position 5", lose(5)),
    ("Durable", "wes was shown", alter(3, text="another")),
    ("Durable", "pia read 'you ask'", alter(3, told={"pia": "another"})),
    ("Durable", "dee read", lambda history, _: history.directors["dee"].texts.append((1, "another"))),
    ("Durable", "wes had seen more", lambda history, _: history.ahead.append("wes")),
    ("Durable", "welcomed at line 1", lambda history, _: history.players["pia"].welcomes.append((2, 1))),
    ("Durable", "ann never answered prompt 3", add("pia", "prompt", "ann", "3")),
    ("Durable", "counted 1 after 2", add("ann", "count", "1", epoch=3, number=6)),
    ("Once", "line 2 of pia took effect 2 times", add("pia", "chalk", "2")),
    ("Once", "direction 1 of dee took effect 2 times", add("", "direct", director=("dee", 1))),
    ("Once", "command 5 of ann took effect 2 times", add("ann", "wave", epoch=3, number=5)),
    ("Once", "ann answered prompt 1", add("ann", "reply", "pia", "1", epoch=3, number=6)),
    ("Ordered", "position 10 follows 8", lambda _, journal: journal.pop(8)),
    ("Ordered", "story event 7 follows 5", alter(11, seq=7)),
    ("Ordered", "line 4 of pia follows 2", add("pia", "chalk", "4")),
    ("Ordered", "direction 3 of dee follows 1", add("", "direct", director=("dee", 3))),
    ("Ordered", "wes was sent position 5 when 3", lambda history, _: history.watchers["wes"].pop(1)),
    (
        "Ordered",
        "wes was sent position 10 when 11",
        lambda h, _: (seen := h.watchers["wes"]).append(seen[-1]),
    ),
    ("Ordered", "pia was sent position 3 when 2", lambda history, _: history.players["pia"].texts.pop(0)),
    ("Ordered", "pia was sent position 10 when 2", lambda history, _: history.players["pia"].texts.reverse()),
    ("Once", "telnet line 3 took effect", add("tam", "scrawl", "3")),
    ("Once", "telnet line 4 took effect", add("tam", "scrawl", "4")),
    ("Ordered", "telnet line 2 follows 3", add("tam", "scrawl", "2")),
    ("Ordered", "telnet connection 1 read", lambda history, _: history.typist.sessions[1].reverse()),
    ("Ordered", "telnet connection 1 read", lambda history, _: history.typist.sessions.reverse()),
    ("Ordered", "telnet connection 0 read", lambda h, _: h.typist.sessions[0].append("Ann waves 1.")),
    ("Fair", "given up by break_off", add("joy", "break_off")),
    ("Fair", "heat came when accept was due", lose(21)),
    ("Fair", "learn came when teach was due", add("kit", "learn")),
    ("Confirmed", "no driver confirmed the hop at position 19", lambda history, _: history.confirmed.clear()),
    ("Confirmed", "no driver confirmed the hop at position 31", add("ivy", "hop")),
    ("Confirmed", "position 16 was never settled", lose(17)),
    ("Resumable", "no request or what follows it", alter(29, args=("0", "joy"))),
    ("Resumable", "no teach or what follows it", alter(29, args=("0", "hal"))),
    ("Busy", "too few plans completed", lose(24)),
    ("Fenced", "does not raise its epoch", lambda _, journal: journal.append(Grant(31, "ann", 3))),
    ("Fenced", "ann acted under epoch 2 in epoch 3", alter(11, epoch=2)),
    ("Fenced", "ann acted under epoch None", alter(11, epoch=None)),
    ("Fenced", "command 5 of ann follows 6", alter(9, number=6)),
    ("Fenced", "act 2 was let in", add("ann", "chalk", "2", epoch=3, number=6)),
    ("Fenced", "act 2 was let in", lambda history, _: history.attempts[1].receipts.append(("refused", 9))),
    ("Fenced", "was given twice", lambda history, _: history.leases.append(("ann", 2))),
    ("Fenced", "is not in the journal", lambda history, _: history.leases.append(("ann", 4))),
    ("Resumable", "waited", lambda history, _: history.stuck.append("waited")),
    ("Resumable", "pia has no answer to [3]", lambda history, _: setattr(history.players["pia"], "sent", 3)),
    ("Busy", "too few stale acts", lambda history, _: history.attempts.pop()),
    ("Busy", "too few takeovers", lambda history, _: setattr(history, "takeovers", 0)),
    ("Busy", "too few prompts answered: 1", lambda history, _: history.faults.extend(["kill"] * 20)),
    ("Busy", "dee was refused [1]", lambda history, _: history.directors["dee"].refused.add(1)),
]


def test_a_good_history_passes() -> None:
    assert check(*good()) == {}


def test_an_empty_history_does_not() -> None:
    assert list(check(History(), [])) == ["Busy"]


@pytest.mark.parametrize(("promise", "words", "spoil"), BAD, ids=[words for _, words, _ in BAD])
def test_a_bad_history_is_caught(promise: str, words: str, spoil: Spoiler) -> None:
    history, journal = good()
    spoil(history, journal)
    broken = check(history, journal)
    assert any(words in breach for breach in broken.get(promise, [])), broken


def test_every_rule_has_a_bad_history() -> None:
    unfired = {rule for rules in RULES.values() for rule in rules}
    for _, _, spoil in BAD:
        history, journal = good()
        spoil(history, journal)
        unfired = {rule for rule in unfired if not any(rule(history, journal))}
    assert not unfired
