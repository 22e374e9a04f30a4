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
SPOKES = 5000


class JoinChainTest(RunningTest):
    def test_no_operator_gives_the_pairs_at_a_hub(self):
        edges = [edge for spoke in range(1, SPOKES + 1) for edge in ((0, spoke), (spoke, 0))] + [(1, 2)]
        self.write("edges.csv", "".join(f"{a},{b}\n" for a, b in edges))
        self.write("wanted.csv", "7,0\n")
        program = self.built(PROGRAM)
        for batching in ([], ["--batch", 100]):
            done = self.run_to_end(
                program, "--in", "edges=edges.csv", "--in", "wanted=wanted.csv", "--stats", *batching
            )
            results = {line["output"]: line["item"] for line in map(json.loads, done.stdout.splitlines())}
            self.assertEqual(results, {"triangles": 3, "paths": SPOKES})
            items = [int(line.split()[2]) for line in done.stderr.splitlines() if "program.hf:" in line]
            self.assertLessEqual(max(items), len(edges))


if __name__ == "__main__":
    unittest.main()
