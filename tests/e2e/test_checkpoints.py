"""--state: a run that is stopped or killed ends with the files of one that never was."""

import gzip
import random
import shutil
import sys
import time
import unittest
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent))
from running import ECHO, HFC, PATIENCE, ROOT, RunningTest, numbers

KEPT = ROOT / "tests/checkpoints/version-1"
SUMS = """struct Sum { key: i64, sum: i64 }
    param modulus: i64 = 7;
    #[ordered] input xs: i64;
    #[allow(inconsistent)] output sums;
    output total;
    xs -> map(|x| (x % modulus, x)) -> fold_keyed::<'static>(|| 0, |a, x| a + x) -> unpersist() -> sort()
       -> map(|(key, sum)| Sum { key, sum }) -> sums;
    xs -> fold::<'static>(|| 0, |a, x| a + x) -> seal() -> total;"""
FILES = [
    "--in",
    "xs=xs.csv",
    "--out",
    "sums=sums.csv",
    "--out",
    "total=total.jsonl.gz",
    "--rejects",
    "bad.jsonl",
    "--batch",
    5,
]
STATE = [*FILES, "--state", "state", "--checkpoint-every", 3]


class Checkpoints(RunningTest):
    def results(self):
        return (
            self.read("sums.csv"),
            gzip.decompress((self.folder / "total.jsonl.gz").read_bytes()),
            self.read("bad.jsonl"),
        )

    def undisturbed(self, program, rows):
        self.write("xs.csv", numbers("bad" if n % 17 == 16 else n for n in range(rows)))
        self.run_to_end(program, *FILES)
        results = self.results()
        for name in ("sums.csv", "total.jsonl.gz", "bad.jsonl"):
            (self.folder / name).unlink()
        return results

    def snapshot(self):
        return {path: path.read_bytes() for path in self.folder.rglob("*") if path.is_file() and path.suffix != ".hf"}

    def checkpoints(self):
        return sorted(self.folder.glob("state/checkpoint-*"))

    def assert_refused(self, cause, program=SUMS, *options):
        before = self.snapshot()
        self.assertIn(cause, self.run_to_end(program, *STATE, *options, status=1).stderr)
        self.assertEqual(self.snapshot(), before)

    def test_a_hundred_kills_leave_no_trace(self):
        program, rng, kills = self.built(SUMS), random.Random(1), 0
        want = self.undisturbed(program, 3000)
        while kills < 100:
            shutil.rmtree(self.folder / "state", ignore_errors=True)
            while kills < 100:
                before = self.checkpoints()
                process = self.start(program, *STATE)
                if rng.random() < 0.7:
                    self.until(lambda p=process, b=before: self.checkpoints() != b or p.poll() is not None)
                time.sleep(rng.random() * 0.004)
                process.kill()
                process.communicate()
                if process.returncode != -9:
                    break
                kills += 1
            self.run_to_end(program, *STATE)
            self.assertEqual(self.results(), want)

    def test_a_finished_run_is_left_alone(self):
        want = self.undisturbed(SUMS, 60)
        self.run_to_end(SUMS, *STATE, "--max-ticks", 4)
        self.run_to_end("// With a comment.\n" + SUMS.replace(" -> ", "\n->"), *STATE)
        self.assertEqual(self.results(), want)
        before = self.snapshot()
        self.run_to_end(SUMS, *STATE)
        self.assertEqual(self.snapshot(), before)

    def test_damage_falls_back_or_is_refused(self):
        want = self.undisturbed(SUMS, 60)
        self.run_to_end(SUMS, *STATE, "--max-ticks", 7)
        older, newer = self.checkpoints()
        whole = older.read_bytes()
        newer.write_bytes(newer.read_bytes()[:-1])
        older.write_bytes(whole[:50] + bytes([whole[50] ^ 1]) + whole[51:])
        self.assert_refused("damaged")
        older.write_bytes(whole)
        self.assertIn("resuming from the one before", self.run_to_end(SUMS, *STATE).stderr)
        self.assertEqual(self.results(), want)

    def test_what_does_not_fit_is_refused_with_nothing_overwritten(self):
        self.undisturbed(SUMS, 60)
        self.run_to_end(SUMS, *STATE, "--max-ticks", 4)
        self.assert_refused("another program", SUMS.replace("a + x", "a - x"))
        self.assert_refused("--param modulus=3", SUMS, "--param", "modulus=3")
        self.write("sums.csv", "")
        self.assert_refused("shorter than at the checkpoint")
        self.write("xs.csv", self.read("xs.csv").replace("58", "85"))
        self.assert_refused("xs.csv, the input xs, has changed")

    def test_a_second_process_is_refused(self):
        first = self.start(ECHO, "--state", "state")
        first.stdin.write(b"1\n")
        self.line(first.stdout)
        self.assertIn("in use by another process", self.run_to_end(ECHO, "--state", "state", status=1).stderr)

    def test_results_forced_out_by_a_signal_are_taken_back(self):
        source = "input xs: i64; output seen; output total; xs -> seen; xs -> fold::<'static>(|| 0, |a, x| a + x) -> seal() -> total;"
        for row, total in (("1", "1\n"), ("2", "3\n")):
            with (self.folder / "log").open("a") as log:
                print(row, file=log)
            process = self.start(source, "--in", "xs=log", "--follow", "xs", "--out", "total=total", "--state", "state")
            self.assertEqual(self.line(process.stdout), row)
            process.terminate()
            self.assertEqual((process.wait(PATIENCE), self.read("total")), (0, total))

    def test_a_script_resumes_with_its_clock(self):
        source = "output t; source_interval(2s) -> map(|t| (t, random())) -> t;"
        self.write("ticks", "".join(f'{{"@now": {n}}}\n' for n in range(9)))
        for stop in (["--max-ticks", 3], []):
            self.run_to_end(source, "--ticks", "ticks", "--out", "t=t.csv", "--state", "state", *stop)
        self.assertEqual(self.read("t.csv"), self.run_to_end(source, "--ticks", "ticks", "--format", "csv").stdout)

    def test_the_kept_checkpoint_still_opens(self):
        shutil.copytree(KEPT, self.folder, dirs_exist_ok=True)
        files = ["--in", "rows=rows.csv", "--out", "log=log.jsonl"]
        self.patience = 600
        self.run_to_end([HFC, "run", "kept.hf"], *files, "--batch", 2, "--state", "state")
        self.assertEqual(self.read("log.jsonl"), self.read("expected.jsonl"))


if __name__ == "__main__":
    unittest.main()
