"""--serve: views, tables and metrics over HTTP, and the page in Chromium."""

import base64
import http.client
import json
import os
import shutil
import socket
import sys
import unittest
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent))
from running import PATIENCE, RunningTest
from servers import LOOPBACK, free_port

SHOP = """#[key(id)] table orders(id: i64, customer: String, amount: i64);
view totals = from orders select amount = sum(amount) by customer;
view all = from orders;
"""
ORDERS = [{"id": n, "customer": "ab"[n % 2], "amount": n} for n in range(10)]


class Served(RunningTest):
    def serve(self, *options, program=SHOP):
        self.process = self.start(program, "--serve", 0, *options)
        while "serving on" not in (line := self.line(self.process.stderr)):
            self.assertTrue(line)
        self.port = int(line.rsplit(":", 1)[1].strip("/"))

    def open(self, method, path, body=None, port=None, **headers):
        connection = http.client.HTTPConnection(LOOPBACK, port or self.port, timeout=PATIENCE)
        self.addCleanup(connection.close)
        text = body if body is None or isinstance(body, str) else json.dumps(body)
        connection.request(
            method,
            path,
            text and text.encode(),
            {k.replace("_", "-"): v for k, v in headers.items()} | {"Connection": "close"},
        )
        return connection.getresponse()

    def ask(self, path, body=None, status=200, **headers):
        response = self.open("GET" if body is None else "POST", path, body, **headers)
        text = response.read().decode()
        response.close()
        self.assertEqual(response.status, status, text)
        return json.loads(text) if "json" in response.getheader("Content-Type", "") else text


class Requests(Served):
    def test_rows_go_in_and_views_come_out(self):
        self.serve()
        self.assertEqual(self.ask("/tables/orders", ORDERS[:8]), {"rows": 8})
        self.ask("/tables/orders", json.dumps(ORDERS[8]) + "\n", Content_Type="application/x-ndjson")
        self.ask("/tables/orders", "Amount;ID;Customer\n9;9;b\n", Content_Type="text/csv")
        self.assertEqual(self.ask("/views/all"), ORDERS)
        self.assertEqual(self.ask("/views/all?customer=b&sort=-amount&offset=1&limit=2"), [ORDERS[7], ORDERS[5]])
        self.ask("/tables/orders", [{"id": 9, "_diff": -1}])
        self.assertEqual(self.ask("/views/totals?format=csv"), "customer,amount\na,20\nb,16\n")
        self.assertEqual(self.ask("/healthz"), "ok\n")
        self.process.terminate()
        self.assertEqual(self.process.wait(PATIENCE), 0)

    def test_bad_requests_say_why_and_change_nothing(self):
        self.serve()
        self.assertIn("many", self.ask("/tables/orders", [ORDERS[0], {**ORDERS[1], "amount": "many"}], 400))
        self.assertIn("totals", self.ask("/views/none", status=404))
        self.assertIn("customer", self.ask("/views/all?client=a", status=400))
        self.assertIn("i64", self.ask("/views/all?id=x", status=400))
        self.assertEqual(self.ask("/views/all"), [])

    def test_changes_follow_a_snapshot_and_a_slow_reader_holds_nothing_up(self):
        self.serve(program=self.built(SHOP))
        self.ask("/tables/orders", ORDERS[1:2])
        events = self.open("GET", "/views/totals/changes")
        stuck = self.enterContext(socket.create_connection((LOOPBACK, self.port)))
        stuck.sendall(b"GET /views/all/changes HTTP/1.1\r\nHost: localhost\r\n\r\n")
        self.ask("/tables/orders", ORDERS[3:4])
        lines = [line for line in (events.readline().decode().strip() for _ in range(6)) if line]
        self.assertEqual(
            lines[:3], ["event: snapshot", 'data: [{"customer":"b","amount":1,"_diff":1}]', "event: changes"]
        )
        self.assertEqual([row["_diff"] for row in json.loads(lines[3].removeprefix("data:"))], [-1, 1])
        for amount in range(30):
            self.ask("/tables/orders", [{"id": n, "customer": "c" * 1000, "amount": amount} for n in range(1000)])
        self.assertEqual(self.ask("/views/totals")[0]["amount"], 29_000)

    def test_what_was_answered_outlasts_a_kill(self):
        for count in range(4):
            self.serve("--state", "state", "--durable", "--checkpoint-every", 2)
            self.assertEqual(self.ask("/views/all"), ORDERS[:count])
            self.ask("/tables/orders", [ORDERS[count]])
            self.process.kill()
            self.process.wait()

    def test_other_sites_and_strangers_are_refused(self):
        self.assertIn("token", self.run_to_end(SHOP, "--serve", "0.0.0.0:0", status=2).stderr)
        self.serve()
        self.ask("/tables/orders", ORDERS, 403, Origin="http://other.test")
        self.ask("/views/all", status=403, Host="other.test")
        self.assertEqual(self.ask("/views/all"), [])
        self.assertIn("cannot listen", self.run_to_end(SHOP, "--serve", self.port, status=1).stderr)
        self.serve("--token-file", self.write("token", "sesame\n"))
        self.ask("/views/all", status=401, Authorization="Bearer sesam")
        self.ask("/views/all", Authorization="Bearer sesame")

    @unittest.skipUnless(shutil.which("promtool"), "needs promtool")
    def test_metrics_pass_promtool(self):
        self.serve("--state", "state")
        self.ask("/tables/orders", ORDERS)
        metrics = self.ask("/metrics")
        self.run_to_end(["promtool", "check", "metrics"], stdin=metrics)
        for line in r"input_rows_total\{.*\} 10", "tick_duration_seconds_count 2", "store_bytes{", "checkpoint_age":
            self.assertRegex(metrics, f"(?m)^hf_{line}")


