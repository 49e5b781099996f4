// A stage and an edge's label, as the graph shows them.

const MOST_CELLS = 26;

function placed(element, { x, y, width, height }) {
    const pixels = { left: x - width / 2, top: y - height / 2, width, height };
    for (const side in pixels) element.style[side] = `${Math.round(pixels[side])}px`;
    return element;
}

const stageNumber = (stage) => html(`span.number.${stage.role}`, stage.id);

// A cell for each vertex, and a hollow one for each partition that needed none.
function vertexCells(stage) {
    const vertices = stage.vertices ?? 0;
    const all =
        vertices + (stage.vertex_unit === "partition" ? (stage.partitions?.skipped ?? 0) : 0);
    const cells = Math.min(all, MOST_CELLS);
    return html(
        "span.cells",
        Array.from({ length: cells }, (_, index) =>
            html((index * all) / cells < vertices ? "i" : "i.hollow"),
        ),
    );
}

function stageCard(stage, slowest) {
    const measure = ({ key, name, format, of }) =>
        html(`span.${key}`, html("small", name), figure(of(stage), format ?? formatShort));
    const share = slowest && stage.seconds ? stage.seconds.value / slowest : 0;
    return html(
        `button.stage.${stage.error ? "failed" : stage.role}`,
        {
            "data-stage": stage.id,
            "aria-pressed": "false",
            title: stage.title,
            tabindex: stage.id === 1 ? 0 : -1,
            style: { "--share": share },
        },
        html(
            "span.head",
            html("span.tile", icon(stage.error ? "cross" : stage.iconName)),
            html(
                "span.names",
                html("b", stageHeading(stage)),
                html("span.subject", stageSubject(stage)),
            ),
            stage.advice.length > 0 &&
                html("span.flag", { title: stage.advice[0].message }, icon("advice")),
            stageNumber(stage),
        ),
        html(
            "span.vertices",
            html("b", figure(stage.vertices), ` ${noun(stage.vertices, "vertex", "vertices")}`),
            vertexCells(stage),
            html("span.skipping", describeSkipping(stage)),
        ),
        html("span.measures", STAGE_MEASURES.slice(1).map(measure)),
    );
}

function edgeRows({ rows }, format) {
    return rows && html("span.rows", figure(rows, format), ` ${noun(rows.value, "row")}`);
}

function edgeLabel(edge) {
    return html(
        `div.edge-label${edge.exchange ? ".exchange" : ""}${edge.kind === "local" ? ".local" : ""}`,
        { title: `${edgeTitle(edge)}${edge.reason ? `: ${edge.reason}` : ""}` },
        edge.kind !== "local" && html("b", edge.exchange && icon("exchange"), edgeTitle(edge)),
        edgeRows(edge, formatShort),
    );
}
