"""The `troupe` command."""

import signal
import sys
from pathlib import Path

from . import _native


def main(script: str | None = None) -> int:
    # Python's own handler would only note the signal, for an interpreter that is not going to run again.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    return _native.main(Path(script or sys.argv[0]).absolute(), sys.argv[1:])


def installed_script() -> str:
    """The command's own file, which it runs to start its services."""
    from importlib.metadata import files

    return next(str(file.locate()) for file in files("troupe") or [] if file.name in ("troupe", "troupe.exe"))


if __name__ == "__main__":
    sys.exit(main(installed_script()))
