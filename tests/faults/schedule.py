"""Turns a seed into faults. They are dealt from a deck, so that even a short run has every kind."""

from dataclasses import dataclass
from random import Random
from typing import Literal

Kind = Literal["kill", "freeze", "cut", "drain"]

# A world is named by what it is doing, since that changes as the run goes on.
Role = Literal["database", "writer", "standby", "bridge", "agent"]

ROLES: tuple[Role, ...] = ("database", "writer", "standby", "bridge", "agent")
HARMS: tuple[Kind, ...] = ("kill", "freeze", "cut")
PAIRS: tuple[tuple[Role, Role], ...] = (
    ("writer", "database"),
    ("bridge", "writer"),
    ("agent", "writer"),
    ("agent", "bridge"),
)
DECK: list[tuple[Kind, Role, Role | None]] = [
    *((kind, role, None) for kind in HARMS for role in ROLES),
    *(("cut", role, peer) for role, peer in PAIRS),
    ("drain", "agent", None),
]

# A link is given up after 2 to 3 s, the writer's epoch after 4 s, and an agent's bridge after 5 s.
# These lengths fall under all of those, among them, and over them all.
LENGTHS_S = ((0.2, 1.8), (1.8, 5.5), (5.5, 7.5))

# Chosen for a deal that is over quickly, and has all that its test asks for.
SHORT_RUN_SEED = 3140


@dataclass(frozen=True)
class Fault:
    kind: Kind
    role: Role
    # For a cut from one peer only.
    peer: Role | None
    # Chooses among the bridges or the agents.
    pick: int
    # From the start of its round.
    after_s: float
    lasts_s: float


def deal(seed: int, faults: int) -> list[list[Fault]]:
    """Rounds of one to three faults that overlap."""
    dice = Random(seed)
    cards = [card for _ in range(0, faults, len(DECK)) for card in dice.sample(DECK, len(DECK))]
    rounds: list[list[Fault]] = []
    room = 0
    for kind, role, peer in cards[:faults]:
        # A container has one fault at a time.
        if room == 0 or any(other.role == role for other in rounds[-1]):
            rounds.append([])
            room = dice.randint(1, 3)
        room -= 1
        after_s = dice.uniform(0, rounds[-1][0].lasts_s) if rounds[-1] else 0
        lasts_s = dice.uniform(*dice.choice(LENGTHS_S))
        rounds[-1].append(Fault(kind, role, peer, dice.randrange(6), after_s, lasts_s))
    return rounds
