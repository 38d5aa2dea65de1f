"""Drives every body, and shows a map with the story below it. Usage: renderer.py [URL]"""

import json
import sys
import time
from collections import deque
from contextlib import suppress
from typing import Any

from websockets.exceptions import WebSocketException
from websockets.sync.client import ClientConnection, connect

Json = dict[str, Any]
HELLO = {"protocol": 1, "name": "terminal", "performs": ["speak"], "drives": ["*"]}
FACES = {"happy": ":)", "sad": ":(", "angry": ">:(", "surprised": ":o", "relaxed": "-_-"}
WIDTH, HEIGHT, FRAME_S = 72, 14, 0.05


class Stage:
    def __init__(self) -> None:
        self.place = ""
        self.entities: dict[str, Json] = {}
        self.drawn_at: dict[str, complex] = {}
        self.due: dict[str, float] = {}  # When each performance that we drive will be over.
        self.story: deque[str] = deque(maxlen=6)

    def handle(self, message: Json) -> None:
        if welcome := message.get("welcome"):
            self.place = welcome["start"]
        elif scene := message.get("snapshot") or message.get("update"):
            if scene.get("first"):
                self.entities, self.drawn_at, self.due = {}, {}, {}
            self.entities |= {entity["id"]: entity for entity in scene["entities"]}
            for gone in scene.get("removed", []):
                self.entities.pop(gone, None)
        elif cancel := message.get("cancel"):
            self.due.pop(cancel["id"], None)
        elif perform := message.get("perform"):
            if perform["drive"]:  # Nothing is ever in the way here, so every attempt succeeds.
                left_ms = perform["durationMs"] - perform["elapsedMs"]
                self.due[perform["id"]] = time.monotonic() + left_ms / 1000
            if perform["text"]:
                self.story.append(f"{self.face(perform['character']):>3} {perform['text']}")
                print(self.story[-1], flush=True)

    def face(self, person: str) -> str:
        weights = (self.entities.get(person, {}).get("bearing") or {}).get("face", {})
        weight, face = max((weights.get(name, 0), face) for name, face in FACES.items())
        return face if weight > 0.2 else ""

    def draw(self) -> None:
        here = [entity for entity in self.entities.values() if entity["holder"] == self.place]
        xs, ys = ([0, *(entity[axis] for entity in here)] for axis in "xy")
        across, down = (WIDTH - 12) / (max(xs) - min(xs) or 1), (HEIGHT - 1) / (max(ys) - min(ys) or 1)
        screen = "\x1b[H\x1b[J"
        for entity in sorted(here, key=lambda entity: entity["kind"] != "spot"):  # People go on top.
            goal = complex((entity["x"] - min(xs)) * across, (entity["y"] - min(ys)) * down)
            at = self.drawn_at.get(entity["id"], goal)
            self.drawn_at[entity["id"]] = at = at + (goal - at) * 0.08
            screen += f"\x1b[{round(at.imag) + 1};{round(at.real) + 1}H"
            if entity["kind"] == "spot":
                screen += f"\x1b[2m{entity['id']}\x1b[0m"
            elif entity["kind"] != "thing":
                screen += f"\x1b[1;7m {entity['name']} {self.face(entity['id'])}\x1b[0m"
        print(f"{screen}\x1b[{HEIGHT + 2}H", *self.story, sep="\n", flush=True)


def attend(socket: ClientConnection) -> None:
    socket.send(json.dumps({"hello": HELLO}))
    stage = Stage()
    while True:
        frame_ends = time.monotonic() + FRAME_S
        with suppress(TimeoutError):
            while (left := frame_ends - time.monotonic()) > 0:
                stage.handle(message := json.loads(socket.recv(timeout=left)))
                if message.get("warning", {}).get("code") == "timeout":
                    socket.send('{"sense": {}}')  # After a stall, any report wins the bodies back at once.
        for over in [id for id, due in stage.due.items() if due <= time.monotonic()]:
            del stage.due[over]
            socket.send(json.dumps({"finished": {"id": over}}))
        if sys.stdout.isatty():
            stage.draw()


if __name__ == "__main__":
    url = sys.argv[-1] if len(sys.argv) > 1 else "ws://127.0.0.1:7414/ws"
    with suppress(KeyboardInterrupt):
        while True:
            try:
                with connect(url) as socket:
                    attend(socket)
            except (OSError, WebSocketException) as error:
                print(f"Waiting for {url}: {error}", file=sys.stderr)
                time.sleep(1)
