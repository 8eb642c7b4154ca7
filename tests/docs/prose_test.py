"""The pages' links resolve, and what they quote or list is in the code."""

import re
import unittest
from collections import Counter
from urllib.parse import unquote

from pages import PAGES, ROOT, prose, read


def anchors(page):
    """As GitHub makes them from the headings."""
    seen = Counter()
    for heading in re.findall(r"^#+ (.*)", prose(page), re.MULTILINE):
        words = re.sub(r"\]\(.*?\)", "", heading.lower())
        slug = re.sub(r"[^\w\- ]", "", words).replace(" ", "-")
        yield f"{slug}-{seen[slug]}" if seen[slug] else slug
        seen[slug] += 1


def links(page):
    """The file and the anchor of each relative link."""
    for link in re.findall(r"\]\(([^)\s]+)", re.sub(r"`[^`]*`", "", prose(page))):
        if not re.match(r"\w+:", link):
            path, _, anchor = unquote(link).partition("#")
            yield (page.parent / path).resolve() if path else page, anchor


class Prose(unittest.TestCase):
    def test_links_resolve(self):
        for page in PAGES:
            for target, anchor in links(page):
                with self.subTest(page=page.name, target=target.name):
                    self.assertTrue(target.exists())
                    if anchor and target.suffix == ".md":
                        self.assertIn(anchor, list(anchors(target)))

    def test_every_page_is_linked(self):
        linked = {target for page in PAGES for target, _ in links(page) if target != page}
        self.assertEqual(set(PAGES[1:]) - linked, set())

    def test_quoted_messages_exist(self):
        source = "".join(read(path) for path in ROOT.glob("src/**/*.[ch]pp"))
        source = re.sub(r"\{\d*\}", "…", re.sub(r'"\s+"', "", source))
        rows = re.findall(r"^\| (`.*?) \|", prose(ROOT / "docs/troubleshooting.md"), re.MULTILINE)
        messages = re.findall(r"`(.*?)`", " ".join(rows))
        self.assertGreater(len(messages), 10)
        self.assertEqual([message for message in messages if message not in source], [])

    def test_the_reference_has_every_public_type(self):
        headers = "".join(read(path) for path in ROOT.glob("include/gridloom/*.hpp"))
        headers = re.sub(
            r"^namespace \S*detail \{$.*?^\}(  // namespace \S+|$)", "", headers, flags=re.M | re.S
        )
        types = re.findall(
            r"^(?:class|struct|enum class) (?:GRIDLOOM_API )?(\w+) [{:]", headers, re.M
        )
        listed = re.findall(r"`(\w+)", prose(ROOT / "docs/reference.md"))
        self.assertIn("Context", types)
        self.assertEqual(set(types) - set(listed), set())


if __name__ == "__main__":
    unittest.main()
