"""The stage against a scripted bridge and a clock that the test winds, for what must be exact."""

from pathlib import Path
from typing import Any

import pytest
from playwright.sync_api import expect
from scripted import SCENE, Bridge, entity


@pytest.fixture
def stage(visit):
    def start(query: str = "") -> Bridge:
        bridge = Bridge()
        visit("stage.test", query, before=bridge.attach).clock.pause_at(3600)
        return bridge

    return start


def test_a_driver_finishes_what_it_drives_once_and_on_time(stage):
    bridge = stage("?drive")
    bridge.send(novelty={"of": "a later version"})
    bridge.perform("off screen", "cat", "text", drive=True, place="loft")
    bridge.perform("cancelled", "ann", "wave", drive=True)
    bridge.perform("watched", "bob", "wave")
    bridge.wait(900)
    assert bridge.finished() == []

    bridge.send(cancel={"id": "cancelled"})
    bridge.send(paused={"paused": True})
    bridge.wait(1000)
    assert bridge.finished() == []

    bridge.send(paused={"paused": False})
    bridge.wait(1500)
    assert bridge.finished() == ["off screen"]
    poses = [message["sense"]["poses"] for message in bridge.heard if "sense" in message]
    assert {pose["id"] for pose in poses[-1]} == {"ann", "bob", "cat"}


def test_a_vast_snapshot_replaces_everything(stage):
    bridge = stage("?drive")
    bridge.perform("forgotten", "ann", "wave", drive=True)
    for part in range(6):
        things = [entity(f"pebble_{part}_{i}", "thing", "hall", look="x" * 100) for i in range(200)]
        entities = things + (SCENE[:4] if part == 5 else [])
        bridge.send(snapshot={"entities": entities, "first": part == 0, "last": part == 5, "paused": False})
    bridge.wait(1100)
    assert bridge.finished() == []
    expect(bridge.page.locator(".person")).to_have_count(1)


def test_a_move_is_walked_and_a_cancelled_attempt_is_walked_back(stage):
    bridge = stage()
    bridge.send(update={"entities": [entity("ann", "character", "hall", spot="east")], "removed": []})
    bridge.perform("1", "ann", "walk", "east")
    bridge.perform("2", "bob", "walk", "east", attempt=True)
    bridge.wait(500)
    assert 10 < bridge.x_of("ann") < 30
    bridge.wait(1200)
    assert (bridge.x_of("ann"), bridge.x_of("bob")) == (40, 40)
    bridge.send(cancel={"id": "2"})
    bridge.wait(2000)
    assert (bridge.x_of("ann"), bridge.x_of("bob")) == (40, 0)
    assert bridge.heard[1:] == [{"request": {"number": 1, "history": {}}}]


def test_what_cannot_be_seen_is_not_drawn(stage):
    bridge = stage()
    things = [
        entity("trap", "thing", "hall", facts=["hidden"], icon="🪤"),
        entity("chest", "thing", "hall", classes=["container", "openable"], icon="📦"),
        entity("ring", "thing", "chest", icon="💍"),
        entity("torch", "thing", "ann", icon="🔦"),
    ]
    bridge.send(update={"entities": things, "removed": []})
    bridge.wait(50)
    assert {icon for icon in "🪤💍🔦" if icon in bridge.page.locator("#stage").text_content()} == {"🔦"}
    expect(bridge.page.locator("[data-id=chest] [data-piece=chest]")).to_be_visible()


def test_bubbles_keep_off_each_other(stage):
    bridge = stage()
    for who in ("ann", "bob"):
        bridge.perform(who, who, "speak", text="We both have a great deal to say, and all of it at once.")
    bridge.wait(3000)
    a, b = sorted(
        (each.bounding_box() for each in bridge.page.locator(".bubble").all()), key=lambda r: r["y"]
    )
    assert a["y"] + a["height"] <= b["y"] or abs(a["x"] - b["x"]) >= a["width"]


def test_an_offer_keeps_its_place(stage):
    bridge = stage("?direct=ann")

    def offer(*deeds: str) -> None:
        buttons = [{"direction": f"do {deed}", "label": deed, "icon": ""} for deed in deeds]
        bridge.offer("ann", deeds=buttons)

    offer("hide", "greet")
    greet = bridge.page.get_by_role("button", name="Greet")
    greet.focus()
    box = greet.bounding_box()
    offer("greet", "accept", "decline")
    expect(greet).to_be_focused()
    assert greet.bounding_box() == box


