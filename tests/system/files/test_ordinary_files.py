"""Clean files that resemble unfit ones get no warning and no refusal."""

import csv
import io

import pytest

FILES = {
    "lists": "id,tags\n1,a;b;c\n2,d;e;f\n3,g;h;i\n",
    "short lists": "id,tags\n1,a;b\n2,d;e\n3,g;h\n",
    "piped lists": "id,genres\n1,a|b|c\n2,d|e|f\n",
    "months": "Product,2024-01,2024-02\nTea,1,2\nJam,3,4\n",
    "years": "Region,2023,2024\nNorth,1.5,2\nSouth,3,4\n",
    "ages": "Town,18-25,26-40\nLeeds,10,20\nHull,30,40\n",
    "one column": "name\nAnn Hart\nBo Li\n",
    "one row": "a,b\n1,2\n",
    "only text": "first,last\nAnn,Hart\nBo,Li\n",
    "quoted commas": 'name\n"Hart, Ann"\n"Li, Bo"\n',
    "sentences": 'id,note\n1,"yes; no, maybe"\n2,"a\nb; c"\n',
    "sparse start": "id,a,b,c\n1,,,\n2,x,y,z\n3,p,q,r\n",
    "titles": "film,year\nHeat,1995\nTotal Recall,1990\n",
    "addresses": "street,town\n12 High St,Leeds\n5 Low Rd,Hull\n",
    "mixed codes": "code,owner\nADMIN,root\nU123,ann1\nU456,bo2\n",
    "times": "at,value\n2024-01-02 03:04:05,-1.5\n2024-01-03 03:04:05,2\n",
}


@pytest.mark.parametrize("name", FILES)
def test_no_doubt(lake, name):
    names, *rows = csv.reader(io.StringIO(FILES[name]))
    lake.write("/in.csv", FILES[name])
    columns = ", ".join(f"[{name}] nvarchar(40)" for name in names)
    rowset = "OPENROWSET(BULK '/in.csv', FORMAT = 'CSV', {})"
    declared = f"{rowset.format('FIRSTROW = 2')} WITH ({columns}) AS r"
    done = lake.run(
        "sql",
        f"""SELECT * INTO inferred FROM {rowset.format("HEADER_ROW = TRUE")} AS r;
        LOAD INTO loaded FROM NEW FILES (SELECT * FROM {declared});
        SELECT (SELECT COUNT(*) FROM inferred) + (SELECT COUNT(*) FROM loaded) AS n""",
    )
    assert "warning" not in done.stderr
    assert done.stdout.split()[-1] == str(2 * len(rows))
    printed = lake.run("infer", "/in.csv")
    assert "warning" not in printed.stderr
    assert printed.stdout.count("\n    [") == len(names)
