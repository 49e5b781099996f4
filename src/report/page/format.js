// Numbers as people read them. An absent figure is unknown, which is not zero.

const sum = (items, of) => items.reduce((total, item) => total + (of(item) ?? 0), 0);
const largest = (items, of) => items.reduce((most, item) => Math.max(most, of(item) ?? 0), 0);
const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

const formatCount = new Intl.NumberFormat("en-US", { maximumFractionDigits: 0 }).format;
const formatExact = new Intl.NumberFormat("en-US", { maximumFractionDigits: 6 }).format;
const threeDigits = new Intl.NumberFormat("en-US", { maximumSignificantDigits: 3 }).format;
const abbreviate = new Intl.NumberFormat("en-US", {
    notation: "compact",
    maximumSignificantDigits: 3,
}).format;

// Exact while that is short.
const formatShort = (count) => (count < 1e5 ? formatCount(count) : abbreviate(count));

function formatBytes(bytes) {
    const units = ["B", "kB", "MB", "GB", "TB", "PB"];
    let unit = 0;
    for (; bytes >= 999.5 && unit < units.length - 1; unit++) bytes /= 1000;
    return `${threeDigits(bytes)} ${units[unit]}`;
}

function formatSeconds(seconds) {
    if (seconds < 0.0001) return "<0.1 ms";
    if (seconds < 0.01) return `${(seconds * 1000).toFixed(1)} ms`;
    if (seconds < 0.9995) return `${Math.round(seconds * 1000)} ms`;
    if (seconds < 59.95) return `${threeDigits(seconds)} s`;
    const whole = Math.round(seconds);
    if (whole < 3600) return `${Math.floor(whole / 60)} min ${whole % 60} s`;
    return `${Math.floor(whole / 3600)} h ${Math.floor((whole % 3600) / 60)} min`;
}

const noun = (count, one, many = `${one}s`) => (count === 1 ? one : many);
const counted = (count, one, many) => `${formatCount(count)} ${noun(count, one, many)}`;
const capitalize = (text) => text.charAt(0).toUpperCase() + text.slice(1);

const BASES = { measured: "measured", known: "exact", estimated: "an estimate" };

// Shows a figure of the record, {value, basis}, or a plain count. It keeps its exact value, and an
// estimate looks like one.
function figure(given, format = formatCount) {
    const { value, basis } =
        typeof given === "number" ? { value: given, basis: "known" } : given || {};
    if (value == null) return html("span.unknown", { title: "Not recorded" }, "–");
    const title = `${formatExact(value)}, ${BASES[basis]}`;
    if (basis === "estimated") return html("data.estimate", { value, title }, `≈${format(value)}`);
    return html("data", { value, title }, format(value));
}
