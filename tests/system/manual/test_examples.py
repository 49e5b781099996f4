"""Runs each page's examples in order, in a folder of its own.

A page's prelude, if it has one, sets the scene in the same way. If it saves `before.sql` or
`before.usql`, that text goes before each of the page's scripts.
"""

import re
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[3]
PAGES = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", *sorted((ROOT / "docs").rglob("*.md"))]
BLOCK = re.compile(r"^```(\w*) ?(.*)\n((?s:.*?))^```$", re.MULTILINE)
# Grammar, output, and commands that install or need a server.
NOT_RUN = {"text", "sh", "json", "yaml", "python", "java", "js", "c"}


def name_of(page):
    return page.relative_to(ROOT).as_posix().removeprefix("docs/").replace("/", "-")


def run_command(lake, command):
    return subprocess.run(
        ["bash", "-c", command],
        cwd=lake.path,
        env={**lake.environment, "PATH": f"{lake.tarn.parent}:{lake.environment['PATH']}"},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    ).stdout


def check_session(lake, session):
    """Each command prints what follows it. `...` stands for anything, and blanks for any blanks."""
    for step in re.split(r"^\$ ", session, flags=re.MULTILINE)[1:]:
        command, _, shown = step.partition("\n")
        printed = run_command(lake, command)
        pattern = ".*".join(map(re.escape, re.split(r" ?\.\.\. ?", " ".join(shown.split()))))
        assert re.fullmatch(pattern, " ".join(printed.split())), f"$ {command}\n{printed}"


def run_block(lake, language, mark, text):
    if mark.startswith("file="):
        lake.write(mark.removeprefix("file="), text)
    elif language == "console":
        check_session(lake, text)
    elif language in ("sql", "usql"):
        script = lake.folder / f"example.{language}"
        before = lake.file(f"before.{language}")
        script.write_text((before.read_text() if before.exists() else "") + text)
        lake.run(*(["check", "--syntax"] if mark == "needs-server" else ["run"]), script)
    else:
        assert language in NOT_RUN, f"a block must say what it is:\n{text}"


@pytest.mark.parametrize("page", PAGES, ids=name_of)
def test_examples(lake, page):
    for source in [*Path(__file__).with_name("preludes").glob(name_of(page)), page]:
        for block in BLOCK.finditer(source.read_text()):
            run_block(lake, *block.groups())


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_links_lead_somewhere():
    broken = []
    for page in PAGES:
        for path, anchor in re.findall(
            r"\]\(([\w./-]*)#?([\w-]*)\)", BLOCK.sub("", page.read_text())
        ):
            target = page.parent / path if path else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append((name_of(page), path, anchor))
    assert not broken
