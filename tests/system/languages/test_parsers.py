"""No script, however deep, long or broken, gets past the parsers as anything but a diagnostic."""

import random
import re
import subprocess
from pathlib import Path

import pytest

DEEP = 20_000
CASES = Path(__file__).parents[2] / "cases"
TOO_DEEP = {
    "parentheses.usql": "DECLARE @n = " + "(" * DEEP + "1" + ")" * DEEP + ";",
    "sum.usql": "DECLARE @n = 1" + " + 1" * DEEP + ";",
    "signs.usql": "DECLARE @n = " + "!" * DEEP + "true;",
    "members.usql": 'DECLARE @s = "a"' + ".Trim()" * DEEP + ";",
    "conditionals.usql": "DECLARE @n = " + "true ? 1 : " * DEEP + "0;",
    "strings.usql": "DECLARE @s = " + '$"{' * DEEP + "1" + '}"' * DEEP + ";",
    "queries.usql": "@r = " + "SELECT * FROM (" * DEEP + "VALUES (1)" + ") AS T(a)" * DEEP + ";",
    "branches.usql": "IF true THEN " * DEEP + "END;" * DEEP,
    "lambdas.usql": "DECLARE @f = " + "x => " * DEEP + "1;",
    "bodies.usql": "DECLARE @f = x => " + "{" * DEEP + "}" * DEEP + ";",
    "types.usql": "DECLARE @a " + "SQL.ARRAY<" * DEEP + "int" + ">" * DEEP + " = null;",
    "arrays.usql": "DECLARE @a int" + "[]" * DEEP + " = null;",
    "initializers.usql": "DECLARE @a = new A " + "{" * DEEP + "}" * DEEP + ";",
    "ranges.usql": "DECLARE @a = " + "from x in " * DEEP + "y" + " select x" * DEEP + ";",
    "filters.usql": "DECLARE @a = from x in y " + "where x " * DEEP + "select x;",
    "pivots.usql": "@r = SELECT * FROM @t" + " UNPIVOT (a FOR b IN (c)) AS p" * 2000 + ";",
    "procedures.usql": "CREATE PROCEDURE p() AS BEGIN " * DEEP + "END;" * DEEP,
    "joins.sql": "SELECT 1 FROM " + "(" * DEEP + "a CROSS JOIN b" + ")" * DEEP,
    "calls.sql": "SELECT " + "ABS(" * DEEP + "1" + ")" * DEEP,
    "tables.sql": "WITH c AS (" * DEEP + "SELECT 1" + ") SELECT 1" * DEEP,
    "blocks.sql": "BEGIN " * DEEP + "PRINT 1" + " END" * DEEP,
    "branches.sql": "IF 1 = 1 " * DEEP + "PRINT 1",
    "subqueries.sql": "SELECT " + "(SELECT " * 100 + "1" + (" + 1" * 100 + ")") * 100,
    "windows.sql": "SELECT " + "MAX(1) OVER (ORDER BY " * 100 + "1" + (" + 1" * 100 + ")") * 100,
    "pivots.sql": "SELECT 1 FROM t" + " PIVOT (MAX(a) FOR b IN (c)) p" * 2000,
    "groups.sql": "SELECT 1 GROUP BY " + "GROUPING SETS (" * DEEP + "a" + ")" * DEEP,
    "options.sql": "COPY INTO t FROM 'a' WITH " + "(a " * DEEP + ")" * DEEP,
}


@pytest.mark.parametrize("name", TOO_DEEP)
def test_deep_nesting_is_refused(lake, name):
    script = lake.write(name, TOO_DEEP[name])
    assert "nested" in lake.run("run", script, status=1).stderr


def test_chains_are_not_nesting(lake):
    conditions = " OR ".join(f"a == {i}" for i in range(DEEP))
    unions = " UNION ALL ".join(["SELECT a FROM @t"] * DEEP)
    # A branch that is not taken is only parsed.
    lake.usql(f"IF false THEN @r = SELECT a FROM @t WHERE {conditions}; @r = {unions}; END;")


def test_long_batches_are_not_nesting(lake):
    declarations = "".join(f"DECLARE @v{i} int = {i};\n" for i in range(5000))
    branches = " ELSE ".join(f"IF @V{i} = 0 PRINT 'a'\n" for i in range(5000))
    lake.run("check", "--syntax", lake.write("long.sql", declarations + branches))


CREDENTIAL = "CREATE DATABASE SCOPED CREDENTIAL c WITH IDENTITY = "
SECRETS = [
    CREDENTIAL + "'me', SECRET = 'hush42' ?",
    CREDENTIAL + "'me', SECRET =\n N'hush42' ?",
    CREDENTIAL + "'me', SECRET = hush42",
    CREDENTIAL + "'me', SECRET hush42",
    CREDENTIAL + "'me', SECRET = \"hush42\"",
    CREDENTIAL + "'me', SECRET = \u2018hush42\u2019",
    CREDENTIAL + "'me', SECRET = 'a'hush42'",
    CREDENTIAL + "'me', SECRET = 'hush42",
    CREDENTIAL + "'me, SECRET = 'hush42'",
    "CREATE CREDENTAL c WITH IDENTITY = 'me', secret = /* key */ 'hush42'",
    "CREATE MASTER KEY ENCRYPTION BY PASSWORD = 'hush42' ?",
    "ALTER LOGIN l WITH PASSWORD = 'hush42' OLD_PASSWORD = 'hush42' ?",
    "COPY INTO t FROM 'a' WITH (CREDENTIAL = (IDENTITY = 'key', SECRET = 'hush42')) ?",
    "COPY INTO t FROM 'https://a/b?sv=1&sig=hush42' ?",
    "CREATE EXTERNAL DATA SOURCE s WITH (LOCATION = 'oracle://me:hush42@host') ?",
    "CREATE EXTERNAL DATA SOURCE s WITH (CONNECTION_OPTIONS = 'PWD=hush42') ?",
    "EXEC ('CREATE LOGIN l WITH PASSWORD = ''hush42''') ?",
    "DECLARE @the_secret varchar(50) = 'hush42' ?",
    "SELECT ? -- SECRET = 'hush42'",
    ":setvar AdminPassword hush42 hush42",
]


@pytest.mark.parametrize("script", SECRETS)
def test_a_syntax_error_shows_no_secret(lake, script):
    messages = lake.run("check", "--syntax", lake.write("s.sql", script), status=1).stderr
    assert "***" in messages
    assert "hush" not in messages


@pytest.mark.parametrize(("dialect", "suffix"), [("usql", "usql"), ("tsql", "sql")])
def test_damaged_scripts_get_diagnostics(lake, dialect, suffix):
    section = re.compile(rf"^--- {dialect}\n(.*?)(?=^--- |\Z)", re.MULTILINE | re.DOTALL)
    scripts = [
        re.findall(r"\w+|\s+|.", script)
        for case in sorted([*CASES.glob("syntax/*.case"), *CASES.glob("tsql/queries/*.case")])
        for script in section.findall(case.read_text(encoding="utf-8"))
    ]
    chance = random.Random(1)
    for _ in range(100):
        tokens = list(chance.choice(scripts))
        place = chance.randrange(len(tokens))
        end = chance.choice([place, place + 1, place + 3, len(tokens)])
        tokens[place:end] = [chance.choice(chance.choice(scripts))]
        path = lake.write(f"damaged.{suffix}", "".join(tokens))
        done = subprocess.run([lake.tarn, "run", path], env=lake.environment, capture_output=True)
        assert done.returncode in (0, 1, 3), "".join(tokens)
