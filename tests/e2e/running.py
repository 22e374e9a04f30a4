"""What the tests of running programs share: a scratch folder, and processes to talk to."""

import json
import os
import select
import subprocess
import tempfile
import time
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
HFC = str(Path(os.environ["HFC"]).resolve())
PATIENCE = 30
SLOW = bool(os.environ.get("HF_SLOW"))  # Set by tools/test --slow.

ECHO = "input xs: i64; output ys; xs -> ys;"
TOTAL = "input xs: i64; output total; xs -> fold::<'static>(|| 0, |a, x| a + x) -> seal() -> total;"


def numbers(values):
    return "".join(f"{value}\n" for value in values)


def traced(text):
    return [(line["tick"], line["item"]) for line in map(json.loads, text.splitlines())]


def build_in(folder, source):
    path = folder / "program.hf"
    path.write_bytes(source if isinstance(source, bytes) else source.encode())
    subprocess.run([HFC, "build", path, "-o", folder / "program"], check=True, timeout=300)
    return [str(folder / "program")]


class RunningTest(unittest.TestCase):
    patience = PATIENCE  # For one command.

    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    @classmethod
    def built_for_all(cls, source):
        """For setUpClass()."""
        return build_in(Path(cls.enterClassContext(tempfile.TemporaryDirectory())), source)

    def write(self, name, content):
        path = self.folder / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    def read(self, name):
        return (self.folder / name).read_text()

    def interpreted(self, source):
        return [HFC, "run", str(self.write("program.hf", source)), "--interpret"]

    def built(self, source):
        return build_in(self.folder, source)

    def command(self, program, options):
        """`program` is source text, or a command."""
        return (self.interpreted(program) if isinstance(program, str) else program) + list(map(str, options))

    def run_to_end(self, program, *options, stdin="", status=0):
        done = subprocess.run(
            self.command(program, options),
            cwd=self.folder,
            input=stdin,
            capture_output=True,
            text=True,
            timeout=self.patience,
            check=False,
        )
        self.assertEqual(done.returncode, status, done.stderr)
        return done

    def spawn(self, command):
        pipe = subprocess.PIPE
        process = subprocess.Popen(command, cwd=self.folder, stdin=pipe, stdout=pipe, stderr=pipe, bufsize=0)
        self.enterContext(process)
        self.addCleanup(process.kill)
        return process

    def start(self, program, *options):
        return self.spawn(self.command(program, options))

    def line(self, stream, patience=PATIENCE):
        self.assertTrue(select.select([stream], [], [], patience)[0], "no answer")
        return stream.readline().decode().rstrip("\n")

    def until(self, condition):
        deadline = time.monotonic() + PATIENCE
        while not condition():
            self.assertLess(time.monotonic(), deadline, "waited in vain")
            time.sleep(0.001)
