"""Cases and classes of characters, against Python's Unicode database."""

import json
import unicodedata
from pathlib import Path

from running import HFC, RunningTest

PROGRAM = """
input texts: String;
output facts;
texts -> map(|text| (
    text.to_lowercase(),
    text.to_uppercase(),
    text.chars().map(|c| (c.is_lowercase(), c.is_uppercase(), c.is_numeric(), c.is_control())),
    text.chars().all(|c| c.is_alphabetic()),
)) -> facts;
"""


def is_old(character):
    """Whether every version of Unicode that the two sides may have agrees that it exists."""
    return unicodedata.ucd_3_2_0.category(character) not in ("Cn", "Co", "Cs")


class Unicode(RunningTest):
    def facts(self, texts):
        self.write("texts.jsonl", "".join(json.dumps(text) + "\n" for text in texts))
        lines = self.run_to_end(PROGRAM, "--in", "texts.jsonl").stdout.rstrip("\n").split("\n")
        return [json.loads(line) for line in lines]

    def test_every_character_of_the_cased_scripts(self):
        characters = [c for c in map(chr, [*range(0x2200), *range(0xFB00, 0xFB20), 0x10400, 0x10428]) if is_old(c)]
        for c, (lower, upper, [classes], alphabetic) in zip(characters, self.facts(characters), strict=True):
            category = unicodedata.category(c)
            self.assertEqual((lower, upper), (c.lower(), c.upper()), ascii(c))
            self.assertEqual(classes, [c.islower(), c.isupper(), category[0] == "N", category == "Cc"], ascii(c))
            if category[0] in "LPZC":
                self.assertEqual(alphabetic, category[0] == "L", ascii(c))

    def test_the_tables_can_go_into_a_shared_library(self):
        runtime = Path(HFC).parents[1] / "lib/libhf_runtime.a"
        wanted = "-Wl,--require-defined=_ZN2hf12is_lowercaseEDi"  # hf::is_lowercase(char32_t)
        self.run_to_end(["c++", "-shared", "-Wl,-z,defs,-z,text", wanted], runtime, "-lz", "-o", "flow.so")
        self.assertNotIn("u8_tolower", self.run_to_end(["nm", "--dynamic", "flow.so"]).stdout)

    def test_mappings_that_depend_on_their_neighbours(self):
        words = ["Straße", "ΟΔΟΣ ΟΔΟΣ.", "Σ", "ΑΣΑ", "Α'Σ. ΑΣ'Α", "İstanbul", "ǅ"]
        self.assertEqual([facts[:2] for facts in self.facts(words)], [[word.lower(), word.upper()] for word in words])
