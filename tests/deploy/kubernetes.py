"""A real Kubernetes control plane on loopback. It has no node, so Docker does what a kubelet would."""

import base64
import json
import os
import re
import socket
import ssl
import subprocess
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.error import HTTPError
from urllib.request import Request
from uuid import uuid4

from .tools import Failed, fetch, run, until

CONTROLLERS = "deployment,replicaset,statefulset,serviceaccount,disruption"


@dataclass(frozen=True)
class Cluster:
    url: str
    token: str
    folder: Path

    def call(self, path: str, body: object = None) -> Any:
        headers = {"Authorization": f"Bearer {self.token}", "Content-Type": "application/json"}
        request = Request(self.url + path, None if body is None else json.dumps(body).encode(), headers)
        try:
            return json.loads(
                fetch(request, ssl.create_default_context(cafile=self.folder / "apiserver.crt"))
            )
        except HTTPError as error:
            raise Failed(error.read().decode()) from error

    def helm(self, *args: object) -> str:
        return run("helm", "--kubeconfig", self.folder / "kubeconfig", *args)


def free_ports(count: int) -> list[int]:
    with ExitStack() as held:
        return [
            held.enter_context(socket.create_server(("127.0.0.1", 0))).getsockname()[1] for _ in range(count)
        ]


@contextmanager
def control_plane(folder: Path) -> Iterator[Cluster]:
    etcd, peer, api = (f"127.0.0.1:{port}" for port in free_ports(3))
    cluster = Cluster(f"https://{api}", uuid4().hex, folder)
    (folder / "tokens").write_text(f"{cluster.token},admin,1,system:masters\n")
    run("openssl", "ecparam", "-genkey", "-name", "prime256v1", "-noout", "-out", folder / "accounts.key")
    server = {"server": cluster.url, "certificate-authority": "apiserver.crt"}
    config = {
        "clusters": [{"name": "test", "cluster": server}],
        "users": [{"name": "test", "user": {"token": cluster.token}}],
        "contexts": [{"name": "test", "context": {"cluster": "test", "user": "test"}}],
        "current-context": "test",
    }
    (folder / "kubeconfig").write_text(json.dumps(config))

    with ExitStack() as running:

        def start(program: str, flags: str) -> None:
            log = running.enter_context((folder / f"{program}.log").open("w"))
            process = subprocess.Popen([program, *flags.split()], cwd=folder, stdout=log, stderr=log)
            running.callback(process.wait)
            running.callback(process.kill)

        print(f"Logs: {folder}")
        start(
            "etcd",
            f"--listen-client-urls=http://{etcd} --advertise-client-urls=http://{etcd} "
            f"--listen-peer-urls=http://{peer}",
        )
        start(
            "kube-apiserver",
            f"--etcd-servers=http://{etcd} --bind-address=127.0.0.1 --secure-port={api.split(':')[1]} "
            "--advertise-address=127.0.0.1 --endpoint-reconciler-type=none --cert-dir=. "
            "--token-auth-file=tokens --authorization-mode=RBAC --service-cluster-ip-range=10.0.0.0/24 "
            "--service-account-issuer=test --service-account-key-file=accounts.key "
            "--service-account-signing-key-file=accounts.key",
        )
        until("the API server", lambda: cluster.call("/api/v1/namespaces/default"))
        start(
            "kube-controller-manager",
            f"--kubeconfig=kubeconfig --controllers={CONTROLLERS} --leader-elect=false --secure-port=0",
        )
        yield cluster


def project(files: Mapping[str, bytes], folder: Path, mode: int, group: int) -> None:
    """Lays a Secret or a ConfigMap out as a kubelet does, behind two symbolic links."""
    real = folder / "..2020_01_01"
    real.mkdir(parents=True)
    (folder / "..data").symlink_to(real.name)
    for name, content in files.items():
        (real / name).write_bytes(content)
        (real / name).chmod(mode)
        (folder / name).symlink_to(f"..data/{name}")
        if os.getuid() == 0:
            os.chown(real / name, 0, group)


def docker_args(cluster: Cluster, pod: Any, folder: Path) -> list[str]:
    """The arguments of `docker run` that start a pod's one container as its spec says."""
    name, spec = pod["metadata"]["name"], pod["spec"]
    base = f"/api/v1/namespaces/{pod['metadata']['namespace']}"
    [container] = spec["containers"]
    who, limits = spec["securityContext"], container["resources"]["limits"]
    # Only root can give files away, so for anybody else their own group stands in for fsGroup.
    group = who["fsGroup"] if os.getuid() == 0 else os.getgid()
    args = [f"--hostname={name}", f"--user={who['runAsUser']}:{who['runAsGroup']}", f"--group-add={group}"]
    args += [f"--memory={limits['memory']}B", "--security-opt=no-new-privileges"]
    args += [f"--cap-drop={each}" for each in container["securityContext"]["capabilities"]["drop"]]
    args += [f"--read-only={container['securityContext']['readOnlyRootFilesystem']}"]

    services = cluster.call(f"{base}/services")["items"]
    env = {}
    for service in services:
        called = service["metadata"]["name"]
        if service["spec"]["selector"].items() <= pod["metadata"].get("labels", {}).items():
            args.append(f"--network-alias={called}")
        if spec.get("enableServiceLinks", True) and service["spec"]["clusterIP"] != "None":
            env[f"{called.upper().replace('-', '_')}_SERVICE_HOST"] = service["spec"]["clusterIP"]
    for variable in container.get("env", []):
        if "valueFrom" in variable:
            assert variable["valueFrom"]["fieldRef"]["fieldPath"] == "metadata.name"
        env[variable["name"]] = re.sub(r"\$\((\w+)\)", lambda use: env[use[1]], variable.get("value", name))
    args += [f"--env={key}={value}" for key, value in env.items()]

    volumes = {volume["name"]: volume for volume in spec["volumes"]}
    for mount in container["volumeMounts"]:
        if source := volumes[mount["name"]].get("secret"):
            data = cluster.call(f"{base}/secrets/{source['secretName']}")["data"]
            files = {key: base64.b64decode(value) for key, value in data.items()}
        else:
            source = volumes[mount["name"]]["configMap"]
            data = cluster.call(f"{base}/configmaps/{source['name']}")["data"]
            files = {key: value.encode() for key, value in data.items()}
        if "items" in source:
            files = {item["path"]: files[item["key"]] for item in source["items"]}
        project(files, path := folder / name / mount["name"], source["defaultMode"], group)
        args.append(f"--volume={path}:{mount['mountPath']}:ro")
    return [*args, container["image"], *container["args"]]
