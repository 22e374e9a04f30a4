"""What NATS and etcd do when they drop, refuse or lack something, and that no row is lost to it in silence."""

import http.server
import json
import os
import signal
import threading
import time
import urllib.request
from unittest import mock

from running import ECHO, PATIENCE, RunningTest, numbers
from servers import LOOPBACK, NatsClient, free_port, make_certificate, start_etcd, start_nats


class ServerTest(RunningTest):
    def running(self, server):
        self.addCleanup(server.kill)
        return server

    def client_of(self, server):
        client = NatsClient(server.port)
        self.addCleanup(client.close)
        return client


class Subjects(ServerTest):
    def start_nats(self, configuration=""):
        self.nats = self.running(start_nats(self.folder, "--config", self.write("nats.conf", configuration)))
        self.url = f"nats://{LOOPBACK}:{self.nats.port}"

    def make_stream(self, name, subjects=None, **settings):
        self.client = self.client_of(self.nats)
        request = {"name": name, "subjects": subjects or [name], **settings}
        self.assertNotIn("error", self.client.request(f"$JS.API.STREAM.CREATE.{name}", request))

    def store(self, subject, values):
        for value in values:
            self.assertNotIn("error", self.client.request(subject, value))

    def read_rows(self, count, *options):
        """Gives them, and what the run said until it was stopped."""
        run = self.start(ECHO, "--in", f"xs={self.url}/in", "--state", "state", *options)
        rows = [int(self.line(run.stdout)) for _ in range(count)]
        run.terminate()
        rest, said = run.communicate(timeout=PATIENCE)
        self.assertEqual((run.returncode, rest), (0, b""), said)
        return rows, said.decode()

    def refusal(self, *options, stdin=""):
        return self.run_to_end(ECHO, *options, stdin=stdin, status=1).stderr

    def test_rows_that_a_stream_dropped_unread(self):
        self.start_nats()
        self.make_stream("in", max_msgs=6)
        self.store("in", [1, 2, 3])
        self.assertEqual(self.read_rows(3), ([1, 2, 3], ""))
        self.store("in", range(4, 12))
        said = self.refusal("--in", f"xs={self.url}/in", "--state", "state")
        self.assertRegex(said, "error: the stream in dropped messages 4 to 5 unread.*--on-lost-rows skip")
        rows, said = self.read_rows(6, "--on-lost-rows", "skip")
        self.assertEqual(rows, list(range(6, 12)))
        self.assertIn("warning: the stream in dropped messages 4 to 5", said)

    def test_rows_that_were_dropped_after_they_were_read_are_no_loss(self):
        self.start_nats()
        self.make_stream("in", max_msgs=3)
        self.store("in", [1, 2, 3])
        self.read_rows(3)
        self.store("in", [4, 5, 6])
        self.assertEqual(self.read_rows(3), ([4, 5, 6], ""))

    def test_a_stream_that_was_made_anew_or_is_gone(self):
        self.start_nats()
        self.make_stream("in")
        self.store("in", [1, 2])
        self.read_rows(2)
        options = ["--in", f"xs={self.url}/in", "--state", "state"]
        self.client.request("$JS.API.STREAM.DELETE.in")
        self.assertIn("no stream stores in any more", self.refusal(*options))
        self.make_stream("in")
        self.store("in", [3, 4, 5])
        self.assertIn("has been made anew", self.refusal(*options))
        self.assertEqual(self.read_rows(3, "--on-lost-rows", "skip")[0], [3, 4, 5])

    def test_subjects_that_the_user_may_not_use(self):
        rights = "{publish: {deny: [plain, stored]}, subscribe: {deny: [plain]}}"
        self.start_nats(
            f"authorization {{users: [{{user: admin, password: a}}, {{user: hf, password: h, permissions: {rights}}}]}}\n"
            "no_auth_user: admin"
        )
        self.make_stream("stored")
        with mock.patch.dict(os.environ, HF_NATS_USER="hf", HF_NATS_PASSWORD="h"):
            for option, path in (("--out", "plain"), ("--out", "stored"), ("--in", "plain")):
                said = self.refusal(option, f"{self.url}/{path}", stdin="1\n")
                self.assertRegex(said, f'refuses access: Permissions Violation for .* to "{path}"')

    def test_a_wildcard_that_spans_two_streams(self):
        self.start_nats()
        for name in "ab":
            self.make_stream(name, [f"in.{name}"])
        self.assertIn("in.* is stored by both a and b", self.refusal("--in", f"xs={self.url}/in.*"))

    def test_refusals_that_will_not_pass(self):
        self.start_nats()
        self.make_stream("small", max_msg_size=4)
        self.assertIn("(10054)", self.refusal("--out", f"ys={self.url}/small", stdin="1234567\n"))
        self.make_stream("queue", retention="workqueue")
        self.assertIn("a work queue cannot be an input", self.refusal("--in", f"xs={self.url}/queue"))

    def test_a_signal_ends_the_wait_for_a_full_stream(self):
        self.start_nats()
        self.make_stream("out", max_msgs=1, discard="new")
        run = self.start(ECHO, "--out", f"ys={self.url}/out")
        run.stdin.write(b"1\n2\n")
        self.until(lambda: self.client.request("$JS.API.STREAM.INFO.out")["state"]["messages"] == 1)
        run.terminate()
        self.assertEqual(run.wait(PATIENCE), 1)
        self.assertRegex(run.stderr.read(), b"interrupted before all of out was delivered.*maximum messages")

    def test_a_stream_with_no_leader_is_waited_for(self):
        routes = [f"nats://{LOOPBACK}:{free_port()}" for _ in range(2)]
        members = []
        for number, route in enumerate(routes):
            folder = self.folder / str(number)
            folder.mkdir()
            cluster = ["--cluster_name", "c", "--cluster", route, "--routes", ",".join(routes)]
            members.append(self.running(start_nats(folder, "--name", f"n{number}", *cluster)))
        self.nats, other = members

        def has_logged(words):
            time.sleep(0.05)
            return any(words in member.log.read_text() for member in members)

        self.until(lambda: has_logged("Self is new JetStream cluster metadata leader"))
        self.make_stream("in", num_replicas=2)
        self.store("in", [1, 2])
        for member in members:
            member.process.send_signal(signal.SIGINT)
        for member in members:
            member.process.wait(PATIENCE)
        self.nats.start()
        run = self.start(ECHO, "--in", f"xs=nats://{LOOPBACK}:{self.nats.port}/in")
        self.assertIn("trying again", self.line(run.stderr))
        other.start()
        # Two servers may need several elections, of up to nine seconds each.
        self.assertEqual([self.line(run.stdout, 4 * PATIENCE), self.line(run.stdout)], ["1", "2"])


