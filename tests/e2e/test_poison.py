"""Items that a program fails on, state that a restart empties, and followed globs."""

import json
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent))
from running import ECHO, HFC, RunningTest

SHARES = "#[deletions] table t(name: String, n: i64); view v = from t select share = 100 / n select total = sum(share);"


class Poison(RunningTest):
    patience = 120

    def engines(self, source):
        return [self.interpreted(source), self.interpreted(source)[:-1]]

    def test_an_error_shows_its_item(self):
        for command in self.engines("input xs: (String, i64); output ys; xs -> map(|(_, n)| 100 / n) -> ys;"):
            said = self.run_to_end(command, stdin='["fine",1]\n["odd",0]\n', status=1).stderr
            self.assertRegex(said, r'(?s)program.hf:1:\d+: error: .*\["odd",0\]')

    def test_a_skipped_item_is_counted_and_its_deletion_is_dropped(self):
        rows = "name,n,_diff\na,10,1\nb,0,1\nc,50,1\nb,0,-1\na,10,-1\n"
        for command in self.engines(SHARES):
            done = self.run_to_end(command, "--on-error", "skip", "--rejects", "bad.jsonl", "--batch", 1, stdin=rows)
            self.assertEqual(json.loads(done.stdout), {"total": 2})
            self.assertIn("1 failing item", done.stderr)
            [rejected] = map(json.loads, self.read("bad.jsonl").splitlines())
            self.assertIn("zero", rejected["error"])

    def test_a_closure_with_state_still_stops_the_run(self):
        source = "input xs: i64; output ys; xs -> fold::<'static>(|| 9, |a, x| a / x) -> seal() -> ys;"
        self.assertIn("half changed", self.run_to_end(source, "--on-error", "skip", stdin="0\n", status=1).stderr)

    def test_a_service_that_a_row_has_stopped_goes_on_with_skip(self):
        options = ["--state", "state", "--keep-open", "--in", "t=t*.csv"]
        self.write("t1.csv", "name,n\na,10\n")
        self.run_to_end(SHARES, *options)
        self.write("t2.csv", "name,n\nb,0\nc,20\n")
        self.run_to_end(SHARES, *options, status=1)
        self.assertIn('"total":15', self.run_to_end(SHARES, *options, "--on-error", "skip").stdout)

    def test_volatile_state_is_taken_back_at_a_restart(self):
        source = """#[volatile] table online(name: String);
            view count = from online select n = count();"""
        for engine, command in enumerate(self.engines(source)):
            options = ["--state", f"state{engine}", "--keep-open", "--durable"]
            self.assertIn('{"n":2,"_diff":1}', self.run_to_end(command, *options, stdin="name\na\nb\n").stdout)
            self.assertEqual(self.run_to_end(command, *options).stdout, '{"n":2,"_diff":-1}\n{"n":0,"_diff":1}\n')

    def test_a_followed_glob_picks_up_new_files(self):
        self.write("a.csv", "1\n")
        process = self.start(ECHO, "--in", "xs=*.csv", "--follow", "xs")
        self.assertEqual(self.line(process.stdout), "1")
        self.write("b.csv", "2\n")
        self.assertEqual(self.line(process.stdout), "2")

    def test_a_built_program_keeps_the_choice_of_its_build(self):
        self.run_to_end([HFC, "build", self.write("p.hf", SHARES), "--on-error", "skip", "-o", "p"])
        self.assertEqual(self.run_to_end(["./p"], stdin="name,n\na,0\nb,4\n").stdout, '{"total":25}\n')
        self.assertIn("fixed when", self.run_to_end(["./p"], "--on-error", "fail", status=2).stderr)
