"""The commands of hfc, its exit statuses and its build cache."""

import json
import os
import shlex
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

HFC = Path(os.environ["HFC"]).resolve()
DOUBLE = "input numbers: i64;\noutput doubled;\nnumbers -> map(|n| n * 2) -> doubled;\n"
EXTERN = 'extern "f.h" { fn f(n: i64) -> i64; }\noutput out;\nsource_iter([1]) -> map(|n| f(n)) -> out;\n'

# Stands in for the C++ compiler where only the cache is under test: logs each build, and makes a
# program of 400 kB that prints "built".
FAKE_COMPILER = """#!/bin/bash
[[ $* == *program.cpp* ]] && echo build >> "${0%/*}/builds"
while [[ $1 != -o ]]; do shift; done
printf '#!/bin/sh\\necho built\\n#%400000s\\n' '' > "$2"
chmod +x "$2"
"""


class Scratch(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory(suffix=" with 'odd' $name")))
        self.environment = dict(os.environ)
        self.write("double.hf", DOUBLE)

    def write(self, name, text):
        (self.folder / name).write_text(text)
        return self.folder / name

    def start(self, *words, **variables):
        pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
        return subprocess.Popen([HFC, *words], cwd=self.folder, env=self.environment | variables, text=True, **pipes)

    def hfc(self, *words, stdin="", status=0, **variables):
        """Its stdout if it is to succeed, else its stderr."""
        process = self.start(*words, **variables)
        out, err = process.communicate(stdin, timeout=120)
        self.assertEqual(process.returncode, status, err)
        return err if status else out


class Commands(Scratch):
    def test_wrong_usage_exits_with_2(self):
        for line, hint in {
            "": "Commands",
            "frob": "no command 'frob'",
            "double.hf": "hfc run double.hf",
            "--frob": "hfc --help",
            "check": "FILE is required",
            "run": "FILE is required",
            "run --batch 2": "hfc run --help",
            "check double.hf extra": "extra",
            "emit double.hf -O9": "-O",
            "emit double.hf -o double.hf": "is a source",
            "build double.hf -o ./double.hf": "is a source",
            "emit double.hf --library --class a-b": "identifier",
            "dump double.hf --format png": "mermaid",
            "dump double.hf --after nothing": "deliver",
            "run double.hf --interpret --frob": "--frob",
        }.items():
            with self.subTest(line):
                self.assertIn(hint, self.hfc(*line.split(), status=2))
        self.assertEqual((self.folder / "double.hf").read_text(), DOUBLE)

    def test_files_that_cannot_be_used_exit_with_1(self):
        for line, cause in {
            "check missing.hf": "No such file",
            "check .": "Is a directory",
            "check /dev/zero": "larger than the limit",
            "emit double.hf -o /dev/full": "No space left",
            "emit double.hf -o missing/out.cpp": "cannot write 'missing/out.cpp'",
            "build double.hf -O0 -o missing/out": "cannot write 'missing/out'",
        }.items():
            with self.subTest(line):
                self.assertIn(cause, self.hfc(*line.split(), status=1))

    def test_version_and_help(self):
        self.assertRegex(self.hfc("--version"), r"^hfc \d+\.\d+\.\d+\n$")
        self.assertIn("--interpret", self.hfc("run", "--help"))
        self.assertIn("--library", self.hfc("help", "emit"))
        self.assertIn("numbers", self.hfc("run", "double.hf", "--help", CXX="/missing"))

    def test_options_may_stand_on_either_side_of_the_file(self):
        for line in ("--batch 1 --interpret double.hf --trace", "double.hf --trace --batch=1 -O0"):
            trace = self.hfc("run", *line.split(), stdin="1\n2\n").splitlines()
            self.assertEqual([(row["tick"], row["item"]) for row in map(json.loads, trace)], [(0, 2), (1, 4)])

    def test_a_built_program_stands_alone(self):
        self.hfc("build", "double.hf", "-O0")
        (self.folder / "double.hf").unlink()
        self.assertEqual(subprocess.check_output([self.folder / "double"], input=b"4\n", env={}), b"8\n")

    @unittest.skipUnless(shutil.which("clang++"), "needs clang++")
    def test_clang_builds_programs(self):
        self.assertEqual(self.hfc("run", "double.hf", stdin="4\n", CXX="clang++"), "8\n")

    def test_a_missing_compiler_is_explained(self):
        for variables in ({"CXX": "no-such-c++"}, {"CXX": "", "PATH": str(self.folder)}):
            self.assertIn("no C++ compiler", self.hfc("run", "double.hf", status=1, **variables))
            self.assertEqual(self.hfc("run", "double.hf", "--interpret", stdin="4\n", **variables), "8\n")
        self.assertIn("needs C++20", self.hfc("run", "double.hf", status=1, CXX="false"))

    def test_a_c_compiler_in_cxx_is_explained(self):
        self.assertIn("CXX should name g++", self.hfc("run", "double.hf", "-O0", status=1, CXX="cc"))

    def test_a_change_to_what_an_extern_needs_is_noticed(self):
        self.write("main.hf", EXTERN)
        self.write("f.h", '#include "g.h"\nlong h();\ninline long f(long n) { return n + g + h(); }\n')
        for g, h in ((10, 100), (20, 100), (20, 200)):
            self.write("g.h", f"constexpr long g = {g};\n")
            self.write("h.cpp", f"long h() {{ return {h}; }}\n")
            self.assertEqual(self.hfc("run", "main.hf", "-O0", HFC_LDFLAGS="h.cpp"), f"{1 + g + h}\n")
        (self.folder / "g.h").unlink()
        self.assertIn("g.h", self.hfc("run", "main.hf", "-O0", status=1))

    def test_opt_runs_passes_on_what_dump_prints(self):
        written = self.hfc("dump", "double.hf", "--after", "sema")
        self.assertEqual(self.hfc("opt", stdin=written), written)
        self.assertEqual(self.hfc("opt", "--passes", "all", stdin=written), self.hfc("dump", "double.hf"))
        self.assertRegex(
            self.hfc("opt", stdin=written.replace("%0\n", "%9\n") + "?", status=1), r"<stdin>:\d+:\d+: error"
        )

    def test_completion_offers_commands_options_and_choices(self):
        self.write("completion", self.hfc("manual", "bash"))
        for line, offer in {
            "ch": "check",
            "dump --format m": "mermaid",
            "run a --bat": "--batch",
            "check a": "",
        }.items():
            words = shlex.join([str(HFC), *line.split()])
            script = f"source completion; COMP_WORDS=({words}); COMP_CWORD={len(line.split())}; _hfc; echo $COMPREPLY"
            self.assertEqual(subprocess.check_output(["bash", "-c", script], cwd=self.folder, text=True).strip(), offer)


