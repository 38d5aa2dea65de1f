"""The Personality section of the Direct panel, with the real services."""

import json
from collections.abc import Iterator
from contextlib import contextmanager

from playwright.sync_api import Locator, Page, expect
from websockets.sync.client import connect


@contextmanager
def paused(address: str) -> Iterator[None]:
    """Holds the story still. An engine's pause ends with its link."""
    with connect(f"ws://{address}/ws", max_queue=None) as socket:
        socket.send(json.dumps({"hello": {"protocol": 1, "name": "prompter", "engine": True}}))
        socket.send(json.dumps({"request": {"number": 1, "pause": {"paused": True}}}))
        while "answer" not in (message := json.loads(socket.recv(timeout=30))):
            pass
        assert message["answer"]["ok"], message
        yield


def trait(page: Page, label: str) -> Locator:
    return page.get_by_role("group", name="Traits").get_by_label(label, exact=True)


def test_a_rude_steve_drives_off_alone(troupe, visit):
    run = troupe("roommates", "--tick-ms=300", "--seed=1")
    with paused(run.web):
        first, second = visit(run.web, "?direct"), visit(run.web, "?direct=steve&free")
        first.get_by_label("Let them carry on").check()
        first.get_by_role("button", name="Steve", exact=True).click()
        for page in (first, second):
            page.get_by_text("Personality").click()
            expect(trait(page, "Stance")).to_have_value("fair")
        trait(first, "Stance").select_option("Rude")

    expect(trait(second, "Stance")).to_have_value("rude")
    expect(first.get_by_role("radio", name="Actor")).to_be_checked()
    expect(first.locator("#story")).to_contain_text("Steve drives off to the beach", timeout=90_000)
    expect(first.locator("#stage")).to_have_attribute("data-place", "beach")
    expect(first.locator(".prop[data-id=car] .art")).to_be_visible()
    expect(first.locator(".person")).to_have_attribute("data-id", "steve")
    expect(first.get_by_role("button", name="Flat, 1 person")).to_be_visible()
    assert [event["actor"] for event in run.story() if event["act"] == "drive"] == ["steve"]


def test_every_kind_of_trait_is_set_by_keyboard_and_followed(troupe, visit):
    run = troupe("roommates", "--tick-ms=200", "--set=jack.autonomy=puppet")
    first, second = pages = visit(run.web, "?direct=steve"), visit(run.web, "?direct=steve")
    for page in pages:
        page.locator("summary", has_text="Personality").press("Enter")
    for keys in (["ArrowDown"], ["7"], ["Space"], ["Space"], ["4", "0"], ["r"], ["End"]):
        for key in ("Tab", *keys):
            first.keyboard.press(key)

    values = {
        "Stance": "helpful",
        "Status": "7",
        "Wants to go surfing": "40",
        "Stance toward Jack": "rude",
        "Sees Jack as": "adversary",
    }
    for label, value in values.items():
        expect(trait(second, label)).to_have_value(value)
    expect(trait(second, "Etiquette")).not_to_be_checked()
    expect(trait(second, "Independence")).to_be_checked()

    importance = trait(second, "Wants to go surfing")
    importance.fill("101")
    importance.press("Enter")
    expect(importance).to_have_accessible_description("An importance is a whole number from 0 to 100.")
    expect(importance).to_have_value("40")
