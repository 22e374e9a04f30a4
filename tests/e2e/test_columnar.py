"""Parquet and Arrow files, against those that DuckDB and Polars write and read."""

import json
import random
import shutil
import sys
import unittest
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent))
from running import HFC, RunningTest

BUILD = Path(HFC).parents[1]
POLARS = BUILD / "polars/bin/python"
FLAT = "id, flag, price, wide, ratio, day, big, name, note, n, absent"
ALL_TYPES = """SELECT i::INT AS id, i % 2 = 0 AS flag, (i * 1.25)::DECIMAL(9, 2) AS price, (i * -1e12)::DECIMAL(30, 4) AS wide,
    i / 7 AS ratio, DATE '2020-02-28' + i::INT AS day, TIMESTAMPTZ '2020-01-01 10:00:00.5Z' + i * INTERVAL 1 HOUR AS "Made At",
    CASE WHEN i % 3 > 0 THEN 'é' || repeat('x', i % 20) END AS note, [i, NULL] AS list, MAP {'k': i} AS map,
    CASE WHEN i % 5 > 0 THEN {'x': i::UTINYINT, 'tags': ['a', 'b'][:i % 3]} END AS point FROM range(200) t(i)"""


@unittest.skipUnless((BUILD / "lib/hf-arrow").exists() and shutil.which("duckdb"), "needs Arrow and DuckDB")
class Files(RunningTest):
    patience = 120

    def duckdb(self, sql):
        return self.run_to_end(["duckdb", "-csv", "-noheader", "-c", sql]).stdout

    def query(self, text, *options, status=0):
        return self.run_to_end([HFC, "query", text], *options, status=status)

    def test_duckdb_reads_back_what_it_wrote(self):
        self.duckdb(f"COPY ({ALL_TYPES}) TO 'in.parquet'")
        declared = self.run_to_end([HFC, "infer", "in.parquet"]).stdout
        for field in "price: Decimal<9, 2>", "made_at: Timestamp", "note: Option<String>", "list: Vec<Option<i64>>":
            self.assertIn(field, declared)
        self.query('from "in.parquet"', "--out", "out.parquet")
        self.assertEqual(self.duckdb("FROM 'out.parquet' ORDER BY id"), self.duckdb("FROM 'in.parquet'"))

    @unittest.skipUnless(POLARS.exists(), "needs Polars")
    def test_polars_reads_back_what_it_wrote(self):
        frame = """import polars as pl, datetime as dt, decimal
frame = pl.DataFrame({"n": [1, None], "text": ["short", "more than twelve bytes"], "kind": pl.Series(["a", "b"], dtype=pl.Categorical),
    "span": [dt.timedelta(seconds=1.5)] * 2, "day": [dt.date(1960, 1, 1)] * 2, "nested": [[{"a": 1.5}], []], "d": [decimal.Decimal("-1.25")] * 2})
"""
        for name, write, read in [
            ("a.parquet", "parquet", "parquet"),
            ("a.arrow", "ipc", "ipc"),
            ("a.arrows", "ipc_stream", "ipc_stream"),
        ]:
            self.run_to_end([POLARS, "-c", f"{frame}frame.write_{write}('{name}', compression='zstd')"])
            self.query(f'from "{name}" sort by text desc', "--out", f"out.{name}")
            self.run_to_end(
                [POLARS, "-c", f"{frame}assert pl.read_{read}('out.{name}').to_dicts() == frame.to_dicts()"]
            )

    def test_columns_that_nothing_reads_are_not_decoded(self):
        self.duckdb("COPY (SELECT i AS n, NULL::INT AS broken FROM range(100000) t(i)) TO 't.parquet'")
        source = "table t(n: i64, broken: i64); view v = from t select total = sum(n);"
        self.assertEqual(
            json.loads(self.run_to_end(self.built(source), "--in", "t.parquet").stdout), {"total": 4_999_950_000}
        )
        said = self.run_to_end(source, "--in", "t.parquet", status=1).stderr
        self.assertIn('t.parquet:1:2: error: the column "broken" has a null', said)

    def test_whole_columns_are_read_as_rows_are(self):
        columns = """i::INT AS id, i % 2 = 0 AS flag, (i * -1.25)::DECIMAL(9, 2) AS price, i::DECIMAL(30, 0) AS wide, i / 7 AS ratio,
            DATE '1960-02-28' + i::INT AS day, (4e9 + i)::UINTEGER AS big, repeat('é', i % 20) AS name,
            CASE WHEN i % 3 > 0 OR i < 9000 THEN 'x' || i END AS note, CASE WHEN i <> 4321 THEN -i END AS n"""
        self.duckdb(f"COPY (SELECT {columns} FROM range(20000) t(i)) TO 't.parquet' (ROW_GROUP_SIZE 8192)")
        fields = """id: i64, flag: bool, price: Decimal<12, 2>, wide: Decimal<9, 0>, ratio: f64, day: Date, big: u32, name: String,
            note: Option<String>, n: i64, absent: Option<i64>"""
        for attribute in "", "#[deletions]":
            runs = [
                self.run_to_end(
                    f"{attribute} table t({fields}{more}); view v = from t select {FLAT} sort by id;",
                    *("--in", "t.parquet", "--on-bad-row", "skip"),
                )
                for more in ("", ", nested: Option<Vec<i64>>")
            ]
            self.assertEqual(runs[0].stdout.count("\n"), 19_999)
            self.assertTrue(runs[0].stdout == runs[1].stdout)
            self.assertIn("t.parquet:4322:10:", runs[0].stderr)

    def test_what_does_not_fit_is_named(self):
        self.duckdb("COPY (FROM (VALUES (1, 1.5), (300, 2)) t(n, x)) TO 't.parquet'")
        for fields, cause in {
            "n: u8": ":2:1: error",
            "n: Date": "has the type i32",
            "x: i64": "has 1.5",
            "m: i64": "the columns are n, x",
        }.items():
            self.assertIn(
                cause, self.run_to_end(f"table t({fields}); view v = from t;", "--in", "t.parquet", status=1).stderr
            )
        skipping = self.run_to_end("table t(n: u8); view v = from t;", "--in", "t.parquet", "--on-bad-row", "skip")
        self.assertEqual(skipping.stdout, '{"n":1}\n')

    def test_damaged_files_are_refused(self):
        self.duckdb(f"COPY ({ALL_TYPES}) TO 'in.parquet'")
        whole = (self.folder / "in.parquet").read_bytes()
        for content in b"", b"n\n1\n", whole[:-9], whole[:4] + random.Random(1).randbytes(900) + whole[904:]:
            self.write("bad.parquet", content)
            self.assertIn("cannot read bad.parquet", self.query('from "bad.parquet"', status=1).stderr)
