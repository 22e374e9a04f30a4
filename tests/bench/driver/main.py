"""Runs benchmark jobs, checks their answers, and prints their costs beside what they are measured against."""

import argparse
import shutil
import subprocess
import sys
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from extras import EXTRAS
from jobs import GROUPS, JOBS, Job
from measure import Command, Cost, JobError, best, call, measure, same_answer
from workshop import BENCH, Workshop

ROW = "{:<24}{:>7}{:>7}{:>7}{:>9}{:>9}  {:<20}{:>6}{:>6}{:>7}{:>7}{:>7}  {}"
HEADINGS = ["job", "CPU s", "wall s", "MiB", "tick 0 s", "later µs", "against", "CPU", "wall", "memory"]
HEADINGS += ["tick 0", "later", "answer"]

ORDER = sorted([*JOBS, *EXTRAS], key=lambda name: JOBS.get(name) in GROUPS["tenfold"])  # The longest come last.

Run = Callable[[], tuple[Cost, str]]


def figure(value: float | None, form: str, unit: float = 1) -> str:
    return "" if value is None else format(value / unit, form)


def ratio(ours: float | None, theirs: float | None) -> str:
    return f"{ours / theirs:.2f}" if ours and theirs else ""


def options_for(inputs: dict[str, Path], options: str) -> Command:
    words: Command = ["--format", "stats=csv", *options.split()]
    for name, path in inputs.items():
        words += ["--in", f"{name}={path}"]
    return words


class Bench:
    def __init__(self, workshop: Workshop, scale: float, runs: int, python: str) -> None:
        self.workshop = workshop
        self.scale = scale
        self.runs = runs
        self.python = python
        self.costs: dict[str, Cost] = {}
        self.peers = [peer for peer in ("duckdb", "polars") if self.can_import(peer)]

    def can_import(self, module: str) -> bool:
        return subprocess.run([self.python, "-c", f"import {module}"], capture_output=True).returncode == 0

    def ours(self, job: Job, inputs: dict[str, Path], builder: Workshop | None = None) -> Run:
        command: Command = [(builder or self.workshop).program(job.program)]
        pipe_from = None
        if job.piped:
            [(name, pipe_from)] = inputs.items()
            command += ["--format", f"{name}=csv"]
            inputs = {name: Path("-")}
        state = self.workshop.work / "state"
        command += options_for(inputs, job.options) + (["--state", state] if job.state else [])

        def run() -> tuple[Cost, str]:
            shutil.rmtree(state, ignore_errors=True)
            return measure(command, pipe_from)

        return run

    def rivals(self, job: Job, inputs: dict[str, Path]) -> dict[str, Run]:
        """Other programs for the same job, by the last part of their names."""

        def plain(*command: str | Path, ticks: int = 0) -> Run:
            return lambda: measure(list(command), ticks=ticks)

        folder = next(iter(inputs.values())).parent
        rivals = {}
        if job.yardstick:
            rivals["c++"] = plain(self.workshop.baseline(job.yardstick), folder)
        if job.baseline:
            baseline = self.workshop.baseline(job.baseline)
            ticks = call([baseline, folder]).count("\n") - 1 if "--batch" in job.options else 0
            rivals["c++"] = plain(baseline, folder, ticks=ticks)
        for peer in (peer for peer in job.peers if peer in self.peers):
            rivals[peer] = plain(self.python, BENCH / f"peers/vwap_{peer}.py", folder, "1")
        if job.sql and "duckdb" in self.peers:
            tables = [f"{name}={path}" for name, path in inputs.items()]
            rivals["duckdb"] = plain(self.python, BENCH / "peers/sql_duckdb.py", job.sql, *tables)
        return rivals

    def check(self, job: Job, answer: str, others: dict[str, str]) -> str:
        """Says what the answer agrees with."""
        if job.expected and self.scale == 1:
            others = {job.expected: (BENCH / job.expected).read_text()}
        elif not others and job.size:
            options = options_for(self.workshop.feeds(job, job.check_size), job.check_options or job.options)
            answer = call([self.workshop.program(job.program), *options])
            meaning = call([self.workshop.hfc, "run", BENCH / f"{job.program}.hf", "--interpret", *options])
            others = {f"interpreter (size {job.check_size})": meaning}
        for name, other in others.items():
            if not same_answer(answer, other, ordered="--batch" in job.options):
                raise JobError(f"WRONG ANSWER: it differs from that of {name}")
        return "= " + ", ".join(others) if others else "not checked at this scale"

    def run(self, job: Job) -> None:
        inputs = self.workshop.inputs(job, self.scale * job.scale)
        contenders = {"": self.ours(job, inputs), **self.rivals(job, inputs)}
        if "--threads" in job.options:
            contenders["alone"] = self.ours(replace(job, options=job.options.replace("--threads 2", "")), inputs)
        # In turns, so that all meet the same state of the machine.
        rounds = [
            {name: run() for name, run in contenders.items()} for _ in range(min(self.runs, job.runs or self.runs))
        ]
        for name in contenders:
            self.costs[f"{job.name}/{name}".rstrip("/")] = best([results[name][0] for results in rounds])
        answers = {name: output for name, (_, output) in rounds[-1].items()}
        answer = answers.pop("")
        verdict = self.check(job, answer, {} if job.yardstick else answers)
        standard = next((f"{job.name}/{name}" for name in ("c++", "alone") if name in answers), "")
        self.show(job.name, job.against or standard, verdict)
        for name in answers:
            if name == "c++":
                self.show(standard, f"{job.against}/c++" if job.scale > 1 else "", "")
            elif name != "alone":
                self.show(f"{job.name}/{name}", standard or job.name, "")

    def compare(self, job: Job, other: Workshop) -> None:
        """Runs a job beside the same program from another compiler."""
        inputs = self.workshop.inputs(job, self.scale * job.scale)
        contenders = {job.name: self.ours(job, inputs), "other hfc": self.ours(job, inputs, other)}
        rounds = [{name: run() for name, run in contenders.items()} for _ in range(self.runs)]
        for name in contenders:
            self.costs[name] = best([results[name][0] for results in rounds])
        answer, theirs = (output for _, output in rounds[-1].values())
        self.show(job.name, "other hfc", self.check(replace(job, expected=""), answer, {"other hfc": theirs}))

    def show(self, name: str, against: str, verdict: str) -> None:
        cost, other = self.costs[name], self.costs.get(against)
        cells = [name, figure(cost.cpu, ".2f"), figure(cost.wall, ".2f"), figure(cost.memory, ".0f")]
        cells += [figure(cost.first_tick, ".3f"), figure(cost.later_tick, ".1f", 1e-6), against]
        for field in ("cpu", "wall", "memory", "first_tick", "later_tick"):
            cells.append(ratio(getattr(cost, field), getattr(other, field, None)))
        print(ROW.format(*cells, verdict).rstrip(), flush=True)


