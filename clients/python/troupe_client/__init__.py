"""Play one of a Troupe world's characters with a mind of your own.

for turn in turns(Settings.from_args()):
    print(turn.narration)
    turn.do(turn.choices[0], reason="it came first")
"""

from .errors import MindError, Rejected, Unreachable
from .loop import turns
from .settings import Settings
from .terms import Term, Value, Var
from .turn import Act, Annotation, Behaviour, Choice, Event, Refusal, Sight, Turn

__all__ = [
    "Act",
    "Annotation",
    "Behaviour",
    "Choice",
    "Event",
    "MindError",
    "Refusal",
    "Rejected",
    "Settings",
    "Sight",
    "Term",
    "Turn",
    "Unreachable",
    "Value",
    "Var",
    "turns",
]
