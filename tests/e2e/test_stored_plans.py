"""State holds the plan that wrote it, and outlives edits, options and a better optimiser.

`-O0` stands for an earlier compiler: it plans the same source in another way.
"""

import ctypes
import os
import random
import re
import shutil
import struct
import subprocess
import unittest
from pathlib import Path
from unittest import mock

from running import HFC, ROOT, SLOW, RunningTest, numbers
from servers import LOOPBACK, start_etcd, start_nats

KEPT = ROOT / "tests/checkpoints/version-2"
NOTE = "note: using the plan stored with the state"

STREAMS = "#[ordered] input xs: i64; #[allow(inconsistent)] output sums; output counted;\n"
SUMS = "xs -> map(|x| (x % 3, x)) -> fold_keyed::<'static>(|| 0, |a, x| a + x) -> unpersist() -> sort() -> sums;\n"
COUNTED = "xs -> enumerate::<'static>() -> counted;\n"
FILES = ["--in", "xs=xs.csv", "--out", "sums=sums.csv", "--out", "counted=counted.csv"]
PARTED = STREAMS + f"part tally[2] {{ {SUMS} }}\n" + COUNTED

WORD_KINDS = [
    r" %\w+",
    r" \$\w+",
    r" &\w+",
    r"\bv\d+",
    r"(?<=[(\[ ])\d+(?=[,)\]])",
    r" (forever|tick|passing)\b",
    r"(?:(?<=forever )|(?<=: tick )|(?<=passing ))\w+",
    r" (distinct|split|combines|in_order|dealt|on_all_workers|seeded|keeps_rows|stays|wakes|phased|timed|ranked|Δ±)",
    r"(?<=reports )\w+|(?<=reducer )\w+",
    r" (blocks|rounds|opened)\b",
]

XXHASH = ctypes.CDLL("libxxhash.so.0")
XXHASH.XXH64.argtypes = [ctypes.c_char_p, ctypes.c_size_t, ctypes.c_uint64]
XXHASH.XXH64.restype = ctypes.c_uint64


class Checkpoint:
    """A checkpoint's file, whose header can be changed and given a new checksum."""

    def __init__(self, path):
        self.path = path
        content, at, texts = path.read_bytes(), 12, []
        for _ in range(3):
            [size] = struct.unpack_from("<I", content, at)
            texts.append(content[at + 4 : at + 4 + size].decode())
            at += 4 + size
        self.identity, self.source_digest, self.plan = texts
        self.start, self.layer = content[:12], content[at:-16]

    def write(self):
        texts = [text.encode() for text in (self.identity, self.source_digest, self.plan)]
        content = self.start + b"".join(struct.pack("<I", len(text)) + text for text in texts) + self.layer
        self.path.write_bytes(content + struct.pack("<QQ", len(content), XXHASH.XXH64(content, len(content), 0)))

    def age(self):
        """As if a compiler with other digests had written it."""
        digest = self.identity.removeprefix("interpreted ")
        self.identity, self.plan = (text.replace(digest, "0" * 16) for text in (self.identity, self.plan))


def altered(plan, dice):
    """With a line dropped or moved, or a word dropped or replaced by one of its kind."""
    lines = plan.splitlines(keepends=True)
    if dice.random() < 0.3:
        line = lines.pop(dice.choice([at for at, line in enumerate(lines) if line.startswith("  ")]))
        if dice.random() < 0.5:
            lines.insert(dice.randrange(len(lines)), line)
        return "".join(lines)
    kind = dice.choice(WORD_KINDS)
    words = list(re.finditer(kind, plan))
    word, other = dice.choice(words), dice.choice(words)
    return plan[: word.start()] + (other[0] if dice.random() < 0.8 else "") + plan[word.end() :]