def choose(names: list[str]) -> list[str]:
    """The jobs named, and those that they are measured against, in the table's order."""
    groups = {name: [job.name for job in jobs] for name, jobs in GROUPS.items()} | {"all": ORDER}
    wanted = {job for name in names for job in groups.get(name, [name])}
    wanted |= {JOBS[name].against for name in wanted if name in JOBS}
    return [name for name in groups["all"] if name in wanted]


def main() -> int:
    listing = [f"  {name}: {' '.join(job.name for job in jobs)}" for name, jobs in GROUPS.items()]
    parser = argparse.ArgumentParser(
        prog="tools/bench",
        description=__doc__,
        epilog="\n".join(["groups and their jobs:", *listing, f"  all: those, and {' '.join(EXTRAS)}"]),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("names", nargs="*", default=["all"], help="jobs or groups (default: all, which takes 15 GB)")
    parser.add_argument("--scale", type=float, default=1, help="of the inputs (default: 1)")
    parser.add_argument(
        "--runs", type=int, default=9, help="take the best of this many; long jobs get fewer (default: 9)"
    )
    parser.add_argument("--data", type=Path, help="a folder that generate.cpp has filled at scale 1")
    parser.add_argument("--python", default=sys.executable, help="one that has duckdb and polars")
    parser.add_argument("--work", type=Path, required=True, help="where data and programs are kept")
    parser.add_argument("--hfc", type=Path, required=True, help="the compiler to measure")
    parser.add_argument("--beside", type=Path, help="another checkout, built, to measure against instead of the rivals")
    args = parser.parse_args()
    for name in set(args.names) - {*JOBS, *GROUPS, *EXTRAS, "all"}:
        parser.error(f"no job or group is named '{name}'")
    if not args.scale > 0 or args.runs < 1 or not shutil.which(args.python):
        parser.error("--scale and --runs must be positive, and --python a program")

    workshop = Workshop(args.hfc.resolve(), args.work.resolve(), args.data)
    bench = Bench(workshop, args.scale, args.runs, args.python)
    other = None
    if checkout := args.beside and args.beside.resolve():
        other = Workshop(checkout / "build/bin/hfc", workshop.work / "other", None, checkout / "tests/bench/probe.cpp")
    names = choose(args.names)
    if JOBS.keys() & names:
        print(f"Scale {args.scale:g}, best of {args.runs}. The five columns after 'against' are ratios to it.")
        print(ROW.format(*HEADINGS))
    failed = False
    for name in names:
        try:
            if name in JOBS:
                bench.compare(JOBS[name], other) if other else bench.run(JOBS[name])
            else:
                print(*EXTRAS[name](workshop, args.scale, min(args.runs, 3)), sep="\n", flush=True)
        except JobError as error:
            failed = True
            print(f"{name:<24}{error}", flush=True)
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
