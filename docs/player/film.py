"""Films the README's animation from a replay of the village: `python docs/player/film.py [TROUPE]`.

It needs Chromium, and Playwright and Pillow for Python.
"""

import io
import re
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from PIL import Image
from playwright.sync_api import Page, sync_playwright

HERE = Path(__file__).parent
# The ticks at which each shot begins and ends, and whether the map is open.
SHOTS = [(1, 5, True), (15, 26, False), (30, 41, False)]
# The story runs slowly while it is filmed, so that a slow machine drops no frames.
PERCENT = 10
FRAME_S = 0.125


def film(page: Page) -> list[Image.Image]:
    timeline, frames = page.locator("#scrubber"), []
    timeline.wait_for()
    page.get_by_label("Speed").select_option(str(PERCENT))
    page.locator("#pause").click()
    # The controls are left out, since they show the speed of the filming.
    page.locator("#transport").evaluate("controls => controls.hidden = true")
    for first, last, is_map in SHOTS:
        if is_map != ("map" in page.url):
            page.locator("#map-toggle").click()
            page.wait_for_timeout(1000)
        while int(timeline.input_value()) < first:
            page.wait_for_timeout(50)
        shot, due = [], time.monotonic()
        while int(timeline.input_value()) < last:
            shot.append(Image.open(io.BytesIO(page.screenshot())).convert("RGB"))
            due += FRAME_S * 100 / PERCENT
            page.wait_for_timeout(max(0, due - time.monotonic()) * 1000)
        # With one palette for a shot, what stands still costs nothing.
        palette = shot[len(shot) // 2].quantize(256, kmeans=2)
        frames += [frame.quantize(palette=palette, dither=Image.Dither.NONE) for frame in shot]
    return frames


def main(troupe: str = "troupe") -> None:
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        data, village = f"{folder}/run", f"{HERE.parents[1]}/worlds/village"
        sim = [troupe, "sim", village, "--seed=1", "--ticks=100", "--data", data]
        subprocess.run(sim, stdout=subprocess.DEVNULL, check=True)
        command = [troupe, "replay", data, "--stage", "--web=127.0.0.1:0"]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as replay:
            try:
                browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
                page = browser.new_context(viewport={"width": 1200, "height": 720}).new_page()
                assert replay.stdout
                page.goto(re.findall(r"http://\S+/", replay.stdout.readline())[0])
                first, *rest = film(page)
            finally:
                replay.kill()
    options = {"duration": int(FRAME_S * 1000), "lossless": True, "method": 4, "minimize_size": True}
    first.save(HERE / "stage.webp", "webp", save_all=True, append_images=rest, **options)


if __name__ == "__main__":
    main(*sys.argv[1:])
