"""Runs every command and example in the manual, and checks its links and the options that it names.

Each page gets an empty folder, with the repository's examples/ in it and hfc on PATH. In order:
  ```hf              a whole program, which must pass `hfc check`; with `error` it must not
  ```console         each `$ command` is run, and must print the lines after it (stdout and stderr);
                     a line `...` stands for any lines
  ```sh              a script, which must succeed
  ```ANY title=NAME  saved as the file NAME, which another block must use
  ```ANY from=PATH   lines of that file, which another test builds
  ```text            a picture
Any other block is refused. With `slow`, a block runs only in `tools/test --slow`; with
`needs=PROGRAM`, only if that is on PATH.

$HF is the build folder, $HF_URL the repository, $ETCD, $NATS and $PG are servers on loopback, and $PORT
is free. $HOME is empty. Two commands stop short: `tools/test`, which is what runs this, only lists the suites
that it is given, and `sudo apt-get` only works out what it would install.
"""

import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path
from typing import NamedTuple

sys.path.insert(0, str(Path(__file__).parent))
from postgres_server import Postgres
from running import HFC, ROOT, SLOW
from servers import LOOPBACK, free_port, start_etcd, start_nats

BUILD = Path(HFC).parents[1]
PAGES = [
    ROOT / "README.md",
    *sorted(ROOT.glob("docs/*.md")),
    ROOT / "examples/README.md",
    *ROOT.glob("tests/*/README.md"),
]
BLOCK = re.compile(r"^```(\w*)(.*)\n((?s:.*?))^```$", re.MULTILINE)
COMMAND = re.compile(r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", re.MULTILINE)
TOOLS = {
    "hfc": [HFC],
    "hf-opt": [HFC, "opt"],
    "test": [sys.executable, ROOT / "tests/run_suites.py", "--build", BUILD, "--list"],
    "fuzz": [ROOT / "tools/fuzz"],
    "bench": [ROOT / "tools/bench"],
    "random_programs": [BUILD / "tests/random/random_programs"],
    "verdicts_test": [BUILD / "tests/verdicts_test"],
    "sudo": ["sh", "-c", '[ "$0" = apt-get ] && exec apt-get --simulate "$@"'],
}


class Block(NamedTuple):
    line: int
    language: str
    options: dict[str, str]
    body: str


def blocks_of(text):
    for found in BLOCK.finditer(text):
        options = dict(word.partition("=")[::2] for word in found[2].split())
        yield Block(text.count("\n", 0, found.start()) + 1, found[1], options, found[3])


def is_covered(block, page):
    """Whether anything would fail if the block were wrong."""
    if not set(block.options) <= {"title", "from", "error", "slow", "needs"}:
        return False
    if block.language == "console":
        return block.body.startswith("$ ")
    if block.language in ("hf", "sh") or "from" in block.options:
        return True
    if title := block.options.get("title"):
        mention = "cmake " if title == "CMakeLists.txt" else title
        return any(mention in other.body for other in page if other is not block)
    return block.language == "text" and not re.search(r"^(\$ |hfc |tools/|cmake )", block.body, re.MULTILINE)


def uncovered(text):
    """The lines at which code starts that no test runs."""
    page = list(blocks_of(text))
    prose = BLOCK.sub(lambda found: "\n" * found[0].count("\n"), text)
    stray = re.finditer(r"^ *(```|~~~)|(?<=\n\n)( {4}|\t)", prose, re.MULTILINE)
    lines = [prose.count("\n", 0, found.start()) + 1 for found in stray]
    return sorted(lines + [block.line for block in page if not is_covered(block, page)])


def shows(documented, printed):
    """Lines may come in another order, as most operators promise none."""
    want, got = ([line.rstrip() for line in text.strip("\n").splitlines()] for text in (documented, printed))
    pattern = "".join(r"(?:.*\n)*" if line.strip() == "..." else re.escape(line) + "\n" for line in want)
    return sorted(want) == sorted(got) or re.fullmatch(pattern, "".join(line + "\n" for line in got))


def anchors_of(page):
    headings = re.findall(r"^#+ (.*)", BLOCK.sub("", page.read_text()), re.MULTILINE)
    return [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


class Pages(unittest.TestCase):
    def prepare(self, text):
        scratch = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.folder, home = scratch / "a project", scratch / "a home"
        home.mkdir()
        shutil.copytree(ROOT / "examples", self.folder / "examples")
        tools = self.folder / "tools"
        tools.mkdir()
        for name, words in TOOLS.items():
            (tools / name).write_text(f'#!/bin/sh\nexec {shlex.join(map(str, words))} "$@"\n')
            (tools / name).chmod(0o755)
        self.environment = os.environ | {
            "PATH": f"{tools}:{os.environ['PATH']}",
            "HOME": str(home),
            "HF": str(BUILD),
            "HF_URL": ROOT.as_uri(),
            "PORT": str(free_port()),
        }
        if "$PG" in text:
            database = Postgres()
            self.addCleanup(database.close)
            self.environment["PG"] = database.url
        for name, start, scheme in ("ETCD", start_etcd, "http"), ("NATS", start_nats, "nats"):
            if f"${name}" in text:
                server = start(scratch)
                self.addCleanup(server.kill)
                self.environment[name] = f"{scheme}://{LOOPBACK}:{server.port}"

    def shell(self, command, *flags):
        return subprocess.run(
            ["bash", *flags, "-c", command],
            cwd=self.folder,
            env=self.environment,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            timeout=3600 if SLOW else 300,
        )

    def check_block(self, language, options, body):
        if "slow" in options and not SLOW:
            return
        if "needs" in options and not shutil.which(options["needs"]):
            self.skipTest(f"{options['needs']} is not on PATH")
        name = options.get("title", "untitled.hf")
        if "title" in options or language == "hf":
            (self.folder / name).write_text(body)
        if "from" in options:
            self.assertIn(" ".join(body.split()), " ".join((ROOT / options["from"]).read_text().split()))
        elif language == "hf":
            done = self.shell(f"hfc check {name}")
            self.assertEqual(done.returncode, int("error" in options), done.stdout)
        elif language == "sh":
            done = self.shell(body, "-eo", "pipefail")
            self.assertEqual(done.returncode, 0, done.stdout[-5000:])
        for command, documented in COMMAND.findall(body) if language == "console" else []:
            done = self.shell(command)
            self.assertTrue(
                shows(documented, done.stdout), f"\n$ {command}\n{done.stdout}\nThe page has:\n{documented}"
            )
            self.assertIn(done.returncode, (0, 1, 2, 124) if documented else (0,), command)

    def check_page(self, page):
        text = page.read_text()
        self.assertEqual(uncovered(text), [], "no test runs the code at these lines")
        self.prepare(text)
        for block in blocks_of(text):
            with self.subTest(line=block.line):
                self.check_block(block.language, block.options, block.body)
        prose = re.sub(r"`[^`\n]*`", "", BLOCK.sub("", text))
        for path, anchor in re.findall(r"\]\((?!\w+:)([^)#]*)#?([^)]*)\)", prose):
            target = page.parent / path if path else page
            self.assertTrue(target.exists(), f"the link to {path} leads nowhere")
            self.assertTrue(not anchor or anchor in anchors_of(target), f"{path} has no heading #{anchor}")


for page in PAGES:
    name = re.sub(r"\W", "_", str(page.relative_to(ROOT).with_suffix("")))
    setattr(Pages, f"test_{name}", lambda self, page=page: self.check_page(page))


class Manual(unittest.TestCase):
    def test_readme_lists_every_page(self):
        readme = (ROOT / "README.md").read_text()
        self.assertEqual([page.name for page in (ROOT / "docs").glob("*.md") if f"docs/{page.name}" not in readme], [])

    def test_every_diagnostic_and_option_can_be_found(self):
        manual = "".join(page.read_text() for page in PAGES)
        kinds = "".join(path.read_text() for path in ROOT.glob("compiler/*/diagnostic_kinds.h"))
        names = [f"`{name}`" for name in re.findall(r'\{"(\w+)",', kinds)]
        commands = re.findall(r"^  (\w+) ", subprocess.check_output([HFC, "--help"], text=True), re.MULTILINE)
        for words in [*([command] for command in commands), ["run", ROOT / "examples/chat.hf"]]:
            names += re.findall(r"--[a-z][\w-]+", subprocess.check_output([HFC, *words, "--help"], text=True))
        self.assertGreater(len(names), 150)
        self.assertEqual([name for name in names if not re.search(rf"{name}(?![\w-])", manual)], [])

    def test_code_that_nothing_runs_is_found(self):
        for kind, body in [
            ("bash", "ls"),
            ("", "ls"),
            ("sh skip", "ls"),
            ("console", "ls"),
            ("text", "$ ls"),
            ("cpp title=unused.h", "int n;"),
        ]:
            self.assertEqual(uncovered(f"Prose.\n\n```{kind}\n{body}\n```\n"), [3], kind)
        self.assertEqual(uncovered("```sh\nls\n```\n\n    ls\n\n1. Prose.\n   ```sh\n"), [5, 8])

    def test_commands_in_the_prose_exist_with_their_options(self):
        def help_of(*words):
            done = subprocess.run([HFC, *words, "--help"], capture_output=True, text=True)
            self.assertEqual(done.returncode, 0, f"hfc {words[0]}: {done.stderr}")
            return done.stdout

        of_programs = help_of("run", ROOT / "examples/chat.hf", "--interpret")
        for page in PAGES:
            for command, rest in re.findall(r"`(?:tools/)?hfc ([a-z]+)([^`]*)`", BLOCK.sub("", page.read_text())):
                known = help_of(command) + (of_programs if command in ("run", "query") else "")
                for option in re.findall(r"--[\w-]+", rest):
                    self.assertRegex(known, rf"{option}\b(?!-)", f"{page.name}: hfc {command} {option}")
