"""What U-SQL's calls expand to is bounded in every direction."""


def test_deep_bodies_that_call_themselves_are_refused(lake):
    depth = 900
    body = "IF @n > 0 THEN " * depth + "@p(@n - 1);" + " END;" * depth
    messages = lake.usql_error(f"DECLARE PROCEDURE @p(@n int) BEGIN {body} END; @p(50);")
    assert "nest too deeply" in messages


def test_long_bodies_that_multiply_are_refused(lake):
    body = "/*" + "x" * 100_000 + "*/ IF @n > 0 THEN @p(@n - 1); @p(@n - 1); END;"
    messages = lake.usql_error(f"DECLARE PROCEDURE @p(@n int) BEGIN {body} END; @p(10);")
    assert "more than 4 MB" in messages
