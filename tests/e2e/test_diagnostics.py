"""What hfc says about each file in tests/diagnostics is in the .stderr file beside it.

HF_UPDATE_GOLDEN=1 rewrites those files. The second half feeds the checker programs that are too
large or too deep, which it must refuse or accept without crashing or hanging.
"""

import os
import re
import subprocess
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
FOLDER = ROOT / "tests" / "diagnostics"
HFC = str(Path(os.environ["HFC"]).resolve())


def diagnose(path):
    command = "opt" if path.suffix == ".ir" else "check"
    return subprocess.run([HFC, command, path.name], cwd=path.parent, capture_output=True, text=True, timeout=120)


class Golden(unittest.TestCase):
    def test_each_file_gets_its_diagnostics(self):
        for path in sorted([*FOLDER.glob("*.hf"), *FOLDER.glob("*.ir")]):
            with self.subTest(path.name):
                done = diagnose(path)
                # Where the standard library lies, and how long its files are, may change.
                got = re.sub(r"^.*/stdlib/(\w+\.hf):\d+:", r"std/\1:", done.stderr, flags=re.M)
                got = re.sub(r"^(std/.*\n) *\d+ \|", r"\1      |", got, flags=re.M)
                expected = path.with_suffix(".stderr")
                if os.environ.get("HF_UPDATE_GOLDEN") == "1":
                    expected.write_text(got)
                self.assertEqual(got, expected.read_text())
                self.assertEqual(done.returncode, 1 if ": error: " in got else 0)

    def test_every_kind_is_provoked(self):
        headers = "".join(path.read_text() for path in ROOT.glob("compiler/*/diagnostic_kinds.h"))
        kinds = re.findall(r'DiagnosticKind k\w+\{\s*"(\w+)"', headers)
        shown = "".join(path.read_text() for path in FOLDER.glob("*.stderr"))
        self.assertGreater(len(kinds), 50)
        self.assertEqual([kind for kind in kinds if f"[{kind}]\n" not in shown], [])


def mapped(body, items=""):
    return f"{items}\ninput xs: i64; output out; xs -> map(|x| {body}) -> out;"


def numbered(template, count):
    return "\n".join(template.format(i=i, before=i - 1) for i in range(1, count + 1))


class Limits(unittest.TestCase):
    def check(self, text):
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder) / "limits.hf"
            path.write_text(text)
            return diagnose(path)

    def refuses(self, kind, programs):
        for name, text in programs.items():
            with self.subTest(name):
                done = self.check(text)
                self.assertEqual(done.returncode, 1, done.stderr[:500])
                self.assertIn(f"[{kind}]", done.stderr)
                self.assertLess(len(done.stderr), 50_000)

    def test_deep_nesting(self):
        n = 5_000
        self.refuses(
            "too_deep",
            {
                "parentheses": mapped("(" * n + "x" + ")" * n),
                "just too many": mapped("(" * 257 + "x" + ")" * 257),
                "blocks": mapped("{" * n + "x" + "}" * n),
                "sum": mapped("x" + " + x" * n),
                "assignments": mapped("x" + " = x" * n),
                "methods": mapped("x" + ".abs()" * n),
                "prefixes": mapped("!" * n + "x"),
                "casts": mapped("x" + " as i64" * n),
                "closures": mapped("|| " * n + "x"),
                "returns": mapped("return " * n + "x"),
                "else if": mapped("if x == 0 { 0 } else " * n + "{ 1 }"),
                "conditions": mapped("if " * n + "true" + " { true } else { false }" * n),
                "types": "input xs: " + "Vec<" * n + "i64" + ">" * n + ";",
                "patterns": mapped("{ let " + "a @ " * n + "_ = x; }"),
            },
        )

    def test_explosions(self):
        flow = "flow f{i}() [a] -> [b] {{ a -> f{before}() -> f{before}() -> b; }}"
        self.refuses(
            "too_large",
            {
                "flows": "flow f0() [a] -> [b] { a -> b; }"
                + numbered(flow, 60)
                + "source_iter([1]) -> f60() -> null();",
                "inlined functions": mapped(
                    "f60(|y| y, x)",
                    "fn f0(g, x) { g(x) }" + numbered("fn f{i}(g, x) {{ f{before}(g, f{before}(g, x)) }}", 60),
                ),
                "call chain": mapped("f2000(x)", "fn f0(x) { x }" + numbered("fn f{i}(x) {{ f{before}(x) }}", 2000)),
                "inferred types": "source_iter([1])" + " -> map(|x| (x, x))" * 60 + " -> null();",
                "deep types": "source_iter([1])" + " -> map(|x| [x])" * 300 + " -> null();",
                "structs": "struct S0 { a: i64 }"
                + numbered("struct S{i} {{ a: S{before}, b: S{before} }}", 60)
                + "input xs: S60; xs -> null();",
                "aliases": "type T0<A> = (A, A);"
                + numbered("type T{i}<A> = T{before}<T{before}<A>>;", 60)
                + "input xs: T60<i64>; xs -> null();",
                "aggregate arguments": "aggregate fn f0(x) { sum(x) }"
                + numbered("aggregate fn f{i}(x) {{ f{before}(x + x) }}", 60)
                + "source_iter([1]) -> aggregate(|x| f60(x)) -> null();",
                "self-application": mapped("{ let w = |f| f(f); w(w) }"),
            },
        )

    def test_large_programs_are_accepted(self):
        programs = {
            "5,000 operators": "input xs: i64; output out; s0 = xs; s5000 -> out;"
            + numbered("s{i} = s{before} -> map(|x| if x > {i} {{ x - 1 }} else {{ x }});", 5000),
            "nesting of 250": mapped("(1 + " * 250 + "x" + ")" * 250),
            "long list": mapped("[" + "x, " * 5000 + "]"),
            "long block": mapped("{ let a0 = x;" + numbered("let a{i} = a{before};", 2000) + "x }"),
            "many arms": mapped("match x {" + numbered("{i} => {{ {i} }}", 1000) + "_ => 0 }"),
            "many aggregates": "input xs: i64; output out; xs -> aggregate::<'static>(|x| ["
            + numbered("max(x + {i}),", 2000)
            + "]) -> out;",
            "doubling calls": mapped(
                "f60(x)",
                "fn f0(x) { x }" + numbered("fn f{i}(x) {{ f{before}(f{before}(x)) }}", 60),
            ),
        }
        for name, text in programs.items():
            with self.subTest(name):
                done = self.check(text)
                self.assertEqual((done.returncode, done.stderr[:500]), (0, ""))
