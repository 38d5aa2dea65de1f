"""Whom to play and where, from flags and the `MIND_*` variables."""

import argparse
import ipaddress
import os
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from .errors import Rejected

ADDRESS = re.compile(r"(?:\[(?P<v6>[0-9a-fA-F:.]+)\]|(?P<host>[\w.-]+)):(?P<port>[0-9]{1,5})")


@dataclass(frozen=True)
class Settings:
    """Making one checks its form, and raises `Rejected`. Nothing is opened until `turns`."""

    character: str
    #: HOST:PORT, or several with commas between.
    world: str = "127.0.0.1:7411"
    bridge: str = "127.0.0.1:7412"
    #: An agent's folder from `troupe keys` or `troupe token`, or the folder that holds `agent`.
    keys: Path | None = None
    #: Allows an address off loopback with no keys.
    insecure: bool = False
    #: For the program's own chance. `troupe sim` gives the run's.
    seed: int = 0
    #: How long the world or the bridge may be away.
    patience_s: float = 30

    def __post_init__(self) -> None:
        if not self.character:
            raise Rejected("name a character with --character or MIND_CHARACTER")
        if not self.patience_s >= 0:
            raise Rejected(f"the patience is a number of seconds, and cannot be {self.patience_s}")
        for address in listed(self.world) + listed(self.bridge):
            parts = ADDRESS.fullmatch(address)
            if not parts or not 0 < int(parts["port"]) < 2**16:
                raise Rejected(f"{address!r} is not HOST:PORT, such as localhost:7411")
            if not (self.keys or self.insecure or is_loopback(parts["v6"] or parts["host"])):
                raise Rejected(
                    f"{address} is not on loopback, so it needs --keys, "
                    "or --insecure on a network where you trust everybody"
                )

    @classmethod
    def from_args(cls, args: Sequence[str] | None = None, description: str | None = None) -> "Settings":
        """Reads the command line, or `args`. A flag wins over its variable. Bad usage exits with status 2."""
        parser = argparse.ArgumentParser(description=description)

        def add(name: str, value: str, about: str, default: object, kind: type = str) -> None:
            variable = f"MIND_{name.upper()}"
            about += f" [${variable}" + ("]" if default in (None, "") else f", or {default}]")
            default = os.environ.get(variable) or default
            parser.add_argument(f"--{name}", metavar=value, help=about, default=default, type=kind)

        add("character", "ID", "whom to play", "")
        add("world", "HOST:PORT", "the world's gRPC address", cls.world)
        add("bridge", "HOST:PORT", "the bridge's gRPC address", cls.bridge)
        add("keys", "DIR", "use TLS and an agent's token from this folder", None, Path)
        add("seed", "N", "for the program's own chance", cls.seed, int)
        add("patience", "SECONDS", "how long a service may be away", cls.patience_s, float)
        parser.add_argument(
            "--insecure", action="store_true", help="allow addresses off loopback with no keys"
        )
        got = parser.parse_args(args)
        try:
            return cls(got.character, got.world, got.bridge, got.keys, got.insecure, got.seed, got.patience)
        except Rejected as error:
            parser.error(str(error))


def listed(addresses: str) -> list[str]:
    return [address.strip() for address in addresses.split(",")]


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
