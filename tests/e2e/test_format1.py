"""Resumes checkpoints of release 83a3462, and holds what follows to what that release printed.

A sample of tests/checkpoints/format1 runs by default, and all of it with tools/test --slow.
"""

import ctypes
import gzip
import json
import random
import re
import shutil
import struct
import sys
import tempfile
import unittest
from collections import Counter, defaultdict
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent))
sys.path.insert(0, str(Path(__file__).parents[1] / "checkpoints/format1"))
import corpus
import folders
from clusters import Servers, run_nodes
from corpus import LAST_TICK, RUN_OPTIONS, run
from running import HFC, SLOW, RunningTest

# Between them, these have every structure that the release saved.
SAMPLE = r"""(?x) numbers/(sessions|tumbling|sliding|many_values|aligned|frontier|as_of|reach_changing|reach_growing|
    distances_changing|triangles_changing_growing|chain_growing_growing) | types/(0|1|6) | modules | cluster/cases/parts/(cycle_across_parts|sharded_word_count(--interpret)?) |
    (types/[0-6]|std/time|modules|numbers/(aligned|as_of|frontier))--interpret"""
CASES = [case for case in corpus.load() if SLOW or re.fullmatch(SAMPLE, case.name)]


def items_by_tick(printed, case):
    """The interpreter's variance no longer rounds on the way, so its last digits may differ."""
    real = (lambda text: f"{float(text):.10g}") if case.interpreted else str
    items = defaultdict(list)
    for line in printed.splitlines():
        traced = line.startswith('{"tick"')
        record = json.loads(line, parse_float=real) if traced else {"tick": None, "output": None, "item": line}
        items[record["tick"], record["output"]].append(json.dumps(record["item"]))
    return {key: each if case.ordered else Counter(each) for key, each in items.items()}


def write_state(files, folder):
    shutil.rmtree(folder / "state", ignore_errors=True)
    (folder / "state").mkdir()
    for name, digits in files.items():
        (folder / "state" / name).write_bytes(bytes.fromhex(digits))


def differences(case, stop, status, printed, said):
    if status != stop.status:
        yield f"{case.name}: status {status}: {said}"
    elif items_by_tick(printed, case) != items_by_tick(stop.after, case):
        yield f"{case.name}: other output after tick {stop.ticks}"
    elif said and corpus.messages_in(said) != stop.messages:
        yield f"{case.name}: said {said}, not {stop.messages}"


def problems_in_resuming(case, command, folder):
    """Every other checkpoint is stopped once more, so that the run then goes on from format 2."""
    for i, stop in enumerate(case.stops):
        write_state(stop.files, folder)
        words = [*command, *RUN_OPTIONS, "--state", "state", "--threads", stop.threads, "--max-ticks"]
        ends = [stop.ticks + 1, LAST_TICK] if i % 2 == 0 and stop.status == 0 else [LAST_TICK]
        runs = [run([*words, end], folder) for end in ends]
        status, printed = max(each.returncode for each in runs), "".join(each.stdout for each in runs)
        yield from differences(case, stop, status, printed, runs[-1].stderr if len(runs) == 1 or status else "")


def with_checksum(content):
    xxh64 = ctypes.CDLL("libxxhash.so.0").XXH64
    xxh64.argtypes, xxh64.restype = [ctypes.c_char_p, ctypes.c_size_t, ctypes.c_uint64], ctypes.c_uint64
    return content + struct.pack("<QQ", len(content), xxh64(content, len(content), 0))


