"""Tables, views and queries from outside: hfc query, hfc repl, the modes of a view, and answers beside DuckDB's."""

import fcntl
import json
import os
import pty
import re
import select
import shutil
import struct
import subprocess
import sys
import termios
import unittest
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent))
sys.path.insert(0, str(Path(__file__).parents[1] / "bench/tpch"))
import random_queries
import tpch
from running import HFC, PATIENCE, SLOW, RunningTest

SALES = "shop,amount\nnorth,5\nsouth,7\nnorth,1\n"
TOTALS = "table sales(shop: String, amount: i64); view totals = from sales select sum(amount) by shop sort by amount;"


class QueryTest(RunningTest):
    def query(self, text, *options, **how):
        """With no C++ compiler to be had."""
        return self.run_to_end(["env", "CXX=false", HFC, "query", text], *options, **how)

    def csv(self, text, *options, **how):
        return self.query(text, "--format=csv", *options, **how).stdout.splitlines()[1:]


class Command(QueryTest):
    def test_items_then_a_query_on_a_file(self):
        self.write("2024 sales.csv", SALES)
        text = 'const LEAST = 2; from "2024 sales.csv" where amount >= LEAST select w = wavg(amount, 2) // mean'
        self.assertEqual(self.csv(text), ["6"])

    def test_a_join_is_planned_and_not_run_as_written(self):
        self.write("n.csv", "n\n" + "".join(f"{n}\n" for n in range(20_000)))
        text = 'from "n.csv" as a join "n.csv" as b join "n.csv" as c where a.n == b.n && b.n + 1 == c.n select count()'
        self.assertEqual(self.csv(text), ["19999"])

    def test_too_much_work_for_the_interpreter_is_built_and_nothing_is_said_twice(self):
        self.write("n.csv", "n\n" + "".join(f"{n}\n" for n in range(3000)))
        text = """source_iter([1]) -> for_each(|_| println!("once"));
            from "n.csv" as a join "n.csv" as b where (a.n ^ b.n) % 2 == 0 select count()"""
        self.assertIn("cannot compile", self.query(text, status=1).stderr)
        done = self.run_to_end([HFC, "query", text, "--format=csv"])
        self.assertEqual(sorted(done.stdout.split()), ["4500000", "count", "once"])

    def test_text_without_a_query_is_refused(self):
        self.assertIn("must end with a query", self.query("const A = 1;", status=2).stderr)

    def test_a_pipe_that_stays_open_keeps_the_rows_that_gave_its_types(self):
        process = self.start([HFC, "query", 'from "-" select sum(amount)', "--emit=changes", "--interpret"])
        process.stdin.write(b"shop,amount\nnorth,5\nsou")
        self.assertEqual(json.loads(self.line(process.stdout)), {"amount": 5, "_diff": 1})
        rest, _ = process.communicate(b"th,7\n", timeout=PATIENCE)
        self.assertEqual(json.loads(rest.splitlines()[-1]), {"amount": 12, "_diff": 1})

    def test_changes_can_be_piped_into_a_table_with_deletions(self):
        changes = self.run_to_end(TOTALS, "--batch=1", "--emit=changes", "--format=csv", stdin=SALES).stdout
        text = "#[deletions] table t(shop: String, amount: i64); from t sort by shop"
        self.assertEqual(self.csv(text, "--interpret", stdin=changes), ["north,6", "south,7"])
        refusal = self.run_to_end(TOTALS, stdin=changes, status=1).stderr
        self.assertIn("#[deletions]", refusal)

    def test_a_saved_schema_outlasts_the_file(self):
        program = 'table t = "t.csv"; #[emit(changes)] view v = from t select sum(n);'
        self.write("t.csv", "n\n1\n")
        self.run_to_end(program, "--state=state", "--follow=t", "--max-ticks=1")
        self.write("t.csv", "n\n1\nmany\n")
        self.assertIn("not a valid i64", self.run_to_end(program, "--state=state", "--follow=t", status=1).stderr)

    def test_a_built_program_has_every_mode(self):
        program = [*self.built(TOTALS), "--batch=2", "--format=csv"]
        for mode, rows in {
            "final": ["north,6", "south,7"],
            "changes": ["north,5,1", "south,7,1", "north,5,-1", "north,6,1"],
            "full": ["north,5", "south,7", "north,6", "south,7"],
        }.items():
            self.assertEqual(self.run_to_end(program, f"--emit={mode}", stdin=SALES).stdout.split()[1:], rows)
        watched = self.run_to_end(program, "--watch", "--out=totals=out.csv", stdin=SALES).stdout
        self.assertEqual(watched.split()[-4:], ["north", "6", "south", "7"])
        self.assertEqual(self.read("out.csv"), "shop,amount\nnorth,6\nsouth,7\n")


