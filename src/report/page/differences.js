// What differs between two records, as data and as words. Every change is from A to B.

// `neutral` ones are neither better nor worse for being smaller.
const COMPARED = [
    { key: "seconds", name: "Time", format: formatSeconds },
    { key: "rows_read", name: "Rows read", verb: "read", unit: "rows" },
    { key: "bytes_read", name: "Size of files read", format: formatBytes },
    { key: "partitions_read", name: "Partitions read", verb: "read", unit: "partitions" },
    { key: "buckets_read", name: "Buckets read", verb: "read", unit: "buckets" },
    { key: "files_read", name: "Files read" },
    { key: "exchanges", name: "Exchanges", verb: "needed", unit: "exchanges" },
    { key: "stages", name: "Stages", neutral: true },
    { key: "widest", name: "Vertices in the widest stage", neutral: true },
    { key: "rows_written", name: "Rows written", verb: "wrote", unit: "rows", neutral: true },
    { key: "bytes_written", name: "Bytes written", format: formatBytes, neutral: true },
    { key: "rows_rejected", name: "Rows rejected", verb: "rejected", unit: "rows" },
];

// Two runs of the very same job differ by about this much.
const isNoise = (a, b) => Math.abs(a - b) < Math.max(0.1 * Math.max(a, b), 0.05);

// Gives {text, direction}, where the direction is "same", "less" or "more".
function describeChange({ key, format = formatCount }, a, b) {
    if (a == null || b == null) return { text: "", direction: "same" };
    if (a === b) return { text: "same", direction: "same" };
    if (key === "seconds" && isNoise(a, b)) return { text: "about the same", direction: "same" };
    const [sign, direction] = b < a ? ["−", "less"] : ["+", "more"];
    const small =
        !a || !b || (key !== "seconds" && Math.max(a, b) < 100) || Math.abs(b - a) < a / 100;
    if (small) return { text: sign + format(Math.abs(b - a)), direction };
    return {
        text:
            b >= 2 * a
                ? `${threeDigits(b / a)}×`
                : `${sign}${Math.min(Math.round((100 * Math.abs(b - a)) / a), b < a ? 99 : 100)}%`,
        direction,
    };
}

// Gives [a, b] for each stage, with one of them absent if the other job has no stage like it.
function pairStages(first, second) {
    const partner = new Map();
    const free = new Set(second);
    for (const likeness of [(stage) => stage.title, (stage) => stage.kind]) {
        for (const stage of first.filter((a) => !partner.has(a))) {
            const found = [...free].find((other) => likeness(other) === likeness(stage));
            if (free.delete(found)) partner.set(stage, found);
        }
    }
    return [
        ...first.map((stage) => [stage, partner.get(stage)]),
        ...[...free].map((stage) => [undefined, stage]),
    ];
}

// The job of `record` that does what `job` does: the same title, for the same time.
function counterpart(job, own, record) {
    const alike = ({ jobs }) => jobs.filter(({ title }) => title === job?.title);
    return alike(record)[alike(own).indexOf(job)];
}

function describeShapes(pairs) {
    const lone = (side) => pairs.filter((pair) => !pair[1 - side]).map((pair) => pair[side].kind);
    const listKinds = (kinds) =>
        [...new Set(kinds)]
            .map((kind) => `${kinds.filter((other) => other === kind).length} ${kind}`)
            .join(", ");
    const extra = ["A", "B"].flatMap((name, side) =>
        lone(side).length
            ? `${name} has ${counted(lone(side).length, "stage")} that the other lacks: ${listKinds(lone(side))}.`
            : [],
    );
    if (extra.length || !pairs.length) return extra;
    const partner = new Map(pairs);
    const inputs = (stage, name) =>
        stage.entering
            .map((edge) => `${name(edge.source).id} ${edge.kind}`)
            .sort()
            .join();
    const same = pairs.every(
        ([a, b]) => inputs(a, (stage) => partner.get(stage)) === inputs(b, (stage) => stage),
    );
    return [
        same
            ? `Both graphs have the same shape, of ${counted(pairs.length, "stage")}.`
            : "Both graphs have the same kinds of stage, but rows move between them differently.",
    ];
}

// The main differences, as sentences.
function findings(records, pairs) {
    const [a, b] = records.map(recordMeasures);
    const failed = ["A", "B"].filter((_, side) => records[side].succeeded === false);
    const said = failed.length
        ? [`${failed.join(" and ")} failed, so the figures are not of a whole run.`]
        : [];
    if (a.seconds && b.seconds) {
        const [x, y] = [a.seconds.value, b.seconds.value];
        const verdict = isNoise(x, y)
            ? "took about as long as A"
            : `was ${threeDigits(Math.max(x / y, y / x))}× ${y < x ? "faster" : "slower"}`;
        said.push(`B ${verdict}: ${formatSeconds(y)} against ${formatSeconds(x)}.`);
    }
    const counts = COMPARED.filter(({ key, verb }) => verb && a[key] && b[key]);
    const changed = counts.filter(({ key }) => a[key].value !== b[key].value);
    for (const { key, verb, unit } of changed) {
        const [x, y] = [a[key].value, b[key].value];
        said.push(
            `B ${verb} ${y < x ? "fewer" : "more"} ${unit}: ${formatCount(y)} against ${formatCount(x)}.`,
        );
    }
    if (!changed.length && a.rows_read && b.rows_read)
        said.push(
            "They read and wrote the same number of rows, with the same number of exchanges.",
        );
    const rewrites = records.flatMap(({ jobs }, side) => {
        const found = jobs.flatMap((job) => job.advice).find(({ kind }) => kind === "rewrite");
        return found ? `In ${"AB"[side]}, ${found.message}.` : [];
    });
    return [...said, ...describeShapes(pairs), ...rewrites];
}