class Corpus(unittest.TestCase):
    maxDiff = None

    @classmethod
    def setUpClass(cls):
        scratch = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        cls.servers = cls.enterClassContext(Servers(scratch))
        cls.folders = {case.name: scratch / f"job{i}" for i, case in enumerate(CASES)}
        corpus.in_parallel(cls.prepare, CASES)
        cls.commands = {case.name: [HFC, "run", "program.hf", *case.flags] for case in CASES}
        compiled = [case.name for case in CASES if not case.interpreted]
        built = corpus.build_together(Path(HFC), [cls.folders[name] for name in compiled], [corpus.QUICK_CXX])
        cls.commands.update(zip(compiled, built))

    @classmethod
    def prepare(cls, case):
        folder, stop, plan_from = cls.folders[case.name], case.stops[0], ["state"]
        case.write_files(folder)
        write_state(stop.files, folder)
        if case.cluster:
            cls.servers.restore(folder.name, stop.keys, stop.stored)
            plan_from = [folder.name, "--etcd", cls.servers.etcd_url]
        if not case.interpreted:
            done = run([HFC, "emit", "program.hf", *case.flags, "-o", "program.cpp", "--plan-from", *plan_from], folder)
            assert done.returncode == 0, f"{case.name}: {done.stderr}"

    def assert_no_problems(self, find, cases):
        self.assertTrue(cases)
        found = corpus.in_parallel(lambda case: [*find(case, self.commands[case.name], self.folders[case.name])], cases)
        self.assertEqual([problem for problems in found for problem in problems], [])

    def test_one_process(self):
        self.assert_no_problems(problems_in_resuming, [case for case in CASES if not case.cluster])

    def test_clusters(self):
        def problems(case, command, folder):
            [stop] = case.stops
            shared = ["--state", "state"] if stop.files else []
            words = [*command, *RUN_OPTIONS, *self.servers.options(folder.name), *shared, "--max-ticks", str(LAST_TICK)]
            return differences(case, stop, *run_nodes(words, folder))

        self.assert_no_problems(problems, [case for case in CASES if case.cluster])

    def test_an_altered_checkpoint_with_a_new_checksum_crashes_nothing(self):
        def problems(case, command, folder):
            dice, stop = random.Random(case.name), case.stops[-1]
            name = max(stop.files)
            for attempt in range(10):
                content = bytearray.fromhex(stop.files[name])[:-16]
                for _ in range(dice.randint(1, 3)):
                    content[dice.randrange(12, len(content))] = dice.choice([0, 1, 255, dice.randrange(256)])
                write_state({name: with_checksum(bytes(content)).hex()}, folder)
                # No tick runs: wrong rows may well mean endless work.
                done = run([*command, *RUN_OPTIONS, "--state", "state", "--max-ticks", stop.ticks], folder)
                if done.returncode not in (0, 1):
                    yield f"{case.name}, attempt {attempt}: status {done.returncode}: {done.stderr}"

        self.assert_no_problems(problems, [case for case in CASES if not case.cluster and not case.interpreted])


def contents(folder):
    """Without the times at which ticks were recorded, and the marks of where a run stopped."""
    files = (path for path in folder.iterdir() if path.is_file())
    unpacked = {path.name: (gzip.decompress if path.suffix == ".gz" else bytes)(path.read_bytes()) for path in files}
    return {name: re.sub(rb'"@now":"[^"]*"|,"@open":true', b"", content) for name, content in unpacked.items()}


class Commands(RunningTest):
    """With the very commands that the release was given."""

    patience = 600

    def unpack(self, name):
        self.folder, resumed = folders.unpack(name, self.folder)
        self.wanted, self.recorded = contents(resumed), folders.RUNS[name]
        return self.recorded.command(HFC)

    def resume(self, name):
        command = self.unpack(name)
        # As if the run had gone on for a while after its checkpoint.
        if name != "finished" and (self.folder / "sums.csv").exists():
            self.write("sums.csv", self.read("sums.csv") + "9,9\n")
        first = self.run_to_end(command, "--max-ticks", 6)
        second = self.run_to_end(command, *self.recorded.resume)
        self.assertNotIn("format 1", second.stderr)
        self.write("stdout", first.stdout + second.stdout)
        self.assertEqual(contents(self.folder), self.wanted)

    def test_each_run_ends_as_it_did(self):
        top = self.folder
        for name in folders.RUNS:
            if SLOW or name not in ("timers", "extern"):
                with self.subTest(name):
                    self.folder = top
                    self.resume(name)

    def test_an_executable_names_the_command_that_helps(self):
        options = self.unpack("compiled")[3:]
        before = contents(self.folder / "state")
        said = self.run_to_end([HFC, "run", "program.hf"], *options, "--upgrade", status=1).stderr
        self.assertIn("`hfc build program.hf --plan-from state`", said)
        self.assertEqual(contents(self.folder / "state"), before)
        self.run_to_end([HFC], "build", "program.hf", "--plan-from", "state", "-o", "../built")
        self.write("stdout", self.run_to_end(["../built"], *options).stdout)
        self.assertEqual(contents(self.folder), self.wanted)

    def test_the_state_of_another_program_is_refused(self):
        top = self.folder
        for name in ("compiled", "interpreted"):
            self.folder = top
            command = self.unpack(name)
            before = contents(self.folder / "state")
            # The release had no Reverse.
            for change in ("a - x", "a + Reverse(x).0"):
                self.write("program.hf", folders.SUMS.replace("a + x", change))
                self.assertIn("belongs to another program", self.run_to_end(command, status=1).stderr)
            self.assertEqual(contents(self.folder / "state"), before)

    def test_compiled_state_is_not_for_the_interpreter(self):
        said = self.run_to_end(self.unpack("compiled"), "--interpret", status=1).stderr
        self.assertIn("go on without --interpret", said)


if __name__ == "__main__":
    unittest.main()
