"""A faculty in Python: one idea of your own, which competes with the rest of Troupe's mind."""

import json
import math
import random
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar

from . import _native
from .errors import InputError
from .records import Event, Value


@dataclass(frozen=True)
class Proposal:
    """Something that a faculty would like its character to start.

    Attributes:
        steps: What to do, as in a pack's `do`: "examine lamp", {"say": "Hello."}, {"go": "inn"}.
        reason: Why, in words, for `why` and the journal.
        fit: The energy that it adds to the faculty's drive, from -100 to 100.
        answers: The `seq` of an event that it answers. An answer outranks what a character does unprompted.
        mark: Any literal, which `Faculty.began` is given if this wins.
        name: What `why` calls it. The default is the faculty's name.
    """

    steps: Sequence[str | Mapping[str, Any]]
    reason: str
    fit: int = 40
    answers: int | None = None
    mark: object = None
    name: str | None = None


class Mind:
    """A character's mind, during one call of its faculty.

    Attributes:
        me: The character's id.
        tick: The present tick.
        mood: Each dimension of its mood.
    """

    def __init__(self, moment: _native.Moment, stream: str, changes: dict[str, Any] | None = None) -> None:
        state = json.loads(moment.state())
        self.me: str = state["me"]
        self.tick: int = state["tick"]
        self.mood: dict[str, int] = state["mood"]
        self._moment, self._changes = moment, changes
        self._stream = f"{state['seed']} {self.me} {self.tick} {stream}"

    @cached_property
    def random(self) -> random.Random:
        """Chance that the run's seed repeats. Use no other."""
        return random.Random(self._stream)

    def query(self, condition: str) -> list[dict[str, Value]]:
        """Each proof of a condition from what this mind believes and remembers. `Me` is the character."""
        return list(json.loads(self._moment.query(condition)))

    def feel(self, **changes: float) -> None:
        """Shifts the mood, as in `feel(fear=10)`, to the nearest whole number. Only `Faculty.witness` may."""
        feels = self._changing()["feels"]
        for mood, change in changes.items():
            if not math.isfinite(change):
                raise InputError(f"{mood} cannot change by {change}; use a number from -100 to 100")
        feels.update({mood: feels.get(mood, 0) + change for mood, change in changes.items()})

    def believe(self, fact: str) -> None:
        """Takes a fact about something out of sight on trust: `in(key, shed)`. Only `witness` may."""
        self._changing()["believes"].append(fact)

    def _changing(self) -> dict[str, Any]:
        if self._changes is None:
            raise InputError("a mind can be changed only in `witness`")
        return self._changes


class Faculty:
    """A source of behaviour. Subclass it, and give the class to `Sim(faculties=[...])`.

    Each mind makes an instance of its own, with no arguments. Change its state only in `witness` and `began`.

    Attributes:
        name: The `source` of its acts. The default is the class's name in small letters.
        period: It has the energy to act unprompted about this many ticks after it last did.
        characters: Those who have it. The default is everybody whom Troupe plays.
    """

    name: ClassVar[str] = ""
    period: ClassVar[int] = 10
    characters: ClassVar[Sequence[str]] = ()

    def witness(self, mind: Mind, event: Event) -> None:
        """Takes in an event that the character has perceived, its own acts included."""

    def propose(self, mind: Mind) -> Iterable[Proposal]:
        """What it would like to start now. This must change nothing, since another faculty may win."""
        return ()

    def began(self, mark: Any) -> None:
        """The proposal with this mark has won, and its first act is done."""

    def explain(self, mind: Mind) -> Iterable[str]:
        """The lines of its section in `why`."""
        return ()

    def save(self) -> Any:
        """Its state, for forks and stored runs, as Python literals.

        The default is each attribute whose name does not begin with `_`.
        """
        return {name: value for name, value in vars(self).items() if not name.startswith("_")}

    def restore(self, state: Any) -> None:
        """Takes back what `save` gave, in a new instance."""
        vars(self).update(state)
