"""etcd, NATS and a TCP proxy on free loopback ports, for the cluster's tests."""

import contextlib
import json
import os
import shutil
import socket
import subprocess
import threading
import time

LOOPBACK = "127.0.0.1"


def free_port():
    with socket.create_server((LOOPBACK, 0)) as probe:
        return probe.getsockname()[1]


class Server:
    """One that can be killed, and started again with the same port and data."""

    def __init__(self, name, port, options, log):
        self.port = port
        self.command = [shutil.which(name, path=os.environ["PATH"] + ":/usr/sbin") or name, *map(str, options)]
        self.log = log
        self.start()

    def start(self):
        with self.log.open("a") as log:
            self.process = subprocess.Popen(self.command, stdin=subprocess.DEVNULL, stdout=log, stderr=log)
        while self.process.poll() is None:
            with contextlib.suppress(OSError), socket.create_connection((LOOPBACK, self.port)):
                return
            time.sleep(0.02)
        raise AssertionError(self.log.read_text())

    def kill(self):
        self.process.kill()
        self.process.wait()


def start_etcd_members(folder, count, *options, scheme="http"):
    peers = {f"etcd{n}": f"http://{LOOPBACK}:{free_port()}" for n in range(count)}
    everyone = ",".join(f"{name}={peer}" for name, peer in peers.items())
    for name, peer in peers.items():
        port = free_port()
        url = f"{scheme}://{LOOPBACK}:{port}"
        words = [
            "--name",
            name,
            "--data-dir",
            folder / name,
            "--listen-client-urls",
            url,
            "--advertise-client-urls",
            url,
        ]
        words += ["--listen-peer-urls", peer, "--initial-advertise-peer-urls", peer, "--initial-cluster", everyone]
        words += ["--heartbeat-interval", 20, "--election-timeout", 200]
        yield Server("etcd", port, [*words, *options], folder / f"{name}.log")


def start_etcd(folder, *options, scheme="http"):
    return next(start_etcd_members(folder, 1, *options, scheme=scheme))


def start_nats(folder, *options):
    port = free_port()
    words = ["--addr", LOOPBACK, "--port", port, "--jetstream", "--store_dir", folder / "nats"]
    return Server("nats-server", port, [*words, *options], folder / "nats.log")


def make_certificate(folder, name=f"IP:{LOOPBACK}"):
    """One that is its own authority, and its key."""
    request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /O=hf -keyout key.pem -out cert.pem"
    command = ["openssl", *request.split(), "-addext", f"subjectAltName={name}"]
    subprocess.run(command, cwd=folder, capture_output=True, check=True)
    return folder / "cert.pem", folder / "key.pem"


class Proxy:
    """While `passing` is clear, bytes wait: to both ends it looks like a cut cable."""

    def __init__(self, target):
        self.target = target
        self.listener = socket.create_server((LOOPBACK, 0))
        self.port = self.listener.getsockname()[1]
        self.passing = threading.Event()
        self.passing.set()
        threading.Thread(target=self.accept, daemon=True).start()

    def accept(self):
        with contextlib.suppress(OSError):
            while True:
                threading.Thread(target=self.serve, args=(self.listener.accept()[0],), daemon=True).start()

    def serve(self, client):
        with client, contextlib.suppress(OSError), socket.create_connection((LOOPBACK, self.target)) as server:
            back = threading.Thread(target=self.pump, args=(server, client), daemon=True)
            back.start()
            self.pump(client, server)
            back.join()

    def pump(self, source, sink):
        with contextlib.suppress(OSError):
            sink.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            while data := source.recv(1 << 16):
                self.passing.wait()
                sink.sendall(data)
        with contextlib.suppress(OSError):
            sink.shutdown(socket.SHUT_RDWR)

    def close(self):
        self.passing.set()
        self.listener.shutdown(socket.SHUT_RDWR)
        self.listener.close()


class NatsClient:
    def __init__(self, port):
        self.socket = socket.create_connection((LOOPBACK, port), timeout=30)
        self.lines = self.socket.makefile("rb")
        self.socket.sendall(b'CONNECT {"verbose":false}\r\n')
        self.subscribe("answers")

    def subscribe(self, subject):
        self.socket.sendall(f"SUB {subject} {subject}\r\nPING\r\n".encode())
        while not self.lines.readline().startswith(b"PONG"):
            pass

    def publish(self, subject, text, reply=""):
        self.socket.sendall(f"PUB {subject} {reply} {len(text.encode())}\r\n{text}\r\n".encode())

    def receive(self):
        while not (line := self.lines.readline()).startswith(b"MSG"):
            assert line, "NATS has closed the connection"
            if line.startswith(b"PING"):
                self.socket.sendall(b"PONG\r\n")
        return self.lines.read(int(line.split()[-1]) + 2)[:-2].decode()

    def request(self, subject, value=None):
        self.publish(subject, "" if value is None else json.dumps(value), "answers")
        return json.loads(self.receive())

    def close(self):
        self.lines.close()
        self.socket.close()
