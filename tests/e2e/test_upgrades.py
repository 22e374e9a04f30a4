"""--upgrade: a changed program goes on from the old one's state."""

import json
import os
import random
import sys
import time
from collections import Counter
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent))
from running import HFC, SLOW, RunningTest

MOVES = "#[deletions] table moves(part: String, count: i64, note: String);\n"
STOCK = MOVES + "view stock = from moves select count = sum(count) by part;\n"
ROWS = "part,count,note\nbolt,5,a\nnut,2,b\nbolt,-1,c\n"
STATE = ["--state", "state", "--keep-open"]


def added_up(lines):
    rows = Counter()
    for row in map(json.loads, lines.splitlines()):
        count = row.pop("_diff")
        rows[tuple(row.values())] += count
    return {row: count for row, count in rows.items() if count}


class Interpreted(RunningTest):
    patience = 120
    engine = ["--interpret"]

    def go(self, source, rows, *options, status=0):
        command = [HFC, "run", self.write("program.hf", source), *self.engine]
        return self.run_to_end(command, *STATE, *options, stdin=rows, status=status)

    def test_an_edited_view_gives_just_the_difference(self):
        self.go(STOCK, ROWS)
        edited = STOCK.replace("select", 'where note != "c" select')
        self.assertIn("--upgrade", self.go(edited, "", status=1).stderr)
        self.assertRegex(self.go(edited, "", "--upgrade", "--dry-run").stdout, r"kept +table moves(.|\n)*rebuilt")
        self.assertEqual(added_up(self.go(edited, "", "--upgrade").stdout), {("bolt", 4): -1, ("bolt", 5): 1})
        more = self.go(edited, "part,count,note,_diff\nnut,2,b,-1\n").stdout
        self.assertEqual(added_up(more), {("nut", 2): -1})
        listed = self.run_to_end([HFC, "state", "state", "moves", "--format", "csv"]).stdout
        self.assertCountEqual(listed.splitlines()[1:], ["bolt,5,a,1", "bolt,-1,c,1"])

    def test_a_followed_file_is_read_by_its_header_after_a_rotation_and_an_upgrade(self):
        self.write("moves.csv", "part,count,note,_diff\nbolt,5,a,1\n")
        follow = ["--in", "moves.csv", "--follow", "moves", "--max-ticks"]
        self.go(STOCK, "", *follow, 1)
        (self.folder / "moves.csv").rename(self.folder / "moves.csv.1")
        self.write("moves.csv", "bolt,2,b,1\n")
        edited = STOCK.replace("part: String, count: i64, note: String", "count: i64, part: String, n: Option<i64>")
        changes = self.go(edited, "", "--upgrade", *follow, 2).stdout
        self.assertEqual(added_up(changes), {("bolt", 5): -1, ("bolt", 7): 1})

    def test_other_state_is_kept_refused_carried_or_reset(self):
        def source(step):
            return f"#[ordered] input xs: i64; output ys; sums = xs -> scan::<'static>(|| 0, |s, x| {{ *s += {step}; s }}); sums -> ys;"

        self.assertEqual(self.go(source("x"), "1\n2\n").stdout, "1\n3\n")
        self.assertRegex(self.go(source("2 * x"), "", "--upgrade", status=1).stderr, r"program.hf:1:\d+: .*--carry")
        self.assertEqual(self.go(source("2 * x"), "5\n", "--upgrade", "--carry", "sums").stdout, "13\n")
        self.assertEqual(self.go(source("x"), "5\n", "--upgrade", "--reset", "sums").stdout, "5\n")


class Compiled(Interpreted):
    engine = []


class Tables(RunningTest):
    def go(self, source, rows, *options, status=0):
        return self.run_to_end(source, *STATE, *options, stdin=rows, status=status)

    def test_a_table_may_gain_lose_and_widen_fields(self):
        self.go("table t(a: i32, b: String); view v = from t select n = count();", "a,b\n1,x\n2,y\n")
        wider = "table t(c: Option<f64>, a: i64); view v = from t select n = count(); view w = from t;"
        self.go(wider, "", "--upgrade", "--out", "w=w.jsonl")
        self.assertEqual(added_up(self.read("w.jsonl")), {(None, 1): 1, (None, 2): 1})
        refused = self.go(wider.replace("a: i64", "a: String"), "", "--upgrade", "--out", "w=w.jsonl", status=1)
        self.assertIn("no longer fits", refused.stderr)

    def test_a_new_view_of_a_table_without_history_starts_empty(self):
        table = "#[no_history] table t(a: i64); view v = from t select n = count();"
        self.go(self.built(table), "a\n1\n")
        done = self.go(self.built(table + "view w = from t;"), "a\n2\n", "--upgrade", "--out", "w=w.jsonl")
        self.assertIn("starts empty", done.stderr)
        self.assertEqual((added_up(self.read("w.jsonl")), added_up(done.stdout)), ({(2,): 1}, {(1,): -1, (2,): 1}))

    def test_a_changed_param_is_a_changed_program(self):
        source = "param least: i64 = 0; table t(a: i64); view v = from t where a >= least;"
        self.go(source, "a\n1\n5\n")
        self.assertIn("--upgrade", self.go(source, "", "--param", "least=3", status=1).stderr)
        self.assertEqual(added_up(self.go(source, "", "--param", "least=3", "--upgrade").stdout), {(1,): -1})