class Reading(QueryTest):
    def read_as(self, kind, cells, *options, status=0):
        self.write("t.csv", "x;y\n" + "".join(f"{cell};0\n" for cell in cells))
        done = self.query(f"table t(x: {kind}); from t", "--in=t=t.csv", "--format=csv", *options, status=status)
        return done.stderr if status else done.stdout.split()[1:]

    def test_decimals(self):
        cells = ["1.50", "7", "-0.05", "1,234.5", "(12)", "2.500", "1e2", "9999999.99", "12345.67"] * 3
        clean = ["1.50", "7.00", "-0.05", "1234.50", "-12.00", "2.50", "100.00", "9999999.99", "12345.67"] * 3
        for kind in "Decimal<9, 2>", "Decimal<30, 2>":
            self.assertCountEqual(self.read_as(kind, cells), clean)
            self.assertEqual(self.read_as(kind, ["1.234,5"]), ["1234.50"])
            self.assertIn("more places", self.read_as(kind, ["1.50", "1.505"], status=1))
        self.assertIn("out of range", self.read_as("Decimal<9, 2>", ["1.50", "10000000.00"], status=1))

    def test_dates(self):
        days = [f"{y:04}-{m:02}-{d:02}" for y in (1, 1900, 2000, 2023, 9999) for m in range(1, 13) for d in (1, 28)]
        self.assertCountEqual(self.read_as("Date", days), days)
        spellings = ["2024-02-29", "29.02.2024", "Feb 29, 2024", "20240229", "2024-02-29 00:00:00"]
        self.assertEqual(self.read_as("Date", spellings), ["2024-02-29"] * 5)
        for bad in "2023-02-29", "2024-13-01", "0000-01-01", "2024-02-29 10:00":
            self.assertIn(f'"{bad}" is', self.read_as("Date", ["2024-01-01", bad], status=1))

    def test_zones_and_open_ends(self):
        zone = "--zone=Europe/Paris"
        times = self.read_as("Timestamp", ["2024-07-01 12:00:00", "2024-07-01T12:00:00Z"], zone)
        self.assertCountEqual(times, ["2024-07-01T10:00:00Z", "2024-07-01T12:00:00Z"])
        self.assertIn("never happened", self.read_as("Timestamp", ["2024-03-31 02:30:00"], zone, status=1))
        self.assertIn("twice", self.read_as("Timestamp", ["2024-10-27 02:30:00"], zone, status=1))
        self.assertIn("no time zone", self.read_as("Timestamp", [], "--zone=../zone", status=2))
        ends = self.read_as("Timestamp", ["infinity", "9999-12-31", "-infinity", "0001-01-01 00:00:00"])
        self.assertEqual(sorted(end[:4] for end in ends), ["1677", "1677", "2262", "2262"])

    def test_json_files_of_every_layout(self):
        rows = [{"n": n, "text": 'a "]}, b'} for n in range(20_000)]
        for text in json.dumps(rows), json.dumps(rows, indent=1), "\n".join(json.dumps(r, indent=1) for r in rows):
            self.write("t.json", text)
            self.assertEqual(self.csv('from "t.json" select count(), max(n)'), ["20000,19999"])
        self.write("t.json", "[1, 2]")
        for kind, count in ("(i64, i64)", "1"), ("i64", "2"):
            self.assertEqual(self.csv(f"table t: {kind}; from t select count()", "--in=t=t.json"), [count])
        for text, cause in ('[\n{"n": 1}', "never closed"), ('[\n{"n": 1}\n{"n": 2}]', "t.json:3:1"):
            self.write("t.json", text)
            self.assertIn(cause, self.query("table t(n: i64); from t", "--in=t=t.json", status=1).stderr)

    def test_inferred_types(self):
        self.write(
            "t.jsonl", '{"a": "2024-01-01", "b": -1, "c": 1}\n{"a": "2024-01-02", "b": 18446744073709551615, "c": "x"}'
        )
        self.write("t.csv", "a,b,c\n2024-01-01,-1,2024-01-01\n2024-01-02,18446744073709551615,2024-01-01 00:00\n")
        for name, last in ("t.jsonl", "Json"), ("t.csv", "Timestamp"):
            types = re.findall(r": (.*),", self.run_to_end([HFC, "infer", name]).stdout)
            self.assertEqual(types, ["Date", "Decimal<38, 0>", last])


