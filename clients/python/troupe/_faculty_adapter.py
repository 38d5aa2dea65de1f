"""Carries calls between a mind in Rust and a `Faculty`. Each method returns JSON."""

import ast
import json
import operator
import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from . import _native
from .errors import InputError
from .faculty import Faculty, Mind, Proposal

# A pack's reader takes one of these for a list of one.
LISTS = {"act", "say", "await", "then", "else"}
NAME = re.compile(r"[a-z][a-z0-9_]{0,63}")


@dataclass(frozen=True)
class Described:
    """A class of faculty, as Rust reads it."""

    kind: type[Faculty]
    name: str
    period: int
    characters: list[str]

    @classmethod
    def of(cls, kind: type[Faculty]) -> "Described":
        if not (isinstance(kind, type) and issubclass(kind, Faculty)):
            raise InputError(f"{kind!r} is not a subclass of troupe.Faculty; give the class, and no instance")
        name = kind.name or kind.__name__.lower()
        if not NAME.fullmatch(name):
            raise InputError(f"{name!r} cannot be a faculty's name; use small letters, digits and _")
        if not (isinstance(kind.period, int) and 1 <= kind.period <= 100_000):
            raise InputError(f"the period of the {name} faculty must be from 1 to 100000 ticks")
        characters = [kind.characters] if isinstance(kind.characters, str) else list(kind.characters)
        return cls(kind, name, kind.period, characters)

    def make(self) -> "Adapter":
        return Adapter(self.kind(), self.name)


@dataclass(frozen=True)
class Adapter:
    faculty: Faculty
    name: str

    def witness(self, moment: _native.Moment, line: str) -> str:
        event = json.loads(line)
        changes: dict[str, Any] = {"feels": {}, "believes": []}
        mind = Mind(moment, f"{self.name} {event['seq']}", changes)
        try:
            self.faculty.witness(mind, event)
        finally:
            mind._changes = None
        changes["feels"] = {mood: round(change) for mood, change in changes["feels"].items()}
        return json.dumps(changes)

    def propose(self, moment: _native.Moment, _: None) -> str:
        proposals = self.faculty.propose(Mind(moment, self.name)) or ()
        if isinstance(proposals, Proposal):
            proposals = [proposals]
        # JSON does not know NumPy's integers.
        return json.dumps([self._proposed(proposal) for proposal in proposals], default=operator.index)

    def began(self, mark: str) -> str:
        self.faculty.began(ast.literal_eval(mark))
        return "null"

    def explain(self, moment: _native.Moment, _: None) -> str:
        lines = self.faculty.explain(Mind(moment, self.name))
        if lines is None:
            lines = ()
        return json.dumps([lines] if isinstance(lines, str) else list(lines))

    def save(self) -> str:
        return json.dumps(self._literal(self.faculty.save(), "state; override `save` and `restore`"))

    def restore(self, state: str) -> str:
        self.faculty.restore(ast.literal_eval(state))
        return "null"

    def _proposed(self, proposal: Proposal) -> dict[str, Any]:
        if not isinstance(proposal, Proposal):
            raise InputError(
                f"the {self.name} faculty has proposed {proposal!r}, which is no troupe.Proposal"
            )
        if not proposal.steps:
            raise InputError(f"the {self.name} faculty has made a proposal with no steps")
        if not -100 <= proposal.fit <= 100:
            raise InputError(
                f"the {self.name} faculty has proposed a fit of {proposal.fit}; keep it from -100 to 100"
            )
        return {
            "name": proposal.name or self.name,
            "steps": [step(one) for one in listed(proposal.steps)],
            "fit": round(proposal.fit),
            "reason": proposal.reason,
            "answers": proposal.answers,
            "mark": self._literal(proposal.mark, "mark"),
        }

    def _literal(self, value: object, what: str) -> str:
        """Literals keep sets and tuples, which JSON would not, and run no code when a stored run is read."""
        text = repr(value)
        try:
            if ast.literal_eval(text) == value:
                return text
        except (ValueError, SyntaxError):
            pass
        raise InputError(
            f"{text[:200]} is not made of numbers, strings, tuples, lists, sets and dicts, "
            f"so it cannot be the {self.name} faculty's {what}"
        )


def listed(items: Any) -> list[Any]:
    return [items] if isinstance(items, str | Mapping) else list(items)


def step(spec: Any) -> Any:
    if not isinstance(spec, Mapping):
        return spec
    return {
        key: [step(one) for one in listed(value)] if key in LISTS else value for key, value in spec.items()
    }
