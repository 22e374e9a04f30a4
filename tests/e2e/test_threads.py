"""--threads and --ranks change no result, promised order, count or error, on files long enough to be shared out."""

import gzip
import json
import os
import re
import shutil
import subprocess
import unittest
from pathlib import Path

from running import HFC, ROOT, SLOW, RunningTest

PROGRAM = """
struct Row { key: i64, value: i64, word: String }
input left: Row;
input right: Row;
input events: Row;
input listed: (i64, Vec<i64>);
param refused: i64 = -1;
output totals; output words; output lengths;
#[allow(inconsistent)] output ranked;
#[allow(inconsistent)] output summaries;

flow pairs_of() [rows] -> [pairs] { rows -> map(|r| (r.key, r.value)) -> pairs; }

left -> pairs_of() -> [0]pairs;
lookups = right -> pairs_of();
lookups -> [1]pairs;
#[allow(set_join_merges_rows)]
pairs = join::<'static>() -> map(|(k, (a, b))| (k % 1000, a * b)) -> reduce_keyed(|a, b| a + b) -> seal() -> totals;
lookups -> reduce_keyed::<'static>(|a, b| a.max(b)) -> sort_by_key(|(_, v)| v % 2) -> seal() -> ranked;

checked = events -> assert(|r| r.key != refused);
checked -> map(|r| (r.value, r.key))
    -> aggregate_keyed::<'static>(|k| (count(), sum(k), first(k), last(k), median(k), top(2, k))) -> changes() -> summaries;
checked -> map(|r| SetUnion::of(r.word)) -> lattice_merge::<'static>() -> seal() -> words;

listed -> flat_map(|(_, xs)| xs) -> aggregate::<'static>(|x| (count(), max(x))) -> seal() -> lengths;
"""
OUTPUTS = ("totals", "ranked", "summaries", "words", "lengths")
ROWS = 200_000
SKEWED = """
struct Sale { shop: i64, amount: i64 }
input sales: Sale;
input staff: (i64, i64);
output pairs;
source_batch(sales) -> map(|sale| (sale.shop, sale.amount)) -> [0]joined;
source_batch(staff) -> [1]joined;
joined = join_multiset() -> map(|(_, (amount, clerk))| amount + clerk) -> pairs;
"""
# A hot key with few rows and most of the pairs, in a join that remembers and takes deletions.
MANY_PAIRS = """
input offers: (i64, i64);
input visits: (i64, i64, i64);
output pairs; output totals;
visits -> map(|(shop, guest, diff)| ((shop, guest), diff)) -> integrate() -> [0]shown;
offered = offers -> persist();
offered -> [1]shown;
shown = join_multiset() -> map(|(_, (guest, offer))| guest * 10000 + offer) -> changes() -> pairs;

offered -> [0]rivals;
offered -> [1]rivals;
rivals = join_multiset() -> map(|(shop, (a, b))| (shop, a * b)) -> aggregate_keyed(|x| sum(x)) -> seal() -> totals;
"""


def row(n):
    return {"key": n * 7919 % 150_001, "value": n % 97, "word": f"a word long enough for the heap {n % 50}"}


