"""A bridge that a test scripts, with a clock that the test winds."""

import json
from pathlib import Path
from typing import Any

from playwright.sync_api import Page, WebSocketRoute, expect

WEB = Path(__file__).parents[2] / "mind-body-bridge/web"


def entity(id: str, kind: str, holder: str = "", **more: Any) -> dict[str, Any]:
    blank = dict.fromkeys(("look", "spot", "icon", "colour", "picture"), "")
    empty = {"x": 0, "y": 0, "classes": [], "facts": [], "exits": {}}
    return {"id": id, "kind": kind, "name": id, "holder": holder, **blank, **empty, **more}


SCENE = [
    entity("hall", "place"),
    entity("west", "spot", "hall"),
    entity("east", "spot", "hall", x=40),
    entity("ann", "character", "hall", spot="west"),
    entity("bob", "character", "hall", spot="west"),
    entity("loft", "place"),
    entity("cat", "character", "loft"),
]


class Bridge:
    """Keeps what the page sends. The page's time moves only in `wait`."""

    def attach(self, page: Page) -> None:
        self.page = page
        self.heard: list[dict[str, Any]] = []
        self.marks = 0
        page.clock.install(time=0)
        page.route("**/*", lambda route: route.fulfill(path=WEB / file_of(route.request.url)))
        page.route_web_socket("**/ws", self.connect)

    def connect(self, socket: WebSocketRoute) -> None:
        self.socket = socket
        socket.on_message(self.hear)

    def hear(self, text: str | bytes) -> None:
        self.heard.append(json.loads(text))
        if "hello" in self.heard[-1]:
            self.send(welcome={"moods": {"happy": -100}, "tickMs": 1000, "start": "hall"})
            self.send(snapshot={"entities": SCENE, "first": True, "last": True, "paused": False})

    def send(self, **message: Any) -> None:
        self.socket.send(json.dumps(message))

    def perform(self, id: str, who: str, name: str, target: str = "", text: str = "", **more: Any) -> None:
        step = {"name": name, "durationMs": 1000, "target": target, "text": text, "params": {}}
        times = {"durationMs": 1000, "elapsedMs": 0}
        rest = {"place": "hall", "args": [], "text": "", "drive": False, "attempt": False}
        self.send(perform={"id": id, "character": who, "instructions": [step], **times, **rest, **more})

    def offer(self, who: str, **rows: Any) -> None:
        names = ("deeds", "remarks", "destinations", "manners", "constraints", "readings", "traits")
        self.send(offers={"character": who, "offers": {"mood": {}, **{name: [] for name in names}, **rows}})
        self.wait(0)

    def wait(self, ms: int) -> None:
        # Messages arrive in order, so once this one shows, the page has had all the rest.
        self.marks += 1
        self.send(told={"text": f"Mark {self.marks}."})
        expect(self.page.locator("#told")).to_contain_text(f"Mark {self.marks}.")
        self.page.clock.run_for(ms)

    def finished(self) -> list[str]:
        self.wait(0)
        return [message["finished"]["id"] for message in self.heard if "finished" in message]

    def x_of(self, who: str) -> float:
        return float(self.page.locator(f".person[data-id={who}]").get_attribute("data-x"))


def file_of(url: str) -> str:
    return url.split("?")[0].rsplit("/", 1)[1] or "index.html"
