"""One character's side of the protocol, as a state machine with no socket or clock."""

import json
from collections import deque
from dataclasses import asdict, dataclass
from typing import Any

from .reading import Blanks, read_acts, read_annotations, read_blanks, read_choices, read_event, read_look
from .terms import Term, encodable, read_term, write_value
from .turn import Command, Event, Refusal, Reply, Turn

SOURCE = "outside"

# Between two turns. Beyond it, the oldest are dropped.
MAX_EVENTS = 1024
MAX_REASON_BYTES = 4096

# While a link is down, Troupe's own mind numbers its commands on from the last. Ours are this far apart,
# so that one of its numbers is never taken for one of ours that was lost.
STRIDE = 2**20

# The world answers a repeat of any of this many last commands.
RECEIPTS = 16

Message = dict[str, Any]


@dataclass
class Pending:
    """A command that has had no outcome."""

    command: Command
    number: int
    is_sent: bool = False


class Seat:
    """Feed it all that has come, call `next_turn`, and send what is in `to_bridge` and `to_world`."""

    def __init__(self, character: str) -> None:
        self.me = character
        self.blanks: Blanks = {}
        self.is_lockstep = False
        self.sheet: dict[str, Any] = {}
        self.facts: set[Term] = set()
        self.events: deque[Event] = deque(maxlen=MAX_EVENTS)
        self.refusal: Refusal | None = None
        self.pending: Pending | None = None
        self.last_number = 0
        self.tick = 0
        self.last_turn = -1
        self.reply = Reply()
        # The program's own questions, and the answers that it has yet to be shown.
        self.wanted: list[Term] = []
        self.replies: dict[Term, Any] = {}
        self.is_dismissed = False
        self.link(b"")

    def link(self, key: bytes) -> None:
        """Forgets all that belongs to the last pair of links."""
        self.key = key
        self.epoch = 0
        self.is_leaving = False
        self.outcomes: dict[tuple[int, int], Any] = {}
        self.bridge_round: Message | None = None
        self.to_world: list[Message] = []
        self.to_bridge: list[Message] = []
        self.lose_lease()

    def lose_lease(self) -> None:
        self.is_playing = False
        self.round: Message | None = None
        self.asked: list[Term] = []
        self.answers: dict[Term, Any] = {}

    def hear_world(self, kind: str, message: Any) -> None:
        match kind:
            case "primer":
                self.lose_lease()
                self.is_lockstep, self.blanks = message.HasField("lockstep"), read_blanks(message.lore)
            case "revoke":
                self.lose_lease()
                self.is_dismissed = self.is_leaving
            case "grant":
                self.take_grant(message)
            case "caught_up":
                self.is_playing = True
            case "witnessed":
                self.witness(message)
            case "answer":
                self.answers[read_term(message.question)] = message
            case "clock":
                self.tick = message.tick
                self.to_world.append({"reached": message.tick})
            case "turn":
                self.tick, self.round = message.tick, {"tick": message.tick, "position": message.position}
            case "hand_over":
                self.is_leaving = True

    def hear_bridge(self, kind: str, message: Any) -> None:
        if kind == "turn":
            self.bridge_round = {"tick": message.tick, "position": message.position}
        # A fenced command goes again with the next grant.
        elif kind == "outcome" and self.pending and not message.HasField("fenced"):
            # It may be ahead of its grant, and an old lease's may say only that the lease has ended.
            self.outcomes[message.epoch, message.number] = message

    def next_turn(self) -> Turn | None:
        """A turn must be ended before this is called again."""
        if not self.is_playing:
            return None
        return self.next_in_lockstep() if self.is_lockstep else self.next_in_real_time()

    def end_turn(self) -> None:
        self.reply.is_closed = True
        self.wanted = list(dict.fromkeys(self.reply.questions))
        if self.reply.command:
            self.last_number += STRIDE
            self.pending = Pending(self.reply.command, self.last_number)
            self.follow_up()
        if self.is_lockstep:
            self.end_round()

    def take_grant(self, grant: Any) -> None:
        self.epoch, self.sheet, self.facts = grant.epoch, json.loads(grant.sheet_json), set()
        if self.pending:
            since = grant.last_number - self.pending.number
            # In lockstep the bridge gives the outcome of the last command unasked, at its proper tick.
            self.pending.is_sent = self.is_lockstep and since == 0
            if since >= (1 if self.is_lockstep else RECEIPTS):
                self.pending = None
        self.last_number = max(grant.last_number, self.pending.number if self.pending else 0)

    def witness(self, witnessed: Any) -> None:
        for sight in witnessed.sights:
            self.facts -= set(map(read_term, sight.removed))
            if gone := {Term(thing) for thing in sight.vanished}:
                self.facts = {fact for fact in self.facts if gone.isdisjoint(fact.args[:1])}
            self.facts |= set(map(read_term, sight.added))
        if witnessed.audience and witnessed.event.act:
            self.events.append(read_event(witnessed.event))

    def next_in_lockstep(self) -> Turn | None:
        """Only the newest round is known, so a program that was late skips to it."""
        if self.round is None or self.round != self.bridge_round:
            return None
        position = self.round["position"]
        self.answers = {
            asked: answer for asked, answer in self.answers.items() if answer.position >= position
        }
        self.follow_up()
        # A tick that is run again gets the same command, and the program is none the wiser.
        is_new = self.tick > self.last_turn
        if is_new:
            self.collect_replies()
        # Answers come a tick later, so every tick asks on behalf of the next.
        self.ask(self.standing_questions())
        if is_new and self.is_informed() and not self.pending:
            return self.turn()
        self.end_round()
        return None

    def end_round(self) -> None:
        self.ask(self.wanted)
        self.to_bridge.append({"end_turn": self.round})
        self.to_world.append({"end_turn": self.round})
        self.round = None

    def next_in_real_time(self) -> Turn | None:
        self.follow_up()
        if self.pending or any(question not in self.answers for question in self.asked):
            return None
        if self.is_leaving:
            self.to_world.append({"release": self.proof()})
            self.is_playing = False
            return None
        if self.asked:
            self.asked = []
            self.collect_replies()
            if self.is_informed():
                return self.turn()
        # Once a tick, and at once when another acts. So a program that is always refused does not spin.
        if self.tick != self.last_turn or any(event.actor != self.me for event in self.events):
            self.answers, self.asked = {}, self.standing_questions() + self.wanted
            self.ask(self.asked)
        return None

    def follow_up(self) -> None:
        """Takes the pending command's outcome, or sends the command if this lease has not."""
        if not (pending := self.pending):
            return
        command = pending.command
        if (outcome := self.outcomes.get((self.epoch, pending.number))) is not None:
            self.refusal = Refusal(command.act, outcome.refused) if outcome.HasField("refused") else None
            self.pending, self.outcomes = None, {}
        elif not pending.is_sent:
            pending.is_sent = True
            fields: Message = {
                "pass": self.proof(),
                "number": pending.number,
                "act": write_value(command.act),
                "source": SOURCE,
                "mood": command.mood,
                "reason": encodable(command.reason, MAX_REASON_BYTES),
            }
            if meaning := command.meaning:
                content = None if meaning.content is None else write_value(meaning.content)
                fields["meaning"] = asdict(meaning) | {"content": content, "given": True}
            self.to_bridge.append({"command": fields})

    def proof(self) -> Message:
        return {"character": self.me, "epoch": self.epoch, "key": self.key}

    def place(self) -> Term:
        holders = (
            fact.args[-1] for fact in self.facts if fact.name == "in" and fact.args[:-1] == (Term(self.me),)
        )
        return next((holder for holder in holders if isinstance(holder, Term)), Term("nowhere"))

    def standing_questions(self) -> list[Term]:
        return [
            *(Term(name, Term(self.me)) for name in ("look", "acts", "choices")),
            Term("annotations", self.place()),
        ]

    def ask(self, questions: list[Term]) -> None:
        self.to_world += [{"ask": {"pass": self.proof(), "question": write_value(one)}} for one in questions]

    def collect_replies(self) -> None:
        self.replies |= {
            question: self.answers[question] for question in self.wanted if question in self.answers
        }
        self.wanted = [question for question in self.wanted if question not in self.replies]

    def is_informed(self) -> bool:
        return not self.wanted and all(question in self.answers for question in self.standing_questions())

    def turn(self) -> Turn:
        seen, listed, offered, annotations = (
            read_annotations(self.answers[one]) for one in self.standing_questions()
        )
        look, sights = read_look(seen)
        self.reply = Reply()
        turn = Turn(
            me=self.me,
            tick=self.tick,
            sheet=self.sheet,
            events=tuple(self.events),
            refusal=self.refusal,
            place=self.place().name,
            look=look,
            sights=sights,
            facts=tuple(sorted(self.facts, key=repr)),
            annotations=annotations,
            choices=read_choices(offered, self.blanks),
            acts=read_acts(listed, self.blanks),
            has_more_acts=any(one.what == Term("more") for one in listed),
            answers={question: read_annotations(answer) for question, answer in self.replies.items()},
            _reply=self.reply,
        )
        self.events.clear()
        self.last_turn, self.refusal, self.replies = self.tick, None, {}
        return turn
