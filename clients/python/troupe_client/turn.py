"""What a mind is shown when its body is free, and what it may do about it."""

import difflib
import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Literal

from .terms import Term, Value, Var

# The world takes 16 in a tick, the client's own among them.
MAX_QUESTIONS = 8

Blank = Literal["text", "number", "word"]


@dataclass(frozen=True)
class Event:
    """Something that the character witnessed or did, or a direction, whose `act` is `direct(...)`."""

    tick: int
    actor: str | None
    act: Term
    #: The first person among the act's arguments.
    target: str | None
    #: Such as `speech` or `plea`.
    classes: tuple[str, ...]
    #: As an onlooker reads it.
    text: str
    #: How it would move a typical witness.
    feels: Mapping[str, int]


@dataclass(frozen=True)
class Behaviour:
    """Something that the world suggests. `annotation.proto` lists the forms of its steps."""

    id: str
    on: tuple[Value, ...]
    when: Term
    steps: tuple[Term, ...]


@dataclass(frozen=True)
class Annotation:
    """One piece of knowledge in the world. `annotation.proto` lists the kinds of `what`."""

    id: str
    what: Term
    feels: Mapping[str, int]
    behaviours: tuple[Behaviour, ...]


@dataclass(frozen=True)
class Sight:
    """A thing or a person in view, and what a player would read on examining it."""

    name: str
    text: str


@dataclass(frozen=True)
class Act:
    """Something that the character could do now."""

    term: Term
    #: As a player would type it, with each blank in capitals: `say to Ada WORDS`.
    words: str
    #: Those of its event, such as `speech` or `emote`.
    classes: tuple[str, ...]
    #: What is still to be filled in, in the order of `words`.
    blanks: Mapping[str, Blank]

    def fill(self, *values: str | int) -> Term:
        """The act with one value for each of its blanks."""
        if len(values) != len(self.blanks):
            raise ValueError(f'"{self.words}" has {len(self.blanks)} to fill in, and was given {len(values)}')
        filled: dict[Value, Value] = {}
        for (name, kind), value in zip(self.blanks.items(), values, strict=True):
            if kind == "number" and not re.fullmatch(r"\s*-?[0-9]{1,18}\s*", str(value)):
                raise ValueError(f'{name.upper()} in "{self.words}" is a whole number, and not {value!r}')
            word = Term("_".join(str(value).lower().split())[:60] or "nothing")
            filled[Var(name)] = int(value) if kind == "number" else word if kind == "word" else str(value)
        return Term(self.term.name, *(filled.get(arg, arg) for arg in self.term.args))


@dataclass(frozen=True)
class Meaning:
    """What a choice's words mean, so that the world need not interpret them."""

    intent: str
    to: str | None
    about: tuple[str, ...]
    content: Value | None


@dataclass(frozen=True)
class Choice:
    """Something that it makes sense to do or say now."""

    #: The same at every tick and under every seed: `push(eye)`.
    id: str
    #: For a menu, with each blank in capitals: `push the eye`.
    label: str
    kind: Literal["do", "say"]
    #: The names of what is still to be filled in, in the order of `label`.
    blanks: tuple[str, ...]
    _act: Act = field(repr=False)
    _meaning: Meaning | None = field(repr=False)

    def fill(self, *values: str | int) -> "Choice":
        """The choice with one value for each of its blanks."""
        return replace(self, blanks=(), _act=replace(self._act, term=self._act.fill(*values), blanks={}))


@dataclass(frozen=True)
class Refusal:
    """An act that the world would not allow, and what it would have told a player."""

    act: Term
    reason: str


@dataclass(frozen=True)
class Command:
    act: Term
    reason: str
    mood: Mapping[str, int]
    meaning: Meaning | None = None


@dataclass
class Reply:
    """What the program has made of its turn so far."""

    command: Command | None = None
    questions: list[Term] = field(default_factory=list)
    is_closed: bool = False


@dataclass(frozen=True)
class Turn:
    """The present, as the character knows it. Call `do` once, or not at all to let the moment pass."""

    me: str
    tick: int
    #: The character's tables from the pack.
    sheet: Mapping[str, Any]
    #: Since its last turn, oldest first. Its own acts are among them.
    events: tuple[Event, ...]
    #: If its last act was refused.
    refusal: Refusal | None
    place: str
    #: The place and its own pockets, as a player would read them.
    look: str
    #: By id.
    sights: Mapping[str, Sight]
    #: All that it now perceives, in a fixed order.
    facts: tuple[Term, ...]
    #: Those of the place.
    annotations: tuple[Annotation, ...]
    #: What it makes sense to do and say.
    choices: tuple[Choice, ...]
    #: All that the world would allow, whether or not it makes sense.
    acts: tuple[Act, ...]
    #: There were too many acts to list them all.
    has_more_acts: bool
    #: To what it asked in its last turn.
    answers: Mapping[Term, tuple[Annotation, ...]]
    _reply: Reply = field(repr=False, compare=False)

    @property
    def narration(self) -> str:
        """`events`, as lines of story."""
        return "\n".join(event.text for event in self.events if event.text)

    def choice(self, id: str) -> Choice:
        """The one of `choices` that has this id."""
        for choice in self.choices:
            if choice.id == id:
                return choice
        ids = [choice.id for choice in self.choices]
        nearest = ", ".join(difflib.get_close_matches(id, ids, n=5, cutoff=0))
        raise ValueError(f"{id!r} is not a choice now. The nearest of {len(ids)} are: {nearest}")

    def do(
        self, act: Choice | Act | Term, reason: str = "", *, mood: Mapping[str, int] | None = None
    ) -> None:
        """Chooses this turn's act. It is sent when the loop comes round. `reason` is stored with it."""
        self._check_open()
        if self._reply.command:
            raise ValueError(f"a turn has one act, and this one has {self._reply.command.act}")
        if not isinstance(act, Choice | Act | Term):
            raise TypeError(f"an act is one of turn.choices or turn.acts, or a Term, and not {act!r}")
        act, meaning = (act._act, act._meaning) if isinstance(act, Choice) else (act, None)
        term = act.fill() if isinstance(act, Act) else act
        self._reply.command = Command(term, reason, dict(mood or {}), meaning)

    def ask(self, question: Term) -> None:
        """Puts a question of `annotation.proto`, such as `about(map)`, for the next turn's `answers`."""
        self._check_open()
        if len(self._reply.questions) == MAX_QUESTIONS:
            raise ValueError(f"a turn may ask {MAX_QUESTIONS} questions")
        self._reply.questions.append(question)

    def _check_open(self) -> None:
        if self._reply.is_closed:
            raise ValueError(f"the turn of tick {self.tick} is over")
