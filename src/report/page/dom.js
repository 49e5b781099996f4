// Makes elements. Strings become text nodes and nothing parses markup, so a record stays text.

function fill(element, attributes, children) {
    for (const [name, value] of Object.entries(attributes)) {
        if (value == null || value === false) continue;
        if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
        // The page's policy forbids the style attribute, but not properties.
        else if (name === "style")
            for (const key in value) element.style.setProperty(key, value[key]);
        else element.setAttribute(name, value === true ? "" : value);
    }
    for (const child of [children].flat(Infinity)) {
        if (child || child === 0) element.append(child);
    }
    return element;
}

// make("p.note.wide", {title: "optional"}, child, [more, children]); absent children are skipped.
function makeIn(namespace, selector, ...children) {
    const [tag, ...classes] = selector.split(".");
    const element = document.createElementNS(namespace, tag);
    const attributes = children[0]?.constructor === Object ? children.shift() : {};
    if (classes.length) element.setAttribute("class", classes.join(" "));
    return fill(element, attributes, children);
}
const html = makeIn.bind(null, "http://www.w3.org/1999/xhtml");
const svg = makeIn.bind(null, "http://www.w3.org/2000/svg");

function setChildren(element, ...children) {
    element.replaceChildren();
    return fill(element, {}, children);
}

const ICONS = {
    file: "M4 1.5h5l3.5 3.5v9.5h-8.5zM9 1.5v3.5h3.5M6.5 8.5h3.5M6.5 11.5h3.5",
    table: "M2 3h12v10h-12zM2 6.5h12M6.5 6.5v6.5",
    join: "M2 8a4 4 0 1 0 8 0a4 4 0 1 0-8 0M6 8a4 4 0 1 0 8 0a4 4 0 1 0-8 0",
    group: "M12 4.5v-2h-8l4.5 5.5l-4.5 5.5h8v-2",
    sort: "M2.5 4h11M2.5 8h7.5M2.5 12h4",
    union: "M3.5 2.5v6a4.5 4.5 0 0 0 9 0v-6",
    compute: "M2 3h12l-4.5 5.5v5l-3-1.5v-3.5z",
    write: "M8 2v8M4.5 6.5l3.5 3.5l3.5-3.5M2.5 13.5h11",
    exchange: "M2 5h11M10.5 2.5l2.5 2.5l-2.5 2.5M14 11h-11M5.5 8.5l-2.5 2.5l2.5 2.5",
    advice: "M6 11v-1a4.2 4.2 0 1 1 4 0v1zM6.5 13.8h3",
    check: "M3 8.5l3.5 3.5l6.5-8",
    cross: "M4 4l8 8M12 4l-8 8",
    plus: "M3 8h10M8 3v10",
    minus: "M3 8h10",
    fit: "M2 6v-4h4M10 2h4v4M14 10v4h-4M6 14h-4v-4",
    expand: "M9.5 2.5h4v4M13.5 2.5l-11 11M6.5 13.5h-4v-4",
    theme: "M2 8a6 6 0 1 0 12 0a6 6 0 1 0-12 0M8 2v12M8 5h5M8 8h6M8 11h5",
    lake: "M1 10l4.5-7l3 4.5l2-2.5l4.5 5M3 13.5q1.25-1.25 2.5 0t2.5 0t2.5 0t2.5 0",
};

function icon(name) {
    return svg(
        "svg.icon",
        { viewBox: "0 0 16 16", "aria-hidden": "true" },
        svg("path", { d: ICONS[name] }),
    );
}

function iconButton(name, label, onclick) {
    return html("button.icon-button", { title: label, "aria-label": label, onclick }, icon(name));
}

// A titled box. `aside` goes at the far end of its heading.
function panel(name, title, aside, ...children) {
    return html(`section.panel.${name}`, html("header", html("h2", title), aside), children);
}

// A bar as long as `value`'s share of `most`.
function shareBar(value, most) {
    return html("span.share", { style: { "--share": most > 0 && value > 0 ? value / most : 0 } });
}

function isInSight(box, element) {
    const outer = box.getBoundingClientRect();
    const { top } = element.getBoundingClientRect();
    return top >= outer.top && top + 20 <= outer.bottom;
}

// Scrolls `box` alone: scrollIntoView would move the whole page too.
function scrollWithin(box, element) {
    if (isInSight(box, element)) return;
    box.scrollTop +=
        element.getBoundingClientRect().top -
        box.getBoundingClientRect().top -
        box.clientHeight / 4;
}

// Calls the handler that a key names, unless the key is part of one of the browser's shortcuts.
function onKeys(handlers) {
    return (event) => {
        if (event.ctrlKey || event.metaKey || event.altKey || !handlers[event.key]) return;
        event.preventDefault();
        event.stopPropagation();
        handlers[event.key](event);
    };
}
