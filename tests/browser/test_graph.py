"""The job graph, and its links to the script."""

from itertools import combinations

import pytest
from playwright.sync_api import expect

CHOSEN = ".stage[aria-pressed=true]"


def card(page, stage):
    return page.locator(f".stage[data-stage='{stage['id']}']")


def boxes(page, selector):
    return page.locator(selector).evaluate_all("all => all.map(e => e.getBoundingClientRect())")


def overlap(a, b):
    sides = (("left", "right"), ("top", "bottom"))
    return all(a[low] < b[high] and b[low] < a[high] for low, high in sides)


def all_in_sight(page, selector):
    (window,) = boxes(page, ".viewport")
    return all(
        window[low] <= box[low] and box[high] <= window[high]
        for box in boxes(page, selector)
        for low, high in (("left", "right"), ("top", "bottom"))
    )


def figures(page, selector):
    """The value of the figure in each element, and whether it is shown as an estimate."""
    return page.locator(selector).evaluate_all("""all => all.map(e => {
        const data = e.querySelector("data");
        return data && [Number(data.value), data.textContent.startsWith("≈")];
    })""")


def test_cards_stage_list_and_totals_show_the_record(shop, visit):
    page, stages = visit(shop.regions.page), shop.regions.job["stages"]
    for stage in stages:
        stage["bytes"] = stage.get("bytes_written") or stage.get("bytes_read")
        stage["vertices"] = {"value": stage["vertices"], "basis": "known"}
    for key in ("vertices", "rows_in", "rows_out", "bytes", "seconds"):
        recorded = [stage.get(key) for stage in stages]
        wanted = [
            f and [pytest.approx(f["value"], rel=1e-5), f["basis"] == "estimated"] for f in recorded
        ]
        assert figures(page, f".stage .{key}") == wanted
        assert figures(page, f".stages td.{key}") == wanted
    for key in ("rows_read", "rows_written", "partitions_read", "exchanges"):
        expect(page.locator(f".total.{key} dd").first).to_have_text(
            f"{shop.regions.record['totals'][key]:,}"
        )
    expect(page.locator(".edge")).to_have_count(len(shop.regions.job["edges"]))
    expect(page.locator(".edge.exchange")).to_have_count(shop.regions.job["totals"]["exchanges"])


def test_a_scan_has_a_vertex_for_each_partition_that_it_keeps(shop, visit):
    expect(card(visit(shop.year.page), shop.year.stage("scan"))).to_contain_text("13 vertices")
    scan = card(visit(shop.quarter.page), shop.quarter.stage("scan"))
    expect(scan).to_contain_text("3 vertices3 of 13 partitions")
    expect(scan.locator(".cells .hollow")).to_have_count(10)


def test_estimates_and_unknown_figures_do_not_pass_for_measured(shop, visit):
    record = shop.year.record
    stage = record["jobs"][0]["stages"][0]
    stage.update(
        rows_in={"value": 1200, "basis": "measured"}, rows_out={"value": 400, "basis": "estimated"}
    )
    stage.pop("seconds", None)
    page = visit(shop.draw("guess", record))
    expect(card(page, stage).locator(".measures :is(data, .unknown)").nth(1)).to_have_text("≈400")
    expect(card(page, stage).locator(".seconds .unknown")).to_be_visible()
    card(page, stage).click()
    expect(page.locator(".details")).to_contain_text("Rows in1,200measuredRows out≈400estimated")


def test_stages_and_lines_lead_to_each_other(shop, visit):
    page, join = visit(shop.regions.page), shop.regions.stage("join")
    card(page, join).click()
    expect(page.locator(".line.chosen .line-number")).to_have_text(
        [str(n) for n in sorted(join["lines"])]
    )
    expect(page.locator(".details .title")).to_contain_text(join["title"])
    expect(page.locator(".stages [aria-current=true]")).to_contain_text(join["title"])
    page.locator(".line", has_text="/customers.csv").click()
    expect(page.locator(CHOSEN)).to_contain_text("/customers.csv")
    page.locator(".stages tbody tr").last.click()
    expect(page.locator(".line.chosen", has_text="OUTPUT")).to_be_visible()


def test_a_stage_far_down_a_long_script_brings_its_line_into_sight(shop, visit):
    read = "@r = SELECT * FROM Orders;\n" + "// A remark.\n" * 3000
    report = shop.run("long.usql", read + 'OUTPUT @r TO "/all.csv" USING Outputters.Csv();')
    page = visit(report.page)
    assert page.locator(".line").count() < 1000
    card(page, report.job["stages"][-1]).click()
    expect(page.locator(".line.chosen[data-line='3002']")).to_be_in_viewport()


def test_the_keyboard_walks_the_graph(shop, visit):
    page, job = visit(shop.regions.page), shop.regions.job
    page.locator(".viewport").focus()
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    expect(page.locator(CHOSEN)).to_have_attribute("data-stage", "1")
    page.keyboard.press("ArrowDown")
    following = next(edge["to"] for edge in job["edges"] if edge["from"] == 1)
    expect(page.locator(f"{CHOSEN}:focus")).to_have_attribute("data-stage", str(following))
    page.keyboard.press("Escape")
    expect(page.locator(CHOSEN)).to_have_count(0)


def test_fifty_stages_fit_without_overlap_and_zoom_and_pan(shop, visit):
    page, stages = visit(shop.large.page), shop.large.job["stages"]
    assert len(stages) == page.locator(".stage").count() >= 50
    assert all_in_sight(page, ".stage")
    assert not any(overlap(a, b) for a, b in combinations(boxes(page, ".stage"), 2))
    card(page, stages[-1]).click()
    page.get_by_role("button", name="Compact").click()
    expect(page.locator(f"{CHOSEN} .measures")).to_be_visible()
    assert all_in_sight(page, CHOSEN) and not all_in_sight(page, ".stage")
    assert not any(overlap(a, b) for a, b in combinations(boxes(page, ".stage, .edge-label"), 2))

    (before,) = boxes(page, CHOSEN)
    page.mouse.move(before["x"] + 20, before["y"] + 20)
    page.mouse.down()
    page.mouse.move(before["x"] - 60, before["y"] + 50, steps=2)
    page.mouse.up()
    (dragged,) = boxes(page, CHOSEN)
    assert (dragged["x"], dragged["y"]) == pytest.approx(
        (before["x"] - 80, before["y"] + 30), abs=1
    )
    page.get_by_label("Zoom in").click()
    assert boxes(page, CHOSEN)[0]["width"] > before["width"]
    page.get_by_label("Fit the graph").click()
    assert all_in_sight(page, ".stage")


def test_the_stage_list_sorts(shop, visit):
    page = visit(shop.regions.page)
    page.locator(".stages").get_by_role("button", name="Rows out").click()
    rows = [figure[0] for figure in figures(page, ".stages td.rows_out") if figure]
    assert rows == sorted(rows, reverse=True) and rows[0] > rows[-1]
