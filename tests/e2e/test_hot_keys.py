"""Workers share the work of a key that has most of the rows, and give the results of one thread."""

import json
import shutil
import subprocess
import unittest

from running import HFC, RunningTest

PROGRAM = """
input trades: (i64, i64, i64);
input quotes: (i64, i64, i64);
input owners: (i64, i64);
#[allow(inconsistent)] output bars;
#[allow(inconsistent)] output late;
#[allow(inconsistent)] output bursts;
#[allow(inconsistent)] output quoted;
#[allow(inconsistent)] output highest;
output owned;

rows = trades -> map(|(symbol, price, millis)| (symbol, (price, millis)));
rows -> [rows]windows;
windows = hopping(300ms, 100ms, 20ms, |(_, t)| Timestamp::from_millis(t), |(p, _)| (first(p), last(p), sum(p)));
windows[closed] -> bars;
windows[late] -> late;
trades -> map(|(symbol, _, millis)| (symbol, millis))
    -> sessions(3ms, 20ms, |t| Timestamp::from_millis(t), |t| (count(), last(t))) -> bursts;

rows -> [0]latest;
quotes -> map(|(symbol, price, millis)| (symbol, (price, millis))) -> [1]latest;
latest = asof_join::<'tick, 'static>(|(_, t)| t, |(_, t)| t) -> quoted;

rows -> [items]recent;
trades -> map(|(_, _, millis)| millis) -> [clock]recent;
recent = persist_until(|(_, (_, t))| t + 8000) -> aggregate_keyed(|(p, _)| (max(p), median(p))) -> changes() -> highest;

rows -> persist() -> [0]held;
owners -> persist() -> [1]held;
held = join() -> unpersist() -> owned;
"""
PAIRS = """
input keys: (i64, i64);
input rows: (i64, i64);
output pairs;
keys -> persist() -> [0]joined;
rows -> persist() -> [1]joined;
joined = join_multiset() -> unpersist() -> map(|(_, (a, b))| a + b) -> pairs;
"""
OUTPUTS = ("bars", "late", "bursts", "quoted", "highest", "owned")
INPUTS = [f"--in={name}={name}.csv" for name in ("trades", "quotes", "owners")]
ROWS = 200_000


def symbol(n):
    return 7 if n % 10 else n % 97


def write_table(path, rows):
    path.write_text("".join(",".join(map(str, row)) + "\n" for row in rows))


