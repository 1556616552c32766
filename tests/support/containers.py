"""Reads the containers out of deploy/, and runs them as processes on loopback.

Only what a container engine would provide is replaced: host names, ports and mounted folders.
"""

import json
import os
import re
import socket
import subprocess
import sys
from contextlib import ExitStack
from dataclasses import dataclass, field
from http.client import HTTPConnection
from pathlib import Path

import yaml

from tests.support.processes import ROOT, environment
from turnfold_local.redis_binary import find_redis

DEPLOY = ROOT / "deploy"
PORTS = (6379, 50051, 8080, 9090, 9091)


@dataclass
class Container:
    command: list
    variables: dict
    mounts: list = field(default_factory=list)
    probes: dict = field(default_factory=dict)
    """By name: a command, or a port and a path to get."""


def image_entry_point():
    return json.loads(re.search(r"^ENTRYPOINT (.*)", (DEPLOY / "Dockerfile").read_text(), re.M)[1])


def compose_containers(dot_env):
    def interpolate(found):
        name, rule, default = found.groups()
        return dot_env[name] if rule == "?" else dot_env.get(name, default)

    text = re.sub(r"\$\{(\w+):([?-])([^}]*)}", interpolate, (DEPLOY / "compose.yaml").read_text())
    containers = {}
    for name, service in yaml.safe_load(text)["services"].items():
        is_ours = service["image"].startswith("turnfold:")
        entry_point = service.get("entrypoint", image_entry_point() if is_ours else [])
        containers[name] = Container(
            entry_point + service.get("command", []),
            {name: str(value or "") for name, value in service.get("environment", {}).items()},
            [volume.split(":")[1] for volume in service.get("volumes", [])],
        )
        if "healthcheck" in service:
            form, *words = service["healthcheck"]["test"]
            containers[name].probes["ready"] = words if form == "CMD" else ["sh", "-c", *words]
    return containers


def manifests():
    files = sorted(DEPLOY.glob("kubernetes/*.yaml"))
    return [manifest for file in files for manifest in yaml.safe_load_all(file.read_text())]


def kubernetes_containers(secret):
    pods = [m["spec"]["template"]["spec"] for m in manifests() if "template" in m["spec"]]
    return {c["name"]: _from_kubernetes(c, secret) for pod in pods for c in pod["containers"]}


def _from_kubernetes(spec, secret):
    def expand(text):
        return re.sub(r"\$\((\w+)\)", lambda found: variables[found[1]], text)

    variables = {}
    for entry in spec["env"]:
        if not (source := entry.get("valueFrom", {}).get("secretKeyRef")):
            variables[entry["name"]] = expand(entry["value"])
        elif source["key"] in secret or not source.get("optional"):
            variables[entry["name"]] = secret[source["key"]]
    command = [
        expand(word) for word in spec.get("command", image_entry_point()) + spec.get("args", [])
    ]
    container = Container(
        command, variables, [m["mountPath"] for m in spec.get("volumeMounts", [])]
    )
    ports = {port["name"]: port["containerPort"] for port in spec.get("ports", [])}
    for name, key in (
        ("ready", "readinessProbe"),
        ("live", "livenessProbe"),
        ("started", "startupProbe"),
    ):
        if get := spec.get(key, {}).get("httpGet"):
            container.probes[name] = ports[get["port"]], get["path"]
        elif key in spec:
            container.probes[name] = spec[key]["exec"]["command"]
    return container


class Machine:
    def __init__(self, launch, folder, host_names):
        self._launch = launch
        self._folder = folder
        self._host_names = host_names
        with ExitStack() as stack:
            sockets = [stack.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in PORTS]
            self.ports = {port: s.getsockname()[1] for port, s in zip(PORTS, sockets, strict=True)}

    def volume(self, mount):
        (folder := self._folder / mount.lstrip("/")).mkdir(parents=True, exist_ok=True)
        return folder

    def start(self, container):
        program, *arguments = (self._localised(container, word) for word in container.command)
        if program == "redis-server":
            program = find_redis()
            arguments += ["--bind", "127.0.0.1", "--port", self.ports[6379]]
            arguments += ["--dir", self.volume(container.mounts[0])]
        return self._launch(*arguments, command=program, **self._variables(container))

    def passes(self, container, probe_name):
        probe = container.probes[probe_name]
        if isinstance(probe, list):
            command = [self._localised(container, word) for word in probe]
            variables = environment(**self._variables(container))
            return subprocess.run(command, env=variables, capture_output=True).returncode == 0
        try:
            return self.get(*probe).status == 200
        except OSError:
            return False

    def get(self, port, path):
        connection = HTTPConnection("127.0.0.1", self.ports[port], timeout=10)
        connection.request("GET", path, headers={"Connection": "close"})
        return connection.getresponse()

    def _variables(self, container):
        programs = [str(Path(sys.executable).parent), str(find_redis().parent), os.environ["PATH"]]
        local = {
            name: self._localised(container, text) for name, text in container.variables.items()
        }
        return local | {"PATH": os.pathsep.join(programs)}

    def _localised(self, container, text):
        text = re.sub(rf"\b({'|'.join(self._host_names)})(?=:\d)|0\.0\.0\.0", "127.0.0.1", text)
        text = re.sub(
            rf"\b({'|'.join(map(str, PORTS))})\b", lambda n: str(self.ports[int(n[0])]), text
        )
        for mount in container.mounts:
            text = text.replace(mount, str(self.volume(mount)))
        return text
