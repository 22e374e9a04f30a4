"""hfc fmt, hfc lsp (spoken to directly, and through Neovim) and the TextMate grammar."""

import json
import os
import re
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
HFC = str(Path(os.environ["HFC"]).resolve())

PROGRAM = """\
use std::relational;
input edges: (i64, i64);
input edits: ((i64, String), i64);
output out;
fn flip(e) { (e.1, e.0) }
known = edges -> map(flip) -> persist();
known -> [0]both;
edits -> integrate() -> [1]both;
both = left_join() -> filter(|_| "😀" != flip((1, 2)).0.to_string()) -> changes() -> out;
"""


def hfc(*arguments, text=None):
    return subprocess.run([HFC, *arguments], input=text, capture_output=True, text=True, timeout=60)


class InFolder(unittest.TestCase):
    maxDiff = None

    def setUp(self):
        self.folder = Path(tempfile.mkdtemp(prefix="hf edit "))
        self.addCleanup(shutil.rmtree, self.folder)


class Format(InFolder):
    def test_messy_text(self):
        got = hfc("fmt", text=(ROOT / "tests/format/messy.hf").read_text()).stdout
        expected = ROOT / "tests/format/messy.formatted"
        if os.environ.get("HF_UPDATE_GOLDEN"):
            expected.write_text(got)
        self.assertEqual(got, expected.read_text())
        self.assertEqual(hfc("fmt", text=got).stdout, got)

    def test_a_folder_stands_for_its_programs(self):
        (self.folder / "below").mkdir()
        for name in "below/a.hf", "notes.txt":
            (self.folder / name).write_text("output  out;")
        self.assertEqual(hfc("fmt", "--check", self.folder).stderr, f"{self.folder}/below/a.hf: not formatted\n")

    def test_our_own_programs_are_formatted(self):
        self.assertEqual(hfc("fmt", "--check", ROOT / "examples", ROOT / "stdlib").stderr, "")

    def test_only_spaces_change_and_only_once(self):
        sources = [*ROOT.glob("tests/cases/*/*.hf"), *ROOT.glob("stdlib/*.hf")]
        sources = [path for path in sources if not path.name.startswith("error_")]
        copies = [shutil.copy(path, self.folder / f"{i}.hf") for i, path in enumerate(sources)]
        self.assertEqual(hfc("fmt", *copies).returncode, 0)
        self.assertEqual(hfc("fmt", "--check", *copies).stderr, "")
        for source, copy in zip(sources, copies, strict=True):
            self.assertEqual("".join(source.read_text().split()), "".join(copy.read_text().split()))

    def test_check_changes_nothing(self):
        path = self.folder / "a.hf"
        path.write_text("output  out ;\r\n")
        done = hfc("fmt", "--check", path)
        self.assertEqual((done.returncode, done.stderr), (1, f"{path}: not formatted\n"))
        self.assertEqual(path.read_bytes(), b"output  out ;\r\n")

    def test_links_and_permissions_survive(self):
        path, link = self.folder / "a.hf", self.folder / "link.hf"
        path.write_text("output  out ;")
        path.chmod(0o640)
        link.symlink_to(path)
        self.assertEqual(hfc("fmt", link).returncode, 0)
        self.assertEqual((path.read_text(), path.stat().st_mode & 0o777), ("output out;\n", 0o640))
        self.assertTrue(link.is_symlink())

    def test_a_file_with_errors_is_left_alone(self):
        path = self.folder / "a.hf"
        path.write_text("output  out")
        done = hfc("fmt", path)
        self.assertEqual((done.returncode, path.read_text()), (1, "output  out"))
        self.assertIn("a.hf:1:12: error: expected `;`", done.stderr)


