"""The commands that run a TPC-H query, in hf and in DuckDB, and the comparison of their answers."""

import csv
import io
import math
import os
import re
import subprocess
from decimal import Decimal, InvalidOperation
from pathlib import Path
from typing import NamedTuple

HERE = Path(__file__).resolve().parent
EXAMPLES = HERE.parents[2] / "examples/tpch"
SQL = {int(n): text for n, text in re.findall(r"^-- q(\d+)\n([^;]*;)", (HERE / "queries.sql").read_text(), re.M)}
COLUMNS = {
    table: re.findall(r"(\w+): (\w+)", fields)
    for table, fields in re.findall(r"table (\w+)\(([^)]*)\)", (EXAMPLES / "schema.hf").read_text())
}
SQL_TYPES = {"i64": "BIGINT", "String": "VARCHAR", "Date": "DATE", "Decimal": "DECIMAL(15, 2)"}

Rows = list[list[str]]


class Run(NamedTuple):
    rows: Rows
    seconds: float
    mebibytes: float


def measure(command: list[str]) -> Run:
    with subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, text=True) as process:
        assert process.stdout
        output = process.stdout.read()
        _, process.returncode, usage = os.wait4(process.pid, 0)
    if process.returncode != 0:
        raise RuntimeError(f"{command[:3]} failed")
    rows = list(csv.reader(io.StringIO(output)))[1:]
    return Run(rows, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)


def tables_of(query: int) -> list[str]:
    return [table for table in COLUMNS if re.search(rf"\b{table}\b", SQL[query])]


def file_of(table: str, data: Path) -> Path:
    """A folder holds CSV files or Parquet files."""
    parquet = data / f"{table}.parquet"
    return parquet if parquet.exists() else parquet.with_suffix(".csv")


def hf_command(hfc: str, query: int, data: Path, *options: str) -> list[str]:
    inputs = [f"--in={table}={file_of(table, data)}" for table in tables_of(query)]
    return [hfc, "run", str(EXAMPLES / f"q{query}.hf"), *inputs, "--format=csv", "--threads=1", *options]


def sql_text(path: Path) -> str:
    return "'" + str(path).replace("'", "''") + "'"


def sql_source(table: str, data: Path) -> str:
    types = ", ".join(f"'{name}': '{SQL_TYPES[kind]}'" for name, kind in COLUMNS[table])
    path = sql_text(file_of(table, data))
    if file_of(table, data).suffix == ".parquet":
        return f"read_parquet({path})"
    return f"read_csv({path}, auto_detect = false, header = true, columns = {{{types}}})"


def duckdb_command(query: int, data: Path, conditions: dict[str, str] | None = None) -> list[str]:
    script = "SET threads = 1;"
    for table in tables_of(query):
        script += f"CREATE VIEW {table} AS FROM {sql_source(table, data)} WHERE {(conditions or {}).get(table, True)};"
    return ["duckdb", "-init", "/dev/null", "-csv", "-nullvalue", "NA", "-c", script + SQL[query]]


def write_parquet(data: Path, folder: Path) -> None:
    for table in COLUMNS:
        copy = f"COPY (FROM {sql_source(table, data)}) TO {sql_text(folder / f'{table}.parquet')}"
        subprocess.run(["duckdb", "-init", "/dev/null", "-c", copy], check=True)


def same_cell(a: str, b: str) -> bool:
    """Decimals must be equal. Floats, which are known by their many places, must be close."""
    try:
        is_float = max(len(cell.partition(".")[2]) for cell in (a, b)) > 6
        return math.isclose(float(a), float(b), rel_tol=1e-11) if is_float else Decimal(a) == Decimal(b)
    except (ValueError, InvalidOperation):
        return a == b


def same_rows(ours: Rows, theirs: Rows) -> bool:
    return len(ours) == len(theirs) and all(
        len(a) == len(b) and all(map(same_cell, a, b)) for a, b in zip(ours, theirs, strict=True)
    )