class Cache(Scratch):
    def setUp(self):
        super().setUp()
        compiler = self.write("c++", FAKE_COMPILER)
        compiler.chmod(0o755)
        self.cache = self.folder / "cache"
        self.environment |= {"CXX": str(compiler), "HFC_CACHE_DIR": str(self.cache)}

    def builds(self):
        return (self.folder / "builds").read_text().count("build")

    def variant(self, factor):
        return self.write(f"times{factor}.hf", DOUBLE.replace("* 2", f"* {factor}")).name

    def test_only_a_change_builds_again(self):
        self.hfc("run", "double.hf")
        self.write("double.hf", DOUBLE + "// A comment.\n")
        self.hfc("run", "double.hf")
        self.assertEqual(self.builds(), 1)
        self.write("double.hf", DOUBLE.replace("* 2", "* 3"))
        self.hfc("run", "double.hf")
        self.hfc("run", "double.hf", "-O0")
        self.hfc("run", "double.hf", HFC_CXXFLAGS="-g")
        self.write("c++", FAKE_COMPILER + "# A newer version.\n")
        self.hfc("run", "double.hf")
        self.assertEqual(self.builds(), 5)

    def test_concurrent_runs_build_once(self):
        runs = [self.start("run", "double.hf") for _ in range(8)]
        self.assertEqual([run.communicate()[0] for run in runs], ["built\n"] * 8)
        self.assertEqual(self.builds(), 1)

    def test_the_least_recently_used_go_and_other_files_stay(self):
        self.cache.mkdir()
        mine = self.write("cache/mine", "not the cache's")
        for factor in range(3, 12):
            self.hfc("run", "double.hf", HFC_CACHE_SIZE="2")
            self.hfc("run", self.variant(factor), HFC_CACHE_SIZE="2")
        self.assertEqual(self.builds(), 10)
        self.assertLess(sum(path.stat().st_size for path in self.cache.glob("*/*")), 2 << 20)
        self.assertTrue(mine.exists())

    def test_eviction_spares_what_other_runs_are_using(self):
        names = [self.variant(factor) for factor in range(3, 7)]
        runs = [self.start("build", names[at % 4], "-o", f"out{at}", HFC_CACHE_SIZE="0") for at in range(12)]
        self.assertEqual([(run.communicate()[1], run.returncode) for run in runs], [("", 0)] * 12)

    def test_an_unusable_home_falls_back_on_a_temporary_folder(self):
        variables = {"HFC_CACHE_DIR": "", "XDG_CACHE_HOME": "/dev/null", "TMPDIR": str(self.folder)}
        self.assertEqual(self.hfc("run", "double.hf", **variables), "built\n")
        self.assertIn("HFC_CACHE_DIR", self.hfc("run", "double.hf", status=1, HFC_CACHE_DIR="/dev/null/cache"))
