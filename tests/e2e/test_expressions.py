"""Any expression that `hfc check` accepts must build, and do what the interpreter does.

HF_EXPRESSION_SEEDS=FROM:TO runs other seeds than the usual ones. Even seeds are built with g++ and
odd ones with clang++, where it is installed.
"""

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent))
from random_expressions import CONSTRUCTORS, RISKY_RULES, RULES, STATEMENTS, Generator
from running import HFC, ROOT, SLOW

SEEDS = os.environ.get("HF_EXPRESSION_SEEDS", "0:20" if SLOW else "0:2")
CASES = 24
ROWS = 3


def run(*command, **options):
    return subprocess.run(list(map(str, command)), capture_output=True, timeout=600, **options)


def outcome(result):
    """Status, errors, what was printed (in order) and the items (in any)."""
    lines = result.stdout.decode().split("\n")
    items = [line for line in lines if line.startswith('{"tick"')]
    errors = [line for line in result.stderr.decode().split("\n") if "error" in line.split(": ")[:2]]
    return result.returncode, errors, [line for line in lines if line not in items], sorted(items)


class RandomExpressions(unittest.TestCase):
    maxDiff = 4000

    def compare(self, seed, folder):
        generator = Generator(seed)
        prelude, cases = generator.prelude(), [generator.case(number) for number in range(CASES)]
        source, script, program = folder / "program.hf", folder / "ticks.jsonl", folder / "program"
        source.write_text(prelude + "\n".join(cases) + "\n")
        compiler = shutil.which(["g++", "clang++"][seed % 2])
        built = run(HFC, "build", source, "-o", program, env=os.environ | ({"CXX": compiler} if compiler else {}))
        self.assertEqual(built.returncode, 0, built.stderr.decode()[:4000])

        successes = 0
        for number, case in enumerate(cases):
            # A run ends at its first error, so each case gets its own. The line numbers stay.
            source.write_text(prelude + "\n" * number + case + "\n")
            script.write_text(json.dumps({"calls": [[number, generator.row()] for _ in range(ROWS)]}) + "\n")
            expected = outcome(run(HFC, "run", source, "--interpret", "--ticks", script, "--trace"))
            actual = outcome(run(program, "--ticks", script, "--trace"))
            self.assertEqual(actual, expected, f"\n{case}\n{script.read_text()}")
            successes += expected[0] == 0
        self.assertGreater(successes, CASES // 2)

    def test_every_documented_method_has_a_rule(self):
        section = (ROOT / "docs/language.md").read_text().split("### Methods")[1].split("\n#")[0]
        documented = set(re.findall(r"\w+", " ".join(re.findall(r"\| `([^`]*)` \|$", section, re.MULTILINE))))
        self.assertGreater(len(documented), 150)
        generated = re.findall(r"(\w+)(?:::<[^(]*)?\(", CONSTRUCTORS + RULES + RISKY_RULES + STATEMENTS)
        self.assertEqual(documented - set(generated), set())

    def test_compiled_expressions_agree_with_the_interpreter(self):
        for seed in range(*map(int, SEEDS.split(":"))):
            with self.subTest(seed=seed), tempfile.TemporaryDirectory() as folder:
                self.compare(seed, Path(folder))


if __name__ == "__main__":
    unittest.main()
