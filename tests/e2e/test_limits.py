"""Each stated limit: the greatest program within it is built and runs right, and the next is refused."""

import json
import os
import shutil
import subprocess
import unittest
from collections.abc import Callable
from typing import NamedTuple

from running import HFC, SLOW, RunningTest


class Limit(NamedTuple):
    """`program(n)` reads the input `xs`, which gets the one item 1, and writes `out`."""

    greatest: int
    refusal: str
    program: Callable[[int], str]
    answer: Callable[[int], object]


def piped(steps, items=""):
    return f"{items}\ninput xs: i64; output out; xs -> {steps} -> out;"


def mapped(body, items=""):
    return piped(f"map(|x| {body})", items)


def numbered(template, count, separator="\n"):
    return separator.join(template.format(i=i, before=i - 1) for i in range(1, count + 1))


def stored(steps, items=""):
    """The items are hashed, compared, kept and written as text."""
    return piped(f'{steps} -> unique::<\'static>() -> sort() -> map(|x| format!("{{x:?}}").len())', items)


def nested_flows(n):
    inner = "flow f0() [a] -> [b] { a -> b; }"
    return piped(
        f"f{n - 1}()", inner + numbered("flow f{i}() [a] -> [b] {{ a -> f{before}() -> map(|x| x + 1) -> b; }}", n - 1)
    )


def call_chain(n):
    return mapped(f"f{n}(x)", "fn f0(x) { x }" + numbered("fn f{i}(x) {{ f{before}(x) + 1 }}", n))


def wide_tuple(n):
    return stored(f"map(|x| ({'x, ' * n}))")


def partition(n):
    return f"input xs: i64; output out; p = xs -> partition(|x| {n - 1}); p[{n - 1}] -> out;" + "".join(
        f"p[{i}] -> null();" for i in range(n - 1)
    )


def timeline(n):
    time = "(" + ", ".join(["x"] * n) + ")"
    return piped(f"map(|x| (x, {time}, 1)) -> timeline() -> unique() -> changes() -> map(|(x, _, _)| x)")


def many_expressions(n):
    return mapped(
        numbered("f{i}(x)", n, " + "), numbered("fn f{i}(x: i64) -> i64 {{ [" + "x, " * 4999 + "x].len() }}", n)
    )


def same(n):
    return n


def one(_):
    return 1


QUICK = {
    "brackets": Limit(255, "too_deep", lambda n: mapped("(" * n + "x" + ")" * n), one),
    "blocks": Limit(255, "too_deep", lambda n: mapped("{ let x = x + 1; " * n + "x" + "}" * n), lambda n: n + 1),
    "a chain of operators": Limit(256, "too_deep", lambda n: mapped("x" + " + x" * n), lambda n: n + 1),
    "a chain of methods": Limit(256, "too_deep", lambda n: mapped("x" + ".abs()" * n), one),
    "else if": Limit(255, "too_deep", lambda n: mapped("if x == 0 { 0 } else " * n + "{ 1 }"), one),
    "flows": Limit(256, "too_large", nested_flows, same),
    "calls": Limit(340, "too_large", call_chain, lambda n: n + 1),
    "instances": Limit(
        1024, "bad_part", lambda n: f"input xs: i64; output out; part p[{n}] {{ xs -> map(|x| x) -> out; }}", one
    ),
    "coordinates": Limit(4, "not_a_time", timeline, one),
    "a format's width": Limit(10_000, "bad_format", lambda n: mapped(f'format!("{{x:{n}}}").len()'), same),
    "a format's precision": Limit(
        100, "bad_format", lambda n: mapped(f'format!("{{:.{n}}}", x as f64).len()'), lambda n: n + 2
    ),
}
LONG = {
    "Vecs": Limit(255, "too_large", lambda n: stored(" -> ".join(["map(|x| [x])"] * n)), lambda n: 2 * n + 1),
    "Options": Limit(255, "too_large", lambda n: stored(" -> ".join(["map(Some)"] * n)), one),
    "tuples": Limit(255, "too_large", lambda n: stored(" -> ".join(["map(|x| (x, 1))"] * n)), lambda n: 4 * n + 1),
    "parts of a type": Limit(19_999, "too_large", wide_tuple, lambda n: 2 * n + 1),
    "aggregates": Limit(
        2000,
        "too_large",
        lambda n: piped(f"aggregate(|x| [{numbered('max(x + {i})', n, ', ')}]) -> map(|all| all.last())"),
        lambda n: n + 1,
    ),
    "ports": Limit(4096, "unknown_port", partition, one),
    "operators": Limit(99_998, "too_large", lambda n: piped(" -> ".join(["map(|x| x + 1)"] * n)), lambda n: n + 1),
    "expressions": Limit(199, "too_large", many_expressions, lambda n: 5000 * n),
}


class Limits(RunningTest):
    def assert_builds(self, source, answer, compilers):
        path = self.write("program.hf", source)
        for compiler in filter(shutil.which, compilers):
            done = subprocess.run(
                [HFC, "run", path, "--format", "jsonl"],
                input="1\n",
                capture_output=True,
                text=True,
                env=os.environ | {"CXX": compiler, "HFC_CXXFLAGS": "-O0"},  # Optimising adds only time here.
                timeout=3000,
                check=False,
            )
            self.assertEqual(done.returncode, 0, f"{compiler}: {done.stderr[:2000]}")
            self.assertEqual(json.loads(done.stdout), answer, compiler)

    def assert_refused(self, source, kind):
        stderr = self.run_to_end([HFC, "check"], self.write("program.hf", source), status=1).stderr
        self.assertRegex(stderr, rf"^\S+\.hf:\d+:\d+: error: .*\[{kind}\]")

    def try_both_sides(self, limits, compilers):
        for name, (greatest, refusal, program, answer) in limits.items():
            with self.subTest(name):
                self.assert_refused(program(greatest + 1), refusal)
                self.assert_builds(program(greatest), answer(greatest), compilers)

    def test_limits_that_are_quick_to_reach(self):
        self.try_both_sides(QUICK, ["g++", "clang++"] if SLOW else ["g++"])

    @unittest.skipUnless(SLOW, "the C++ compiler takes minutes")
    def test_limits_that_take_long_to_reach(self):
        for name, limit in LONG.items():
            # Clang 14 gets through a list of 5,000 items, but takes seconds for each.
            self.try_both_sides({name: limit}, ["g++"] if name == "expressions" else ["g++", "clang++"])

    def test_closures_beyond_one_class_reach_constants_and_functions(self):
        steps = numbered('map(|x| next(x) + "a text that is too long to lie inline {i}".len() / 1000)', 600, " -> ")
        self.assert_builds(piped(steps, "param STEP: i64 = 2; fn next(x) { x + STEP }"), 1201, ["g++"])

    def test_files(self):
        for i in range(1, 1001):
            self.write(f"{i}.hf", f"const C{i}: i64 = {i};")
        self.assert_refused(mapped("x + C1000", numbered('use "{i}.hf";', 1000)), "too_large")
        self.assert_builds(mapped("x + C999", numbered('use "{i}.hf";', 999)), 1000, ["g++"])


if __name__ == "__main__":
    unittest.main()
