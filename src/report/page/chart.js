// Rows in each partition or bucket of a table, as bars. A slice is {name, rows, skipped}.

const CHART = {
    height: 150,
    top: 10,
    bottom: 22,
    left: 44,
    narrowestBar: 3,
    widestBar: 56,
    letter: 6.4,
};
// A few rows fall unevenly by chance, and that costs nothing.
const SKEW = { ratio: 1.8, leastRows: 100 };

class SliceChart {
    constructor(unit, slices) {
        Object.assign(this, { unit, slices });
        this.mean = sum(slices, (slice) => slice.rows) / slices.length;
        this.bySize = [...slices].sort((a, b) => b.rows - a.rows);
        this.shown = slices;
        this.readout = html("p.readout", { "aria-live": "polite" });
        const step = (by) => () =>
            this.point(
                this.shown[clamp(this.shown.indexOf(this.pointed) + by, 0, slices.length - 1)],
            );
        this.plot = html("div.plot", {
            tabindex: 0,
            role: "group",
            "aria-label": `Rows in each ${unit}. The arrow keys go through them.`,
            onpointermove: (event) => this.hover(event),
            onpointerleave: () => this.point(this.bySize[0]),
            onkeydown: onKeys({
                ArrowLeft: step(-1),
                ArrowRight: step(1),
                Home: step(-Infinity),
                End: step(Infinity),
            }),
        });
        this.pointed = this.bySize[0];
        this.element = html(`figure.chart.${unit}s`, this.caption(), this.plot, this.readout);
        new ResizeObserver(() => this.draw()).observe(this.plot);
    }

    isSkewed(slice) {
        return slice.rows >= SKEW.leastRows && slice.rows >= SKEW.ratio * this.mean;
    }

    caption() {
        const count = (test, word) => {
            const found = this.slices.filter(test).length;
            return found > 0 && html(`span.count.${word}`, `${formatCount(found)} ${word}`);
        };
        const sort = html("button.toggle", { "aria-pressed": "false" }, "By size");
        sort.addEventListener("click", () => {
            this.shown = this.shown === this.slices ? this.bySize : this.slices;
            sort.setAttribute("aria-pressed", this.shown === this.bySize);
            this.draw();
        });
        return html(
            "figcaption",
            html("b", counted(this.slices.length, this.unit)),
            count((slice) => slice.skipped, "skipped"),
            count((slice) => !slice.rows, "empty"),
            this.isSkewed(this.bySize[0]) &&
                html(
                    "span.pill.warning",
                    `Skewed ${threeDigits(this.bySize[0].rows / this.mean)}×`,
                ),
            this.slices.length > 2 && sort,
        );
    }

    // Where slices outnumber the bars that fit, a bar shows its largest, so that no peak is lost.
    draw() {
        const width = this.plot.clientWidth;
        const room = width - CHART.left;
        if (room < CHART.narrowestBar) return;
        this.perBar = Math.ceil((this.shown.length * CHART.narrowestBar) / room);
        this.bars = [];
        for (let from = 0; from < this.shown.length; from += this.perBar) {
            const members = this.shown.slice(from, from + this.perBar);
            const peak = members.reduce((a, b) => (b.rows > a.rows ? b : a));
            this.bars.push({ peak, skipped: members.every((slice) => slice.skipped) });
        }
        this.pitch = room / this.bars.length;
        this.cursor = svg("rect.cursor", {
            y: 0,
            width: this.pitch,
            height: this.heightOf(0),
            rx: Math.min(4, this.pitch / 2),
        });
        setChildren(
            this.plot,
            svg(
                "svg",
                { width, height: CHART.height, "aria-hidden": "true" },
                this.cursor,
                this.drawScale(width),
                this.bars.map((bar, index) => this.drawBar(bar, index)),
                this.mean > 0 &&
                    svg("path.mean", { d: `M${CHART.left} ${this.heightOf(this.mean)}H${width}` }),
                this.drawNames(width),
            ),
        );
        this.point(this.pointed);
    }

    heightOf(rows) {
        const floor = CHART.height - CHART.bottom;
        return floor - ((floor - CHART.top) * rows) / Math.max(this.bySize[0].rows, 1);
    }

    drawScale(width) {
        const most = this.bySize[0].rows;
        return [...new Set([0, Math.floor(most / 2), most])].map((rows) => [
            svg("path.rule", {
                d: `M${CHART.left} ${Math.round(this.heightOf(rows)) + 0.5}H${width}`,
            }),
            svg(
                "text",
                { x: CHART.left - 8, y: this.heightOf(rows) + 4, "text-anchor": "end" },
                abbreviate(rows),
            ),
        ]);
    }

    drawBar({ peak, skipped }, index) {
        const width = Math.min(this.pitch - Math.max(1, this.pitch / 5), CHART.widestBar);
        const height = Math.max(this.heightOf(0) - this.heightOf(peak.rows), peak.rows ? 2 : 0);
        const x = CHART.left + (index + 0.5) * this.pitch - width / 2;
        return svg(`rect.bar${skipped ? ".skipped" : ""}${this.isSkewed(peak) ? ".skewed" : ""}`, {
            x,
            y: this.heightOf(0) - height,
            width,
            height,
            rx: Math.min(2.5, width / 4),
        });
    }

    // As many names as fit without touching.
    drawNames(width) {
        const shorten = (name) => (name.length > 14 ? `${name.slice(0, 13)}…` : name);
        const names = this.bars.map((_, index) => shorten(this.shown[index * this.perBar].name));
        const space = largest(names, (name) => name.length) * CHART.letter + 6;
        const every = Math.ceil(space / this.pitch);
        return names.map((name, index) => {
            const x = CHART.left + (index + 0.5) * this.pitch;
            const fits = index % every === 0 && x + (name.length * CHART.letter) / 2 <= width;
            return fits && svg("text", { x, y: CHART.height - 6, "text-anchor": "middle" }, name);
        });
    }

    hover(event) {
        const x = event.clientX - this.plot.getBoundingClientRect().left - CHART.left;
        this.point(this.bars[clamp(Math.floor(x / this.pitch), 0, this.bars.length - 1)].peak);
    }

    point(slice) {
        this.pointed = slice;
        this.cursor.setAttribute(
            "x",
            CHART.left + Math.floor(this.shown.indexOf(slice) / this.perBar) * this.pitch,
        );
        setChildren(
            this.readout,
            html(
                "span",
                slice === this.bySize[0] ? `Largest ${this.unit} ` : `${capitalize(this.unit)} `,
                html("b", slice.name),
            ),
            html("span", html("b", figure(slice.rows)), ` ${noun(slice.rows, "row")}`),
            this.mean > 0 && html("span", `${threeDigits(slice.rows / this.mean)}× the mean`),
            slice.skipped && html("span", "skipped"),
        );
    }
}
