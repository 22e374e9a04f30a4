"""Runs that go on for long: --keep-open, --durable, --max-memory and `hfc state`."""

import gzip
import json
import random
import signal
import socket
import sys
import unittest
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent))
from running import ECHO, HFC, PATIENCE, RunningTest, numbers

BOTH = """input xs: i64; output ys; output total;
    xs -> ys;
    xs -> fold::<'static>(|| 0, |a, x| a + x) -> seal() -> total;"""
FILES = ["--out", "ys=ys.out", "--out", "total=total.out", "--state", "state"]


class KeepingOpen(RunningTest):
    def more(self, path, *options, program=BOTH, **how):
        """The rows that one more run takes."""
        before = self.read("ys.out") if (self.folder / "ys.out").exists() else ""
        self.said = self.run_to_end(program, "--in", f"xs={path}", *FILES, "--keep-open", *options, **how).stderr
        self.assertEqual(self.read("total.out"), "")
        return list(map(int, self.read("ys.out").removeprefix(before).split()))

    def append(self, name, content):
        with (self.folder / name).open("ab") as file:
            file.write(content if isinstance(content, bytes) else content.encode())

    def test_pipes_go_on_until_a_run_lets_them_end(self):
        self.assertEqual(self.more("-", stdin="1\n2\n"), [1, 2])
        self.assertEqual(self.more("-"), [])
        self.assertEqual((self.more("-", stdin="3\n"), self.said), ([3], ""))
        self.run_to_end(BOTH, *FILES, stdin="4\n")
        self.assertEqual(self.read("total.out"), "10\n")
        self.assertNotIn("--keep-open", self.run_to_end(BOTH, *FILES).stderr)
        self.assertIn("--keep-open", self.run_to_end(BOTH, *FILES, stdin="5\n").stderr)
        self.assertEqual(self.read("ys.out"), numbers(range(1, 5)))

    def test_a_finished_job_names_the_option_when_its_file_grows(self):
        self.write("a.csv", "1\n")
        self.run_to_end(BOTH, "--in", "xs=a.csv", *FILES)
        self.append("a.csv", "2\n")
        self.assertIn("--keep-open", self.run_to_end(BOTH, "--in", "xs=a.csv", *FILES, status=1).stderr)

    def test_files_may_come_grow_move_and_go(self):
        self.write("b.csv", "1\n2")
        self.write("c.csv.gz", gzip.compress(b"3\n"))
        self.assertEqual(self.more("*.csv*"), [1, 2, 3])
        self.write("a.csv", "4\n")
        self.append("b.csv", "\n5\n")
        self.append("c.csv.gz", gzip.compress(b"6\n"))
        self.assertEqual(self.more("*.csv*"), [4, 5, 6])
        self.assertEqual(self.more("./b.csv"), [])
        (self.folder / "a.csv").rename(self.folder / "z.csv")
        self.assertEqual(self.more("*.csv*"), [])
        (self.folder / "b.csv").unlink()
        self.write("d.csv", "4\n7")
        self.assertEqual(self.more("*.csv*"), [4, 7])
        for content, cause in {"4\n77\n": "was taken for a row", "5\n7": "has changed"}.items():
            self.write("d.csv", content)
            self.assertEqual(self.more("*.csv*", status=1), [])
            self.assertIn(cause, self.said)

    def test_each_row_is_taken_once_however_runs_are_cut(self):
        program, dice, written, taken = self.built(BOTH), random.Random(1), 0, []
        for _ in range(40):
            for _ in range(dice.randrange(1, 3)):
                count = dice.choice([0, 1, 5, 3000, 40_000])
                self.append(
                    f"{dice.randrange(4)}.csv", numbers(range(written, written + count)) + "bad\n" * (count > 1)
                )
                written += count
            options = dice.choice([[], ["--threads", 2], ["--batch", 700, "--max-ticks", dice.randrange(1, 40)]])
            taken += self.more("*.csv", "--rejects", "bad.jsonl", *options, program=program)
        taken += self.more("*.csv", "--rejects", "bad.jsonl", program=program)
        self.assertEqual(sorted(taken), list(range(written)))
        bad = sum(file.read_text().count("bad") for file in self.folder.glob("*.csv"))
        self.assertEqual(len(self.read("bad.jsonl").splitlines()), bad)

    def test_a_view_gives_its_changes(self):
        program = "table t(n: i64); view total = from t select total = sum(n);"
        runs = [self.run_to_end(program, "--state", "state", "--keep-open", stdin=f"n\n{n}\n").stdout for n in (2, 3)]
        changes = [list(json.loads(line).values()) for run in runs for line in run.splitlines()]
        self.assertEqual(changes, [[2, 1], [2, -1], [5, 1]])

    def test_mistaken_options(self):
        for options, cause in {
            ("--keep-open",): "needs --state",
            ("--durable", "--state", "s", "--ticks", "t"): "cannot go with --ticks",
            ("--durable", "--nodes", 2): "not a cluster",
            ("--max-memory", "lots"): "such as 512M",
            ("--max-memory", "512"): "the least is 16M",
        }.items():
            self.assertIn(cause, self.run_to_end(ECHO, *options, status=2).stderr)


