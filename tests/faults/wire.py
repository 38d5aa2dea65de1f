"""gRPC for the clients: the contracts, and finding whichever address is serving."""

import asyncio
import tempfile
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, NoReturn

import grpc
from google.protobuf import descriptor_pb2, message_factory
from grpc_tools import protoc  # type: ignore[import-untyped]

from . import ROOT

SERVING = b"\x08\x01"
RETRY_S = 0.1

# Answers that no fault explains. They end the run, where any other makes a client reconnect.
MISTAKES = {
    grpc.StatusCode.INVALID_ARGUMENT,
    grpc.StatusCode.PERMISSION_DENIED,
    grpc.StatusCode.UNAUTHENTICATED,
    grpc.StatusCode.UNIMPLEMENTED,
}


class Ended(Exception):
    """The other end has closed the link."""


@cache
def contracts() -> dict[str, Any]:
    """The class of each message, compiled from `proto/` so that none can be out of date."""
    with tempfile.TemporaryDirectory() as folder:
        compiled = Path(folder) / "troupe.pb"
        flags = [f"--proto_path={ROOT / 'proto'}", "--include_imports", f"--descriptor_set_out={compiled}"]
        if protoc.main(["protoc", *flags, "troupe/v1/world.proto", "troupe/v1/bridge.proto"]):
            raise RuntimeError("proto/ does not compile")
        files = descriptor_pb2.FileDescriptorSet.FromString(compiled.read_bytes()).file
    return {name.rpartition(".")[2]: kind for name, kind in message_factory.GetMessages(files).items()}


class Link:
    """A call that streams batches both ways, seen as single messages."""

    def __init__(self, call: Any) -> None:
        self.call = call
        self.unread: list[Any] = []

    async def send(self, *messages: dict[str, Any]) -> None:
        try:
            await self.call.write({"messages": messages})
        except (asyncio.InvalidStateError, grpc.aio.AioRpcError):
            # The status that ended the call is for `receive` to raise.
            return

    async def receive(self) -> tuple[str, Any]:
        while not self.unread:
            batch = await self.call.read()
            if batch is grpc.aio.EOF:
                raise Ended
            self.unread = list(batch.messages)
        message = self.unread.pop(0)
        kind = message.WhichOneof("kind")
        return kind, getattr(message, kind)

    async def expect(self, kind: str) -> Any:
        """Skips to the next message of this kind."""
        while (message := await self.receive())[0] != kind:
            pass
        return message[1]

    async def close(self) -> None:
        """Returns once the other end has closed it too."""
        await self.call.done_writing()
        while await self.call.read() is not grpc.aio.EOF:
            pass


@dataclass(frozen=True)
class Connection:
    address: str
    channel: Any
    service: str
    token: str

    def call(self, shape: str, method: str, *request: dict[str, Any]) -> Any:
        """`shape` is such as `unary_stream`, and a request is the fields of its message."""
        start = getattr(self.channel, shape)(
            f"/troupe.v1.{self.service}/{method}",
            request_serializer=lambda fields: contracts()[f"{method}Request"](**fields).SerializeToString(),
            response_deserializer=contracts()[f"{method}Response"].FromString,
        )
        return start(*request, metadata=[("authorization", f"Bearer {self.token}")])

    def link(self, method: str) -> Link:
        return Link(self.call("stream_stream", method))


Session = Callable[[Connection], Awaitable[None]]


@dataclass(frozen=True)
class Dialler:
    service: str
    addresses: list[str]
    # A role's folder, from `troupe keys`.
    keys: Path
    # How long a ping may go unanswered.
    patience_s: int = 2

    @asynccontextmanager
    async def connect(self) -> AsyncIterator[Connection]:
        """Waits until any of the addresses is serving."""
        channels = {address: self.channel(address) for address in self.addresses}
        searches = {asyncio.create_task(serving(channel)): address for address, channel in channels.items()}
        try:
            found, others = await asyncio.wait(searches, return_when=asyncio.FIRST_COMPLETED)
            for search in others:
                search.cancel()
                await channels[searches[search]].close()
            address = searches[found.pop()]
            token = (self.keys / "token").read_text().strip()
            yield Connection(address, channels[address], self.service, token)
        finally:
            for search in searches:
                search.cancel()
            for channel in channels.values():
                await channel.close()

    async def keep_up(self, session: Session) -> NoReturn:
        """Runs `session` again whenever it loses its connection."""
        while True:
            try:
                async with self.connect() as connection:
                    await session(connection)
            except grpc.aio.AioRpcError as error:
                if error.code() in MISTAKES:
                    raise
            except (Ended, TimeoutError):
                pass
            await asyncio.sleep(RETRY_S)

    def channel(self, address: str) -> Any:
        options = {
            "grpc.enable_http_proxy": 0,
            # Or else clients would share a connection, and one's patience would be everybody's.
            "grpc.use_local_subchannel_pool": 1,
            "grpc.initial_reconnect_backoff_ms": 200,
            "grpc.max_reconnect_backoff_ms": 200,
            # In spite of its name, this is how long one attempt to connect may take.
            "grpc.min_reconnect_backoff_ms": 1000,
            "grpc.keepalive_time_ms": 1000,
            "grpc.keepalive_timeout_ms": self.patience_s * 1000,
            "grpc.http2.ping_timeout_ms": self.patience_s * 1000,
            "grpc.http2.max_pings_without_data": 0,
        }
        trust = grpc.ssl_channel_credentials((self.keys / "ca.crt").read_bytes())
        return grpc.aio.secure_channel(address, trust, list(options.items()))


async def serving(channel: Any) -> None:
    check = channel.unary_unary("/grpc.health.v1.Health/Check")
    while True:
        try:
            if await check(b"", timeout=1, wait_for_ready=True) == SERVING:
                return
        except grpc.aio.AioRpcError:
            pass
        await asyncio.sleep(RETRY_S)