class OnATerminal(RunningTest):
    def open(self, *words):
        self.terminal, theirs = pty.openpty()
        self.addCleanup(os.close, self.terminal)
        fcntl.ioctl(theirs, termios.TIOCSWINSZ, struct.pack("4H", 12, 100, 0, 0))
        environment = os.environ | {"HOME": str(self.folder), "TERM": "xterm", "NO_COLOR": "1"}
        streams = {"stdin": theirs, "stdout": theirs, "stderr": theirs}
        self.process = subprocess.Popen(["setsid", "--ctty", HFC, *words], cwd=self.folder, env=environment, **streams)
        os.close(theirs)
        self.enterContext(self.process)
        self.addCleanup(self.process.kill)

    def expect(self, pattern, typed=""):
        os.write(self.terminal, typed.encode())
        shown = b""
        while not re.search(pattern, shown.decode(errors="replace"), re.S):
            self.assertTrue(select.select([self.terminal], [], [], PATIENCE)[0], f"no {pattern} in {shown}")
            shown += os.read(self.terminal, 1 << 16)
        return shown.decode()

    def test_watch_draws_in_place_until_no_row_is_left(self):
        rows = self.write("t.csv", "n,_diff\n2,1\n1,1\n")
        self.open("query", '#[deletions] table t = "t.csv"; from t sort by n', "--follow=t", "--watch", "--interpret")
        self.expect(r"n\s+-\s+1\s+2\r\n")
        with rows.open("a") as file:
            file.write("1,-1\n2,-1\n")
        self.expect(r"\x1b\[4A\x1b\[Jn\r\n-\r\n$")

    def test_repl(self):
        self.write("sales.csv", "shop,amount\n" + "".join(f"{'n' * 200},{n}\n" for n in range(30)))
        self.open("repl")
        self.expect("hf> ")
        self.expect(r"\nhf> ", 'table sales = "sales.csv"\n')
        self.expect(r"no column `amont`.*hf> ", "from sales select amont\n")
        self.expect("unt", "from sales select sum(amo\t")
        self.expect(r"435.*hf> ", ")\n")
        self.assertLess(max(map(len, self.expect(r"n….*23 more rows.*hf> ", "from sales\n").splitlines())), 101)
        self.expect(r"\nhf> ", 'fn spin() { eprintln!("{}", 6 * 7); loop {} }\n')
        self.expect("42", "spin()\n")
        self.expect("hf> ", "\x03")
        self.expect("half typed", "half typed")
        self.expect(r"\nhf> ", "\x03")
        self.expect(r"store .*hf> ", ":plan from sales select count()\n")
        self.expect(r"result.*consistent.*hf> ", ":explain\n")
        self.expect(r"result.*consistent.*hf> ", "\x1b[A\n")
        self.expect(r"\nhf> ", ":save saved.hf\n")
        # The prompt shows just before keys are taken one by one. Until then the terminal keeps Ctrl-D to itself.
        self.until(lambda: not termios.tcgetattr(self.terminal)[3] & termios.ICANON)
        os.write(self.terminal, b"\x04")
        self.assertEqual(self.process.wait(PATIENCE), 0)
        self.assertEqual(len(self.run_to_end([HFC, "run", "saved.hf", "--interpret"]).stdout.splitlines()), 30)
        self.assertIn("explain", self.read(".hfc_history"))


@unittest.skipUnless(shutil.which("duckdb"), "duckdb is not on PATH")
class BesideDuckDb(RunningTest):
    def test_random_queries(self):
        for seed, count, compiled in (0, 25, False), (1, 25, False), (2, 25 if SLOW else 4, True):
            reports, with_rows = random_queries.trial(HFC, seed, count, compiled)
            self.assertEqual(reports, [])
            self.assertGreaterEqual(with_rows, count / 2)

    def test_tpch(self):
        subprocess.run([Path(HFC).parents[1] / "tests/bench/tpch_generate", self.folder, "0.002"], check=True)
        with_rows = 0
        for query in tpch.SQL:
            with self.subTest(query):
                command = tpch.hf_command(HFC, query, self.folder)
                if not SLOW:  # Its plan is then interpreted.
                    command[1:3] = (
                        "query",
                        Path(command[2]).read_text().replace("schema.hf", str(tpch.EXAMPLES / "schema.hf")),
                    )
                ours = tpch.measure(command).rows
                theirs = tpch.measure(tpch.duckdb_command(query, self.folder)).rows
                self.assertTrue(tpch.same_rows(ours, theirs), f"{ours[:3]}\n{theirs[:3]}")
                with_rows += bool(theirs)
        self.assertGreaterEqual(with_rows, 18)

    def test_tpch_is_incremental_under_deletions(self):
        self.write("schema.hf", (tpch.EXAMPLES / "schema.hf").read_text().replace("\ntable", "\n#[deletions] table"))
        for query in tpch.SQL:
            program = shutil.copy(tpch.EXAMPLES / f"q{query}.hf", self.folder)
            explained = self.run_to_end([HFC, "explain", program, "--emit=changes", "--format=json"]).stdout
            self.assertEqual(json.loads(explained)["replays"], [], query)
