"""hfc explain and hfc simulate, as a user runs them."""

import json
import os
import re
import shlex
import subprocess
import tempfile
import unittest
from pathlib import Path

HFC = str(Path(os.environ["HFC"]).resolve())

RACE = """
input left: (i64, String);
input right: (i64, String);
output pairs;
left -> [0]j;
right -> [1]j;
j = join::<'tick, 'static>() -> pairs;
"""


class InFolder(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def hfc(self, *words):
        return subprocess.run(
            [HFC, *words], cwd=self.folder, capture_output=True, text=True, stdin=subprocess.DEVNULL, timeout=120
        )

    def on(self, source, command, *words):
        (self.folder / "my program.hf").write_text(source)
        return self.hfc(command, "my program.hf", *words)


class Explain(InFolder):
    def explain(self, source):
        return json.loads(self.on(source, "explain", "--format", "json").stdout)

    def test_a_race_is_located(self):
        report = self.explain(RACE)
        self.assertEqual([(o["name"], o["verdict"]) for o in report["outputs"]], [("pairs", "inconsistent")])
        self.assertIn("line 7", report["outputs"][0]["reason"])
        self.assertFalse(report["replicable"])
        self.assertEqual([e["line"] for e in report["edges"] if e["tainted"]], [7])
        self.assertEqual([p["associative"] for p in report["ports"]], [False, True])
        self.assertEqual([p["loses"].count("V") for p in report["ports"]], [1, 1])

    def test_replays_and_state(self):
        report = self.explain(RACE.replace("'tick", "'static"))
        self.assertTrue(report["replicable"])
        self.assertEqual([r["line"] for r in report["replays"]], [7])
        self.assertTrue(any("all " in (o["state"] or "") for o in report["operators"]))
        self.assertTrue(report["edges"][-1]["monotone"])

    def test_laws_of_ports(self):
        laws = {
            "map(|x| x)": [True, True, True],
            "fold(|| 0, |a, x| a + x)": [False, True, False],
            "fold::<'static>(|| 0, |a, x| a.max(x))": [True, True, True],
            "enumerate::<'static>()": [True, False, False],
            "unique::<'static>()": [True, True, True],
        }
        lines = [f"output o{i}; xs -> {op} -> o{i};" for i, op in enumerate(laws)]
        ports = self.explain("input xs: i64;\n" + "\n".join(lines))["ports"]
        self.assertEqual([[p["associative"], p["commutative"], p["idempotent"]] for p in ports], list(laws.values()))

    def test_pictures_show_verdicts(self):
        for form in ("dot", "mermaid"):
            picture = self.on(RACE, "dump", "--format", form).stdout
            self.assertIn("inconsistent", picture)
            self.assertIn("timing matters here", picture)


class Simulate(InFolder):
    def replay(self, printed):
        """The set of items that each printed command gives."""
        runs = [self.hfc(*shlex.split(line)) for line in re.findall(r"^  hfc (run .*)$", printed, re.MULTILINE)]
        self.assertEqual([run.returncode for run in runs], [0, 0], printed)
        return [{json.dumps(json.loads(line)["item"]) for line in run.stdout.splitlines()} for run in runs]

    def test_a_witness_is_small_and_replays(self):
        ticks = [{"left": [[i % 7, f"l{i}"]], "right": [[i % 5, f"r{i}"]]} for i in range(60)]
        (self.folder / "in.jsonl").write_text("".join(json.dumps(tick) + "\n" for tick in ticks))
        for given in ([], ["--ticks", "in.jsonl"]):
            done = self.on(RACE, "simulate", "--save", "found", *given)
            self.assertEqual(done.returncode, 1)
            first, second = self.replay(done.stdout)
            self.assertNotEqual(first, second)
            for path in (self.folder / "found").iterdir():
                lines = [json.loads(line) for line in path.read_text().splitlines()]
                self.assertLessEqual(len(lines), 2)
                self.assertEqual(sum(len(items) for line in lines for items in line.values()), 2)

    def test_the_clock_is_replayed(self):
        done = self.on("input xs: i64; output out; xs -> map(|x| (x, now())) -> out;", "simulate")
        first, second = self.replay(done.stdout)
        self.assertNotEqual(first, second)

    def test_params_are_set_and_replayed(self):
        source = "param k: i64 = 1; input xs: i64; output out;"
        source += "xs -> fold::<'static>(|| 0, |a, x| a * k + x) -> seal() -> out;"
        self.assertEqual(self.on(source, "simulate").returncode, 0)
        first, second = self.replay(self.on(source, "simulate", "--param", "k=10").stdout)
        self.assertNotEqual(first, second)
        self.assertEqual(self.on(source, "simulate", "--param", "k=ten").returncode, 2)

    def test_a_sound_program_leaves_no_files(self):
        done = self.on(RACE.replace("'tick", "'static"), "simulate")
        self.assertEqual(done.returncode, 0, done.stdout)
        self.assertEqual([path.name for path in self.folder.iterdir()], ["my program.hf"])

    def test_an_allowed_race_is_shown_but_no_fault(self):
        done = self.on(RACE.replace("output", "#[allow(inconsistent)] output"), "simulate")
        self.assertEqual((done.returncode, done.stderr), (0, ""))
        self.assertIn("differ", done.stdout)

    def test_rounding_is_no_difference(self):
        (self.folder / "in.jsonl").write_text('{"xs": [0.1, 0.2, 0.3, 0.7, 1e-3, 3.3]}\n')
        source = "input xs: f64; output out; xs -> fold::<'static>(|| 0.0, |a, x| a + x) -> seal() -> out;"
        self.assertEqual(self.on(source, "simulate", "--ticks", "in.jsonl").returncode, 0)

    def test_a_run_that_is_cut_off_breaks_no_promise(self):
        (self.folder / "in.jsonl").write_text('{"xs": [101, 0, 0, 0]}\n')
        source = """input xs: i64; output done; xs -> left; left = union();
            left -> filter(|n| n > 0) -> map(|n| n - 1) -> defer_tick() -> left;
            left -> filter(|n| n == 1) -> done;"""
        done = self.on(source, "simulate", "--ticks", "in.jsonl", "--runs", "20")
        self.assertEqual(done.returncode, 0, done.stdout)
        self.assertIn("cut off", done.stdout)

    def test_assumptions(self):
        sets = "map(|x| SetUnion::of(x)) -> lattice_merge::<'static>() -> #[assume(monotone)] "
        for pipeline, holds in {
            "#[assume(commutative)] fold::<'static>(|| 0, |a, x| (a + x.abs()) % 7)": True,
            "#[assume(commutative)] fold::<'static>(|| 0, |a, x| a * 2 + x)": False,
            "#[assume(associative)] reduce::<'static>(|a, b| (a + b) / 2)": False,
            "#[assume(idempotent)] reduce::<'static>(|a, b| a + b)": False,
            sets + "filter(|s| s.reveal().len() > 1)": True,
            sets + "filter(|s| s.reveal().len() == 1)": False,
        }.items():
            done = self.on(f"input xs: i64; output out; xs -> {pipeline} -> out;", "simulate")
            self.assertRegex(done.stdout, r"at line 1 held in" if holds else r"at line 1 is false: ", pipeline)
            self.assertEqual(done.returncode, 0 if holds else 1, pipeline)

    def test_bad_input(self):
        for text, cause in {
            "{}\n[1]\n": "in.jsonl:2: expected one tick",
            '{"lfet": []}': "no input `lfet`",
            '{"left": [["a", "b"]]}': "in.jsonl:1:",
            '{"left": ' + "[" * 100000: "nested",
        }.items():
            (self.folder / "in.jsonl").write_text(text)
            done = self.on(RACE, "simulate", "--ticks", "in.jsonl")
            self.assertEqual(done.returncode, 1)
            self.assertIn(cause, done.stderr)
        self.assertEqual(self.on(RACE, "simulate", "--runs", "many").returncode, 2)
        done = self.on("output out; source_iter([0]) -> map(|x| 1 / x) -> out;", "simulate")
        self.assertIn("every run failed", done.stderr)
