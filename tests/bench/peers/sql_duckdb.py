"""One query in DuckDB, on one thread, as CSV without a header: sql_duckdb.py SQL NAME=FILE..."""

import sys

import duckdb

query, *tables = sys.argv[1:]
connection = duckdb.connect(config={"threads": 1, "preserve_insertion_order": False})
connection.execute("SET enable_progress_bar = false")
for given in tables:
    name, path = given.split("=", 1)
    table = connection.read_json(path) if path.endswith(".jsonl") else connection.read_csv(path, header=True)
    table.create_view(name)
for row in connection.execute(query).fetchall():
    print(*row, sep=",")
