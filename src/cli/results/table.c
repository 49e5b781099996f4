// Aligned columns, for a terminal. Rows are held a page at a time, which bounds memory; a later
// page that needs wider columns repeats the heading.
#include <inttypes.h>
#include <utf8proc.h>

#include "cli/results/format.h"

enum {
    PAGE_ROWS = 10000,
    PAGE_BYTES = 4 << 20,
    WIDEST_COLUMN = 120,  // A longer value prints in full, but does not widen the other rows.
    GAP = 2,
};

typedef struct {
    size_t end, width;  // `end` is in the page's text.
} Entry;

// Its entries go row by row.
typedef struct {
    Builder text;
    LIST(Entry) entries;
} Page;

typedef struct {
    Printer printer;
    Arena *arena;
    Columns columns;
    size_t *widths;
    bool heading_is_due;
    Page heading, page;
    Builder value;
} TablePrinter;

// Control characters could move the cursor, and these others reorder or break the line.
static bool needs_escape(utf8proc_int32_t c) {
    const utf8proc_property_t *property = utf8proc_get_property(c);
    int direction = property->bidi_class;
    return property->category == UTF8PROC_CATEGORY_CC ||
           property->category == UTF8PROC_CATEGORY_ZL ||
           property->category == UTF8PROC_CATEGORY_ZP || direction == UTF8PROC_BIDI_CLASS_LRO ||
           direction == UTF8PROC_BIDI_CLASS_RLO;
}

static void add_escape(Builder *out, utf8proc_int32_t c) {
    switch (c) {
    case '\n': builder_add(out, STR("\\n")); break;
    case '\r': builder_add(out, STR("\\r")); break;
    case '\t': builder_add(out, STR("\\t")); break;
    default: builder_format(out, "\\u%04x", (unsigned)c); break;
    }
}

// Gives the width on a terminal.
static size_t add_visibly(Builder *out, Str text) {
    size_t width = 0;
    while (text.len) {
        utf8proc_int32_t c;
        utf8proc_ssize_t size = utf8proc_iterate((const uint8_t *)text.ptr, (long)text.len, &c);
        if (size < 0 || needs_escape(c)) {
            size_t before = out->len;
            add_escape(out, size < 0 ? 0xFFFD : c);
            width += out->len - before;
        } else {
            builder_add(out, str_slice(text, 0, size));
            width += utf8proc_charwidth(c);
        }
        text = str_slice(text, MAX(size, 1), text.len);
    }
    return width;
}

static void add_entry(TablePrinter *t, Page *page, size_t column, Str text) {
    size_t width = add_visibly(&page->text, text), wanted = MIN(width, WIDEST_COLUMN);
    APPEND(t->arena, &page->entries, (Entry){page->text.len, width});
    if (wanted <= t->widths[column]) return;
    t->widths[column] = wanted;
    t->heading_is_due = true;
}

static void add_repeated(Builder *out, char byte, size_t count) {
    memset(builder_reserve(out, count), byte, count);
    out->len += count;
}

static void add_lines(const TablePrinter *t, const Page *page, Builder *out) {
    assert(t->columns.count);
    for (size_t i = 0, start = 0; i < page->entries.count; i++) {
        Entry entry = page->entries.items[i];
        size_t column = i % t->columns.count;
        size_t padding = t->widths[column] - MIN(entry.width, t->widths[column]);
        bool to_the_right = result_is_number(t->columns.items[column].type);
        if (to_the_right) add_repeated(out, ' ', padding);
        builder_add(out, str_slice(builder_str(&page->text), start, entry.end));
        if (column + 1 == t->columns.count) {
            builder_char(out, '\n');
        } else {
            add_repeated(out, ' ', GAP + (to_the_right ? 0 : padding));
        }
        start = entry.end;
    }
}

static void add_heading(const TablePrinter *t, Builder *out) {
    add_lines(t, &t->heading, out);
    for (size_t i = 0; i < t->columns.count; i++) {
        if (i) add_repeated(out, ' ', GAP);
        add_repeated(out, '-', t->widths[i]);
    }
    builder_char(out, '\n');
}

static void turn_page(TablePrinter *t, Builder *out) {
    if (t->heading_is_due) add_heading(t, out);
    add_lines(t, &t->page, out);
    t->heading_is_due = false;
    t->page.text.len = t->page.entries.count = 0;
}

static void add_tile(Printer *printer, const Batch *batch, Tile tile, Builder *out) {
    TablePrinter *t = (TablePrinter *)printer;
    for (size_t row = tile.first; row < tile.first + tile.count; row++) {
        for (size_t i = 0; i < t->columns.count; i++) {
            bool null = result_is_null(&batch->columns[i], row);
            t->value.len = 0;
            if (!null) result_add_value(&t->value, &batch->columns[i], row, ' ');
            add_entry(t, &t->page, i, null ? STR("NULL") : builder_str(&t->value));
        }
        size_t entries = t->page.entries.count, size = t->page.text.len + entries * sizeof(Entry);
        if (entries == PAGE_ROWS * t->columns.count || size >= PAGE_BYTES) turn_page(t, out);
    }
}

static void end(Printer *printer, Builder *out) {
    turn_page((TablePrinter *)printer, out);
    builder_format(out, "(%" PRIu64 " row%s)\n", printer->rows, printer->rows == 1 ? "" : "s");
}

Printer *table_printer_open(Arena *arena, Columns columns) {
    TablePrinter *t = NEW(arena, TablePrinter);
    *t = (TablePrinter){.printer = {.add_tile = add_tile, .end = end},
                        .arena = arena,
                        .columns = columns,
                        .widths = NEW_ARRAY(arena, size_t, columns.count),
                        .heading_is_due = true,
                        .heading.text.arena = arena,
                        .page.text.arena = arena,
                        .value.arena = arena};
    for (size_t i = 0; i < columns.count; i++) add_entry(t, &t->heading, i, columns.items[i].name);
    return &t->printer;
}
