"""Reads the manual's pages."""

import re
import textwrap
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parents[2]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]

FENCE = re.compile(r"^ *```(\S*)\n(.*?)^ *```$", re.MULTILINE | re.DOTALL)


class Sample(NamedTuple):
    line: int
    code: str


def read(path):
    return path.read_text(encoding="utf-8")


def samples(page, tags):
    text = read(page)
    return [
        Sample(text.count("\n", 0, found.start(2)) + 1, textwrap.dedent(found[2]))
        for found in FENCE.finditer(text)
        if found[1].lower() in tags
    ]


def prose(page):
    return FENCE.sub("", read(page))
