"""deploy/compose.yaml as it is, with stand-ins for other people's images. The tests share one story."""

import json
import os
import re
import ssl
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import urlencode
from uuid import uuid4

import pytest
import yaml
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest

from .tools import ALERTS, DASHBOARD, ROOT, Failed, fetch, inspect, run, spread, until

PORTS = ("WORLD_A", "WORLD_B", "BRIDGE", "STAGE", "PROMETHEUS", "JAEGER")


@dataclass(frozen=True)
class Stack:
    binary: Path
    folder: Path
    env: dict[str, str]

    def compose(self, *args: object, stdin: str = "") -> str:
        return run("docker-compose", "--file", ROOT / "deploy/compose.yaml", *args, stdin=stdin, env=self.env)

    def once(self, *args: object, stdin: str = "") -> str:
        return self.compose("run", "--rm", "-T", *args, stdin=stdin)

    def address(self, service: str, port: int) -> str:
        return self.compose("port", service, port).strip()

    def keys(self, name: str) -> Path:
        if not (self.folder / name).exists():
            self.compose("cp", f"keys:/private/keys/{name}", self.folder)
        return self.folder / name

    def outside(self, keys: str, *args: str, stdin: str = "") -> str:
        """Runs a client on this machine, through the published ports."""
        worlds = [
            self.address(name, 7411) for name in self.compose("ps", "--services").split() if "world" in name
        ]
        return run(self.binary, *args, "--world", ",".join(worlds), "--keys", self.keys(keys), stdin=stdin)

    def status(self) -> Any:
        return json.loads(self.outside("watcher", "status", "--json"))

    def settled(self, agents: int, after_epoch: int = 0) -> Any:
        return until(
            f"the cast to be spread over {agents} agents",
            self.status,
            lambda status: status["writer_epoch"] > after_epoch and spread(status, agents),
        )

    def story(self, *args: str) -> list[Any]:
        return [json.loads(line) for line in self.once("store", "export", *args).splitlines()]

    def prometheus(self) -> str:
        return f"http://{self.address('prometheus', 9090)}/api/v1"


@pytest.fixture(scope="module")
def stack(binary: Path, image: str, tmp_path_factory: pytest.TempPathFactory) -> Iterator[Stack]:
    settings = {
        "COMPOSE_PROJECT_NAME": f"troupe-test-{uuid4().hex[:8]}",
        # A developer's own deploy/.env must not change the test.
        "COMPOSE_DISABLE_ENV_FILE": "1",
        "DEPLOY_IMAGE": image,
        "DEPLOY_POSTGRES_IMAGE": "troupe-test-postgres",
        "DEPLOY_PROMETHEUS_IMAGE": "troupe-test-prometheus",
        "DEPLOY_JAEGER_IMAGE": "troupe-test-sink",
        "DEPLOY_WORLD": "/packs/cafe",
        "DEPLOY_TICK_MS": "200",
    } | {f"DEPLOY_{name}_PORT": "0" for name in PORTS}
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("DEPLOY_")}
    stack = Stack(binary, tmp_path_factory.mktemp("compose"), inherited | settings)
    try:
        stack.compose("up", "--detach", "--pull=never")
        stack.settled(2)
        yield stack
    finally:
        try:
            print(
                stack.compose(
                    "logs", "--tail=30", "keys", "postgres", "world-a", "world-b", "bridge", "agent"
                )
            )
        finally:
            stack.compose("--profile=tools", "down", "--volumes", "--timeout=0")


def query(api: str, expression: str) -> list[Any]:
    return json.loads(fetch(f"{api}/query?{urlencode({'query': expression})}"))["data"]["result"]


def test_containers_are_confined_and_hold_only_their_own_keys(stack: Stack) -> None:
    secrets = {}
    for container in inspect(*stack.compose("ps", "--quiet").split()):
        service, host = container["Config"]["Labels"]["com.docker.compose.service"], container["HostConfig"]
        assert host["ReadonlyRootfs"] and host["CapDrop"] == ["ALL"] and not host["CapAdd"], service
        assert host["Memory"] and host["PidsLimit"], service
        assert run("docker", "exec", container["Id"], "id", "-u") != "0\n", service
        for bindings in (host["PortBindings"] or {}).values():
            assert [binding["HostIp"] for binding in bindings] == ["127.0.0.1"], service
        volumes = {mount["Name"].split("_")[-1] for mount in container["Mounts"] if mount["Type"] == "volume"}
        secrets[service] = volumes - {"story", "metrics"}
    assert secrets == {
        "world-a": {"world-keys", "password"},
        "world-b": {"world-keys", "password"},
        "postgres": {"password"},
        "bridge": {"bridge-keys"},
        "agent": {"agent-keys"},
        "prometheus": {"watcher-keys"},
        "jaeger": set(),
    }


