"""Compares what hfc prints with files in the repository. `tools/test --update-golden` rewrites them."""

import os
import re
import subprocess
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
HFC = Path(os.environ["HFC"]).resolve()
GOLDEN = ROOT / "tests/golden"

# For each tests/golden/NAME.hf, the files NAME.SUFFIX.
VIEWS = {
    "sema.ir": ["dump", "--after", "sema"],
    "ir": ["dump"],
    "plan": ["dump", "--plan"],
    "cpp": ["emit"],
}
# The C++ holds the plan's text, which has a file of its own here.
STORED_PLAN = re.compile(r'(flow\.plan =)\n(?: +".*\n)+')
PICTURES = {"dot": "dot", "mmd": "mermaid", "json": "json"}


class Golden(unittest.TestCase):
    maxDiff = None

    def compare(self, path, *arguments):
        done = subprocess.run([HFC, *arguments], cwd=GOLDEN, capture_output=True, text=True)
        self.assertEqual(done.returncode, 0, done.stderr)
        text = STORED_PLAN.sub(r"\1 ...;\n", done.stdout)
        if os.environ.get("HF_UPDATE_GOLDEN"):
            path.write_text(text)
        self.assertEqual(text, path.read_text(), "if this is intended, run tools/test --update-golden")

    def test_ir_and_cpp(self):
        programs = sorted(GOLDEN.glob("*.hf"))
        self.assertTrue(programs)
        for program in programs:
            for suffix, arguments in VIEWS.items():
                with self.subTest(program=program.name, view=suffix):
                    self.compare(program.with_suffix(f".{suffix}"), *arguments, program.name)

    def test_other_formats(self):
        for suffix, form in PICTURES.items():
            with self.subTest(form):
                self.compare(GOLDEN / f"reach.{suffix}", "dump", "reach.hf", "--format", form)

    def test_other_formats_of_the_plan(self):
        for form in ["dot", "json"]:
            with self.subTest(form):
                self.compare(GOLDEN / f"reach.plan.{form}", "dump", "--plan", "reach.hf", "--format", form)

    def test_operator_reference(self):
        self.compare(ROOT / "docs/operators.md", "manual", "operators")
