#!/usr/bin/env python3
"""Writes the corpus again. Usage: make_corpus.py CHECKOUT, where CHECKOUT is of commit 83a3462 and built in build/."""

import json
import random
import re
import shutil
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import corpus
from clusters import Servers, run_nodes
from corpus import LAST_TICK, RUN_OPTIONS, Case, Stop, run
from programs import over_the_library, written_programs

RELEASE = Path(sys.argv[1]).resolve()
HFC = RELEASE / "build/bin/hfc"
OPTIMIZED: list[str] = []
NAIVE, INTERPRETED = ["-O0"], ["--interpret"]
PROFILES = "core", "lattice", "signed", "analytics", "timeline"


def files_of(text: str) -> dict[str, str]:
    """From a program in the form of tests/cases."""
    ticks = "".join(line[3:].strip() + "\n" for line in text.splitlines() if line.startswith("//>"))
    return {"program.hf": re.sub(r"(?m)^//[<>!].*\n", "", text), "ticks.jsonl": ticks}


def random_programs(first: int, count: int) -> Iterator[tuple[int, str, str]]:
    command = [RELEASE / "build/tests/random/random_programs", "--print", "--steps", 8, "--seed", first]
    for profile in PROFILES:
        printed = run([*command, "--count", count, "--profile", profile], RELEASE).stdout.rpartition(profile + ":")[0]
        for seed, text in enumerate(printed.split("// --profile")[1:], first):
            if "//! fails" not in text:
                yield seed, f"random/{profile}/{seed}", text.partition("\n")[2]


def in_parts(text: str, seed: int) -> str:
    """Deals the statements of a random program out to parts."""
    dice, bodies, part = random.Random(seed), ["", "", ""], 0
    for line in re.findall(r"(?m)^s\d+ = .*\n", text):
        part = dice.randrange(3) if dice.randrange(3) == 0 else part
        bodies[part] += line
        text = text.replace("\n" + line, "\n")
    return text + "".join(f"part p{i}[{(3, 2, 1)[i]}] {{\n{body}}}\n" for i, body in enumerate(bodies) if body)


def cases() -> Iterator[Case]:
    def in_modes(name: str, files: dict[str, str], *modes: list[str], ordered: bool = False) -> Iterator[Case]:
        return (Case(name + "".join(flags), files, flags, ordered=ordered) for flags in modes)

    def on_cluster(name: str, text: str, *modes: list[str]) -> Iterator[Case]:
        return (Case(f"cluster/{name}{''.join(flags)}", files_of(text), flags, cluster=True) for flags in modes)

    for i, (name, files) in enumerate(written_programs()):
        naive = name.startswith("numbers") or i % 4 == 0
        yield from in_modes(name, files, OPTIMIZED, INTERPRETED, *[NAIVE] * naive)
    for seed, path in enumerate(sorted((RELEASE / "tests/stdlib").glob("*.hf"))):
        yield from in_modes(f"std/{path.stem}", over_the_library(path.read_text(), seed), OPTIMIZED, NAIVE, INTERPRETED)
    for i, path in enumerate(sorted((RELEASE / "tests/cases").rglob("*.hf"))):
        text, name = path.read_text(), f"cases/{path.parent.name}/{path.stem}"
        if text.count("//>") > 1 and "optimized-only" not in text:
            modes = OPTIMIZED, INTERPRETED, *[NAIVE] * (i % 3 == 0)
            yield from in_modes(name, files_of(text), *modes, ordered="//! ordered" in text)
        if text.count("//>") > 1 and path.parent.name == "parts":
            yield from on_cluster(name, text, OPTIMIZED, NAIVE, INTERPRETED, ["--uncoordinated"])
    for seed, name, text in random_programs(0, 70):
        modes = OPTIMIZED, *[NAIVE] * (seed % 4 == 0), *[INTERPRETED] * (seed % 2 == 1)
        yield from in_modes(name, files_of(text), *modes, ordered="//! ordered" in text)
    for seed, name, text in random_programs(100, 9):
        flags = [OPTIMIZED, ["--uncoordinated"], OPTIMIZED, NAIVE, ["--uncoordinated"]][seed % 5]
        yield from on_cluster(name, text if seed == 107 else in_parts(text, seed), flags)


