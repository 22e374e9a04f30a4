"""Every aggregate under every operator that takes one, compiled against interpreted, on random rows.

Floats are multiples of 1/4, so that the order in which they are added does not matter.
"""

import json
import math
import os
import random
import subprocess
import tempfile
import unittest
from collections import defaultdict
from pathlib import Path

HFC = os.environ["HFC"]

UNDOABLE = """(count(), count(r.maybe), sum(r.n), sum(r.x), mean(r.n), mean(r.maybe), variance(r.x), stddev(r.maybe),
    min(r.text), max(r.x), max(r.maybe), count_distinct(r.text), median(r.n), median(r.maybe), any(r.n > 3),
    all(r.n > -3), top(3, r.n), bottom(2, r.text), sum(r.time - EPOCH))"""
ALL = f"({UNDOABLE}, first(r.text), last(r.maybe), collect(r.n))"
PROGRAM = f"""
struct Row {{ time: Timestamp, n: i64, x: f64, maybe: Option<f64>, text: String }}
const EPOCH: Timestamp = Timestamp::from_millis(0);
input rows: (u8, Row);
input others: (u8, Row);
input edits: ((u8, Row), i64);
input clock: Timestamp;
output totals; output live; output recent; output hops; output hops_late; output gaps;
output clocked; output clocked_late; output bursts; output bursts_late; output merged; output priced;

rows -> aggregate_keyed::<'static>(|r| {ALL}) -> totals;
edits -> integrate() -> aggregate_keyed(|r| {UNDOABLE}) -> live;
rows -> rolling::<'static>(5, |r| {ALL}) -> recent;

hopper = rows -> hopping(7s, 3s, 2s, |r| r.time, |r| {ALL});
hopper[closed] -> hops;
hopper[late] -> hops_late;
rows -> hopping(2s, 5s, 0s, |r| r.time, |r| count()) -> gaps;
tumbler = tumbling(4s, 1s, |r| r.time, |r| collect(r.n));
rows -> [rows]tumbler;
clock -> [watermark]tumbler;
tumbler[closed] -> clocked;
tumbler[late] -> clocked_late;
burster = rows -> sessions(3s, 5s, |r| r.time, |r| {ALL});
burster[closed] -> bursts;
burster[late] -> bursts_late;

aligner = align(|(_, r)| r.time) -> enumerate::<'static>() -> merged;
rows -> [0]aligner;
others -> [1]aligner;
latest = asof_join::<'tick, 'static>(|r| r.time, |r| r.time) -> priced;
rows -> [0]latest;
others -> [1]latest;
"""


def timestamp(second):
    return f"1969-12-31T23:59:{60 + second}Z" if second < 0 else f"1970-01-01T00:{second // 60:02}:{second % 60:02}Z"


def random_ticks(rng):
    clock, present = -20, []

    def row():
        nonlocal clock
        clock += rng.choice([0, 0, 1, 1, 2, 9 * (rng.random() < 0.3)])
        fields = {
            "time": timestamp(clock - rng.choice([0, 0, 1, 3, 8])),
            "n": rng.randint(-5, 5),
            "x": rng.randint(-40, 40) / 4,
            "maybe": rng.choice([None, None, 0.5, 2.25, -1000]),
            "text": rng.choice(["a", "b", "c", "a text that does not lie inline"]),
        }
        return [rng.randrange(2), fields]

    def edit():
        if present and rng.random() < 0.5:
            item, count = present.pop(rng.randrange(len(present)))
            return [item, -count]
        present.append([row(), rng.randint(1, 3)])
        return present[-1]

    makers = {"rows": row, "others": row, "edits": edit, "clock": lambda: timestamp(clock - rng.randrange(12))}
    return [
        {name: [make() for _ in range(rng.choice([0, 1, 3, 6]))] for name, make in makers.items()} for _ in range(25)
    ]


def close(a, b):
    if isinstance(a, list) and isinstance(b, list):
        return len(a) == len(b) and all(map(close, a, b))
    if isinstance(a, float) or isinstance(b, float):
        return math.isclose(a, b, rel_tol=1e-9, abs_tol=1e-9)
    return a == b


class Analytics(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        folder = tempfile.TemporaryDirectory()
        cls.addClassCleanup(folder.cleanup)
        cls.folder = Path(folder.name)
        cls.source, cls.program = cls.folder / "analytics.hf", cls.folder / "analytics"
        cls.source.write_text(PROGRAM)
        quick = {"HFC_CXXFLAGS": "-O0"} | os.environ  # Optimising adds only time here.
        built = subprocess.run([HFC, "build", cls.source, "-o", cls.program], capture_output=True, text=True, env=quick)
        assert built.returncode == 0, built.stderr[:4000]

    def script(self, seed):
        path = self.folder / f"ticks{seed}.jsonl"
        path.write_text("".join(json.dumps(tick) + "\n" for tick in random_ticks(random.Random(seed))))
        return path

    def trace(self, *command):
        result = subprocess.run([*command, "--trace"], capture_output=True, text=True)
        self.assertEqual(result.returncode, 0, result.stderr)
        items = defaultdict(list)
        for line in map(json.loads, result.stdout.splitlines()):
            items[line["tick"], line["output"]].append(line["item"])
        # Keys and window starts tell items apart, and they come before any float.
        return {place: sorted(found, key=json.dumps) for place, found in items.items()}

    def assert_same(self, actual, expected):
        self.assertEqual(actual.keys(), expected.keys())
        for place, items in expected.items():
            self.assertTrue(close(actual[place], items), f"{place}\n{actual[place]}\n{items}")

    def test_compiled_agrees_with_the_interpreter(self):
        outputs = set()
        for seed in range(8):
            with self.subTest(seed=seed):
                ticks = self.script(seed)
                expected = self.trace(HFC, "run", self.source, "--interpret", "--ticks", ticks)
                self.assert_same(self.trace(self.program, "--ticks", ticks), expected)
                outputs |= {output for _, output in expected}
        self.assertEqual(len(outputs), PROGRAM.count("output "))

    def test_every_accumulator_survives_a_checkpoint(self):
        run = [self.program, "--ticks", self.script(0)]
        pieces = {}
        for ticks in (4, 9, 15, 100):
            pieces |= self.trace(*run, "--state", self.folder / "state", "--max-ticks", str(ticks))
        self.assert_same(pieces, self.trace(*run))


if __name__ == "__main__":
    unittest.main()
