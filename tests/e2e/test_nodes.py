"""Programs with a `network`: as processes on loopback, and in `hfc simulate`."""

import contextlib
import functools
import json
import random
import re
import socket
import sys
import threading
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent))
from running import HFC, PATIENCE, ROOT, SLOW, RunningTest, traced
from servers import LOOPBACK, free_port, make_certificate

PING = """enum Msg { Ping(i64), Pong(i64) }
network net: Msg;
output pongs;
source_interval(20ms) -> flat_map(|_| peers().filter(|p| p != me()).map(|p| (p, Msg::Ping(7)))) -> net;
net -> filter_map(|(from, m)| match m { Msg::Ping(n) => Some((from, Msg::Pong(n))), _ => None }) -> net;
net -> filter(|(_, m)| matches!(m, Msg::Pong(_))) -> map(|(from, _)| from) -> unique::<'static>() -> pongs;
"""
ONCE = """network net: i64;
source_iter(peers()) -> map(|peer| (peer, 1)) -> net;
total = net -> fold::<'static>(|| 0, |sum, (_, n)| sum + n);
check {
    too_many = total -> filter(|(_, sum)| sum > peers().len());
    never(too_many);
    complete = total -> filter(|(_, sum)| sum == peers().len()) -> aggregate(|x| count()) -> filter(|n| n == peers().len());
    eventually(complete);
}"""
RAFT = (ROOT / "examples/raft.hf").read_text()
MISTAKES = {
    "a vote that is not durable": ("clients: Map::new(), ..n", "clients: Map::new(), voted_for: None, ..n"),
    "committing an earlier term's entry by counting": (" && term_at(n, length) == n.term", ""),
    "a vote for a log that is behind": ("!is_up_to_date || ", ""),
    "appending without comparing terms": (" || term_at(n, after) != after_term", ""),
    "heeding a message of an earlier term": ("if term < n.term { return n; }", ""),
}


class Processes(RunningTest):
    def setUp(self):
        super().setUp()
        self.peers = f"a={LOOPBACK}:{free_port()},b={LOOPBACK}:{free_port()}"

    def node(self, name, *options, source=PING):
        command = [HFC, "run", self.write(f"{name}.hf", source), "--interpret"]
        return self.start(command, "--node", name, "--peers", self.peers, *options)

    def says(self, process, text):
        while text not in (line := self.line(process.stderr)):
            self.assertTrue(line, f"it never says {text}")

    def test_connections_come_back(self):
        a, b = self.node("a"), self.node("b")
        self.assertEqual((self.line(a.stdout), self.line(b.stdout)), ('"b"', '"a"'))
        b.kill()
        b.wait()
        self.assertEqual(self.line(self.node("b").stdout), '"a"')

    def test_local_nodes_label_their_output(self):
        process = self.start(PING, "--peers", 3)
        want = [f'{node}: "{other}"' for node in "abc" for other in "abc" if node != other]
        self.assertEqual(sorted(self.line(process.stdout) for _ in want), want)
        process.terminate()
        self.assertEqual(process.wait(PATIENCE), 0)

    def test_nodes_of_other_message_types_refuse_each_other(self):
        a = self.node("a")
        self.node("b", source=PING.replace("Pong(i64)", "Pong(i64), Other"))
        self.says(a, "Other")

    def test_options_that_do_not_go_together(self):
        beyond = ["--node", "a", "--peers", "a=0.0.0.0:0"]
        self.assertIn("--insecure", self.run_to_end(PING, *beyond, status=2).stderr)
        self.assertIn("excludes", self.run_to_end(PING, "--peers", 2, "--nodes", 2, status=2).stderr)

    def tls(self, name, subject=f"IP:{LOOPBACK}"):
        (self.folder / name).mkdir()
        certificate, key = make_certificate(self.folder / name, subject)
        return ["--tls-cert", certificate, "--tls-key", key, "--tls-ca", certificate]

    def test_mutual_tls(self):
        ours = self.tls("ours")
        a, stranger = self.node("a", *ours), self.node("b", *self.tls("theirs"))
        self.says(a, "no TLS with")
        stranger.kill()
        self.assertEqual(stranger.stdout.read(), b"")
        self.node("b", *ours)
        self.assertEqual(self.line(a.stdout), '"b"')

    def test_connect_is_the_client_of_listen(self):
        for options in [], self.tls("ours"):
            port = free_port()
            server = "input asks: (i64, i64); output answers; asks -> map(|(c, n)| (c, 2 * n)) -> answers;"
            command = [HFC, "run", self.write("server.hf", server), "--interpret"]
            self.start(command, f"--in=asks=listen:{port}", f"--out=answers=listen:{port}", *options)
            client = "input got: i64; output sent; output shown; source_iter(0..5000) -> sent; got -> filter(|n| n == 9998) -> shown;"
            address = f"connect:{LOOPBACK}:{port}"
            process = self.start(client, f"--in=got={address}", f"--out=sent={address}", *options)
            self.assertEqual(self.line(process.stdout), "9998")


