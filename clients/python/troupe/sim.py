"""One lockstep story, played in this process."""

from __future__ import annotations

import json
import operator
import os
import warnings
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any, NoReturn, Self, TypeAlias, TypeVar, cast

from . import _native
from ._faculty_adapter import Described
from .errors import InputError, TroupeWarning
from .faculty import Faculty
from .records import Answer, Belief, Choice, Episode, Event, Feeling, Relationship, Value

FilePath: TypeAlias = str | os.PathLike[str]
FacultyClass: TypeAlias = type[Faculty]
T = TypeVar("T")

MAX_CONDITIONS_KEPT = 1024
EPISODE_FIELDS = ("claim", "text", "source", "learned", "strength", "credence", "is_believed", "is_secret")
RELATIONSHIP_FIELDS = ("relation", "familiarity", "liking", "trust")


@dataclass(frozen=True)
class Options:
    """All that opening, loading and forking have in common, as Rust reads it."""

    set: list[str]
    with_: list[FilePath]
    script: str | None
    script_file: FilePath | None
    play: list[str]
    players: list[str]
    faculties: list[Described]

    @classmethod
    def of(
        cls,
        set: Iterable[str],
        with_: Iterable[FilePath],
        script: FilePath | None,
        play: Iterable[str] = (),
        players: Iterable[str] = (),
        faculties: Iterable[FacultyClass] = (),
    ) -> Options:
        if not isinstance(script, str | os.PathLike | None):
            raise InputError("`script` is one string with a line for each input, or a `pathlib.Path`")
        text, file = (script, None) if isinstance(script, str) else (None, script)
        described = [Described.of(kind) for kind in several(faculties)]
        return cls(several(set), several(with_), text, file, several(play), several(players), described)