@unittest.skipUnless(shutil.which("chromedriver"), "needs Chromium")
class Page(Served):
    def drive(self, path, body=None, method="POST"):
        return json.load(self.open(method, path, body, port=self.driver))["value"]

    def test_the_page_shows_data_as_text_and_names_the_dearest_line(self):
        self.serve("--token-file", self.write("token", "sesame"), program=self.built(SHOP))
        self.driver = free_port()
        self.assertIn("ChromeDriver", self.line(self.spawn(["chromedriver", f"--port={self.driver}"]).stdout))
        self.until(lambda: self.enterContext(socket.socket()).connect_ex((LOOPBACK, self.driver)) == 0)
        flags = "headless disable-gpu disable-quic no-first-run disable-background-networking disable-component-update disable-sync window-size=1200,1500"
        flags = [f"--{flag}" for flag in flags.split() + ["no-sandbox"] * (os.geteuid() == 0)]
        wanted = {"alwaysMatch": {"goog:chromeOptions": {"args": flags, "binary": shutil.which("chromium")}}}
        session = "/session/" + self.drive("/session", {"capabilities": wanted})["sessionId"]
        self.addCleanup(self.drive, session, method="DELETE")

        def text_of(selector):
            return self.drive(
                f"{session}/execute/sync",
                {"script": "return document.querySelector(arguments[0])?.innerText ?? ''", "args": [selector]},
            )

        self.drive(f"{session}/url", {"url": f"http://{LOOPBACK}:{self.port}/#token=sesame"})
        markup = "<b id=made>bold</b>"
        rows = [
            {"id": n, "customer": markup if n == 0 else f"c{n % 7}", "amount": 2**53 + 1 if n == 0 else n}
            for n in range(50_000)
        ]
        self.ask("/tables/orders", rows, Authorization="Bearer sesame")
        self.until(lambda: "50,000 rows" in text_of("#views") and "MiB" in text_of("#lines tr"))
        self.assertIn(f"{markup}\t{2**53 + 1}", text_of("#views"))
        self.assertEqual(text_of("#made"), "")
        self.assertRegex(text_of("#lines tr"), r"(?s)^program.hf:1\t.*table orders")
        if path := os.environ.get("HF_SCREENSHOT"):
            Path(path).write_bytes(base64.b64decode(self.drive(f"{session}/screenshot", method="GET")))
