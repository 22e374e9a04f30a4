"""--upgrade of a job that has stopped, on real etcd and NATS servers."""

import json
import random
import sys
import time
from collections import Counter
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent))
from running import HFC, PATIENCE, RunningTest
from servers import LOOPBACK, start_etcd, start_nats

STOCK = """
#[deletions] table moves(part: i64, count: i64, site: i64);
#[ordered] input steps: i64;
view stock; output sums;
part tally[INSTANCES] { stock = from moves CONDITION select count = sum(count) by part; }
part summing[2] {
    running = steps -> map(|n| (n % 5, n)) -> fold_keyed::<'static>(|| 0, |sum, n| sum + STEP) -> seal() -> sums;
}
"""


def version(instances=2, condition="", step="n"):
    return STOCK.replace("INSTANCES", str(instances)).replace("CONDITION", condition).replace("STEP", step)


class Upgrades(RunningTest):
    patience = 200

    def setUp(self):
        super().setUp()
        dice = random.Random(1)
        self.moves = [(dice.randrange(30), dice.randrange(1, 9), dice.randrange(3)) for _ in range(400)]
        rows = [(*move, 1) for move in self.moves] + [(*move, -1) for move in self.moves[:100]]
        self.write("moves.csv", "part,count,site,_diff\n" + "".join(",".join(map(str, row)) + "\n" for row in rows))
        self.write("steps.csv", "".join(f"{n}\n" for n in range(500)))
        self.options = [
            "--in=moves=moves.csv",
            "--in=steps=steps.csv",
            "--out=stock=stock.jsonl",
            "--out=sums=sums.csv",
        ]
        self.options += ["--emit=changes", "--batch=50", "--state=state"]

    def assert_results(self, counts_site):
        expected, found = Counter(), Counter()
        for part, count, site in self.moves[100:]:
            expected[part] += count if counts_site(site) else 0
        for row in map(json.loads, self.read("stock.jsonl").splitlines()):
            found[row["part"], row["count"]] += row["_diff"]
        self.assertEqual({row: n for row, n in found.items() if n}, dict.fromkeys((+expected).items(), 1))
        self.assertCountEqual(self.read("sums.csv").split(), [f"{k},{sum(range(k, 500, 5))}" for k in range(5)])

    def go(self, source, *options, status=0):
        command = [HFC, "run", self.write("p.hf", source), "--nodes", "2"]
        return self.run_to_end(command, *self.options, *options, status=status)

    def test_a_view_is_rebuilt_on_more_instances_and_other_state_is_kept(self):
        self.go(version(), "--max-ticks", 5)
        second = version(instances=3, condition="where site > 0")
        self.assertIn("--upgrade", self.go(second, status=1).stderr)
        report = self.go(second, "--upgrade", "--dry-run").stdout
        self.assertRegex(report, r"kept +table moves(.|\n)*rebuilt +view stock")
        self.assertRegex(report, r"kept +running")
        self.go(second, "--upgrade", "--max-ticks", 9)
        third = version(instances=3, condition="where site > 0", step="n + 0 * n")
        self.assertEqual(self.go(third, "--upgrade", status=1).stderr.count("cannot be upgraded"), 1)
        self.go(third, "--upgrade", "--carry", "running")
        self.assert_results(lambda site: site > 0)
        self.assertEqual(list(self.folder.glob("state/logs*")), [])

    def test_a_join_and_a_cycle_after_a_signal(self):
        def source(instances, more):
            return f"""#[deletions] table edges(a: i64, b: i64); view far;
                part near[{instances}] {{ two = from edges as x join edges as y on x.b == y.a select distinct a = x.a, b = y.b; }}
                relation reach(a: i64, b: i64);
                part closing[{instances}] {{ rule reach(a, b) :- two(a, b); rule reach(a, c) :- reach(a, b), two(b, c); }}
                far = from reach select n = count() + {more};"""

        def run_until(text, count, *options):
            command = [HFC, "run", self.write("p.hf", text), "--nodes=2", "--state=state", "--in=edges.csv"]
            job = self.start(command, "--follow=edges", "--emit=changes", *options)
            while json.loads(self.line(job.stdout)) != {"n": count, "_diff": 1}:
                pass
            job.terminate()
            self.assertEqual(job.wait(PATIENCE), 0)

        rows = "a,b,_diff\n" + "".join(f"{n},{n + 1},1\n" for n in range(20))
        self.write("edges.csv", rows)
        run_until(source(2, 0), 55 + 45)
        with (self.folder / "edges.csv").open("a") as file:
            file.write("19,20,-1\n")
        run_until(source(3, 1000), 1000 + 45 + 45, "--upgrade")
        with (self.folder / "edges.csv").open("a") as file:
            file.write("19,20,1\n")
        run_until(source(3, 2000), 2000 + 55 + 45, "--upgrade")

    def test_a_program_without_parts(self):
        source = (
            "#[deletions] table moves(part: i64, count: i64, site: i64); view stock = from moves select n = count();"
        )
        self.options = ["--interpret", "--in=moves.csv", "--emit=changes", "--batch=50", "--state=state"]
        self.go(source, "--max-ticks", 2)
        changes = self.go(source.replace("count()", "count() + 1"), "--upgrade", "--max-ticks", 2).stdout
        self.assertEqual(changes.split(), ['{"n":100,"_diff":-1}', '{"n":101,"_diff":1}'])

    def test_nodes_that_start_together_and_are_killed(self):
        etcd, nats = start_etcd(self.folder), start_nats(self.folder)
        self.addCleanup(etcd.kill)
        self.addCleanup(nats.kill)
        self.options += [
            "--cluster=job",
            f"--etcd={LOOPBACK}:{etcd.port}",
            f"--nats={LOOPBACK}:{nats.port}",
            "--lease=2",
        ]
        old, new = (self.folder / name for name in ("old", "new"))
        for program, source in (old, version()), (new, version(instances=3, condition="where site > 0")):
            self.run_to_end([HFC, "build", self.write("p.hf", source), "--emit=changes", "-o", program])
        self.run_to_end([old], *self.options, "--max-ticks", 5)
        for delay in 0.02, 0.04, 0.07:
            node = self.start([new], *self.options, "--upgrade", "--min-nodes", 9)
            time.sleep(delay)
            node.kill()
        nodes = [self.start([new], *self.options, "--upgrade", "--min-nodes", 2) for _ in range(2)]
        for node in nodes:
            self.assertEqual(node.wait(PATIENCE), 0, node.returncode and node.stderr.read())
        self.assert_results(lambda site: site > 0)
