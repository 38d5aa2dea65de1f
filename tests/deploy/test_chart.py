"""The Helm chart, installed in a namespace that enforces the `restricted` Pod Security level."""

import base64
import json
import ssl
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack
from functools import partial
from http.client import HTTPSConnection
from pathlib import Path
from socket import create_connection
from typing import Any
from uuid import uuid4

import pytest
import yaml

from .kubernetes import Cluster, control_plane, docker_args
from .tools import ALERTS, CHART, DASHBOARD, ROOT, Failed, fetch, inspect, run, spread, until

CORE = "/api/v1/namespaces/stage"
OPERATOR = "/apis/monitoring.coreos.com/v1/namespaces/stage"
PASSWORD = uuid4().hex
REQUIRED = "--set=image.repository=troupe,database.url=postgres://troupe@postgres/troupe"


@pytest.fixture(scope="module")
def cluster(binary: Path, image: str, tmp_path_factory: pytest.TempPathFactory) -> Iterator[Cluster]:
    """With everything on, in a release named `troupe`, whose Services' names clash with the settings."""
    folder = tmp_path_factory.mktemp("kubernetes")
    with control_plane(folder) as cluster:
        enforce = {"pod-security.kubernetes.io/enforce": "restricted"}
        cluster.call("/api/v1/namespaces", {"metadata": {"name": "stage", "labels": enforce}})
        for kind in ("PodMonitor", "PrometheusRule"):
            define(cluster, kind)

        run(binary, "keys", "--dir", folder / "keys", "troupe-world", "troupe-bridge")
        for role in ("world", "bridge", "agent", "watcher"):
            files = (folder / "keys" / role).iterdir()
            data = {file.name: base64.b64encode(file.read_bytes()).decode() for file in files}
            cluster.call(f"{CORE}/secrets", {"metadata": {"name": f"troupe-{role}"}, "data": data})
        cluster.call(f"{CORE}/secrets", {"metadata": {"name": "pg"}, "stringData": {"secret": PASSWORD}})
        pack = {file.name: file.read_text() for file in (ROOT / "worlds/cafe").iterdir()}
        cluster.call(f"{CORE}/configmaps", {"metadata": {"name": "cafe"}, "data": pack})

        values = {
            "image": dict(zip(("repository", "tag"), image.split(":"), strict=True)),
            "database": {
                "url": "postgres://troupe@postgres/troupe?sslmode=disable",
                "passwordSecret": "pg",
                "passwordKey": "secret",
            },
            "pack": {"configMap": "cafe"},
            "tracing": {"endpoint": "http://127.0.0.1:4318", "ratio": 0.5},
            "world": {
                "expose": {"enabled": True},
                "env": [{"name": "TROUPE_WORLD__TICK_MS", "value": "200"}],
            },
            "monitoring": {name: {"enabled": True} for name in ("podMonitor", "prometheusRule", "dashboard")},
        }
        (folder / "values.json").write_text(json.dumps(values))
        cluster.helm("install", "troupe", CHART, "--namespace=stage", "--values", folder / "values.json")
        yield cluster


def define(cluster: Cluster, kind: str) -> None:
    """One of the Prometheus Operator's kinds, with no schema."""
    plural, group = f"{kind.lower()}s", "monitoring.coreos.com"
    schema = {"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": True}}
    spec = {
        "group": group,
        "scope": "Namespaced",
        "names": {"kind": kind, "plural": plural},
        "versions": [{"name": "v1", "served": True, "storage": True, "schema": schema}],
    }
    definition = {"metadata": {"name": f"{plural}.{group}"}, "spec": spec}
    cluster.call("/apis/apiextensions.k8s.io/v1/customresourcedefinitions", definition)
    until(f"the kind {kind}", lambda: cluster.call(f"{OPERATOR}/{plural}"))


def pods(cluster: Cluster, release: str) -> list[Any]:
    """Controllers make them, so they exist only if Pod Security has let them in."""
    return until(
        "the pods to be admitted",
        lambda: cluster.call(f"{CORE}/pods?labelSelector=app.kubernetes.io/instance={release}")["items"],
        lambda pods: Counter(role(pod) for pod in pods) == {"world": 2, "bridge": 1, "agent": 2},
    )


def role(pod: Any) -> str:
    return pod["spec"]["containers"][0]["name"]


def test_the_defaults_are_admitted_where_a_lax_pod_is_not(cluster: Cluster) -> None:
    cluster.helm("install", "plain", CHART, "--namespace=stage", REQUIRED)
    spec = pods(cluster, "plain")[0]["spec"]
    spec["containers"][0]["securityContext"]["allowPrivilegeEscalation"] = True
    with pytest.raises(Failed, match="violates PodSecurity"):
        cluster.call(f"{CORE}/pods", {"metadata": {"name": "lax"}, "spec": spec})


def test_each_budget_covers_its_own_pods(cluster: Cluster) -> None:
    def covered() -> dict[str, int]:
        path = "/apis/policy/v1/namespaces/stage/poddisruptionbudgets"
        budgets = cluster.call(f"{path}?labelSelector=app.kubernetes.io/instance=troupe")["items"]
        return {budget["metadata"]["name"]: budget["status"]["expectedPods"] for budget in budgets}

    until(
        "the budgets",
        covered,
        lambda seen: seen == {"troupe-world": 2, "troupe-bridge": 1, "troupe-agent": 2},
    )