class Language(RunningTest):
    patience = 120

    def both(self, source, ticks):
        script = self.write("ticks.jsonl", "".join(json.dumps(tick) + "\n" for tick in ticks))
        command = self.interpreted(source)
        got, compiled = (
            traced(self.run_to_end(c, "--ticks", script, "--trace").stdout) for c in (command, command[:-1])
        )
        self.assertEqual(got, compiled)
        return got

    def test_a_timeout_is_set_restarted_and_cancelled(self):
        source = "#[ordered] input set: (String, Option<i64>); #[allow(inconsistent)] output fired; set -> timeout(2s) -> fired;"
        settings = [[["a", 1], ["b", 2], ["c", 3]], [["b", 4], ["c", None]], [], [], []]
        ticks = [{"@now": f"2024-01-01T00:00:0{n}Z", "set": items} for n, items in enumerate(settings)]
        self.assertEqual(self.both(source, ticks), [(2, ["a", 1]), (3, ["b", 4])])

    def test_only_items_groups_and_json_as_others_write_it(self):
        source = """struct Body { id: i64 }
            #[json(tag = "type", rename_all = "snake_case", skip_none)]
            enum Msg { InitOk { #[json(flatten)] body: Body, #[json(rename = "in")] to: Option<i64>, #[json(default)] n: i64 } }
            input xs: Msg; #[allow(inconsistent)] output ys;
            size = xs -> fold(|| 0, |n, _| n + 1);
            (xs -> map(|Msg::InitOk { body, to, n }| Msg::InitOk { body, to, n: n + #size })) -> ys;"""
        given = [{"id": 1, "type": "init_ok"}, {"type": "init_ok", "id": 2, "in": 5, "n": 1}]
        want = [{"type": "init_ok", "id": 1, "n": 2}, {"type": "init_ok", "id": 2, "in": 5, "n": 3}]
        self.assertEqual([item for _, item in self.both(source, [{"xs": given}])], want)

    def test_the_new_words_are_still_names(self):
        source = """input network: i64; output check; fn me(x: i64) -> i64 { x + 1 } const peers: i64 = 2;
            flow timeout(n) [a] -> [b] { a -> map(|x| x * n) -> b; }
            never = network -> map(|x| me(x)) -> timeout(peers); never -> check;"""
        self.assertEqual(self.run_to_end(source, stdin="1\n").stdout, "4\n")


class Simulation(RunningTest):
    patience = 300

    def simulate(self, source, *options, status=0):
        return self.run_to_end([HFC, "simulate", self.write("p.hf", source)], *options, status=status).stdout

    def test_each_fault_shows_only_when_it_is_asked_for(self):
        self.assertIn("300 runs of 3 nodes", self.simulate(ONCE))
        for fault, claim in {
            "repeat": "never",
            "loss": "eventually",
            "partition": "eventually",
            "crash": "eventually",
        }.items():
            self.assertRegex(self.simulate(ONCE, "--faults", fault, status=1), rf"^{claim}\(\w+\) fails")

    def test_a_finding_is_short_and_is_the_same_when_replayed(self):
        found = self.simulate(ONCE, "--faults", "repeat", "--peers", 2, status=1)
        self.assertEqual(len(re.findall(r"(?m) 1$", found.partition("found in run")[0])), 3, found)
        self.assertTrue(found.startswith(self.simulate(ONCE, "--replay", "p.runs/story.jsonl", status=1)))
        self.assertEqual(found, self.simulate(ONCE, "--faults", "repeat", "--peers", 2, status=1))
        self.assertIn(
            "nothing fails", self.simulate(ONCE.replace("sum > ", "sum > 9 + "), "--replay", "p.runs/story.jsonl")
        )
        self.write("p.runs/story.jsonl", '{"peers":2}\n{"node":"z"}\n')
        done = self.run_to_end([HFC, "simulate", "p.hf", "--replay", "p.runs/story.jsonl"], status=1)
        self.assertIn("story.jsonl:2", done.stderr)

    def test_a_failed_assert_is_a_finding_in_one_node_too(self):
        source = "input xs: i64; output ys; xs -> assert(|x| x != 3) -> ys;"
        self.assertIn("reads xs 3", self.simulate(source))
        self.simulate(source, "--strict", status=1)

    def test_checks_cost_nothing_outside_simulation(self):
        emitted = self.run_to_end([HFC, "emit", self.write("p.hf", ONCE)]).stdout
        self.assertNotIn("too_many", emitted)

    def test_the_examples_hold(self):
        for name in "gossip", "commit":
            source = (ROOT / f"examples/{name}.hf").read_text()
            self.assertIn("nothing failed", self.simulate(source, "--faults", "all", "--runs", 30, "--interpret"))
        self.assertIn("nothing failed", self.simulate(RAFT, "--faults", "all", "--runs", 100_000 if SLOW else 3000))

    def test_mistakes_in_raft_are_found(self):
        for mistake, (right, wrong) in list(MISTAKES.items())[: None if SLOW else 2]:
            with self.subTest(mistake):
                self.assertEqual(RAFT.count(right), 1)
                found = self.simulate(RAFT.replace(right, wrong), "--faults", "all", "--runs", 100_000, status=1)
                self.assertRegex(found, r"^never\((two_leaders|forks)\) fails")


