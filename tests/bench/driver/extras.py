"""The jobs that measure something other than a run over files. Each gives its lines of the report."""

import os
import subprocess
import time
from collections.abc import Callable, Iterator
from pathlib import Path

from durable import durable
from measure import Command, JobError, call
from ranks import ranks
from recursive import recursive, recursive_on_threads
from services import pauses, postgres, simulation
from workshop import BENCH, Workshop, cxx


def seconds(command: Command) -> float:
    started = time.monotonic()
    call(command)
    return time.monotonic() - started


def many_operators(count: int) -> str:
    """A chain of stages of five operators: filter, persist, join, unpersist and map."""
    lines = ["input rows: (i64, i64);", "output out;", "s0 = rows -> identity();", "table = rows -> persist();"]
    for n in range(1, count // 5 + 1):
        lines.append(f"s{n - 1} -> filter(|(k, _)| k != {n}) -> persist() -> [0]s{n};")
        lines.append(f"table -> [1]s{n}; s{n} = join() -> unpersist() -> map(|(k, (a, b))| (k, a ^ b));")
    return "\n".join([*lines, f"s{count // 5} -> out;\n"])


def many_rules(joins: int) -> str:
    """Datalog: relations of several types, each with a rule of one join and a rule of two."""
    types = ["i64", "String", "i32"]
    lines = ["output out;"]
    for n in range(joins // 3 + 1):
        lines += [f"input in{n}: ({types[n % 3]}, {types[n % 3]});", f"r{n} = union() -> unique();"]
        lines += [f"in{n} -> persist() -> r{n};", f"r{n} -> fold(|| 0, |n, _| n + 1) -> total;"]
        if n == 0:
            continue
        lower = max(n - 3, n % 3)
        lines += [
            f"r{n} -> [0]a{n}; r{lower} -> [1]a{n}; r{n} -> [0]b{n}; r{lower} -> [1]b{n}; r{n} -> [1]c{n};",
            f"a{n} = join() -> map(|(_, pair)| pair) -> filter(|(a, b)| a != b) -> r{n};",
            f"b{n} = join() -> map(|(_, pair)| pair) -> [0]c{n};",
            f"c{n} = join() -> map(|(_, (a, b))| (b, a)) -> r{n};",
        ]
    return "\n".join([*lines, "total = union() -> out;\n"])


def constant_table(rows: int) -> str:
    items = ", ".join(f'({n}, "name {n}", {n / 4})' for n in range(rows))
    return f"output out;\nsource_iter([{items}]) -> out;\n"


def build_times(workshop: Workshop, scale: float, runs: int) -> Iterator[str]:
    source, target = workshop.work / "edited.hf", workshop.work / "edited"

    def build(text: str) -> float:
        """The program is new to the cache; the precompiled header is not."""
        source.write_text(f"{text}\nparam edit: i64 = {time.time_ns()};\n")
        return seconds([workshop.hfc, "build", source, "-o", target])

    reach = (BENCH / "programs/reach.hf").read_text()
    build(reach)
    ours = min(build(reach) for _ in range(runs))
    theirs = min(seconds([*cxx(), BENCH / "baselines/reach.cpp", "-o", target]) for _ in range(runs))
    yield f"build of an edited reach.hf: {ours:.2f} s, {ours / theirs:.2f}× its baseline's {theirs:.2f} s"
    count = max(10, round(500 * min(scale, 1)))
    yield f"build of {count} operators: {build(many_operators(count)):.1f} s"
    yield f"build of rules with 130 joins: {build(many_rules(130)):.1f} s"
    yield f"build of a constant table of 5000 rows: {build(constant_table(5000)):.1f} s"
    source.write_text(many_operators(10 * count))
    yield f"check of {10 * count} operators: {seconds([workshop.hfc, 'check', source]):.2f} s"


def round_trips(command: Command, rows: int) -> list[int]:
    """Nanoseconds from writing each row to reading it back, in ascending order."""
    times = []
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as child:
        assert child.stdin and child.stdout
        for row in range(rows + 1):
            line = b"%d\n" % row
            started = time.perf_counter_ns()
            os.write(child.stdin.fileno(), line)
            answer = os.read(child.stdout.fileno(), 100)
            times.append(time.perf_counter_ns() - started)
            if answer != line:
                raise JobError(f"row {row} was answered with {answer!r}")
    return sorted(times[1:])  # The first waits for the process to start.


def latency(workshop: Workshop, scale: float, runs: int) -> Iterator[str]:
    rows = max(1000, round(300_000 * scale))
    commands: dict[str, Command] = {"hf": [workshop.program("wider/echo"), "--format", "rows=jsonl"], "cat": ["cat"]}
    for name, command in commands.items():
        times = min((round_trips(command, rows) for _ in range(runs)), key=sum)
        median, tail, worst = (times[int(share * (rows - 1))] / 1000 for share in (0.5, 0.999, 1))
        yield f"{rows} round trips through {name}: median {median:.1f} µs, 99.9% {tail:.1f} µs, worst {worst:.0f} µs"


def cluster(workshop: Workshop, scale: float, runs: int) -> Iterator[str]:
    rows = max(1000, round(2_000_000 * scale))
    program = workshop.work / "sharded"
    call([workshop.hfc, "build", BENCH / "wider/sharded.hf", "-o", program])
    facts: Command = ["--in", f"facts={workshop.feed('facts', rows)}"]
    rows = sum(1 for _ in workshop.feed("facts", rows).open()) - 1
    if call([program, *facts, "--nodes", "3"]) != call([program, *facts]):
        raise JobError("WRONG ANSWER: it differs from that of one process")
    idle = min(seconds([program, "--in", f"facts={os.devnull}", "--nodes", "3"]) for _ in range(runs))
    yield f"starting and ending etcd, NATS and 3 nodes: {idle:.2f} s, which the figures below include"
    places: dict[str, Command] = {"one process": [], "3 nodes": ["--nodes", "3"]}
    for batch in (100_000, 1000):
        for name, where in places.items():
            wall = min(seconds([program, *facts, "--batch", str(batch), *where]) for _ in range(runs))
            yield f"{rows} rows in ticks of {batch}, {name}: {wall:.2f} s, {rows / wall:,.0f} rows/s"
    yield from cycle_on_cluster(workshop, scale, runs)


def cycle_on_cluster(workshop: Workshop, scale: float, runs: int) -> Iterator[str]:
    head, body = (BENCH / "programs/reach.hf").read_text().split("output stats;")
    rounds = max(100, round(1000 * scale))
    chain = workshop.work / "short-chain.csv"
    chain.write_text("src,dst\n" + "".join(f"{n},{n + 1}\n" for n in range(rounds)))
    inputs = {"nothing": Path(os.devnull), f"{rounds} rounds": chain, "reach": workshop.folder(scale) / "base.csv"}
    for instances in (1, 3):
        source = workshop.work / f"reach-on-{instances}.hf"
        source.write_text(f"{head}output stats; part walk[{instances}] {{ {body} }}")
        command: Command = [workshop.build(source), "--nodes=3", f"--in=growth={os.devnull}"]
        walls = {
            name: min(seconds([*command, f"--in=base={path}"]) for _ in range(runs)) for name, path in inputs.items()
        }
        yield f"a cycle in a part of {instances}: " + ", ".join(f"{name} {wall:.2f} s" for name, wall in walls.items())


EXTRAS: dict[str, Callable[[Workshop, float, int], Iterator[str]]] = {
    "recursive": recursive,
    "recursive-2": recursive_on_threads,
    "build": build_times,
    "latency": latency,
    "durable": durable,
    "pauses": pauses,
    "postgres": postgres,
    "simulation": simulation,
    "ranks": ranks,
    "cluster": cluster,
}
