"""Random queries, each written for hf and for DuckDB, and compared after every tick.

Usage: random_queries.py HFC [--count N] [--seed S] [--compiled]

Where hf differs from SQL, the SQL spells it out: a sum of nothing is 0, integer division truncates, None
sorts first, ties go by the whole row, and of equally near rows an `asof join` takes the greatest.
"""

import argparse
import json
import math
import random
import subprocess
import sys
import tempfile
from collections import Counter
from decimal import Decimal
from pathlib import Path
from typing import NamedTuple

FIELDS = {"k": "int", "n": "int", "s": "text", "d": "decimal", "t": "date"}
TYPES = {"int": "i64", "text": "String", "decimal": "Decimal<9, 2>", "date": "Date"}
SQL_TYPES = {"int": "BIGINT", "text": "VARCHAR", "decimal": "DECIMAL(9, 2)", "date": "DATE"}
OPTIONAL = {"p": "ksd", "q": "kt", "r": ""}  # The fields of each table that may be None.
VALUES = {
    "int": [-2, 0, 1, 2, 3],
    "text": ["", "a", "ab", "bé", "ba"],
    "decimal": ["-1.25", "0.00", "1.00", "2.00", "2.55"],
    "date": ["2023-12-31", "2024-01-31", "2024-02-29", "2024-03-01"],
}
TICKS = 5
QUERIES_IN_A_PROGRAM = 25


class Expr(NamedTuple):
    hf: str
    sql: str
    kind: str


def spell(kind, hf, sql, *parts):
    return Expr(hf.format(*(part.hf for part in parts)), sql.format(*(part.sql for part in parts)), kind)


def ascending(columns):
    return [f"{column.sql} NULLS FIRST" for column in columns]


