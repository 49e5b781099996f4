// The parts of the page that show one record, and the job and stage that they all have chosen.

class RecordView {
    constructor(record, side) {
        Object.assign(this, { record, side });
        this.onChoice = () => {};
        const chooseStage = (stage) => this.choose(this.job, stage);
        this.graph = new GraphView(chooseStage);
        this.details = new DetailsView(chooseStage);
        this.script = new ScriptView(record, (job, stage) => this.choose(job, stage));
        this.jobs = record.jobs.length > 1 && jobGrid(record, (job) => this.choose(job));
        const leftOut =
            record.jobs_left_out > 0 &&
            `${counted(record.jobs_left_out, "later job")} only in the totals`;
        this.parts = {
            heading: recordHeading(record, side),
            error: errorPanel(record, side, () => this.showError()),
            advice: advicePanel(record, (job, stage) => this.jumpTo(job, stage)),
            jobs:
                this.jobs &&
                panel(
                    "jobs",
                    "Jobs",
                    html("span.aside", leftOut || "Choose one to see its graph"),
                    this.jobs.element,
                ),
            graph: this.graph.element,
            script: this.script.element,
            details: this.details.element,
            stages: html("div.stack"),
            tables: html("div.tables"),
        };
        for (const part of Object.values(this.parts))
            part?.querySelector?.("h2")?.prepend(sideBadge(side) ?? "");
    }

    // The parts must be on the page by now, since the graph measures its window.
    showJob(job) {
        this.job = job;
        this.stages = job?.stages.length > 0 && stageGrid(job, (stage) => this.choose(job, stage));
        setChildren(
            this.parts.stages,
            this.stages &&
                panel(
                    "stages",
                    "Stages",
                    html("span.aside", "Time is that of all threads, added up"),
                    this.stages.element,
                ),
        );
        setChildren(
            this.parts.tables,
            job?.tables.map((table) => tablePanel(table, this.side)),
        );
        this.graph.show(job);
        this.script.show(job);
        if (this.jobs) this.jobs.select(job);
    }

    show(job, stage) {
        if (!job || job !== this.job) this.showJob(job);
        this.stage = stage;
        this.graph.select(stage);
        this.script.select(stage);
        this.details.show(job, stage);
        if (this.stages) this.stages.select(stage);
    }

    // What the reader does, which the other side of a comparison follows.
    choose(job, stage) {
        this.show(job, stage);
        this.onChoice();
    }

    jumpTo(job, stage) {
        this.choose(job, stage);
        this.graph.element.scrollIntoView({ block: "nearest" });
    }

    showError() {
        const { error, jobs } = this.record;
        this.choose(jobs.findLast((job) => job.script_index === error.script_index));
        this.script.reveal(error.line);
        this.script.element.scrollIntoView({ block: "nearest" });
    }
}
