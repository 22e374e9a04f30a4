"""Programs on real etcd and NATS servers: --nodes, faults, nats:// and credentials."""

import json
import os
import shutil
import signal
import ssl
import subprocess
import sys
import tempfile
import time
import urllib.request
from pathlib import Path
from unittest import mock

from running import ECHO, HFC, PATIENCE, ROOT, TOTAL, RunningTest, numbers
from servers import LOOPBACK, NatsClient, Proxy, free_port, make_certificate, start_etcd, start_etcd_members, start_nats

# However its input is cut into ticks, each row gives one line of `numbered` and one of `paired`.
SHARDED = """
#[ordered] input xs: i64;
param scale: i64 = 1;
output numbered; output paired; output totals; output reached; output windows;
part spread[2] { keyed = xs -> map(|x| (x % 7, 1000 / (x + 1) * 0 + x * scale)); }
part number { keyed -> enumerate::<'static>() -> numbered; }
part tally[3] {
    source_iter(0..7) -> map(|k| (k, k * k)) -> [0]pairs;
    keyed -> [1]pairs;
    pairs = join::<'static>() -> unpersist() -> paired;
    keyed -> fold_keyed::<'static>(|| 0, |sum, x| sum + x) -> seal() -> totals;

    xs -> map(|x| (x / 4, x)) -> [1]step;
    source_iter([0]) -> seen;
    seen = union() -> unique::<'static>();
    seen -> map(|n| (n, ())) -> [0]step;
    step = join::<'static>() -> map(|(_, (_, to))| to) -> seen;
    seen -> reached;
    xs -> map(|x| (x % 5, x)) -> tumbling(50ms, 0s, |x| Timestamp::from_millis(x), |x| sum(x)) -> windows;
}
"""
OUTPUTS = ["numbered", "paired", "totals", "reached", "windows"]


def files(prefix):
    return [word for name in OUTPUTS for word in ("--out", f"{name}={prefix}{name}.csv")]


