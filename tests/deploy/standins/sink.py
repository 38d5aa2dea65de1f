"""Stands in for Jaeger: takes traces by OTLP/HTTP, and prints each request's body as a line of hex."""

import signal
import socket
import sys
import threading

printing = threading.Lock()


def serve(connection: socket.socket) -> None:
    with connection, connection.makefile("rb") as stream:
        while request := stream.readline():
            length = 0
            while header := stream.readline().strip():
                name, _, value = header.partition(b":")
                if name.lower() == b"content-length":
                    length = int(value)
            body = stream.read(length)
            status = b"404 Not Found"
            if request.startswith(b"POST /v1/traces "):
                status = b"200 OK"
                with printing:
                    print(body.hex(), flush=True)
            connection.sendall(b"HTTP/1.1 " + status + b"\r\nContent-Length: 0\r\n\r\n")


# A container's first process ignores the signals that it does not handle.
signal.signal(signal.SIGTERM, lambda *_: sys.exit())
with socket.create_server(("", 4318)) as server:
    while True:
        threading.Thread(target=serve, args=(server.accept()[0],), daemon=True).start()
