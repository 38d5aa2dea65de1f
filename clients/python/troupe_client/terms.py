"""The values of the rule language: facts, acts, conditions and steps."""

import json
import re
from dataclasses import dataclass
from typing import Any, TypeAlias

PLAIN = re.compile(r"[a-z][a-zA-Z0-9_]*")
OPERATOR = re.compile(r"[,;=<>\\+*/:-]+")


@dataclass(frozen=True)
class Var:
    """A variable. `Var("_")` leaves an argument of an act to the world."""

    name: str

    def __str__(self) -> str:
        return self.name


@dataclass(frozen=True, init=False, repr=False)
class Term:
    """A name, with any arguments: `Term("give", Term("map"), Term("ada"))`.

    An id is a `Term` with no arguments. A `str` is text for people to read, and never an id.
    """

    name: str
    args: tuple["Value", ...]

    def __init__(self, name: str, *args: "Value") -> None:
        for arg in args:
            if isinstance(arg, bool) or not isinstance(arg, Term | Var | str | int):
                raise TypeError(f"an argument of {name} is {arg!r}, and not a Term, Var, str or int")
        object.__setattr__(self, "name", name)
        object.__setattr__(self, "args", args)

    def __repr__(self) -> str:
        if self.name == "[]":
            return f"[{', '.join(map(show, self.args))}]"
        if is_infix(self):
            operands = (f"({arg})" if is_infix(arg) else show(arg) for arg in self.args)
            return (", " if self.name == "," else f" {self.name} ").join(operands)
        name = self.name if PLAIN.fullmatch(self.name) else repr(self.name)
        return f"{name}({', '.join(map(show, self.args))})" if self.args else name


Value: TypeAlias = Term | Var | str | int


def is_infix(value: Value) -> bool:
    return isinstance(value, Term) and len(value.args) > 1 and OPERATOR.fullmatch(value.name) is not None


def show(arg: Value) -> str:
    if isinstance(arg, str):
        return json.dumps(arg, ensure_ascii=False)
    return f"({arg})" if isinstance(arg, Term) and arg.name in (",", ";") else str(arg)


def read_value(message: Any) -> Value:
    match message.WhichOneof("kind"):
        case "variable":
            return Var(message.variable)
        case "number":
            return int(message.number)
        case "text":
            return str(message.text)
        case _:
            return read_term(message)


def read_term(message: Any) -> Term:
    """For a field that is an atom or a compound."""
    if message.HasField("compound"):
        return Term(message.compound.name, *map(read_value, message.compound.args))
    return Term(message.atom)


def write_value(value: Value) -> dict[str, Any]:
    match value:
        case Var(name):
            return {"variable": name}
        case int():
            return {"number": value}
        case str():
            return {"text": encodable(value)}
        case _ if value.args:
            return {"compound": {"name": value.name, "args": [write_value(arg) for arg in value.args]}}
        case _:
            return {"atom": value.name}


def encodable(text: str, max_bytes: int | None = None) -> str:
    """A model's JSON can hold half of a surrogate pair, which protobuf cannot."""
    return text.encode(errors="replace")[:max_bytes].decode(errors="ignore")
