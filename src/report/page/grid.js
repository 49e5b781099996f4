// A table whose columns sort and whose rows can be chosen: the list of jobs, and of stages.

// A column is {name, key} with either `cell(item)`, or `of(item)` for a figure with a bar.
class Grid {
    constructor(columns, items, choose) {
        Object.assign(this, { items, choose });
        this.rows = new Map(items.map((item) => [item, this.row(item)]));
        for (const column of columns) this.addColumn(column);
        this.headings = columns.map((column) => this.heading(column));
        this.body = html("tbody", [...this.rows.values()]);
        this.element = html(
            "div.grid",
            html("table", html("thead", html("tr", this.headings)), this.body),
        );
        this.select();
    }

    row(item) {
        const go = (side) => () => {
            row[side]?.click();
            row[side]?.focus();
        };
        const choose = () => this.choose(item);
        const row = html("tr", {
            onclick: choose,
            onkeydown: onKeys({
                Enter: choose,
                " ": choose,
                ArrowUp: go("previousSibling"),
                ArrowDown: go("nextSibling"),
            }),
        });
        return row;
    }

    addColumn({ key, cell, of, format }) {
        const most = of && largest(this.items, (item) => of(item)?.value);
        for (const [item, row] of this.rows) {
            row.append(
                of
                    ? html(
                          `td.amount.${key}`,
                          figure(of(item), format),
                          shareBar(of(item)?.value, most),
                      )
                    : html(`td.${key}`, cell(item)),
            );
        }
    }

    // Figures sort largest first, and anything else back into the record's order.
    heading({ name, key, of }) {
        const onclick = () => {
            const rising =
                heading.ariaSort === (of ? "descending" : "ascending") ? Boolean(of) : !of;
            const rank = (item) => of?.(item)?.value ?? -1;
            const sorted = [...this.items].sort((a, b) => rank(a) - rank(b));
            for (const other of this.headings) other.removeAttribute("aria-sort");
            heading.ariaSort = rising ? "ascending" : "descending";
            setChildren(
                this.body,
                (rising ? sorted : sorted.reverse()).map((item) => this.rows.get(item)),
            );
        };
        const heading = html(
            key === "name" ? "th" : "th.amount",
            { scope: "col" },
            html("button", { onclick }, name),
        );
        return heading;
    }

    select(chosen) {
        for (const [item, row] of this.rows) {
            fill(row, {
                "aria-current": `${item === chosen}`,
                tabindex: item === (chosen ?? this.items[0]) ? 0 : -1,
            });
        }
        if (chosen) scrollWithin(this.element, this.rows.get(chosen));
    }
}

function stageGrid(job, choose) {
    const title = (stage) =>
        html("span.named", { title: stage.title }, stageNumber(stage), html("span", stage.title));
    return new Grid(
        [{ name: "Stage", key: "name", cell: title }, ...STAGE_MEASURES],
        job.stages,
        choose,
    );
}

function jobGrid(record, choose) {
    const title = (job) =>
        html(
            "span.named",
            { title: job.title },
            html(`span.number.${job.succeeded === false ? "failed" : "job"}`, job.number),
            html("span", job.title),
            job.runs > 1 && html("span.pill", `${formatCount(job.runs)} runs`),
            job.succeeded === false && html("span.pill.failed", "Failed"),
            job.advice.length > 0 &&
                html("span.flag", { title: job.advice[0].message }, icon("advice")),
            html("small", `${record.scripts.length > 1 ? `${job.script}, ` : ""}line ${job.line}`),
        );
    const total = (name, key) => ({
        name,
        key,
        of: (job) => ({ value: job.totals?.[key], basis: "known" }),
    });
    const time = {
        name: "Time",
        key: "seconds",
        format: formatSeconds,
        of: (job) => ({ value: job.seconds, basis: "measured" }),
    };
    const measured =
        record.ran === false
            ? []
            : [
                  total("Exchanges", "exchanges"),
                  total("Rows read", "rows_read"),
                  total("Rows written", "rows_written"),
                  time,
              ];
    return new Grid([{ name: "Job", key: "name", cell: title }, ...measured], record.jobs, choose);
}
