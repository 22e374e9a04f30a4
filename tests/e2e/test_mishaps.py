"""Ordinary files and mishaps that need only files and pipes, with what must happen.

Each fault is a shell script that runs in an empty folder with its files, where `hf` runs its program.
Its stdout must be `out`, and its stderr must hold `err`.
"""

import gzip
import os
import shlex
import subprocess
from typing import NamedTuple
from unittest import mock

from running import ECHO, PATIENCE, RunningTest, numbers


class Fault(NamedTuple):
    program: str
    files: dict[str, str | bytes]
    script: str
    out: str
    err: str = ""


def echo(row: str, more: str = "") -> str:
    return f"{more} input rows: {row}; output out; rows -> out;"


NAMED = echo("Row", "struct Row { id: i64, name: String }")
TEXTS = echo("Row", "struct Row { city: String, country: String }")

FAULTS = {
    "failed_command_loses_rows": Fault(
        echo("i64"),
        {"in.csv": "1\n2\n"},
        """for run in 1 2; do
             hf --in rows=in.csv --state state --out out='exec:if [ -e up ]; then cat > got; else cat > /dev/null; exit 1; fi'
             touch up
           done; cat got""",
        "1\n2\n",
    ),
    "closed_stdout_cuts_other_files": Fault(
        "input rows: i64; output shown; output kept; rows -> shown; rows -> kept;",
        {},
        """seq 100000 > in.csv
           { hf --in rows=in.csv --batch 1000 --out kept=kept.csv; echo $? > status; } | head -1
           [ $(wc -l < kept.csv) = 100000 ] || [ $(cat status) != 0 ] && echo whole, or failed""",
        "1\nwhole, or failed\n",
    ),
    "bad_first_row_silently_taken_for_a_header": Fault(
        echo("(String, i64)"), {"in.csv": "bolt,1O\nnut,2\n"}, "hf --in rows=in.csv > /dev/null", "", "--header"
    ),
    "repeated_header_of_text_columns": Fault(
        TEXTS,
        {"in.csv": "city,country\nOslo,NO\ncity,country\nLima,PE\n"},
        "hf --in rows=in.csv --format csv",
        "city,country\nOslo,NO\nLima,PE\n",
    ),
    "joined_files_with_byte_order_marks": Fault(
        NAMED,
        {"in.csv": "\ufeffid,name\n1,a\n\ufeffid,name\n2,b\n"},
        "hf --in rows=in.csv --format csv",
        "id,name\n1,a\n2,b\n",
    ),
    "inch_marks_in_tsv": Fault(
        NAMED,
        {"in.tsv": 'id\tname\n1\t"Big nail\n2\tscrew\n3\tbolt 2"\n'},
        "hf --in rows=in.tsv --quote none",
        '{"id":1,"name":"\\"Big nail"}\n{"id":2,"name":"screw"}\n{"id":3,"name":"bolt 2\\""}\n',
    ),
    "a_quote_that_swallows_rows_is_not_silent": Fault(
        NAMED,
        {"in.tsv": 'id\tname\n1\t"Big nail\n2\tscrew\n3\tbolt 2"\n'},
        "hf --in rows=in.tsv > /dev/null",
        "",
        "--quote",
    ),
    "postgres_text_format": Fault(
        echo("(i64, Option<String>)"),
        {"in.tsv": "1\ta\\tb\\nc\\\\d\n2\t\\N\n3\t\\\\N\n"},
        "hf --in rows=in.tsv --quote none --escape backslash",
        '[1,"a\\tb\\nc\\\\d"]\n[2,null]\n[3,"\\\\N"]\n',
    ),
    "backslash_before_a_quote": Fault(
        NAMED,
        {"in.csv": 'id,name\n1,"say \\"hi\\", twice"\n'},
        "hf --in rows=in.csv --escape backslash",
        '{"id":1,"name":"say \\"hi\\", twice"}\n',
    ),
    "comment_lines": Fault(
        NAMED,
        {"in.csv": "# export, v2\nid,name\n1,a\n# gap\n2,b\n"},
        "hf --in rows=in.csv --comment '#' --format csv",
        "id,name\n1,a\n2,b\n",
    ),
    "none_in_the_only_column": Fault(
        echo("Row", "struct Row { score: Option<i64> }"),
        {"in.csv": "score\n1\n\n3\n"},
        "hf --in rows=in.csv > got 2> said; [ $(wc -l < got) = 3 ] || [ -s said ] && echo kept, or warned",
        "kept, or warned\n",
    ),
    "compact_dates": Fault(
        echo("Timestamp"),
        {"in.csv": "202204051630\n2022040516\n"},
        "hf --in rows=in.csv --dates ymd",
        '"2022-04-05T16:30:00Z"\n"2022-04-05T16:00:00Z"\n',
    ),
    "leap_second": Fault(echo("Timestamp"), {"in.csv": "2016-12-31T23:59:60Z\n"}, "hf --in rows=in.csv | wc -l", "1\n"),
    "zone_names_in_mail_dates": Fault(
        echo("Timestamp"),
        {"in.csv": '"Tue, 14 May 2019 09:30:00 EST"\n"Tue, 14 May 2019 09:30:00 -0400 (EDT)"\n'},
        "hf --in rows=in.csv",
        '"2019-05-14T14:30:00Z"\n"2019-05-14T13:30:00Z"\n',
    ),
    "clock_durations": Fault(
        "input rows: Duration; output out; rows -> map(|d| d.as_secs()) -> out;",
        {"in.csv": "01:30:00\n0:00:05\n"},
        "hf --in rows=in.csv",
        "5400\n5\n",
    ),
    "json_object_with_number_keys": Fault(
        echo("Map<i64, i64>"), {"in.jsonl": '{"1": 2}\n'}, "hf --in rows=in.jsonl", "[[1,2]]\n"
    ),
    "half_a_surrogate_in_an_unread_field": Fault(
        NAMED,
        {"in.jsonl": '{"id": 1, "name": "a", "cut": "\\ud83d"}\n'},
        "hf --in rows=in.jsonl",
        '{"id":1,"name":"a"}\n',
    ),
    "gzip_padded_with_zeros": Fault(
        echo("i64"),
        {"in.csv.gz": gzip.compress(b"1\n2\n") + bytes(512)},
        "hf --in rows=in.csv.gz; echo $?",
        "1\n2\n0\n",
    ),
}