class ThreadsTest(RunningTest):
    def test_threads_change_nothing(self):
        self.check(self.built(PROGRAM), ["--threads=2", *["--ranks=3"] * bool(shutil.which("mpirun"))])

    def test_a_hot_key_and_the_files_of_a_glob_are_shared(self):
        def write_sales(part, text):
            (self.folder / f"sales{part}.csv.gz").write_bytes(gzip.compress(f"shop,amount\n{text}".encode(), 1))

        for part in range(12):
            write_sales(part, "".join(f"{7 if n % 10 else n % 100},{part * 60_000 + n}\n" for n in range(60_000)))
        self.write("staff.csv", "".join(f"{shop},{shop % 3}\n" for shop in range(100)))
        program = [*self.built(SKEWED), "--in=sales=sales*.csv.gz", "--in=staff=staff.csv"]

        def results(*options):
            done = self.run_to_end(program, "--stats", *options)
            return sorted(done.stdout.split()), re.findall(r"input sales: (\d+)", done.stderr)

        alone = results()
        self.assertEqual((len(alone[0]), alone[1]), (720_000, ["720000"]))
        self.assertTrue(results("--threads=2") == alone)
        if shutil.which("mpirun"):
            self.assertEqual(results("--ranks=3", "--out=pairs={rank}.jsonl")[1], alone[1])
            shares = [self.read(f"{rank}.jsonl").split() for rank in range(3)]
            self.assertTrue(sorted(line for share in shares for line in share) == alone[0])
            self.assertLess(max(map(len, shares)), 0.6 * len(alone[0]))

        for part in (5, 8):
            write_sales(part, "1,2\n3,x\n")
        error = self.run_to_end(program, status=1).stderr
        self.assertIn("sales5.csv.gz:3:2", error)
        self.assertEqual(self.run_to_end(program, "--threads=2", status=1).stderr, error)

    def test_the_pairs_of_a_hot_key_are_shared(self):
        offers = [(7 if n % 40 == 0 else n + 8, n % 9973) for n in range(20_000)]
        visits = [(7 if n % 40 == 0 else n + 8, n, 1) for n in range(20_000)]
        visits += [(shop, guest, -1) for shop, guest, _ in visits[::3]]
        for name, rows in (("offers", offers), ("visits", visits)):
            self.write(f"{name}.csv", "".join(",".join(map(str, row)) + "\n" for row in rows))
        program = [*self.built(MANY_PAIRS), "--in=offers=offers.csv", "--in=visits=visits.csv", "--batch=20000"]

        def results(*options, files=("pairs.jsonl",)):
            self.run_to_end(program, "--out=totals=totals.jsonl", *options)
            return sorted(self.read("totals.jsonl").split()), [sorted(self.read(name).split()) for name in files]

        totals, [pairs] = results("--out=pairs=pairs.jsonl")
        self.assertIn(f"[7,{sum(offer for shop, offer in offers if shop == 7) ** 2}]", totals)
        self.assertEqual(len(pairs), sum(500 if shop == 7 else 1 for shop, _, _ in visits))
        self.assertTrue(results("--out=pairs=pairs.jsonl", "--threads=2") == (totals, [pairs]))
        if shutil.which("mpirun"):
            files = [f"{rank}.jsonl" for rank in range(3)]
            shared_totals, shares = results("--ranks=3", "--out=pairs={rank}.jsonl", files=files)
            self.assertTrue((shared_totals, sorted(line for share in shares for line in share)) == (totals, pairs))
            self.assertLess(max(map(len, shares)), 0.6 * len(pairs))

    @unittest.skipUnless(SLOW, "builds the runtime again")
    def test_under_thread_sanitizer(self):
        build = Path(HFC).parents[1]
        subprocess.run(["cmake", "--build", build, "--target", "random_programs_thread_sanitized"], check=True)
        # A report makes the exit status 66. The sanitizer cannot bear all address randomisation.
        plain_addresses = ["setarch", "-R"]
        random_programs = [*plain_addresses, build / "tests/random_programs_thread_sanitized", "--count", "10"]
        halting = os.environ | {"TSAN_OPTIONS": "halt_on_error=1"}
        subprocess.run([*random_programs, "--cxx", "g++ -O0 -fsanitize=thread"], env=halting, check=True)

        subprocess.run([HFC, "emit", self.write("program.hf", PROGRAM), "-o", self.folder / "program.cpp"], check=True)
        [runtime] = build.rglob("libhf_thread_sanitized.a")
        flags = [
            "-std=c++20",
            "-O1",
            "-w",
            "-fsanitize=thread",
            f"-I{ROOT / 'runtime'}",
            "-no-pie",
            "-lz",
            "-lunistring",
        ]
        subprocess.run(["g++", "program.cpp", runtime, *flags, "-o", "program"], cwd=self.folder, check=True)
        self.check([*plain_addresses, str(self.folder / "program")], ["--threads=2"])

    def check(self, program, ways):
        lines = [",".join(map(str, row(n).values())) + "\n" for n in range(ROWS)]
        lines[120_000] = '1,2,"a text whose lines look like rows' + "\n3,4,five" * 40_000 + '"\n'
        lines[150_000] = "bad,1,x\n"
        self.write("rows.csv", "key,value,word\n" + "".join(lines))
        self.write("rows.jsonl", "".join(json.dumps(row(n)) + "\n" for n in range(ROWS // 2)))
        self.write("listed.jsonl", "".join(f"[{n}, [{n}, 1, 2]]\n" for n in range(ROWS)))
        files = {"left": "rows.jsonl", "right": "rows.csv", "events": "rows.csv", "listed": "listed.jsonl"}
        options = [word for name, file in files.items() for word in ("--in", f"{name}={file}")]
        options += [word for name in OUTPUTS for word in ("--out", f"{name}={name}.jsonl")]

        def results(workers):
            done = self.run_to_end(program, *options, "--on-bad-row", "skip", "--stats", workers)
            found = {name: sorted(self.read(f"{name}.jsonl").splitlines()) for name in OUTPUTS}
            counts = re.findall(r"(\.hf:\d+:\d+) +\w+ +(\d+)|(.*warning.*)", done.stderr)
            return found, self.read("ranked.jsonl"), counts

        alone = results("--threads=1")
        self.assertEqual([len(alone[0][name]) for name in ("totals", "summaries", "words")], [1000, 97, 1])
        self.assertEqual(alone[0]["lengths"], [f"[{3 * ROWS},{ROWS - 1}]"])
        for workers in ways:
            self.assertTrue(results(workers) == alone, workers)

        for failing, cause in (([], "rows.csv:190002:1"), (["--param", f"refused={row(100_000)['key']}"], "assertion")):
            if failing:
                options += ["--on-bad-row", "skip"]
            error = self.run_to_end(program, *options, *failing, status=1).stderr
            self.assertIn(cause, error)
            for workers in ways:
                self.assertEqual(self.run_to_end(program, *options, *failing, workers, status=1).stderr, error)


if __name__ == "__main__":
    unittest.main()