class Sim:
    """A world and its minds, in lockstep. The same arguments give the same story as `troupe sim`.

    It stands between two ticks, and input is for the next. A long call releases the GIL, so threads can each
    play a run of their own. A mistake raises `InputError`, and leaves the run as it was.

    Args:
        world: A built-in world's name, or a pack's folder.
        seed: The root of all chance in the story.
        set: Overrides of the pack, each `PATH=VALUE`.
        script: Timed input, as lines of `TICK WHO COMMAND`, or a `Path` to a file of them.
        with_: Characters' files to add to the cast.
        play: The characters that your program plays in place of Troupe's minds.
        players: The players who are there from the start. Any other joins with its first line.
        faculties: Classes of faculty to add to Troupe's minds.
    """

    _run: _native.Run
    _options: Options
    _conditions: dict[str, _native.Condition]

    def __init__(
        self,
        world: FilePath,
        seed: int = 0,
        set: Iterable[str] = (),
        script: FilePath = "",
        *,
        with_: Iterable[FilePath] = (),
        play: Iterable[str] = (),
        players: Iterable[str] = (),
        faculties: Iterable[FacultyClass] = (),
    ) -> None:
        self._options, self._conditions = Options.of(set, with_, script, play, players, faculties), {}
        self._run = _native.Run.open(world, natural("seed", seed), self._options)
        self._advance(0)

    @classmethod
    def load(
        cls,
        store: FilePath,
        tick: int | None = None,
        *,
        set: Iterable[str] = (),
        script: FilePath | None = None,
        with_: Iterable[FilePath] = (),
        play: Iterable[str] = (),
        players: Iterable[str] = (),
        faculties: Iterable[FacultyClass] = (),
    ) -> Self:
        """Takes up a stored run, which is left as it is.

        Args:
            store: A run's folder, a backup or a database's URL. It may have been played in real time.
            tick: The last tick to keep, of a lockstep run. The default is its last.
            faculties: These must include those that the run was played with.

        The other arguments change the run, as those of `fork` do.
        """
        options = Options.of(set, with_, script, play, players, faculties)
        return cls._around(_native.Run.load(os.fspath(store), optional_tick(tick), options), options, {})

    def save(self, folder: FilePath) -> None:
        """Stores the run in a new folder, for `load` and for commands such as `troupe replay`."""
        self._run.save(folder)

    def fork(
        self,
        tick: int | None = None,
        *,
        set: Iterable[str] = (),
        script: FilePath | None = None,
        with_: Iterable[FilePath] = (),
        play: Iterable[str] | None = None,
    ) -> Self:
        """Another run with the same past. With no arguments, it goes on just as this one would.

        Args:
            tick: The last tick that they share. For an earlier one, the minds are run again from the start.
            set: More overrides, which work like an edit to the pack.
            script: It replaces the script for the ticks that are still to come.
            with_: More characters' files.
            play: The characters that your program is to play from now on.
        """
        change = Options.of(set, with_, script)
        if tick is None and play is None and change == Options.of((), (), None):
            return self._around(self._run.fork(), self._options, self._conditions)
        played = self._options.play if play is None else several(play)
        options = replace(
            change, play=played, players=self._options.players, faculties=self._options.faculties
        )
        return self._around(self._run.fork_changed(optional_tick(tick), options), options, {})

    def restart(self, seed: int | None = None) -> Self:
        """A new run of the same pack and script from tick 0. It is much quicker than making another `Sim`."""
        run = self._run.restart(self.seed if seed is None else natural("seed", seed))
        return self._around(run, self._options, self._conditions)

    @property
    def tick(self) -> int:
        """The last tick that has been played. A new run has played tick 0, which sets the stage."""
        return self._run.clock()[0]

    @property
    def seed(self) -> int:
        """The root of all chance in the story."""
        return self._run.clock()[1]

    @property
    def characters(self) -> list[str]:
        """The ids of the cast."""
        return self._run.cast()[0]

    def step(self, ticks: int = 1) -> list[Event]:
        """Plays some ticks, and returns the events since the last call that returned.

        Ctrl-C or an exception in a faculty stops it at the end of a tick, and the run can go on from there.
        """
        self._advance(natural("ticks", ticks))
        return list(json.loads(self._run.take_story()))

    def type(self, who: str, line: str) -> None:
        """Types a line in the next tick, as a player or as a character that your program plays."""
        self._run.type_line(who, line)

    def direct(self, character: str, direction: str) -> None:
        """Gives a direction such as `go far_hill` or `mood fear 90` in the next tick."""
        self._run.direct(character, direction)

    def choices(self, who: str) -> list[Choice]:
        """What a player, or a character that your program plays, could do and say now."""
        return list(json.loads(self._run.choices(who)))

    def choose(self, who: str, choice: Choice | str, *fill: str) -> None:
        """Hands back one of `choices`, or its id, for the next tick. `fill` has the words for its blanks."""
        self._run.choose(who, choice if isinstance(choice, str) else choice["id"], list(fill))

    def read(self, who: str) -> str:
        """What a player, or a character that your program plays, has been told since the last call."""
        return "\n".join(self._run.read(who))

    def look(self, who: str) -> str:
        """What `look` would show a player, or a character that your program plays. It takes no turn."""
        return self._run.look(who)

    def is_busy(self, who: str) -> bool:
        """Whether a character that you play is still at its last act, which another would cut short."""
        return self._run.is_busy(who)

    def ask(
        self, name: str, question: str, *, listener: str | None = None, tick: int | None = None
    ) -> Answer:
        """Interviews a character, as `troupe ask --json` does, and changes nothing.

        With a `listener`, it answers as it would answer them, with its secrets kept and its lies told.
        """
        return cast(Answer, json.loads(self._run.ask(name, question, listener, optional_tick(tick))))

    def why(self, name: str, *, tick: int | None = None, not_: str | None = None) -> str:
        """What `troupe why --tick` prints: a decision, or why the behaviour `not_` was not done."""
        return self._run.why(name, not_, optional_tick(tick))

    def mind(self, name: str, *, tick: int | None = None) -> dict[str, Any]:
        """The whole of a character's mind, as `troupe why --json` prints it."""
        return dict(json.loads(self._run.portrait(name, optional_tick(tick))))

    def query(
        self, condition: str, *, mind: str | None = None, me: str | None = None
    ) -> list[dict[str, Value]]:
        """Each proof of a condition in the rule language, as its variables' values.

        A condition reads what an experiment's measure can: the world, the story and anybody's memory.

        Args:
            condition: Such as `in(Who, inn)` or `count(knows_of(_, party), N)`.
            mind: Prove it instead from what this character believes, rightly or not.
            me: Whom `Me` stands for. In a mind, it is that character.
        """
        if mind is not None:
            return list(json.loads(self._run.prove_in_mind(mind, condition)))
        return list(json.loads(self._run.prove(self._condition(condition), me)))

    def events(self) -> list[Event]:
        """The whole story so far."""
        return list(json.loads(self._run.story()))

    def beliefs(self, *names: str) -> list[Belief]:
        """The facts that these characters believe. With no names, it is everybody whom Troupe plays."""
        return [cast(Belief, row | belief) for row, mind in self._minds(names) for belief in mind["beliefs"]]

    def episodes(self, *names: str) -> list[Episode]:
        """What these characters remember having seen and been told."""
        return [
            cast(
                Episode, row | picked(one, EPISODE_FIELDS) | {"teller": one["teller"] and one["teller"]["id"]}
            )
            for row, mind in self._minds(names)
            for one in mind["episodes"]
        ]

    def relationships(self, *names: str) -> list[Relationship]:
        """What these characters think of each person whom they know."""
        return [
            cast(Relationship, row | {"other": one["who"]} | picked(one, RELATIONSHIP_FIELDS))
            for row, mind in self._minds(names)
            for one in mind["relationships"]
        ]

    def moods(self, *names: str) -> list[Feeling]:
        """Each dimension of these characters' moods."""
        return [
            cast(Feeling, row | {"mood": mood, "value": value})
            for row, mind in self._minds(names)
            for mood, value in mind["mood"].items()
        ]

    def __copy__(self) -> Self:
        return self.fork()

    def __deepcopy__(self, _: object) -> Self:
        return self.fork()

    def __reduce__(self) -> NoReturn:
        raise TypeError("a Sim cannot be pickled; `save` it, and `Sim.load` it in the other process")

    def __repr__(self) -> str:
        return f"<troupe.Sim of {len(self.characters)} at tick {self.tick}, seed {self.seed}>"

    @classmethod
    def _around(cls, run: _native.Run, options: Options, conditions: dict[str, _native.Condition]) -> Self:
        sim = cls.__new__(cls)
        sim._run, sim._options, sim._conditions = run, options, conditions
        sim._advance(0, stacklevel=4)
        return sim

    def _advance(self, ticks: int, stacklevel: int = 3) -> None:
        for warning in self._run.advance(ticks):
            warnings.warn(warning, TroupeWarning, stacklevel=stacklevel)

    def _condition(self, text: str) -> _native.Condition:
        if (condition := self._conditions.get(text)) is None:
            if len(self._conditions) >= MAX_CONDITIONS_KEPT:
                self._conditions.clear()
            condition = self._conditions[text] = self._run.condition(text)
        return condition

    def _minds(self, names: Iterable[str]) -> Iterator[tuple[dict[str, Any], dict[str, Any]]]:
        """Each one's portrait, after the fields that begin every record of it."""
        for name in names or self._run.cast()[1]:
            mind = self.mind(name)
            yield picked(mind, ("tick", "character")), mind


def picked(record: dict[str, Any], fields: Iterable[str]) -> dict[str, Any]:
    return {field: record[field] for field in fields}


def several(items: Iterable[T]) -> list[T]:
    """A list of them. One alone stands for a list of one, and is not taken letter by letter."""
    return [cast(T, items)] if isinstance(items, str | os.PathLike | type) else list(items)


def natural(name: str, number: int) -> int:
    if not 0 <= operator.index(number) < 2**64:
        raise InputError(f"{name} must be from 0 to {2**64 - 1}, and not {number}")
    return operator.index(number)


def optional_tick(tick: int | None) -> int | None:
    return None if tick is None else natural("tick", tick)
