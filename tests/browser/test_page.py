"""Tables, advice, many jobs, failure, comparison, and text that looks like markup."""

import re
from collections import Counter

from playwright.sync_api import expect

from shop import BY_REGION, ORDERS

MARKUP = "<img src=x onerror=alert(1)>"


def test_a_table_shows_its_skew_and_advice_leads_to_its_stage(shop, visit):
    page = visit(shop.quarter.page)
    buckets = shop.quarter.job["tables"][0]["buckets"]
    expect(page.locator(".buckets .bar")).to_have_count(8)
    expect(page.locator(".buckets .bar.skewed")).to_have_count(1)
    expect(page.locator(".buckets .readout data")).to_have_text(f"{max(buckets):,}")
    expect(page.locator(".partitions .bar.skipped")).to_have_count(10)
    page.locator(".partitions .plot").hover(position={"x": 50, "y": 60})
    rows = Counter(month for _, month, _ in ORDERS)
    expect(page.locator(".partitions .readout")).to_contain_text(f"m01{rows['m01']} rows")
    page.locator(".partitions .plot").press("ArrowRight")
    expect(page.locator(".partitions .readout")).to_contain_text(f"m02{rows['m02']} rows")

    page = visit(shop.year.page)
    page.locator(".advice li", has_text="skew").get_by_role("button").click()
    expect(page.locator(".stage[aria-pressed=true]")).to_contain_text("Orders")


def test_one_large_partition_among_two_thousand_stands_out(shop, visit):
    record = shop.year.record
    partitions = [{"name": f"day {n}", "rows": 9000 if n == 1234 else 100} for n in range(2000)]
    record["jobs"][0]["tables"][0]["partitions"] = partitions
    chart = visit(shop.draw("days", record)).locator(".partitions")
    expect(chart).to_contain_text("2,000 partitions")
    expect(chart.locator(".readout")).to_contain_text("Largest partition day 1234")
    peak = chart.locator(".bar.skewed").bounding_box()
    assert peak["width"] >= 2 and peak["height"] > 100
    chart.get_by_text("By size").click()
    expect(chart.locator(".bar").first).to_have_class(re.compile("skewed"))


def test_a_script_of_many_statements_opens_at_its_failure(shop, visit):
    page, record = visit(shop.nightly.page), shop.nightly.record
    expect(page.locator(".heading")).to_contain_text("Failed")
    expect(page.locator(".failure")).to_contain_text(record["error"]["message"])
    expect(page.locator(".failure")).to_contain_text("Error 208")
    expect(page.locator(".line.failed code")).to_have_text("SELECT sku FROM Stocks;")
    expect(page.locator(".jobs tbody tr")).to_have_count(len(record["jobs"]))
    page.locator(".jobs tr", has_text="line 4").click()
    expect(page.locator(".stage").first).to_contain_text("Orders")
    page.locator(".line", has_text="UPDATE").click()
    expect(page.locator(".jobs [aria-current=true]")).to_contain_text("line 5")
    expect(page.locator(".stage").last).to_contain_text("Stock")


def test_a_bad_row_marks_the_stage_that_met_it(shop, visit):
    script = """@r = EXTRACT id int, region int FROM "/customers.csv" USING Extractors.Csv();
    OUTPUT @r TO "/copy.csv" USING Outputters.Csv();"""
    report = shop.run("bad-row.usql", script, status=1)
    page = visit(report.page)
    page.locator(".stage.failed", has_text="/customers.csv").click()
    expect(page.locator(".details .error")).to_contain_text(report.record["error"]["message"])


def test_a_plan_has_a_graph_and_no_times(shop, visit):
    plan = shop.lake.folder / "plan.html"
    shop.lake.run("explain", shop.lake.script(BY_REGION), "--report", plan)
    page = visit(plan)
    expect(page.locator(".heading")).to_contain_text("Planned, not run")
    exchanges = shop.regions.record["totals"]["exchanges"]
    expect(page.locator(".total.exchanges data")).to_have_text(str(exchanges))
    expect(page.locator(".seconds data")).to_have_count(0)


