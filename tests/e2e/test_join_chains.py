"""Chains of joins whose first two relations meet at a hub: the work that they do, by --stats."""

import json
import sys
import unittest
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent))
from running import RunningTest

PROGRAM = """
input edges: (i64, i64);
input wanted: (i64, i64);
output triangles;
output paths;

links = edges -> persist();
reversed = links -> map(|(a, b)| (b, a));

reversed -> [0]wedges;
links -> [1]wedges;
wedges = join() -> map(|(b, (a, c))| ((c, a), b)) -> [0]closed;
links -> map(|edge| (edge, ())) -> [1]closed;
closed = #[allow(set_join_merges_rows)] join() -> aggregate(|_| count()) -> seal() -> triangles;

reversed -> [0]steps;
links -> [1]steps;
steps = join() -> map(|(b, (a, c))| (c, (a, b))) -> [0]ends;
wanted -> persist() -> [1]ends;
ends = #[allow(set_join_merges_rows)] join() -> aggregate(|_| count()) -> seal() -> paths;
"""
WEIGHED = """
input edges: (i64, i64);
#[allow(inconsistent)] output on_timeline;
output in_cycle;

timed = edges -> map(|edge| (edge, edge.0 % 3, 1)) -> timeline();
timed -> map(|(a, b)| (b, a)) -> [0]wedges;
timed -> [1]wedges;
wedges = join() -> map(|(b, (a, c))| ((c, a), b)) -> [0]closed;
timed -> map(|edge| (edge, ())) -> [1]closed;
closed = #[allow(set_join_merges_rows)] join() -> changes() -> aggregate::<'static>(|_| count()) -> seal() -> on_timeline;

link = edges -> map(|edge| (edge, 1)) -> integrate();
rule label(a, min(a)) :- link(a, _);
rule label(b, min(n)) :- label(a, n), link(a, b), link(b, c), link(c, a);
label -> filter(|(node, least)| least < node) -> aggregate(|_| count()) -> seal() -> in_cycle;
"""
SPOKES = 5000


class JoinChainTest(RunningTest):
    def check(self, source, expected, most_items_for_an_edge):
        edges = [edge for spoke in range(1, SPOKES + 1) for edge in ((0, spoke), (spoke, 0))] + [(1, 2)]
        self.write("edges.csv", "".join(f"{a},{b}\n" for a, b in edges))
        self.write("wanted.csv", "7,0\n")
        program = self.built(source)
        inputs = [f"--in={name}={name}.csv" for name in ("edges", "wanted") if f"input {name}" in source]
        for way in ([], ["--batch", 100], ["--threads", 2]):
            done = self.run_to_end(program, *inputs, "--stats", *way)
            results = {line["output"]: line["item"] for line in map(json.loads, done.stdout.splitlines())}
            self.assertEqual(results, expected)
            items = [int(line.split()[2]) for line in done.stderr.splitlines() if "program.hf:" in line]
            self.assertLessEqual(max(items), most_items_for_an_edge * len(edges))

    def test_no_operator_gives_the_pairs_at_a_hub(self):
        self.check(PROGRAM, {"triangles": 3, "paths": SPOKES}, 1)

    def test_nor_on_a_timeline_or_in_a_cycle_with_deletions(self):
        self.check(WEIGHED, {"on_timeline": 3, "in_cycle": 2}, 3)


if __name__ == "__main__":
    unittest.main()
