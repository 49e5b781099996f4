// The tables that a job read or wrote, and how their rows lie.

function tablePanel(table, side) {
    const skipped = new Set(table.skipped_buckets);
    const buckets = (table.buckets ?? []).map((rows, index) => ({
        name: `${index}`,
        rows,
        skipped: skipped.has(index),
    }));
    const partitions = (table.partitions ?? []).map((partition) => ({ rows: 0, ...partition }));
    const charts = Object.entries({ partition: partitions, bucket: buckets })
        .filter(([, slices]) => slices.length)
        .map(([unit, slices]) => new SliceChart(unit, slices).element);
    const note = (count, text) => count > 0 && html("p.note", text);
    return panel(
        "table",
        [sideBadge(side) ?? icon("table"), table.name],
        html(
            "span.pill",
            table.of === "written" ? "Rows that the job wrote" : "As the job found it",
        ),
        facts([
            ["Rows", figure(table.rows)],
            ["Size", figure(table.bytes, formatBytes)],
            ["Files", figure(table.files)],
            table.partitioning && ["Partitioned by", table.partitioning],
            table.distribution && ["Distributed by", table.distribution],
        ]),
        charts.length > 0 && html("div.charts", charts),
        note(
            table.partitions_left_out,
            `The record leaves out ${counted(table.partitions_left_out, "more partition")}.`,
        ),
        note(
            buckets.length && table.untagged_files,
            `The buckets leave out ${counted(table.untagged_files, "file")} whose rows may be in any of them.`,
        ),
    );
}
