// What the page asks of a job record. docs/jobs.md defines its keys.

// Each kind of operator: its icon, and the part of the job that gives it its colour.
const KINDS = {
    scan: ["table", "read"],
    extract: ["file", "read"],
    remote: ["table", "read"],
    values: ["table", "read"],
    join: ["join", "work"],
    intersect: ["join", "work"],
    except: ["join", "work"],
    union: ["union", "work"],
    group: ["group", "work"],
    window: ["group", "work"],
    sort: ["sort", "work"],
    insert: ["write", "write"],
    change: ["write", "write"],
    output: ["write", "write"],
    result: ["write", "write"],
};

// The columns of every table of stages. `of` gives a figure: {value, basis}.
const STAGE_MEASURES = [
    {
        key: "vertices",
        name: "Vertices",
        of: (stage) => stage.vertices != null && { value: stage.vertices, basis: "known" },
    },
    { key: "rows_in", name: "Rows in", of: (stage) => stage.rows_in },
    { key: "rows_out", name: "Rows out", of: (stage) => stage.rows_out },
    {
        key: "bytes",
        name: "Bytes",
        format: formatBytes,
        of: (stage) => stage.bytes_written ?? stage.bytes_read,
    },
    { key: "seconds", name: "Time", format: formatSeconds, of: (stage) => stage.seconds },
];

// Fills in absent lists, and turns ids into references.
function prepareRecord(record) {
    record.scripts ??= [];
    record.jobs.forEach((job, index) => {
        Object.assign(job, { number: index + 1, source: record.scripts[job.script_index] });
        job.advice ??= [];
        job.tables ??= [];
        for (const stage of job.stages) {
            const [iconName, role] = Object.hasOwn(KINDS, stage.kind)
                ? KINDS[stage.kind]
                : ["compute", "work"];
            Object.assign(stage, { iconName, role, entering: [], leaving: [], advice: [] });
            stage.operators ??= [];
            stage.lines ??= [];
        }
        for (const edge of job.edges) {
            Object.assign(edge, {
                source: job.stages[edge.from - 1],
                target: job.stages[edge.to - 1],
            });
            edge.source.leaving.push(edge);
            edge.target.entering.push(edge);
        }
        for (const advice of job.advice) job.stages[advice.stage - 1]?.advice.push(advice);
    });
    record.stages = record.jobs.flatMap((job) => job.stages);
    return record;
}

function recordName({ scripts }) {
    const names = scripts.map((script) => script.name.replace(/.*\//, ""));
    return names.length > 2
        ? `${names[0]} and ${names.length - 1} more`
        : names.join(" and ") || "Job";
}

// The job that a reader most likely came for: the one that ended the run, or the slowest graph.
function mainJob({ jobs, succeeded }) {
    if (!succeeded && jobs.at(-1)?.error) return jobs.at(-1);
    const graphs = jobs.filter((job) => job.stages.length);
    return graphs.length ? graphs.reduce((a, b) => (b.seconds > a.seconds ? b : a)) : jobs[0];
}

// Figures for the whole command, by name.
function recordMeasures(record) {
    const { stages, totals } = record;
    const addUp = (key) => ({
        value: sum(stages, (stage) => stage[key]?.value),
        basis: stages.some((stage) => stage[key]?.basis === "estimated") ? "estimated" : "known",
    });
    const known = (value) => ({ value, basis: "known" });
    const ifRun = (found) => (record.ran === false ? undefined : found);
    return {
        ...Object.fromEntries(
            Object.entries(totals).map(([key, value]) => [key, ifRun(known(value))]),
        ),
        partitions_read: known(totals.partitions_read),
        exchanges: known(totals.exchanges),
        seconds: ifRun({ value: record.seconds, basis: "measured" }),
        stages: known(stages.length),
        vertices: known(sum(stages, (stage) => stage.vertices)),
        widest: known(largest(stages, (stage) => stage.vertices)),
        bytes_read: addUp("bytes_read"),
        partitions_skipped: known(sum(stages, (stage) => stage.partitions?.skipped)),
    };
}

// "Scan › Filter › Group"
function stageHeading(stage) {
    return [...new Set([stage.kind, ...stage.operators.map(({ kind }) => kind)])]
        .map(capitalize)
        .join(" › ");
}

// The title, less what the heading says.
function stageSubject({ title, kind }) {
    return title.startsWith(`${kind} `) ? title.slice(kind.length + 1) : title;
}

function edgeTitle({ kind, keys }) {
    return capitalize(kind) + (keys?.length ? ` by ${keys.join(", ")}` : "");
}

// "3 of 13 partitions", for the coarsest thing that a scan skipped.
function describeSkipping(stage) {
    const unit = ["partition", "bucket", "file"].find((name) => stage[`${name}s`]?.skipped);
    const { kept, skipped } = stage[`${unit}s`] ?? {};
    return unit && `${formatCount(kept)} of ${counted(kept + skipped, unit)}`;
}
