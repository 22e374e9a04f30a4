"""Installs hf and uses it as another project would, in paths with spaces."""

import os
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent))
from running import HFC, ROOT, SLOW

BUILD = Path(HFC).parents[1]
PROJECT = ROOT / "tests/e2e/embedding"


class Install(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory(suffix=" a b")))

    def call(self, *words, stdin=""):
        environment = os.environ | {"HFC_CACHE_DIR": str(self.folder / "cache")}
        done = subprocess.run(words, cwd=self.folder, env=environment, input=stdin, capture_output=True, text=True)
        self.assertEqual(done.returncode, 0, done.stdout + done.stderr)
        return done.stdout

    def check_tree(self, prefix):
        for path in prefix.rglob("*"):
            self.assertFalse(path.is_symlink(), path)
            if path.suffix == ".cmake":
                self.assertNotIn(str(ROOT), path.read_text())
        self.assertIn(".TH HFC", (prefix / "share/man/man1/hfc.1").read_text())
        self.assertIn("complete", (prefix / "share/bash-completion/completions/hfc").read_text())
        (self.folder / "paths.hf").write_text(
            "use std::graph;\ninput edges: (i64, i64);\noutput paths;\n"
            "source_batch(edges) -> transitive_closure() -> sort() -> paths;\n"
        )
        emitted = self.call(prefix / "bin/hfc", "emit", "paths.hf", "-o", "paths.cpp", "--depfile", "-")
        self.assertIn(str(prefix / "share/hf/stdlib/graph.hf").replace(" ", "\\ "), emitted)
        answer = self.call(prefix / "bin/hfc", "run", "paths.hf", "-O0", "--format", "csv", stdin="[1,2]\n[2,3]\n")
        self.assertEqual(answer, "1,2\n1,3\n2,3\n")
        (self.folder / "t.csv").write_text("n\n1\n2\n")
        query = self.call(prefix / "bin/hfc", "query", 'from "t.csv" select total = sum(n)')
        self.assertEqual(query, '{"total":3}\n')

    def check_project(self, *options):
        project = shutil.copytree(PROJECT, self.folder / "project")
        self.call("cmake", "-S", project, "-B", "build", "-G", "Ninja", *options)
        self.call("cmake", "--build", "build")
        self.assertEqual(self.call("build/embedder"), "all is well\n")
        self.assertEqual(self.call("build/scaler", stdin="2\n"), "21\n")
        self.assertIn("no work to do", self.call("cmake", "--build", "build"))
        (project / "settings.hf").write_text("const OFFSET: i64 = 5;\n")
        self.call("cmake", "--build", "build", "--target", "scaler")
        self.assertEqual(self.call("build/scaler", stdin="2\n"), "25\n")

    def test_an_installed_tree_can_be_moved_and_embedded(self):
        self.call("cmake", "--install", BUILD, "--prefix", self.folder / "first")
        prefix = (self.folder / "first").rename(self.folder / "moved here")
        self.check_tree(prefix)
        self.check_project(f"-DCMAKE_PREFIX_PATH={prefix}")

    @unittest.skipUnless(shutil.which("dpkg-shlibdeps"), "needs dpkg-dev")
    def test_the_debian_package(self):
        self.call("cpack", "--config", BUILD / "CPackConfig.cmake", "-B", tempfile.mkdtemp(dir=self.folder))
        [package] = self.folder.glob("*/hf_*.deb")
        depends = self.call("dpkg-deb", "--field", package, "Depends")
        for name in ("g++", "zlib1g-dev", "libstdc++6"):
            self.assertIn(name, depends)
        self.assertNotRegex(depends, "llvm|antlr")
        self.call("dpkg-deb", "--extract", package, "root")
        self.check_tree(self.folder / "root/usr")

    @unittest.skipUnless(SLOW, "builds the whole compiler again; for tools/test --slow")
    def test_fetch_content(self):
        commit = self.call("git", "-C", ROOT, "rev-parse", "HEAD").strip()
        self.check_project(f"-DHF_URL={ROOT.as_uri()}", f"-DHF_TAG={commit}")
