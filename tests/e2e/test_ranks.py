"""A program on several ranks of Open MPI: what only separate processes can get wrong."""

import itertools
import os
import shutil
import signal
import subprocess
import sys
import unittest
from pathlib import Path

from running import HFC, ROOT, SLOW, RunningTest

PROGRAM = """
input edges: (i64, i64);
input roots: i64;
param refused: i64 = -1;
output reached; output degrees;

links = edges -> assert(|(a, _)| a != refused);
links -> [1]step;
roots -> seen;
seen = union() -> unique::<'static>();
seen -> map(|n| (n, ())) -> [0]step;
step = join::<'static>() -> map(|(_, (_, to))| to) -> seen;
seen -> reached;
links -> aggregate_keyed::<'static>(|to| (count(), max(to))) -> changes() -> degrees;
"""
PATHS = """
.decl edge(a: number, b: number) .input edge
.decl path(a: number, b: number) .output path
path(a, b) :- edge(a, b).
path(a, c) :- path(a, b), edge(b, c).
"""
EDGES = 60_000
INPUTS = ["--in", "edges=edges.csv", "--in", "roots=roots.csv"]
MPIRUN = ["mpirun", "--oversubscribe", "--allow-run-as-root"]


def children(pid):
    return [int(word) for path in Path(f"/proc/{pid}/task").glob("*/children") for word in path.read_text().split()]


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0] != "Z"
    except OSError:
        return False


