"""Holds every flow of the standard library to a brute-force model, interpreted and compiled."""

import json
import os
import random
import statistics
import subprocess
import sys
import tempfile
import unittest
from collections import Counter, defaultdict
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
HFC = os.environ["HFC"]
TICKS = 8


def canonical(value):
    if isinstance(value, (list, tuple)):
        return tuple(map(canonical, value))
    if isinstance(value, dict):
        return canonical(sorted(value.items()))
    return round(value, 6) if isinstance(value, float) else value


def grouped(pairs):
    groups = defaultdict(list)
    for key, value in pairs:
        groups[key].append(value)
    return groups


def closure(edges):
    paths = set(edges)
    while longer := {(a, d) for a, b in paths for c, d in edges if b == c} - paths:
        paths |= longer
    return paths


class Inputs:
    """A script's inputs up to some tick: `inputs.x` is all of x so far, `inputs.new("x")` the last."""

    def __init__(self, ticks):
        self.ticks = ticks
        self.ended = len(ticks) == TICKS

    def __getattr__(self, name):
        return [item for tick in self.ticks for item in tick[name]]

    def new(self, name):
        return self.ticks[-1][name]

    def before(self):
        return Inputs(self.ticks[:-1])


def news(model, inputs):
    """What a growing result has gained in the last tick."""
    return list((Counter(model(inputs)) - Counter(model(inputs.before()))).elements())


def relational(inputs):
    a, b, c = inputs.a, inputs.b, inputs.c
    inner = [(k, (x, y)) for k, x in a for j, y in b if j == k]
    only_a = [(k, (x, None)) for k, x in a if k not in dict(b)]
    only_b = [(k, (None, y)) for k, y in b if k not in dict(a)]
    return {
        "left_join": inner + only_a,
        "right_join": inner + only_b,
        "outer_join": inner + only_a + only_b,
        "semi_join": [row for row in a if row[0] in c],
        "not_in": [row for row in a if row[1] not in c],
        "not_exists": [row for row in a if row[0] not in dict(b)],
        "for_all": [k for k, values in grouped(a).items() if set(c) <= set(values)],
        "top_k": [(k, v) for k, values in grouped(a).items() for v in sorted(values)[-2:]],
    }


def graph(inputs):
    paths = closure(inputs.links)
    distances = {node: min(given) for node, given in grouped(inputs.origins).items()}
    for a, (b, length) in inputs.roads * len(inputs.roads):
        if a in distances:
            distances[b] = min(distances.get(b, 999), distances[a] + length)
    connected = closure(inputs.links + [(b, a) for a, b in inputs.links])
    return {
        "reachable": set(inputs.nodes) | {b for a, b in paths if a in inputs.nodes},
        "transitive_closure": paths,
        "shortest_paths": distances.items(),
        "components": [(node, min(others)) for node, others in grouped(connected).items()],
    }


def crdt(inputs):
    def total(reports, column):
        return sum(map(max, grouped((report[0], report[column]) for report in reports).values()))

    def before(a, b):
        a, b = Counter(dict(a)), Counter(dict(b))
        return not a - b and bool(b - a)

    def decided(inputs):
        return [key for key, voters in grouped(set(inputs.votes)).items() if len(voters) >= 2]

    counts = grouped(entry for clock in inputs.clocks for entry in clock)
    return {
        "g_counter": [(k, total(r, 1)) for k, r in grouped(inputs.pairs).items()],
        "pn_counter": [(k, total(r, 1) - total(r, 2)) for k, r in grouped(inputs.triples).items()],
        "lww_register": [(k, max(writes)[1]) for k, writes in grouped(inputs.pairs).items()],
        "mv_register": {
            (k, value)
            for k, writes in grouped(inputs.writes).items()
            for clock, value in writes
            if not any(before(clock, other) for other, _ in writes)
        },
        "or_set": {item for item, _ in set(inputs.added) - set(inputs.removed)},
        "vector_clock": [sorted((r, max(n)) for r, n in counts.items())] if counts else [],
        "quorum": news(decided, inputs),
        "comparisons": [[True] * 4 for _ in inputs.new("clocks")],
    }


def stats(inputs):
    def smoothed(inputs):
        averages = {}
        for key, x in inputs.readings:
            averages[key] = 0.75 * averages.get(key, x) + 0.25 * x
            yield key, averages[key]

    xs, ys = zip(*inputs.points, strict=True)
    prices = {"open": xs[0], "high": max(xs), "low": min(xs), "close": xs[-1]}
    return {
        "wavg": [sum(x * y for x, y in inputs.points) / sum(ys)],
        "sharpe": [statistics.mean(xs) / statistics.pstdev(xs)],
        "covariance": [statistics.covariance(xs, ys) * (len(xs) - 1) / len(xs)],
        "correlation": [statistics.correlation(xs, ys)],
        "ohlc": [prices] if inputs.ended else [],
        "ewma": news(smoothed, inputs),
    }


