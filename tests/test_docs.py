"""The manual's examples run as they stand, and its links lead somewhere."""

import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGES = [*sorted(ROOT.glob("README*.md")), *sorted(ROOT.glob("docs/*.md"))]
BLOCK = re.compile(r"^```python\n(.*?)^```", re.MULTILINE | re.DOTALL)
LINK = re.compile(r"\]\((?!\w+:)([^)#\s]+)")


@pytest.mark.parametrize(
    "page", [page for page in PAGES if BLOCK.search(page.read_text("utf-8"))], ids=lambda page: page.name
)
def test_python_blocks_run_in_order_in_an_empty_folder(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    text, names = page.read_text("utf-8"), {"__name__": "__main__"}
    for block in BLOCK.finditer(text):
        lines_before = "\n" * text.count("\n", 0, block.start(1))  # a traceback then points into the page
        exec(compile(lines_before + block[1], str(page), "exec"), names)


def test_links_lead_to_files():
    links = [(page, link) for page in PAGES for link in LINK.findall(page.read_text("utf-8"))]
    assert links
    assert [f"{page.name}: {link}" for page, link in links if not (page.parent / link).exists()] == []


def test_the_command_reference_names_every_command_and_option():
    from typer.main import get_command

    from weighin.cli.app import application

    text = (ROOT / "docs/commands.md").read_text("utf-8")
    commands = get_command(application()).commands
    names = {f"weighin {name}" for name in commands}
    names |= {flag for one in commands.values() for p in one.params for flag in p.opts if flag[0] == "-"}
    assert {name for name in names if not re.search(rf"{name}(?![\w-])", text)} == set()
