"""Runs the command in each example's header, and two of the examples on real input.

Expected output is in tests/examples. `tools/test --update-golden` rewrites it, and `tools/test --slow`
also builds the examples that are otherwise only interpreted.
"""

import json
import os
import random
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
import unittest
from collections import defaultdict
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent))
from running import HFC, ROOT, SLOW

DATA = Path(os.environ.get("HF_SHARED_DATA", ROOT.parent / "shared" / "data"))
COMPILED = {"chat", "bars", "components", "hotel"}


def hfc(*arguments, stdin=""):
    done = subprocess.run(
        [HFC, *map(str, arguments)], cwd=ROOT, input=stdin, capture_output=True, text=True, check=False
    )
    if done.returncode != 0 or done.stderr:
        raise AssertionError(f"hfc {arguments}: exit {done.returncode}\n{done.stderr}")
    return done.stdout


def header_command(example):
    found = re.search(r"^//   hfc ((?:.*\\\n//)*.*)", example.read_text(), re.MULTILINE)
    return shlex.split(found[1].replace("\\\n//", "")) if found else None


def rows_of(path):
    return [tuple(line.split("\t")) for line in path.read_text().splitlines()]


def points_to(allocations, copies, loads, stores):
    """The analysis by its rules, applied until nothing changes."""
    assign, held, size = set(copies), set(allocations), None
    while size != (size := len(assign) + len(held)):
        held |= {(d, o) for s, d in assign for v, o in held if v == s}
        alias = {(x, y) for x, o in held for y, p in held if o == p}
        assign |= {(s, d) for s, p, f in stores for q, d, g in loads if f == g and (p, q) in alias}
    return {"assign": assign, "var_points_to": held, "alias": alias}


class Examples(unittest.TestCase):
    def test_each_header_command_gives_the_expected_output(self):
        for example in sorted((ROOT / "examples").rglob("*.hf")):
            if example.parent.name == "tpch":
                continue  # test_tpch.py has them.
            expected = ROOT / "tests" / "examples" / f"{example.stem}.txt"
            command = header_command(example)
            with self.subTest(example.stem):
                if command is None or any("listen:" in word for word in command):
                    self.assertFalse(expected.exists())
                    hfc("check", example)
                    continue
                if os.environ.get("HF_UPDATE_GOLDEN"):
                    expected.write_text(hfc(*command, "--interpret"))
                want = expected.read_text().splitlines()
                self.assertTrue(want)
                self.assertCountEqual(hfc(*command, "--interpret").splitlines(), want)
                if example.stem in COMPILED or SLOW:
                    self.assertCountEqual(hfc(*command).splitlines(), want)

    def check_points_to(self, files, expected, *options):
        inputs = [f"--in={name}={path}" for name, path in files.items()]
        formats = [f"--format={name}=tsv" for name in files]
        got = defaultdict(list)
        for line in hfc("run", "examples/points_to.hf", *inputs, *formats, *options).splitlines():
            record = json.loads(line)
            got[record["output"]].append(tuple(record["item"]))
        for name, rows in expected.items():
            self.assertEqual(sorted(got[name]), sorted(rows), name)

    @unittest.skipUnless((DATA / "pointsto").is_dir(), "needs Soufflé's pointsto data")
    def test_points_to_agrees_with_souffle(self):
        given = {"allocations": "AssignAlloc", "copies": "PrimitiveAssign", "loads": "Load", "stores": "Store"}
        wanted = {"assign": "Assign", "var_points_to": "VarPointsTo", "alias": "Alias"}
        files = {name: DATA / "pointsto" / f"{stem}.facts" for name, stem in given.items()}
        expected = {name: rows_of(DATA / "pointsto" / f"{stem}.csv") for name, stem in wanted.items()}
        for options in [], ["--batch", "40"], ["--interpret"]:
            self.check_points_to(files, expected, *options)

    def test_points_to_with_real_recursion(self):
        generator = random.Random(3)

        def rows(count, columns):
            sizes = {"v": 60, "h": 12, "f": 3}
            return [tuple(f"{c}{generator.randrange(sizes[c])}" for c in columns) for _ in range(count)]

        given = {
            "allocations": rows(20, "vh"),
            "copies": rows(40, "vv"),
            "loads": rows(25, "vvf"),
            "stores": rows(25, "vvf"),
        }
        expected = points_to(**given)
        without_fields = points_to(given["allocations"], given["copies"], [], [])
        self.assertGreater(expected["var_points_to"], without_fields["var_points_to"])
        with tempfile.TemporaryDirectory() as folder:
            files = {name: Path(folder, name) for name in given}
            for name, path in files.items():
                path.write_text("".join("\t".join(row) + "\n" for row in given[name]))
            for options in [], ["--batch", "3"], ["--interpret"]:
                self.check_points_to(files, expected, *options)

    @unittest.skipUnless(shutil.which("dpkg-query"), "needs Debian")
    def test_dependencies_of_the_installed_packages(self):
        query = ["dpkg-query", "-W", "-f", r"${Package}\t${Pre-Depends},${Depends}\n"]
        listing = subprocess.run(query, capture_output=True, text=True, check=True).stdout
        direct = defaultdict(set)
        for package, depends in (line.split("\t") for line in listing.splitlines()):
            direct[package] |= set(re.findall(r"(?:^|[,|]) *([^ ,|:(]+)", depends))
        want = []
        for package in list(direct):
            reached = set()
            fresh = direct[package]
            while fresh:
                reached |= fresh
                fresh = {name for other in fresh for name in direct[other]} - reached
            want += [[package, name] for name in reached]
        options = ["--format", "packages=tsv", "--batch", "50"]
        got = hfc("run", "examples/dependencies.hf", *options, stdin=listing)
        self.assertEqual(sorted(map(json.loads, got.splitlines())), sorted(want))


if __name__ == "__main__":
    unittest.main()