def stop_and_resume(case: Case, command: list[str], folder: Path, ticks: int, threads: int) -> Stop | None:
    shutil.rmtree(folder / "state", ignore_errors=True)
    command = [*command, *RUN_OPTIONS, "--state", "state", "--threads", str(threads), "--max-ticks"]
    first = run([*command, ticks], folder)
    if first.returncode != 0:
        return None
    files = {path.name: path.read_bytes().hex() for path in (folder / "state").iterdir()}
    second = run([*command, LAST_TICK], folder)
    return Stop(
        ticks, threads, files, first.stdout, second.stdout, second.returncode, corpus.messages_in(second.stderr)
    )


def stop_and_resume_job(servers: Servers, job: str, command: list[str], folder: Path, ticks: int, shared: bool) -> Stop:
    command = [*command, *RUN_OPTIONS, *servers.options(job), *["--state", "state"] * shared, "--max-ticks"]
    _, before, _ = run_nodes([*command, str(ticks)], folder)
    files = {path.name: path.read_bytes().hex() for path in (folder / "state").glob("run*") if shared}
    keys, stored = servers.keys(job), servers.stored_states(job)
    status, after, messages = run_nodes([*command, str(LAST_TICK)], folder)
    return Stop(ticks, 1, files, before, after, status, corpus.messages_in(messages), keys, stored)


def main(scratch: Path) -> None:
    every = list(cases())
    folders = {case.name: scratch / str(i) for i, case in enumerate(every)}

    def emit(case: Case) -> bool:
        case.write_files(folders[case.name])
        words = ["check"] if case.interpreted else ["emit", "-o", "program.cpp", *case.flags]
        done = run([HFC, *words, "program.hf"], folders[case.name])
        if done.returncode != 0:
            print(f"{case.name} is left out: {done.stderr[:400]}", flush=True)
        return done.returncode == 0

    every = [case for case, accepted in zip(every, corpus.in_parallel(emit, every), strict=True) if accepted]
    commands = {case.name: [str(HFC), "run", "program.hf", *case.flags] for case in every}
    compilers: dict[tuple[str, ...], list[str]] = {}
    for case in every:
        # Padding is the C++ compiler's doing, so both have a turn. With tiny sizes, small programs have long lists.
        tiny = case.name.startswith("random") and case.flags == OPTIMIZED and case.name[-1] in "13579"
        compiler = ("g++",) if case.name.startswith("types") and case.flags == OPTIMIZED else ("clang++",)
        if not case.interpreted:
            compilers.setdefault(compiler + ("-DHF_TINY_SIZES",) * tiny, []).append(case.name)
    for compiler, names in compilers.items():
        commands.update(
            zip(names, corpus.build_together(HFC, [folders[name] for name in names], compiler), strict=True)
        )

    with Servers(scratch) as servers:

        def record(numbered: tuple[int, Case]) -> None:
            i, case = numbered
            command, folder, length = commands[case.name], folders[case.name], case.files["ticks.jsonl"].count("\n")
            if case.cluster:
                ticks = max(1, length // 2)
                case.stops = [stop_and_resume_job(servers, f"job{i}", command, folder, ticks, shared=i % 2 == 0)]
                return
            sharded = "Sharded" in ("" if case.interpreted else (folder / "program.cpp").read_text())
            points = [(max(1, length // 2), 1), (max(1, length - 1), 1)] + [(max(1, length // 2), 3)] * sharded
            stops = (stop_and_resume(case, command, folder, *point) for point in sorted(set(points)))
            case.stops = [stop for stop in stops if stop]

        corpus.in_parallel(record, enumerate(every))
    corpus.save(case for case in every if case.stops)
    print(json.dumps({"cases": len(every), "checkpoints": sum(len(case.stops) for case in every)}))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(folder))
