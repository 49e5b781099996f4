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
        const blamed = job.stages.filter((stage) => stage.lines.includes(job.error?.line));
        if (blamed.length === 1) blamed[0].error = job.error;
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

// Figures for the whole command, by name. A plan has no totals, so some come from its graphs.
function recordMeasures({ jobs, jobs_left_out: leftOut, ran, seconds, stages, totals }) {
    const known = (value) => ({ value, basis: "known" });
    // A graph is of one run of a loop, so its figures give only an estimate for all runs.
    const isPartial = leftOut > 0 || jobs.some((job) => job.runs > 1 && job.stages.length);
    const addUp = (of) => ({
        value: sum(jobs, (job) => (job.runs ?? 1) * sum(job.stages, of)),
        basis: isPartial ? "estimated" : "known",
    });
    const planned = {
        stages: known(stages.length),
        vertices: known(sum(stages, (stage) => stage.vertices)),
        widest: known(largest(stages, (stage) => stage.vertices)),
        exchanges: addUp((stage) => stage.entering.filter((edge) => edge.exchange).length),
        bytes_read: addUp((stage) => stage.bytes_read?.value),
        partitions_read: addUp((stage) => stage.partitions?.kept),
        partitions_skipped: addUp((stage) => stage.partitions?.skipped),
    };
    if (ran === false) return planned;
    const counts = Object.entries(totals).map(([key, value]) => [key, known(value)]);
    return {
        ...planned,
        ...Object.fromEntries(counts),
        seconds: { value: seconds, basis: "measured" },
    };
}

// "Scan › Filter › Group". Nearly every stage computes something, so that goes unsaid.
function stageHeading(stage) {
    const steps = stage.operators.map(({ kind }) => kind).filter((kind) => kind !== "compute");
    return [...new Set([stage.kind, ...steps])].map(capitalize).join(" › ");
}

// The title for a card, less what the heading says, the default schema and a long path's folders.
function stageSubject({ title, kind }) {
    const [verb, ...rest] = title.split(" ");
    const subject = [kind, "read", "write"].includes(verb) ? rest.join(" ") : title;
    const short = subject.replace(/^master\.dbo\./, "");
    return short.length > 30 ? short.replace(/^[^/ ]*\/.*\//, "…/") : short;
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
