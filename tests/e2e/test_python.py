"""The module `hf`: from the build folder, with Polars, and as a wheel."""

import datetime
import os
import subprocess
import sys
import threading
import unittest
import zipfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent))
from running import HFC, ROOT, RunningTest

BUILD = Path(HFC).parents[1]
POLARS = BUILD / "polars/bin/python"
os.environ |= {"HF_HOME": str(BUILD), "PYTHONPATH": str(ROOT / "python")}
sys.path.insert(0, str(ROOT / "python"))
import hf  # noqa: E402

STOCK = """param least: i64 = 0;
#[key(id)] table moves(id: i64, day: Date, count: i64);
view stock = from moves where count >= least select share = 100 / sum(count) by day;"""
DAY = datetime.date(2024, 2, 29)


class Module(RunningTest):
    patience = 300

    def test_a_flow_follows_its_tables_and_can_be_saved(self):
        flow = hf.compile(STOCK, least=2)
        flow.insert("moves", [{"id": n, "day": DAY, "count": n} for n in (1, 2, 3)])
        flow.tick()
        first = flow.view("stock")
        flow.delete("moves", [{"id": 3}])
        flow.save(self.folder / "state")
        again = hf.compile(STOCK, least=2)
        again.load(self.folder / "state")
        again.tick()
        self.assertEqual([(row["share"], row["_diff"]) for row in again.changes("stock")], [(20, -1), (50, 1)])
        self.assertEqual((list(first), len(again.view("stock"))), ([{"day": "2024-02-29", "share": 20}], 1))
        with self.assertRaisesRegex(hf.Error, "param least"):
            hf.compile(STOCK).load(self.folder / "state")

    def test_errors_carry_the_diagnostic(self):
        with self.assertRaisesRegex(hf.CompileError, r":1:\d+: error: .*nowhere"):
            hf.compile("view v = from nowhere;")
        flow = hf.compile(STOCK)
        with self.assertRaisesRegex(hf.Error, "moves:2:.*many"):
            flow.insert("moves", [{"id": 1, "day": DAY, "count": 1}, {"id": 2, "day": DAY, "count": "many"}])
        with self.assertRaisesRegex(hf.Error, "the program has stock"):
            flow.view("stok")
        flow.insert("moves", [{"id": 3, "day": DAY, "count": 0}])
        for _ in range(2):
            with self.assertRaisesRegex(hf.Error, r":3:\d+: error: .*zero"):
                flow.tick()

    def test_other_threads_run_during_a_tick(self):
        flow = hf.compile(
            "output n; source_iter([0]) -> map(|x| { for i in 0..100_000_000 { x = (x + i) % 7919; } x }) -> n;"
        )
        ticking, turns = threading.Thread(target=flow.tick), 0
        ticking.start()
        while ticking.is_alive():
            ticking.join(0.001)
            turns += 1
        self.assertGreater(turns, 5)

    @unittest.skipUnless(POLARS.exists(), "needs Polars")
    def test_frames_go_in_and_come_out(self):
        done = self.run_to_end([POLARS, ROOT / "examples/frames.py"])
        self.assertEqual(
            done.stdout,
            "[('ACME', 13.0), ('BOLT', 5.0)]\n[('ACME', 14.0), ('BOLT', 5.0)]\n[('ACME', 400), ('BOLT', 10)]\n",
        )

    def test_the_wheel_runs_a_query_outside_the_checkout(self):
        environment = {k: v for k, v in os.environ.items() if k not in ("HF_HOME", "PYTHONPATH")} | {
            "HF_BUILD_DIR": str(BUILD)
        }
        build = ["/usr/bin/python3", "-m", "build", "--wheel", "--no-isolation", "--outdir", self.folder, ROOT]
        done = subprocess.run(build, cwd=self.folder, env=environment, capture_output=True, text=True)
        self.assertEqual(done.returncode, 0, done.stdout[-3000:] + done.stderr[-3000:])
        [wheel] = self.folder.glob("hf-*.whl")
        self.assertIn("hf/py.typed", zipfile.ZipFile(wheel).namelist())
        self.run_to_end(["/usr/bin/python3", "-m", "pip", "install", "--no-index", "--target", "installed", wheel])
        script = "import hf; print(list(hf.query('from t select total = sum(n)', t=[{'n': 1}, {'n': 2}])))"
        done = subprocess.run(
            ["/usr/bin/python3", "-c", script],
            cwd=self.folder / "installed",
            env=environment,
            capture_output=True,
            text=True,
        )
        self.assertEqual(done.stdout, "[{'total': 3}]\n", done.stderr)
