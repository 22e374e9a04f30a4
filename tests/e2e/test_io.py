"""Programs as their users run them: options, ticks, files, pipes and bad input."""

import bz2
import gzip
import json
import lzma
import os
import pty
import signal
import subprocess
import sys
import time
import unittest
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent))
from running import ECHO, HFC, ROOT, TOTAL, RunningTest, numbers, traced

SPECTRUM = Path(os.environ.get("HF_SHARED_DATA", ROOT.parent / "shared" / "data")) / "csv-spectrum"
TRADES = "struct Trade { symbol: String, price: f64 } input xs: Trade; output ys; xs -> ys;"
TWO = "input a: i64; input b: i64; output x; output y; a -> x; b -> y;"


class Ticks(RunningTest):
    def test_a_file_is_one_tick_unless_batched(self):
        self.write("xs.csv", numbers(range(1000)))

        def ticks(*more):
            return [t for t, _ in traced(self.run_to_end(ECHO, "--in=xs=xs.csv", "--trace", *more).stdout)]

        self.assertEqual(ticks(), [0] * 1000)
        self.assertEqual(ticks("--batch", 300), [n // 300 for n in range(1000)])
        self.assertEqual(ticks("--batch", 7, "--max-ticks", 2), [0] * 7 + [1] * 7)

    def test_a_file_ends_with_its_last_item(self):
        self.write("xs.csv", "1\n2\n3\n4\n\n")
        self.assertEqual(traced(self.run_to_end(TOTAL, "--in", "xs=xs.csv", "--batch", 2, "--trace").stdout), [(1, 10)])

    def test_a_late_end_is_a_tick_only_if_awaited(self):
        count = "input xs: i64; output n; xs -> fold(|| 0, |n, _| n + 1) -> n;"
        for source, rest in ((count, []), (count + "output all; xs -> seal::<'static>() -> all;", [(1, 0), (1, 5)])):
            process = self.start(source, "--trace", "--batch", 1)
            process.stdin.write(b"5\n")
            self.assertEqual(traced(self.line(process.stdout)), [(0, 1)])
            self.assertEqual(sorted(traced(process.communicate()[0])), rest)

    def test_a_pipe_is_answered_as_rows_arrive_and_idles_asleep(self):
        process = self.start(TRADES)
        process.stdin.write(b"price,symbol\n1.5,A\n2,")
        self.assertEqual(self.line(process.stdout), '{"symbol":"A","price":1.5}')

        def activity():
            return [n for n in Path(f"/proc/{process.pid}/status").read_text().splitlines() if "ctxt" in n]

        self.until(lambda: "(sleeping)" in Path(f"/proc/{process.pid}/status").read_text())
        before = activity()
        time.sleep(0.2)
        self.assertEqual(activity(), before)
        process.stdin.write(b"B\n")
        self.assertEqual(self.line(process.stdout), '{"symbol":"B","price":2}')

    def test_the_script_drives_the_clock(self):
        script = "".join(f'{{"@now": "2020-01-01T00:00:{s}Z"}}\n' for s in ("00", "04", "11"))
        done = self.run_to_end("output t; source_interval(5s) -> t;", "--ticks", "-", "--trace", stdin=script)
        self.assertEqual([(t, at[-3:]) for t, at in traced(done.stdout)], [(0, "00Z"), (2, "05Z"), (2, "10Z")])

    def test_a_recording_repeats_a_run(self):
        source = """input xs: i64; output ys; output total;
            source_interval(10ms) -> map(|_| -1) -> all;  xs -> all;
            all = union() -> map(|x| (x, now(), random())) -> ys;
            xs -> fold::<'static>(|| 0, |a, x| a + x) -> seal() -> total;"""
        live = self.run_to_end(
            source, "--trace", "--record", "run.jsonl", "--max-ticks", 6, "--batch", 2, stdin="1\n2\n3\n"
        )
        self.assertIn('"output":"total","item":6', live.stdout)
        self.assertEqual(self.run_to_end(source, "--trace", "--ticks", "run.jsonl").stdout, live.stdout)


class Options(RunningTest):
    def test_wrong_usage_names_the_cause(self):
        self.write("a.csv", "1\n")
        both = ["--in", "a=a.csv", "--in", "b=a.csv"]
        for options, cause in (
            (["--frobnicate"], "unknown option --frobnicate"),
            (["--in", "c=a.csv"], "the program has a, b"),
            (["--in", "a=a.csv"], "--in b=PATH"),
            (["--in", "a=-", "--in", "b=-"], "only one input can read stdin"),
            (["--batch", "0"], "whole number"),
            (["--format", "xml"], "csv, tsv"),
            (["--batch"], "needs N"),
            ([*both, "--format", "csv"], "cannot share stdout"),
            ([*both, "--out", "x=./a.csv"], "would overwrite the input"),
            ([*both, "--out", "x=o.csv", "--rejects", "./o.csv"], "would overwrite the other output"),
            ([*both, "--out", "x=listen:0"], "connection number"),
            ([*both, "--out", "x=o.xlsx"], "o.xlsx would hold plain text"),
            ([*both, "--out", "x=exec:"], "the command is empty"),
        ):
            with self.subTest(options):
                self.assertIn(cause, self.run_to_end(TWO, *options, status=2).stderr)
        self.assertEqual(self.read("a.csv"), "1\n")

    def test_help_lists_inputs_and_outputs(self):
        text = self.run_to_end(TRADES, "--help").stdout
        self.assertRegex(text, r"(?s)xs: Trade \{ symbol: String, price: f64 \}.*ys: Trade.*--batch")

    def test_params(self):
        source = 'param n: u8 = 1; param s: String = ""; param v: Vec<Duration> = []; output y; source_iter([(n, s, v)]) -> y;'
        done = self.run_to_end(source, "--param", "n=7", "--param", "s=a=b", "--param", 'v=["60s"]')
        self.assertEqual(done.stdout, '[7,"a=b",["1m"]]\n')
        self.assertIn("not a valid u8", self.run_to_end(source, "--param", "n=256", status=2).stderr)

    def test_outputs_that_share_stdout_are_labelled(self):
        done = self.run_to_end(TWO, "--ticks", "-", stdin='{"a": [1]}\n{"b": [2]}\n')
        self.assertEqual(done.stdout, '{"output":"x","item":1}\n{"output":"y","item":2}\n')

    def test_stats(self):
        done = self.run_to_end(TOTAL, "--stats", stdin="1\n2\n")
        self.assertRegex(done.stderr, r"(?s)program.hf:1:.*fold.*input xs: 2 items")

    def test_a_terminal_gets_a_table_and_progress(self):
        self.write("xs.csv", "symbol,price\n" + "A,1\n" * 100_000)
        ours, theirs = pty.openpty()
        source = TRADES.replace("xs -> ys", "xs -> filter(|t| current_tick() == 0) -> ys")
        command = self.command(source, ["--in", "xs=xs.csv", "--batch", 1, "--record", "exec:sleep 1; cat >/dev/null"])
        with subprocess.Popen(
            command, cwd=self.folder, stdout=theirs, stderr=theirs, env=os.environ | {"TERM": "xterm"}
        ) as process:
            os.close(theirs)
            shown = b""
            try:
                while b" left" not in shown or b"A  " not in shown:
                    shown += os.read(ours, 4096)
            finally:
                process.kill()
                os.close(ours)
        self.assertIn(b"symbol  price\r\n------  -----\r\nA           1\r\n", shown)
        self.assertRegex(shown, rb"\d+%  [\d.]+ \w+/s  \d+:\d\d left")


class BadInput(RunningTest):
    ROWS = "symbol,price\nA,1\nB,2\nC,3\nD,oops\nE,5\n"

    def test_a_bad_row_keeps_what_earlier_ticks_wrote(self):
        self.write("xs.csv", self.ROWS)
        done = self.run_to_end(TRADES, "--in", "xs=xs.csv", "--out", "ys=ys.csv", "--batch", 2, status=1)
        self.assertEqual(done.stderr, 'xs.csv:5:2: error: column 2 (price): "oops" is not a valid f64\n')
        self.assertEqual(self.read("ys.csv"), "symbol,price\nA,1\nB,2\n")

    def test_bad_rows_can_be_skipped_and_kept(self):
        done = self.run_to_end(TRADES, "--on-bad-row", "skip", "--rejects", "bad.jsonl", stdin=self.ROWS)
        self.assertEqual(len(done.stdout.splitlines()), 4)
        self.assertIn("skipped 1 bad row", done.stderr)
        reject = json.loads(self.read("bad.jsonl"))
        self.assertEqual((reject["line"], reject["column"], reject["row"]), (5, 2, "D,oops"))

    def test_a_failed_tick_keeps_only_what_it_printed(self):
        source = 'input xs: i64; output ys; xs -> inspect(|x| println!("saw {}", x)) -> map(|x| 6 / x) -> ys;'
        done = self.run_to_end(source, "--ticks", "-", stdin='{"xs": [2]}\n{"xs": [3, 0]}\n', status=1)
        self.assertEqual(done.stdout, "saw 2\n3\nsaw 3\nsaw 0\n")
        self.assertIn("program.hf:1:", done.stderr)

    def test_a_bad_script_line(self):
        done = self.run_to_end(ECHO, "--ticks", "-", stdin='{"xs": [1]}\n{"xs": ["a"]}\n', status=1)
        self.assertEqual((done.stdout, done.stderr), ("1\n", '<stdin>:2:9: error: expected i64, found "a"\n'))

    def test_a_missing_input_leaves_the_outputs_alone(self):
        self.write("ys.csv", "precious")
        done = self.run_to_end(ECHO, "--in", "xs=none.csv", "--out", "ys=ys.csv", status=1)
        self.assertIn("none.csv: No such file", done.stderr)
        self.assertEqual(self.read("ys.csv"), "precious")

    def test_outputs_that_cannot_be_written(self):
        for path, cause in (
            ("/dev/full", "No space left"),
            ("none/ys.csv", "No such file"),
            ("exec:exit 3", "exit status 3"),
        ):
            self.assertIn(cause, self.run_to_end(ECHO, "--out", f"ys={path}", stdin="1\n", status=1).stderr)

    def test_a_closed_pipe_is_a_quiet_exit(self):
        process = self.start(
            "output n; source_iter([0]) -> xs; xs = union() -> tee(); xs -> defer_tick() -> xs; xs -> n;"
        )
        self.assertEqual(self.line(process.stdout), "0")
        process.stdout.close()
        self.assertEqual((process.wait(60), b"error" in process.stderr.read()), (0, False))


class Files(RunningTest):
    @unittest.skipUnless(SPECTRUM.is_dir(), "csv-spectrum is not here")
    def test_csv_spectrum(self):
        for file in sorted((SPECTRUM / "csvs").glob("*.csv")):
            with self.subTest(file.name):
                want = json.loads((SPECTRUM / "json" / f"{file.stem}.json").read_bytes())
                fields = ", ".join(f"{name}: String" for name in want[0])
                done = self.run_to_end(f"struct R {{ {fields} }} input x: R; output y; x -> y;", "--in", f"x={file}")
                self.assertEqual([json.loads(line) for line in done.stdout.splitlines()], want)

    def test_inferred_declarations_read_the_file(self):
        self.write("sales.csv", "Order ID;type;Prix unitaire;2019;Créé\n1;a;1,5;NA;14.05.2019\n2;b;2;7;15.05.2019\n")
        source = self.run_to_end([HFC, "infer", "sales.csv"]).stdout + "output y; sales -> y;"
        first = json.loads(self.run_to_end(source, "--in", "sales=sales.csv").stdout.splitlines()[0])
        self.assertEqual(list(first.values()), [1, "a", 1.5, None, "2019-05-14"])

    def test_globs_and_gzip(self):
        self.write("b.csv.gz", gzip.compress(b"price;symbol\n2;B\n") + gzip.compress(b"3;C\n"))
        self.write("a.csv", "symbol,price\nA,1")
        self.run_to_end(TRADES, "--in", "xs=*.csv*", "--out", "ys=out.tsv.gz")
        self.assertEqual(
            gzip.decompress((self.folder / "out.tsv.gz").read_bytes()), b"symbol\tprice\nA\t1\nB\t2\nC\t3\n"
        )
        self.assertIn("no file matches", self.run_to_end(TRADES, "--in", "xs=z*", status=1).stderr)
        self.write("cut.gz", gzip.compress(numbers(range(999)).encode())[:-20])
        self.assertIn("truncated", self.run_to_end(ECHO, "--in", "xs=cut.gz", status=1).stderr)

    def test_other_packings_are_named(self):
        packed = {"gzip": gzip.compress(b"1"), "bzip2": bz2.compress(b"1"), "xz": lzma.compress(b"1")}
        for name, content in (packed | {"zstd": b"\x28\xb5\x2f\xfd\x04"}).items():
            done = self.run_to_end(ECHO, "--in", self.write("xs.csv", content), status=1)
            self.assertIn(f"this is not text but {name} data", done.stderr)

    def test_lines(self):
        text = 'a, "b"\n\n c\n'
        done = self.run_to_end(
            "input x: String; output y; x -> y;", "--format", "x=lines", "--format", "lines", stdin=text
        )
        self.assertEqual(done.stdout, text)

    def test_compiled_programs_take_rows_in_both_forms(self):
        program = self.built(
            """struct In { s: Option<String>, n: u8 } struct R { c: char, inner: In, ok: Option<bool>, t: Timestamp, f: f64 }
            input xs: R; output ys; xs -> ys;"""
        )
        rows = []
        for n in range(9000):
            cell = '"two\nlines"' if n % 999 == 0 else "x" * (n % 40)
            rows.append(f"é,{cell},{n % 256},{'true' * (n % 2)},2019-05-01T09:30:00Z,{n}.5\n")
        text = "c,inner.s,inner.n,ok,t,f\n" + "".join(rows)
        self.write("xs.csv", text)
        for options in ([], ["--batch", 7], ["--threads", 2]):
            self.assertEqual(self.run_to_end(program, "--in", "xs=xs.csv", "--format", "csv", *options).stdout, text)


class Signals(RunningTest):
    def test_a_signal_ends_live_inputs(self):
        for number in (signal.SIGINT, signal.SIGTERM):
            process = self.start(TOTAL + "output seen; xs -> seen;", "--format", "lines")
            process.stdin.write(b"20\n")
            self.assertEqual(self.line(process.stdout), "20")
            process.stdin.write(b"1\n")
            process.send_signal(number)
            self.assertEqual((process.wait(60), sorted(process.stdout.read().split())), (0, [b"1", b"21"]))

    def test_a_signal_ends_a_program_that_never_rests(self):
        process = self.start(
            "output n; source_iter([0]) -> xs; xs = union() -> tee(); xs -> defer_tick() -> xs; xs -> n;"
        )
        self.line(process.stdout)
        process.terminate()
        process.communicate(timeout=60)
        self.assertEqual(process.returncode, -signal.SIGTERM)

    def test_a_signal_ends_timers(self):
        source = "output t; output n; ts = source_interval(1h); ts -> t; ts -> fold::<'static>(|| 0, |n, _| n + 1) -> seal() -> n;"
        process = self.start(source)
        self.line(process.stdout)
        process.terminate()
        self.assertEqual((self.line(process.stdout), process.wait(60)), ('{"output":"n","item":1}', 0))


if __name__ == "__main__":
    unittest.main()
