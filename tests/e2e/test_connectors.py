"""Named pipes, followed files, commands and the TCP server."""

import gzip
import os
import resource
import shlex
import shutil
import socket
import struct
import sys
import time
import unittest
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent))
from running import ECHO, PATIENCE, ROOT, TOTAL, RunningTest


class Pipes(RunningTest):
    def test_named_pipes_opened_in_any_order(self):
        for name in "aby":
            os.mkfifo(self.folder / name)
        source = "input a: i64; input b: i64; output y; a -> u; b -> u; u = union() -> y;"
        process = self.start(source, "--in", "a=a", "--in", "b=b", "--out", "y=y")
        with (self.folder / "b").open("wb", 0) as b, (self.folder / "y").open("rb", 0) as y:
            b.write(b"2\n")
            self.assertEqual(self.line(y), "2")
            (self.folder / "a").write_text("1\n")
            self.assertEqual(self.line(y), "1")
        self.assertEqual(process.wait(PATIENCE), 0)

    def test_commands(self):
        self.assertEqual(
            self.run_to_end(TOTAL, "--in", "xs=exec:seq 10", "--out", "total=exec:sed s/^/=/").stdout, "=55\n"
        )
        failed = self.run_to_end(TOTAL, "--in", "xs=exec:seq 10; exit 4", status=1)
        self.assertEqual(failed.stdout, "")
        self.assertIn("exit status 4", failed.stderr)

    def test_an_endless_command_is_ended_with_the_run(self):
        done = self.run_to_end(ECHO, "--in", "xs=exec:echo $$; sleep 600 | cat", "--batch", 1, "--max-ticks", 1)
        self.assertFalse(Path("/proc", done.stdout.strip()).exists())

    @unittest.skipUnless(shutil.which("duckdb"), "duckdb is not on PATH")
    def test_parquet_through_duckdb(self):
        def sql(text):
            return "exec:" + shlex.join(["duckdb", "-c", text])

        source = "struct T { symbol: String, time: Timestamp, price: Option<f64> } input xs: T; output ys; xs -> ys;"
        rows = 'symbol,time,price\n"A, B",2019-05-01T09:30:00.25Z,1.5\nC,2019-05-02T00:00:00Z,\n'
        store = sql("COPY (FROM read_csv('/dev/stdin')) TO 't.parquet'")
        self.run_to_end(source, "--out", f"ys={store}", "--format", "ys=csv", stdin=rows)
        load = sql("COPY (FROM 't.parquet') TO '/dev/stdout' (FORMAT csv)")
        self.assertEqual(self.run_to_end(source, "--in", f"xs={load}", "--format", "csv").stdout, rows)


class Following(RunningTest):
    def test_growth_rotation_and_truncation(self):
        log = self.write("log.csv", "n\n1\n2")
        process = self.start(
            "struct R { n: i64 } input xs: R; output ys; xs -> map(|r| r.n) -> ys;",
            "--in",
            "xs=log.csv",
            "--follow",
            "xs",
        )
        self.assertEqual(self.line(process.stdout), "1")
        with log.open("ab", 0) as old:
            old.write(b"0\n")
            self.assertEqual(self.line(process.stdout), "20")
            log.rename(self.folder / "log.1")
            old.write(b"3\n")
        self.write("log.csv", "x,n\n0,4\n")
        self.assertEqual([self.line(process.stdout), self.line(process.stdout)], ["3", "4"])
        (self.folder / "log.csv").rename(self.folder / "log.2")
        self.write("log.csv", "0,6\n")
        self.assertEqual(self.line(process.stdout), "6")
        self.assertIn("there is no header", self.line(process.stderr))
        self.write("log.csv", "n\n5000000\n")
        self.assertEqual(self.line(process.stdout), "5000000")
        process.terminate()
        self.assertEqual(process.wait(PATIENCE), 0)

    def follow(self, *options):
        pairs = "input xs: (i64, i64); output ys; xs -> ys;"
        return self.start(pairs, "--in", "xs=log.csv", "--follow", "xs", "--format", "csv", *options)

    def take(self, process, count):
        """Gives that many rows, and what was said until the run was stopped."""
        rows = [self.line(process.stdout) for _ in range(count)]
        process.terminate()
        rest, said = process.communicate(timeout=PATIENCE)
        self.assertEqual((process.returncode, rest), (0, b""), said)
        return rows, said.decode()

    def test_truncation_in_the_middle_of_a_row_invents_none(self):
        # Both halves of 30,4567 would pass for rows or fail the run; a fresh start has no other half.
        for first_half, then in (("30,45", "67\n8,9\n"), ("3", "0,4567\n8,9\n"), ("30,45", "8,9\n")):
            with self.subTest(then):
                self.write("log.csv", "1,2\n" + first_half)
                process = self.follow()
                self.assertEqual(self.line(process.stdout), "1,2")
                self.write("log.csv", then)
                rows, said = self.take(process, 1)
                self.assertEqual(rows, ["8,9"])
                self.assertIn("truncated in the middle of a row", said)

    def stop_after_one_row(self):
        log = self.write("log.csv", "1,1\n")
        self.take(self.follow("--state", "state"), 1)
        with log.open("a") as file:
            file.write("2,2\n")
        return log

    def test_rotations_while_the_program_was_down(self):
        self.stop_after_one_row().rename(self.folder / "log.csv.2")
        self.write("log.csv.1", "3,3\n")
        self.write("log.csv", "4,4\n")
        self.assertEqual(self.take(self.follow("--state", "state"), 3)[0], ["2,2", "3,3", "4,4"])

    def test_a_packed_copy_of_a_truncated_log_is_finished(self):
        self.write("log.csv.1.gz", gzip.compress(self.stop_after_one_row().read_bytes()))
        self.write("log.csv", "3,3\n")
        self.assertEqual(self.take(self.follow("--state", "state"), 2)[0], ["2,2", "3,3"])

    def test_a_rotated_log_that_is_gone_gets_a_warning(self):
        self.stop_after_one_row().unlink()
        self.write("log.csv", "3,3\n")
        rows, said = self.take(self.follow("--state", "state"), 1)
        self.assertEqual(rows, ["3,3"])
        self.assertIn("any rows that it got since then are lost", said)


