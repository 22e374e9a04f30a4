"""What a service waits for: checkpoints of a large state, PostgreSQL's changes, and simulation."""

import re
import shutil
import statistics
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from typing import IO

from measure import Command, JobError, call
from workshop import BENCH, Workshop

sys.path.append(str(BENCH.parent / "e2e"))
from postgres_server import IS_INSTALLED, PROGRAMS, Postgres

CHECKPOINTS = 3
MIRROR = "#[key(id)] table t(id: i64, n: i64); view total = from t select rows = count(), n = sum(n);"


def millis_to_answer(question: bytes, ask: IO[bytes] | None, answers: IO[bytes] | None, lines: int = 1) -> float:
    assert ask and answers
    started = time.perf_counter()
    ask.write(question)
    ask.flush()
    if not all(answers.readline() for _ in range(lines)):
        raise JobError("the program has ended")
    return (time.perf_counter() - started) * 1000


def built(workshop: Workshop, source: Path) -> Path:
    """Without the probe, which reports on stderr."""
    call([workshop.hfc, "build", source, "-o", workshop.work / source.stem])
    return workshop.work / source.stem


def pauses(workshop: Workshop, scale: float, runs: int) -> Iterator[str]:
    state = workshop.work / "state"
    shutil.rmtree(state, ignore_errors=True)
    command: Command = [built(workshop, BENCH / "wider/ballast.hf"), f"--param=size={round(32_000_000 * scale)}"]
    command += ["--format=rows=jsonl", "--state", state]
    waits: list[float] = []
    sizes: list[int] = []  # Of the file, whenever it has stopped growing.
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as program:
        try:
            size = 0
            while len(sizes) < CHECKPOINTS:
                for _ in range(1000):
                    waits.append(millis_to_answer(b"%d\n" % len(waits), program.stdin, program.stdout))
                    time.sleep(0.001)
                before, size = size, sum(file.stat().st_size for file in state.glob("checkpoint-*"))
                if size == before and size not in (0, *sizes):
                    sizes.append(size)
        finally:
            program.kill()
    del waits[0]  # It waits for the store to be filled.
    first, added = sizes[0] / 2**20, (sizes[-1] - sizes[0]) / 2**20
    yield f"{CHECKPOINTS} checkpoints: the first has {first:.0f} MiB, and the others add {added:.1f} MiB"
    yield f"{len(waits)} one-row ticks meanwhile: median {statistics.median(waits):.2f} ms, worst {max(waits):.1f} ms"
    shutil.rmtree(state, ignore_errors=True)


def postgres(workshop: Workshop, scale: float, runs: int) -> Iterator[str]:
    if not IS_INSTALLED:
        raise JobError("PostgreSQL is not installed")
    (source := workshop.work / "mirror.hf").write_text(MIRROR)
    server = Postgres()
    try:
        server.sql("CREATE TABLE t (id bigint PRIMARY KEY, n bigint NOT NULL); INSERT INTO t VALUES (0, 1)")
        follow: Command = [built(workshop, source), f"--in=t={server.url}?table=t", "--emit=changes"]
        client: Command = [PROGRAMS / "psql", "-Xq", server.url]
        with (
            subprocess.Popen(follow, stdout=subprocess.PIPE) as view,
            subprocess.Popen(client, stdin=subprocess.PIPE) as psql,
        ):
            try:
                millis_to_answer(b"", psql.stdin, view.stdout)
                inserts = (
                    b"INSERT INTO t VALUES (%d, 1);\n" % (row + 1) for row in range(max(100, round(5000 * scale)))
                )
                lags = [millis_to_answer(insert, psql.stdin, view.stdout, lines=2) for insert in inserts]
            finally:
                view.kill()
    finally:
        server.close()
    median, tail = statistics.median(lags), statistics.quantiles(lags, n=100)[-1]
    yield f"{len(lags)} inserts, from typing each to the view's change: median {median:.2f} ms, 99% {tail:.2f} ms"


def simulation(workshop: Workshop, scale: float, runs: int) -> Iterator[str]:
    command: Command = [workshop.hfc, "simulate", BENCH.parents[1] / "examples/raft.hf", "--faults=all", "--compiled"]
    call([*command, "--runs=1"])  # Builds it.
    started = time.monotonic()
    report = call([*command, f"--runs={max(1, round(100_000 * scale))}"]).splitlines()[-1]
    seconds = time.monotonic() - started
    ticks = int(re.findall(r"(\d+) ticks", report)[0])
    yield f"Raft with all faults, {report}; {seconds:.1f} s, {ticks / seconds:,.0f} ticks/s"
