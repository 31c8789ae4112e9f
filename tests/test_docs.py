import re
import runpy
import shutil

import pytest
from conftest import ROOT, cli, write

import attrspec

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]


def blocks(language):
    return [block for page in PAGES for block in re.findall(rf"```{language}\n(.*?)```", page.read_text("utf-8"), re.S)]


def test_generated_pages_are_current():
    for name, page in runpy.run_path(str(ROOT / "docs/generate.py"))["PAGES"].items():
        assert (ROOT / "docs" / name).read_text("utf-8") == page(), "run `make docs`"


@pytest.mark.parametrize("form", ["yaml", "attr"])
def test_whole_specs_have_no_errors(form):
    whole = [block for block in blocks(form) if re.search(r"^(use_case:|spec )", block, re.M)]
    assert whole
    for block in blocks("yaml"):
        if block.startswith("# ours.yaml"):
            write("ours.yaml", block)
    for block in whole:
        assert [found for found in attrspec.check(write(f"spec.{form}", block)) if found.level == "error"] == []


def test_the_python_example_runs(capsys):
    shutil.copytree(ROOT / "specs", "specs")
    (block,) = blocks("python")
    runpy.run_path(str(write("example.py", block)))
    assert capsys.readouterr().out == "pass 0.75\nTools stay in the shed. g1 1.0 ['Tools stay in the shed.']\n"


def prose(page):
    """Return the text of a page without its fenced code blocks."""
    return re.sub(r"```.*?```", "", page.read_text("utf-8"), flags=re.S)


def anchors(page):
    """Return the anchors that GitHub gives to the headings of a page."""
    headings = re.findall(r"^#+ (.*)", prose(page), re.M)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def relative_links(page):
    """Yield the target file and the anchor of each relative link or image on a page."""
    text = re.sub(r"`[^`\n]*`", "", prose(page))
    for link in re.findall(r'(?:\]\(|src=")([^)":]+)[)"]', text):
        path, _, anchor = link.partition("#")
        yield (page.parent / path).resolve() if path else page, anchor


@pytest.mark.parametrize("page", [*PAGES, ROOT / "CHANGELOG.md"], ids=lambda page: page.name)
def test_relative_links_and_anchors_exist(page):
    for target, anchor in relative_links(page):
        assert target.exists()
        assert not anchor or anchor in anchors(target)


def test_the_readme_links_to_every_page():
    linked = {target for target, _ in relative_links(ROOT / "README.md")}
    assert [page for page in PAGES[1:] if page.resolve() not in linked] == []


def test_the_readmes_diagnostic_is_that_of_its_spec():
    write("bot.yaml", blocks("yaml")[0].replace("question_answering", "fact_checking"))
    assert cli("check", "bot.yaml").stdout.startswith(blocks("text")[0])
