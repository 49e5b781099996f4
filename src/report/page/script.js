// A job's script. Each line names its stages, and a chosen stage lights its lines.

// A long script is drawn a block at a time, as the blocks come near.
const BLOCK_LINES = 200;
const MOST_CHIPS = 3;

class ScriptView {
    constructor(record, choose) {
        Object.assign(this, { record, choose });
        this.caption = html("span.aside");
        this.code = html("div.code", { tabindex: 0, role: "group", "aria-label": "Script" });
        this.element = panel("script", "Script", this.caption, this.code);
        this.isOwnLine = () => false;
        Object.assign(this, { links: new Map(), clauses: new Map(), errors: new Map() });
        const arrive = (entries) =>
            entries.forEach((entry) => entry.isIntersecting && this.drawBlock(entry.target));
        this.observer = new IntersectionObserver(arrive, { root: this.code, rootMargin: "600px" });
    }

    show(job) {
        const script = job?.source ?? this.record.scripts[this.record.error?.script_index ?? 0];
        Object.assign(this, { job, stage: null });
        if (script !== this.script) this.load(script);
        this.links = new Map();
        const link = (line, target) =>
            this.links.set(line, [...(this.links.get(line) ?? []), target]);
        for (const stage of job?.stages ?? [])
            for (const line of new Set(stage.lines)) link(line, { job, stage });
        this.errors = new Map();
        for (const other of this.record.jobs.filter(({ source }) => source === script)) {
            if (other.line !== job?.line) link(other.line, { job: other });
            if (other.error) this.errors.set(other.error.line, other.error);
        }
        this.findClauses();
        const { error, scripts } = this.record;
        if (error && scripts[error.script_index] === script) this.errors.set(error.line, error);
        this.redraw();
        const firstStageLine = job?.stages.length
            ? Math.min(...job.stages.map(({ lines }) => lines[0] ?? Infinity))
            : undefined;
        this.reveal(
            (job ? job.error : error)?.line ??
                (script?.dialect === "usql" ? firstStageLine : job?.line),
        );
    }

    // The record names the line on which a clause starts. This maps each of its lines to that one.
    findClauses() {
        this.clauses = new Map();
        const tokensOf = (line) => this.lines[line - this.first];
        const continues = (line) =>
            !this.links.has(line) &&
            tokensOf(line) &&
            tokensOf(line - 1) &&
            continuesStatement(tokensOf(line - 1), tokensOf(line));
        for (const start of this.links.keys()) {
            for (let line = start; line === start || continues(line); line++)
                this.clauses.set(line, start);
        }
    }

    load(script) {
        const dialect = script?.dialect === "usql" ? DIALECTS.usql : DIALECTS.tsql;
        Object.assign(this, {
            script,
            first: script?.first_line ?? 1,
            lines: colourLines(script?.text ?? "", dialect),
            rows: new Map(),
        });
        this.caption.textContent = script ? `${script.name} · ${dialect.name}` : "";
        this.observer.disconnect();
        this.blocks = Array.from(
            { length: Math.ceil(this.lines.length / BLOCK_LINES) },
            (_, index) =>
                html("div.block", {
                    "data-from": index * BLOCK_LINES,
                    style: { "--lines": BLOCK_LINES },
                }),
        );
        this.code.style.setProperty("--digits", `${this.first + this.lines.length}`.length);
        setChildren(
            this.code,
            this.blocks,
            script?.cut && html("p.notice", "The record ends the script here."),
        );
        for (const block of this.blocks) this.observer.observe(block);
        if (this.blocks.length) this.drawBlock(this.blocks[0]);
    }

    drawBlock(block) {
        if (block.firstChild) return;
        const from = Number(block.dataset.from);
        this.lines.slice(from, from + BLOCK_LINES).forEach((tokens, index) => {
            const line = this.first + from + index;
            const text = html(
                "code",
                tokens.map(({ text, kind }) => (kind ? html(`span.token-${kind}`, text) : text)),
            );
            const row = html(
                "div.line",
                { "data-line": line, onclick: () => this.click(line) },
                html("span.line-number", line),
                html("span.chips"),
                text,
                html("span.fault"),
            );
            this.rows.set(line, row);
            this.decorate(line);
            block.append(row);
        });
    }

    redraw() {
        for (const line of this.rows.keys()) this.decorate(line);
    }

    decorate(line) {
        const row = this.rows.get(line);
        const links = this.links.get(line) ?? [];
        const shown = links.length > MOST_CHIPS ? links.slice(0, MOST_CHIPS - 1) : links;
        const inJob = this.record.jobs.length > 1 && line === this.job?.line;
        row.classList.toggle("linked", this.clauses.has(line));
        row.classList.toggle("in-job", inJob);
        row.classList.toggle("failed", this.errors.has(line));
        row.classList.toggle("own", this.isOwnLine(this.lines[line - this.first]));
        setChildren(
            row.querySelector(".chips"),
            shown.map((link) => this.chip(link)),
            shown !== links && html("span.more", `+${links.length - shown.length}`),
        );
        row.querySelector(".fault").textContent = this.errors.get(line)?.message ?? "";
        this.light(line);
    }

    chip({ job, stage }) {
        const onclick = (event) => {
            event.stopPropagation();
            this.choose(job, stage);
            if (!stage) this.code.focus({ preventScroll: true }); // This chip is gone.
        };
        const title = stage
            ? `Stage ${stage.id}: ${stage.title}`
            : `Job ${job.number}: ${job.title}`;
        return html(
            `button.number.${stage?.role ?? "job"}`,
            { title, "aria-label": title, onclick },
            stage?.id ?? `job ${job.number}`,
        );
    }

    // Each click on a line goes on to the next of its stages. Selecting text is not a click.
    click(line) {
        const links = this.links.get(this.clauses.get(line));
        if (!links || !getSelection().isCollapsed) return;
        const next =
            links[
                (links.findIndex(({ stage }) => stage && stage === this.stage) + 1) % links.length
            ];
        this.choose(next.job, next.stage);
    }

    light(line) {
        const lines = this.stage?.lines ?? [];
        const { classList } = this.rows.get(line);
        classList.toggle("chosen", lines.includes(line));
        classList.toggle("continued", lines.includes(this.clauses.get(line)));
    }

    select(stage) {
        this.stage = stage;
        for (const line of this.rows.keys()) this.light(line);
        const inSight = (line) => this.rows.has(line) && isInSight(this.code, this.rows.get(line));
        if (stage && !stage.lines.some(inSight)) this.reveal(stage.lines[0]);
    }

    reveal(line) {
        const index = Math.floor((line - this.first) / BLOCK_LINES);
        if (!this.blocks[index]) return;
        for (const block of this.blocks.slice(Math.max(index - 1, 0), index + 1))
            this.drawBlock(block);
        if (this.rows.has(line)) scrollWithin(this.code, this.rows.get(line));
    }

    // Marks the lines that another view's script lacks.
    compareWith(other) {
        const theirs = new Set(other.lines.map(lineText)).add("");
        this.isOwnLine = (tokens) => !theirs.has(lineText(tokens));
        this.redraw();
    }
}
