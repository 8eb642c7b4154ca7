"""Compiles all of the manual's samples in one language, as one file.

Usage: compile_samples.py cpp|c|f90 COMPILER [FLAG...]

A sample is a run of statements. It may use the names in given.EXTENSION and those of the page's
earlier samples, and may hide either. One that defines functions or program units stands alone.
"""

import re
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

from pages import PAGES, read, samples


class Language(NamedTuple):
    tags: tuple[str, ...]
    standalone: str
    function: tuple[str, str]
    scope: tuple[str, str]


DEFINITION = r"^(?!(for|if|while|switch|else)\b)\w[^=;(\n]* \w+\([^;]*\) \{$"
BRACES = ("{", "}")
LANGUAGES = {
    "cpp": Language(("cpp", "c++"), DEFINITION, ("void {name}() {{", "}"), BRACES),
    "c": Language(("c",), DEFINITION, ("void {name}(void) {{", "}"), BRACES),
    "f90": Language(
        ("fortran", "f90"),
        r"^(program|module|subroutine)\b",
        ("subroutine {name}\nuse given\nimplicit none", "end subroutine"),
        ("block", "end block"),
    ),
}
INCLUDE = re.compile(r"^#include.*", re.MULTILINE)


def translation_unit(extension):
    language = LANGUAGES[extension]
    includes, units = [], []
    for page in PAGES:
        scopes = []
        for sample in samples(page, language.tags):
            place = f'# {sample.line} "{page}"'
            includes += [f"{place}\n{line}" for line in INCLUDE.findall(sample.code)]
            code = f"{place}\n{INCLUDE.sub('', sample.code)}"
            if not re.search(language.standalone, sample.code, re.MULTILINE):
                scopes.append(f"{language.scope[0]}\n{code}")
            elif extension == "cpp":
                units.append(f"namespace sample_{len(units)} {{\n{code}}}")
            else:
                units.append(code)
        if scopes:
            begin, end = language.function
            ends = [language.scope[1]] * len(scopes)
            units.append("\n".join([begin.format(name=f"page_{len(units)}"), *scopes, *ends, end]))
    assert units, "no sample was found"
    given = Path(__file__).with_name(f"given.{extension}")
    return "\n".join([f'# 1 "{given}"', read(given), *includes, *units, ""])


if __name__ == "__main__":
    extension, *compiler = sys.argv[1:]
    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder, f"samples.{extension}")
        source.write_text(translation_unit(extension), encoding="utf-8")
        sys.exit(subprocess.call([*compiler, "-fsyntax-only", source], cwd=folder))
