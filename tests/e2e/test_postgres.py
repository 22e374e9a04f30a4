"""postgres:// in and out, against a real server; and Debezium's events."""

import json
import random
import re
import signal
import subprocess
import sys
import time
import unittest
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent))
from postgres_server import IS_INSTALLED, PROGRAMS, Postgres
from running import HFC, PATIENCE, ROOT, SLOW, RunningTest

KEYED = "#[key(id)] table t(id: i64, n: Option<i64>, body: String); view v = from t;"


@unittest.skipUnless(IS_INSTALLED, "needs PostgreSQL")
class Database(RunningTest):
    @classmethod
    def setUpClass(cls):
        cls.server = Postgres()
        cls.addClassCleanup(cls.server.close)
        cls.sql, cls.url = cls.server.sql, cls.server.url

    def setUp(self):
        super().setUp()
        self.until(lambda: not self.sql("SELECT 1 FROM pg_replication_slots WHERE active"))
        self.sql(
            "SELECT pg_drop_replication_slot(slot_name) FROM pg_replication_slots; DROP SCHEMA public CASCADE; CREATE SCHEMA public;"
        )

    def mirror(self, source, *options):
        self.process = self.start(source, "--in", f"t={self.url}?table=t", "--out", f"v={self.url}?table=v", *options)

    def await_equal(self, want="TABLE t", got="TABLE v"):
        def is_equal():
            self.assertIsNone(self.process.poll(), self.process.returncode and self.process.stderr.read())
            return self.sql("SELECT to_regclass('v')") != [""] and sorted(self.sql(got)) == sorted(self.sql(want))

        self.until(is_equal)

    def test_each_kind_of_change(self):
        long = "(SELECT string_agg(md5(i::text), '') FROM generate_series(1, 2000) i)"
        changes = [
            f"INSERT INTO t VALUES (2, NULL, {long}), (3, 3, E'it''s \"odd\",\\\\ {{}}\\n'), (4, 4, 'NULL')",
            "UPDATE t SET n = 7",
            "UPDATE t SET id = 9 WHERE id = 2",
            "DELETE FROM t WHERE id = 1; VACUUM FULL v; DELETE FROM t WHERE id = 3",
            "BEGIN; INSERT INTO t VALUES (5, 5, ''); TRUNCATE t; INSERT INTO t VALUES (6, 6, ''); COMMIT",
        ]
        for source, identity in (KEYED, "DEFAULT"), (KEYED.replace("key(id)", "deletions"), "FULL"):
            self.sql(f"""DROP TABLE IF EXISTS t, v; CREATE TABLE t (id int PRIMARY KEY, n bigint, body text NOT NULL);
                ALTER TABLE t REPLICA IDENTITY {identity}; INSERT INTO t VALUES (1, 1, 'a')""")
            self.mirror(source)
            self.await_equal()
            for change in changes:
                self.sql(change)
                self.await_equal()
            self.server.restart()
            self.sql("UPDATE t SET n = 0")
            self.await_equal()
            self.process.terminate()
            self.assertEqual(self.process.wait(PATIENCE), 0)

    def test_inferred_types_come_back_as_they_were(self):
        self.sql("""CREATE TABLE t (id int PRIMARY KEY, "Is On" bool NOT NULL, d numeric(20, 3), f float8, day date, at timestamptz,
                span interval, j jsonb, u uuid, tags text[]);
            INSERT INTO t VALUES (1, true, -12345678901234567.891, 0.1, '2020-02-29', '2020-01-01 10:00:00.123456+02',
                '1 day -02:03:04.5', '{"a": [1, null]}', gen_random_uuid(), '{a,"b, \\"c"}');
            INSERT INTO t (id, "Is On") VALUES (2, false)""")
        declared = self.run_to_end([HFC, "infer", f"{self.url}?table=t"]).stdout
        self.assertIn("#[key(id)]\ntable t:", declared)
        self.mirror(declared + "view v = from t;")
        columns = "d, f, day, at, extract(epoch FROM span), j, u, to_jsonb(tags)"
        self.await_equal(f'SELECT "Is On", {columns} FROM t', f"SELECT is_on, {columns} FROM v")

    def test_errors_give_the_sql_and_never_the_password(self):
        def refusal(source):
            url = self.url.replace("postgres@", "postgres:sesame@")
            said = self.run_to_end(source, "--in", f"t={url}?table=t", status=1).stderr
            self.assertNotIn("sesame", said)
            return said

        self.assertIn("no such table", refusal(KEYED))
        self.sql("CREATE TABLE t (id int, n date, body text); INSERT INTO t VALUES (1, NULL, NULL)")
        for cause in "is date", "not unique":
            self.assertIn(cause, said := refusal(KEYED))
            self.sql(re.search(r"ALTER TABLE.*", said)[0])
        self.assertIn("SET NOT NULL", refusal(KEYED))
        self.assertIn("REPLICA IDENTITY FULL", refusal(KEYED.replace("key(id)", "deletions")))
        self.sql("ALTER SYSTEM SET wal_level = replica")
        self.server.restart()
        self.sql(re.search(r"ALTER SYSTEM.*", refusal(KEYED))[0])
        self.server.restart()

    def test_a_transaction_over_two_tables_is_one_tick(self):
        self.sql(
            "CREATE TABLE a (id int PRIMARY KEY, n int NOT NULL); CREATE TABLE b (LIKE a INCLUDING ALL); INSERT INTO a VALUES (1, 0); INSERT INTO b TABLE a"
        )
        source = """#[key(id)] table a(id: i64, n: i64); #[key(id)] table b(id: i64, n: i64);
            view v = from a join b on a.id == b.id select n = a.n, total = a.n + b.n;"""
        process = self.start(source, f"--in=a={self.url}?table=a", f"--in=b={self.url}?table=b", "--batch", 1)
        self.line(process.stdout)
        self.sql("BEGIN; UPDATE a SET n = n + 1; UPDATE b SET n = n - 1; COMMIT;" * 200)
        while (row := json.loads(self.line(process.stdout)))["n"] < 200:
            self.assertEqual(row["total"], 0)

    def test_a_lost_slot_and_a_new_field_are_made_up_for(self):
        self.sql(
            "CREATE TABLE t (id int PRIMARY KEY, n bigint, body text NOT NULL); INSERT INTO t VALUES (1, 1, 'a'), (2, 2, 'b')"
        )
        for source, meanwhile in (
            (
                KEYED.replace("n: Option<i64>, ", ""),
                "SELECT pg_drop_replication_slot(slot_name) FROM pg_replication_slots; DELETE FROM t WHERE id = 1",
            ),
            (KEYED.replace("n: Option<i64>, ", ""), "DROP TABLE v"),
            (KEYED, ""),
        ):
            self.mirror(source, "--state", "state", "--upgrade")
            self.await_equal("TABLE t" if source == KEYED else "SELECT id, body FROM t")
            self.process.terminate()
            self.process.wait()
            self.until(lambda: not self.sql("SELECT 1 FROM pg_replication_slots WHERE active"))
            self.sql(meanwhile)

    def test_a_view_over_pgbench_is_exact_after_kills_and_restarts(self):
        pgbench, dice = PROGRAMS / "pgbench", random.Random(1)
        subprocess.run([pgbench, "-iq", self.url], check=True, capture_output=True)
        self.sql("ALTER TABLE pgbench_history REPLICA IDENTITY FULL")
        program = self.built((ROOT / "examples/pgbench.hf").read_text())
        options = [f"--in={name}={self.url}?table=pgbench_{name}" for name in ("accounts", "history")]
        options += [f"--out=tellers={self.url}?table=v", "--state", "state", "--checkpoint-every", 40]
        load = None
        for kill in range(50 if SLOW else 12):
            if not load or load.poll() is not None:
                load = self.spawn([pgbench, "-n", "-c2", "-R500", "-T600", self.url])
            self.process = self.start(program, *options, *["--durable"] * (kill >= 6))
            time.sleep(dice.random() * 0.9)
            if kill % 5 == 4:
                self.server.restart(dice.choice(["fast", "immediate"]))
            self.assertIsNone(self.process.poll(), self.process.returncode and self.process.stderr.read())
            self.process.kill()
            self.process.wait()
        load.send_signal(signal.SIGKILL)
        self.process = self.start(program, *options, "--durable")
        self.await_equal(
            "SELECT tid, count(*), sum(delta), max(abalance) FROM pgbench_history JOIN pgbench_accounts USING (aid) GROUP BY tid"
        )
        self.assertGreater(int(self.sql("SELECT count(*) FROM pgbench_history")[0]), 100)
        self.assertEqual(self.sql("SELECT count(*) FROM pg_replication_slots"), ["1"])


class Debezium(RunningTest):
    def test_envelopes_with_and_without_a_schema(self):
        one, two = {"id": 1, "day": 19_000, "other": []}, {"id": 2, "day": 0}
        events = [
            {"op": "r", "before": None, "after": one},
            {"schema": {}, "payload": {"op": "c", "after": two, "source": {"lsn": 1}}},
            {"op": "u", "before": None, "after": {**one, "day": 19_001}},
            {"op": "d", "before": {"id": 2, "day": None}, "after": None},
            None,
        ]
        source, lines = (
            "#[key(id)] table t(id: i64, day: Date); view v = from t;",
            "".join(json.dumps(e) + "\n" for e in events),
        )
        self.assertEqual(
            self.run_to_end(source, "--format", "t=debezium", stdin=lines).stdout, '{"id":1,"day":"2022-01-09"}\n'
        )
        said = self.run_to_end(
            source.replace("key(id)", "deletions"), "--format", "t=debezium", stdin=lines, status=1
        ).stderr
        self.assertRegex(said, r":3:\d+: error: the event has no `before`")
