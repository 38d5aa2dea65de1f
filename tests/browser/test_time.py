"""Pausing, stepping and speed, and replays with the minds in them, with the real services."""

import pytest
from playwright.sync_api import Page, expect

# The words of the drawing that lie on other words, or outside it.
MUDDLED = """drawing => {
    const frame = drawing.getBoundingClientRect();
    const lines = [...drawing.querySelectorAll("tspan")].map(line => [line, line.getBoundingClientRect()]);
    const meet = (a, b) => a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
    return lines
        .filter(([line, box]) => box.left < frame.left || box.right > frame.right
            || lines.some(([other, its]) => other !== line && meet(box, its)))
        .map(([line]) => line.textContent);
}"""


def expect_state(page: Page, state: str) -> None:
    expect(page.locator("body")).to_have_attribute("data-state", state)


def seek(page: Page, tick: int) -> None:
    page.get_by_role("slider", name="Timeline").fill(str(tick))
    expect(page.locator("#subject .when")).to_have_text(f"Tick {tick}")


def test_keys_pause_step_and_hurry_the_story_for_everybody(troupe, visit):
    run = troupe("playground", "--tick-ms=200")
    first, second = visit(run.web, "?inspect=tory"), visit(run.web)
    first.keyboard.press("p")
    expect_state(second, "paused")
    first.get_by_role("button", name="Scout", exact=True).click()
    expect(first.locator("#subject h2")).to_have_text("Scout")
    tick = first.locator("#subject .when")
    paused_at = int(tick.text_content().removeprefix("Tick "))
    for steps in (1, 2):
        first.keyboard.press(".")
        expect(tick).to_have_text(f"Tick {paused_at + steps}")
        expect_state(first, "paused")

    second.get_by_role("button", name="Resume", exact=True).click()
    expect(second.locator("#toast")).to_contain_text("Somebody else has paused")
    # A search is typed, and not obeyed.
    first.locator("#beliefs > summary").click()
    first.get_by_label("Search the beliefs").press_sequentially("p-")
    expect(first.get_by_label("Search the beliefs")).to_have_value("p-")
    first.get_by_role("button", name="Step", exact=True).press("+")
    expect(second.get_by_label("Speed")).to_have_value("200")
    first.get_by_role("button", name="Resume", exact=True).click()
    expect_state(second, "live")
    first.close()
    expect(second.get_by_label("Speed")).to_have_value("100")


def test_a_replay_tells_the_stored_story_from_any_tick(replay, visit):
    run = replay("playground", 40)
    page = visit(run.web, "?direct=tory")
    modes = page.get_by_role("navigation", name="Modes").get_by_role("button")
    expect(modes).to_have_text(["👀Watch", "🔍Inspect", "💞Society"])
    expect(page.locator("#direct")).to_be_hidden()
    expect_state(page, "paused")
    story, timeline = page.locator("#story p"), page.get_by_role("slider", name="Timeline")

    def told(first, last):
        return [event["text"] for event in run.story if event["text"] and first <= event["tick"] <= last]

    page.get_by_label("Speed").select_option("1600")
    page.get_by_role("button", name="Play", exact=True).click()
    expect(page.get_by_role("button", name="Again", exact=True)).to_be_visible()
    expect(story).to_have_text(told(0, 40))

    tick = [event["tick"] for event in run.story if event["text"]][2]
    timeline.fill(str(tick))
    expect(story).to_have_count(0)
    page.get_by_role("button", name="Step", exact=True).click()
    expect(story).to_have_text(told(tick, tick))
    expect_state(page, "paused")
    expect(timeline).to_have_value(str(tick))

    story.first.click()
    page.get_by_role("button", name="Show the decision").click()
    expect(page.locator(".decision[open] > summary")).to_contain_text(told(tick, tick)[0])


@pytest.mark.parametrize(
    ("world", "who", "act", "fact"),
    [
        ("roommates", "steve", "drive(beach)", "in(car, home)"),
        ("rescue", "dougal", "take(winch)", "in(winch, yard)"),
    ],
)
def test_threats_are_drawn_legibly_at_any_width(replay, visit, world, who, act, fact):
    run = replay(world, 70)
    page = visit(run.web, f"?inspect={who}")
    seek(page, run.tick_of("inform_problem") + 2)
    expect(page.locator(".threats")).to_contain_text(f"{who.title()}'s {act} could undo {fact}")
    drawing = page.locator(".network")
    threats = int(page.locator("#threat-count").text_content().split()[0])
    for width in (360, 1280, 1920):
        page.set_viewport_size({"width": width, "height": 760})
        page.wait_for_function("""() => {
            const drawing = document.querySelector(".network");
            return Math.abs(drawing.viewBox.baseVal.width - drawing.clientWidth) <= 1;
        }""")
        expect(drawing.locator(".threat")).to_have_count(threats)
        expect(drawing.locator(".broken", has_text=fact)).to_have_count(2)
        assert drawing.evaluate(MUDDLED) == []
        assert page.evaluate("document.documentElement.scrollWidth") <= width
    seek(page, 1)
    expect(drawing.locator(".threat")).to_have_count(0)


def test_a_lesson_leaves_a_duty_with_its_teacher_and_proof(replay, visit):
    page = visit(replay("school", 140).web, "?inspect=trainee", width=360)
    seek(page, 140)
    duty = page.locator(".duty", has_text="The incoming post taught by Mrs Okafor")
    duty.locator("summary").click()
    expect(duty.locator(".rules")).to_contain_text("ready_for_transfer(X) :-")
    expect(duty.locator(".proof > li > code")).to_have_text("ready_for_transfer(first_letter)")
    expect(duty.locator(".proof ul ul code").last).to_have_text("colour(cyan_table, cyan)")
    page.locator("#mind > details").evaluate_all("folds => folds.forEach(fold => fold.open = true)")
    expect(page.locator(".facts li").first).to_be_visible()
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    seek(page, 5)
    expect(duty).to_have_count(0)
