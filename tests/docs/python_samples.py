"""The manual's Python samples parse, and each `gl.name(...)` fits the package's own signature.

The keys of `**options` are not checked.
"""

import ast
import inspect

import gridloom
from pages import PAGES, samples


def is_ours(node):
    return isinstance(node, ast.Attribute) and getattr(node.value, "id", "") == "gl"


def check(node):
    if is_ours(node):
        getattr(gridloom, node.attr)
    elif isinstance(node, ast.Call) and is_ours(node.func):
        keywords = {keyword.arg: None for keyword in node.keywords if keyword.arg}
        inspect.signature(getattr(gridloom, node.func.attr)).bind(*node.args, **keywords)


found = [(page, sample) for page in PAGES for sample in samples(page, ("python",))]
for page, sample in found:
    print(f"{page}:{sample.line}", flush=True)
    for node in ast.walk(ast.parse(sample.code)):
        check(node)
if not found:
    print("Skipped: the manual has no Python sample.")
