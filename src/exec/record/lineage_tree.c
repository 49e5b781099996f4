// Prints a table's lineage as a tree.
#include "exec/past.h"
#include "exec/record/internal.h"

typedef struct {
    Builder out;
    json_t *sources;  // For each table or view, the links that lead to it.
    json_t *shown;    // A set of their names.
} Tree;

static void add_source(Builder *out, const json_t *link) {
    Str kind = json_get_str(link, "kind"), how = json_get_str(link, "how");
    uint64_t files = (uint64_t)json_get_integer(link, "files");
    if (str_is(kind, "forgotten")) {
        builder_add(out, STR("earlier sources, no longer listed"));
        return;
    }
    add_printable(out, files ? str_from(amount_text(out->arena, files, "file")) : kind);
    builder_char(out, ' ');
    add_printable(out, json_get_str(link, "from"));
    if (!how.len) return;
    add_printable(out, str_format(out->arena, "  (%.*s, job %.*s)", STR_ARG(how),
                                  STR_ARG(json_get_str(link, "job"))));
}

static void add_sources(Tree *t, Str name, const char *margin) {
    enum { DEEPEST_MARGIN_BYTES = 5000 };  // No lineage of tarn's own has so many links.
    const json_t *links = json_find(t->sources, name);
    size_t left = json_array_size(links);
    json_put(t->shown, name, json_true());
    EACH_JSON (link, links) {
        Str from = json_get_str(link, "from");
        bool is_shown = json_find(t->shown, from) && json_find(t->sources, from);
        builder_format(&t->out, "%s%s─ ", margin, --left ? "├" : "└");
        add_source(&t->out, link);
        builder_add(&t->out, is_shown ? STR(", see above\n") : STR("\n"));
        if (!is_shown && strlen(margin) < DEEPEST_MARGIN_BYTES)
            add_sources(t, from, str_format(t->out.arena, "%s%s  ", margin, left ? "│" : " ").ptr);
    }
}

Str lineage_text(Arena *arena, const json_t *lineage) {
    Tree t = {{.arena = arena}, json_owned(arena, json_object()), json_owned(arena, json_object())};
    Str table = json_get_str(lineage, "table");
    EACH_JSON (link, json_object_get(lineage, "links")) {
        Str to = json_get_str(link, "to");
        if (!json_find(t.sources, to)) json_put(t.sources, to, json_array());
        json_array_append(json_find(t.sources, to), link);
    }
    add_printable(&t.out, table);
    builder_add(&t.out, json_find(t.sources, table)
                            ? STR("\n")
                            : STR(": no file or table is known to have fed it\n"));
    add_sources(&t, table, "");
    return builder_str(&t.out);
}