class Query:
    """Each clause wraps the SQL so far in one more SELECT."""

    def __init__(self, dice):
        self.dice, self.names = dice, 0
        table, alias, self.columns, self.sql = self.source()
        self.hf = f"from {table} as {alias}"
        for _ in range(dice.randint(1, 4)):
            dice.choice([self.join, self.join, self.join, self.where, self.let, self.select, self.group])()
            if dice.random() < 0.15:
                self.select()
                self.limit()
        dice.choice([self.select, lambda: self.group(last=True)])()

    def fresh(self):
        self.names += 1
        return f"c{self.names}"

    def source(self):
        table, alias = self.dice.choice(list(OPTIONAL)), self.fresh()
        columns = [Expr(f"{alias}.{field}", f"{alias}_{field}", kind) for field, kind in FIELDS.items()]
        renamed = ", ".join(f"{field} AS {alias}_{field}" for field in FIELDS)
        return table, alias, columns, f"SELECT {renamed} FROM {table}"

    def literal(self, kind):
        value = self.dice.choice(VALUES[kind])
        if kind == "date":
            return Expr(f'date("{value}")', f"DATE '{value}'", kind)
        if kind == "decimal":
            return Expr(f"({value} as Decimal::<9, 2>)", f"({value})::DECIMAL(9, 2)", kind)
        return Expr(f'"{value}"', f"'{value}'", kind) if kind == "text" else Expr(f"({value})", f"({value})", kind)

    def value(self, kind, columns, depth=2):
        fitting = [column for column in columns if column.kind == kind]
        if depth == 0 or self.dice.random() < 0.4:
            return self.dice.choice(fitting) if fitting and self.dice.random() < 0.85 else self.literal(kind)
        forms = [
            ("(if {} {{ {} }} else {{ {} }})", "(CASE WHEN {} THEN {} ELSE {} END)", "bool", kind, kind),
            ("{}.unwrap_or({})", "coalesce({}, {})", kind, kind),
        ] + {
            "int": [
                ("({} + {})", "({} + {})", kind, kind),
                ("({} * {})", "({} * {})", kind, kind),
                ("({} / 2)", "({} // 2)", kind),
                ("{}.len()", "strlen({})", "text"),
                ("{}.month()", "month({})", "date"),
                ("({} - {})", "({} - {})", "date", "date"),
            ],
            "text": [("({} + {})", "({} || {})", kind, kind), ("{}.to_uppercase()", "upper({})", kind)],
            "decimal": [
                ("({} - {})", "({} - {})", kind, kind),
                ("({} * {})", "({}::DECIMAL(30, 8) * {}::INTEGER)", kind, "int"),
                ("({} + 0.5)", "({} + 0.5)", kind),
                ("{}.round(1)", "round({}, 1)::DECIMAL(30, 8)", kind),
            ],
            "date": [("{}.add_months(1)", "({} + INTERVAL 1 MONTH)::DATE", kind)],
        }[kind]
        hf, sql, *kinds = self.dice.choice(forms)
        parts = [(self.test(columns, depth - 1) if k == "bool" else self.value(k, columns, depth - 1)) for k in kinds]
        return spell(kind, hf, sql, *parts)

    def comparison(self, left, right, operators, depth=1):
        kind = self.dice.choice(left).kind
        kinds = [kind, self.dice.choice(["int", "decimal"]) if kind in ("int", "decimal") else kind]
        sides = [self.value(kind, columns, depth) for kind, columns in zip(kinds, (left, right), strict=True)]
        operator = self.dice.choice(operators)
        if operator == "same_as":
            return spell("bool", "{}.same_as({})", "({} IS NOT DISTINCT FROM {})", *sides)
        return spell("bool", f"({{}} {operator} {{}})", f"({{}} {operator} {{}})", *sides)

    def test(self, columns, depth=2):
        form = self.dice.randrange(9 if depth else 6)
        if form < 3:
            return self.comparison(columns, columns, ["==", "!=", "<", ">=", "same_as"], depth)
        if form == 3:
            return spell("bool", "{}.is_none()", "({} IS NULL)", self.dice.choice(columns))
        if form == 4:
            pattern = self.dice.choice(["%a", "_", "b_", "%", "%b%"])
            return spell("bool", f'{{}}.like("{pattern}")', f"({{}} LIKE '{pattern}')", self.value("text", columns, 0))
        if form == 5:
            return spell("bool", "[0, 2].contains({})", "({} IN (0, 2))", self.value("int", columns, 0))
        hf, sql = [("({} && {})", "({} AND {})"), ("({} || {})", "({} OR {})"), ("(!{})", "(NOT {})")][form - 6]
        return spell("bool", hf, sql, self.test(columns, depth - 1), self.test(columns, depth - 1))

    def any_value(self):
        return self.value(self.dice.choice(self.columns).kind, self.columns)

    def named(self, values):
        """The columns that they become, and the two lists that define them."""
        columns = [Expr(name := self.fresh(), name, value.kind) for value in values]
        pairs = list(zip(columns, values, strict=True))
        return columns, ", ".join(f"{c.hf} = {v.hf}" for c, v in pairs), [f"{v.sql} AS {c.sql}" for c, v in pairs]

    def where(self):
        test = self.test(self.columns)
        self.hf += f"\n    where {test.hf}"
        self.sql = f"FROM ({self.sql}) WHERE {test.sql}"

    def let(self):
        columns, hf, sql = self.named([self.any_value()])
        self.columns += columns
        self.hf += f"\n    let {hf}"
        self.sql = f"SELECT *, {sql[0]} FROM ({self.sql})"

    def join(self):
        if len(self.columns) > 10:
            return self.select()
        table, alias, theirs, source = self.source()
        kind = self.dice.choice(["", "", "left", "full", "semi", "anti", "asof"])
        if kind == "asof":
            return self.asof(f"{table} as {alias}", theirs, source)
        keys = self.dice.choice([0, 1, 1, 1, 2])
        tests = [self.comparison(self.columns, theirs, ["==", "==", "same_as"]) for _ in range(keys)]
        if self.dice.random() < 0.5:
            tests.append(self.test(self.dice.choice([theirs, self.columns, self.columns + theirs]), 1))
        self.hf += f"\n    {kind} join {table} as {alias}" + (" on " if tests else "")
        self.hf += " && ".join(test.hf for test in tests)
        on = " AND ".join(test.sql for test in tests) or "true"
        self.sql = f"FROM ({self.sql}) {kind} JOIN ({source}) ON {on}"
        self.columns += [] if kind in ("semi", "anti") else theirs

    def asof(self, named, theirs, source):
        def across(operator):
            ours = self.dice.choice(self.columns)
            other = self.dice.choice([column for column in theirs if column.kind == ours.kind])
            return other, spell("bool", f"{{}} {operator} {{}}", f"{{}} {operator} {{}}", other, ours)

        operator = self.dice.choice(["<", "<=", ">", ">="])
        time, bound = across(operator)
        tests = [bound] + [across("==")[1] for _ in range(self.dice.randint(0, 1))]
        self.hf += f"\n    asof join {named} on " + " && ".join(test.hf for test in tests)
        order = [time.sql + (" DESC" if "<" in operator else ""), *(f"{c.sql} DESC NULLS LAST" for c in theirs)]
        self.sql = (
            f"SELECT * EXCLUDE (place) FROM (SELECT *, row_number() OVER () AS place FROM ({self.sql}))"
            f" LEFT JOIN ({source}) ON {' AND '.join(test.sql for test in tests)}"
            f" QUALIFY row_number() OVER (PARTITION BY place ORDER BY {', '.join(order)}) = 1"
        )
        self.columns += theirs

    def select(self):
        self.columns, hf, sql = self.named([self.any_value() for _ in range(self.dice.randint(1, 3))])
        distinct = "distinct" if self.dice.random() < 0.25 else ""
        self.hf += f"\n    select {distinct} {hf}"
        self.sql = f"SELECT {distinct} {', '.join(sql)} FROM ({self.sql})"

    def aggregate(self, last):
        value, number = self.any_value(), self.value(self.dice.choice(["int", "decimal"]), self.columns, 1)
        total = "coalesce(sum({}), 0)" + ("::BIGINT" if number.kind == "int" else "")
        exact = [
            Expr("count()", "count(*)", "int"),
            spell("int", "count({})", "count({})", value),
            spell("int", "count_distinct({})", "count(DISTINCT {})", value),
            spell(value.kind, "min({})", "min({})", value),
            spell(value.kind, "max({})", "max({})", value),
            spell(number.kind, "sum({})", total, number),
        ]
        inexact = [
            spell("float", "mean({})", "avg({})", number),
            spell("float", "median({})", "median({}::DOUBLE)", number),
            spell("float", "variance({})", "var_pop({})", number),
            spell("float", "quantile(0.3, {})", "quantile_cont({}::DOUBLE, 0.3)", number),
        ]
        return self.dice.choice(exact + inexact if last else exact)

    def group(self, last=False):
        keys, by, key_sql = self.named([self.any_value() for _ in range(self.dice.randint(0, 2))])
        results, hf, sql = self.named([self.aggregate(last) for _ in range(self.dice.randint(1, 3))])
        self.columns = keys + results
        self.hf += f"\n    select {hf}" + (f" by {by}" if keys else "")
        groups = ", ".join(str(i + 1) for i in range(len(keys))) or "()"
        self.sql = f"SELECT {', '.join(key_sql + sql)} FROM ({self.sql}) GROUP BY {groups}"

    def limit(self):
        key, group, count = self.dice.choice(self.columns), self.dice.choice(self.columns), self.dice.randint(0, 3)
        descends, grouped = self.dice.random() < 0.5, self.dice.random() < 0.5
        self.hf += f"\n    sort by {key.hf}{' desc' * descends} limit {count}" + f" by {group.hf}" * grouped
        order = ", ".join(([f"{key.sql} DESC NULLS LAST"] if descends else ascending([key])) + ascending(self.columns))
        partition = f"PARTITION BY {group.sql}" * grouped
        self.sql = f"FROM ({self.sql}) QUALIFY row_number() OVER ({partition} ORDER BY {order}) <= {count}"


