// The job graph: cards on a surface that zooms and pans.

const MOST_STAGES_DRAWN = 600;

class GraphView {
    constructor(choose) {
        this.choose = choose;
        this.viewport = new Viewport("Job graph. The arrow keys pan, + and - zoom, and 0 fits it.");
        this.caption = html("span.aside");
        this.notice = html("p.notice");
        this.tagOf = () => null;
        this.compact = html("button.toggle", { onclick: () => this.switchCards() }, "Compact");
        const tools = html(
            "div.tools",
            this.compact,
            iconButton("minus", "Zoom out", () => this.viewport.zoom(1 / ZOOM.step)),
            iconButton("plus", "Zoom in", () => this.viewport.zoom(ZOOM.step)),
            iconButton("fit", "Fit the graph", () => this.viewport.fit()),
            iconButton("expand", "Fill the window", () =>
                this.element.classList.toggle("expanded"),
            ),
        );
        this.element = panel(
            "graph",
            "Job graph",
            [this.caption, tools],
            this.viewport.element,
            this.notice,
            this.legend(),
        );
        const escape = () =>
            this.element.classList.contains("expanded")
                ? this.element.classList.remove("expanded")
                : choose();
        this.element.addEventListener("keydown", onKeys({ Escape: escape }));
        this.viewport.element.addEventListener("click", (event) => {
            if (!this.viewport.dragged && !event.target.closest(".stage, .edge-label")) choose();
        });
    }

    legend() {
        return html(
            "footer.legend",
            html("span", html("i.swatch.moved"), "exchange"),
            html("span", html("i.swatch.time"), "time"),
            html("span", html("span.estimate", "≈"), "estimate"),
            html("span.help", "Drag to pan · Ctrl + wheel to zoom"),
        );
    }

    // The layout is chosen for the window at its tallest, which then shrinks to what it needs. A large
    // graph gets a wider one.
    show(job) {
        Object.assign(this, { job, parts: new Map(), layout: null });
        const stages = job?.stages ?? [];
        const exchanges = job?.edges.filter((edge) => edge.exchange).length;
        const drawn = stages.length > 0 && stages.length <= MOST_STAGES_DRAWN;
        this.caption.textContent = stages.length
            ? `${counted(stages.length, "stage")} · ${counted(exchanges, "exchange")}`
            : "";
        this.notice.textContent = drawn ? "" : this.excuse(stages);
        this.element.classList.toggle("empty", !drawn);
        if (!drawn) return this.viewport.show(1, 1);
        this.element.style.removeProperty("--needed");
        this.element.classList.remove("large");
        let layout = bestLayout(job, this.viewport);
        if (this.viewport.scaleFor(layout) < ZOOM.readable) {
            this.element.classList.add("large");
            layout = bestDirection(job, COMPACT, this.viewport);
        }
        this.draw(layout);
        const needed = this.layout.height * this.viewport.scale + 2 * VIEW_MARGIN;
        this.element.style.setProperty("--needed", `${Math.ceil(needed)}px`);
    }

    switchCards() {
        this.draw(
            bestDirection(this.job, this.layout.card === FULL ? COMPACT : FULL, this.viewport),
        );
        this.tag(this.tagOf);
        this.select(this.chosen);
    }

    excuse(stages) {
        if (stages.length)
            return `This graph is over the limit of ${MOST_STAGES_DRAWN} stages. The table below lists them all.`;
        if (!this.job) return "Nothing that ran reached the lake, so there is no graph.";
        return this.job.succeeded === false
            ? "This job failed before it had a graph."
            : "This job moved no rows, so it has no graph.";
    }

    draw(layout) {
        this.layout = layout;
        const isCompact = layout.card === COMPACT;
        this.element.classList.toggle("compact", isCompact);
        this.compact.ariaPressed = isCompact;
        const { stages, edges } = this.job;
        const mostRows = Math.max(
            largest(edges, (edge) => edge.rows?.value),
            largest(stages, (stage) => stage.rows_in?.value),
        );
        const slowest = largest(stages, (stage) => stage.seconds?.value);
        const lines = edges.map((edge) => this.drawEdge(edge, mostRows));
        const labels = (isCompact ? [] : edges).map((edge) =>
            placed(
                fill(edgeLabel(edge), { onclick: () => this.choose(edge.target) }),
                layout.boxes.get(edge),
            ),
        );
        const cards = stages.map((stage) => this.drawStage(stage, slowest));
        const { width, height } = layout;
        this.viewport.show(
            width,
            height,
            svg("svg.edges", { width, height, "aria-hidden": "true" }, lines),
            labels,
            cards,
        );
    }