class ClusterTest(RunningTest):
    @classmethod
    def setUpClass(cls):
        folder = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        (folder / "sharded.hf").write_text(SHARDED)
        subprocess.run([HFC, "build", "sharded.hf"], cwd=folder, check=True, timeout=600, capture_output=True)
        cls.sharded = [str(folder / "sharded")]

    def setUp(self):
        super().setUp()
        (self.folder / "tmp").mkdir()
        self.enterContext(mock.patch.dict(os.environ, TMPDIR=str(self.folder / "tmp")))
        self.nodes, self.proxies, self.rows = {}, {}, 0

    def running(self, server):
        self.addCleanup(server.kill)
        return server

    def start_servers(self):
        self.etcd, self.nats = self.running(start_etcd(self.folder)), self.running(start_nats(self.folder))
        self.write("xs.csv", "")

    def client(self):
        client = NatsClient(self.nats.port)
        self.addCleanup(client.close)
        return client

    def add_node(self, *options):
        name = f"n{len(self.proxies)}"
        etcd, nats = self.proxies[name] = Proxy(self.etcd.port), Proxy(self.nats.port)
        self.addCleanup(etcd.close)
        self.addCleanup(nats.close)
        words = ["--cluster", "job", "--etcd", f"{LOOPBACK}:{etcd.port}", "--nats", f"{LOOPBACK}:{nats.port}"]
        words += ["--node", name, "--lease", 2, "--checkpoint-every", 3, "--in", "xs=xs.csv", "--follow", "xs"]
        self.nodes[name] = self.start(self.sharded, *words, *files(""), *options)

    def status(self):
        command = [HFC, "status", "job", "--etcd", f"{LOOPBACK}:{self.etcd.port}", "--format", "json"]
        done = subprocess.run(command, capture_output=True, text=True, check=False)
        time.sleep(0.1)
        return json.loads(done.stdout) if done.returncode == 0 else {"claims": [], "nodes": []}

    def owners(self):
        return {claim["instance"]: claim["node"] for claim in self.status()["claims"]}

    def await_fair_shares(self):
        def fair():
            owners = list(self.owners().values())
            shares = [owners.count(name) for name in self.nodes]
            return sum(shares) == 7 and max(shares) - min(shares) <= 1

        self.until(fair)

    def worker_node(self):
        owners = self.owners()
        return next(node for node in owners.values() if node != owners["main/0"])

    def append(self, count):
        with (self.folder / "xs.csv").open("a") as file:
            file.write(numbers(range(self.rows, self.rows + count)))
        self.rows += count

    def catch_up(self):
        self.append(20)
        paths = [self.folder / "numbered.csv", self.folder / "paired.csv"]
        self.until(
            lambda: time.sleep(0.01) or all(p.exists() and p.read_text().count("\n") >= self.rows for p in paths)
        )

    def survive(self, what, fault):
        """The fault strikes with a checkpoint behind it, ticks since, and rows on their way."""
        for _ in range(4):
            self.catch_up()
        self.append(500)
        started = time.monotonic()
        fault()
        self.catch_up()
        print(f"{what}: output went on after {time.monotonic() - started:.1f} s", file=sys.stderr)

    def assert_as_in_one_process(self):
        self.run_to_end(self.sharded, "--in", "xs=xs.csv", *files("want-"))
        self.assertEqual(self.read("numbered.csv"), self.read("want-numbered.csv"))
        for name in OUTPUTS:
            self.assertCountEqual(self.read(f"{name}.csv").splitlines(), self.read(f"want-{name}.csv").splitlines())

    def end_job(self):
        self.await_fair_shares()
        self.catch_up()
        self.nodes[self.owners()["main/0"]].send_signal(signal.SIGINT)
        for node in self.nodes.values():
            self.assertEqual(node.wait(30), 0, node.stderr.read())
        self.assert_as_in_one_process()

    def start_three(self, *options):
        self.start_servers()
        for _ in range(3):
            self.add_node("--min-nodes", 3, *options)
        self.await_fair_shares()

    def test_killed_and_added_nodes(self):
        self.start_three()
        for what, choose in [("a worker", self.worker_node), ("main", lambda: self.owners()["main/0"])]:
            self.survive(f"killing {what}", self.nodes.pop(choose()).kill)
            self.survive("adding a node", self.add_node)
            self.await_fair_shares()
        for _ in range(12):
            self.catch_up()
        log = self.client().request("$JS.API.STREAM.INFO.hf-job-log")["state"]
        self.assertLess(log["messages"] * 4, log["last_seq"], "the log is trimmed behind checkpoints")
        self.end_job()

    def test_paused_nodes_are_fenced(self):
        self.start_three("--state", "shared")
        for what, choose in [("a worker", self.worker_node), ("main", lambda: self.owners()["main/0"])]:
            node = self.nodes[choose()]
            self.survive(f"pausing {what}", lambda node=node: node.send_signal(signal.SIGSTOP))
            node.send_signal(signal.SIGCONT)
            self.await_fair_shares()
        self.end_job()
        self.assertIn(len(list((self.folder / "shared").glob("run*"))), range(7, 15))

    def test_nodes_that_are_cut_off(self):
        self.start_three()
        for what, choose, links in [
            ("a worker", self.worker_node, slice(0, 2)),
            ("main", lambda: self.owners()["main/0"], slice(0, 2)),
            ("a worker from NATS alone", self.worker_node, slice(1, 2)),
        ]:
            proxies = self.proxies[choose()][links]
            self.survive(f"cutting off {what}", lambda proxies=proxies: [proxy.passing.clear() for proxy in proxies])
            for proxy in proxies:
                proxy.passing.set()
            self.await_fair_shares()
        self.end_job()

    def test_restarted_servers(self):
        def restart(server, lose=None):
            server.kill()
            if lose:
                shutil.rmtree(lose)
            time.sleep(1)
            server.start()

        self.start_three("--state", "shared")
        self.survive("restarting NATS", lambda: restart(self.nats))
        self.survive("restarting etcd", lambda: restart(self.etcd))
        self.survive("restarting NATS without its data", lambda: restart(self.nats, self.folder / "nats"))
        self.end_job()

    def test_strangers_are_turned_away(self):
        self.start_servers()
        self.add_node()
        self.catch_up()
        cluster = [
            "--cluster",
            "job",
            "--etcd",
            f"{LOOPBACK}:{self.etcd.port}",
            "--nats",
            f"{LOOPBACK}:{self.nats.port}",
        ]
        self.assertIn("another program", self.run_to_end(ECHO, *cluster, status=1).stderr)
        self.assertIn("another program", self.run_to_end(self.sharded, *cluster, "--param", "scale=2", status=1).stderr)
        text = self.run_to_end([HFC, "status", "job"], *cluster[2:4]).stdout
        self.assertRegex(text, r"(?s)job job: running.*instance +node +ticks +lag\nmain/0 +n0 ")

        client = self.client()
        log = client.request("$JS.API.STREAM.INFO.hf-job-log", {"subjects_filter": ">"})["state"]
        while "subjects" not in log:
            self.catch_up()
            log = client.request("$JS.API.STREAM.INFO.hf-job-log", {"subjects_filter": ">"})["state"]
        for subject in log["subjects"]:
            client.request(subject, "noise")
        self.until(lambda: "dropped message" in self.line(self.nodes["n0"].stderr))
        self.end_job()

    def test_the_parts_cases_on_three_nodes(self):
        cases = [ROOT / "tests/cases/run", HFC, "--modes", "nodes", ROOT / "tests/cases/parts"]
        done = subprocess.run([sys.executable, *cases], capture_output=True, text=True, check=False)
        self.assertEqual(done.returncode, 0, done.stdout)

    def test_nodes_resumes_from_its_state(self):
        self.append(100_000)
        options = ["--nodes", 2, "--in", "xs=xs.csv", "--batch", 30_000, "--state", "state", *files("")]
        self.run_to_end(self.sharded, *options, "--max-ticks", 2)
        self.assertEqual(self.read("numbered.csv").count("\n"), 60_000)
        self.assertEqual(self.run_to_end(self.sharded, *options).stderr, "")
        self.assert_as_in_one_process()
        self.assertIn("had finished", self.run_to_end(self.sharded, *options).stderr)

    def test_nodes_rereads_a_file_on_stdin_when_main_moves(self):
        self.append(3000)
        options = ["--nodes", 2, "--lease", 2, "--batch", 3, "--checkpoint-every", 5000, "--stats", *files("")]
        run = self.start(["sh", "-c", 'exec "$@" <xs.csv', "sh", *self.sharded], *options)
        job = self.line(run.stderr).split()[2:]
        self.until(lambda: (self.folder / "numbered.csv").exists() and self.read("numbered.csv"))
        status = json.loads(self.run_to_end([HFC, *job], "--format", "json").stdout)
        [owner] = [node for node in status["nodes"] if node["node"] == status["claims"][0]["node"]]
        os.kill(owner["pid"], signal.SIGKILL)
        self.assertIn(b"was ended by signal 9", run.communicate(timeout=200)[1])
        self.assertEqual(run.returncode, 0)
        self.assert_as_in_one_process()

    def test_nodes_reports_an_error_in_a_part_once(self):
        done = self.run_to_end(self.sharded, "--nodes", 3, stdin="-1\n", status=1)
        self.assertRegex(done.stderr, r"\Asharded.hf:5:\d+: error: [^\n]*zero\nnote: caused by the item -1\n\Z")

    def test_nodes_clears_up_after_ctrl_c(self):
        to_files = [f"--out={name}={name}.csv" for name in OUTPUTS if name != "paired"]
        run = self.start(self.sharded, "--nodes", 3, *to_files)
        run.stdin.write(b"8\n")
        self.assertEqual(self.line(run.stdout), "[1,[1,8]]")
        tasks = Path(f"/proc/{run.pid}/task/{run.pid}/children").read_text().split()
        self.assertEqual(len(tasks), 5)
        self.assertIn("--auto-compaction-retention", Path(f"/proc/{tasks[0]}/cmdline").read_text())
        run.send_signal(signal.SIGINT)
        self.assertEqual(run.wait(30), 0)
        self.assertEqual(self.read("totals.csv"), "1,8\n")
        self.assertEqual([pid for pid in tasks if Path(f"/proc/{pid}").exists()], [])
        self.assertEqual(list((self.folder / "tmp").iterdir()), [])

    def test_plain_subjects(self):
        self.nats = self.running(start_nats(self.folder))
        client, url = self.client(), f"nats://{LOOPBACK}:{self.nats.port}"
        client.subscribe("out")
        self.run_to_end(ECHO, "--out", f"ys={url}/out", stdin="1\n2\n")
        self.assertEqual([client.receive(), client.receive()], ["1", "2"])
        run = self.start(ECHO, "--in", f"xs={url}/in.*", "--out", "ys=ys.csv")
        self.until(lambda: (self.folder / "ys.csv").exists())
        client.publish("in.a", "3")
        client.publish("in.b", "4\n5")
        self.until(lambda: self.read("ys.csv") == "3\n4\n5\n")
        client.publish("in.a", "six")
        self.assertEqual(run.wait(30), 1)
        self.assertIn(b"in.*:4:", run.stderr.read())

    def test_stored_subjects_resume(self):
        self.nats = self.running(start_nats(self.folder))
        client, url = self.client(), f"nats://{LOOPBACK}:{self.nats.port}"
        for name in ("in", "out"):
            client.request(f"$JS.API.STREAM.CREATE.{name}", {"name": name, "subjects": [name]})
        for value in range(100):
            client.request("in", value)
        options = ["--in", f"xs={url}/in", "--out", f"paired={url}/out", "--state", "state", "--batch", 7]

        def stored():
            return client.request("$JS.API.STREAM.INFO.out")["state"]["messages"]

        self.run_to_end(self.sharded, *options, "--max-ticks", 5)
        self.assertIn(stored(), range(1, 36))
        run = self.start(self.sharded, *options)
        self.until(lambda: stored() >= 100)
        run.send_signal(signal.SIGINT)
        lines = [json.loads(line) for line in run.communicate(timeout=30)[0].splitlines()]
        self.assertEqual(sum(line["item"][1] for line in lines if line["output"] == "totals"), sum(range(100)))
        self.assertEqual(stored(), 100)

    def check_access(self, etcd, nats, secret, right, refusals):
        """`refusals` has changes to the `right` environment, each with words of its error."""
        options = ["--cluster", "job", "--etcd", f"https://{LOOPBACK}:{etcd.port}"]
        options += ["--nats", f"tls://{LOOPBACK}:{nats.port}", "--connect-timeout"]
        for wrong, words in refusals:
            with self.subTest(list(wrong)), mock.patch.dict(os.environ, right | wrong):
                said = self.run_to_end(TOTAL, *options, 1, status=1).stderr
                self.assertIn(words, said)
                self.assertNotIn(secret, said)
        with mock.patch.dict(os.environ, right):
            done = self.run_to_end(TOTAL, *options, 10, stdin="1\n2\n")
        self.assertEqual(done.stdout, "3\n")
        self.assertNotIn(secret, done.stderr)

    def test_passwords_and_tls(self):
        (cert, key), secret = make_certificate(self.folder), os.urandom(8).hex()
        etcd = self.running(
            start_etcd(self.folder, "--cert-file", cert, "--key-file", key, "--bcrypt-cost", 4, scheme="https")
        )
        nats = self.running(
            start_nats(self.folder, "--tls", "--tlscert", cert, "--tlskey", key, "--user", "hf", "--pass", secret)
        )
        etcd_url = f"https://{LOOPBACK}:{etcd.port}"
        secure = urllib.request.HTTPSHandler(context=ssl.create_default_context(cafile=cert))
        opener = urllib.request.build_opener(urllib.request.ProxyHandler({}), secure)
        for method, body in [
            ("user/add", {"name": "root", "password": secret}),
            ("role/add", {"name": "root"}),
            ("user/grant", {"user": "root", "role": "root"}),
            ("enable", {}),
        ]:
            opener.open(f"{etcd_url}/v3/auth/{method}", json.dumps(body).encode(), timeout=30).close()
        right = {"HF_ETCD_USER": "root", "HF_ETCD_PASSWORD_FILE": str(self.write("secret", secret + "\n"))}
        right |= {"HF_NATS_USER": "hf", "HF_NATS_PASSWORD": secret, "HF_ETCD_CA": str(cert), "HF_NATS_CA": str(cert)}
        refusals = [
            ({"HF_ETCD_PASSWORD_FILE": "", "HF_ETCD_PASSWORD": secret + "x"}, "refuses access"),
            ({"HF_ETCD_CA": ""}, "certificate"),
            ({"HF_NATS_PASSWORD": secret + "x"}, "refuses access"),
            ({"HF_NATS_CA": ""}, "TLS"),
        ]
        self.check_access(etcd, nats, secret, right, refusals)

    def test_client_certificates_and_a_token(self):
        (cert, key), secret = make_certificate(self.folder), os.urandom(8).hex()
        demands = ["--client-cert-auth", "--trusted-ca-file", cert]
        etcd = self.running(start_etcd(self.folder, "--cert-file", cert, "--key-file", key, *demands, scheme="https"))
        demands = ["--tlsverify", "--tlscacert", cert, "--auth", secret]
        nats = self.running(start_nats(self.folder, "--tlscert", cert, "--tlskey", key, *demands))
        files = {"CA": cert, "CERT": cert, "KEY": key}
        right = {f"HF_{server}_{name}": str(path) for server in ("ETCD", "NATS") for name, path in files.items()}
        right["HF_NATS_TOKEN_FILE"] = str(self.write("token", secret))
        refusals = [
            ({"HF_ETCD_CERT": "", "HF_ETCD_KEY": ""}, "etcd"),
            ({"HF_NATS_CERT": "", "HF_NATS_KEY": ""}, "NATS"),
            ({"HF_NATS_TOKEN_FILE": "", "HF_NATS_TOKEN": secret + "x"}, "refuses access"),
        ]
        self.check_access(etcd, nats, secret, right, refusals)

    def test_a_job_outlives_a_member_of_etcd(self):
        members, nats = (
            list(map(self.running, start_etcd_members(self.folder, 3))),
            self.running(start_nats(self.folder)),
        )
        addresses = ",".join(f"{LOOPBACK}:{member.port}" for member in members)
        node = self.start(ECHO, "--cluster", "job", "--etcd", addresses, "--nats", f"{LOOPBACK}:{nats.port}")
        for number in (1, 2):
            node.stdin.write(b"%d\n" % number)
            self.assertEqual(self.line(node.stdout), str(number))
            members[0].kill()
        node.stdin.close()
        self.assertEqual(node.wait(PATIENCE), 0, node.stderr.read())

    def test_wrong_options(self):
        nowhere = f"{LOOPBACK}:{free_port()}"
        for options, status, words in [
            (["--cluster", "job", "--etcd", nowhere], 2, "go together"),
            (["--nodes", 2, "--nats", nowhere], 2, "its own servers"),
            (["--cluster", "a.b", "--etcd", nowhere, "--nats", nowhere], 2, "name of a job"),
            (["--cluster", "job", "--etcd", f"me:hunter2@{nowhere}", "--nats", nowhere], 2, "may not hold credentials"),
            (["--in", f"xs=nats://me:hunter2@{nowhere}/in"], 2, "may not hold credentials"),
            (["--in", f"xs=nats://{nowhere}"], 2, "SUBJECT"),
            (["--cluster", "job", "--etcd", nowhere, "--nats", nowhere], 1, f"cannot reach etcd at http://{nowhere}"),
            (["--in", f"xs=nats://{nowhere}/in"], 1, f"cannot reach NATS at nats://{nowhere}"),
        ]:
            with self.subTest(options):
                said = self.run_to_end(ECHO, *options, "--connect-timeout", 1, status=status).stderr
                self.assertIn(words, said)
                self.assertNotIn("hunter2", said)

    def test_programs_do_not_link_the_cluster(self):
        self.assertNotRegex(self.run_to_end(["ldd"], *self.sharded).stdout, "nats|curl|hf_cluster")
