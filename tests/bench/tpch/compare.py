"""Runs the queries of examples/tpch beside DuckDB, and compares the answers. Use it through tools/tpch.

Both read the files in the timed run, with declared types, on one thread. Times are CPU time.
"""

import argparse
import statistics
import subprocess
import sys
import time
from operator import attrgetter
from pathlib import Path

from live import run_live
from tpch import SQL, duckdb_command, hf_command, measure, same_rows, write_parquet


def compare_batch(hfc: str, queries: list[int], data: Path, count: int) -> bool:
    ratios, all_agree = [], True
    print("query     hf s  DuckDB s  ratio   hf MiB  DuckDB MiB  ratio  build and run s")
    for query in queries:
        commands = hf_command(hfc, query, data), duckdb_command(query, data)
        started = time.monotonic()
        measure(commands[0])
        with_build = time.monotonic() - started
        turns = [[measure(command) for command in commands] for _ in range(count)]
        ours, theirs = (min(runs, key=attrgetter("seconds")) for runs in zip(*turns))
        ratios.append((ours.seconds / theirs.seconds, ours.mebibytes / theirs.mebibytes))
        all_agree &= (agrees := same_rows(ours.rows, theirs.rows))
        print(
            f"q{query:<4} {ours.seconds:8.2f} {theirs.seconds:9.2f} {ratios[-1][0]:6.2f} {ours.mebibytes:8.0f}"
            f" {theirs.mebibytes:11.0f} {ratios[-1][1]:6.2f} {with_build:16.1f}{'' if agrees else '  WRONG ANSWER'}",
            flush=True,
        )
    times, memory = map(statistics.geometric_mean, zip(*ratios))
    print(f"geometric mean {times:16.2f} {memory:27.2f}")
    return all_agree


def compare_live(hfc: str, queries: list[int], data: Path) -> bool:
    all_agree = True
    print("query  mean ms  99th percentile ms")
    for query in queries:
        ticks, agrees = run_live(hfc, query, data)
        all_agree &= agrees
        slow = statistics.quantiles(ticks, n=100)[-1]
        print(f"q{query:<4} {statistics.mean(ticks):8.3f} {slow:19.3f}{'' if agrees else '  WRONG ANSWER'}", flush=True)
    return all_agree


def main() -> int:
    parser = argparse.ArgumentParser(prog="tools/tpch", description=__doc__)
    parser.add_argument("queries", nargs="*", type=int, default=list(SQL), help="their numbers (default: all)")
    parser.add_argument("--scale", default="1", help="the scale factor")
    parser.add_argument("--runs", type=int, default=3, help="of each, of which the quickest counts")
    parser.add_argument("--data", type=Path, help="a folder of CSV files to use, instead of generating them")
    parser.add_argument("--parquet", action="store_true", help="read Parquet files that DuckDB makes of the CSV files")
    parser.add_argument("--live", action="store_true", help="time ticks that add or remove a row or an order")
    parser.add_argument("--build", type=Path, required=True, help=argparse.SUPPRESS)
    args = parser.parse_args()

    data = args.data or args.build / "bench" / f"tpch-{args.scale}"
    if not data.exists() and not args.data:
        (partial := data.with_name(data.name + "-partial")).mkdir(parents=True, exist_ok=True)
        subprocess.run([args.build / "tests/bench/tpch_generate", partial, args.scale], check=True)
        partial.rename(data)
    if args.parquet and not args.live:
        tables, data = data, args.build / "bench" / f"{data.name}-parquet"
        data.mkdir(parents=True, exist_ok=True)
        write_parquet(tables, data)
    hfc = str(args.build / "bin/hfc")
    agree = compare_live(hfc, args.queries, data) if args.live else compare_batch(hfc, args.queries, data, args.runs)
    return int(not agree)


if __name__ == "__main__":
    sys.exit(main())