class Durability(RunningTest):
    SUMS = """#[ordered] input xs: i64; #[allow(inconsistent)] output sums;
        xs -> scan::<'static>(|| 0, |sum, x| { *sum += 100 / x; sum }) -> sums;"""
    DURABLE = ("--state", "state", "--durable", "--checkpoint-every")

    def ask(self, process, rows):
        answers = []
        for row in rows:
            process.stdin.write(f"{row}\n".encode())
            answers.append(self.line(process.stdout))
        return answers

    def killed_after(self, rows, every=1000):
        process = self.start(self.SUMS, *self.DURABLE, every)
        self.ask(process, rows)
        process.kill()
        process.wait()

    def last_sum(self):
        return self.run_to_end(self.SUMS, *self.DURABLE, 1000, stdin="100\n").stdout.split()[-1]

    def test_no_voter_votes_twice(self):
        program = self.built("""input asks: (i64, i64); #[allow(inconsistent)] output answers;
            asks -> scan::<'static>(|| [], |voted, (client, voter)| {
                let first = !voted.contains(voter); voted.push(voter); (client, first) }) -> answers;""")
        options = ["--in", "asks=listen:0", "--out", "answers=listen:0", *self.DURABLE, 7]
        for voter in range(20):
            server = self.start(program, *options)
            port = int(self.line(server.stderr).rpartition(":")[2])
            with socket.create_connection(("127.0.0.1", port), PATIENCE) as client, client.makefile("rb") as answers:
                client.sendall(numbers(range(voter + 1)).encode())
                self.assertEqual([json.loads(answers.readline()) for _ in range(voter + 1)], [False] * voter + [True])
                server.send_signal(signal.SIGTERM if voter % 5 == 4 else signal.SIGKILL)
            server.wait(PATIENCE)
        self.assertLessEqual(len(list(self.folder.glob("state/journal-*"))), 2)

    def test_clocks_dice_and_rejects_are_repeated(self):
        program = """input xs: i64; #[allow(inconsistent)] output ys; ys_all = union() -> ys;
            xs -> map(|x| (x, now(), random())) -> ys_all;
            source_interval(3ms) -> map(|at| (-1, at, random())) -> ys_all;"""
        options = [
            "--in",
            "xs=xs.csv",
            "--out",
            "ys=ys.out",
            "--rejects",
            "bad.out",
            "--batch",
            1,
            *self.DURABLE,
            10**6,
        ]
        self.write("xs.csv", "1\nbad\n2\n3\n")
        seen = ""
        for _ in range(3):
            process = self.start(program, *options)
            self.until(lambda: (self.folder / "ys.out").exists() and len(self.read("ys.out")) > len(seen) + 500)  # noqa: B023
            process.kill()
            process.wait()
            self.assertTrue(self.read("ys.out").startswith(seen))
            seen = self.read("ys.out")
        self.assertEqual([row[0] for row in map(json.loads, seen.splitlines()) if row[0] > 0], [1, 2, 3])
        self.assertEqual(len(self.read("bad.out").splitlines()), 1)

    def test_a_tick_that_was_cut_anywhere_is_dropped(self):
        self.killed_after([1, 2])
        (journal,) = self.folder.glob("state/journal-*")
        whole, sums = journal.read_bytes(), set()
        for size in [*range(0, len(whole), 23), len(whole)]:
            for file in self.folder.glob("state/*"):
                file.unlink()
            journal.write_bytes(whole[:size])
            sums.add(self.last_sum())
        self.assertEqual(sums, {"1", "101", "151"})

    def test_the_journal_outlasts_a_damaged_checkpoint(self):
        self.killed_after([1] * 8, every=3)
        max(self.folder.glob("state/checkpoint-*")).write_bytes(b"torn")
        self.assertEqual(self.last_sum(), "801")

    def test_a_tick_that_failed_is_not_repeated(self):
        self.killed_after([1])
        self.assertIn("zero", self.run_to_end(self.SUMS, *self.DURABLE, 1000, stdin="0\n", status=1).stderr)
        self.assertEqual(self.last_sum(), "101")

    def test_a_journal_is_never_passed_over(self):
        self.killed_after([1])
        self.assertIn("go on with --durable", self.run_to_end(self.SUMS, "--state", "state", status=1).stderr)
        other = self.SUMS.replace("100", "200")
        self.assertIn("another program", self.run_to_end(other, *self.DURABLE, 5, status=1).stderr)
        self.assertEqual(self.last_sum(), "101")


