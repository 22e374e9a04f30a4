"""Runs the examples in README.md and docs/, and checks their links.

Each page gets an empty folder, with the repository's examples/ in it and hfc on PATH. In order:
  ```hf               a whole program, which must pass `hfc check`; ```hf,error must not
  ```hf,fragment      not checked
  ```ANY title=NAME   saved as the file NAME
  ```console          each `$ command` is run, and must print the lines after it (stdout and stderr);
                      a line `...` stands for any lines
"""

import os
import re
import shlex
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
HFC = Path(os.environ["HFC"]).resolve()
PAGES = [*ROOT.glob("README.md"), *sorted((ROOT / "docs").glob("*.md")), *ROOT.glob("examples/README.md")]
BLOCK = re.compile(r"^```(\S*)(?: +title=(\S+))? *\n(.*?)^```$", re.MULTILINE | re.DOTALL)
COMMAND = re.compile(r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", re.MULTILINE)


def shows(documented, printed):
    """Lines may come in another order, as most operators promise none."""
    want, got = ([line.rstrip() for line in text.strip("\n").splitlines()] for text in (documented, printed))
    pattern = "".join(r"(?:.*\n)*" if line.strip() == "..." else re.escape(line) + "\n" for line in want)
    return sorted(want) == sorted(got) or re.fullmatch(pattern, "".join(line + "\n" for line in got))


class Docs(unittest.TestCase):
    def make_folder(self):
        folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        shutil.copytree(ROOT / "examples", folder / "examples")
        (folder / "tools").mkdir()
        for name, words in {"hfc": "", "hf-opt": "opt"}.items():
            (folder / "tools" / name).write_text(f'#!/bin/sh\nexec {shlex.quote(str(HFC))} {words} "$@"\n')
            (folder / "tools" / name).chmod(0o755)
        return folder

    def shell(self, folder, command):
        return subprocess.run(
            ["bash", "-c", command],
            cwd=folder,
            env=os.environ | {"PATH": f"{folder / 'tools'}:{os.environ['PATH']}", "HF": str(HFC.parents[1])},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            timeout=300,
        )

    def check_block(self, folder, language, title, body):
        is_program = language in ("hf", "hf,error")
        name = title or "untitled.hf"
        if title or is_program:
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_text(body)
        if is_program:
            done = self.shell(folder, f"hfc check {name}")
            self.assertEqual(done.returncode, int(language == "hf,error"), done.stdout)
        for command, documented in COMMAND.findall(body) if language == "console" else []:
            done = self.shell(folder, command)
            self.assertTrue(
                shows(documented, done.stdout), f"\n$ {command}\n{done.stdout}\nThe page has:\n{documented}"
            )
            self.assertIn(done.returncode, (0, 1, 2) if documented else (0,), command)

    def check_page(self, page):
        text, folder = page.read_text(), self.make_folder()
        for block in BLOCK.finditer(text):
            with self.subTest(line=text.count("\n", 0, block.start()) + 1):
                self.check_block(folder, *block.groups())
        prose = re.sub(r"`[^`\n]*`", "", BLOCK.sub("", text))
        for target in re.findall(r"\]\((?!\w+:)([^)#]+)[^)]*\)", prose):
            self.assertTrue((page.parent / target).exists(), f"the link to {target} leads nowhere")

    def test_readme_lists_every_page(self):
        readme = (ROOT / "README.md").read_text()
        self.assertEqual([page.name for page in (ROOT / "docs").glob("*.md") if f"docs/{page.name}" not in readme], [])


for page in PAGES:
    name = re.sub(r"\W", "_", str(page.relative_to(ROOT).with_suffix("")))
    setattr(Docs, f"test_{name}", lambda self, page=page: self.check_page(page))