@unittest.skipUnless(shutil.which("mpirun"), "Open MPI is missing")
class RanksTest(RunningTest):
    @classmethod
    def setUpClass(cls):
        cls.program = cls.built_for_all(PROGRAM)

    def setUp(self):
        super().setUp()
        self.write("edges.csv", "".join(f"{n * 7919 % 20_011},{n * 104_729 % 19_997}\n" for n in range(EDGES)))
        self.write("roots.csv", "1\n2\n3\n")

    def lines(self, pattern):
        return sorted(line for path in self.folder.glob(pattern) for line in path.read_text().splitlines())

    def outputs(self, prefix):
        return ["--out", f"reached={prefix}reached.jsonl", "--out", f"degrees={prefix}degrees.jsonl"]

    def test_under_mpirun_and_with_a_file_for_each_rank(self):
        self.run_to_end(self.program, *INPUTS, *self.outputs("want-"))
        self.run_to_end([*MPIRUN, "-n", "3", *self.program], "--mpi", *INPUTS, *self.outputs("rank{rank}-"))
        for name in ("reached", "degrees"):
            self.assertTrue(self.lines(f"rank?-{name}.jsonl") == self.lines(f"want-{name}.jsonl"), name)
            self.assertTrue(all(self.read(f"rank{rank}-{name}.jsonl") for rank in range(3)), name)

    def test_live_input_is_answered_before_it_ends(self):
        options = ["--in", "edges=-", "--in", "roots=roots.csv", "--out", "degrees=degrees.jsonl"]
        run = self.start(self.program, *options, "--ranks", 2)
        self.assertEqual(sorted(self.line(run.stdout) for _ in range(3)), ["1", "2", "3"])
        run.stdin.write(b"[3, 40]\n")
        self.assertEqual(self.line(run.stdout), "40")
        run.stdin.close()
        self.assertEqual(run.wait(self.patience), 0)

    def test_a_signal_reaches_the_ranks(self):
        options = ["--in", "edges=-", "--in", "roots=roots.csv", "--out", "degrees=degrees.jsonl"]
        run = self.start(self.program, *options, "--ranks", 2)
        self.line(run.stdout)
        [mpirun] = children(run.pid)
        ranks = children(mpirun)
        run.terminate()
        run.wait(self.patience)
        self.assertEqual(len(ranks), 2)
        self.until(lambda: not any(map(is_running, ranks)))

    def test_a_killed_rank_costs_no_item_and_repeats_none(self):
        options = [*INPUTS, "--batch", 50]
        self.run_to_end(self.program, *options, *self.outputs("want-"))
        options += ["--state", "state", "--checkpoint-every", 40, *self.outputs("")]
        written = self.folder / "degrees.jsonl"
        for ranks, victim in ((3, 2), (2, 0)):
            size = written.stat().st_size if written.exists() else 0
            run = self.start(self.program, *options, "--ranks", ranks)
            self.until(lambda size=size: written.exists() and written.stat().st_size > size + 300_000)
            [mpirun] = children(run.pid)
            os.kill(children(mpirun)[victim], signal.SIGKILL)
            self.assertEqual(run.wait(self.patience), 128 + signal.SIGKILL)
            self.assertIn("a rank was ended by signal 9", self.line(run.stderr))
        self.run_to_end(self.program, *options)
        for name in ("reached", "degrees"):
            self.assertTrue(self.lines(f"{name}.jsonl") == self.lines(f"want-{name}.jsonl"), name)

    def test_files_of_ranks_resume_on_as_many(self):
        options = [*INPUTS, "--batch", 10_000]
        self.run_to_end(self.program, *options, *self.outputs("want-"))
        options += ["--state", "state", *self.outputs("rank{rank}-")]
        self.run_to_end(self.program, *options, "--ranks", 2, "--max-ticks", 3)
        self.assertIn("of 2 ranks", self.run_to_end(self.program, *options, "--ranks", 3, status=1).stderr)
        self.run_to_end(self.program, *options, "--ranks", 2)
        self.assertTrue(self.lines("rank?-degrees.jsonl") == self.lines("want-degrees.jsonl"))

    def test_an_error_is_told_once(self):
        missing = ["--in", "edges=lost.csv", "--in", "roots=roots.csv"]
        for options, status in ((["--param", "refused=17", *INPUTS], 1), (missing, 1), (["-x"], 2)):
            want = self.run_to_end(self.program, *options, status=status).stderr
            self.assertEqual(self.run_to_end(self.program, *options, "--ranks", 3, status=status).stderr, want)

    def test_hfc_starts_them(self):
        query = [HFC, "query", 'from "roots.csv" select count()', "--header", "no", "--format", "csv", "--ranks", "2"]
        self.assertEqual(self.run_to_end(query).stdout.split()[-1], "3")
        self.assertIn("compiled", self.run_to_end("output o; source_iter([1]) -> o;", "--ranks", 2, status=2).stderr)

    def test_rules_are_shared_if_built_for_ranks(self):
        self.write("paths.dl", PATHS)
        self.write("edge.facts", "".join(f"{n}\t{n + 1}\n" for n in range(40)))
        self.run_to_end([HFC, "build", "paths.dl"])
        for program, sharing in ((["./paths"], 1), ([HFC, "run", "paths.dl"], 2)):
            done = self.run_to_end(program, "-F", ".", "--ranks", 2, "--out", "path_file=path{rank}.csv")
            self.assertEqual("--for-ranks" in done.stderr, sharing == 1)
            self.assertEqual(len(set(self.lines("path?.csv"))), 40 * 41 // 2)
            self.assertEqual(sum(bool(self.read(f"path{rank}.csv")) for rank in range(2)), sharing)

    def test_random_programs(self):
        generator = Path(HFC).parents[1] / "tests/random/random_programs"
        for profile in (
            ("core", "lattice", "signed", "analytics", "timeline", "relational", "skewed") if SLOW else ("signed",)
        ):
            words = [generator, "--profile", profile, "--count", "1", "--print", "--seed"]
            cases = (subprocess.check_output([*words, str(seed)], text=True) for seed in itertools.count())
            fitting = (case for case in cases if "stopped before its end" not in case and "println!" not in case)
            for number, case in enumerate(itertools.islice(fitting, 20 if SLOW else 2)):
                self.write(f"{profile}{number}.hf", case.rsplit("\n", 2)[0] + "\n")
        subprocess.run([sys.executable, ROOT / "tests/cases/run", HFC, "--modes", "ranks", self.folder], check=True)


if __name__ == "__main__":
    unittest.main()