class Memory(RunningTest):
    def test_the_limit_stops_a_run_that_can_go_on(self):
        program = self.built("""input xs: i64; output count;
            xs -> flat_map(|x| x * 100000..(x + 1) * 100000)
               -> unique::<'static>() -> fold::<'static>(|| 0, |n, _| n + 1) -> seal() -> count;""")
        self.write("xs.csv", numbers(range(60)))
        options = ["--in", "xs=xs.csv", "--batch", 1, "--state", "state", "--checkpoint-every", 5]
        said = self.run_to_end(program, *options, "--max-memory", "48MiB", status=1).stderr
        self.assertRegex(said, r"48.0 MiB of --max-memory.*\n.*program.hf:3:\d+: note: unique stores .* MiB")
        self.assertIn("store", self.run_to_end([HFC, "state", "state"]).stdout)
        self.assertEqual(self.run_to_end(program, *options, "--max-memory", "1.5g").stdout, "6000000\n")

    def test_it_stops_a_tick_that_would_never_end(self):
        source = "output all; n = union() -> unique(); source_iter([0]) -> n; n -> map(|x| x + 1) -> n; n -> all;"
        said = self.run_to_end(self.built(source), "--out", "all=/dev/null", "--max-memory", "32M", status=1).stderr
        self.assertIn("--max-memory", said)


class LookingAtState(RunningTest):
    PROGRAM = """enum Kind { Plain, Sized(i64, f64) }
        struct Row { name: String, kind: Kind, price: Decimal<9, 2>, tags: Map<String, (bool,)>, day: Option<Date> }
        input rows: Row; output all; rows -> persist() -> unique() -> seal() -> all;"""

    def test_stores_and_their_rows(self):
        row = {
            "name": 'a,"b"',
            "kind": {"Sized": [1, 0.5]},
            "price": 1.25,
            "tags": [["x", [True]]],
            "day": "2020-01-02",
        }
        options = ["--state", "state", "--keep-open", "--format", "rows=jsonl"]
        self.run_to_end(self.built(self.PROGRAM), *options, stdin=json.dumps(row) + "\n")
        state = [HFC, "state", "state"]
        listed = map(json.loads, self.run_to_end(state, "--format", "jsonl").stdout.splitlines())
        store = next(store for store in listed if "Decimal<9, 2>" in store["schema"] and store["rows"] == 1)
        self.assertEqual(json.loads(self.run_to_end(state, store["store"], "--format", "jsonl").stdout), {"item": row})
        self.assertIn('\n"a,""b""",', self.run_to_end(state, store["store"], "--format", "csv").stdout)
        self.assertIn("2020-01-02", self.run_to_end(state, store["store"]).stdout)
        self.assertIn("no store `other`", self.run_to_end(state, "other", status=1).stderr)
        self.assertIn("no whole checkpoint", self.run_to_end([HFC, "state", "nowhere"], status=1).stderr)


if __name__ == "__main__":
    unittest.main()
