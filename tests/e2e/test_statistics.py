"""Every statistic against exact arithmetic, on data that ruins the textbook formulas."""

import json
import math
import os
import random
import statistics
import unittest
from fractions import Fraction
from unittest import mock

from running import RunningTest

ROWS = 40
ALL = "(mean(x), variance(x), stddev(y), covariance(x, y), correlation(x, y), median(x), sharpe(y), wavg(x, y))"
PROGRAM = f"""
use std::stats;
#[ordered] input rows: (String, (i64, f64, f64));
input edits: ((String, (i64, f64, f64)), i64);
#[ordered] input counters: (i64, i64);
output added; output recent; output hopped; output edited; output of_integers;

rows -> aggregate_keyed::<'static>(|(_, x, y)| {ALL}) -> seal() -> added;
rows -> rolling::<'static>({ROWS // 2}, |(_, x, y)| {ALL})
    -> filter_map(|(name, ((i, _, _), all))| (i == {ROWS - 1}).then_some((name, all))) -> recent;
rows -> hopping({ROWS}ms, 4ms, 1s, |(i, _, _)| Timestamp::from_millis(i), |(_, x, y)| {ALL})
    -> filter_map(|(name, start, all)| (start.to_millis() == 0).then_some((name, all))) -> hopped;
edits -> integrate() -> aggregate_keyed(|(_, x, y)| {ALL}) -> seal() -> edited;
counters -> aggregate::<'static>(|(x, y)| (mean(x), variance(x), covariance_of((x, y)))) -> seal() -> of_integers;
"""

# How to make (x, y) of two random numbers from 0 to 1.
SHAPES = {
    "large means": lambda a, b: (1e15 + 9 * a, 1e9 + a + b),
    "unlike scales": lambda a, b: (4e12 * a, 3e-4 * (a + b)),
    "tiny": lambda a, b: (1e-140 * a, 1e-120 * (a + b)),
    "huge": lambda a, b: (-1e140 * a, 1e120 * (a + b)),
    "one bit apart": lambda a, b: (1 + 2**-52 * (a < 0.5), 1 + 2**-52 * (a + b < 1)),
    "on a line": lambda a, _: (1e8 + a, 7e8 - 3 * a),
    "a constant": lambda _, b: (0.1, 1 + b),
}


def covariance(xs, ys):
    return statistics.mean(x * y for x, y in zip(xs, ys)) - statistics.mean(xs) * statistics.mean(ys)


def exact(points):
    xs, ys = ([Fraction(value) for value in column] for column in zip(*points))
    xx, xy, yy = covariance(xs, xs), covariance(xs, ys), covariance(ys, ys)
    correlation = math.sqrt(xy * xy / (xx * yy)) * (1 if xy > 0 else -1) if xx else math.nan
    weighted = sum(x * y for x, y in zip(xs, ys)) / sum(ys)
    deviation = math.sqrt(yy)
    sharpe = statistics.mean(ys) / Fraction(deviation)
    return [statistics.mean(xs), xx, deviation, xy, correlation, statistics.median(xs), sharpe, weighted]


class Statistics(RunningTest):
    def assert_close(self, actual, expected):
        for got, want in zip(map(float, actual), map(float, expected), strict=True):
            same = math.isnan(got) if math.isnan(want) else math.isclose(got, want, rel_tol=1e-13)
            self.assertTrue(same, f"{got} is not {want}, in {actual}")

    def test_ill_conditioned_data(self):
        rng = random.Random(1)
        data = {name: [shape(rng.random(), rng.random()) for _ in range(ROWS)] for name, shape in SHAPES.items()}
        rows = [(name, (i, *point)) for name, points in data.items() for i, point in enumerate(points)]
        outliers = [(name, (-1, size, -size)) for name in data for size in (1e300, 1e-300, 12345.678)]
        counters = [(2**62 + rng.randrange(9), -(2**62) + rng.randrange(9)) for _ in range(ROWS)]
        ticks = [
            {"rows": rows, "counters": counters, "edits": [(row, 1) for row in outliers + rows]},
            {"edits": [(row, -1) for row in outliers]},
        ]
        script = self.write("ticks.jsonl", "".join(json.dumps(tick) + "\n" for tick in ticks))
        with mock.patch.dict(os.environ, HFC_CXXFLAGS="-O0"):
            programs = {"interpreted": PROGRAM, "compiled": self.built(PROGRAM)}

        for mode, program in programs.items():
            lines = list(map(json.loads, self.run_to_end(program, "--ticks", script, "--trace").stdout.splitlines()))
            self.assertEqual(len(lines), 4 * len(data) + 1)
            for line in lines:
                with self.subTest(mode, output=line["output"], of=line["item"][0]):
                    if line["output"] == "of_integers":
                        xs, ys = ([Fraction(value) for value in column] for column in zip(*counters))
                        self.assert_close(line["item"], [statistics.mean(xs), covariance(xs, xs), covariance(xs, ys)])
                    else:
                        name, actual = line["item"]
                        self.assert_close(actual, exact(data[name][ROWS // 2 if line["output"] == "recent" else 0 :]))


if __name__ == "__main__":
    unittest.main()
