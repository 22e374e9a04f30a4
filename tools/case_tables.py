#!/usr/bin/env python3
"""Prints runtime/hf/values/case_tables.inc, from the Unicode data that Python carries."""

import textwrap
import unicodedata
from collections.abc import Callable

CHARS = [chr(code) for code in range(0x110000) if not 0xD800 <= code <= 0xDFFF]


def print_table(kind: str, name: str, entries: list[str]) -> None:
    body = textwrap.fill(" ".join(f"{{{entry}}}," for entry in entries), 96)
    print(f"\nconstexpr {kind} {name}[] = {{\n{textwrap.indent(body, '    ')}\n}};")


def print_mapping(name: str, mapping: Callable[[str], str]) -> None:
    runs: list[tuple[int, int, int, int]] = []
    expansions = []
    for char in CHARS:
        code, mapped = ord(char), mapping(char)
        if len(mapped) > 1:
            escaped = "".join(c if c.isascii() else f"\\u{ord(c):04x}" for c in mapped)
            expansions.append(f'{code:#x},"{escaped}"')
        elif mapped != char:
            offset = ord(mapped) - code
            if runs and runs[-1][3] == offset:
                first, last, stride, _ = runs[-1]
                if code - last == stride or (first == last and code - last == 2):
                    runs[-1] = (first, code, code - last, offset)
                    continue
            runs.append((code, code, 1, offset))
    print_table("CaseRun", f"k{name}Runs", [f"{a:#x},{b:#x},{s},{o}" for a, b, s, o in runs])
    print_table("CaseExpansion", f"k{name}Expansions", expansions)


def print_ranges(name: str, holds: Callable[[str], bool]) -> None:
    ranges: list[list[int]] = []
    for code in map(ord, filter(holds, CHARS)):
        if ranges and ranges[-1][1] == code - 1:
            ranges[-1][1] = code
        else:
            ranges.append([code, code])
    print_table("CharRange", name, [f"{first:#x},{last:#x}" for first, last in ranges])


# Python shows these two properties only through its rule for a final sigma.
def is_cased(char: str) -> bool:
    return (char + "Σ").lower().endswith("ς")


def is_case_ignorable(char: str) -> bool:
    return not is_cased(char) and is_cased("A" + char)


if __name__ == "__main__":
    print(f"// Written by tools/case_tables.py from Unicode {unicodedata.unidata_version}.")
    print_mapping("Lower", str.lower)
    print_mapping("Upper", str.upper)
    print_ranges("kCased", is_cased)
    print_ranges("kCaseIgnorable", is_case_ignorable)
