// A window on a drawing that is larger than it: zoom and pan by mouse, touch and keys.

const ZOOM = { least: 0.02, most: 2, step: 1.3, readable: 0.6 };
const VIEW_MARGIN = 24;

class Viewport {
    constructor(label) {
        this.x = this.y = this.width = this.height = 0;
        this.scale = 1;
        this.fitted = true; // Until the reader moves it, the drawing follows the window's size.
        this.pointers = new Map();
        this.drawing = html("div.drawing");
        this.element = html(
            "div.viewport",
            { tabindex: 0, role: "group", "aria-label": label },
            this.drawing,
        );
        this.listen();
        new ResizeObserver(() => this.fitted && this.fit()).observe(this.element);
    }

    listen() {
        const pan = (x, y) => () => this.moveTo(this.x + 80 * x, this.y + 80 * y, this.scale);
        const zoom = (factor) => () => this.zoom(factor);
        fill(this.element, {
            onkeydown: onKeys({
                ArrowLeft: pan(1, 0),
                ArrowRight: pan(-1, 0),
                ArrowUp: pan(0, 1),
                ArrowDown: pan(0, -1),
                "+": zoom(ZOOM.step),
                "=": zoom(ZOOM.step),
                "-": zoom(1 / ZOOM.step),
                0: () => this.fit(),
            }),
            onwheel: (event) => this.wheel(event),
            onpointerdown: (event) => this.press(event),
            onpointermove: (event) => this.drag(event),
            onpointerup: (event) => this.pointers.delete(event.pointerId),
            onpointercancel: (event) => this.pointers.delete(event.pointerId),
        });
    }

    show(width, height, ...children) {
        Object.assign(this, { width, height });
        setChildren(this.drawing, children);
        this.fit();
    }

    moveTo(x, y, scale) {
        Object.assign(this, { x, y, scale, fitted: false });
        this.drawing.style.transform = `translate(${Math.round(x)}px, ${Math.round(y)}px) scale(${scale})`;
        this.drawing.style.setProperty("--zoom", scale);
    }

    // The scale at which a drawing of this size is all in sight.
    scaleFor({ width, height }) {
        const room = (side) => Math.max(side - 2 * VIEW_MARGIN, 1);
        return Math.min(
            room(this.element.clientWidth) / width,
            room(this.element.clientHeight) / height,
            1,
        );
    }

    fit() {
        const scale = this.scaleFor(this);
        const { clientWidth, clientHeight } = this.element;
        this.moveTo(
            (clientWidth - scale * this.width) / 2,
            (clientHeight - scale * this.height) / 2,
            scale,
        );
        this.fitted = true;
    }

    // Keeps the point at `x`, `y` still.
    zoom(factor, { x, y } = { x: this.element.clientWidth / 2, y: this.element.clientHeight / 2 }) {
        const scale = clamp(this.scale * factor, Math.min(ZOOM.least, this.scale), ZOOM.most);
        const ratio = scale / this.scale;
        this.moveTo(x - (x - this.x) * ratio, y - (y - this.y) * ratio, scale);
    }

    // Brings a box, given by its centre, into sight and near enough to read.
    reveal({ x, y, width, height }) {
        const { clientWidth, clientHeight } = this.element;
        const inSight = (centre, size, offset, room) =>
            offset + (centre - size / 2) * this.scale >= 0 &&
            offset + (centre + size / 2) * this.scale <= room;
        const readable = this.scale >= ZOOM.readable;
        if (
            readable &&
            inSight(x, width, this.x, clientWidth) &&
            inSight(y, height, this.y, clientHeight)
        )
            return;
        const scale = readable ? this.scale : 0.85;
        this.moveTo(clientWidth / 2 - x * scale, clientHeight / 2 - y * scale, scale);
    }

    pointOf(event) {
        const box = this.element.getBoundingClientRect();
        return { x: event.clientX - box.left, y: event.clientY - box.top };
    }

    // The wheel alone scrolls the page. A touchpad's pinch arrives with Ctrl.
    wheel(event) {
        if (!event.ctrlKey && !event.metaKey) return;
        event.preventDefault();
        this.zoom(Math.exp(-clamp(event.deltaY, -30, 30) / 120), this.pointOf(event));
    }

    press(event) {
        if (event.button === 0) this.pointers.set(event.pointerId, this.pointOf(event));
        this.dragged = false;
    }

    drag(event) {
        if (!event.buttons) this.pointers.delete(event.pointerId);
        const from = this.pointers.get(event.pointerId);
        if (!from) return;
        const to = this.pointOf(event);
        const distance = (a, b) => Math.hypot(a.x - b.x, a.y - b.y);
        if (!this.dragged && distance(from, to) < 4) return; // Still a click.
        this.dragged = true;
        this.element.setPointerCapture(event.pointerId);
        this.pointers.set(event.pointerId, to);
        const other = [...this.pointers.values()].find((point) => point !== to);
        if (other) this.zoom(distance(to, other) / Math.max(distance(from, other), 1), other);
        else this.moveTo(this.x + to.x - from.x, this.y + to.y - from.y, this.scale);
    }
}
