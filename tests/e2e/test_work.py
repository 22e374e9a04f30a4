"""Random pipelines on which `explain` is silent: a tick of one row does no more work at twenty times the state.

Work is the number of basic blocks that the generated code runs. One row changes only a few results of any step here.
"""

import json
import os
import random
import statistics
import sys
import unittest
from pathlib import Path
from unittest import mock

sys.path.insert(0, str(Path(__file__).parent))
from running import HFC, SLOW, RunningTest

COUNTER = """
#include <cstdint>
inline int64_t blocks;
extern "C" [[gnu::used, gnu::no_sanitize_coverage]] inline void __sanitizer_cov_trace_pc() { ++blocks; }
inline int64_t blocks_run() { return blocks; }
"""
HEAD = 'extern "counter.h" { fn blocks_run() -> i64; } output work; repeat_iter([0]) -> map(|_| blocks_run()) -> work;'
SOURCES = ["map(|(k, v, d)| ((k, v), d)) -> integrate()", "map(|(k, v, _)| (k, v)) -> persist()"]
SUMMARIES = [
    *(f"aggregate_keyed(|v| {call})" for call in ("sum(v)", "max(v)", "count_distinct(v)", "median(v) as i64")),
    "fold_keyed(|| 0, |a, v| a + v)",
    "fold_keyed(|| 0, |a, v| a ^ v)",
    "reduce_keyed(|a, v| a.min(v))",
    "map(|(k, v)| (k, Max::new(v))) -> lattice_merge_keyed() -> map(|(k, m)| (k, m.reveal()))",
]
# From pairs to pairs. IN is the step's input, ANY an earlier one, and NEW a name of its own.
STEPS = [
    "IN -> filter(|(k, v)| (k + v) % 7 != 0)",
    "IN -> map(|(k, v)| (k / 2, v))",
    "IN -> unique()",
    "IN -> defer_tick_lazy()",
    "IN -> NEW; ANY -> NEW; NEW = union()",
    "IN -> [0]NEW; ANY -> [1]NEW; NEW = join() -> map(|(k, (a, b))| (k, a + b))",
    "IN -> [0]NEW; ANY -> [1]NEW; NEW = join_multiset() -> filter(|(_, (a, b))| a < b) -> map(|(k, p)| (k, p.0))",
    "IN -> [pos]NEW; ANY -> filter_map(|(k, v)| (v % 3 == 0).then_some(k)) -> [neg]NEW; NEW = anti_join()",
    "IN -> [0]NEW; ANY -> [1]NEW; NEW = cross_join() -> filter(|(p, q)| (p.0 - q.0).abs() < 2) -> map(|(p, _)| p)",
    "IN -> [0]NEW; ANY -> [1]NEW; NEW = cross_join() -> filter(|(p, q)| p.0 == q.0 + 1) -> map(|(p, q)| (p.0, q.1))",
    "IN -> [0]NEW; ANY -> [1]NEW; NEW = cross_join() -> filter(|(p, q)| p.0 ^ q.0 == 1) -> map(|(p, _)| p)",
    "IN -> NEW; NEW -> map(|(k, v)| (k ^ 1, v)) -> NEW; NEW = union() -> unique()",
    "IN -> sort() -> enumerate() -> filter(|(place, _)| place < 3) -> map(|(_, p)| p)",
    "IN -> SUMMARY",
    "IN -> map(|(k, v)| (k % 2, k + v)) -> SUMMARY",
]
CONTROL = f"{SOURCES[0]} -> map(|(k, v)| (k % 2, k + v)) -> fold_keyed(|| 0, |a, v| a * 3 % 7 + v)"
SIZES = 100, 2000
TICKS = 9


def pipeline(dice, name):
    """One line."""
    streams = [f"{name}_0"]
    text = f"{name}_0 = {name} -> {dice.choice(SOURCES)};"
    for n in range(1, dice.randint(2, 4)):
        step = dice.choice(STEPS).replace("SUMMARY", dice.choice(SUMMARIES)).replace("NEW", f"{name}_{n}_new")
        step = step.replace("IN", streams[-1]).replace("ANY", dice.choice(streams))
        streams.append(f"{name}_{n}")
        text += f" {step} -> {streams[-1]}; {streams[-1]} = identity();"
    return f"{text} {streams[-1]}"


def program(pipelines):
    lines = (
        f"input {name}: (i64, i64, i64); #[allow(inconsistent)] output {name}_out; {text} -> changes() -> {name}_out;"
        for name, text in pipelines.items()
    )
    return "\n".join([HEAD, *lines])


class WorkTest(RunningTest):
    def silent(self, pipelines):
        command = [HFC, "explain", self.write("all.hf", program(pipelines)), "--format=json"]
        explained = json.loads(self.run_to_end(command).stdout)
        named = {row["line"] for row in explained["replays"] + explained["growth"]}
        return {name: text for line, (name, text) in enumerate(pipelines.items(), 2) if line not in named}

    def work(self, built, names, size):
        """The median of each pipeline's ticks."""
        ticks = [{name: [[k, (k + v) % 5, 1] for k in range(size) for v in (0, 2)] for name in names}, {}, {}]
        for name in names:
            ticks += [{name: [[7 * (n // 2), 6, -1 if n % 2 else 1]]} for n in range(TICKS)]
        self.write("ticks.jsonl", "".join(json.dumps(tick) + "\n" for tick in [*ticks, {}]))
        lines = map(json.loads, self.run_to_end(built, "--ticks", "ticks.jsonl").stdout.splitlines())
        counts = [line["item"] for line in lines if line["output"] == "work"][3:]
        spent = [after - before for before, after in zip(counts, counts[1:])]
        return {name: statistics.median(spent[n * TICKS : (n + 1) * TICKS]) for n, name in enumerate(names)}

    def test_work_is_level_where_explain_is_silent(self):
        self.write("counter.h", COUNTER)
        self.enterContext(mock.patch.dict(os.environ, HFC_CXXFLAGS="-O1 -fsanitize-coverage=trace-pc"))
        for seed in range(20 if SLOW else 1):
            dice = random.Random(seed)
            pipelines = {f"p{n}": pipeline(dice, f"p{n}") for n in range(20)} | {"control": f"control -> {CONTROL}"}
            silent = self.silent(pipelines)
            self.assertGreater(len(silent), 5)
            self.assertNotIn("control", silent)
            silent["control"] = pipelines["control"]
            built = self.built(program(silent))
            small, large = (self.work(built, list(silent), size) for size in SIZES)
            grown = {name: silent[name] for name in silent if large[name] > 2 * small[name]}
            with self.subTest(seed=seed):
                self.assertEqual(list(grown), ["control"], grown)


if __name__ == "__main__":
    unittest.main()
