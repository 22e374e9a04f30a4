"""A TPC-H query over tables with deletions: the CPU time of small ticks, and whether their changes add up."""

import json
import random
import shutil
import subprocess
import tempfile
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from tpch import EXAMPLES, duckdb_command, measure, same_rows, sql_source, tables_of

# What one tick adds or removes: the rows with one value of these keys.
UNITS = [
    {"orders": "o_orderkey", "lineitem": "l_orderkey"},
    {"part": "p_partkey"},
    {"partsupp": "ps_partkey * 1000000 + ps_suppkey"},
    {"customer": "c_custkey"},
]
UNITS_OF_EACH_KIND = 200


def lines_of(sql: str) -> Iterator[str]:
    with subprocess.Popen(["duckdb", "-list", "-noheader", "-c", sql], stdout=subprocess.PIPE, text=True) as duckdb:
        assert duckdb.stdout
        yield from (line.rstrip("\n") for line in duckdb.stdout)


def as_json(table: str, data: Path) -> Path:
    """Its rows as lines of --ticks."""
    path = data / f"{table}.ticks"
    if not path.exists():
        rows = lines_of(f"SELECT to_json(t) FROM {sql_source(table, data)} t")
        with path.with_suffix(".partial").open("w") as file:
            while some := list(islice(rows, 10_000)):
                file.write(f'{{"{table}": [{",".join(some)}]}}\n')
        path.with_suffix(".partial").rename(path)
    return path


def edits(tables: list[str], data: Path) -> tuple[list[dict[str, object]], dict[str, str]]:
    """Ticks that remove some units and add half of them again, and a condition on each table for what is left."""
    removals: list[dict[str, object]] = []
    returns: list[dict[str, object]] = []
    conditions = {}
    for unit in UNITS:
        keys = {table: key for table, key in unit.items() if table in tables}
        for first, key in islice(keys.items(), 1):
            sample = f"SELECT DISTINCT {key} AS k FROM {sql_source(first, data)} ORDER BY hash(k)"
            chosen = list(lines_of(f"{sample} LIMIT {UNITS_OF_EACH_KIND}"))
        rows: dict[str, dict[str, list[dict[str, object]]]] = {}
        for table, key in keys.items():
            conditions[table] = f"{key} NOT IN ({','.join(chosen[1::2])})"
            sql = f"SELECT {key}, to_json(t) FROM {sql_source(table, data)} t WHERE {key} IN ({','.join(chosen)})"
            for value, row in (line.split("|", 1) for line in lines_of(sql)):
                rows.setdefault(value, {}).setdefault(table, []).append(json.loads(row))
        for value, held in rows.items():
            removals.append({table: [row | {"_diff": -1} for row in some] for table, some in held.items()})
            returns += [dict(held)] if value in chosen[::2] else []
    random.Random(0).shuffle(removals)
    return removals + returns, conditions


def run_live(hfc: str, query: int, data: Path) -> tuple[list[float], bool]:
    """The milliseconds of each small tick, and whether the view ends as DuckDB's answer."""
    ticks, conditions = edits(tables_of(query), data)
    view: Counter[tuple[str, ...]] = Counter()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        schema = (EXAMPLES / "schema.hf").read_text()
        (folder / "schema.hf").write_text(schema.replace("\ntable", "\n#[deletions] table"))
        program = Path(shutil.copy(EXAMPLES / f"q{query}.hf", folder))
        # The echo tells when a tick is over.
        program.write_text(program.read_text() + "input ping: i64; output pong; ping -> pong;")
        options = ["--ticks=-", "--emit=changes", "--threads=1", f"--out=q{query}={folder / 'changes.jsonl'}"]
        with subprocess.Popen([hfc, "run", program, *options], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as hf:
            assert hf.stdin and hf.stdout
            for table in tables_of(query):
                with as_json(table, data).open("rb") as rows:
                    shutil.copyfileobj(rows, hf.stdin)
            nanos = []
            idle: dict[str, object] = {}
            # A tick starts once the next line has come, since the last one ends the inputs.
            hf.stdin.write(b'{"ping": [0]}\n')
            for tick in [idle, *ticks, idle]:
                hf.stdin.write(json.dumps(tick | {"ping": [0]}).encode() + b"\n")
                hf.stdin.flush()
                hf.stdout.readline()
                nanos.append(int(Path(f"/proc/{hf.pid}/schedstat").read_text().split()[0]))
        for line in (folder / "changes.jsonl").read_text().splitlines():
            *row, copies = json.loads(line, parse_float=str, parse_int=str).values()
            view[tuple("NA" if cell is None else cell for cell in row)] += int(copies)
    ours = [list(row) for row in view.elements()]
    theirs = measure(duckdb_command(query, data, conditions)).rows
    agrees = hf.returncode == 0 and min(view.values(), default=0) >= 0 and same_rows(sorted(ours), sorted(theirs))
    return [(after - before) / 1e6 for before, after in zip(nanos[1:], nanos[2:])], agrees
