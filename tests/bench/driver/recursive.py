"""The Datalog jobs in recursive/: beside Soufflé, and written in other ways."""

import random
import re
import shutil
import sys
from collections.abc import Iterator
from pathlib import Path

from measure import Command, Cost, JobError, best, call, measure
from workshop import BENCH, Workshop

FOLDER = BENCH / "recursive"
EDITED_FACTS = 100  # Of each input.
LARGE_SCALES = {"aliases": 6, "cousins": 7, "pointers": 3, "visible": 30}  # Each takes one thread over five seconds.


def inputs_of(program: str) -> dict[str, str]:
    """The type of each."""
    return dict(re.findall(r"^input (\w+): (.*);$", program, re.MULTILINE))


def with_edits(program: str) -> str:
    """Each input is loaded in tick 0. One stream of edits then deletes and restores its facts."""
    inputs = inputs_of(program)
    for name in inputs:
        program = program.replace(f"{name} -> persist()", f"{name}_now")
    lines = [program, "input edits: (String, i64, i64);"]
    for name in inputs:
        lines += [
            f"input {name}_chosen: {inputs[name]};",
            f"source_batch({name}) -> map(|row| (row, 1)) -> {name}_now;",
            f"source_batch({name}_chosen) -> enumerate() -> [1]{name}_edits;",
            f'edits -> filter(|edit| edit.0 == "{name}") -> map(|(_, at, sign)| (at, sign)) -> [0]{name}_edits;',
            f"{name}_edits = join::<'tick, 'static>() -> map(|(_, (sign, row))| (row, sign)) -> {name}_now;",
            f"{name}_now = union() -> integrate();",
        ]
    return "\n".join(lines)


def edit_options(data: Path, inputs: list[str]) -> Command:
    dice = random.Random(1)
    options: Command = ["--batch", "1", "--in", f"edits={data / 'edits.tsv'}"]
    edits = ["none\t0\t0\n"]  # For tick 0.
    for name in inputs:
        facts = (data / f"{name}.facts").read_text().splitlines(keepends=True)
        chosen = dice.sample(facts, min(EDITED_FACTS, len(facts)))
        (data / f"{name}_chosen.facts").write_text("".join(chosen))
        options += ["--in", f"{name}_chosen={data / name}_chosen.facts"]
        edits += [f"{name}\t{at}\t{sign}\n" for at in range(len(chosen)) for sign in (-1, 1)]
    (data / "edits.tsv").write_text("".join(edits))
    return options


def contenders(workshop: Workshop, job: str, data: Path) -> dict[str, Command]:
    plain = (FOLDER / f"{job}.hf").read_text()
    inputs = list(inputs_of(plain))
    programs = {
        "hf": plain,
        "i64": plain.replace("i32", "i64"),
        "reversed": (FOLDER / f"{job}_reversed.hf").read_text(),
        "integrate": with_edits(plain),
    }
    commands: dict[str, Command] = {}
    for variant, text in programs.items():
        if variant != "hf" and text == plain:
            continue
        source = workshop.work / f"{job}-{variant}.hf"
        source.write_text(text)
        commands[variant] = [workshop.build(source), *(f"--in={name}={data / name}.facts" for name in inputs)]
    commands["integrate"] += edit_options(data, inputs)
    shutil.copy(FOLDER / f"{job}.dl", workshop.work / f"{job}-dl.dl")
    commands["the .dl"] = [workshop.build(workshop.work / f"{job}-dl.dl"), "-F", data]
    if shutil.which("souffle"):
        built, source = workshop.work / f"{job}-souffle", FOLDER / f"{job}.dl"
        if not built.exists() or built.stat().st_mtime < source.stat().st_mtime:
            call(["souffle", "-o", built, source])
        commands["Soufflé"] = [built, "-F", data]
    return commands


def describe(variant: str, cost: Cost, plain: Cost) -> str:
    memory = f"{cost.memory:.0f} MiB ({cost.memory / plain.memory:.2f}×)"
    if cost.first_tick and cost.later_tick:
        return (
            f"loading {cost.first_tick:.2f} s ({cost.first_tick / plain.wall:.2f}×), {memory}; "
            f"deleting and restoring a fact {200 * cost.later_tick / cost.first_tick:.3f}% of that"
        )
    return f"{cost.cpu:.2f} s ({cost.cpu / plain.cpu:.2f}×), {memory}"


def compare(job: str, commands: dict[str, Command], runs: int) -> dict[str, Cost]:
    rounds = [{variant: measure(command) for variant, command in commands.items()} for _ in range(runs)]
    answers = {variant: output.split()[-1] for variant, (_, output) in rounds[-1].items()}
    if len(set(answers.values())) != 1:
        raise JobError(f"WRONG ANSWER: {job} gives {answers}")
    return {variant: best([results[variant][0] for results in rounds]) for variant in commands}


def recursive(workshop: Workshop, scale: float, runs: int) -> Iterator[str]:
    data = workshop.work / "data" / f"recursive-{scale:g}"
    call([sys.executable, FOLDER / "generate.py", data, str(scale)])
    for job in sorted(path.stem for path in FOLDER.glob("*.dl")):
        costs = compare(job, contenders(workshop, job, data), runs)
        for variant, cost in costs.items():
            yield f"{job:<10}{variant:<13}{describe(variant, cost, costs['hf'])}"


def recursive_on_threads(workshop: Workshop, scale: float, runs: int) -> Iterator[str]:
    for job, size in LARGE_SCALES.items():
        data, source = workshop.work / "data" / f"{job}-{scale * size:g}", FOLDER / f"{job}.hf"
        call([sys.executable, FOLDER / "generate.py", data, str(scale * size), job])
        inputs = [f"--in={name}={data / name}.facts" for name in inputs_of(source.read_text())]
        program = workshop.build(source)
        one, two = compare(job, {n: [program, *inputs, "--threads", n] for n in "12"}, runs).values()
        yield (
            f"{job:<10}at {size} times the size: {one.wall:.2f} s and {one.memory:.0f} MiB; two threads are "
            f"{one.wall / two.wall:.2f} times as fast, with {two.cpu / one.cpu:.2f} times the CPU time"
        )
