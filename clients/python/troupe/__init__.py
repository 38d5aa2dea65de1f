"""Believable characters in a shared world, run in this process.

>>> import troupe
>>> sim = troupe.Sim("pyramid", seed=1)
>>> sim.type("ada", "ask harker for map")
>>> story = [event["text"] for event in sim.step(10)]

`troupe.pettingzoo` and `troupe.gymnasium` make an environment of any world. The manual is docs/lab/python.md.
"""

from ._native import VERSION as __version__
from .errors import InputError, RunError, TroupeError, TroupeWarning
from .faculty import Faculty, Mind, Proposal
from .records import Answer, Belief, Choice, Episode, Event, Feeling, Relationship
from .sim import Sim

__all__ = [
    "Answer",
    "Belief",
    "Choice",
    "Episode",
    "Event",
    "Faculty",
    "Feeling",
    "InputError",
    "Mind",
    "Proposal",
    "Relationship",
    "RunError",
    "Sim",
    "TroupeError",
    "TroupeWarning",
    "__version__",
]
