"""The marked parts of the performance page."""

import re


def _span(page: str, name: str) -> tuple[int, int]:
    found = re.search(rf"<!-- {name} -->\n(.*?)<!-- /{name} -->", page, re.DOTALL)
    if not found:
        raise ValueError(f"the page has no <!-- {name} --> followed by <!-- /{name} -->")
    return found.span(1)


def replaced(page: str, name: str, text: str) -> str:
    start, end = _span(page, name)
    return f"{page[:start]}\n{text}\n\n{page[end:]}"


def rows(page: str, name: str) -> list[dict[str, str]]:
    """The cells of a marked table, by the headings of their columns."""
    start, end = _span(page, name)
    lines = [line for line in page[start:end].splitlines() if line.startswith("|")]
    table = [[cell.strip() for cell in line.split("|")[1:-1]] for line in lines]
    return [dict(zip(table[0], row)) for row in table[2:]]
