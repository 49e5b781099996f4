// Where a job's stages and edges go. dagre places them, and this draws the curves between.

const CARD = { width: 276, height: 122 };
const ARROW = 7;
// dagre's best ranking, and trying both directions, take seconds on more stages than this.
const MANY_STAGES = 150;

// Local edges say only how many rows they carry.
function labelSize(edge) {
    if (edge.kind === "local") return { width: 104, height: 20 };
    return { width: clamp(40 + 6.8 * edgeTitle(edge).length, 112, 216), height: 38 };
}

// Gives the drawing's size, and boxes (by their centres) for the stages and the edges' labels.
function layOut(job, direction) {
    const graph = new dagre.graphlib.Graph({ multigraph: true });
    const ranker = job.stages.length > MANY_STAGES ? "longest-path" : "network-simplex";
    graph.setGraph({ rankdir: direction, ranker, nodesep: 32, edgesep: 24, ranksep: direction === "TB" ? 52 : 72 });
    for (const stage of job.stages) graph.setNode(`${stage.id}`, { ...CARD });
    const ends = ({ from, to }, index) => ({ v: `${from}`, w: `${to}`, name: `${index}` });
    job.edges.forEach((edge, index) => graph.setEdge(ends(edge, index), { ...labelSize(edge), labelpos: "c" }));
    dagre.layout(graph);
    const boxes = new Map(job.stages.map((stage) => [stage, graph.node(`${stage.id}`)]));
    job.edges.forEach((edge, index) => boxes.set(edge, graph.edge(ends(edge, index))));
    return { direction, boxes, width: graph.graph().width, height: graph.graph().height };
}

// Downwards, unless that is too small to read in the viewport and sideways is clearly larger.
function bestLayout(job, viewport) {
    const down = layOut(job, "TB");
    if (job.stages.length > MANY_STAGES || viewport.scaleFor(down) >= ZOOM.detailed) return down;
    const sideways = layOut(job, "LR");
    return viewport.scaleFor(sideways) > 1.2 * viewport.scaleFor(down) ? sideways : down;
}

// The SVG paths of an edge's line and arrowhead. The line runs straight past cards and through its
// label, and bends only in the space between ranks.
function edgePaths({ direction, boxes }, edge, thickness) {
    const [along, across, depth, breadth] = direction === "TB" ? ["y", "x", "height", "width"] : ["x", "y", "width", "height"];
    const at = (a, b) => (direction === "TB" ? `${b} ${a}` : `${a} ${b}`);
    const label = boxes.get(edge);
    const inner = label.points.slice(1, -1);
    // Edges meet a card in the order of their directions, so that they do not cross there.
    const port = (stage, towards, side) => {
        const card = boxes.get(stage);
        const offset = Math.tanh((towards[across] - card[across]) / 500) * (CARD[breadth] / 2 - 14);
        return [card[along] + (side * CARD[depth]) / 2, card[across] + offset];
    };
    const head = ARROW + thickness / 2;
    const [tip, middle] = port(edge.target, inner.at(-1), -1);
    const straight = (point, index) => {
        const reach = index % 2 ? CARD[depth] / 2 : point[along] === label[along] ? label[depth] / 4 : 0;
        return [[point[along] - reach, point[across]], [point[along] + reach, point[across]]];
    };
    const points = [port(edge.source, inner[0], 1), ...inner.flatMap(straight), [tip - head, middle]];
    const curves = points.slice(1).map(([a, b], index) => {
        const [fromA, fromB] = points[index];
        return `C${at((fromA + a) / 2, fromB)} ${at((fromA + a) / 2, b)} ${at(a, b)}`;
    });
    return {
        line: `M${at(...points[0])}${curves.join("")}`,
        arrow: `M${at(tip, middle)}L${at(tip - head, middle - head * 0.65)}L${at(tip - head, middle + head * 0.65)}z`,
    };
}
