"""Programs in Soufflé's Datalog: their files, their mistakes, their translations, and --live."""

import json
import re
import sys
import tempfile
import unittest
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent))
import random_datalog
from running import HFC, ROOT, SLOW, RunningTest

CASES = ROOT / "tests/souffle"


class SouffleTest(RunningTest):
    patience = 300

    def hfc(self, *words, status=0):
        return self.run_to_end([HFC], *words, status=status)

    def results(self, program, *options):
        """The sorted lines of each file that it writes."""
        out = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.hfc("run", program, "-D", out, *options)
        return {file.name.removesuffix(".csv"): sorted(file.read_text().splitlines()) for file in out.iterdir()}

    def test_each_case_gives_the_rows_in_its_comments(self):
        for case in sorted(CASES.glob("*.dl")):
            expected = {}
            for line in case.read_text().splitlines():
                if line.startswith("//< "):
                    name, _, rows = line[4:].partition(":")
                    expected[name] = sorted(row.strip().replace(" | ", "\t") for row in rows.split(";") if row)
            options = ["--word-size", "64"] if case.stem == "wide" else []
            with self.subTest(case.name):
                self.assertTrue(expected)
                self.assertEqual(self.results(case, "-F", CASES, *options), expected)
                self.assertEqual(self.results(case, "-F", CASES, "--interpret", *options), expected)
                translation = self.write("translation.hf", self.hfc("translate", case, *options).stdout)
                self.assertEqual(self.results(translation, "-F", CASES, "--interpret"), expected)

    def test_files_and_printing(self):
        self.write("e.txt", "a,b,c\r\n x ,1,ignored\r\n \r\nNA,-2,\r\n\r\n")
        program = """.decl e(n: number, s: symbol) .input e(filename="e.txt", delimiter=",", headers=true, columns="1:0")
            .decl one(n: number) one(n) :- e(n, " x "). .output one(IO=stdout) .printsize e
            .output e(delimiter="::", headers=true)"""
        built = self.folder / "built"
        self.hfc("build", self.write("p.dl", program), "-o", built)
        printed = self.run_to_end([built], "-F", ".", "-D", ".", "-j", "2").stdout
        self.assertEqual(printed, "---------------\none\n===============\n1\n===============\ne\t2\n")
        header, *rows = self.read("e.csv").splitlines()
        self.assertEqual((header, sorted(rows)), ("n::s", ["-2::NA", "1:: x "]))
        self.assertIn("cannot read nowhere/e.txt", self.run_to_end([built], "-F", "nowhere", status=1).stderr)
        self.write("e.txt", "a,b\nx,many\n")
        self.assertRegex(self.run_to_end([built], status=1).stderr, r'p.dl:1:\d+: error: "many" is not a number')

    def test_cells_in_quotes(self):
        self.write("p.dl", ".decl e(a: symbol, n: number) .input e(rfc4180=true) .output e(rfc4180=true)")
        self.write("e.facts", '"x,""y""",1\nplain"quote,"2"\n"",3\n",\n\n",4\n')
        self.hfc("run", "p.dl", "-c", "-w", "-D", ".")
        rows = re.findall(r"(?s).*?,\d\n", self.read("e.csv"))
        self.assertEqual(sorted(rows), ['"",3\n', '",\n\n",4\n', '"plain\\""quote",2\n', '"x,\\""y\\""",1\n'])
        for facts, cause in {'"a"b,1\n': "goes on after its quotes", '"a,1\nb,2\n': "never closed"}.items():
            self.write("e.facts", facts)
            self.assertIn(cause, self.hfc("run", "p.dl", status=1).stderr)

    def test_mistakes_are_shown_in_included_files(self):
        (self.folder / "lib").mkdir()
        self.write("lib/first.dl", "#pragma once\n#define ONE 1\n.decl a(x: number)\n")
        self.write("lib/second.dl", ".once\na(TWO).\n\na(x) :- !a(x), x = 3.\n")
        self.write("p.dl", '#include "first.dl"\n.include "second.dl"\n.include "second.dl"\na(ONE). .output a\n')
        said = self.hfc("check", "p.dl", "-I", "lib", "-M", "TWO=2", status=1).stderr
        self.assertRegex(said, r"^lib/second.dl:4:1: error: a cycle of rules passes through a negation")
        self.assertIn("first.dl", self.hfc("check", "p.dl", status=1).stderr)

    def test_refusals_and_mistakes_name_their_cause_and_line(self):
        for line, cause in {
            ".type L = [head: number, tail: L]": "a type that contains itself",
            ".decl b(x: number) choice-domain x": "`choice-domain`",
            "a(x) <= a(y) :- x < y.": "subsumption",
            "a(@f(1)).": "user-defined functors",
            "a(sin(1)).": "a functor `sin`",
            'a(ord("x")).': "`ord`",
            "a($).": "the counter",
            "a(as(1.5, number)).": "`as` between different base types",
            "a(n) :- a(x), n = count : { s(y), strlen(y) < x }.": "needs the results of its own rule",
            's(x) :- s(x), match("a[", x).': "a pattern that is not valid",
            ".input a(IO=sqlite)": 'the option IO="sqlite"',
            "a(y) :- a(x).": "nothing gives the variable `y` a value",
            "a(x) :- s(x).": "cannot be both `symbol` and `number`",
            "a(1, 2).": "has 1 columns, not 2",
            "a(x) :- b(x).": "there is no relation `b`",
            "a(3000000000).": "does not fit",
            "a(1) :- .": "`.` is not expected here",
            ".comp C : C {} .init c = C": "itself",
            f"a({'(' * 5000}1{')' * 5000}).": "nested",
            f"a({'-' * 5000}x) :- a(x).": "nested",
            f"a({'x + ' * 5000}x) :- a(x).": "nested",
            f"a(x) :- a(x){', (x = 1; x = 2)' * 40}.": "more than 4096 rules",
        }.items():
            with self.subTest(line[:40]):
                self.write("p.dl", f".decl a(x: number) .decl s(x: symbol) .output a, s\n{line}\n")
                said = self.hfc("check", "p.dl", status=1).stderr.splitlines()[0]
                self.assertTrue(said.startswith("p.dl:2:") and cause in said, said)

    def write_facts(self, facts):
        for name, rows in facts.items():
            self.write(f"{name}.facts", "".join("\t".join(map(str, row)) + "\n" for row in rows))

    def check_live(self, seed, *options):
        """Gives how many changes there were after tick 0."""
        text, outputs = random_datalog.program(seed)
        program, history = self.write("random.dl", text), list(random_datalog.history(seed, 6))
        script = [{}] + [
            {
                name: [
                    dict(zip(random_datalog.FIELDS, row), _diff=1 if row in after[name] else -1)
                    for row in before[name] ^ after[name]
                ]
                for name in after
            }
            for before, after in zip(history, history[1:])
        ]
        self.write("ticks.jsonl", "".join(json.dumps(tick) + "\n" for tick in script))
        self.write_facts(history[0])
        done = self.hfc("run", program, "--live", "--ticks", "ticks.jsonl", "--emit", "changes", "--trace", *options)
        changes = list(map(json.loads, done.stdout.splitlines()))
        views = {name: set() for name in outputs}
        for tick, facts in enumerate(history):
            for change in (change for change in changes if change["tick"] == tick):
                *row, difference = change["item"].values()
                view, line = views[change["output"]], "\t".join(map(str, row))
                self.assertEqual(difference, -1 if line in view else 1, text)
                view ^= {line}
            self.write_facts(facts)
            expected = self.results(program, "--interpret")
            self.assertEqual({name: sorted(view) for name, view in views.items()}, expected, f"tick {tick} of\n{text}")
        return sum(change["tick"] > 0 for change in changes)

    def test_each_live_tick_is_as_from_scratch(self):
        changes = 0
        for seed in range(60 if SLOW else 4):
            with self.subTest(seed=seed):
                changes += self.check_live(seed, "--threads", 1 + seed % 2)
        self.assertGreater(changes, 20)


if __name__ == "__main__":
    unittest.main()
