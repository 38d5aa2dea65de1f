"""What Troupe raises and warns of."""


class TroupeError(Exception):
    """The base of Troupe's own exceptions."""


class InputError(TroupeError, ValueError):
    """A pack, name, condition, action or stored run cannot be used. The run is as it was."""


class RunError(TroupeError, RuntimeError):
    """The story cannot go on, because a mind has failed."""


class TroupeWarning(UserWarning):
    """What `troupe sim` would print as a warning, such as a refused line of a script."""
