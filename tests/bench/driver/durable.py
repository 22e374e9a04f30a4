"""What --durable costs a server whose clients keep many requests under way."""

import os
import selectors
import shutil
import socket
import subprocess
import time
from collections.abc import Iterator
from pathlib import Path

from measure import Command, JobError
from workshop import Workshop

CLIENTS = 50
UNDER_WAY = 100  # Requests of each client.


def serve(command: Command, rows: int) -> float:
    """Rows a second."""
    with subprocess.Popen(command, stderr=subprocess.PIPE) as server, selectors.DefaultSelector() as clients:
        assert server.stderr
        port = int(server.stderr.readline().rpartition(b":")[2])
        sockets = [socket.create_connection(("127.0.0.1", port)) for _ in range(CLIENTS)]
        started, answered = time.monotonic(), 0
        try:
            for client in sockets:
                clients.register(client, selectors.EVENT_READ, client)
                client.sendall(b"1\n" * UNDER_WAY)
            while answered < rows:
                for key, _ in clients.select():
                    if not (answers := key.data.recv(1 << 16)):
                        raise JobError("the server has dropped a client")
                    answered += answers.count(b"\n")
                    key.data.sendall(b"1\n" * answers.count(b"\n"))
            return answered / (time.monotonic() - started)
        finally:
            server.kill()
            for client in sockets:
                client.close()


def sync_millis(path: Path, count: int = 200) -> float:
    with path.open("wb", buffering=0) as file:
        started = time.monotonic()
        for _ in range(count):
            file.write(bytes(4096))
            os.fdatasync(file.fileno())
    return (time.monotonic() - started) * 1000 / count


def durable(workshop: Workshop, scale: float, runs: int) -> Iterator[str]:
    state = workshop.work / "state"
    command: Command = [workshop.program("wider/tickets"), "--in=asks=listen:0", "--out=answers=listen:0"]
    options: list[list[str]] = [[], ["--durable"]]
    for option in options:
        rates = []
        for _ in range(runs):
            shutil.rmtree(state, ignore_errors=True)
            rates.append(serve([*command, "--state", state, *option], round(5_000_000 * scale)))
        yield f"{CLIENTS} clients, {' '.join(['--state', *option])}: {max(rates):,.0f} rows/s"
    yield f"appending and syncing 4 KiB: {sync_millis(state / 'probe'):.2f} ms"