    drawEdge(edge, mostRows) {
        const share = (edge.rows?.value ?? 0) / Math.max(mostRows, 1);
        const thickness = 1.5 + (this.layout.card === FULL ? 4 : 1.5) * Math.sqrt(share);
        const { line, arrow } = edgePaths(this.layout, edge, thickness);
        const classes = `${edge.exchange ? ".exchange" : ""}${edge.rows?.basis === "estimated" ? ".guessed" : ""}`;
        const element = svg(
            `g.edge${classes}`,
            svg("title", edgeTitle(edge)),
            svg("path.line", { d: line, "stroke-width": thickness }),
            svg("path.arrow", { d: arrow }),
        );
        this.parts.set(edge, element);
        return element;
    }

    drawStage(stage, slowest) {
        const go = (find) => () => {
            const next = find();
            if (!next) return;
            this.choose(next);
            this.parts.get(next).focus({ preventScroll: true });
        };
        const card = fill(placed(stageCard(stage, slowest), this.layout.boxes.get(stage)), {
            onclick: () => this.choose(stage),
            onfocus: () =>
                card.matches(":focus-visible") &&
                this.viewport.reveal(this.layout.boxes.get(stage)),
            onkeydown: onKeys({
                ArrowUp: go(() => this.neighbour(stage, 0, -1)),
                ArrowDown: go(() => this.neighbour(stage, 0, 1)),
                ArrowLeft: go(() => this.neighbour(stage, -1, 0)),
                ArrowRight: go(() => this.neighbour(stage, 1, 0)),
                Home: go(() => this.job.stages[0]),
                End: go(() => this.job.stages.at(-1)),
            }),
        });
        this.parts.set(stage, card);
        return card;
    }

    // The nearest stage in a direction. Along the flow, one that an edge leads to comes first.
    neighbour(stage, dx, dy) {
        const from = this.layout.boxes.get(stage);
        const joined = new Set(
            [...stage.entering, ...stage.leaving].flatMap((edge) => [edge.source, edge.target]),
        );
        const withFlow = (this.layout.direction === "TB") === (dy !== 0);
        const cost = (other) => {
            const { x, y } = this.layout.boxes.get(other);
            const ahead = (x - from.x) * dx + (y - from.y) * dy;
            const aside = Math.abs((x - from.x) * dy + (y - from.y) * dx);
            if (ahead < 1) return Infinity;
            return withFlow ? ahead + aside + (joined.has(other) ? 0 : 1e6) : ahead + 1e3 * aside;
        };
        const nearest = this.job.stages.reduce((a, b) => (cost(b) < cost(a) ? b : a));
        return cost(nearest) < Infinity && nearest;
    }

    select(chosen) {
        this.chosen = chosen;
        if (!this.layout) return;
        for (const stage of this.job.stages) {
            const isTabStop = stage === (chosen ?? this.job.stages[0]);
            fill(this.parts.get(stage), {
                "aria-pressed": `${stage === chosen}`,
                tabindex: isTabStop ? 0 : -1,
            });
        }
        for (const edge of this.job.edges) {
            this.parts
                .get(edge)
                .classList.toggle("chosen", edge.source === chosen || edge.target === chosen);
        }
        if (chosen) this.viewport.reveal(this.layout.boxes.get(chosen));
    }

    // Puts a tag on the card of each stage that `tagOf` gives one for.
    tag(tagOf) {
        this.tagOf = tagOf;
        for (const stage of this.layout ? this.job.stages : []) {
            const card = this.parts.get(stage);
            const text = tagOf(stage);
            card.querySelector(".tag")?.remove();
            if (text) card.append(html("span.tag", text));
        }
    }
}
