"""The stage and its socket, on a bridge that has keys."""

import json
import ssl
import subprocess

import pytest
from playwright.sync_api import expect
from websockets.exceptions import ConnectionClosedError
from websockets.sync.client import connect


@pytest.fixture
def keys(binary, tmp_path):
    folder = tmp_path / "keys"
    subprocess.run([binary, "keys", "--dir", folder], check=True, stdout=subprocess.DEVNULL)
    return folder


def test_the_socket_lets_in_every_scope_of_a_person_and_no_other(troupe, keys):
    run = troupe("playground", "--keys", str(keys))
    trust = ssl.create_default_context(cafile=keys / "player/ca.crt")

    def greeted(token):
        with connect(f"wss://{run.web}/ws", ssl=trust, proxy=None) as socket:
            socket.send(json.dumps({"hello": {"protocol": 1, "token": token}}))
            try:
                return next(iter(json.loads(socket.recv(timeout=30))))
            except ConnectionClosedError as closed:
                return closed.rcvd.code

    for scope in ("watcher", "player", "renderer", "engine", "director", "operator"):
        assert greeted((keys / scope / "token").read_text()) == "welcome", scope
    for token in ("", "nonsense", (keys / "agent/token").read_text(), (keys / "bridge/token").read_text()):
        assert greeted(token) == 1008


def test_the_stage_asks_for_a_token_and_keeps_it_out_of_every_url(troupe, binary, keys, browser):
    run = troupe("playground", "--keys", str(keys))
    with browser.new_context(ignore_https_errors=True) as context:
        page, urls = context.new_page(), []
        page.on("request", lambda request: urls.append(request.url))
        page.on("websocket", lambda socket: urls.append(socket.url))
        body, dialog = page.locator("body"), page.get_by_role("dialog")

        def give(token):
            dialog.get_by_label("Token").fill(token)
            dialog.get_by_role("button", name="Come in").click()

        def join():
            page.get_by_role("button", name="Play", exact=True).click()
            page.get_by_label("Your name").fill("Ada")
            page.get_by_role("button", name="Join", exact=True).click()

        page.goto(f"https://{run.web}/")
        give("nonsense")
        expect(dialog).to_contain_text("That token is damaged")
        give((keys / "watcher/token").read_text())
        expect(body).to_have_attribute("data-state", "live")
        join()
        expect(body).to_contain_text("This needs the scope player")

        page.get_by_role("button", name="Token", exact=True).click()
        give((keys / "player/token").read_text())
        page.reload()
        expect(body).to_have_attribute("data-state", "live")
        join()
        expect(page.get_by_label("What you do")).to_be_visible()

        revoke = ["admin", "revoke", keys / "player", "--keys", keys, "--world", run.world]
        subprocess.run([binary, *revoke], check=True)
        expect(dialog).to_contain_text("has been revoked")
        assert not [url for url in [*urls, page.url] if "troupe1" in url]


def test_a_token_that_may_not_pause_or_inspect_is_told_so(troupe, keys, browser):
    run = troupe("playground", "--keys", str(keys))
    with browser.new_context(ignore_https_errors=True) as context:
        page = context.new_page()
        page.goto(f"https://{run.web}/?inspect=tory")
        pause = page.get_by_role("button", name="Pause", exact=True)

        def give(scope):
            page.get_by_role("dialog").get_by_label("Token").fill((keys / scope / "token").read_text())
            page.get_by_role("button", name="Come in", exact=True).click()

        give("player")
        expect(page.locator("#inspect-refusal")).to_contain_text("This needs the scope watcher")
        expect(page.locator("#time-refusal")).to_contain_text("You cannot pause this story")
        expect(pause).to_be_hidden()
        expect(page.locator("#mind")).to_be_hidden()

        page.get_by_role("button", name="Token", exact=True).click()
        give("operator")
        expect(page.locator("#moods")).to_be_visible()
        pause.click()
        expect(page.locator("body")).to_have_attribute("data-state", "paused")
