// Where a job's stages and edges go. dagre places them, and this draws the curves between.

// Full cards show a stage's figures. Compact ones, with no labels between them, keep a large graph
// readable as a whole. The gap between ranks depends on the direction.
const FULL = { width: 276, height: 122, nodesep: 32, edgesep: 24, TB: 52, LR: 72 };
const COMPACT = { width: 132, height: 42, nodesep: 10, edgesep: 8, TB: 26, LR: 52 };
const ARROW = 6;
// dagre's best ranking, and trying both directions, take seconds on more stages than this.
const MANY_STAGES = 150;
const MOST_FULL_CARDS = 30;

// Local edges say only how many rows they carry.
function labelSize(edge) {
    if (edge.kind === "local") return { width: 104, height: 20 };
    return { width: clamp(40 + 6.8 * edgeTitle(edge).length, 112, 216), height: 38 };
}

// Gives the drawing's size, and boxes (by their centres) for the stages and the edges' labels.
function layOut(job, card, direction) {
    const graph = new dagre.graphlib.Graph({ multigraph: true });
    const { width, height, nodesep, edgesep } = card;
    const ranker = job.stages.length > MANY_STAGES ? "longest-path" : "network-simplex";
    graph.setGraph({ rankdir: direction, ranker, nodesep, edgesep, ranksep: card[direction] });
    for (const stage of job.stages) graph.setNode(`${stage.id}`, { width, height });
    const ends = ({ from, to }, index) => ({ v: `${from}`, w: `${to}`, name: `${index}` });
    job.edges.forEach((edge, index) =>
        graph.setEdge(ends(edge, index), { ...(card === FULL && labelSize(edge)), labelpos: "c" }),
    );
    dagre.layout(graph);
    const boxes = new Map(job.stages.map((stage) => [stage, graph.node(`${stage.id}`)]));
    job.edges.forEach((edge, index) => boxes.set(edge, graph.edge(ends(edge, index))));
    const size = graph.graph();
    const layout = { card, direction, boxes, width: size.width, height: size.height };
    putInReadingOrder(layout, job.stages);
    return layout;
}

// dagre is as likely to give the mirror image, with the first stage on the right.
function putInReadingOrder(layout, stages) {
    const [across, breadth] = layout.direction === "TB" ? ["x", "width"] : ["y", "height"];
    const lean = (stage) => layout.boxes.get(stage)[across] - layout[breadth] / 2;
    if (sum(stages, (stage) => lean(stage) / stage.id) <= 0) return;
    const points = [...layout.boxes.values()].flatMap((box) => [box, ...(box.points ?? [])]);
    for (const point of new Set(points)) point[across] = layout[breadth] - point[across];
}

// Downwards, unless that is too small to read in the viewport and sideways is clearly larger.
function bestDirection(job, card, viewport) {
    const down = layOut(job, card, "TB");
    if (job.stages.length > MANY_STAGES || viewport.scaleFor(down) >= ZOOM.readable) return down;
    const sideways = layOut(job, card, "LR");
    return viewport.scaleFor(sideways) > 1.1 * viewport.scaleFor(down) ? sideways : down;
}

// Full cards, if they can be read with all of them in sight.
function bestLayout(job, viewport) {
    const full = job.stages.length <= MOST_FULL_CARDS && bestDirection(job, FULL, viewport);
    return full && viewport.scaleFor(full) >= ZOOM.readable
        ? full
        : bestDirection(job, COMPACT, viewport);
}

// The SVG paths of an edge's line and arrowhead. The line runs straight past cards, and bends only
// between ranks. dagre's inner points are by turns between ranks and in one.
function edgePaths({ card, direction, boxes }, edge, thickness) {
    const [along, across, depth, breadth] =
        direction === "TB" ? ["y", "x", "height", "width"] : ["x", "y", "width", "height"];
    const at = (a, b) => (direction === "TB" ? `${b} ${a}` : `${a} ${b}`);
    const turns = boxes
        .get(edge)
        .points.slice(1, -1)
        .flatMap((point, index) => {
            const passing = (side) => [point[along] + (side * card[depth]) / 2, point[across]];
            if (index % 2) return [passing(-1), passing(1)];
            return card === FULL ? [passing(0)] : []; // Through the label.
        });
    const centreOf = (stage) => boxes.get(stage)[across];
    // Edges meet a card in the order of their directions, so that they do not cross there.
    const port = (stage, towards, side) => {
        const centre = boxes.get(stage);
        const offset = Math.tanh((towards - centre[across]) / 160) * (card[breadth] / 2 - 14);
        return [centre[along] + (side * card[depth]) / 2, centre[across] + offset];
    };
    const head = ARROW + thickness / 2;
    const [tip, middle] = port(edge.target, turns.at(-1)?.[1] ?? centreOf(edge.source), -1);
    const start = port(edge.source, turns[0]?.[1] ?? centreOf(edge.target), 1);
    const points = [start, ...turns, [tip - head, middle]];
    const curves = points.slice(1).map(([a, b], index) => {
        const [fromA, fromB] = points[index];
        return `C${at((fromA + a) / 2, fromB)} ${at((fromA + a) / 2, b)} ${at(a, b)}`;
    });
    return {
        line: `M${at(...points[0])}${curves.join("")}`,
        arrow: `M${at(tip, middle)}L${at(tip - head, middle - head * 0.65)}L${at(tip - head, middle + head * 0.65)}z`,
    };
}
