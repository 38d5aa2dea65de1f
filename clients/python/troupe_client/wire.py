"""gRPC: finding a service, learning its contracts from it, and a link as a stream of batches."""

import math
import re
import socket
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import Any

import grpc
from google.protobuf import descriptor_pb2, message_factory
from grpc_reflection.v1alpha import reflection_pb2, reflection_pb2_grpc

from .errors import Rejected
from .settings import listed

CALL_S = 5
SERVING = b"\x08\x01"
CHANNEL_OPTIONS = [
    ("grpc.enable_http_proxy", 0),
    # Or else a new channel would inherit an old one's back-off.
    ("grpc.use_local_subchannel_pool", 1),
]

# Tells the end of a lockstep run from an outage. `minds.proto` has the contract.
RUN_IS_OVER_TRAILER = "troupe-run-is-over"

# A link sends an empty batch when it has nothing to say. `world.proto` has the contract.
SILENCE_HEADER = "troupe-silence-ms"
HEARTBEAT_S = 1
# No thread runs while the program holds the interpreter's lock, so it asks to be allowed this long.
OWN_SILENCE_S = 30
# A service is given at least this long, since a busy program is also slow to read what has come.
SERVICE_SILENCE_S = 10

# Trying again would get the same answer.
MISTAKES = {
    grpc.StatusCode.INVALID_ARGUMENT,
    grpc.StatusCode.OUT_OF_RANGE,
    grpc.StatusCode.PERMISSION_DENIED,
    grpc.StatusCode.UNAUTHENTICATED,
    grpc.StatusCode.UNIMPLEMENTED,
}


class Lost(Exception):
    """A service could not be reached, or has ended the link."""

    def __init__(self, who: str, code: grpc.StatusCode, details: str, is_run_over: bool = False) -> None:
        super().__init__(f"{who}: {details}")
        self.code, self.is_run_over = code, is_run_over

    @classmethod
    def of(cls, who: str, error: grpc.RpcError) -> "Lost":
        if error.code() == grpc.StatusCode.UNIMPLEMENTED:
            return cls(who, error.code(), "something else answers at that address")
        is_run_over = any(entry.key == RUN_IS_OVER_TRAILER for entry in error.trailing_metadata() or ())
        return cls(who, error.code(), error.details() or error.code().name, is_run_over)


@dataclass(frozen=True, repr=False)
class Keys:
    authority: bytes
    token: str

    @classmethod
    def read(cls, folder: Path) -> "Keys":
        folder = folder / "agent" if (folder / "agent").is_dir() else folder
        try:
            authority, token = (
                (folder / name).read_text("utf-8-sig", "replace").strip() for name in ("ca.crt", "token")
            )
        except OSError as error:
            raise Rejected(f"{error.filename}: {error.strerror}. `troupe keys` makes it") from None
        if "-----BEGIN CERTIFICATE-----" not in authority:
            raise Rejected(f"{folder / 'ca.crt'} is not a certificate in PEM")
        if not re.fullmatch(r"troupe1\.[\w.=-]+", token, re.ASCII):
            raise Rejected(f"{folder / 'token'} is not a token")
        return cls(authority.encode(), token)