def invent_ticks(dice):
    """For each tick, the changes to each table and the rows that it then has."""
    rows = {table: [] for table in OPTIONAL}
    for _ in range(TICKS):
        changes = {table: [] for table in rows}
        for table, held in rows.items():
            for _ in range(min(dice.choice([0, 1, 2, 9]), len(held))):
                changes[table].append(held.pop(dice.randrange(len(held))) | {"_diff": -1})
            for _ in range(dice.choice([0, 2, 4, 5])):
                row = {field: dice.choice(VALUES[kind]) for field, kind in FIELDS.items()}
                row |= {field: None for field in OPTIONAL[table] if dice.random() < 0.25}
                held.append(dice.choice(held) if held and dice.random() < 0.2 else row)
                changes[table].append(held[-1])
        yield changes, {table: list(held) for table, held in rows.items()}


def cell(kind, value):
    return value if value is None or kind in ("text", "date") else Decimal(str(value))


def hf_answers(hfc, queries, ticks, compiled):
    """For each query and tick, its rows."""
    source = "".join(
        f"#[deletions] #[allow(unread_stream)] table {table}("
        + ", ".join(f"{f}: " + ("Option<{}>" if f in optional else "{}").format(TYPES[k]) for f, k in FIELDS.items())
        + ");\n"
        for table, optional in OPTIONAL.items()
    )
    source += "".join(f"view v{i} = {query.hf};\n" for i, query in enumerate(queries))
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder) / "queries.hf").write_text(source)
        command = [hfc, "run", path, "--ticks=-", "--trace", "--emit=changes", *([] if compiled else ["--interpret"])]
        script = "".join(json.dumps(changes) + "\n" for changes, _ in ticks)
        done = subprocess.run(command, input=script, capture_output=True, text=True, timeout=900, check=False)
    if done.returncode != 0:
        raise AssertionError(done.stderr[:3000])
    answers = [[Counter() for _ in ticks] for _ in queries]
    for line in done.stdout.splitlines():
        event = json.loads(line, parse_float=Decimal)
        index = int(event["output"][1:])
        row = tuple(cell(column.kind, event["item"][column.hf]) for column in queries[index].columns)
        for rows in answers[index][event["tick"] :]:
            rows[row] += event["item"]["_diff"]
    return answers