TABLES = "#[deletions] table p(a: i64, b: i64); #[key(a)] table q(a: i64, c: i64);\n"
PATHS = """edge = from p select a, b;
    rule path(x, y) :- edge(x, y);
    rule path(x, z) :- path(x, y), edge(y, z);
    relation path(a: i64, b: i64);\n"""


def random_view(dice):
    source = dice.choice(
        ["p", "p", "path", "p join q on p.a == q.a", "p anti join q on p.b == q.a", "p left join q on p.b == q.c"]
    )
    table = source.split()[0]
    a, b = f"{table}.a", f"{table}.b"
    where = dice.choice(["", f"where {a} < {dice.randrange(9)}", f"where {a} != {b}"])
    select = dice.choice(
        [
            f"select x = {a}, y = {b} * {dice.randrange(3)}",
            f"select distinct x = {a} % 3, y = {b} % 2",
            f"select y = {dice.choice(['sum', 'max', 'count_distinct'])}({b}) by x = {a}",
            f"select x = {a}, y = {b} sort by y desc limit 4",
        ]
    )
    return f"from {source} {where} {select}"


class AtRandom(RunningTest):
    """Edits programs, kills their upgrades, and compares each view with a run from scratch."""

    patience = 120

    def trial(self, seed, engine):
        dice, name, rows = random.Random(seed), f"{seed}{len(engine)}", []
        views = {"u": random_view(dice), "v": random_view(dice)}
        (self.folder / name).mkdir()
        inputs = [f"--in={table}={name}/{table}*.csv" for table in "pq"]
        for version in range(3):
            views[dice.choice("uvw")] = random_view(dice)
            items = "".join(f"view {view} = {query};\n" for view, query in views.items())
            program = self.write(f"{name}/program.hf", TABLES + PATHS + items + "view all_of_q = from q;")
            gone = [rows.pop(dice.randrange(len(rows))) for _ in range(len(rows) // 3)]
            new = [f"{dice.randrange(9)},{dice.randrange(9)}" for _ in range(14)]
            rows += new
            changes = [f"{row},-1" for row in gone] + [f"{row},1" for row in new]
            self.write(f"{name}/p{version}.csv", "\n".join(["a,b,_diff", *changes, ""]))
            keyed = [f"{dice.randrange(9)},{dice.randrange(9)},{dice.choice([1, 1, -1])}" for _ in range(6)]
            self.write(f"{name}/q{version}.csv", "\n".join(["a,c,_diff", *keyed, ""]))
            outputs = [f"--out={view}={name}/{view}.jsonl" for view in views]
            command = [HFC, "run", program, *engine, *inputs, *outputs, "--state", f"{name}/state", "--keep-open"]
            command += ["--upgrade", "--batch", "2", "--checkpoint-every", "3"]
            self.run_to_end(command, "--dry-run", status=0 if version else 1)  # It is built by now.
            for _ in range(3):
                doomed = self.start(command)
                time.sleep(dice.random() * 0.15)
                doomed.kill()
                doomed.wait()
            self.run_to_end(command)
            fresh = [f"--out={view}={name}/{view}.fresh" for view in views]
            self.run_to_end([HFC, "run", program, "--interpret", "--emit", "changes", *inputs, *fresh])
            for view in views:
                got, want = (added_up(self.read(f"{name}/{view}.{kind}")) for kind in ("jsonl", "fresh"))
                self.assertEqual(got, want, f"seed {seed}, version {version}, view {view}:\n{items}")

    def test_views_equal_a_run_from_scratch(self):
        count = int(os.environ.get("HF_PROGRAMS", 40 if SLOW else 2))
        for seed in range(count):
            self.trial(seed, [])
        for seed in range(2 * count):
            self.trial(seed, ["--interpret"])
