"""Programs whose names, text or size are awkward in C++ must still build, and extern functions work."""

import json
import os
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

HFC = os.environ["HFC"]
COMPILERS = [compiler for compiler in ("g++", "clang++") if shutil.which(compiler)]

NAMES = (
    "class hf std host errno linux unix stdin NULL EOF M_PI st_mtime fields visit shape tag encode size value "
    "_x __y x_1 x1 item acc t result größe 名前 Functions Flow operator int and main assert"
).split()

EXTERNS = """
#include <cstdint>
#include <optional>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

inline std::string shout(const std::string& text) { return text + "!"; }
inline std::string_view tail(std::string_view text) { return text.substr(1); }
inline const char* greeting() { return "hello"; }
inline double scale(double x, int64_t by) { return x * by; }
inline int widen(int x) { return x * 100; }
inline void remember(std::string) {}
inline std::vector<std::string> twice(std::vector<std::string> all) { return {all.at(0), all.at(0)}; }
inline std::optional<int64_t> half(std::optional<int64_t> x) { return x && *x % 2 == 0 ? std::optional(*x / 2) : std::nullopt; }
inline std::pair<std::string, int> describe(const auto& point) { return {point.name.str(), int(point.x)}; }
"""
CALLS_EXTERNS = """
extern "mine.h" {
    fn shout(text: String) -> String;
    fn tail(text: String) -> String;
    fn greeting() -> String;
    fn scale(x: f64, by: i64) -> f64;
    fn widen(x: u8) -> u8;
    fn remember(text: String);
    fn twice(all: Vec<String>) -> Vec<String>;
    fn half(x: Option<i64>) -> Option<i64>;
    fn describe(point: Point) -> (String, i64);
}
struct Point { name: String, x: i64 }
input rows: (String, u8);
output out;
rows -> map(|(text, n)| {
    remember(text);
    let x = n as i64;
    (shout(text), tail(text), greeting(), scale(0.5, x), widen(n), twice(text.split_whitespace()), half(Some(x)), describe(Point { name: text, x }))
}) -> out;
"""


class UnusualPrograms(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)
        self.source = self.folder / 'a "b" ??).hf'

    def run_hfc(self, *options, rows, compiler=None):
        # Optimising adds only time here.
        settings = {"HFC_CXXFLAGS": "-O0"} | ({"CXX": compiler} if compiler else {})
        text = "".join(json.dumps(row) + "\n" for row in rows)
        command = [HFC, "run", self.source, "--format", "rows=jsonl", *options]
        return subprocess.run(command, input=text, capture_output=True, text=True, env=os.environ | settings)

    def assert_as_interpreted(self, program, rows):
        self.source.write_text(program)
        expected = self.run_hfc("--interpret", rows=rows)
        self.assertEqual(expected.returncode, 0, expected.stderr[:3000])
        for compiler in COMPILERS:
            with self.subTest(compiler=compiler):
                actual = self.run_hfc(rows=rows, compiler=compiler)
                self.assertEqual(actual.returncode, 0, actual.stderr[:3000])
                self.assertEqual(actual.stdout, expected.stdout)

    def test_any_name_may_be_a_field_variant_function_constant_or_local(self):
        def listed(form):
            return ", ".join(form.replace("@", name) for name in NAMES)

        program = f"""
            struct Totals {{ {listed("@: i64")} }}
            enum Tuple {{ {listed("@(i64)")} }}
            {" ".join(f"fn {name}_f({name}: i64) -> i64 {{ {name} + {name}_c }} const {name}_c: i64 = 1;" for name in NAMES)}
            input rows: i64;
            output out;
            rows -> map(|n| {{
                {" ".join(f"let mut {name} = n; {name} += {name}_f(n);" for name in NAMES)}
                (Totals {{ {listed("@")} }}, [{listed("Tuple::@(@)")}])
            }}) -> aggregate(|row| max(row)) -> out;"""
        self.assert_as_interpreted(program, [1, 2])

    def test_wide_and_deep_programs(self):
        fields = range(300)
        program = f"""
            struct Wide {{ {", ".join(f"f{i}: i64" for i in fields)} }}
            input rows: i64;
            output out;
            fn chain(n: i64) -> i64 {{ {" else ".join(f"if (n + 1) * (n + 2) == {i} {{ {i} }}" for i in range(120))} else {{ -1 }} }}
            fn table(n: i64) -> i64 {{ match n {{ {"".join(f"{i} => {i * i}, " for i in range(3000))} _ => -1 }} }}
            rows -> map(|n| (
                Wide {{ {", ".join(f"f{i}: n + {i}" for i in fields)} }},
                ({", ".join(["n"] * 32)}),
                {" + ".join(["n"] * 240)},
                [{", ".join(map(str, range(5000)))}][n],
                format!("{"{}," * 300}", {", ".join(["n"] * 300)}),
                "{"é" * 100_000}".len(),
                chain(n) + table(n),
            )) -> unique() -> sort() -> out;"""
        self.assert_as_interpreted(program, [2999, 3, 3])

    def test_extern_functions_see_standard_types_and_are_checked(self):
        (self.folder / "mine.h").write_text(EXTERNS)
        self.source.write_text(CALLS_EXTERNS)
        result = self.run_hfc(rows=[["ab c", 2]])
        self.assertEqual(result.returncode, 0, result.stderr[:3000])
        self.assertEqual(json.loads(result.stdout), ["ab c!", "b c", "hello", 1, 200, ["ab", "ab"], 1, ["ab c", 2]])
        for row, line, cause in [(["a", 3], 7, "out of range"), (["é", 0], 4, "UTF-8"), ([" ", 0], 9, "exception")]:
            result = self.run_hfc(rows=[row])
            self.assertEqual(result.returncode, 1)
            self.assertRegex(result.stderr, rf"\?\?\)\.hf:{line}:\d+: error: .*{cause}")


if __name__ == "__main__":
    unittest.main()
