// How a command went: its name, its totals, its error and the advice.

function masthead(title) {
    const root = document.documentElement;
    const flip = () => {
        const dark = root.dataset.theme
            ? root.dataset.theme === "dark"
            : matchMedia("(prefers-color-scheme: dark)").matches;
        root.dataset.theme = dark ? "light" : "dark";
    };
    return html(
        "header.masthead",
        html("span.brand", icon("lake"), "tarn"),
        html("span", title),
        iconButton("theme", "Light or dark", flip),
    );
}

function outcomePill({ ran, succeeded }) {
    if (succeeded === false) return html("span.pill.failed", icon("cross"), "Failed");
    return ran === false
        ? html("span.pill", "Planned, not run")
        : html("span.pill.good", icon("check"), "Succeeded");
}

const sideBadge = (side) => side && html(`span.side.side-${side}`, side);

function recordHeading(record, side) {
    const about = [
        record.started?.replace("T", " ").replace(/(\.\d+)?Z$/, " UTC"),
        record.jobs.length > 1 && counted(record.jobs.length + (record.jobs_left_out ?? 0), "job"),
        record.threads && counted(record.threads, "thread"),
        record.id,
    ];
    return html(
        "div.heading",
        html("div", sideBadge(side), html("h1", recordName(record)), outcomePill(record)),
        html("p", about.filter(Boolean).join(" · ")),
    );
}

function totalTiles(record) {
    const all = recordMeasures(record);
    const tile = (key, name, format, ...remark) =>
        all[key] &&
        html(
            `div.total.${key}`,
            html("dt", name),
            html("dd", figure(all[key], format)),
            html("dd.remark", remark),
        );
    const count = (key, unit) => all[key] && counted(all[key].value ?? 0, unit);
    const skipped = all.partitions_skipped;
    return html(
        "dl.totals",
        tile("seconds", "Time", formatSeconds, "start to finish"),
        tile(
            "vertices",
            "Vertices",
            formatCount,
            `${formatCount(all.widest.value)} in the widest stage`,
        ),
        tile(
            "rows_read",
            "Rows read",
            formatCount,
            count("files_read", "file"),
            ", ",
            figure(all.bytes_read, formatBytes),
        ),
        all.partitions_read.value + skipped.value > 0 &&
            tile("partitions_read", "Partitions read", formatCount, figure(skipped), " skipped"),
        tile("exchanges", "Exchanges", formatCount, `among ${count("stages", "stage")}`),
        tile(
            "rows_written",
            "Rows written",
            formatCount,
            count("files_written", "file"),
            ", ",
            figure(all.bytes_written, formatBytes),
        ),
        all.rows_rejected?.value > 0 &&
            tile("rows_rejected", "Rows rejected", formatCount, "dropped from the input"),
    );
}

function errorText({ message, hint, number, script, line, column }) {
    const place = [
        number && `Error ${number}`,
        script,
        line && `line ${line}`,
        column && `column ${column}`,
    ].filter(Boolean);
    return html(
        "div.error",
        html("b", message),
        hint && html("p", hint),
        html("small", place.join(" · ")),
    );
}

function adviceText({ message, hint }) {
    return html("div.advice-text", html("b", message), hint && html("p", hint));
}

function errorPanel({ error }, side, show) {
    return (
        error &&
        html(
            "section.failure",
            { role: "alert" },
            sideBadge(side) ?? icon("cross"),
            errorText(error),
            error.line && html("button.toggle", { onclick: show }, "Show in the script"),
        )
    );
}

// What several jobs repeat is said once.
function advicePanel({ jobs }, show) {
    const item = ([{ job, advice }, ...repeats]) => {
        const stage = job.stages[advice.stage - 1];
        const place = [
            jobs.length > 1 && `job ${job.number}`,
            stage && `stage ${stage.id}`,
            advice.line && `line ${advice.line}`,
        ].filter(Boolean);
        return html(
            "li",
            html("span.flag", icon("advice")),
            adviceText(advice),
            repeats.length > 0 && html("span.pill", `${formatCount(repeats.length + 1)} times`),
            place.length > 0 &&
                html(
                    "button.toggle",
                    { onclick: () => show(job, stage) },
                    capitalize(place.join(", ")),
                ),
        );
    };
    const all = jobs.flatMap((job) => job.advice.map((advice) => ({ job, advice })));
    const items = [...Map.groupBy(all, ({ advice }) => advice.message).values()].map(item);
    return (
        items.length > 0 &&
        panel(
            "advice",
            "Advice",
            html("span.aside", counted(items.length, "point")),
            html("ul", items),
        )
    );
}