class Listening(RunningTest):
    REPEAT = """input asks: (i64, i64); output answers;
        asks -> flat_map(|(c, n)| { let text = "x".repeat(n); (0..n).map(|_| (c, text)) }) -> answers;"""

    def serve(self, program, inward, outward):
        self.server = self.start(program, "--in", f"{inward}=listen:0", "--out", f"{outward}=listen:0")
        while "listening on" not in (line := self.line(self.server.stderr)):
            self.assertIsNone(self.server.poll(), line)
        self.port = int(line.rpartition(":")[2])
        self.assertIn("127.0.0.1:", line)

    def connect(self):
        client = self.enterContext(socket.create_connection(("127.0.0.1", self.port), PATIENCE))
        return client, self.enterContext(client.makefile("rb"))

    def assert_served(self):
        client, answers = self.connect()
        client.sendall(b"2\n")
        client.shutdown(socket.SHUT_WR)
        self.assertEqual(answers.read(), b"xx\nxx\n")

    @unittest.skipUnless(shutil.which("nc"), "nc is not installed")
    def test_two_nc_sessions_chat(self):
        self.serve((ROOT / "examples/chat_server.hf").read_text(), "lines", "replies")
        ann, bob = (self.spawn(["nc", "127.0.0.1", str(self.port)]) for _ in range(2))

        def hears(who, count):
            return [self.line(who.stdout) for _ in range(count)]

        ann.stdin.write(b"Ann\nhello\nhello\n")
        backlog = ["* Ann is here", "Ann: hello", "Ann: hello"]
        self.assertEqual(hears(ann, 3), backlog)
        bob.stdin.write(b"Bob\nhi\n")
        self.assertEqual(hears(bob, 5), [*backlog, "* Bob is here", "Bob: hi"])
        self.assertEqual(hears(ann, 2), ["* Bob is here", "Bob: hi"])
        self.server.terminate()
        self.assertEqual(self.server.wait(PATIENCE), 0)

    def test_a_malformed_client_is_told_and_dropped(self):
        self.serve(self.REPEAT, "asks", "answers")
        client, answers = self.connect()
        client.sendall(b"1\noops\n")
        self.assertRegex(answers.read(), rb"^x\nconnection 0:2:1: error: .*oops")
        self.assert_served()

    def test_rows_after_a_bad_one_cause_no_reset(self):
        self.serve(self.REPEAT, "asks", "answers")
        client, answers = self.connect()
        client.sendall(b"1\n2\noops\n" + b"3\n" * 500_000)
        time.sleep(0.1)
        self.assertRegex(answers.read(), rb"^x\nxx\nxx\nconnection 0:3:1: error: .*oops")

    def test_a_fast_client_gets_a_long_answer(self):
        self.serve(self.REPEAT, "asks", "answers")
        client, answers = self.connect()
        client.sendall(b"5000\n1\n")
        client.shutdown(socket.SHUT_WR)
        self.assertEqual(len(answers.read()), 5000 * 5001 + 2)

    def test_more_clients_than_the_soft_limit_on_files(self):
        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        if hard < 2200:
            self.skipTest("the hard limit on open files is too low")
        resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, 2200), hard))
        self.serve(["prlimit", "--nofile=1024:", *self.interpreted(self.REPEAT)], "asks", "answers")
        clients = [self.connect() for _ in range(2000)]
        for client, _ in clients:
            client.sendall(b"1\n")
        self.assertEqual({answers.readline() for _, answers in clients}, {b"x\n"})

    def test_the_hard_limit_on_files_is_named(self):
        self.serve(["prlimit", "--nofile=60", *self.interpreted(self.REPEAT)], "asks", "answers")
        for _ in range(60):
            self.connect()
        self.assertIn("raise the hard limit on open files", self.line(self.server.stderr))

    def test_an_endless_row_is_cut_off(self):
        self.serve(self.REPEAT, "asks", "answers")
        with self.assertRaises(ConnectionError):
            self.connect()[0].sendall(b"1" * (64 << 20))
        self.assertIn("longer than the limit", self.line(self.server.stderr))
        self.assert_served()

    def test_slow_and_vanished_clients_hold_up_nobody(self):
        self.serve(self.REPEAT, "asks", "answers")
        self.connect()[0].sendall(b"8000\n")
        self.assertIn("reads too slowly", self.line(self.server.stderr))
        with socket.create_connection(("127.0.0.1", self.port)) as gone:
            gone.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
            gone.sendall(b"500\n1")
        self.connect()[0].sendall(b"7")
        self.assert_served()


if __name__ == "__main__":
    unittest.main()
