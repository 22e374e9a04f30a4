"""Jobs on several ranks of MPI: speed, memory, and what a row and a round cost."""

import os
from collections.abc import Iterator

from jobs import JOBS
from measure import Command, Cost, JobError, best, measure, same_answer
from workshop import BENCH, Workshop

# With their scales, and the options to build them with.
LARGE_JOBS = [
    ("lookup", 10, ""),
    ("reach", 10, ""),
    ("churn", 10, ""),
    ("closure", 10, ""),
    ("closure", 10, "--for-ranks"),
]
ROUNDS = 100_000


def on_ranks(command: Command, counts: tuple[int, ...], runs: int) -> dict[int, Cost]:
    """0 stands for a process without MPI. The memory is that of the largest rank."""
    commands = {count: [*command, "--ranks", str(count)] if count else command for count in counts}
    rounds = [{count: measure(words) for count, words in commands.items()} for _ in range(runs)]
    first, *others = (output for _, output in rounds[-1].values())
    if not all(same_answer(first, other, ordered=False) for other in others):
        raise JobError("WRONG ANSWER: it differs with the number of ranks")
    return {count: best([results[count][0] for results in rounds]) for count in counts}


def ranks(workshop: Workshop, scale: float, runs: int) -> Iterator[str]:
    for name, size, options in LARGE_JOBS:
        job = JOBS[name]
        inputs = [f"--in={key}={path}" for key, path in workshop.inputs(job, scale * size).items()]
        program = workshop.build(BENCH / f"{job.program}.hf", *options.split())
        costs = on_ranks([program, "--format=stats=csv", *inputs], (0, 1, 2, 4), runs)
        yield (
            f"{name}-x{size} {options} in one tick: {costs[0].wall:.2f} s and {costs[0].memory:.0f} MiB alone; "
            f"1 rank {costs[1].wall:.2f} s; 2 ranks {costs[1].wall / costs[2].wall:.2f} times as fast, "
            f"with {costs[2].cpu / costs[1].cpu:.2f} times the CPU time; "
            f"the largest of 4 has {costs[4].memory / costs[0].memory:.2f} of the memory"
        )
    rounds = max(1000, round(ROUNDS * scale))
    chain = workshop.work / "chain.csv"
    chain.write_text("src,dst\n" + "".join(f"{n},{n + 1}\n" for n in range(rounds)))
    reach: Command = [workshop.program("programs/reach"), "--format=stats=csv", f"--in=growth={os.devnull}"]
    idle = on_ranks([*reach, f"--in=base={os.devnull}"], (2,), runs)[2].wall
    busy = on_ranks([*reach, f"--in=base={chain}"], (0, 2), runs)[2].wall
    yield f"starting and ending 2 ranks: {idle:.2f} s; a round of a cycle: {(busy - idle) / rounds * 1e6:.1f} µs"
