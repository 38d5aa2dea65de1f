"""Opens the stage in real Chromium."""

import json
import re
import shutil
import subprocess
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

import pytest
from playwright.sync_api import Browser, BrowserContext, ConsoleMessage, Page, expect, sync_playwright

WAIT_MS = 30_000

expect.set_options(timeout=WAIT_MS)


# Not for the whole run, because Playwright holds the thread's event loop, which the fault tests need.
@pytest.fixture(scope="module")
def browser() -> Iterator[Browser]:
    path = shutil.which("chromium")
    if path is None:
        pytest.fail("These tests need `chromium` on the path.", pytrace=False)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@dataclass(frozen=True)
class Replay:
    web: str
    story: list[dict[str, Any]]

    def tick_of(self, act: str) -> int:
        return int(next(event["tick"] for event in self.story if event["act"] == act))


@pytest.fixture
def replay(binary, tmp_path) -> Iterator[Callable[[str, int], Replay]]:
    with ExitStack() as running:

        def start(world: str, ticks: int) -> Replay:
            data = tmp_path / "run"
            sim = [binary, "sim", world, "--seed=1", f"--ticks={ticks}", "--format=jsonl", "--data", data]
            story = subprocess.run(sim, stdout=subprocess.PIPE, encoding="utf-8", check=True).stdout
            command = [binary, "replay", data, "--stage", "--web=127.0.0.1:0"]
            process = running.enter_context(subprocess.Popen(command, stdout=subprocess.PIPE, text=True))
            running.callback(process.kill)
            web = re.search("//(.+)/", process.stdout.readline())[1]
            return Replay(web, [json.loads(line) for line in story.splitlines()])

        yield start


@pytest.fixture
def collector() -> Iterator[str]:
    """The address of something that takes traces, and throws them away."""

    class Sink(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            self.rfile.read(int(self.headers["Content-Length"]))
            self.send_response(200)
            self.end_headers()

    with ThreadingHTTPServer(("127.0.0.1", 0), Sink) as server:
        threading.Thread(target=server.serve_forever).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


@pytest.fixture
def visit(browser: Browser) -> Iterator[Callable[..., Page]]:
    """Opens a page as a separate visitor, as in `visit(run.web, "?direct=tory", width=360)`.

    The test fails if the page logs an error or a warning from the bridge, or asks another origin for
    anything. `before` is given the page before it loads.
    """
    contexts: list[BrowserContext] = []
    faults: list[str] = []

    def logged(message: ConsoleMessage) -> None:
        # Chromium itself logs each try at a bridge that is down.
        if message.type in ("error", "warning") and not message.text.startswith("WebSocket connection"):
            faults.append(message.text)

    def open_page(
        address: str,
        query: str = "",
        width: int = 1280,
        before: Callable[[Page], None] | None = None,
        **options: Any,
    ) -> Page:
        def asked(url: str) -> None:
            if not url.startswith((f"http://{address}/", f"ws://{address}/")):
                faults.append(f"The page asked for {url}")

        contexts.append(browser.new_context(viewport={"width": width, "height": 760}, **options))
        page = contexts[-1].new_page()
        page.set_default_timeout(WAIT_MS)
        page.on("console", logged)
        page.on("pageerror", lambda error: faults.append(str(error.stack)))
        page.on("request", lambda request: asked(request.url))
        page.on("websocket", lambda socket: asked(socket.url))
        if before:
            before(page)
        page.goto(f"http://{address}/{query}")
        expect(page.locator("body")).not_to_have_attribute("data-state", "connecting")
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert faults == []