class HotKeysTest(RunningTest):
    @classmethod
    def setUpClass(cls):
        cls.program = [*cls.built_for_all(PROGRAM), *INPUTS]

    def setUp(self):
        super().setUp()
        delays = {0: 500, 1: 150, 2: 30}
        trades = ((symbol(n), n * 7919 % 100_003, n // 20 - delays.get(n % 101, 0)) for n in range(ROWS))
        write_table(self.folder / "trades.csv", trades)
        write_table(self.folder / "quotes.csv", ((symbol(n), n, n * 10) for n in range(1000)))
        # The hot key's second owner comes in a later tick, if there are several.
        write_table(self.folder / "owners.csv", ((7 if n in (7, 90_000) else n + 8, n) for n in range(100_000)))

    def results(self, *options, path="{}.jsonl"):
        done = self.run_to_end(self.program, *(f"--out={name}={path.format(name)}" for name in OUTPUTS), *options)
        files = {name: sorted(self.folder.glob(path.format(name).replace("{rank}", "?"))) for name in OUTPUTS}
        return {name: [file.read_text().splitlines() for file in files[name]] for name in OUTPUTS}, done.stderr

    def require_same_items(self, got, want):
        for name in OUTPUTS:
            self.assertTrue(sorted(sum(got[0][name], [])) == sorted(want[0][name][0]), name)
        self.assertEqual(got[1], want[1])

    def test_each_rank_has_a_share(self):
        alone = self.results()
        self.assertTrue(all(len(alone[0][name][0]) > 90 for name in OUTPUTS))
        self.assertIn("late", alone[1])
        self.require_same_items(self.results("--threads=2"), alone)
        if not shutil.which("mpirun"):
            return
        shared = self.results("--ranks=3", path="{}-{{rank}}.jsonl")
        self.require_same_items(shared, alone)
        for name in ("late", "quoted", "owned"):
            sizes = list(map(len, shared[0][name]))
            self.assertLess(max(sizes), 0.8 * sum(sizes), name)  # The hot key has over 0.9.

    def test_a_resumed_run_keeps_the_order_of_items(self):
        ticks = ["--batch=40000", "--threads=2"]
        whole = self.results(*ticks)
        self.require_same_items(whole, self.results("--batch=40000", path="alone-{}.jsonl"))
        for stop in (["--max-ticks=2"], []):
            resumed = self.results(*ticks, "--state=state", *stop, path="resumed-{}.jsonl")
        for name in OUTPUTS:
            self.assertTrue(resumed[0][name] == whole[0][name], name)

    @unittest.skipUnless(shutil.which("mpirun"), "Open MPI is missing")
    def test_a_busy_worker_gets_a_scattered_keys_partners_before_its_rows(self):
        program = [*self.built(PAIRS), "--in=keys=keys.csv", "--in=rows=rows.csv"]
        for name in ("keys", "rows"):
            write_table(self.folder / f"{name}.csv", ((key, key) for key in range(100)))
        self.run_to_end(program, "--ranks=2", "--out=pairs={rank}.jsonl")
        first, second = ([int(line) // 2 for line in self.read(f"{rank}.jsonl").split()] for rank in range(2))

        # The first worker's keys make many pairs, so it trades while it is still taking earlier rows.
        hot, busy = second[0], first[:20]
        keys = [(hot, 0), *((key, n) for key in busy for n in range(60)), *((key, 0) for key in range(1000, 3000))]
        rows = [100 + n % 800 for n in range(100_000)] + [hot if n % 10 else busy[n // 10 % 20] for n in range(200_000)]
        write_table(self.folder / "keys.csv", keys)
        write_table(self.folder / "rows.csv", ((key, n % 9) for n, key in enumerate(rows)))
        for workers in ("--threads=2", "--ranks=2"):
            self.run_to_end(program, workers, "--out=pairs=all.jsonl")
            self.assertEqual(self.read("all.jsonl").count("\n"), 180_000 + 20_000 * 60, workers)

    def test_sharing_is_left_out_where_it_cannot_pay(self):
        def routes(program):
            path = self.write("explained.hf", "input a: (i64, i64); input b: (i64, i64); output o;\n" + program)
            report = json.loads(
                subprocess.check_output([HFC, "explain", path, "--format=json"], stderr=subprocess.DEVNULL)
            )
            return [(row["line"], row["route"]) for row in report["exchanges"]]

        chain = """j = join_multiset::<'static>(); a -> [0]j; b -> [1]j;
            j -> map(|(k, (x, y))| (k, {})) -> unique::<'static>() -> o;"""
        by_key = """j = join_multiset::<'static>(); a -> [0]j; b -> [1]j;
            j -> map(|(k, (x, y))| (k, {})) -> fold_keyed(|| 0, |n, x| n ^ x) -> o;"""
        self.assertIn((2, "a hot key's rows, by value"), routes(chain.format("x")))
        self.assertIn((3, "rows, by column 0, if a key is hot"), routes(by_key.format("x * y")))
        self.assertNotIn((2, "a hot key's pairs, to all"), routes(by_key.format("x")))

        cycle = """seen = union() -> unique(); b -> persist() -> map(|(n, _)| n) -> seen; seen -> o;
            j = join(); seen -> map(|n| (n, ())) -> [0]j; a -> persist() -> [1]j; j -> map(|(_, (_, n))| {}) -> seen;"""
        self.assertIn((3, "a hot key's pairs, to all"), routes(cycle.format("n % 1000")))
        self.assertNotIn((3, "a hot key's rows, by value"), routes(cycle.format("n % 1000")))
        self.assertNotIn((3, "a hot key's pairs, to all"), routes(cycle.format("n")))

        window = "{} -> tumbling(1s, 0s, |t| Timestamp::from_millis(t), |_| count()) -> sort() -> o;"
        self.assertIn((2, "partial results and the watermark, by column 0, in order"), routes(window.format("a")))
        self.assertIn((2, "rows and the watermark, by column 0"), routes(window.format("a -> sort()")))


if __name__ == "__main__":
    unittest.main()