class StoredPlans(RunningTest):
    patience = 300

    def setUp(self):
        super().setUp()
        self.write("xs.csv", numbers(range(12)))
        self.write("p.hf", STREAMS + SUMS + COUNTED)

    def hfc(self, *words, status=0):
        return self.run_to_end([HFC], *words, status=status).stderr

    def resume(self, *options, status=0):
        return self.hfc("run", "p.hf", *FILES, "--batch", 2, "--state", "state", *options, status=status)

    def newest(self):
        return Checkpoint(max(self.folder.glob("state/checkpoint-*")))

    def files(self):
        return {path: path.read_bytes() for path in [*self.folder.glob("*.csv"), *self.folder.glob("state/*")]}

    def assert_as_if_never_stopped(self, batch=2):
        resumed = self.read("sums.csv"), self.read("counted.csv")
        self.hfc("run", "p.hf", "--interpret", *FILES, "--batch", batch)
        self.assertEqual(resumed, (self.read("sums.csv"), self.read("counted.csv")))

    def assert_refused(self, cause, *options):
        before = self.files()
        message = self.resume(*options, status=1)
        self.assertIn(cause, message)
        self.assertNotIn(".cpp", message)
        self.assertEqual(self.files(), before)

    def test_edits_that_change_nothing_keep_the_state_and_the_plan(self):
        edited = COUNTED + "// Sums.\n" + SUMS.replace("|a, x| a + x", "|sum, y|\n sum + y") + STREAMS
        for mode in ["-O0", "--interpret"]:
            with self.subTest(mode):
                shutil.rmtree(self.folder / "state", ignore_errors=True)
                self.write("p.hf", STREAMS + SUMS + COUNTED)
                self.resume(mode, "--max-ticks", 2)
                self.write("p.hf", edited)
                self.assertEqual(self.resume(mode), "")
                self.assert_as_if_never_stopped()

    def test_other_threads_and_batch(self):
        self.resume("--max-ticks", 3, "--threads", 2)
        self.assertEqual(self.resume("--batch", 6, "--threads", 3), "")
        self.assertEqual(self.read("counted.csv"), "".join(f"{n},{n}\n" for n in range(12)))
        self.assertEqual(self.read("sums.csv").split()[-3:], ["0,18", "1,22", "2,26"])

    def test_run_compiles_the_stored_plan(self):
        self.resume("-O0", "--max-ticks", 2)
        stored = self.newest().plan
        self.write("p.hf", COUNTED + SUMS.replace("|x| (x % 3, x)", "|n| (n % 3, n)") + STREAMS)
        self.assertIn(NOTE, self.resume("--max-ticks", 4))
        self.assertEqual(self.newest().plan, stored)
        self.assertIn(NOTE, self.resume())
        self.assert_as_if_never_stopped()

    def test_an_executable_names_the_command_that_makes_one_for_the_state(self):
        self.resume("-O0", "--max-ticks", 2)
        options = [*FILES, "--batch", 2, "--state", "state"]
        self.hfc("build", "p.hf")
        [command] = re.findall("`hfc (.*)`", self.run_to_end(["./p"], *options, status=1).stderr)
        self.assertEqual(command, "build p.hf --plan-from state")
        self.assertIn(NOTE, self.hfc(*command.split()))
        self.assertEqual(self.run_to_end(["./p"], *options).stderr, "")
        self.assert_as_if_never_stopped()

    def test_state_of_another_source_or_of_the_interpreter_has_no_plan_to_give(self):
        build = ["build", "p.hf", "--plan-from", "state"]
        self.assertIn("no whole checkpoint in 'state'", self.hfc(*build, status=1))
        self.resume("--interpret", "--max-ticks", 2)
        self.assertIn("saved by the interpreter", self.hfc(*build, status=1))
        self.assert_refused("go on with `hfc run --interpret`", "-O0")
        shutil.rmtree(self.folder / "state")
        self.resume("-O0", "--max-ticks", 2)
        self.assert_refused("go on without --interpret", "--interpret", "--upgrade")
        self.write("p.hf", STREAMS + SUMS.replace("% 3", "% 4") + COUNTED)
        self.assertIn("another program", self.hfc(*build, status=1))

    def test_the_interpreter_runs_the_stored_graph(self):
        self.resume("--interpret", "--max-ticks", 2)
        checkpoint = self.newest()
        checkpoint.age()
        whole = checkpoint.plan
        for old, new, cause in [("add(", "and(", "cannot be used"), ("// store 1 ", "// store 0 ", "no operator")]:
            checkpoint.plan = whole.replace(old, new)
            checkpoint.write()
            self.assert_refused(cause, "--interpret")
        checkpoint.plan = whole
        checkpoint.write()
        self.assertIn(NOTE, self.resume("--interpret", "--max-ticks", 4))
        self.assertIn(NOTE, self.resume("--interpret"))
        self.assert_as_if_never_stopped()

    def test_upgrade_takes_state_that_has_every_store_of_the_current_plan(self):
        self.resume("--max-ticks", 2)
        checkpoint = self.newest()
        current = checkpoint.identity
        checkpoint.age()
        checkpoint.write()
        self.assertIn("moves to the current plan", self.resume("--upgrade", "--max-ticks", 4))
        self.assertEqual(self.newest().identity, current)
        self.assertEqual(self.resume(), "")
        self.assert_as_if_never_stopped()

    def test_upgrade_refuses_other_state(self):
        self.resume("-O0", "--max-ticks", 2)
        self.assert_refused("--reset fold_keyed starts it empty", "--upgrade")

    def test_an_altered_plan_is_refused(self):
        self.resume("-O0", "--max-ticks", 2)
        checkpoint = self.newest()
        whole = checkpoint.plan
        for old, new, cause in [
            ("\nplan 1", "\nplan 99", "has version 99"),
            ("\nschedule", "\n#include <x>\nschedule", "line "),
            ("operator map:", "operator `map; int x`:", "cannot be used"),
            ("i64 = 0;", 'i64 extern "unistd.h";', "the program does not declare"),
            ("i64 = 0;", 'i64 = "";', "a function"),
            ("costs logarithmic;", "; append $sort (v0, v1);", "comes back to a store"),
            (checkpoint.identity, "0", "not the plan that wrote the state"),
            (whole, "", "no line that starts with 'plan'"),
        ]:
            with self.subTest(new):
                self.assertIn(old, whole)
                checkpoint.plan = whole.replace(old, new)
                checkpoint.write()
                self.assert_refused(cause)

    @unittest.skipUnless(SLOW, "it compiles every kind of store with ASan")
    def test_rows_altered_at_random_fail_or_run_under_asan(self):
        build = Path(HFC).parents[1]
        subprocess.run(["cmake", "--build", build, "--target", "stores_test"], check=True)
        subprocess.run([build / "tests/fuzz/stores_test"], check=True)

    @unittest.skipUnless(SLOW, "each plan that passes the verifier is compiled")
    def test_plans_altered_at_random_fail_or_run_under_asan(self):
        self.enterContext(mock.patch.dict(os.environ, HFC_CXXFLAGS="-fsanitize=address -no-pie -D_GLIBCXX_ASSERTIONS"))
        dice, compiled = random.Random(1), 0
        command = [HFC, "run", "kept.hf", "-O0", "--in", "rows=rows.csv", "--out", "log=log.jsonl", "--batch", "2"]
        while compiled < 40:
            shutil.rmtree(self.folder / "state", ignore_errors=True)
            shutil.copytree(KEPT, self.folder, dirs_exist_ok=True)
            shutil.copytree(KEPT / "compiled", self.folder / "state")
            checkpoint = self.newest()
            whole = checkpoint.plan
            checkpoint.plan = altered(whole, dice)
            if checkpoint.plan == whole:
                continue
            checkpoint.write()
            options = ["--state", "state", "--max-ticks", "9", "--max-rounds", "99", "--threads", "2"]
            done = subprocess.run(command + options, cwd=self.folder, capture_output=True, text=True, timeout=300)
            compiled += NOTE in done.stderr
            with self.subTest(changed=set(whole.splitlines()) ^ set(checkpoint.plan.splitlines())):
                self.assertIn(done.returncode, (0, 1), done.stderr)
                self.assertNotRegex(done.stderr, r"Sanitizer|internal error|\.cpp")

    def test_a_stored_plan_finds_externs_beside_the_current_source(self):
        source = STREAMS + 'extern "mod.h" { #[assume(pure)] fn modulo(x: i64) -> i64; }\n'
        self.write("p.hf", source + SUMS.replace("x % 3", "modulo(x)") + COUNTED)
        self.write("mod.h", "inline long modulo(long x) { return x % 3; }")
        self.resume("-O0", "--max-ticks", 2)
        (self.folder / "moved").mkdir()
        for name in ("p.hf", "mod.h"):
            (self.folder / name).rename(self.folder / "moved" / name)
        self.assertIn(NOTE, self.hfc("run", "moved/p.hf", *FILES, "--batch", 2, "--state", "state"))
        self.write("p.hf", STREAMS + SUMS + COUNTED)
        self.assert_as_if_never_stopped()

    def test_nodes_go_on_with_the_stored_plan(self):
        self.write("p.hf", PARTED)
        self.resume("--nodes", 2, "-O0", "--max-ticks", 2)
        self.assertIn(NOTE, self.resume("--nodes", 2))
        self.assert_as_if_never_stopped()

    def test_a_job_keeps_its_plan_in_etcd(self):
        self.write("p.hf", PARTED)
        etcd, nats = start_etcd(self.folder), start_nats(self.folder)
        self.addCleanup(etcd.kill)
        self.addCleanup(nats.kill)
        job = ["--cluster", "job", "--etcd", f"{LOOPBACK}:{etcd.port}", "--nats", f"{LOOPBACK}:{nats.port}"]
        job += [*FILES, "--batch", 2]
        self.hfc("run", "p.hf", "-O0", *job, "--max-ticks", 2)
        self.assertIn(NOTE + " of the job job", self.hfc("run", "p.hf", *job, "--max-ticks", 4))
        self.hfc("build", "p.hf")
        [command] = re.findall("`hfc (.*)`", self.run_to_end(["./p"], *job, status=1).stderr)
        self.hfc(*command.split())
        self.run_to_end(["./p"], *job)
        self.assert_as_if_never_stopped()

    def test_the_kept_checkpoints_still_open(self):
        for mode, options in [("compiled", []), ("compiled", ["-O0"]), ("interpreted", ["--interpret"])]:
            with self.subTest(options):
                shutil.rmtree(self.folder / "state", ignore_errors=True)
                shutil.copytree(KEPT, self.folder, dirs_exist_ok=True)
                shutil.copytree(KEPT / mode, self.folder / "state")
                files = ["--in", "rows=rows.csv", "--out", "log=log.jsonl", "--batch", 2]
                self.hfc("run", "kept.hf", *options, *files, "--state", "state")
                self.assertEqual(self.read("log.jsonl"), self.read("expected.jsonl"))


if __name__ == "__main__":
    unittest.main()