def test_a_line_is_answered_and_leads_to_its_trace(stack: Stack) -> None:
    assert "You catch Anatole's eye." in stack.once("cli", "play", "--name=Ada", stdin="call waiter\n")
    [line] = [event for event in stack.story("--traces") if event["text"].startswith("Ada catches")]

    def services() -> set[str]:
        return {
            attribute.value.string_value
            for body in stack.compose("logs", "--no-log-prefix", "jaeger").split()
            for sent in ExportTraceServiceRequest.FromString(bytes.fromhex(body)).resource_spans
            if any(
                span.trace_id.hex() == line["trace_id"] for scope in sent.scope_spans for span in scope.spans
            )
            for attribute in sent.resource.attributes
            if attribute.key == "service.name"
        }

    until("the trace", services, lambda seen: seen == {"troupe-world", "troupe-agent", "troupe-bridge"})


def test_the_stage_is_served_under_the_authority(stack: Stack) -> None:
    tls = ssl.create_default_context(cafile=stack.keys("player") / "ca.crt")
    assert b"<title>" in fetch(f"https://{stack.address('bridge', 7414)}/", tls)


def test_a_token_lets_a_player_in_until_it_is_revoked(stack: Stack) -> None:
    made = stack.once("keys", "token", "player", "--name=bo")
    assert "You arrive." in stack.outside("bo", "play", "--name=Bo")
    with pytest.raises(Failed, match="watcher"):
        stack.outside("watcher", "play", "--name=Bo")
    [token] = set(re.findall(r"\bbo-[0-9a-f]+\b", made))
    stack.once("cli", "admin", "revoke", token)
    with pytest.raises(Failed, match="revoked"):
        stack.outside("bo", "play", "--name=Bo")


def test_a_new_agent_gets_a_share_and_prometheus_finds_everybody(stack: Stack) -> None:
    before = set(stack.compose("ps", "--quiet").split())
    stack.compose("up", "--detach", "--scale", "agent=3", "agent")
    stack.settled(3)
    assert before < set(stack.compose("ps", "--quiet").split())
    api = stack.prometheus()
    until(
        "every service to be scraped",
        lambda: Counter(series["metric"]["component"] for series in query(api, "troupe_ready == 1")),
        lambda ready: ready == {"world": 2, "bridge": 1, "agent": 3},
    )


def test_the_alerts_and_the_dashboard_ask_for_what_is_exported(stack: Stack) -> None:
    api = stack.prometheus()
    rules = [rule for group in yaml.safe_load(ALERTS.read_text())["groups"] for rule in group["rules"]]
    panels = [
        target["expr"].replace("$job", "troupe").replace("$__rate_interval", "1m")
        for panel in json.loads(DASHBOARD.read_text())["panels"]
        for target in panel.get("targets", [])
    ]
    # With their labels, so that a misspelt value is caught as well as a misspelt name.
    selectors = set(
        re.findall(r"\btroupe_\w+(?:\{.*?\})?", " ".join([rule["expr"] for rule in rules] + panels))
    )
    assert panels and selectors
    asked = [*selectors, *panels]
    until(
        "every query to have data",
        lambda: [each for each in asked if not query(api, each)],
        lambda left: not left,
    )

    # All is well by now, so any condition that holds is a false alarm. But a busy machine may commit slowly.
    calm = [rule for rule in rules if rule["alert"] != "TroupeCommitsSlow"]
    until(
        "no alert's condition to hold",
        lambda: [rule["alert"] for rule in calm if query(api, rule["expr"])],
        lambda holding: not holding,
    )
    [loaded] = json.loads(fetch(f"{api}/rules"))["data"]["groups"]
    assert [rule["name"] for rule in loaded["rules"]] == [rule["alert"] for rule in rules]


def test_the_standby_takes_over_with_the_pushed_pack_and_the_whole_story(stack: Stack) -> None:
    stack.once("cli", "admin", "push", "/packs/cafe", "--set=place.cafe.name='Café Nadir'")
    status, before = json.loads(stack.once("cli", "status", "--json")), stack.story()
    [writer] = [world["address"].split(":")[0] for world in status["worlds"] if world["serving"]]
    stack.compose("kill", writer)
    stack.settled(len(status["hosts"]), after_epoch=status["writer_epoch"])
    assert "Café Nadir" in stack.outside("player", "play", "--name=Cy")
    assert before and stack.story()[: len(before)] == before

    stack.once("cli", "admin", "rollback")
    assert "Café Meridian" in stack.outside("player", "play", "--name=Di")
    stack.compose("start", writer)
    until("a standby", stack.status, lambda now: "standing by" in json.dumps(now["worlds"]))


def test_a_backup_of_a_live_story_is_restored(stack: Stack) -> None:
    here = (f"--user={os.getuid()}", f"--volume={stack.folder}:/data")
    agents, before = len(stack.status()["hosts"]), stack.story()
    stack.once(*here, "store", "backup", "story.sqlite")
    stack.outside("player", "play", "--name=Latecomer")

    stack.compose("stop", "world-a", "world-b")
    stack.compose("exec", "-T", "postgres", "psql", "-U", "troupe", "-c", "ALTER SCHEMA troupe RENAME TO old")
    stack.once(*here, "store", "restore", "story.sqlite")
    stack.compose("restart", "world-a", "world-b", "bridge", "agent")

    stack.settled(agents)
    after = stack.story()
    assert before and after[: len(before)] == before
    assert "Latecomer" not in json.dumps(after)
