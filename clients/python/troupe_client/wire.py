"""gRPC: finding a service, learning its contracts from it, and a link as a stream of batches."""

import re
import threading
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from queue import SimpleQueue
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
    ("grpc.keepalive_time_ms", 2000),
    ("grpc.keepalive_timeout_ms", 10_000),
    ("grpc.http2.ping_timeout_ms", 10_000),
    ("grpc.http2.max_pings_without_data", 0),
]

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

    def __init__(self, who: str, code: grpc.StatusCode, details: str) -> None:
        super().__init__(f"{who}: {details}")
        self.code, self.details = code, details

    @classmethod
    def of(cls, who: str, error: grpc.RpcError) -> "Lost":
        if error.code() == grpc.StatusCode.UNIMPLEMENTED:
            return cls(who, error.code(), "something else answers at that address")
        return cls(who, error.code(), error.details() or error.code().name)


@dataclass(frozen=True, repr=False)
class Keys:
    authority: bytes
    token: str

    @classmethod
    def read(cls, folder: Path) -> "Keys":
        folder = folder / "agent" if (folder / "agent").is_dir() else folder
        try:
            authority, token = (folder / "ca.crt").read_bytes(), (folder / "token").read_bytes()
        except OSError as error:
            raise Rejected(f"{error.filename}: {error.strerror}. `troupe keys` makes it") from None
        authority, token = (text.removeprefix(b"\xef\xbb\xbf").strip() for text in (authority, token))
        if b"-----BEGIN CERTIFICATE-----" not in authority:
            raise Rejected(f"{folder / 'ca.crt'} is not a certificate in PEM")
        if not re.fullmatch(rb"troupe1\.[\w.=-]+", token):
            raise Rejected(f"{folder / 'token'} is not a token")
        return cls(authority, token.decode())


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
        metadata = [("authorization", f"Bearer {keys.token}")] if keys else []
        self.call = start(iter(self.outbox.get, None), metadata=metadata)

    def listen(self, deliver: Callable[["Link", Any], None]) -> None:
        """Hands over each batch's messages, and then a `Lost`."""

        def read() -> None:
            try:
                for batch in self.call:
                    deliver(self, batch.messages)
                deliver(self, Lost(self.who, grpc.StatusCode.OK, "it closed the link"))
            except grpc.RpcError as error:
                deliver(self, Lost.of(self.who, error))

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
    """The first of the addresses that is serving."""
    for address in listed(addresses):
        who, target = f"the {service} at {address}", f"dns:///{address}"
        if keys:
            channel = grpc.secure_channel(
                target, grpc.ssl_channel_credentials(keys.authority), CHANNEL_OPTIONS
            )
        else:
            channel = grpc.insecure_channel(target, CHANNEL_OPTIONS)
        try:
            check: Any = channel.unary_unary("/grpc.health.v1.Health/Check")
            if check(b"", timeout=CALL_S) == SERVING:
                return who, channel
            lost = Lost(who, grpc.StatusCode.UNAVAILABLE, "it is not serving")
        except grpc.RpcError as error:
            lost = Lost.of(who, error)
        channel.close()
    raise lost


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
