"""Checkpoints that release 83a3462 wrote, each with what that release printed when it resumed them.

corpus.jsonl.xz has one Case on each line. make_corpus.py writes it, and tests/e2e/test_format1.py resumes it.
"""

import json
import lzma
import os
import shutil
import subprocess
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import TypeVar

ARCHIVE = Path(__file__).with_name("corpus.jsonl.xz")
PROGRAMS_PER_BUILD = 50
QUICK_CXX = shutil.which("clang++") or "c++"
# Every run has these. Some programs never rest.
RUN_OPTIONS = ["--ticks", "ticks.jsonl", "--trace", "--max-rounds", "1000"]
LAST_TICK = 24

T = TypeVar("T")
U = TypeVar("U")


@dataclass
class Stop:
    """A run that was stopped and resumed. Bytes are in hexadecimal."""

    ticks: int
    threads: int
    files: dict[str, str]  # In the state folder.
    before: str  # What the run printed until it was stopped,
    after: str  # and once it was resumed,
    status: int
    messages: list[str]  # with these warnings and errors.
    keys: dict[str, str] = field(default_factory=dict)  # In etcd, for a cluster.
    stored: list[tuple[str, str]] = field(default_factory=list)  # The subjects and messages of its stream of states.


@dataclass
class Case:
    name: str
    files: dict[str, str]  # program.hf, ticks.jsonl and whatever the program uses.
    flags: list[str]  # For hfc.
    cluster: bool = False
    ordered: bool = False  # Whether the order within a tick is promised.
    stops: list[Stop] = field(default_factory=list)

    @property
    def interpreted(self) -> bool:
        return "--interpret" in self.flags

    def write_files(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        for name, text in self.files.items():
            (folder / name).write_text(text)


def load() -> list[Case]:
    with lzma.open(ARCHIVE, "rt") as lines:
        records = [json.loads(line) for line in lines]
    return [Case(**{**record, "stops": [Stop(**stop) for stop in record["stops"]]}) for record in records]


def save(cases: Iterable[Case]) -> None:
    with lzma.open(ARCHIVE, "wt", preset=9) as lines:
        lines.writelines(json.dumps(asdict(case)) + "\n" for case in cases)


def in_parallel(work: Callable[[T], U], items: Iterable[T]) -> list[U]:
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        return list(pool.map(work, items))


def run(command: Sequence[object], folder: Path) -> subprocess.CompletedProcess[str]:
    words = [str(word) for word in command]
    return subprocess.run(words, cwd=folder, stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=900)


def messages_in(stderr: str) -> list[str]:
    """Those that name a place in the program."""
    return sorted({line.partition(" (on ")[0] for line in stderr.splitlines() if line.startswith("program.hf:")})


def build_together(hfc: Path, folders: Sequence[Path], compiler: Sequence[str]) -> list[list[str]]:
    """Compiles the program.cpp of each folder, many to a translation unit, and gives a command for each."""
    home = hfc.parents[1]

    def build(first: int) -> list[list[str]]:
        batch = folders[first : first + PROGRAMS_PER_BUILD]
        text = '#include <cstdlib>\n#include "hf/runtime.h"\n'
        for i, folder in enumerate(batch):
            head, _, rest = (folder / "program.cpp").read_text().partition("namespace program {")
            text += f"{head}namespace program{i} {{{rest.rpartition('int main(')[0]}"
        text += "int main(int argc, char** argv) {\n  switch (std::atoi(argv[1])) {\n"
        for i in range(len(batch)):
            text += f"    case {i}: return hf::run(program{i}::definition(), argc - 1, argv + 1);\n"
        (batch[0] / "batch.cpp").write_text(text + "  }\n}\n")
        flags = ["-std=c++20", "-w", "-pthread", "-ffp-contract=off", f"-I{home}/include", "batch.cpp", "-o", "batch"]
        libraries = [*home.glob("lib/libhf_format1.a"), home / "lib/libhf_runtime.a", "-lz", f"-Wl,-rpath,{home}/lib"]
        done = run([*compiler, *flags, *libraries], batch[0])
        assert done.returncode == 0, done.stderr[:3000]
        return [[str(batch[0] / "batch"), str(i)] for i in range(len(batch))]

    batches = in_parallel(build, range(0, len(folders), PROGRAMS_PER_BUILD))
    return [command for batch in batches for command in batch]
