// Two records side by side. Choosing a job or a stage in one chooses its like in the other.

function changePill(measure, a, b) {
    const { text, direction } = describeChange(measure, a?.value, b?.value);
    const guessed = direction !== "same" && [a, b].some((found) => found?.basis === "estimated");
    return html(
        `span.change.${direction}${measure.neutral ? ".neutral" : ""}`,
        guessed && "≈",
        text,
    );
}

function totalsCompared(records) {
    const sides = records.map(recordMeasures);
    const row = (measure) => {
        const [a, b] = sides.map((all) => all[measure.key]);
        const most = largest([a, b], (found) => found?.value);
        return (
            (most > 0 || measure.key === "exchanges") &&
            html(
                `tr.${measure.key}`,
                html("th", { scope: "row" }, measure.name),
                html("td.amount", figure(a, measure.format)),
                html("td.amount", figure(b, measure.format)),
                html(
                    "td.bars",
                    html("span.side-A", shareBar(a?.value, most)),
                    html("span.side-B", shareBar(b?.value, most)),
                ),
                html("td.amount", changePill(measure, a, b)),
            )
        );
    };
    const headings = [
        html("td"),
        html("th.amount", sideBadge("A")),
        html("th.amount", sideBadge("B")),
        html("td.bars"),
        html("th.amount", "From A to B"),
    ];
    return html(
        "table.compared",
        html("thead", html("tr", headings)),
        html("tbody", COMPARED.map(row)),
    );
}

function pairGrid(pairs, choose) {
    const named = (stage, side) =>
        stage &&
        html(
            "span.named",
            { title: stage.title },
            sideBadge(side),
            stageNumber(stage),
            html("span", stage.title),
        );
    const title = ([a, b]) =>
        html(
            "span.both",
            named(a, "A") ?? html("small", "Only in B"),
            named(b, "B") ?? html("small", "Only in A"),
        );
    const column = (measure) => ({
        name: measure.name,
        key: "amount",
        cell: (pair) => {
            const [a, b] = pair.map((stage) => (stage && measure.of(stage)) || undefined);
            const pill = changePill({ ...measure, neutral: measure.key !== "seconds" }, a, b);
            return html(
                "span.versus",
                !pill.matches(".same") && pill,
                html("span.both", figure(a, measure.format), figure(b, measure.format)),
            );
        },
    });
    return new Grid(
        [{ name: "Stage", key: "name", cell: title }, ...STAGE_MEASURES.map(column)],
        pairs,
        choose,
    );
}

class Comparison {
    constructor(records) {
        this.records = records;
        this.views = [new RecordView(records[0], "A"), new RecordView(records[1], "B")];
        this.views.forEach((view, side) => (view.onChoice = () => this.follow(side)));
        this.findings = html("ul.findings");
        this.stages = html("div.stack");
        const pair = (name) =>
            this.views.some(({ parts }) => parts[name]) &&
            html(
                "div.pair",
                this.views.map(({ parts, side }) => html(`div.column.side-${side}`, parts[name])),
            );
        this.parts = [
            ["heading", "error"].map(pair),
            panel(
                "differences",
                "Differences",
                html("span.aside", "Times are of one run each"),
                html("div.body", this.findings, totalsCompared(records)),
            ),
            ["advice", "jobs", "graph", "details"].map(pair),
            this.stages,
            ["script", "tables"].map(pair),
        ];
    }

    start() {
        const [a, b] = this.records;
        const failed = b.succeeded === false;
        this.views[0].show(mainJob(a));
        this.views[1].show((!failed && counterpart(mainJob(a), a, b)) || mainJob(b));
        this.pairUp();
    }

    follow(side) {
        const [leader, other] = [this.views[side], this.views[1 - side]];
        if (leader.job !== this.jobs[side]) {
            other.show(counterpart(leader.job, leader.record, other.record) ?? other.job);
            this.pairUp();
        }
        const pair = leader.stage && this.pairs.find((stages) => stages[side] === leader.stage);
        other.show(other.job, pair?.[1 - side]);
        this.grid.select(pair);
    }

    pairUp() {
        const [a, b] = this.views;
        this.jobs = [a.job, b.job];
        this.pairs = pairStages(a.job?.stages ?? [], b.job?.stages ?? []);
        this.grid = pairGrid(this.pairs, (pair) =>
            pair[0] ? a.choose(a.job, pair[0]) : b.choose(b.job, pair[1]),
        );
        setChildren(
            this.stages,
            this.pairs.length > 0 && panel("stages", "Stage by stage", null, this.grid.element),
        );
        setChildren(
            this.findings,
            findings(this.records, this.pairs).map((sentence) => html("li", sentence)),
        );
        const paired = new Set(this.pairs.filter(([x, y]) => x && y).flat());
        for (const view of this.views)
            view.graph.tag((stage) => !paired.has(stage) && `Only in ${view.side}`);
        a.script.compareWith(b.script);
        b.script.compareWith(a.script);
    }
}