def is_linearizable(history):
    """Of one register. Each call is (start, end, value written or None, value found); its end may be unknown."""

    @functools.cache
    def can_go_on(left, value):
        deadline = min((history[i][1] for i in left), default=float("inf"))
        if deadline == float("inf"):
            return True
        for i in sorted(left):
            start, end, written, found = history[i]
            may_be_next = start <= deadline and (end == float("inf") or found == value)
            if may_be_next and can_go_on(left - {i}, value if written is None else written):
                return True
        return False

    sys.setrecursionlimit(max(sys.getrecursionlimit(), 4 * len(history) + 100))
    return can_go_on(frozenset(range(len(history))), None)


class Raft(RunningTest):
    def test_the_checker_refuses_a_stale_read(self):
        self.assertTrue(is_linearizable([(0, 3, "x", None), (1, 2, None, None)]))
        self.assertFalse(is_linearizable([(0, 1, "x", None), (2, 3, None, None)]))

    def test_three_processes_under_kills_are_linearizable(self):
        program, dice = self.built(RAFT), random.Random(1)
        ports = {name: free_port() for name in "abc"}
        peers = ",".join(f"{name}={LOOPBACK}:{free_port()}" for name in ports)
        histories, done = {key: [] for key in "xyz"}, threading.Event()

        def start(name):
            streams = [f"--in=requests=listen:{ports[name]}", f"--out=answers=listen:{ports[name]}"]
            return self.start(program, "--node", name, "--peers", peers, "--state", name, "--durable", *streams)

        def call(port, request):
            with (
                socket.create_connection((LOOPBACK, port), timeout=1) as connection,
                contextlib.suppress(OSError, ValueError),
            ):
                connection.sendall(json.dumps(request).encode() + b"\n")
                return json.loads(connection.makefile().readline())

        def be_client(number):
            own = random.Random(number)
            while not done.wait(0.01):
                key, written = own.choice("xyz"), own.choice([None, f"{own.random()}"])
                started = time.monotonic()
                with contextlib.suppress(OSError):
                    answer = call(
                        own.choice(list(ports.values())), {"Put": [key, written]} if written else {"Get": key}
                    )
                    if isinstance(answer, dict):
                        histories[key].append((started, time.monotonic(), written, answer["Value"]))
                    elif answer is None and written:
                        histories[key].append((started, float("inf"), written, None))

        def answered():
            return sum(end != float("inf") for history in histories.values() for _, end, _, _ in history)

        nodes = {name: start(name) for name in ports}
        clients = [threading.Thread(target=be_client, args=(number,)) for number in range(4)]
        self.addCleanup(done.set)
        for client in clients:
            client.start()
        for kills in range(1, 60 if SLOW else 10):
            self.until(lambda kills=kills: answered() >= 25 * kills)
            for name in dice.sample(list(ports), dice.choice([1, 1, 2, 3])):
                self.assertIsNone(nodes[name].poll())
                nodes[name].kill()
                nodes[name].wait()
                nodes[name] = start(name)
        done.set()
        for client in clients:
            client.join()
        for key, history in histories.items():
            self.assertTrue(is_linearizable(history), key)
