"""Why a character cannot be played. An act that the world refuses is no error: see `Turn.refusal`."""


class MindError(Exception):
    """Its text is fit to show to a person."""


class Rejected(MindError):
    """The settings, the token or the character will not do. Trying again will not help."""


class Unreachable(MindError):
    """The world or the bridge was away for longer than `Settings.patience_s`."""
