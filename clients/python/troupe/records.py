"""The plain records that a run gives. Each is a dict, so `pandas.DataFrame` takes a list of them."""

from typing import Literal, NotRequired, TypeAlias, TypedDict

Value: TypeAlias = "str | int | list[Value] | None"
"""A variable's value. A name, a text and a compound term are each a str."""


class Event(TypedDict):
    """One line of the story's JSONL."""

    seq: int
    tick: int
    place: str
    actor: str | None
    act: str
    args: list[str]
    text: str
    source: str
    words: NotRequired[str]
    intent: NotRequired[str]
    about: NotRequired[list[str]]
    denied: NotRequired[bool]
    answers: NotRequired[int]
    mood: NotRequired[dict[str, int]]
    manner: NotRequired[str]


class Answer(TypedDict):
    """What `troupe ask --json` prints."""

    text: str
    knows: bool
    yes: bool | None
    chain: list[str]
    end: str | None
    claim: str | None
    lie: str | None
    understood: str


class Choice(TypedDict):
    """Something to do or say now. `blanks` names the parts that the chooser must fill in."""

    id: str
    label: str
    kind: Literal["do", "say"]
    blanks: list[str]


class Belief(TypedDict):
    """A fact that a character takes to be true of the world."""

    tick: int
    character: str
    fact: str
    in_view: bool


class Episode(TypedDict):
    """A claim that a character remembers, and its source. `strength` and `credence` run from 0 to 100."""

    tick: int
    character: str
    claim: str
    text: str
    source: str
    teller: str | None
    learned: int | None
    strength: int
    credence: int
    is_believed: bool
    is_secret: bool


class Relationship(TypedDict):
    """What a character thinks of one other person."""

    tick: int
    character: str
    other: str
    relation: str
    familiarity: int
    liking: int
    trust: int


class Feeling(TypedDict):
    """One dimension of a character's mood."""

    tick: int
    character: str
    mood: str
    value: int