def time(inputs):
    def priced(inputs):
        for key, t in inputs.trades:
            if inputs.ended or any(quote[0] > t for _, quote in inputs.quotes):
                known = [quote for k, quote in inputs.quotes if k == key and quote[0] <= t]
                yield key, (t, known[-1] if known else None)

    def deduplicated(inputs):
        passed = {}
        for key, t in inputs.trades:
            if t - passed.get(key, -99) >= 5:
                passed[key] = t
                yield key, t

    def alive(inputs):
        return {key for key, t in inputs.trades if t + 5 > max(inputs.clock, default=0)}

    def frontier(inputs, start):
        times = [t for _, t, _ in inputs.updates]
        if times:
            yield ((max(s for s, _ in times), max(start, max(e for _, e in times) - 3)),)

    return {
        "live_asof_join": news(priced, inputs),
        "dedupe_within": news(deduplicated, inputs),
        "silent_for": (alive(inputs.before()) | set(dict(inputs.new("trades")))) - alive(inputs),
        "sliding_frontier": news(lambda inputs: frontier(inputs, 0), inputs),
        "sliding_frontier_from": news(lambda inputs: frontier(inputs, 4), inputs),
    }


def protocol(inputs):
    def views(inputs):
        table = {row: sum(changes) for row, changes in grouped(inputs.edits).items()}
        return Counter({(s, row): max(n, 0) for s in inputs.joiners for row, n in table.items()})

    def released(inputs):
        for sender, messages in grouped(set(inputs.messages)).items():
            yield from ((sender, m) for i, m in enumerate(sorted(messages)) if m[0] == i)

    changes = views(inputs)
    changes.subtract(views(inputs.before()))
    return {
        "catch_up": [(s, row, n) for (s, row), n in changes.items() if n != 0],
        "exactly_once": news(lambda inputs: set(inputs.messages), inputs),
        "in_order": news(released, inputs),
    }


class StandardLibrary(unittest.TestCase):
    def setUp(self):
        self.random = random.Random(1)

    def numbers(self, *bounds):
        """Makes tuples of the shape of `bounds`; with one bound, plain numbers."""

        def make(bound):
            return self.random.randrange(bound) if isinstance(bound, int) else tuple(map(make, bound))

        return lambda _: make(bounds if len(bounds) > 1 else bounds[0])

    def run_ticks(self, module, mode, ticks):
        with tempfile.NamedTemporaryFile("w", suffix=".jsonl") as script:
            script.write("".join(json.dumps(tick) + "\n" for tick in ticks))
            script.flush()
            program = ROOT / "tests" / "stdlib" / f"{module}.hf"
            command = [HFC, "run", program, *mode, "--ticks", script.name, "--trace"]
            done = subprocess.run(command, capture_output=True, text=True, check=False)
        self.assertEqual(done.returncode, 0, done.stderr)
        records = map(json.loads, done.stdout.splitlines())
        return grouped(((r["tick"], r["output"]), r["item"]) for r in records)

    def check(self, model, least=0, **makers):
        """Each maker gives one item of the input that it is named after, for a tick."""
        nonempty = set()
        for mode in [["--interpret"]] * 3 + [[]] * 3:
            ticks = [
                {name: [make(tick) for _ in range(self.random.randint(least, 3))] for name, make in makers.items()}
                for tick in range(TICKS)
            ]
            got = self.run_ticks(model.__name__, mode, ticks)
            for tick in range(TICKS):
                wanted = model(Inputs(ticks[: tick + 1]))
                for name, want in wanted.items():
                    self.assertCountEqual(
                        map(canonical, got[tick, name]),
                        map(canonical, want),
                        f"{name} {mode} in tick {tick} of {ticks}",
                    )
                    nonempty |= {name} if want else set()
        self.assertEqual(nonempty, set(wanted))

    def test_relational(self):
        self.check(relational, a=self.numbers(5, 3), b=self.numbers(6, 3), c=self.numbers(3))

    def test_graph(self):
        numbers = self.numbers
        self.check(
            graph,
            nodes=numbers(30),
            links=numbers(12, 12),
            origins=numbers(20, 9),
            roads=numbers(6, (6, 4)),
        )

    def test_crdt(self):
        numbers = self.numbers

        def clock(_):
            return tuple((r, self.random.randrange(3)) for r in self.random.sample(range(3), 2))

        self.check(
            crdt,
            pairs=numbers(2, (3, 9)),
            triples=numbers(2, (3, 9, 9)),
            writes=lambda tick: (self.random.randrange(2), (clock(tick), self.random.randrange(9))),
            added=numbers(3, 2),
            removed=numbers(3, 2),
            clocks=clock,
            votes=numbers(4, 3),
        )

    def test_stats(self):
        uniform = self.random.uniform
        self.check(
            stats,
            least=2,
            points=lambda _: (uniform(-1, 9), uniform(1, 9)),
            readings=lambda _: (self.random.randrange(2), uniform(0, 9)),
        )

    def test_time(self):
        below = self.random.randrange
        self.check(
            time,
            trades=lambda tick: (below(4), 2 * tick),
            quotes=lambda tick: (below(4), (3 * tick, below(9))),
            clock=lambda tick: 2 * tick + below(6),
            updates=lambda tick: (0, (tick // 2, tick + below(3)), 1),
        )

    def test_protocol(self):
        def message(_):
            sender, number = self.random.randrange(2), self.random.randrange(4)
            return sender, (number, f"{sender}/{number}")

        self.check(
            protocol,
            joiners=self.numbers(6),
            edits=lambda _: (self.random.randrange(3), self.random.choice([1, 1, 2, -1])),
            messages=message,
        )

    def test_the_reference_is_current(self):
        command = [sys.executable, ROOT / "tools" / "stdlib_reference.py", HFC]
        page, text = ROOT / "docs" / "stdlib.md", subprocess.check_output(command, text=True)
        if os.environ.get("HF_UPDATE_GOLDEN"):
            page.write_text(text)
        self.assertEqual(text, page.read_text(), "run tools/test --update-golden")


if __name__ == "__main__":
    unittest.main()
