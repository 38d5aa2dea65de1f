"""The tools that hold runs and play them. Each is called in a thread, and a model reads its docstring."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import count
from typing import Annotated, Any

from pydantic import BaseModel, Field

from .._native import BUILT_IN_WORLDS
from ..errors import InputError
from ..records import Event
from ..sim import Sim
from .folder import Folder
from .packs import Characters, Overrides, Seed, World
from .replies import call_warnings, clipped, fitted

MAX_RUNS = 16
MAX_TICKS = 2000
# Many clients give up on a call after a minute.
MAX_PLAY_S = 40
TICKS_AT_ONCE = 10
# Enough for a character to finish what it is doing, and answer.
ANSWER_TICKS = 6

Run = Annotated[str, Field(description="A run's id, from `start`, `fork` or `load`.")]
Player = Annotated[str, Field(description="A one-word name for a player, who is not one of the cast.")]
Character = Annotated[str, Field(description="The id or name of one of the cast.")]
Ticks = Annotated[int, Field(description="How many ticks to play.", ge=1, le=MAX_TICKS)]
Tick = Annotated[int | None, Field(description="A tick that has been played. The default is the last.", ge=0)]


class Worlds(BaseModel):
    built_in: list[str]
    packs: list[str]
    saved_runs: list[str]
    open_runs: dict[str, str]


class Opened(BaseModel):
    run: str
    tick: int
    cast: list[str]
    text: Annotated[str, Field(description="What the player reads on arriving, if there is one.")]
    warnings: list[str] = Field(default_factory=call_warnings)


class Played(BaseModel):
    tick: Annotated[int, Field(description="The last tick played. A slow call stops early.")]
    text: Annotated[str, Field(description="What the player read, or with no player, all that happened.")]
    warnings: list[str] = Field(default_factory=call_warnings)


class Scene(BaseModel):
    text: str
    choices: list[dict[str, Any]]
    choices_left_out: int


class Proofs(BaseModel):
    count: int
    proofs: Annotated[list[dict[str, Any]], Field(description="The variables of as many as fit.")]


@dataclass
class Held:
    sim: Sim
    origin: str
    lock: threading.Lock = field(default_factory=threading.Lock)


class Runs:
    def __init__(self, folder: Folder) -> None:
        self._folder = folder
        self._held: dict[str, Held] = {}
        self._numbers = count(1)
        self._room = threading.Semaphore(MAX_RUNS)

    def worlds(self) -> Worlds:
        """List the built-in worlds, the packs and saved runs in the server's folder, and the open runs."""
        return Worlds(
            built_in=BUILT_IN_WORLDS,
            packs=fitted(self._folder.holders("world.toml")),
            saved_runs=fitted(self._folder.holders("journal.sqlite")),
            open_runs={run: held.origin for run, held in self._held.copy().items()},
        )

    def start(
        self,
        world: World,
        player: Annotated[
            str | None, Field(description="Join as a player of this name, such as `Ada`.")
        ] = None,
        seed: Seed = 0,
        characters: Characters = (),
        overrides: Overrides = (),
    ) -> Opened:
        """Begin a run of a world. Give `player` to take part, or leave it out to watch and direct.

        Time passes only in `play`, `wait` and `direct`. The same seed and input always give the same story.
        """
        pack, added = self._folder.name(world), self._folder.names(characters)
        players = [] if player is None else [player]

        def begin() -> Held:
            sim = Sim(pack, seed, overrides, with_=added, players=players)
            sim.step(len(players))
            return Held(sim, f"{pack}, seed {seed}")

        return self._open(begin, player)

    def play(
        self,
        run: Run,
        player: Player,
        line: Annotated[str, Field(description="A command or speech, as in a text adventure.")] = "",
        choice: Annotated[str, Field(description="Instead of a line: the id of a choice from `look`.")] = "",
        fill: Annotated[
            tuple[str, ...], Field(description="The words for each of the choice's blanks.")
        ] = (),
        ticks: Ticks = ANSWER_TICKS,
    ) -> Played:
        """Do or say something as a player, let the characters answer, and get what the player reads.

        A line is like `examine map`, `north`, `ask harker for map`, `hint` or `who are you?`. `help` lists
        the world's commands. A new player joins with its first line.
        """
        if bool(line) == bool(choice):
            raise InputError("give either `line` or `choice`; to let time pass, use `wait`")
        with self._using(run) as held:
            if line:
                held.sim.type(player, line)
            else:
                held.sim.choose(player, choice, *fill)
            return advance(held.sim, ticks, player)

    def look(self, run: Run, player: Player) -> Scene:
        """See where a player is, and what it could do and say now, as choices for `play`. No time passes."""
        with self._using(run) as held:
            choices = [dict(choice) for choice in held.sim.choices(player)]
            shown = fitted(choices)
            return Scene(
                text=clipped(held.sim.look(player)), choices=shown, choices_left_out=len(choices) - len(shown)
            )

    def wait(
        self,
        run: Run,
        ticks: Ticks = 20,
        player: Annotated[str | None, Field(description="Get only what this player reads.")] = None,
    ) -> Played:
        """Let time pass, and get all that happens. An act takes a few ticks, and a town's day 1,800."""
        with self._using(run) as held:
            if player is not None:
                # A wrong name must be refused before any time passes.
                held.sim.is_busy(player)
            return advance(held.sim, ticks, player)

    def direct(self, run: Run, character: Character, direction: str, ticks: Ticks = ANSWER_TICKS) -> Played:
        """Give a character a direction, which it follows in its own way, and get what happens next.

        Directions are `go PLACE`, `do BEHAVIOUR`, `do BEHAVIOUR with NAME`, `say CLASS`, `act MANNER`,
        `mood fear 90`, `norm fear 0`, `avoid BEHAVIOUR`, `autonomy puppet` and `withdraw`. Add `for TICKS`
        to limit one. A refusal lists what is possible.
        """
        with self._using(run) as held:
            held.sim.direct(character, direction)
            return advance(held.sim, ticks, None)

    def story(
        self, run: Run, since: Annotated[int, Field(description="The first tick to show.")] = 0
    ) -> Played:
        """Read what has happened so far, everywhere."""
        with self._using(run) as held:
            events = [event for event in held.sim.events() if event["tick"] >= since]
            return Played(tick=held.sim.tick, text=told(events))

    def ask(
        self,
        run: Run,
        character: Character,
        question: Annotated[str, Field(description="Simple English, such as `where is the map?`.")],
        listener: Annotated[
            str | None,
            Field(description="Get the answer that this person would get, with any secrecy and lies."),
        ] = None,
        tick: Tick = None,
    ) -> dict[str, Any]:
        """Interview a character outside the story. It answers frankly, and nothing changes.

        `text` is its answer, `knows` whether it knew, and `chain` who passed the news on, in order.
        """
        with self._using(run) as held:
            return dict(held.sim.ask(character, question, listener=listener, tick=tick))

    def why(
        self,
        run: Run,
        character: Character,
        tick: Tick = None,
        why_not: Annotated[str | None, Field(description="Explain why it did not do this behaviour.")] = None,
    ) -> str:
        """Explain a character's decision: what it weighed, what won, and where each behaviour is written."""
        with self._using(run) as held:
            return clipped(held.sim.why(character, tick=tick, not_=why_not))

    def query(
        self,
        run: Run,
        condition: Annotated[str, Field(description="Like a Prolog goal. Variables begin with a capital.")],
        mind: Annotated[
            str | None, Field(description="Prove it from this character's beliefs instead.")
        ] = None,
    ) -> Proofs:
        """Find what is true now, in the rule language of the manual's author/rules.md. No proofs means false.

        For example: `in(Who, Place)`, `holds(Who, map)` or `heard(Who, Claim, Teller)`.
        """
        with self._using(run) as held:
            proofs = held.sim.query(condition, mind=mind)
        return Proofs(count=len(proofs), proofs=fitted(proofs))

    def fork(
        self, run: Run, tick: Tick = None, characters: Characters = (), overrides: Overrides = ()
    ) -> Opened:
        """Open a second run with the same past up to `tick`, to try something else. The first is kept."""
        with self._using(run) as held:
            added = self._folder.names(characters)

            def branch() -> Held:
                sim = held.sim.fork(tick, set=overrides, with_=added)
                return Held(sim, f"a fork of {run} after tick {sim.tick}")

            return self._open(branch)

    def save(
        self, run: Run, path: Annotated[str, Field(description="A new folder, such as `runs/first`.")]
    ) -> str:
        """Store a run in the server's folder, for `load`. Any other is lost when the server stops."""
        with self._using(run) as held:
            held.sim.save(self._folder.new_store(path))
            return f"{run} is saved in {path}, up to tick {held.sim.tick}."

    def load(
        self,
        path: Annotated[str, Field(description="A saved run's folder, or a backup.")],
        tick: Tick = None,
        player: Annotated[str | None, Field(description="The name of a player in it, to go on as.")] = None,
    ) -> Opened:
        """Open a stored run, to question it or play on. What is stored is left as it is."""
        store, players = self._folder.store(path), [] if player is None else [player]
        return self._open(lambda: Held(Sim.load(store, tick, players=players), f"loaded from {path}"))

    def close(self, run: Run) -> str:
        """Discard an open run, to make room for another. What was saved of it stays."""
        if self._held.pop(run, None) is None:
            raise self._unknown(run)
        self._room.release()
        return f"{run} is closed."

    def _open(self, make: Callable[[], Held], player: str | None = None) -> Opened:
        if not self._room.acquire(blocking=False):
            raise InputError(
                f"at most {MAX_RUNS} runs may be open; `close` one of {', '.join(self._held.copy())}"
            )
        try:
            held = make()
            text = "" if player is None else clipped(held.sim.read(player))
        except BaseException:
            self._room.release()
            raise
        opened = Opened(
            run=f"run{next(self._numbers)}", tick=held.sim.tick, cast=fitted(held.sim.characters), text=text
        )
        self._held[opened.run] = held
        return opened

    @contextmanager
    def _using(self, run: str) -> Iterator[Held]:
        """Calls on one run take turns, since a model may make several at once."""
        if (held := self._held.get(run)) is None:
            raise self._unknown(run)
        if not held.lock.acquire(timeout=MAX_PLAY_S):
            raise InputError(f"{run} is busy with another call; try again")
        try:
            yield held
        finally:
            held.lock.release()

    def _unknown(self, run: str) -> InputError:
        others = ", ".join(self._held.copy())
        return InputError(f"no open run is named {run!r}; " + (f"use {others}" if others else "`start` one"))


def advance(sim: Sim, ticks: int, player: str | None) -> Played:
    last, deadline, events = sim.tick + ticks, time.monotonic() + MAX_PLAY_S, []
    while sim.tick < last and time.monotonic() < deadline:
        events += sim.step(min(TICKS_AT_ONCE, last - sim.tick))
    text = told(events) if player is None else clipped(sim.read(player))
    return Played(tick=sim.tick, text=text or "Nothing happens.")


def told(events: list[Event]) -> str:
    lines = fitted(f"[{event['tick']} {event['place']}] {event['text']}\n" for event in events)
    if rest := events[len(lines) :]:
        lines.append(
            f"[{len(rest)} more events are left out; read them with `story` since {rest[0]['tick']}]"
        )
    return "".join(lines).strip()
