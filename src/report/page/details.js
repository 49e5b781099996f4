// Everything that the record says of the chosen stage, or of the job while none is chosen.

function facts(pairs) {
    return html(
        "dl.facts",
        pairs
            .filter(Boolean)
            .map(([name, ...value]) => html("div", html("dt", name), html("dd", value))),
    );
}

function detailList(title, items) {
    return items.length > 0 && [html("h3", title), html("ul.items", items)];
}

function stageFacts(stage) {
    const measured = (name, key, format) =>
        stage[key] && [
            name,
            figure(stage[key], format),
            html("small", stage[key].basis === "known" ? "exact" : stage[key].basis),
        ];
    const kept = (key) =>
        stage[key] && [
            capitalize(key),
            figure(stage[key].kept),
            html("small", `of ${formatCount(stage[key].kept + stage[key].skipped)} kept`),
        ];
    return facts([
        [
            "Vertices",
            figure(stage.vertices),
            stage.vertex_unit &&
                stage.vertex_unit !== "whole" &&
                html("small", `one per ${stage.vertex_unit}`),
        ],
        stage.spark && [
            "Vertices that ran",
            figure(stage.spark.vertices),
            html("small", `in wave ${stage.spark.wave}`),
        ],
        stage.spark?.seconds != null && [
            "Time in its wave",
            figure(stage.spark.seconds, formatSeconds),
            html("small", "measured"),
        ],
        stage.spark && [
            "Bytes shuffled in",
            figure(stage.spark.shuffle_bytes, formatBytes),
            html("small", "measured"),
        ],
        measured("Rows in", "rows_in"),
        measured("Rows out", "rows_out"),
        measured("Rows rejected", "rows_rejected"),
        measured("Time on threads", "seconds", formatSeconds),
        measured("Size of files read", "bytes_read", formatBytes),
        measured("Bytes written", "bytes_written", formatBytes),
        measured("Files written", "files_written"),
        kept("partitions"),
        kept("buckets"),
        kept("files"),
    ]);
}

function stageLink(stage, choose) {
    return html("button.link", { onclick: () => choose(stage) }, stageNumber(stage), stage.title);
}

function waveNote(wave, stage) {
    const others = wave.stages.filter((id) => id !== stage.id);
    const company = others.length
        ? ` with ${noun(others.length, "stage")} ${others.join(", ")}`
        : "";
    const place = wave.on === "coordinator" ? "in the coordinator" : "on Spark";
    return html("p.note", `It ran ${place}${company}${wave.reason ? `, for ${wave.reason}` : ""}.`);
}

// Stages that ran fused share one elapsed time.
function passNote(job, stage) {
    const wave = job.waves?.find(({ id }) => id === stage.spark?.wave);
    if (wave) return waveNote(wave, stage);
    const query = job.queries?.find(({ id }) => id === stage.query);
    if (!query) return null;
    const others = job.stages.filter((other) => other !== stage && other.query === query.id);
    const company = `with ${noun(others.length, "stage")} ${others.map(({ id }) => id).join(", ")}`;
    return html(
        "p.note",
        `It ran ${others.length ? company : "alone"}, in one pass of ${formatSeconds(query.seconds)}.`,
    );
}

function stageDetails(job, stage, choose) {
    const edgeItem = (edge, other) =>
        html(
            "li",
            stageLink(other, choose),
            edgeRows(edge),
            html(
                "p",
                html(edge.exchange ? "b.moved" : "b", edgeTitle(edge)),
                edge.reason && `: ${edge.reason}`,
            ),
        );
    return [
        html("p.title", stageNumber(stage), html("b", stage.title)),
        stage.error && errorText(stage.error),
        stageFacts(stage),
        detailList(
            "Advice",
            stage.advice.map((advice) => html("li", adviceText(advice))),
        ),
        detailList(
            "Operators",
            stage.operators.map(({ text, line }) =>
                html("li", html("span", text), line && html("small", `line ${line}`)),
            ),
        ),
        detailList(
            "Takes rows from",
            stage.entering.map((edge) => edgeItem(edge, edge.source)),
        ),
        detailList(
            "Gives rows to",
            stage.leaving.map((edge) => edgeItem(edge, edge.target)),
        ),
        passNote(job, stage),
    ];
}

function jobDetails(job, choose) {
    const place = ({ kind, name, files }) =>
        html("li", html("span", name), html("small", files > 1 ? counted(files, "file") : kind));
    const exchange = (edge) =>
        html(
            "li",
            html(
                "button.link.moved",
                { onclick: () => choose(edge.target) },
                icon("exchange"),
                edgeTitle(edge),
            ),
            edgeRows(edge),
            edge.reason && html("p", capitalize(edge.reason)),
        );
    return [
        html("p.title", html("b", job.title)),
        job.error && errorText(job.error),
        job.error &&
            job.stages.length > 0 &&
            html("p.note", "The job changed nothing. Its graph shows how far it came."),
        job.runs > 1 &&
            html(
                "p.note",
                `It ran ${formatCount(job.runs)} times. Its time and totals are sums; the graph is of one run.`,
            ),
        detailList("Reads", (job.reads ?? []).map(place)),
        detailList("Exchanges", job.edges.filter((edge) => edge.exchange).map(exchange)),
        detailList("Writes", (job.writes ?? []).map(place)),
        job.stages.length > 0 &&
            html("p.note", "Choose a stage, or a numbered line of the script, for its figures."),
    ];
}

class DetailsView {
    constructor(choose) {
        this.choose = choose;
        this.body = html("div.body", { tabindex: 0, role: "group", "aria-label": "Details" });
        this.back = html("button.toggle", { onclick: () => choose() }, "Whole job");
        this.element = panel("details", "Details", this.back, this.body);
    }

    show(job, stage) {
        const hadFocus = this.element.contains(document.activeElement);
        setChildren(
            this.body,
            stage ? stageDetails(job, stage, this.choose) : job && jobDetails(job, this.choose),
        );
        this.body.scrollTop = 0;
        this.element.hidden = !job;
        this.back.hidden = !stage;
        if (hadFocus) this.body.focus({ preventScroll: true });
    }
}