class Etcd(ServerTest):
    def cluster(self, etcd_url, nats_url=None):
        nats_url = nats_url or f"{LOOPBACK}:{self.running(start_nats(self.folder)).port}"
        return ["--cluster", "job", "--etcd", etcd_url, "--nats", nats_url, "--connect-timeout", 1]

    def test_errors_as_etcd_3_6_words_them(self):
        class Gateway(http.server.BaseHTTPRequestHandler):
            def do_POST(self):
                self.rfile.read(int(self.headers["Content-Length"]))
                self.send_response(self.server.status)
                self.end_headers()
                self.wfile.write(json.dumps(self.server.body).encode())

            def log_message(self, *_):
                pass

        gateway = self.enterContext(http.server.HTTPServer((LOOPBACK, 0), Gateway))
        threading.Thread(target=gateway.serve_forever, args=(0.01,), daemon=True).start()
        self.addCleanup(gateway.shutdown)
        options = self.cluster(f"{LOOPBACK}:{gateway.server_port}")
        for gateway.status, gateway.body, words in [
            (400, {"code": 3, "message": "etcdserver: request is too large"}, "refuses a request: etcdserver: request"),
            (403, {"code": 7, "message": "etcdserver: permission denied"}, "refuses access"),
            (503, {"code": 14, "message": "etcdserver: no leader"}, "no leader; gave up after 1 s"),
        ]:
            self.assertIn(words, self.run_to_end(ECHO, *options, status=1).stderr)

    def test_a_job_goes_on_when_its_history_is_compacted(self):
        url = f"http://{LOOPBACK}:{self.running(start_etcd(self.folder)).port}"
        opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))

        def call(method, request):
            with opener.open(f"{url}/v3/{method}", json.dumps(request).encode(), timeout=PATIENCE) as answer:
                return json.load(answer)

        run = self.start(ECHO, *self.cluster(url), "--connect-timeout", 10, "--checkpoint-every", 1)
        for number in range(3):
            run.stdin.write(numbers([number]).encode())
            self.assertEqual(self.line(run.stdout), str(number))
            revision = call("kv/put", {"key": "eA==", "value": "eA=="})["header"]["revision"]
            call("kv/compaction", {"revision": revision, "physical": True})
        run.stdin.close()
        self.assertEqual(run.wait(PATIENCE), 0, run.stderr.read())

    def test_a_full_etcd_is_named_with_its_cure(self):
        etcd = self.running(start_etcd(self.folder, "--quota-backend-bytes", 1))
        said = self.run_to_end(ECHO, *self.cluster(f"{LOOPBACK}:{etcd.port}"), "--connect-timeout", 2, status=1).stderr
        self.assertRegex(said, "space exceeded.*--auto-compaction-retention")

    def test_certificates_for_another_host(self):
        cert, key = make_certificate(self.folder, "DNS:other.invalid")
        etcd = self.running(start_etcd(self.folder, "--cert-file", cert, "--key-file", key, scheme="https"))
        nats = self.running(start_nats(self.folder, "--tls", "--tlscert", cert, "--tlskey", key))
        nats_url = f"{LOOPBACK}:{nats.port}"
        with mock.patch.dict(os.environ, HF_ETCD_CA=str(cert), HF_NATS_CA=str(cert)):
            for options in (
                self.cluster(f"https://{LOOPBACK}:{etcd.port}", nats_url),
                ["--in", f"nats://{nats_url}/in"],
            ):
                self.assertIn("another host name", self.run_to_end(ECHO, *options, status=1).stderr)
