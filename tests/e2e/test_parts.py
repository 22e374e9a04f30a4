"""Placement, as `hfc explain` shows it."""

import json

from running import HFC, RunningTest

HEAD = "#[allow(inconsistent)] output out;\ninput xs: (i64, i64);\n"


class PartsTest(RunningTest):
    def explain(self, body, *options):
        command = [HFC, "explain", str(self.write("program.hf", HEAD + body)), "--format", "json"]
        return json.loads(self.run_to_end(command, *options).stdout)

    def crossings(self, body, *fields, options=()):
        return [tuple(edge[field] for field in fields) for edge in self.explain(body, *options)["crossings"]]

    def test_keys_route_and_only_changes_cross(self):
        body = "part p[3] { sums = xs -> reduce_keyed::<'static>(|a, b| a + b); }\nsums -> out;"
        self.assertEqual(
            self.crossings(body, "from", "to", "delivery", "routing", "sealed"),
            [("main", "p/*", "items", "by key i64", True), ("p/*", "main", "Δ±", "gather", True)],
        )

    def test_items_that_keep_their_key_stay_where_they_are(self):
        body = (
            "part p[3] { xs -> reduce_keyed(|a, b| a + b) -> map(|(k, v)| %s) -> reduce_keyed(|a, b| a + b) -> out; }"
        )
        self.assertEqual(len(self.crossings(body % "(k, v + 1)", "to")), 2)
        self.assertEqual(len(self.crossings(body % "(v, k)", "to")), 3)

    def test_positions_travel_only_where_order_is_read(self):
        body = "part p[2] { ys = xs -> map(|(a, _)| a); }\nys -> %s -> out;"
        self.assertEqual(self.crossings(body % "enumerate()", "metadata"), [("source positions",)] * 2)
        self.assertEqual(self.crossings(body % "reduce(|a, b| a + b)", "metadata"), [("numbered batches",)] * 2)

    def test_what_cannot_be_sharded_says_why(self):
        for stages, part, reason in [
            ("sort()", "p", "no key"),
            ("scan_keyed(|| 0, |n, x| { n += x; n })", "p", "order"),
            ("map(|x| (x, random()))", "main", "impure"),
            ("map(|(_, t)| ((), t)) -> tumbling(1s, 0s, |t| Timestamp::from_millis(t), |t| count())", "p", "watermark"),
        ]:
            with self.subTest(stages):
                placed = self.explain(f"part p[3] {{ xs -> {stages} -> out; }}")["placement"]
                found = {(row["part"], row["instances"]) for row in placed if reason in (row["reason"] or "")}
                self.assertEqual(found, {(part, 1)})

    def test_cycles_windows_and_timelines_span_the_instances(self):
        for stages, operator in [
            ("tumbling(1s, 0s, |t| Timestamp::from_millis(t), |t| count())", "tumbling"),
            ("all; all = union() -> unique(); all -> map(|(a, b)| (b, a)) -> all; all", "unique"),
            ("map(|(x, t)| ((x, t), t, 1)) -> timeline() -> reduce_keyed(|a, b| a + b) -> changes()", "_keyed"),
        ]:
            with self.subTest(stages):
                placed = self.explain(f"part p[3] {{ xs -> {stages} -> out; }}")["placement"]
                self.assertEqual({row["instances"] for row in placed if operator in row["operator"]}, {3})

    def test_uncoordinated_drops_only_the_seals_that_no_verdict_needs(self):
        for stages, wanted in [
            ("xs -> unique::<'static>()", (False, "none")),
            ("xs -> fold::<'static>(|| 0, |n, _| n + 1) -> seal()", (False, "numbered batches")),
            ("source_batch(xs) -> fold(|| 0, |n, _| n + 1)", (True, "numbered batches")),
        ]:
            with self.subTest(stages):
                body = f"part p {{ ys = {stages}; }}\nys -> out;"
                self.assertEqual(self.crossings(body, "sealed", "metadata", options=["--uncoordinated"])[0], wanted)
                self.assertEqual(self.crossings(body, "sealed")[0], (True,))