def test_a_script_that_does_not_parse_has_a_report(shop, visit):
    page = visit(shop.run("broken.usql", "// Fine.\n@r = SELECT FROM;\n", status=1).page)
    expect(page.locator(".line.failed")).to_have_attribute("data-line", "2")
    expect(page.locator(".stage")).to_have_count(0)


def test_two_jobs_show_their_differences(shop, visit):
    page = visit(shop.draw("pruned", shop.year.record, shop.quarter.record))
    read = sum(month <= "m03" for _, month, _ in ORDERS)
    expect(page.locator(".findings")).to_contain_text(f"B read fewer rows: {read:,} against 6,000.")
    expect(page.locator(".compared .widest data")).to_have_text(["13", "3"])
    expect(page.locator(".compared .partitions_read .change")).to_have_text("−10")
    expect(page.locator(".side-B .line.own")).to_contain_text("WHERE month IN")
    page.locator(".side-A .stage").last.click()
    expect(page.locator(".side-B .stage[aria-pressed=true]")).to_contain_text("/totals.csv")


def test_a_stage_that_only_one_job_has_is_tagged(shop, visit):
    page = visit(shop.draw("shapes", shop.year.record, shop.regions.record))
    expect(page.locator(".side-B .stage", has_text="/customers.csv")).to_contain_text("Only in B")
    expect(page.locator(".side-A .tag")).to_have_count(0)


def test_names_and_scripts_that_look_like_markup_stay_text(shop, visit):
    shop.lake.write(f"/{MARKUP}.csv", "1,</script><b>\n")
    script = f"""// </script><script>alert(2)</script> <!-- <script> {{{{script}}}}
CREATE TABLE [{MARKUP}] ([<svg onload=alert(3)>] int, [<u>] string,
    INDEX i CLUSTERED ([<svg onload=alert(3)>]) PARTITIONED BY ([<u>])
    DISTRIBUTED BY HASH ([<svg onload=alert(3)>]) INTO 2);
ALTER TABLE [{MARKUP}] ADD PARTITION ("</script><b>");
@r = EXTRACT a int, b string FROM "/{MARKUP}.csv" USING Extractors.Csv();
INSERT INTO [{MARKUP}] ON INTEGRITY VIOLATION IGNORE SELECT * FROM @r;"""
    report = shop.run(f"{MARKUP}.usql", script)
    for path in (report.page, shop.draw("markup", report.record, report.record)):
        page = visit(path)
        page.locator(".stage").last.click()
        for part in ("h1", ".stage", ".details", ".panel.stages", ".table h2"):
            expect(page.locator(part).first).to_contain_text(MARKUP)
        expect(page.locator(".table .facts").first).to_contain_text("<svg onload=alert(3)>")
        expect(page.locator(".partitions .readout").first).to_contain_text("</script><b>")
        assert page.locator(".code").first.locator("code").all_text_contents() == script.split("\n")
        expect(page.locator("img, u, [onload], [onerror]")).to_have_count(0)
        expect(page.locator("script")).to_have_count(2)


def test_the_policy_allows_only_the_pages_own_script_and_style(shop, visit):
    policy = visit(shop.year.page).locator("meta[http-equiv]").get_attribute("content")
    sources = {source for rule in policy.split(";") for source in rule.split()[1:]}
    assert policy.startswith("default-src 'none';")
    assert {source for source in sources if "sha256" not in source} == {"'none'", "'script'"}


def test_a_narrow_dark_window(shop, visit):
    for path in (shop.nightly.page, shop.draw("narrow", shop.year.record, shop.regions.record)):
        page = visit(path, width=380, scheme="dark")
        assert page.locator("html").evaluate("e => e.scrollWidth") == 380
    expect(page.locator("body")).to_have_css("background-color", "rgb(13, 18, 23)")
    page.get_by_label("Light or dark").click()
    expect(page.locator("body")).to_have_css("background-color", "rgb(244, 246, 248)")
