"""Runs one command and says what it cost, and compares answers."""

import csv
import math
import os
import re
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

Command = list[str | Path]


class JobError(Exception):
    pass


@dataclass(frozen=True)
class Cost:
    cpu: float  # Seconds, as are the other times.
    wall: float
    memory: float  # MiB at the peak.
    first_tick: float | None
    later_tick: float | None  # The mean.


def call(command: Command, environment: dict[str, str] | None = None) -> str:
    """The command's stdout."""
    done = subprocess.run(
        command, stdin=subprocess.DEVNULL, capture_output=True, text=True, env=os.environ | (environment or {})
    )
    if done.returncode != 0:
        raise JobError(f"{Path(command[0]).name} failed: {done.stderr.strip()}")
    return done.stdout


def measure(command: Command, pipe_from: Path | None = None, ticks: int = 0) -> tuple[Cost, str]:
    """The cost and the stdout of one run. `ticks` is for probe.cpp."""
    with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("w+") as messages:
        with subprocess.Popen(["cat", pipe_from or os.devnull], stdout=subprocess.PIPE) as feeder:
            started = time.monotonic()
            # A child of Python's would count Python's memory as its own; one of time's does not.
            process = subprocess.Popen(
                ["/usr/bin/time", "--format", "peak %M", *command],
                stdin=feeder.stdout,
                stdout=output,
                stderr=messages,
                env=os.environ | {"PROBE_TICKS": str(ticks)},
            )
            _, process.returncode, usage = os.wait4(process.pid, 0)
            wall = time.monotonic() - started
        output.seek(0)
        messages.seek(0)
        text, log = output.read(), messages.read()
    if process.returncode != 0:
        raise JobError(f"{Path(command[0]).name} failed: {log.strip()}")
    first = later = None
    marks = [(float(seconds), int(count)) for seconds, count in re.findall(r"^probe (\S+) (\d+)$", log, re.MULTILINE)]
    if marks and marks[-1][1] > 1:
        first = marks[0][0]
        later = (marks[-1][0] - first) / (marks[-1][1] - 1)
    memory = int(re.findall(r"^peak (\d+)$", log, re.MULTILINE)[-1]) / 1024
    return Cost(usage.ru_utime + usage.ru_stime, wall, memory, first, later), text


def best(costs: list[Cost]) -> Cost:
    """The least of each figure: other work on the machine only ever adds."""
    return Cost(
        min(cost.cpu for cost in costs),
        min(cost.wall for cost in costs),
        min(cost.memory for cost in costs),
        min((cost.first_tick for cost in costs if cost.first_tick is not None), default=None),
        min((cost.later_tick for cost in costs if cost.later_tick is not None), default=None),
    )


def same_cell(a: str, b: str) -> bool:
    try:
        return a == b or ("." in a + b and math.isclose(float(a), float(b), rel_tol=1e-9))
    except ValueError:
        return False


def same_answer(ours: str, theirs: str, ordered: bool) -> bool:
    """Compares CSV. Float sums may differ by rounding."""
    a, b = (list(csv.reader(text.splitlines())) for text in (ours, theirs))
    if not ordered:
        a, b = sorted(a), sorted(b)
    return 0 < len(a) == len(b) and all(len(x) == len(y) and all(map(same_cell, x, y)) for x, y in zip(a, b))
