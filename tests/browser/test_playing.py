"""The stage's Play mode: what a player is shown, her seat, her voices, and a message that is too long."""

import pytest
from playwright.sync_api import Page, expect

VOICES = """
    window.spoken = [];
    speechSynthesis.getVoices = () => [{localService: %s, lang: "fr-FR"}];
    window.SpeechSynthesisUtterance = class { constructor(text) { this.text = text; } };
    speechSynthesis.speak = ({text}) => spoken.push(text);
"""


def enter(page: Page, line: str) -> None:
    page.get_by_label("What you do").fill(line)
    page.keyboard.press("Enter")


def test_a_player_is_shown_only_where_she_has_been(troupe, visit):
    frames = []

    def record(page):
        page.on("websocket", lambda socket: socket.on("framereceived", lambda frame: frames.append(frame)))

    page = visit(troupe("pyramid", "--tick-ms=200").web, "?play=Ada", before=record)
    tabs = page.locator("#places button")
    expect(tabs).to_have_count(1)
    page.locator(".prop.exit .art").click()
    expect(page.locator("#stage")).to_have_attribute("data-place", "passage")
    expect(tabs).to_have_count(2)
    page.reload()
    expect(tabs).to_have_count(2)
    assert frames and not [frame for frame in frames if "burial_chamber" in frame or "scarab" in frame]

    page.get_by_role("button", name="Watch", exact=True).click()
    expect(tabs).to_have_count(3)
    page.get_by_role("button", name="Play", exact=True).click()
    expect(tabs).to_have_count(2)
    enter(page, "wave")
    expect(page.locator("#told")).to_contain_text("You wave.")


def test_hide_and_seek_can_be_played(troupe, visit):
    patient = [f"--set=stock.interaction.hide.{key}=10000" for key in ("within", "state.wait.within")]
    run = troupe(
        "playground", "--tick-ms=200", "--set=tory.autonomy=puppet", "--set=scout.autonomy=reactive", *patient
    )
    page = visit(run.web, "?play=Ada")
    scout = page.locator(".person[data-id=scout]")

    def acts(name):
        return [event for event in run.story() if event["act"] == name]

    expect(scout).to_have_count(1)
    enter(page, "invite scout to hide and seek")
    run.until("Scout has accepted", lambda: acts("accept"))
    enter(page, "count for scout")
    run.until("Scout has hidden", lambda: acts("hide"))
    expect(page.locator("#told")).to_contain_text("You open your eyes.")
    expect(scout).to_have_count(0)
    spot = acts("move")[-1]["args"][0]
    page.locator(f".prop[data-id={spot}]").dispatch_event("click")
    expect(scout).to_have_count(1)
    enter(page, "find scout")
    expect(page.locator("#told")).to_contain_text("You find Scout")


def test_another_visitor_cannot_take_her_seat(troupe, visit):
    run = troupe("bakery", "--tick-ms=200")
    ada = visit(run.web, "?play=Ada")
    expect(ada.get_by_label("What you do")).to_be_visible()
    other = visit(run.web, "?play=Ada")
    expect(other.locator("#told")).to_contain_text('Somebody is playing as "Ada"')
    expect(other.locator("#places button")).to_have_count(0)
    enter(ada, "wave")
    expect(ada.locator("#told")).to_contain_text("You wave.")


def test_a_message_that_is_too_long_is_not_taken_for_a_refused_token(troupe, visit):
    page = visit(troupe("bakery", "--tick-ms=200").web, "?play=Ada")
    expect(page.get_by_label("What you do")).to_be_visible()
    page.get_by_label("What you do").evaluate("line => { line.value = 'a'.repeat(1_100_000) }")
    page.locator("#command").dispatch_event("submit")
    expect(page.locator("#toast")).to_contain_text("too long")
    expect(page.locator("body")).to_have_attribute("data-state", "live")
    expect(page.locator("#token-dialog")).to_be_hidden()


@pytest.mark.parametrize(
    ("local", "answer", "speaks"), [("true", None, True), ("false", False, False), ("false", True, True)]
)
def test_words_go_to_an_online_voice_only_if_the_viewer_agrees(troupe, visit, local, answer, speaks):
    run, asked = troupe("bakery", "--tick-ms=200"), []
    page = visit(run.web, "?play=Ada", before=lambda page: page.add_init_script(VOICES % local))

    def reply(dialog):
        asked.append(dialog.message)
        dialog.accept() if answer else dialog.dismiss()

    page.on("dialog", reply)
    page.get_by_role("button", name="Voices").click()
    enter(page, "say good morning")
    expect(page.locator(".bubble[data-id=ada]")).to_contain_text("morning")
    assert any("morning" in text for text in page.evaluate("spoken")) == speaks
    assert len(asked) == (answer is not None)