def test_an_upgrade_takes_a_pack_from_a_volume(cluster: Cluster) -> None:
    cluster.helm("install", "other", CHART, "--namespace=stage", REQUIRED)
    volume = "--set=pack.volume.persistentVolumeClaim.claimName=packs,pack.name=cafe,agent.replicas=null"
    cluster.helm("upgrade", "other", CHART, "--namespace=stage", REQUIRED, volume)
    spec = cluster.call("/apis/apps/v1/namespaces/stage/statefulsets/other-troupe-world")["spec"]["template"][
        "spec"
    ]
    assert spec["containers"][0]["args"] == ["world", "/pack/cafe"]
    assert {"name": "pack", "persistentVolumeClaim": {"claimName": "packs"}} in spec["volumes"]


def test_the_pods_start_a_story_pass_their_probes_and_can_be_scraped(
    cluster: Cluster, tmp_path: Path
) -> None:
    hook = yaml.safe_load(cluster.helm("get", "hooks", "troupe", "--namespace=stage"))
    status_pod = cluster.call(f"{CORE}/pods?dryRun=All&fieldValidation=Strict", hook)
    [endpoint] = cluster.call(f"{OPERATOR}/podmonitors/troupe")["spec"]["podMetricsEndpoints"]

    with ExitStack() as running:
        network = run("docker", "network", "create", "--internal", f"troupe-test-{uuid4().hex[:8]}").strip()
        running.callback(run, "docker", "network", "rm", network)

        def start(*args: str) -> str:
            container = run("docker", "create", f"--network={network}", *args).strip()
            running.callback(run, "docker", "rm", "--force", "--volumes", container)
            running.callback(lambda: print(run("sh", "-c", f"docker logs --tail=30 {container} 2>&1")))
            return run("docker", "start", container).strip()

        database = ("--env=POSTGRES_USER=troupe", f"--env=POSTGRES_PASSWORD={PASSWORD}")
        start("--network-alias=postgres", *database, "troupe-test-postgres")
        started = [(pod, start(*docker_args(cluster, pod, tmp_path))) for pod in pods(cluster, "troupe")]

        for pod, container in started:
            [attached] = inspect(container)[0]["NetworkSettings"]["Networks"].values()
            assert attached["IPAddress"], f"the {role(pod)} has ended"
            [spec] = pod["spec"]["containers"]
            ports = {port["name"]: (attached["IPAddress"], port["containerPort"]) for port in spec["ports"]}
            for kind in ("startupProbe", "livenessProbe", "readinessProbe"):
                get = spec[kind]["httpGet"]
                url = "{}://{}:{}{}".format(get["scheme"].lower(), *ports[get["port"]], get["path"])
                # A kubelet does not check the certificate either.
                until(f"the {role(pod)}'s {kind}", partial(fetch, url, ssl._create_unverified_context()))
            for address in ports.values():
                create_connection(address, timeout=5).close()
            assert "troupe_ready 1" in scrape(cluster, endpoint, ports[endpoint["port"]])

        status = (
            "docker",
            "run",
            "--rm",
            f"--network={network}",
            *docker_args(cluster, status_pod, tmp_path),
        )
        seen = until(
            "the cast to spread", lambda: json.loads(run(*status, "--json")), lambda now: spread(now, 2)
        )
        assert {member["character"] for member in seen["cast"]} == {"waiter", "winifred", "clive"}
        named = {host["name"] for host in seen["hosts"]} | set(seen["bridges"])
        assert named == {pod["metadata"]["name"] for pod, _ in started if role(pod) != "world"}


def scrape(cluster: Cluster, endpoint: Any, address: tuple[str, int]) -> str:
    """Reads the metrics as the PodMonitor tells Prometheus to."""

    def secret(source: Any) -> str:
        return base64.b64decode(
            cluster.call(f"{CORE}/secrets/{source['name']}")["data"][source["key"]]
        ).decode()

    tls = ssl.create_default_context(cadata=secret(endpoint["tlsConfig"]["ca"]["secret"]))
    name, token = endpoint["tlsConfig"]["serverName"], secret(endpoint["authorization"]["credentials"])
    connection = HTTPSConnection(name)
    with tls.wrap_socket(create_connection(address, timeout=5), server_hostname=name) as connection.sock:
        connection.request("GET", "/metrics", headers={"Authorization": f"Bearer {token.strip()}"})
        return connection.getresponse().read().decode()


def test_the_alerts_and_the_dashboard_are_installed_for_this_release(cluster: Cluster) -> None:
    [endpoint] = cluster.call(f"{OPERATOR}/podmonitors/troupe")["spec"]["podMetricsEndpoints"]
    [job] = [rule["replacement"] for rule in endpoint["relabelings"] if rule["targetLabel"] == "job"]
    assert job == "stage/troupe"
    rules = cluster.call(f"{OPERATOR}/prometheusrules/troupe")["spec"]
    assert rules == yaml.safe_load(ALERTS.read_text().replace('"troupe"', f'"{job}"'))
    assert cluster.call(f"{CORE}/configmaps/troupe-dashboard")["data"]["troupe.json"] == DASHBOARD.read_text()


@pytest.mark.parametrize(
    ("setting", "named"),
    [
        ("image.repository=", "/image/repository"),
        ("database.url=", "/database/url"),
        ("database.url=postgres://troupe:secret@postgres/troupe", "/database/url"),
        ("database.url=postgres://postgres/troupe?password=secret", "/database/url"),
        ("pack.configMap=cafe,pack.volume.emptyDir.medium=Memory", "/pack"),
        ("tracing.endpoint=jaeger:4318", "/tracing/endpoint"),
        ("tracing.ratio=2", "/tracing/ratio"),
        ("agent.replica=3", "replica"),
    ],
)
def test_a_bad_value_is_refused(setting: str, named: str) -> None:
    with pytest.raises(Failed, match=f"(?s)ended with 1:.*schema.*{named}"):
        run("helm", "template", CHART, REQUIRED, f"--set={setting}")
