"""An MCP server, with which a language model plays, studies and tests worlds.

The manual is docs/lab/mcp.md.
"""

import argparse
import os
import sys
from importlib.util import find_spec
from pathlib import Path

from .. import _native

# The SDK guards against DNS rebinding for just these.
LOOPBACK = ("127.0.0.1", "localhost", "::1")
NO_SDK = """error: the MCP server needs Troupe's `mcp` extra. Install it with one of:
    pip install ".[mcp]"            in a checkout of Troupe
    pip install "FILE.whl[mcp]"     with Troupe's wheel"""


def main() -> None:
    parser = argparse.ArgumentParser(
        prog="troupe-mcp",
        description="Serve Troupe to a language model over MCP, on standard input and output.",
    )
    parser.add_argument(
        "folder", metavar="FOLDER", type=Path, help="the only folder that it may read and write"
    )
    parser.add_argument(
        "--http", metavar="HOST:PORT", type=loopback, help="serve http://HOST:PORT/mcp instead, on loopback"
    )
    args = parser.parse_args()
    if find_spec("mcp") is None:
        sys.exit(NO_SDK)
    from .folder import Folder
    from .server import server

    try:
        # Troupe looks for a bare name, such as a built-in world's, in the current directory first.
        os.chdir(args.folder)
    except OSError as error:
        parser.error(f"{args.folder}: {error.strerror}")
    _native.confine(".")
    served = server(Folder(Path.cwd()))
    try:
        if args.http:
            served.run("streamable-http", host=args.http[0], port=args.http[1])
        else:
            served.run()
    except KeyboardInterrupt:
        pass


def loopback(address: str) -> tuple[str, int]:
    host, _, port = address.rpartition(":")
    if host.strip("[]") not in LOOPBACK or not port.isdecimal() or int(port) > 65535:
        raise argparse.ArgumentTypeError(
            "the server has no passwords, so give 127.0.0.1:PORT, localhost:PORT or [::1]:PORT"
        )
    return host.strip("[]"), int(port)
