"""tools/hfc, in a checkout whose "compiler" is a script that takes no time to build."""

import os
import shutil
import subprocess
import tempfile
import time
import unittest
from pathlib import Path

TOOLS = Path(__file__).resolve().parents[2] / "tools"
PROJECT = """
cmake_minimum_required(VERSION 3.22)
project(stand_in NONE)
add_custom_target(hfc COMMAND sh "${PROJECT_SOURCE_DIR}/compiler/build.sh" "${PROJECT_SOURCE_DIR}" VERBATIM)
"""
BUILD = 'echo noise; echo built >> "$1/builds"; mkdir -p bin; install "$1/compiler/hfc" bin/hfc\n'
COMPILER = '#!/bin/sh\necho "$PWD" "$@"; cat; exit 3\n'


class Wrapper(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory())).resolve()
        self.root = self.folder / "a checkout"
        shutil.copytree(TOOLS, self.root / "tools")
        for name in ("compiler", "grammar", "runtime", "python/native"):
            (self.root / name).mkdir(parents=True)
        (self.root / "CMakeLists.txt").write_text(PROJECT)
        (self.root / "compiler/build.sh").write_text(BUILD)
        (self.root / "compiler/hfc").write_text(COMPILER)
        (self.root / "tools/packages.txt").write_text("[build]\nbash\n")
        self.environment = {name: value for name, value in os.environ.items() if name != "HF_BUILD_DIR"}

    def start(self, program=None):
        pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
        command = [program or self.root / "tools/hfc", "one word"]
        return subprocess.Popen(command, cwd=self.folder, env=self.environment, text=True, **pipes)

    def finish(self, process):
        """Its messages, once it has shown that it left arguments, streams and status alone."""
        out, messages = process.communicate("input\n", timeout=60)
        self.assertEqual((out, process.returncode), (f"{self.folder} one word\ninput\n", 3), messages)
        return messages

    def builds(self):
        return (self.root / "builds").read_text().count("built")

    def test_concurrent_first_runs_build_once_and_later_ones_are_silent(self):
        messages = "".join(self.finish(process) for process in [self.start() for _ in range(4)])
        self.assertEqual(messages.count("building the compiler"), 1)
        (self.folder / "link").symlink_to(self.root / "tools/hfc")
        self.assertEqual(self.finish(self.start(self.folder / "link")), "")
        self.assertEqual(self.builds(), 1)

    def test_it_builds_again_after_a_change_or_a_move(self):
        self.finish(self.start())
        time.sleep(0.02)  # File times are coarse.
        (self.root / "runtime/new.h").touch()
        self.finish(self.start())
        self.root = self.root.rename(self.folder / "moved")
        self.finish(self.start())
        self.assertEqual(self.builds(), 3)

    def test_a_failed_build_is_shown_and_tried_again(self):
        (self.root / "compiler/build.sh").write_text("echo the cause; exit 1\n")
        for _ in range(2):
            process = self.start()
            out, messages = process.communicate()
            self.assertEqual((out, process.returncode), ("", 1))
            self.assertIn("the cause", messages)

    @unittest.skipUnless(shutil.which("dpkg-query"), "needs Debian")
    def test_only_missing_packages_are_installed_and_it_says_so(self):
        (self.root / "tools/packages.txt").write_text("[build]\nbash\nhf-absent # why\n[test]\nhf-other\n")
        for name, body in {"apt-get": f'echo "$@" >> "{self.folder}/apt"', "sudo": 'exec "$@"'}.items():
            (self.folder / name).write_text(f"#!/bin/sh\n{body}\n")
            (self.folder / name).chmod(0o755)
        self.environment["PATH"] = f"{self.folder}:{os.environ['PATH']}"
        self.assertIn("installing with apt-get: hf-absent\n", self.finish(self.start()))
        self.assertTrue((self.folder / "apt").read_text().endswith("--no-install-recommends hf-absent\n"))
