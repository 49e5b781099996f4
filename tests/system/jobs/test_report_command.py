"""What `tarn report` accepts, and where it writes. tests/browser looks at the page."""

import json

import pytest

EMPTY = {"format": 1, "totals": {}, "jobs": []}
LOOP = {"stages": [{"id": 1}], "edges": [{"from": 1, "to": 1}]}


@pytest.fixture
def folder(lake, monkeypatch):
    monkeypatch.chdir(lake.folder)
    return lake.folder


def test_the_page_is_named_after_its_records(lake, folder):
    lake.run("sql", "SELECT 1 AS one", "--stats", lake.path / "old.json")
    lake.run("sql", "SELECT 2 AS two", "--stats", "new.json")
    assert lake.run("report", "new.json").stderr == "Wrote new.html\n"
    lake.run("report", lake.path / "old.json", "new.json")
    page = (folder / "old-vs-new.html").read_text()
    assert page.index("SELECT 1 AS one") < page.index("SELECT 2 AS two")


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("", "not valid JSON at line 1"),
        ('{\n"format": 1,\n"jobs": [', "not valid JSON at line 3"),
        ("[1, 2]", "no list of jobs"),
        (json.dumps({"totals": {}, "jobs": []}), "older tarn"),
        (json.dumps({**EMPTY, "format": 2}), "newer tarn"),
        (json.dumps({**EMPTY, "jobs": [LOOP]}), "do not form a graph"),
    ],
)
def test_a_file_that_is_no_record_is_refused(lake, folder, text, reason):
    (folder / "a.json").write_text(text)
    message = lake.run("report", "a.json", status=2).stderr
    assert "cannot read a.json as a job record" in message and reason in message
    assert not (folder / "a.html").exists()


def test_paths_that_cannot_serve_are_named(lake, folder):
    (folder / "a.json").write_text(json.dumps(EMPTY))
    assert "cannot open b.json" in lake.run("report", "a.json", "b.json", status=2).stderr
    assert "Is a directory" in lake.run("report", "lake", status=2).stderr
    assert "no/a.html" in lake.run("report", "a.json", "--report", "no/a.html", status=2).stderr
    assert (
        "over its record" in lake.run("report", "a.json", "--report", "./a.json", status=2).stderr
    )
    assert json.loads((folder / "a.json").read_text()) == EMPTY
