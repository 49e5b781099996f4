"""Long chains of rowsets run. Each of these shapes makes one of DuckDB's optimizers run away."""

import pytest

START = '@r = EXTRACT a int FROM "/in.csv" USING Extractors.Csv();\n'
END = 'OUTPUT (SELECT * FROM @r WHERE a > 1) TO "/out.csv" USING Outputters.Csv();'
LINKS = {
    "shared": "@r = SELECT * FROM @r WHERE a > 1 UNION ALL SELECT * FROM @r WHERE a <= 1;\n",
    "joined": "@r = SELECT a FROM @r JOIN (VALUES (1), (2)) AS T(k) ON a == k;\n",
    "repeated": "@r = SELECT (a > 0 ? a : -a) AS a FROM @r;\n",
}


@pytest.mark.parametrize("shape", LINKS)
def test_a_long_chain_runs(lake, shape):
    lake.write("/in.csv", "1\n2\n")
    lake.usql(START + LINKS[shape] * 200 + END)
    assert lake.file("/out.csv").read_bytes() == b"2\r\n"


def test_a_chain_past_the_limit_is_refused(lake):
    lake.write("/in.csv", "1\n")
    assert "2000 steps" in lake.usql_error(START + LINKS["repeated"] * 2001 + END)
