"""Makes what the jobs need, once: data, baselines and programs."""

import os
import shlex
import subprocess
from pathlib import Path

from jobs import Job
from measure import Command, call

BENCH = Path(__file__).resolve().parent.parent
RUN_SYMBOL = "_ZN2hf3runERKNS_10DefinitionEiPKPKc"  # hf::run, which probe.cpp wraps.


def cxx() -> Command:
    return [*shlex.split(os.environ.get("CXX") or "g++"), "-std=c++20", "-O2"]


def as_json(table: Path) -> Path:
    """A CSV file of numbers as JSON Lines."""
    path = table.with_suffix(".jsonl")
    if not path.exists() or path.stat().st_mtime < table.stat().st_mtime:
        partial = table.with_suffix(".partial")
        with table.open() as rows, partial.open("w") as file:
            form = "{" + ", ".join(f'"{name}": %s' for name in next(rows).rstrip().split(",")) + "}\n"
            file.writelines(form % tuple(row.rstrip().split(",")) for row in rows)
        partial.rename(path)
    return path


class Workshop:
    def __init__(self, hfc: Path, work: Path, data: Path | None, probe: Path = BENCH / "probe.cpp") -> None:
        self.hfc = hfc
        self.work = work
        self.probe = probe
        self.standard_data = data
        self.made: set[Path] = set()
        work.mkdir(parents=True, exist_ok=True)

    def compile(self, name: str, *arguments: str | Path) -> Path:
        target = self.work / name
        if target not in self.made:
            call([*cxx(), *arguments, "-o", target])
            self.made.add(target)
        return target

    def baseline(self, name: str) -> Path:
        source = BENCH / "baselines" / f"{name}.cpp"
        probe = self.compile("baseline-probe.o", "-c", "-DPROBE_BASELINE", BENCH / "probe.cpp")
        return self.compile(f"{name}-baseline", source, probe, "-U_FORTIFY_SOURCE", "-Wl,--wrap=printf")

    def program(self, name: str) -> Path:
        return self.build(BENCH / f"{name}.hf")

    def build(self, source: Path, *options: str) -> Path:
        probe = self.compile("probe.o", "-c", f"-I{self.hfc.parent.parent / 'include'}", self.probe)
        flags = f"{shlex.quote(str(probe))} -Wl,--wrap={RUN_SYMBOL} {os.environ.get('HFC_LDFLAGS', '')}"
        target = self.work / source.stem
        call([self.hfc, "build", source, *options, "-o", target], {"HFC_LDFLAGS": flags})
        return target

    def folder(self, scale: float) -> Path:
        """The files of generate.cpp."""
        if scale == 1 and self.standard_data:
            return self.standard_data
        scale = max(scale, 0.01)
        folder = self.work / "data" / f"scale-{scale:g}"
        if not folder.exists():
            partial = folder.with_name(folder.name + ".partial")
            partial.mkdir(parents=True, exist_ok=True)
            call([self.compile("generate", BENCH / "generate.cpp"), partial, str(scale)])
            partial.rename(folder)
        return folder

    def feed(self, kind: str, size: int) -> Path:
        path = self.work / "data" / f"{kind}-{size}.csv"
        if not path.exists() or path.stat().st_mtime < (BENCH / "feed.cpp").stat().st_mtime:
            path.parent.mkdir(exist_ok=True)
            partial = path.with_suffix(".partial")
            with partial.open("w") as file:
                subprocess.run([self.compile("feed", BENCH / "feed.cpp"), kind, str(size)], stdout=file, check=True)
            partial.rename(path)
        return path

    def feeds(self, job: Job, size: int) -> dict[str, Path]:
        files = {name: self.feed(kind, size) for name, kind in job.inputs.items()}
        return {name: as_json(path) for name, path in files.items()} if job.json else files

    def inputs(self, job: Job, scale: float) -> dict[str, Path]:
        if job.size:
            return self.feeds(job, max(1, round(job.size * scale)))
        return {name: self.folder(scale) / f"{file}.csv" for name, file in job.inputs.items()}
