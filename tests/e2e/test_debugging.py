"""What helps a user see into a run: --watch-stream, eprintln!, and the places that errors name."""

import json
import os
import re
import unittest
from unittest import mock

from running import HFC, RunningTest

TOTALS = """
input sales: (String, i64);
output best;
totals = sales -> reduce_keyed::<'static>(|a, b| a + b);
by_size = totals -> partition(|(_, n)| (n > 5) as i64);
by_size[0] -> null();
by_size[1] -> changes() -> best;
"""

USES_THE_LIBRARY = """use std::graph;
use std::time;
input edges: (i64, i64);
#[ordered] input events: (i64, i64);
output pairs; output kept;
edges -> transitive_closure::<'static>() -> pairs;
events -> dedupe_within(5, |time| time) -> kept;
"""


class Debugging(RunningTest):
    def setUp(self):
        super().setUp()
        self.enterContext(mock.patch.dict(os.environ, HFC_CXXFLAGS="-O0"))

    def ticks(self, *ticks):
        return ["--ticks", self.write("ticks.jsonl", "".join(json.dumps(tick) + "\n" for tick in ticks))]

    def modes(self, source):
        return [self.interpreted(source), [HFC, "run", str(self.folder / "program.hf")]]

    def test_a_watcher_shows_changes_and_leaves_the_result(self):
        ticks = self.ticks({"sales": [["a", 4], ["b", 1]]}, {}, {"sales": [["a", 3]]})
        watchers = ["--watch-stream", "sales", "--watch-stream", "by_size"]
        for command in self.modes(TOTALS):
            done = self.run_to_end(command, *watchers, *ticks)
            self.assertEqual(done.stdout, self.run_to_end(TOTALS, *ticks).stdout)
            self.assertCountEqual(
                done.stderr.splitlines(),
                [
                    'tick 0: sales ["a",4]',
                    'tick 0: sales ["b",1]',
                    'tick 0: by_size[0] +1 ["a",4]',
                    'tick 0: by_size[0] +1 ["b",1]',
                    'tick 2: sales ["a",3]',
                    'tick 2: by_size[0] -1 ["a",4]',
                    'tick 2: by_size[1] +1 ["a",7]',
                ],
            )

    def test_a_watcher_works_only_on_what_changed(self):
        def work(*ticks):
            options = ["--watch-stream", "totals", "--stats", *self.ticks(*ticks)]
            stats = self.run_to_end(self.modes(TOTALS)[1], *options).stderr
            return sum(map(int, re.findall(r"\.hf:\d+:\d+ +\w+ +(\d+)", stats)))

        first = {"sales": [[str(n), n] for n in range(1000)]}
        self.assertIn(work(first, {"sales": [["7", 1]]}) - work(first), range(1, 30))

    def test_a_stored_plan_does_not_drop_a_watcher(self):
        options = ["--state", "state", *self.ticks({"sales": [["a", 4]]}, {"sales": [["a", 1]]})]
        self.run_to_end(TOTALS, *options, "--max-ticks", 1)
        self.assertIn("program", self.run_to_end(TOTALS, *options, "--watch-stream", "totals", status=1).stderr)

    def test_an_unknown_stream_is_refused(self):
        stderr = self.run_to_end(TOTALS, "--watch-stream", "total", status=2).stderr
        self.assertIn("no stream 'total'; the streams are best, by_size, sales, totals", stderr)

    def test_eprintln_writes_on_stderr(self):
        for command in self.modes('input xs: i64; output ys; xs -> inspect(|x| eprintln!("saw {x}")) -> ys;'):
            done = self.run_to_end(command, stdin="7\n")
            self.assertEqual((done.stdout, done.stderr), ("7\n", "saw 7\n"))

    def test_an_error_in_the_library_names_its_use(self):
        for command in self.modes(USES_THE_LIBRARY):
            path = self.ticks({"edges": [[n, n + 1] for n in range(20)]})
            stderr = self.run_to_end(command, "--max-rounds", 2, *path, status=1).stderr
            self.assertRegex(stderr, r"^\S*program\.hf:6:10: error: .*rounds")
            stderr = self.run_to_end(command, *self.ticks({"events": [[1, 9], [1, 2]]}), status=1).stderr
            self.assertRegex(stderr, r"^\S*program\.hf:7:11: error: .*time 2 came after one of time 9")


if __name__ == "__main__":
    unittest.main()
