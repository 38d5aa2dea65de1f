"""Measures what hides what on the stage, frame by frame. With WHOLE_DAY set, it watches a whole day."""

import json
import os
from pathlib import Path

import pytest
from playwright.sync_api import Page, expect
from scripted import WEB, entity, file_of

SIZES = [(1280, 760), (390, 844)]
SCRIPTED = "stage.test"
DAY = 1800
FRAMES_PER_TICK = 3
# The first and last tick, and where the camera is. Otherwise it is the opening, and the inn at its fullest.
WATCHES = (
    [(0, DAY, query) for query in ("", "?stay=green", "?stay=inn", "?stay=lane")]
    if os.environ.get("WHOLE_DAY")
    else [(0, 30, ""), (1200, 1270, "?stay=inn")]
)


@pytest.fixture
def rigged(visit):
    def start(web: str, query: str, size: tuple[int, int]) -> Page:
        def rig(page: Page) -> None:
            page.set_viewport_size({"width": size[0], "height": size[1]})
            if web == SCRIPTED:
                page.route("**/*", lambda route: route.fulfill(path=WEB / file_of(route.request.url)))
            page.add_init_script(f"{{{Path(__file__).with_name('overlaps.js').read_text()}}}")

        return visit(web, query, before=rig)

    return start


def test_nothing_hides_a_face_or_a_word_in_the_village(replay, rigged):
    web = replay("village", WATCHES[-1][1]).web
    recordings = {}
    for first, last, query in WATCHES:
        for size in SIZES:
            page = rigged(web, query, size)
            if (first, last) not in recordings:
                recordings[first, last] = page.evaluate("span => record(...span)", [first, last])
            seen = page.evaluate("args => play(...args)", [recordings[first, last], FRAMES_PER_TICK])
            page.close()
            counts = seen["counts"]
            print(first, last, query, size, counts)
            assert seen["faults"] == {}, (first, query, size)
            # Hiding every word would be one way to pass.
            assert counts["bubbles"] > counts["frames"] / 10
            assert counts["tags"] > 0.8 * (counts["faces"] + counts["abed"]) > counts["frames"]
            assert counts["passing"] < 0.05 * counts["faces"]


def speech(who: str, text: str, *about: str) -> dict:
    step = {"name": "speak", "durationMs": 3000, "target": "", "text": text, "params": {}}
    rest = {"place": "hall", "args": [], "text": "", "durationMs": 3000, "elapsedMs": 0}
    return {"perform": {"id": who, "character": who, "instructions": [step], "about": about, **rest}}


def show(page: Page, entities: list[dict], *messages: dict) -> dict:
    welcome = {"welcome": {"moods": {}, "tickMs": 1000, "start": "hall"}}
    snapshot = {"snapshot": {"entities": [entity("hall", "place"), *entities], "first": True, "last": True}}
    return page.evaluate("ticks => play(ticks, 2)", json.dumps([[welcome, snapshot], messages]))


@pytest.mark.parametrize("size", SIZES)
def test_two_hundred_people_and_a_long_name_stay_legible(rigged, size):
    page = rigged(SCRIPTED, "?stay=hall", size)
    name = "Wolfeschlegelsteinhausenbergerdorff" * 2 + " the Third"
    people = [entity(f"p{i}", "character", "hall", name=name if i == 7 else f"Guest {i}") for i in range(200)]
    table = entity("table", "thing", "hall", name=name, classes=["surface", "fixture"])
    seen = show(page, [*people, table], speech("p7", "Is there room for one more at this table?", "table"))
    assert seen["faults"] == {}
    assert seen["counts"]["faces"] == 200 * seen["counts"]["frames"]
    expect(page.locator(".bubble")).to_be_visible()
    expect(page.locator(".person.topic")).to_have_attribute("title", name)

    seen = show(page, [people[7], table], speech("p7", "That is better.", "table"))
    assert seen["faults"] == {}
    for words in (".bubble", ".tag:has-text('Third')", "[data-id=table] .label"):
        assert page.locator(words).first.is_visible(), words
        expect(page.locator(words).first).to_contain_text(name)


def test_a_bubble_keeps_off_what_it_is_about(rigged):
    page = rigged(SCRIPTED, "?stay=hall", SIZES[0])
    # She stands just in front of the clock, so her bubble would be over it.
    scene = [entity("tall_clock", "spot", "hall"), entity("ann", "character", "hall", spot="tall_clock")]
    words = "That has been slow ever since I was a girl, and nobody minds."
    clock = page.locator("[data-id=tall_clock] .art")

    def is_covered() -> bool:
        a, b = clock.bounding_box(), page.locator(".bubble").bounding_box()
        axes = (("x", "width"), ("y", "height"))
        return all(a[at] < b[at] + b[long] and b[at] < a[at] + a[long] for at, long in axes)

    show(page, scene, speech("ann", words))
    assert is_covered()
    assert show(page, scene, speech("ann", words, "tall_clock"))["faults"] == {}
    assert not is_covered()


def test_a_sleeper_goes_into_a_cottage_and_comes_out_on_waking(rigged):
    page = rigged(SCRIPTED, "?stay=hall", SIZES[0])
    spots = [entity("cottage", "spot", "hall"), entity("bench", "spot", "hall", x=30)]
    ann, bob = (
        entity(who, "character", "hall", spot=spot, facts=["asleep"])
        for who, spot in (("ann", "cottage"), ("bob", "bench"))
    )
    seen = show(page, [*spots, ann, bob])
    assert seen["faults"] == {}
    assert seen["counts"]["tags"] == 2 * seen["counts"]["faces"] == 2 * seen["counts"]["frames"]
    expect(page.locator("#whereabouts")).to_contain_text("Ann is asleep at cottage")
    page.evaluate(
        "ann => { tell({update: {entities: [ann], removed: []}}); wind(1000) }", {**ann, "facts": []}
    )
    seen = page.evaluate("measure()")
    assert (seen["faults"], seen["counts"]["faces"]) == ([], 2)


@pytest.mark.parametrize(
    ("name", "setting"),
    [("stone quay", "quay"), ("churchyard", "yard"), ("caves", "cellar"), ("snug", "room")],
)
def test_a_places_name_gives_its_setting(rigged, name, setting):
    page = rigged(SCRIPTED, "?stay=there", SIZES[0])
    show(page, [entity("there", "place", name=name)])
    expect(page.locator(".backdrop")).to_have_attribute("data-setting", setting)


def test_the_measure_finds_what_is_hidden(rigged):
    page = rigged(SCRIPTED, "?stay=hall", SIZES[0])
    people = [entity(who, "character", "hall") for who in ("ann", "bob")]
    show(page, [*people, entity("table", "thing", "hall")], speech("ann", "Hello."))
    faults = page.evaluate("""() => {
        const [ann, bob] = document.querySelectorAll(".person");
        const table = document.querySelector("[data-id=table]");
        const [x, y] = [table.offsetLeft, table.offsetTop - 20];
        for (const person of [ann, bob]) person.style.transform = `translate(${x}px, ${y}px)`;
        [ann.style.zIndex, bob.style.zIndex] = [5000, 5001];
        document.querySelector(".bubble").style.translate = `${x - 30}px ${y - 120}px`;
        return measure().faults.join();
    }""")
    for fault in ("bubble ann hides face bob", "bob hides face ann", "ann stands on"):
        assert fault in faults