def position(text, marker):
    """Of the first character of `marker`, in UTF-16 units."""
    before = text[: text.index(marker)].split("\n")
    return {"line": len(before) - 1, "character": len(before[-1].encode("utf-16-le")) // 2}


class Protocol(InFolder):
    def session(self, text, *requests):
        """Opens `text`, and gives its diagnostics and the reply to each (method, marker)."""
        document = {"uri": (self.folder / "main.hf").as_uri()}
        messages = [
            {"id": "start", "method": "initialize", "params": {}},
            {"method": "textDocument/didOpen", "params": {"textDocument": {**document, "text": text}}},
        ]
        for i, (method, marker) in enumerate(requests):
            params = {"textDocument": document, "position": position(text, marker)}
            messages.append({"id": i, "method": f"textDocument/{method}", "params": params})
        replies = self.exchange([json.dumps(message) for message in messages])
        return replies[1]["params"]["diagnostics"], [reply["result"] for reply in replies[2:-1]]

    def exchange(self, bodies):
        bodies = [*bodies, '{"id": "end", "method": "shutdown"}', '{"method": "exit"}']
        framed = "".join(f"Content-Length: {len(body.encode())}\r\n\r\n{body}" for body in bodies)
        done = hfc("lsp", text=framed)
        self.assertEqual((done.returncode, done.stderr), (0, ""))
        return [json.loads(body) for body in re.split(r"Content-Length: \d+\s+", done.stdout)[1:]]

    def test_hover(self):
        markers = ["persist", "known -> [0]", "integrate", "left_join", "out;", "edges -> map", "fn "]
        _, hovers = self.session(PROGRAM, *[("hover", marker) for marker in markers])
        persist, name, integrate, flow, output, source = [h["contents"]["value"] for h in hovers[:-1]]
        self.assertRegex(persist, r"`\(i64, i64\)`\n- delivery: Δ\+.*\n- verdict: consistent")
        self.assertEqual(name, persist)
        self.assertRegex(integrate, r"delivery: Δ±.*\n- verdict: convergent")
        self.assertRegex(flow, r"`\(i64, \(i64, Option<String>\)\)`\n- delivery: Δ±")
        self.assertIn("verdict: convergent", output)
        self.assertIn("delivery: items", source)
        self.assertIsNone(hovers[-1])

    def test_definition(self):
        markers = ["flip((1", "both;", "edits ->", "e.1", "left_join"]
        _, found = self.session(PROGRAM, *[("definition", marker) for marker in markers])
        self.assertEqual(
            [place["range"]["start"] for place in found[:-1]],
            [position(PROGRAM, marker) for marker in ["flip(e)", "both =", "edits:", "e) {"]],
        )
        self.assertTrue(found[-1]["uri"].endswith("/relational.hf"))

    def test_columns_have_types_and_are_completed(self):
        table = "table t(size: i64, day: Option<Date>);\n"
        _, [hover] = self.session(table + "view v = from t where day.is_some();", ("hover", "day."))
        self.assertEqual(hover["contents"]["value"], "`day: Option<Date>`\n")
        for typed, wanted in ("select sum(si", ["size", "day", "t"]), ("as a where a.", ["size", "day"]):
            _, [items] = self.session(f"{table}view v = from t {typed}\n// end", ("completion", "\n// end"))
            self.assertEqual([item["label"] for item in items], wanted)

    def test_completion_in_unfinished_text(self):
        text = (
            "use std::relational;\nd = difference();\nw = tumbling(1s, 0s, f, g);\n"
            "a -> [ ]d;\nw[  \nb -> [   \nc -> pers\nc -> map(|x| x.$"
        )
        markers = [" ]d", "  \nb", "   \nc", "\nc -> map", "$"]
        _, replies = self.session(text, *[("completion", marker) for marker in markers])
        inputs, outputs, unnamed, stages, none = [[item["label"] for item in r] for r in replies]
        self.assertEqual((inputs, outputs, none), (["pos", "neg"], ["closed", "late"], []))
        self.assertEqual(unnamed, ["pos", "neg", "rows", "watermark"])
        self.assertLessEqual({"persist", "left_join", "d"}, set(stages))
        self.assertNotIn("replay", stages)

    def test_diagnostics_count_utf16_units(self):
        text = 'source_iter(["😀"]) -> presist() -> null();'
        (diagnostic,), _ = self.session(text)
        self.assertEqual(diagnostic["range"]["start"], position(text, "presist"))
        self.assertEqual(diagnostic["range"]["end"], position(text, "() -> null"))
        self.assertIn("did you mean `persist`?", diagnostic["message"])

    def test_a_carriage_return_alone_ends_a_line(self):
        (diagnostic,), _ = self.session("input a: i64;\routput b;\r\n\ra -> presist() -> b;")
        self.assertEqual(diagnostic["range"]["start"], {"line": 3, "character": 5})

    def test_bad_messages_are_answered(self):
        replies = self.exchange(
            [
                '{"id": 1, "method": "textDocument/hover"}',
                '{"id": 2, "method": "initialize"}',
                "{nonsense",
                '{"id": 3, "method": "nothing"}',
                '{"id": 4, "method": "textDocument/hover", "params": {"textDocument": 7}}',
                '{"method": "textDocument/didOpen", "params": ' + "[" * 50_000 + "]" * 50_000 + "}",
            ]
        )
        codes = [reply.get("error", {}).get("code") for reply in replies]
        self.assertEqual(codes, [-32002, None, -32700, -32601, -32602, None])


NEOVIM_SESSION = """
local seen = {}
local function request(method, line, character)
  local params = { textDocument = vim.lsp.util.make_text_document_params(), options = {},
                   position = { line = line, character = character } }
  local _, reply = next(vim.lsp.buf_request_sync(0, "textDocument/" .. method, params, 30000))
  return reply.result
end
local function wait_for_errors(count)
  assert(vim.wait(30000, function() return #vim.diagnostic.get(0) == count end))
end
wait_for_errors(1)
seen.error = vim.diagnostic.get(0)[1].message
vim.api.nvim_buf_set_lines(0, 2, 3, true, { "xs->persist()->out;" })
wait_for_errors(0)
seen.hover = request("hover", 2, 6).contents.value
seen.definition = request("definition", 2, 16).range.start.line
seen.completions = #request("completion", 2, 6)
vim.lsp.util.apply_text_edits(request("formatting", 0, 0), vim.api.nvim_get_current_buf(), "utf-16")
vim.cmd("write")
vim.fn.writefile({ vim.fn.json_encode(seen) }, "seen.json")
"""


@unittest.skipUnless(shutil.which("nvim"), "Neovim is not installed")
class Neovim(InFolder):
    def test_a_session(self):
        path = self.folder / "main.hf"
        path.write_text("input xs: i64;\noutput out;\nxs -> presist() -> out;\n")
        (self.folder / "session.lua").write_text(NEOVIM_SESSION)
        own = {f"XDG_{kind}_HOME": str(self.folder) for kind in ["CACHE", "CONFIG", "DATA", "STATE"]}
        done = subprocess.run(
            ["nvim", "--headless", "-n", "-i", "NONE", "-u", ROOT / "editors/neovim/hf.lua"]
            + [path.name, "-c", "luafile session.lua", "-c", "qall!"],
            cwd=self.folder,
            env={**os.environ, **own, "PATH": f"{Path(HFC).parent}:{os.environ['PATH']}"},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=180,
        )
        self.assertTrue((self.folder / "seen.json").exists(), done.stderr)
        seen = json.loads((self.folder / "seen.json").read_text())
        self.assertIn("did you mean `persist`?", seen["error"])
        self.assertRegex(seen["hover"], r"`i64`\n- delivery: Δ\+.*\n- verdict: consistent")
        self.assertEqual(seen["definition"], 1)
        self.assertGreater(seen["completions"], 60)
        self.assertEqual(path.read_text(), "input xs: i64;\noutput out;\nxs -> persist() -> out;\n")


class TextMate(unittest.TestCase):
    def scopes(self, line):
        """The scope of each word that a one-line rule matches: the earliest match, then the first rule."""
        grammar = json.loads((ROOT / "editors/vscode/hf.tmLanguage.json").read_text())
        rules = [rule for rule in grammar["patterns"] if "match" in rule and "name" in rule]
        either = "|".join(f"({rule['match']})" for rule in rules)
        return {m[0]: rules[m.lastindex - 1]["name"] for m in re.finditer(either, line)}

    def test_a_pipeline(self):
        got = self.scopes("input part: u8; part -> join::<'tick>(|c| 'x'.max(5ms)) // end")
        expected = {
            "input": "keyword.other.hf",
            "u8": "support.type.hf",
            "join": "support.function.operator.hf",
            "'tick": "storage.modifier.lifetime.hf",
            "'x'": "string.quoted.single.hf",
            "max": "entity.name.function.hf",
            "5ms": "constant.numeric.hf",
            "// end": "comment.line.double-slash.hf",
            "part": None,
        }
        self.assertEqual({word: got.get(word) for word in expected}, expected)

    def test_a_query(self):
        got = self.scopes("view v = from t left join u on from.limit select x sort by x desc;")
        words = [word for word, scope in got.items() if scope.startswith("keyword.other")]
        self.assertEqual(words, ["view", "from", "left", "join", "on", "select", "sort", "by", "desc"])

    def test_every_operator_is_known(self):
        table = (ROOT / "compiler/ir/operators.cpp").read_text().split("{Op::Project")[0]
        names = re.findall(r'\{Op::\w+, "(\w+)"', table)
        self.assertGreater(len(names), 60)
        got = self.scopes(" ".join(f"{name}()" for name in names))
        self.assertEqual(got, dict.fromkeys(names, "support.function.operator.hf"))
