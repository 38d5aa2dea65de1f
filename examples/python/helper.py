"""A mind that helps players with the puzzles of any world, from its annotations alone."""

import sys
from collections.abc import Iterator

from troupe_client import Act, Behaviour, Event, MindError, Settings, Term, Turn, Var, turns

# The ticks that players are left to think, after a hint or a step forward.
PATIENCE = {"hard": 12, "average": 20, "easy": 30}

PHRASES = {
    "opinion": ["I think {}.", "If you ask me, {}.", "To my mind, {}."],
    "fact": ["I have heard that {}.", "Bear in mind that {}.", "They say that {}."],
}


class Helper:
    def __init__(self) -> None:
        # When each hint was last given, and when each state of each puzzle was first met.
        self.given: dict[str, int] = {}
        self.met: dict[Term, int] = {}
        # What players have done or asked for that it has yet to answer.
        self.unanswered: list[Event] = []

    def choose(self, turn: Turn) -> tuple[Act | Term, str] | None:
        """An act, and the reason for it."""
        self.unanswered += [event for event in turn.events if event.actor in players(turn)]
        if turn.refusal:
            return Term("shake_head"), f"{turn.refusal.act} was refused: {turn.refusal.reason}"
        while self.unanswered:
            if answer := self.answer(turn, self.unanswered.pop(0)):
                return answer
        return follow(turn) or self.hint(turn, is_asked=False)

    def answer(self, turn: Turn, event: Event) -> tuple[Act | Term, str] | None:
        if event.target not in (None, turn.me):
            return None
        if "plea" in event.classes:
            return self.hint(turn, is_asked=True) or (Term("shrug"), "it has no hint to give here")
        match event.act:
            case Term("ask_for", (asked, thing)) if asked == Term(turn.me):
                return Term("give", thing, Term(str(event.actor))), f"{event.actor} asked for {thing}"
        return None

    def hint(self, turn: Turn, is_asked: bool) -> tuple[Act | Term, str] | None:
        for problem in turn.annotations:
            match problem.what:
                case Term("problem", (puzzle, state, Term(difficulty))) if players(turn):
                    since = max([self.met.setdefault(problem.what, turn.tick), *self.given.values()])
                    if not is_asked and turn.tick < since + PATIENCE[difficulty]:
                        continue
                    # Those not yet given come first, in the author's order. Only a plea gets a repeat.
                    hints = [hint for hint in problem.behaviours if is_asked or hint.id not in self.given]
                    for hint in sorted(hints, key=lambda hint: self.given.get(hint.id, -1)):
                        if act := next(self.ways_to_give(turn, hint), None):
                            self.given[hint.id] = turn.tick
                            why = "help was asked for" if is_asked else "a hint was due"
                            return act, f"{why}, and {puzzle} is at {state}"
        return None

    def ways_to_give(self, turn: Turn, hint: Behaviour) -> Iterator[Act | Term]:
        """A hint that is a deed counts only if the world lists it as possible just now."""
        match hint.steps if holds(turn, hint.when) else ():
            case [Term("call", (Term(voice), Term("=", (_, str(clause)))))]:
                # A clause with braces is a wording, which only Troupe's own minds fill in.
                if "{" not in clause and (phrases := PHRASES.get(voice)):
                    yield Term("say", phrases[len(self.given) % len(phrases)].format(clause))
            case [Term("act", deeds)]:
                yield from (act for act in turn.acts if act.term in deeds and not act.blanks)


def holds(turn: Turn, condition: Term) -> bool:
    """It looks facts up and has no prover, so it passes over a hint whose condition needs a rule."""
    if condition.name == ",":
        return all(isinstance(part, Term) and holds(turn, part) for part in condition.args)
    fact = Term(condition.name, *(Term(turn.me) if arg == Var("Me") else arg for arg in condition.args))
    return fact == Term("true") or fact in turn.facts


def players(turn: Turn) -> list[str]:
    return [
        str(fact.args[0]) for fact in turn.facts if fact.name == "kind" and fact.args[1] == Term("player")
    ]


def follow(turn: Turn) -> tuple[Act, str] | None:
    """Players leave a trail."""
    for fact in [] if players(turn) else turn.facts:
        match fact:
            case Term("went", (Term(turn.place), who, way)):
                for act in turn.acts:
                    if act.term == Term("go", way):
                        return act, f"{who} went that way"
    return None


def main() -> None:
    helper = Helper()
    for turn in turns(Settings.from_args(description=__doc__)):
        if choice := helper.choose(turn):
            turn.do(*choice)


if __name__ == "__main__":
    try:
        main()
    except MindError as error:
        sys.exit(f"error: {error}")
    except KeyboardInterrupt:
        pass