class Link:
    """A call that streams both ways. A thread reads it, so that the program may think for long."""

    def __init__(self, service: str, method: str, addresses: str, keys: Keys | None) -> None:
        with ExitStack() as opening:
            self.who, self.channel = dial(service, addresses, keys)
            opening.enter_context(self.channel)
            try:
                kinds = contracts(self.channel, f"troupe/v1/{service}.proto")
                self.request, response = (
                    kinds[f"troupe.v1.{method}{end}"] for end in ("Request", "Response")
                )
            except grpc.RpcError as error:
                raise Lost.of(self.who, error) from None
            except KeyError:
                raise Rejected(f"{self.who}: something else answers at that address") from None
            opening.pop_all()
        path = f"/troupe.v1.{service.title()}Service/{method}"
        start: Any = self.channel.stream_stream(path, response_deserializer=response.FromString)
        self.outbox: SimpleQueue[bytes | None] = SimpleQueue()
        # Counted in heartbeats and not by the clock, so that our own stall is not blamed on the service.
        self.silent_s, self.allowed_s = 0.0, float(SERVICE_SILENCE_S)
        metadata = [(SILENCE_HEADER, str(OWN_SILENCE_S * 1000))]
        metadata += [("authorization", f"Bearer {keys.token}")] if keys else []
        self.call = start(self.outgoing(), metadata=metadata)

    def outgoing(self) -> Iterator[bytes]:
        """The batches to send, with heartbeats between them. It also gives up on a silent service."""
        while self.silent_s <= self.allowed_s:
            try:
                batch = self.outbox.get(timeout=HEARTBEAT_S)
            except Empty:
                batch = b""
                self.silent_s += HEARTBEAT_S
            if batch is None:
                return
            yield batch
        self.call.cancel()

    def listen(self, deliver: Callable[["Link", Any], None]) -> None:
        """Hands over each batch's messages, and then a `Lost`."""

        def read() -> None:
            try:
                stated_ms = dict(self.call.initial_metadata() or ()).get(SILENCE_HEADER, math.inf)
                self.allowed_s = max(self.allowed_s, float(stated_ms) / 1000)
                for batch in self.call:
                    # Delivery may wait for the program, and that is no silence of the service's.
                    self.silent_s = -math.inf
                    if batch.messages:
                        deliver(self, batch.messages)
                    self.silent_s = 0
                deliver(self, Lost(self.who, grpc.StatusCode.OK, "it closed the link"))
            except grpc.RpcError as error:
                silent = Lost(
                    self.who, grpc.StatusCode.UNAVAILABLE, f"it was silent for {self.allowed_s:g} s"
                )
                deliver(self, silent if self.silent_s > self.allowed_s else Lost.of(self.who, error))

        threading.Thread(target=read, name=self.who, daemon=True).start()

    def send(self, messages: list[dict[str, Any]]) -> None:
        if messages:
            self.outbox.put(self.request(messages=messages).SerializeToString())

    def stop_sending(self) -> None:
        self.outbox.put(None)

    def close(self) -> None:
        self.stop_sending()
        self.call.cancel()
        self.channel.close()


def dial(service: str, addresses: str, keys: Keys | None) -> tuple[str, grpc.Channel]:
    """Asks every address of every name at once, and takes the first that is serving."""
    answers: SimpleQueue[Any] = SimpleQueue()
    asked: dict[Any, tuple[str, grpc.Channel]] = {}
    failures: list[Lost] = []
    for address in listed(addresses):
        who = f"the {service} at {address}"
        try:
            channels = [open_channel(address, target, keys) for target in resolve(address)]
        except (OSError, UnicodeError) as error:
            failures.append(Lost(who, grpc.StatusCode.UNAVAILABLE, str(error)))
            continue
        for channel in channels:
            check: Any = channel.unary_unary("/grpc.health.v1.Health/Check")
            answer = check.future(b"", timeout=CALL_S)
            asked[answer] = who, channel
            answer.add_done_callback(answers.put)
    try:
        while asked:
            answer = answers.get()
            who, channel = asked.pop(answer)
            if failure := answer.exception():
                failures.append(Lost.of(who, failure))
            elif answer.result() == SERVING:
                return who, channel
            else:
                failures.append(Lost(who, grpc.StatusCode.UNAVAILABLE, "it is not serving"))
            channel.close()
    finally:
        for _, channel in asked.values():
            channel.close()
    # One address that is something else must not end the search while another may yet serve.
    raise min(failures, key=lambda lost: lost.code in MISTAKES)


def resolve(address: str) -> set[str]:
    """A gRPC target for each IP address of a HOST:PORT. gRPC itself would stop at the first that connects."""
    host, _, port = address.rpartition(":")
    found = socket.getaddrinfo(host.strip("[]"), port, type=socket.SOCK_STREAM)
    return {
        f"ipv6:[{at[0]}]:{port}" if family == socket.AF_INET6 else f"ipv4:{at[0]}:{port}"
        for family, *_, at in found
    }


def open_channel(address: str, target: str, keys: Keys | None) -> grpc.Channel:
    """The certificate is checked against the name in `address`."""
    options = [*CHANNEL_OPTIONS, ("grpc.default_authority", address)]
    if keys:
        return grpc.secure_channel(target, grpc.ssl_channel_credentials(keys.authority), options)
    return grpc.insecure_channel(target, options)


def contracts(channel: grpc.Channel, root: str) -> dict[str, Any]:
    """The class of each message, from the service's reflection, so that none can be out of date."""
    stub: Any = reflection_pb2_grpc.ServerReflectionStub(channel)
    files: dict[str, descriptor_pb2.FileDescriptorProto] = {}
    wanted = {root}
    while wanted:
        requests = [reflection_pb2.ServerReflectionRequest(file_by_filename=name) for name in wanted]
        replies = stub.ServerReflectionInfo(iter(requests), timeout=CALL_S)
        encoded = [one for reply in replies for one in reply.file_descriptor_response.file_descriptor_proto]
        files |= {file.name: file for file in map(descriptor_pb2.FileDescriptorProto.FromString, encoded)}
        wanted = {name for asked in wanted for name in files[asked].dependency} - files.keys()
    return message_factory.GetMessages(files.values())
