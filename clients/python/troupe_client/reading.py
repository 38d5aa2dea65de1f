"""Makes the world's messages into what a `Turn` holds."""

from collections.abc import Iterable, Mapping
from typing import Any

from .terms import Term, Value, Var, read_term, read_value
from .turn import Act, Annotation, Behaviour, Blank, Choice, Event, Meaning, Sight

Blanks = Mapping[tuple[str, str], Blank]

BLANK_OF_SLOT: Mapping[str, Blank] = {"SLOT_NUMBER": "number", "SLOT_WORD": "word"}


def read_blanks(lore: Any) -> Blanks:
    """What would fill each parameter of each action, if it were left blank."""
    blanks: dict[tuple[str, str], Blank] = {}
    for action in lore.actions:
        for param in action.params:
            slot = param.DESCRIPTOR.fields_by_name["slot"].enum_type.values_by_number.get(param.slot)
            blanks[action.act, param.name] = BLANK_OF_SLOT.get(slot and slot.name, "text")
    return blanks


def read_event(event: Any) -> Event:
    return Event(
        tick=event.tick,
        actor=event.actor or None,
        act=Term(event.act, *map(read_value, event.args)),
        target=event.target or None,
        classes=tuple(event.classes),
        text=event.text,
        feels=in_order(event.feels),
    )


def read_annotations(answer: Any) -> tuple[Annotation, ...]:
    return tuple(
        Annotation(
            one.id, read_term(one.what), in_order(one.feels), tuple(map(read_behaviour, one.behaviours))
        )
        for one in answer.annotations
    )


def read_behaviour(behaviour: Any) -> Behaviour:
    on, steps = map(read_value, behaviour.on), map(read_term, behaviour.steps)
    return Behaviour(behaviour.id, tuple(on), read_term(behaviour.when), tuple(steps))


def read_look(seen: Iterable[Annotation]) -> tuple[str, dict[str, Sight]]:
    lines, sights = [], {}
    for annotation in seen:
        match annotation.what:
            case Term("place", (_, str(text))) | Term("carrying", (str(text),)):
                lines.append(text)
            case Term("sight", (Term(thing), str(name), str(text))):
                sights[thing] = Sight(name, text)
    return "\n".join(lines), sights


def read_acts(listed: Iterable[Annotation], blanks: Blanks) -> tuple[Act, ...]:
    acts = []
    for annotation in listed:
        match annotation.what:
            case Term("act", (Term() as term, str(words), Term(_, classes))):
                names = [arg.name for arg in term.args if isinstance(arg, Var) and arg.name != "_"]
                names.sort(key=lambda name: words.find(name.upper()))
                kinds = {name: blanks[term.name, name] for name in names}
                acts.append(Act(term, words, tuple(map(str, classes)), kinds))
    return tuple(acts)


def read_choices(listed: Iterable[Annotation], blanks: Blanks) -> tuple[Choice, ...]:
    choices = []
    for annotation in listed:
        match annotation.what:
            case Term("choice", (str(id), str(label), Term(kind), Term(_, free), Term() as term, meant)):
                names = tuple(map(str, free))
                act = Act(term, label, (), {name: blanks[term.name, name] for name in names})
                choices.append(
                    Choice(id, label, "say" if kind == "say" else "do", names, act, read_meaning(meant))
                )
    return tuple(choices)


def read_meaning(listed: Value) -> Meaning | None:
    match listed:
        case Term("[]", (Term("meaning", (Term(intent), Term(_, to), Term(_, about), Term(_, content))),)):
            return Meaning(intent, next(iter(ids(to)), None), ids(about), next(iter(content), None))
    return None


def ids(values: Iterable[Value]) -> tuple[str, ...]:
    return tuple(value.name for value in values if isinstance(value, Term))


def in_order(mood: Mapping[str, int]) -> dict[str, int]:
    """The order of a protobuf map changes from run to run, and a story must not."""
    return dict(sorted(mood.items()))
