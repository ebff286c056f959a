#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0-only
"""The tables of Documentation/isa.rst say what uapi/vsimt_isa.h says."""

import re
from pathlib import Path

import tap

HEADER = Path("uapi/vsimt_isa.h").read_text().replace("\\\n", " ")
MANUAL = Path("Documentation/isa.rst").read_text()
MACROS = dict(re.findall(r"^#define (\w+)(?:\(\w+\))?[ \t]+(.*)$", HEADER, re.M))


def table(title: str) -> list[list[str]]:
    """The cells of the csv-table with this title."""
    body = MANUAL.split(f".. csv-table:: {title}\n")[1].split("\n\n")[1]
    return [[cell.strip() for cell in row.split(";")] for row in body.splitlines()]


def opcodes() -> list[list[str]]:
    rows = re.findall(r"OP\((.*?)\)", MACROS["VSIMT_OPCODES"])
    return [[field.strip(' "') for field in row.split(",")][1:] for row in rows]


def names(macro: str) -> list[str]:
    return re.findall(r'X\(\w+, "(.*?)"\)', MACROS[macro])


def types_in(expression: str) -> set[str]:
    kept, _, removed = expression.partition("& ~")
    found = {name.lower() for name in re.findall(r"VSIMT_TS\((\w+)\)", kept)}
    for name in re.findall(r"VSIMT_TS_\w+", kept):
        found |= types_in(MACROS[name])
    return found - types_in(removed) if removed else found


def flags_in(expression: str) -> set[str]:
    found = {name.lower() for name in re.findall(r"VSIMT_F_(\w+)", expression)}
    for name in re.findall(r"VSIMT_FS_\w+", expression):
        found |= flags_in(MACROS[name])
    return found


def test_opcodes() -> None:
    rows = table("Opcodes")
    assert len(rows) == len(opcodes())
    for number, (text, unit, types, flags, mode, *shapes) in enumerate(opcodes()):
        operands = [f"{field}:{shape}" for field, shape in zip("dabce", shapes) if shape != "_"]
        words = ["" if word == "NONE" else word.lower() for word in (types, flags, mode, unit)]
        expected = [str(number), text, " ".join(operands), *words]
        assert rows[number][:-1] == expected, expected
        assert rows[number][-1], f"{text} has no meaning"


def test_type_sets() -> None:
    used = {row[2] for row in opcodes()} - {"NONE"}
    expected = {name.lower(): types_in(f"VSIMT_TS_{name}") for name in used}
    assert {name: set(cell.split()) for name, cell in table("Sets of types")} == expected, expected


def test_flag_sets() -> None:
    used = {row[3] for row in opcodes()} - {"NONE"}
    expected = {name.lower(): flags_in(f"VSIMT_FS_{name}") for name in used}
    assert {name: set(cell.split()) for name, cell in table("Sets of flags")} == expected, expected


def test_modes() -> None:
    kinds = re.findall(r"X\((\w+), (\w+)\)", MACROS["VSIMT_MODE_KINDS"])
    expected = [[kind.lower(), " ".join(name or "(plain)" for name in names(macro))]
                for kind, macro in kinds]
    assert table("Modes") == expected, expected


def test_limits() -> None:
    expected = {}
    for name, value in MACROS.items():
        if name.startswith("VSIMT_ISA_MAX_"):
            number, *shift = map(int, re.findall(r"\d+", value.split("/*")[0]))
            expected[name] = number << sum(shift)
    assert {row[0]: int(row[1].replace(",", "")) for row in table("Limits")} == expected, expected


tap.main()
