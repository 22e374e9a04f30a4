"""Copies a stopped job out of etcd and NATS, and into them again."""

import base64
import json
import subprocess
import sys
import urllib.request
from contextlib import closing
from pathlib import Path
from typing import Any

sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "e2e"))
from servers import LOOPBACK, NatsClient, start_etcd, start_nats

NODES = 2


def encoded(text: str) -> str:
    return base64.b64encode(text.encode()).decode()


def ask_etcd(port: int, path: str, **request: str) -> Any:
    body = json.dumps({name: encoded(value) for name, value in request.items()}).encode()
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with direct.open(f"http://{LOOPBACK}:{port}/v3/kv/{path}", body, timeout=60) as answer:
        return json.load(answer)


def put_keys(port: int, job: str, keys: dict[str, str]) -> None:
    for key, value in keys.items():
        ask_etcd(port, "put", key=f"/hf/{job}/{key}", value=value)


class Servers:
    def __init__(self, folder: Path) -> None:
        self.etcd, self.nats = start_etcd(folder), start_nats(folder)
        self.etcd_url = f"http://{LOOPBACK}:{self.etcd.port}"

    def __enter__(self) -> "Servers":
        return self

    def __exit__(self, *_: object) -> None:
        self.etcd.kill()
        self.nats.kill()

    def options(self, job: str) -> list[str]:
        nats = f"nats://{LOOPBACK}:{self.nats.port}"
        return ["--cluster", job, "--etcd", self.etcd_url, "--nats", nats, "--min-nodes", str(NODES)]

    def keys(self, job: str) -> dict[str, str]:
        prefix = f"/hf/{job}/"
        entries = ask_etcd(self.etcd.port, "range", key=prefix, range_end=prefix + "~")["kvs"]
        pairs = (
            (base64.b64decode(entry[part]).decode() for part in ("key", "value"))
            for entry in entries
            if "lease" not in entry
        )
        return {key.removeprefix(prefix): value for key, value in pairs}

    def stored_states(self, job: str) -> list[tuple[str, str]]:
        with closing(NatsClient(self.nats.port)) as client:
            state = client.request(f"$JS.API.STREAM.INFO.hf-{job}-state").get("state", {})
            numbers = range(state["first_seq"], state["last_seq"] + 1) if state.get("messages") else ()
            messages = [
                client.request(f"$JS.API.STREAM.MSG.GET.hf-{job}-state", {"seq": n})["message"] for n in numbers
            ]
        return [(each["subject"].rpartition(".")[2], base64.b64decode(each["data"]).hex()) for each in messages]

    def restore(self, job: str, keys: dict[str, str], stored: list[tuple[str, str]]) -> None:
        put_keys(self.etcd.port, job, keys)
        with closing(NatsClient(self.nats.port)) as client:
            stream = {"name": f"hf-{job}-state", "subjects": [f"hf.{job}.state.>"], "storage": "file"}
            assert "error" not in client.request(f"$JS.API.STREAM.CREATE.hf-{job}-state", stream)
            for name, digits in stored:
                data = bytes.fromhex(digits)
                client.socket.sendall(f"PUB hf.{job}.state.{name} answers {len(data)}\r\n".encode() + data + b"\r\n")
                assert "error" not in json.loads(client.receive())


def run_nodes(command: list[str], folder: Path) -> tuple[int, str, str]:
    """Gives the job's status, and what its nodes wrote to stdout and stderr."""
    with (folder / "stdout").open("w+") as stdout, (folder / "stderr").open("w+") as stderr:
        nodes = [
            subprocess.Popen(command, cwd=folder, stdin=subprocess.DEVNULL, stdout=stdout, stderr=stderr)
            for _ in range(NODES)
        ]
        try:
            status = max(node.wait(timeout=300) for node in nodes)
        finally:
            for node in nodes:
                node.kill()
    return status, (folder / "stdout").read_text(), (folder / "stderr").read_text()
