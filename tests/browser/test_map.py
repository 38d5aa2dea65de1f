"""The map: its layout, the people on it, what a player is shown of it, and a vast world."""

from typing import Any

import pytest
from playwright.sync_api import Page, expect
from scripted import Bridge, entity

LAY_OUT = """async places => Object.fromEntries((await import("./maplayout.js")).layOutMap(places))"""
# Keeps each word that is on the layer of names, with its box.
RECORD_NAMES = """
    const {fillText, reset} = CanvasRenderingContext2D.prototype;
    const isNames = pen => pen.canvas.matches("#map-surface :last-child");
    Object.assign(CanvasRenderingContext2D.prototype, {
        reset() {
            if (isNames(this)) window.names = [];
            reset.call(this);
        },
        fillText(text, x, y) {
            const [half, size] = [this.measureText(text).width / 2, parseFloat(/[\\d.]+px/.exec(this.font))];
            if (isNames(this)) names.push({text, x, y, half, size});
            fillText.call(this, text, x, y);
        },
    });
"""
# How far across the map the people are, on average, in pixels.
PEOPLE_X = """() => {
    const layer = document.querySelectorAll("#map-surface canvas")[1];
    const copy = new OffscreenCanvas(layer.width, layer.height).getContext("2d");
    copy.drawImage(layer, 0, 0);
    const {data} = copy.getImageData(0, 0, layer.width, layer.height);
    let [sum, count] = [0, 0];
    for (let i = 0; i < data.length / 4; i++)
        if (data[4 * i + 3]) [sum, count] = [sum + i % layer.width, count + 1];
    return sum / count;
}"""


def place(id: str, name: str = "", **exits: str) -> dict[str, Any]:
    return entity(id, "place", name=name or id, exits=exits)


def names(page: Page) -> dict[str, dict[str, Any]]:
    return {name["text"]: name for name in page.evaluate("names")}


@pytest.fixture
def mapped(visit):
    def start(entities: list[dict[str, Any]], width: int = 1280, **options: Any) -> Bridge:
        bridge = Bridge()

        def prepare(page: Page) -> None:
            page.add_init_script(RECORD_NAMES)
            bridge.attach(page)

        visit("stage.test", "?map", width, before=prepare, **options).clock.pause_at(3600)
        bridge.send(snapshot={"entities": entities, "first": True, "last": True, "paused": False})
        bridge.wait(1000)
        return bridge

    return start


def test_places_lie_as_their_exits_say_and_never_on_each_other(mapped):
    places = [
        place("green", north="shop", east="inn", southwest="mill", out="nowhere", round="green"),
        # The exits contradict each other, and the island has none.
        place("shop", north="inn", east="barn"),
        place("inn", north="loft"),
        *(place(id) for id in ("barn", "loft", "mill", "island")),
    ]
    page = mapped(places).page
    cells = {id: (cell["x"], cell["y"]) for id, cell in page.evaluate(LAY_OUT, places).items()}
    assert len(set(cells.values())) == len(places)
    x, y = cells["green"]
    assert [cells[id] for id in ("shop", "inn", "mill")] == [(x, y - 1), (x + 1, y), (x - 1, y + 1)]
    assert len(names(page)) == len(places)


def test_somebody_walks_across_the_map_and_a_click_goes_to_them(mapped):
    bridge = mapped([place("hall", east="yard"), place("yard"), entity("ann", "character", "hall")])
    page = bridge.page
    hall, yard = (names(page)[name] for name in ("Hall", "Yard"))
    assert page.evaluate(PEOPLE_X) == pytest.approx(hall["x"], abs=3)
    bridge.send(update={"entities": [entity("ann", "character", "yard")], "removed": []})
    bridge.wait(1000)
    assert hall["x"] + 50 < page.evaluate(PEOPLE_X) < yard["x"] - 50
    bridge.wait(1200)
    assert page.evaluate(PEOPLE_X) == pytest.approx(yard["x"], abs=3)

    page.locator("#map-surface").click(position={"x": yard["x"], "y": yard["y"] - 50})
    bridge.wait(1000)
    expect(page.locator("#stage")).to_be_visible()
    expect(page.locator("#stage")).to_have_attribute("data-place", "yard")
    assert page.url.endswith("?follow=ann")


def test_the_keyboard_moves_the_map_and_zooms_in_to_a_place(mapped):
    bridge = mapped([place("hall", east="yard"), place("yard"), entity("ann", "character", "hall")])
    page = bridge.page
    expect(page.get_by_role("list", name="The map in words").get_by_role("button")).to_have_text(
        ["Hall ann is here. Ways out: east to yard.", "Yard"]
    )
    for key in ("ArrowRight", "ArrowRight", "+", "+", "+"):
        page.locator("#map-surface").press(key)
    bridge.wait(1000)
    expect(page.locator("#stage")).to_have_attribute("data-place", "yard")
    expect(page.get_by_role("button", name="Map", exact=True)).to_be_focused()
    assert not [message for message in bridge.heard if "speed" in message.get("request", {})]


@pytest.mark.parametrize("width", [1280, 390])
def test_two_thousand_places_stay_legible_and_can_be_searched(mapped, width):
    long = "Llanfair" * 10
    rooms = [place(f"room{i}", f"room {i}", out="lobby") for i in range(2000)]
    lobby = place("lobby", long, **{room["id"]: room["id"] for room in rooms[:200]})
    people = [entity(f"c{i}", "character", f"room{i}") for i in range(0, 2000, 10)]
    bridge = mapped([lobby, *rooms, *people], width, reduced_motion="reduce")
    page = bridge.page
    shown, room = list(names(page).values()), page.locator("#map").bounding_box()["width"]
    assert len(shown) >= 5
    for i, a in enumerate(shown):
        assert a["size"] >= 11 and a["half"] <= a["x"] <= room - a["half"]
        for b in shown[:i]:
            assert abs(a["x"] - b["x"]) >= a["half"] + b["half"] or abs(a["y"] - b["y"]) >= a["size"]

    search = page.get_by_label("Find a place or a person")
    search.fill("llanfair")
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    search.fill("room 1777")
    search.press("Enter")
    bridge.wait(100)
    expect(page.locator("#stage")).to_have_attribute("data-place", "room1777")
    expect(page.locator("#stage")).to_be_visible()


def test_a_players_map_has_only_what_she_knows(troupe, visit):
    run = troupe("pyramid", "--tick-ms=200")
    page = visit(run.web, "?map", before=lambda page: page.add_init_script(RECORD_NAMES))
    listed = page.locator("#map-found button")

    def expect_places(count: int) -> None:
        expect(listed).to_have_count(count)
        page.wait_for_function("n => window.names?.length === n", arg=count)

    expect_places(3)
    page.get_by_role("button", name="Play", exact=True).click()
    expect_places(0)
    page.get_by_label("Your name").fill("Ada")
    page.keyboard.press("Enter")
    expect_places(1)
    page.get_by_label("What you do").fill("west")
    page.keyboard.press("Enter")
    expect_places(2)
    assert "burial" not in page.locator("#map").text_content().lower()