def test_new_offers_leave_a_trait_that_is_being_typed(stage):
    bridge = stage("?direct=ann")
    markup = "<b>Status</b>"

    def offer(value: str, *before: dict[str, Any]) -> None:
        status = {"path": "status", "label": markup, "value": value, "choices": [], "least": 0, "most": 99}
        bridge.offer("ann", traits=[*before, status])

    offer("1")
    bridge.page.get_by_text("Personality").click()
    status = bridge.page.get_by_label(markup)
    status.fill("4")
    offer("2", {"path": "stance", "label": "Stance", "value": markup, "choices": [markup]})
    bridge.page.keyboard.press("2")
    expect(status).to_have_value("42")
    expect(bridge.page.locator("#traits b")).to_have_count(0)
    bridge.page.keyboard.press("Escape")
    expect(status).to_have_value("2")

    status.fill("5")
    status.press("Enter")
    offer("3")
    expect(status).to_have_value("5")
    asked = [message["request"] for message in bridge.heard if "direct" in message.get("request", {})]
    assert [request["direct"]["text"] for request in asked] == ["set status 5"]
    bridge.send(answer={"number": asked[0]["number"], "ok": False, "refusal": markup})
    expect(status).to_have_accessible_description(markup)
    expect(status).to_have_value("3")
    expect(status).to_be_focused()


def test_a_passenger_rides_with_the_driver(stage):
    bridge = stage()
    page = bridge.page
    bridge.send(update={"entities": [entity("car", "thing", "hall", icon="🚗")], "removed": []})
    riders = [entity(who, "character", "loft") for who in ("ann", "bob")]
    bridge.send(update={"entities": [entity("car", "thing", "loft", icon="🚗"), *riders], "removed": []})
    bridge.perform("1", "ann", "text", args=["loft", "bob"], durationMs=8000)
    bridge.wait(3000)
    expect(page.locator(".vehicle [data-piece=car]")).to_be_visible()
    expect(page.locator(".person")).to_have_count(2)
    assert bridge.x_of("ann") == bridge.x_of("bob")

    page.locator("#places [data-id=loft]").click()
    bridge.wait(100)
    expect(page.locator(".person")).to_have_count(1)
    expect(page.locator(".prop[data-id=car] .art")).to_be_hidden()
    bridge.wait(7000)
    expect(page.locator(".person[data-moving=false]")).to_have_count(3)
    expect(page.locator(".prop[data-id=car] .art")).to_be_visible()
    expect(page.locator(".vehicle")).to_have_count(0)


def test_the_light_follows_the_time_and_a_door_its_facts(stage):
    bridge = stage("?stay=hall")
    page = bridge.page
    yard = entity("hall", "place", name="yard", exits={"in": "loft"}, doors={"in": "gate"})
    drawings = set()
    for facts, state in ((["locked"], "locked"), ([], "shut"), (["open"], "open")):
        bridge.send(update={"entities": [yard, entity("gate", "thing", facts=facts)], "removed": []})
        bridge.wait(50)
        expect(page.locator("[data-door=gate]")).to_have_attribute("data-state", state)
        drawings.add(page.locator("[data-door=gate] svg").inner_html())
    assert len(drawings) == 3

    suns = []
    for hour in (7, 18, 23):
        bridge.send(time={"tick": str(hour), "day": 1, "minute": 60 * hour, "part": ""})
        bridge.wait(50)
        expect(page.locator(".backdrop .night")).to_have_count(int(hour == 23))
        suns += [sun.bounding_box()["x"] for sun in page.locator(".sun").all()[:1]]
    morning, evening = suns
    assert morning < evening


def test_every_drawing_is_well_formed_and_listed_for_authors(stage):
    nouns = stage().page.evaluate("""async () => {
        const { drawPiece, exitFor, pieceFor } = await import("/furniture.js");
        const nouns = [];
        for (const part of ["indoors", "outdoors", "small", "exits"]) {
            const [table] = Object.values(await import(`/furniture-${part}.js`));
            for (const [noun] of Object.keys(table).map((key) => key.split(" "))) {
                // The browser logs an error for any shape that it cannot read.
                const piece = part === "exits" ? exitFor(noun) : pieceFor(noun);
                for (const facts of [[], ["open", "lit", "locked", "outdoors"]]) drawPiece(piece, { facts });
                if (part !== "exits" && !noun.startsWith("indoor_")) nouns.push(noun);
            }
        }
        return nouns;
    }""")
    manual = (Path(__file__).parents[2] / "docs/author/scenery.md").read_text()
    assert [noun for noun in nouns if f"`{noun}`" not in manual] == []
