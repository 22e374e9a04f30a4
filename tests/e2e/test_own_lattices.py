"""`lattice L(T) = merge;`, and the other claims that only simulation can test."""

import json
import math
import random
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent))
from running import HFC, RunningTest

DIVISOR = """fn gcd(a: u64, b: u64) -> u64 { if b == NONE { a } else { gcd(b, a % b) } }
const NONE: u64 = 0;
lattice Divisor(u64) = gcd;
"""
# In a closure, inside other lattices, under deletions, in a cycle, and inside another of its kind.
EVERYWHERE = (
    DIVISOR
    + """
lattice Span((i64, i64, Divisor)) = |a, b| (a.0.min(b.0), a.1.max(b.1), a.2.merge(b.2));
input sizes: (i64, u64); input edges: (i64, i64); input signed: ((i64, u64), i64);
output units; output nested; output spread; output current; output span; output second;
keyed = sizes -> map(|(k, n)| (k, Divisor::new(n)));
keyed -> lattice_merge_keyed::<'static>() -> units;
all = keyed -> map(|(k, d)| MapUnion::of(k, (d, Max::new(k)))) -> lattice_merge::<'static>();
all -> map(|m| format!("{:?}", m.reveal())) -> nested;
all -> filter_map(|m| m.get(2)) -> second;
known = union() -> lattice_merge_keyed::<'static>();
keyed -> known;
known -> [0]next; edges -> [1]next;
next = join::<'tick, 'static>() -> map(|(_, (d, to))| (to, d)) -> known;
known -> spread;
signed -> integrate() -> map(|(k, n)| (k, Divisor::new(n))) -> lattice_merge_keyed() -> current;
keyed -> map(|(k, d)| Span::new((k, k, d))) -> lattice_merge::<'static>() -> span;
"""
)
MERGED = "input xs: u8; output y; xs -> map(L::new) -> lattice_merge::<'static>() -> y;"


class OwnLattices(RunningTest):
    patience = 120

    def test_compiled_and_interpreted_agree(self):
        dice = random.Random(1)
        ticks, present = [], []
        for _ in range(25):
            size = [dice.randrange(8), 2 ** dice.randrange(9) * 3 ** dice.randrange(6)]
            signed = [[present.pop(0), -1]] if len(present) > 6 else []
            present.append(size)
            edges = [[dice.randrange(8), dice.randrange(8)]]
            ticks.append({"sizes": [size], "edges": edges, "signed": [*signed, [size, 1]]})
        self.write("ticks.jsonl", "\n".join(map(json.dumps, ticks)))

        def outputs(program):
            lines = self.run_to_end(program, "--ticks", "ticks.jsonl", "--trace").stdout.splitlines()
            return sorted((line["tick"], line["output"], line["item"]) for line in map(json.loads, lines))

        def last(output):
            return [item for tick, name, item in expected if (tick, name) == (len(ticks) - 1, output)]

        expected = outputs(EVERYWHERE)
        self.assertCountEqual(outputs(self.built(EVERYWHERE)), expected)
        sizes = [tick["sizes"][0] for tick in ticks]
        units = {key: math.gcd(*(n for k, n in sizes if k == key)) for key, _ in sizes}
        self.assertEqual(dict(last("units")), units)
        self.assertEqual(last("second"), [[units[2], 2]])

    def simulate(self, source, status):
        return self.run_to_end([HFC, "simulate", self.write("p.hf", source)], status=status).stdout

    def test_simulation_tests_the_laws(self):
        self.assertEqual(self.simulate("lattice L(u8) = |a, b| a | b;" + MERGED, 0).count("held in 400 trials"), 3)
        for law, merge in (
            ("commutative", "a"),
            ("idempotent", "a ^ b"),
            ("associative", "((a as i64 + b as i64) / 2) as u8"),
        ):
            with self.subTest(law):
                found = self.simulate(f"lattice L(u8) = |a, b| {merge};" + MERGED, 1)
                self.assertIn(f"that lattice L at line 1 is {law} is false: merge(", found)
                self.assertEqual(found.count("is false: merge("), 1, found)

    def test_laws_are_tried_on_the_values_that_occur(self):
        source = "lattice L(i64) = |a, b| a.abs().max(b.abs());" + MERGED.replace("L::new", "|x| L::new(x as i64)")
        self.assertNotIn("false", self.simulate(source, 0))

    def test_a_flow_that_is_wrongly_assumed_consistent_is_found(self):
        source = """#[assume(consistent)] flow first() [a] -> [b] { a -> enumerate::<'static>() -> b; }
                    input xs: i64; output ys; xs -> first() -> ys;"""
        self.assertIn("an #[assume] or a lattice's law is false", self.simulate(source, 1))

    def test_refusals(self):
        for source, cause in (
            ("param n: u8 = 1; fn f(a: u8) -> u8 { a + n } lattice L(u8) = |a, b| f(a);", "its two values alone"),
            ("lattice L(u8) = |a, b| if random() < 0.5 { a } else { b };", "its two values alone"),
            ("lattice L(u8) = 3;", "a closure or a function's name"),
            ("lattice L(u8) = |a| a;", "argument"),
            ("lattice L(u8) = |a, b| a < b;", "bool"),
            ("lattice L(L) = |a, b| a;", "contains itself"),
            ("lattice L(u8) = min; lattice M(u8) = max; fn f(a: L, b: M) { a.merge(b); }", "`M`"),
        ):
            with self.subTest(source):
                self.assertIn(cause, self.run_to_end(source + MERGED, status=1).stderr)

    def test_its_words_stay_free(self):
        source = "struct Merged { n: i64 } input xs: i64; output lattice; xs -> map(|n| Merged { n }.n) -> lattice;"
        self.assertEqual(self.run_to_end(source, stdin="4\n").stdout, "4\n")

    def test_state_resumes_and_a_changed_merge_is_a_change(self):
        def go(merge, rows, *options, status=0):
            command = [HFC, "run", self.write("p.hf", f"lattice L(u8) = |a, b| {merge};" + MERGED)]
            return self.run_to_end(command, "--state", "state", "--keep-open", *options, stdin=rows, status=status)

        go("a | b", "1\n")
        self.assertEqual(go("a | b", "4\n").stdout.split()[-1], "5")
        self.assertIn("--carry", go("a & b", "", "--upgrade", status=1).stderr)
