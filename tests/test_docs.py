import re

from tests.support.lab import REPO


def test_each_link_of_the_manual_leads_somewhere():
    for page in (REPO / "README.md", *REPO.glob("docs/*.md")):
        for name, anchor in re.findall(r"\]\((?!http)([^)#]+)#?([^)]*)\)", page.read_text()):
            assert (target := page.parent / name).exists(), (page, name)
            if anchor:
                headings = re.findall(r"^#+ (.+)", target.read_text(), re.MULTILINE)
                assert anchor in [re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings], anchor