class Faults(RunningTest):
    def test_faults(self):
        top = self.folder
        for name, fault in FAULTS.items():
            with self.subTest(name):
                self.folder = top / name
                self.folder.mkdir()
                for file, content in fault.files.items():
                    self.write(file, content)
                hf = shlex.join(self.interpreted(fault.program))
                done = subprocess.run(
                    ["bash", "-c", f'hf() {{ {hf} "$@"; }}\n{fault.script}'],
                    cwd=self.folder,
                    stdin=subprocess.DEVNULL,
                    capture_output=True,
                    text=True,
                    timeout=PATIENCE,
                    check=False,
                )
                self.assertEqual(done.stdout, fault.out, done.stderr)
                self.assertIn(fault.err, done.stderr)


class Outputs(RunningTest):
    TWO = "input xs: i64; output shown; output kept; xs -> shown; xs -> kept;"
    # Preloaded, it writes the path of all that is synced to stderr.
    SYNC_SPY = r"""
        #include <stdio.h>
        #include <unistd.h>
        int fsync(int fd) {
          char link[64], path[4096];
          snprintf(link, sizeof link, "/proc/self/fd/%d", fd);
          return dprintf(2, "%.*s\n", (int)readlink(link, path, sizeof path), path) < 0;
        }
        int fdatasync(int fd) { return fsync(fd); }"""

    def test_no_checkpoint_counts_on_a_command_that_may_yet_fail(self):
        self.write("xs.csv", numbers(range(10)))
        options = ["--in", "xs=xs.csv", "--batch", 2, "--state", "state", "--checkpoint-every", 1]
        self.run_to_end(ECHO, *options, "--out", "ys=exec:cat > /dev/null; exit 1", status=1)
        self.run_to_end(ECHO, *options, "--out", "ys=exec:cat > got")
        self.assertEqual(self.read("got"), numbers(range(10)))

    def test_a_live_run_that_loses_one_reader_fails(self):
        process = self.start(self.TWO, "--out", "kept=kept.csv")
        process.stdout.close()
        process.stdin.write(b"1\n")
        self.assertEqual(process.wait(PATIENCE), 1)
        self.assertIn(b"the output kept is incomplete", process.stderr.read())

    def test_a_new_output_and_its_folder_are_synced_before_the_checkpoint(self):
        self.run_to_end(["cc", "-shared", "-fPIC", "-xc", "-", "-o", "spy.so"], stdin=self.SYNC_SPY)
        (self.folder / "new").mkdir()
        with mock.patch.dict(os.environ, LD_PRELOAD=str(self.folder / "spy.so")):
            done = self.run_to_end(ECHO, "--out", "ys=new/ys.csv", "--state", "state", stdin="1\n")
        synced = [os.path.relpath(path, self.folder.resolve()) for path in done.stderr.splitlines()]
        checkpoint = next(at for at, path in enumerate(synced) if path.startswith("state/"))
        self.assertLessEqual({"new/ys.csv", "new"}, set(synced[:checkpoint]))


class Schemes(RunningTest):
    def test_an_unknown_url_is_refused(self):
        for option in ("--in", "--out", "--rejects", "--ticks"):
            said = self.run_to_end(ECHO, option, "kafka://me:hunter2@broker/topic", status=2).stderr
            self.assertIn(f"{option}: unknown scheme kafka://", said)
            self.assertNotIn("hunter2", said)

    def test_an_unknown_address_is_a_file_with_a_warning(self):
        done = self.run_to_end(ECHO, "--out", "ys=tcp:localhost:9000", stdin="1\n")
        self.assertIn("tcp:localhost:9000 is taken for the name of a file", done.stderr)
        self.assertEqual(self.read("tcp:localhost:9000"), "1\n")

    def test_other_colons_are_plain(self):
        for name in ("./tcp:localhost:9000", "at:09:30.jsonl", "a:1"):
            self.assertEqual(self.run_to_end(ECHO, "--out", f"ys={name}", stdin="1\n").stderr, "")
            self.assertEqual(self.read(name), "1\n")
