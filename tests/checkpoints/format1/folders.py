#!/usr/bin/env python3
"""Whole folders that release 83a3462 worked in, with files for inputs and outputs.

folders.tar.xz has NAME/stopped and NAME/resumed for each run below. To write it again: folders.py HFC, with that
release's hfc.
"""

import shutil
import sys
import tarfile
import tempfile
from dataclasses import dataclass, field
from pathlib import Path

from corpus import run

ARCHIVE = Path(__file__).with_name("folders.tar.xz")

SUMS = """use std::stats;
struct Sum { key: i64, sum: i64 }
param modulus: i64 = 7;
#[ordered] input xs: i64;
input names: (i64, String);
#[allow(inconsistent)] output sums;
#[allow(inconsistent)] output named;
output total;
xs -> map(|x| (x % modulus, x)) -> fold_keyed::<'static>(|| 0, |a, x| a + x) -> unpersist() -> sort()
   -> map(|(key, sum)| Sum { key, sum }) -> sums;
xs -> fold::<'static>(|| 0, |a, x| a + x) -> seal() -> total;
j = join::<'static>() -> unpersist() -> sort() -> named;  xs -> map(|x| (x % 9, x)) -> [0]j;  names -> [1]j;
"""
TIMERS = """output fired;
all = union() -> sort() -> enumerate::<'static>() -> fired;
""" + "".join(f"source_interval({n}s) -> map(|t| ({n}, t)) -> all;\n" for n in (3, 7, 2, 5))
PARTS = """input edges: ((String, i64), i64);
#[allow(inconsistent)] output counts;
#[allow(inconsistent)] output beats;
part counters[3] { counted = edges -> fold_keyed::<'static>(|| 0, |sum, x| sum + x) -> changes(); }
counted -> sort() -> counts;
all = union() -> sort() -> beats;
""" + "".join(f"source_interval({n}s) -> map(|t| ({n}, t)) -> all;\n" for n in (3, 7, 2))
EXTERN = """extern "twice.h" { fn twice(x: i64) -> i64; }
#[ordered] input xs: i64;
output sums;
xs -> scan::<'static>(|| 0, |sum, x| { *sum += twice(x); sum }) -> sums;
"""


def rows(first: int, end: int) -> str:
    return "".join("bad\n" if n % 17 == 16 else f"{n}\n" for n in range(first, end))


@dataclass
class Run:
    files: dict[str, str]
    options: str
    stop: list[str] = field(default_factory=lambda: ["--max-ticks", "4"])
    resume: list[str] = field(default_factory=list)

    def command(self, hfc: object) -> list[object]:
        return [hfc, "run", "program.hf", *self.options.split(), "--state", "state"]


NAMES = "".join(f"{n % 9},name {n}\n" for n in range(40))
FILES = {"program.hf": SUMS, "a1.csv": rows(0, 12), "a2.csv": rows(12, 60), "names.csv": NAMES}
CONNECTED = (
    "--in xs=a*.csv --in names=names.csv --out sums=sums.csv --out total=total.jsonl.gz --batch 5 --param modulus=4"
)
CLOCK = "".join(f'{{"@now": {n}}}\n' for n in range(16))
EDGES = "".join(f'{{"@now": {n}, "edges": {[[["key", k], n] for k in range(n, n + 9)]}}}\n' for n in range(12))
FOLLOWED = "--in xs=a2.csv --follow xs --in names=names.csv --out sums=sums.tsv --batch 5 --on-bad-row skip"
RUNS = {
    "compiled": Run(FILES, CONNECTED + " --rejects bad.jsonl --record ticks.jsonl"),
    "interpreted": Run(FILES, CONNECTED + " --interpret --rejects bad.jsonl"),
    "recorded": Run(FILES, CONNECTED + " --interpret --on-bad-row skip --record ticks.jsonl"),
    "finished": Run(FILES, CONNECTED + " --interpret --rejects bad.jsonl", stop=[]),
    "followed": Run(FILES, FOLLOWED + " --interpret", resume=["--max-ticks", "8"]),
    "interpreted_timers": Run({"program.hf": TIMERS, "ticks": CLOCK}, "--interpret --ticks ticks"),
    "nodes": Run(
        {"program.hf": PARTS, "ticks": EDGES.replace("'", '"')}, "--ticks ticks --nodes 2 --out counts=counts.jsonl"
    ),
    "timers": Run({"program.hf": TIMERS, "ticks": CLOCK}, "--ticks ticks -O0"),
    "extern": Run(
        {"program.hf": EXTERN, "xs.csv": rows(0, 16), "twice.h": "inline long twice(long x) { return 2 * x; }\n"},
        "--in xs=xs.csv --out sums=sums.csv --batch 2",
    ),
}


def unpack(name: str, into: Path) -> tuple[Path, Path]:
    """Gives the folder as it was when the run had stopped, and when it had been resumed."""
    with tarfile.open(ARCHIVE) as archive:
        archive.extractall(into, (member for member in archive if member.name.startswith(name + "/")))
    return into / name / "stopped", into / name / "resumed"


def record(hfc: Path, each: Run, stopped: Path, resumed: Path) -> None:
    stopped.mkdir(parents=True)
    for name, text in each.files.items():
        (stopped / name).write_text(text)
    done = run(each.command(hfc) + each.stop, stopped)
    assert done.returncode == 0, done.stderr
    # etcd sets aside 64 MB at a time for its log.
    for spare in stopped.glob("state/etcd/member/wal/*.tmp"):
        spare.unlink()
    for log in stopped.glob("state/etcd/member/wal/*.wal"):
        log.write_bytes(log.read_bytes()[: 1 << 18])
    shutil.copytree(stopped, resumed)
    done = run(each.command(hfc) + each.resume, resumed)
    assert done.returncode == 0, done.stderr
    (resumed / "stdout").write_text(done.stdout)
    shutil.rmtree(resumed / "state")


def unowned(member: tarfile.TarInfo) -> tarfile.TarInfo:
    member.uid = member.gid = member.mtime = 0
    member.uname = member.gname = ""
    return member


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch, tarfile.open(ARCHIVE, "w:xz") as archive:
        for name, each in RUNS.items():
            folder = Path(scratch) / name
            record(Path(sys.argv[1]).resolve(), each, folder / "stopped", folder / "resumed")
            archive.add(folder, name, filter=unowned)