def duckdb_answers(queries, ticks):
    # Its optimiser would take most of the time, on so few rows.
    script = ["SET threads = 1; PRAGMA disable_optimizer;"]
    for tick, (_, tables) in enumerate(ticks):
        for table, rows in tables.items():
            script.append(
                f"CREATE OR REPLACE TABLE {table}({', '.join(f'{f} {SQL_TYPES[k]}' for f, k in FIELDS.items())});"
            )
            values = (", ".join("NULL" if v is None else f"'{v}'" for v in row.values()) for row in rows)
            script += [f"INSERT INTO {table} VALUES ({each});" for each in values]
        for index, query in enumerate(queries):
            cells = ", ".join(f"{column.sql}::VARCHAR" for column in query.columns)
            script.append(f"SELECT {index}, {tick}, {cells} FROM ({query.sql});")
    command = ["duckdb", "-init", "/dev/null", "-bail", "-list", "-noheader", "-nullvalue", "NULL"]
    done = subprocess.run(command, input="\n".join(script), capture_output=True, text=True, timeout=900, check=False)
    if done.returncode != 0:
        raise AssertionError(done.stderr[:3000])
    answers = [[Counter() for _ in ticks] for _ in queries]
    for index, tick, *cells in (line.split("|") for line in done.stdout.splitlines()):
        pairs = zip(queries[int(index)].columns, cells, strict=True)
        answers[int(index)][int(tick)][tuple(None if text == "NULL" else cell(c.kind, text) for c, text in pairs)] += 1
    return answers


def same_rows(query, ours, theirs):
    def same(column, a, b):
        return a == b or (column.kind == "float" and None not in (a, b) and math.isclose(a, b, abs_tol=1e-9))

    def in_order(rows):
        return sorted(rows.elements(), key=lambda row: [(value is not None, value) for value in row])

    return (
        min(ours.values(), default=0) >= 0
        and ours.total() == theirs.total()
        and all(all(map(same, query.columns, a, b)) for a, b in zip(in_order(ours), in_order(theirs), strict=True))
    )


def trial(hfc, seed, count=QUERIES_IN_A_PROGRAM, compiled=False):
    """Gives a report on each query that differs, and how many of the queries ever had a row."""
    dice = random.Random(seed)
    ticks = list(invent_ticks(dice))
    queries = [Query(dice) for _ in range(count)]
    ours, theirs = hf_answers(hfc, queries, ticks, compiled), duckdb_answers(queries, ticks)
    reports = []
    for query, got, wanted in zip(queries, ours, theirs, strict=True):
        wrong = [tick for tick in range(TICKS) if not same_rows(query, got[tick], wanted[tick])]
        for tick in wrong[:1]:
            rows = f"hf: {+got[tick]}\nDuckDB: {wanted[tick]}"
            reports.append(f"seed {seed}, tick {tick}:\n{query.hf}\n{query.sql}\n{ticks[tick][1]}\n{rows}\n")
    return reports, sum(map(any, theirs))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("hfc")
    parser.add_argument("--count", type=int, default=5000)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--compiled", action="store_true")
    args = parser.parse_args()
    failed = with_rows = 0
    for seed, done in enumerate(range(0, args.count, QUERIES_IN_A_PROGRAM), args.seed):
        reports, filled = trial(args.hfc, seed, min(QUERIES_IN_A_PROGRAM, args.count - done), args.compiled)
        print(*reports, sep="\n", end="", flush=True)
        failed, with_rows = failed + len(reports), with_rows + filled
    print(f"{failed} of {args.count} queries differ; {with_rows} had rows")
    return int(failed > 0)


if __name__ == "__main__":
    sys.exit(main())
