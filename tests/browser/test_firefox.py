"""The stage's main paths in Firefox. Playwright drives only its own build of it, so these use Selenium."""

import shutil
from collections.abc import Callable, Iterator
from pathlib import Path

import pytest
from selenium.common.exceptions import WebDriverException
from selenium.webdriver import Firefox, FirefoxOptions, FirefoxService, Keys
from selenium.webdriver.common.by import By
from selenium.webdriver.support.select import Select
from selenium.webdriver.support.wait import WebDriverWait

WAIT_S = 60
# How many colours each layer of the map has.
COLOURS = """return [...document.querySelectorAll("#map-surface canvas")].map(layer => {
    const {data} = layer.getContext("2d").getImageData(0, 0, layer.width, layer.height);
    return new Set(new Uint32Array(data.buffer)).size;
})"""


class Tab:
    """Each step is tried again until the page is ready for it."""

    def __init__(self, driver: Firefox) -> None:
        self.driver = driver

    def until(self, what: str, step: Callable[[], object]) -> None:
        WebDriverWait(self.driver, WAIT_S, 0.05, [WebDriverException]).until(lambda _: step(), what)

    def find(self, css: str):
        return self.driver.find_element(By.CSS_SELECTOR, css)

    def see(self, css: str, text: str = "") -> None:
        self.until(
            f"{css} shows '{text}'", lambda: self.find(css).is_displayed() and text in self.find(css).text
        )

    def press(self, css: str, text: str = "") -> None:
        def step() -> bool:
            buttons = [b for b in self.driver.find_elements(By.CSS_SELECTOR, css) if text in b.text]
            return bool(buttons) and not buttons[0].click()

        self.until(f"{css} '{text}' is pressed", step)

    def enter(self, css: str, text: str) -> None:
        self.see(css)
        self.find(css).send_keys(text, Keys.ENTER)


@pytest.fixture(scope="module")
def firefox() -> Iterator[Firefox]:
    browser, driver = shutil.which("firefox"), shutil.which("geckodriver")
    if browser is None or driver is None:
        pytest.fail("These tests need `firefox` and `geckodriver` on the path.", pytrace=False)
    options = FirefoxOptions()
    options.binary_location = str(Path(browser).resolve())
    options.enable_bidi = True
    options.add_argument("--headless")
    with Firefox(options, FirefoxService(driver)) as running:
        running.set_window_size(1280, 860)
        yield running


@pytest.fixture
def tab(firefox: Firefox) -> Iterator[Tab]:
    """The test fails if the page throws."""
    faults: list[str] = []
    handler = firefox.script.add_javascript_error_handler(lambda error: faults.append(str(error)))
    yield Tab(firefox)
    firefox.get("about:blank")
    firefox.script.remove_javascript_error_handler(handler)
    assert faults == []


def test_watch_follows_the_story_and_the_map_leads_back(replay, tab):
    tab.driver.get(f"http://{replay('roommates', 90).web}/")
    tab.see("#stage[data-place=home] .person[data-id=jack] > svg")
    tab.see("#scrubber")
    Select(tab.find("#speed")).select_by_value("1600")
    tab.press("#pause")
    tab.see("#headlines", "rides a wave")
    tab.see("#stage[data-place=beach] .person[data-id=steve] > svg")
    tab.see("#story", "lottery ticket")

    tab.press("#map-toggle")
    tab.until("the map is drawn", lambda: min(tab.driver.execute_script(COLOURS)) > 50)
    tab.enter("#map-search", "jack")
    tab.see("#stage[data-place=mart] .person[data-id=jack] > svg")


def test_a_player_types_and_presses_buttons(troupe, tab):
    tab.driver.get(f"http://{troupe('bakery', '--tick-ms=200').web}/?play")
    tab.see("body[data-state=live]")
    tab.enter("#name", "Ada")
    tab.see(".person[data-id=ada] > svg")
    tab.enter("#line", "out")
    tab.see("#stage[data-place=lane]")
    tab.see("#told", "Cobbles")
    tab.press("#choices button", "Go ")
    tab.see("#stage:not([data-place=lane])")


def test_a_director_gives_a_cue_and_looks_into_the_mind(troupe, tab):
    still = ("--set=tory.autonomy=puppet", "--set=scout.autonomy=puppet")
    tab.driver.get(f"http://{troupe('playground', '--tick-ms=200', *still).web}/?direct=tory")
    tab.press("#deeds button:not([aria-disabled=true])", "Greet")
    tab.see("#story", "Tory greets")
    tab.press("#mode-inspect")
    tab.see("#subject h2", "Tory")
