"""Runs the tests of a finished build, and ends with a line of totals. Use it through tools/test.

The suites: each program that CTest knows (unit/NAME), each folder of tests/cases in all three
modes (cases/NAME), and each tests/e2e/test_NAME.py (e2e/NAME).
"""

import argparse
import json
import os
import re
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

TESTS = Path(__file__).resolve().parent
SECONDS_PER_SUITE = 1200
SECONDS_PER_SLOW_SUITE = 7200


class Tally(NamedTuple):
    passed: int = 0
    failed: int = 0
    skipped: int = 0

    def __str__(self) -> str:
        return f"{self.passed} passed, {self.failed} failed" + (f", {self.skipped} skipped" if self.skipped else "")


@dataclass(frozen=True)
class Suite:
    name: str
    command: list[str]
    count: Callable[[str], Tally]


def last_number(pattern: str, output: str) -> int:
    return int((["0"] + re.findall(pattern, output, re.MULTILINE))[-1])


def count_plain(output: str) -> Tally:
    return Tally(last_number(r"^(\d+) passed, \d+ failed", output), last_number(r"^\d+ passed, (\d+) failed", output))


def count_random(output: str) -> Tally:
    profiles = re.findall(r"(\d+) of (\d+) programs failed", output)
    failed = sum(int(count) for count, _ in profiles)
    return Tally(sum(int(count) for _, count in profiles) - failed, failed)


def count_gtest(output: str) -> Tally:
    counts = [last_number(rf"^\[ +{word} +\] (\d+) tests?", output) for word in ("PASSED", "FAILED", "SKIPPED")]
    return Tally(*counts) if any(counts) else count_random(output)


def count_unittest(output: str) -> Tally:
    # Subtests fail one by one, so count the tests that are named.
    failed = len(set(re.findall(r"^(?:FAIL|ERROR): (\S+ \(\S+\))", output, re.MULTILINE)))
    skipped = last_number(r"^(?:OK|FAILED) \(.*skipped=(\d+)", output)
    return Tally(max(0, last_number(r"^Ran (\d+) tests? in", output) - failed - skipped), failed, skipped)


def find_suites(build: Path, slow: bool) -> Iterator[Suite]:
    modes = [] if slow else ["--modes", "interpret,optimized"]
    quick_builds = [] if slow else ["env", "HFC_CXXFLAGS=-O0"]
    for folder in sorted(path for path in (TESTS / "cases").iterdir() if path.is_dir()):
        command = [*quick_builds, sys.executable, str(TESTS / "cases/run"), str(build / "bin/hfc"), *modes, str(folder)]
        yield Suite(f"cases/{folder.name}", command, count_plain)
    for file in sorted((TESTS / "e2e").glob("test_*.py")):
        command = [sys.executable, "-m", "unittest", "discover", "-s", str(file.parent), "-p", file.name]
        yield Suite(f"e2e/{file.stem.removeprefix('test_')}", command, count_unittest)
    listing = subprocess.check_output(["ctest", "--show-only=json-v1"], cwd=build)
    for test in json.loads(listing)["tests"]:
        yield Suite(f"unit/{test['name']}", test["command"], count_gtest)


def run_suite(suite: Suite, environment: dict[str, str]) -> Tally:
    started = time.monotonic()
    seconds = SECONDS_PER_SLOW_SUITE if environment.get("HF_SLOW") else SECONDS_PER_SUITE
    # timeout(1) ends the suite's whole process group.
    done = subprocess.run(
        ["timeout", str(seconds), *suite.command],
        cwd=TESTS.parent,
        env=environment,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
    )
    output = done.stdout.decode(errors="replace")
    tally = suite.count(output)
    if done.returncode != 0 or not any(tally):
        tally = tally._replace(failed=max(tally.failed, 1))
    details = f"{output}\n(exit status {done.returncode})\n" if tally.failed else ""
    print(f"{details}{suite.name:<24} {time.monotonic() - started:5.0f} s   {tally}", flush=True)
    return tally


def main() -> int:
    parser = argparse.ArgumentParser(
        prog="tools/test", description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("names", nargs="*", help="run only the suites with one of these in their name")
    parser.add_argument("--list", action="store_true", help="list the suites")
    parser.add_argument("--slow", action="store_true", help="also run the tests that take minutes")
    parser.add_argument("--update-golden", action="store_true", help="rewrite expected output and generated docs")
    parser.add_argument("--build", type=Path, required=True, help=argparse.SUPPRESS)
    args = parser.parse_args()

    build = args.build.resolve()
    # Keeping the whole stack of each allocation takes a third of a sanitized test's time.
    defaults = {"HFC_CACHE_DIR": str(build / "cache"), "ASAN_OPTIONS": "malloc_context_size=4"}
    environment = {**defaults, **os.environ, "HFC": str(build / "bin/hfc")}
    suites = list(find_suites(build, args.slow))
    if args.slow:
        environment["HF_SLOW"] = "1"
    if args.update_golden:
        environment["HF_UPDATE_GOLDEN"] = "1"
        args.names = args.names or ["e2e/golden", "e2e/examples", "e2e/stdlib"]
    for name in args.names:
        if not any(name in suite.name for suite in suites):
            parser.error(f"no suite is named '{name}'; --list shows them")
    suites = [suite for suite in suites if not args.names or any(name in suite.name for name in args.names)]
    if args.list:
        print("\n".join(suite.name for suite in suites))
        return 0

    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        tallies = list(pool.map(lambda suite: run_suite(suite, environment), suites))
    total = Tally(*map(sum, zip(*tallies)))
    print(total)
    return int(total.failed > 0)


if __name__ == "__main__":
    sys.exit(main())
