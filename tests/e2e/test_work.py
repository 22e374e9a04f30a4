"""A tick's work follows what changed. Work is counted with --stats, as the items that operators give."""

import json
import os
import re
import unittest
from unittest import mock

from running import RunningTest, numbers

VIEWS = """
input edges: ((i64, i64), i64);
input roads: ((i64, (i64, i64)), i64);
input tags: i64;
input history: ((i64, i64), (i64, i64), i64);
output reached; output distances; output growth; output degrees;

repeat_iter([0]) -> seen;
seen = union() -> unique();
seen -> map(|n| (n, ())) -> [0]step;
edges -> integrate() -> [1]step;
step = join() -> map(|(_, (_, to))| to) -> seen;
seen -> changes() -> reached;

repeat_iter([(0, Min::new(0))]) -> best;
best = union() -> lattice_merge_keyed();
best -> [0]onward;
roads -> integrate() -> [1]onward;
onward = join() -> map(|(_, (so_far, (to, length)))| (to, so_far + length)) -> best;
best -> changes() -> distances;

tags -> map(|x| SetUnion::of(x)) -> lattice_merge::<'static>() -> delta_to_atoms() -> growth;

history -> timeline() -> aggregate_keyed(|_| count()) -> changes() -> degrees;
"""

GROWING = """
input xs: i64;
#[allow(inconsistent)] output lengths;
xs -> fold::<'static>(|| Vec::new(), |all, x| all.push(x)) -> map(|all| all.len()) -> lengths;
"""
COUNTER = """
#include <cstdio>
static struct Total { size_t bytes = 0; ~Total() { std::fprintf(stderr, "%zu", bytes); } } total;
extern "C" void* __real_realloc(void*, size_t);
extern "C" void* __wrap_realloc(void* block, size_t bytes) { return total.bytes += bytes, __real_realloc(block, bytes); }
"""

LABELS = """
use std::graph;
input added: (i64, i64);
input edited: ((i64, i64), i64);
output growing; output changing;
added -> persist() -> components() -> aggregate(|(_, least)| max(least.reveal())) -> changes() -> growing;
edited -> integrate() -> components() -> aggregate(|(_, least)| max(least.reveal())) -> changes() -> changing;
"""

ASKED = """
use std::graph;
input edges: (i64, i64);
input starts: i64;
output reached;
edges -> persist() -> transitive_closure() -> [0]asked;
starts -> persist() -> map(|n| (n, ())) -> [1]asked;
asked = join() -> unpersist() -> reached;
"""

SIZE = 2000


class WorkTest(RunningTest):
    def work(self, program, ticks):
        script = self.write("ticks.jsonl", "".join(json.dumps(tick) + "\n" for tick in ticks))
        stats = self.run_to_end(program, "--ticks", script, "--stats").stderr
        return sum(map(int, re.findall(r"\.hf:\d+:\d+ +\w+ +(\d+)", stats)))

    def test_small_changes_to_large_state(self):
        program = self.built(VIEWS)
        ring = [(n, n % SIZE + 1) for n in range(1, SIZE + 1)]
        entries = [(0, -1), (0, -2), (-1, 1), (-2, 1)]
        first = {
            "edges": [[edge, 1] for edge in ring + entries],
            "roads": [[(a, (b, 1)), 1] for a, b in ring + entries],
            "tags": list(range(SIZE)),
            "history": [[(n, 0), (0, n % 7), 1] for n in range(SIZE)],
        }
        loaded = self.work(program, [first])
        self.assertGreater(loaded, 10 * SIZE)
        changes = {
            "an idle tick": {},
            "one of two ways into a ring": {"edges": [[(-1, 1), -1]], "roads": [[(-1, (1, 1)), -1]]},
            "the edge that closes a ring": {"edges": [[(SIZE, 1), -1]], "roads": [[(SIZE, (1, 1)), -1]]},
            "one more element": {"tags": [-5]},
            "an edit in the past": {"history": [[(5, 1), (1, 0), 1]]},
        }
        for name, tick in changes.items():
            with self.subTest(name):
                self.assertLess(self.work(program, [first, tick]) - loaded, 60)

    def test_labels_spread_along_a_chain_in_linear_work(self):
        chain = [(n, n + 1) for n in range(SIZE)]
        work = self.work(self.built(LABELS), [{"added": chain, "edited": [[edge, 1] for edge in chain]}])
        self.assertLess(work, 150 * SIZE)

    def test_a_cycle_derives_only_what_is_asked_for(self):
        program = self.built(ASKED)
        first = {"edges": [(n, n + 1) for n in range(SIZE)], "starts": [SIZE - 3]}
        loaded = self.work(program, [first])
        self.assertLess(loaded, 5 * SIZE)
        self.assertIn(self.work(program, [first, {"starts": [SIZE - 10]}]) - loaded, range(10, 150))

    def test_a_growing_vec_is_not_copied(self):
        """Here work is the memory that is asked for, in all."""
        counter = self.write("counter.cpp", COUNTER)
        with mock.patch.dict(os.environ, HFC_LDFLAGS=f"{counter} -Wl,--wrap=realloc"):
            program = self.built(GROWING)
        asked = self.run_to_end(program, "--batch", 1, stdin=numbers(range(SIZE))).stderr
        self.assertIn(int(asked), range(8 * SIZE, 100 * SIZE))


if __name__ == "__main__":
    unittest.main()
