// Prints a record's jobs as trees, from its JSON alone. Rows flow up, from the leaves to the roots.
#include "exec/record/internal.h"

// Past this depth a tree goes on as a root of its own, so that lines stay short.
enum { DEEPEST = 24 };

typedef struct {
    Builder *out;
    Arena *arena;
    const json_t *stages;
    json_t *edges;  // For each stage, those that lead to it.
    bool *shown;
} Tree;

static uint64_t figure_value(const json_t *stage, const char *key) {
    return (uint64_t)json_get_integer(json_object_get(stage, key), "value");
}

static void add_rows(const Tree *t, const json_t *stage, const char *key, const char *end) {
    const json_t *figure = json_object_get(stage, key);
    if (!figure) return;
    builder_format(t->out, ", %s%s %s",
                   str_is(json_get_str(figure, "basis"), "estimated") ? "about " : "",
                   amount_text(t->arena, figure_value(stage, key), "row"), end);
}

static void add_heading(const Tree *t, const json_t *stage) {
    uint64_t vertices = (uint64_t)json_get_integer(stage, "vertices");
    const json_t *seconds = json_object_get(json_object_get(stage, "seconds"), "value");
    builder_format(t->out, "stage %lld: %s %s", json_get_integer(stage, "id"),
                   count_text(t->arena, vertices), vertices == 1 ? "vertex" : "vertices");
    if (vertices > 1)
        builder_format(t->out, " by %.*s", STR_ARG(json_get_str(stage, "vertex_unit")));
    add_rows(t, stage, "rows_in", "in");
    if (!json_same(json_object_get(json_object_get(stage, "rows_in"), "value"),
                   json_object_get(json_object_get(stage, "rows_out"), "value")) ||
        seconds)
        add_rows(t, stage, "rows_out", "out");
    if (seconds) builder_format(t->out, ", %.3f s", json_number_value(seconds));
    builder_char(t->out, '\n');
}

static void add_kept(const Tree *t, const json_t *stage) {
    static const char *const nouns[][2] = {
        {"partitions", "partition"}, {"buckets", "bucket"}, {"files", "file"}};
    const char *separator = ": ";
    for (size_t i = 0; i < COUNT_OF(nouns); i++) {
        const json_t *part = json_object_get(stage, nouns[i][0]);
        uint64_t kept = (uint64_t)json_get_integer(part, "kept");
        if (!part) continue;
        builder_format(
            t->out, "%s%s of %s", separator, count_text(t->arena, kept),
            amount_text(t->arena, kept + (uint64_t)json_get_integer(part, "skipped"), nouns[i][1]));
        separator = ", ";
    }
    uint64_t folders = (uint64_t)json_get_integer(stage, "folders_skipped");
    uint64_t bytes = figure_value(stage, "bytes_read") + figure_value(stage, "bytes_written");
    if (folders) builder_format(t->out, ", %s skipped", amount_text(t->arena, folders, "folder"));
    if (bytes) builder_format(t->out, "%s%s", separator, bytes_text(t->arena, bytes));
}

static void add_operators(const Tree *t, const json_t *stage, const char *margin, bool has_inputs) {
    const json_t *operators = json_object_get(stage, "operators");
    for (size_t i = json_array_size(operators); i--;) {
        const json_t *operator= json_array_get(operators, i);
        builder_format(t->out, "%s%s ", margin, has_inputs ? "│" : " ");
        add_printable(t->out, json_get_str(operator, "text"));
        if (json_same(json_object_get(operator, "text"), json_object_get(stage, "title")))
            add_kept(t, stage);
        builder_format(t->out, "  (line %lld)\n", json_get_integer(operator, "line"));
    }
}

// False for a local edge that has nothing to say.
static bool add_movement(const Tree *t, const json_t *edge) {
    Str reason = json_get_str(edge, "reason");
    TRY(reason.len);
    builder_add(t->out, json_get_str(edge, "kind"));
    const char *separator = " on ";
    EACH_JSON (key, json_object_get(edge, "keys")) {
        builder_add(t->out, str_from(separator));
        add_printable(t->out, json_as_str(key));
        separator = ", ";
    }
    builder_add(t->out, STR(": "));
    add_printable(t->out, reason);
    builder_char(t->out, '\n');
    return true;
}

// The line has been begun.
static void add_stage(Tree *t, size_t place, const char *margin, int depth) {
    const json_t *stage = json_array_get(t->stages, place),
                 *edges = json_array_get(t->edges, place);
    if (t->shown[place] || depth > DEEPEST) {
        builder_format(t->out, "stage %zu, shown %s\n", place + 1,
                       t->shown[place] ? "above" : "apart");
        return;
    }
    t->shown[place] = true;
    add_heading(t, stage);
    add_operators(t, stage, margin, json_array_size(edges));
    size_t left = json_array_size(edges);
    EACH_JSON (edge, edges) {
        const char *below = str_format(t->arena, "%s%s  ", margin, --left ? "│" : " ").ptr;
        builder_format(t->out, "%s%s─ ", margin, left ? "├" : "└");
        if (add_movement(t, edge)) builder_add(t->out, str_from(below));
        add_stage(t, (size_t)json_get_integer(edge, "from") - 1, below, depth + 1);
    }
}

static void add_note(Builder *out, const char *label, const json_t *note) {
    builder_format(out, "%s: ", label);
    add_printable(out, json_get_str(note, "message"));
    if (json_object_get(note, "hint")) builder_add(out, STR("\n  "));
    add_printable(out, json_get_str(note, "hint"));
    builder_char(out, '\n');
}

static void add_advice_notes(Builder *out, const json_t *job, json_t *given) {
    EACH_JSON (advice, json_object_get(job, "advice")) {
        Str message = json_get_str(advice, "message");
        if (!json_find(given, message)) add_note(out, "advice", advice);
        json_put(given, message, json_true());
    }
}

static void add_send(const Tree *t, const json_t *send) {
    Str partial = json_get_str(send, "partial");
    builder_format(t->out, "  to wave %lld (%.*s%s%.*s)", json_get_integer(send, "to"),
                   STR_ARG(json_get_str(send, "by")), partial.len ? ", partial " : "",
                   STR_ARG(partial));
    if (json_object_get(send, "rows")) {
        builder_format(t->out, ": %s, %s",
                       amount_text(t->arena, (uint64_t)json_get_integer(send, "rows"), "row"),
                       bytes_text(t->arena, (uint64_t)json_get_integer(send, "bytes")));
    }
    builder_char(t->out, '\n');
}

static void add_wave(const Tree *t, const json_t *wave) {
    json_int_t vertices = json_get_integer(wave, "vertices");
    builder_format(t->out, "wave %lld: ", json_get_integer(wave, "id"));
    if (str_is(json_get_str(wave, "on"), "coordinator")) {
        builder_add(t->out, STR("the coordinator"));
    } else {
        builder_format(t->out, "%lld %s", vertices, vertices == 1 ? "vertex" : "vertices");
    }
    if (json_object_get(wave, "reason")) builder_add(t->out, STR(", for "));
    add_printable(t->out, json_get_str(wave, "reason"));
    const json_t *stages = json_object_get(wave, "stages"),
                 *seconds = json_object_get(wave, "seconds");
    const char *separator = json_array_size(stages) == 1 ? "; stage " : "; stages ";
    EACH_JSON (id, stages) {
        builder_format(t->out, "%s%lld", separator, json_integer_value(id));
        separator = ", ";
    }
    if (seconds) builder_format(t->out, "; %.3f s", json_number_value(seconds));
    builder_char(t->out, '\n');
    EACH_JSON (send, json_object_get(wave, "sends")) add_send(t, send);
}

void add_job_tree(Builder *out, const json_t *job, json_t *advised) {
    Tree t = {out, arena_open(NULL), .stages = json_object_get(job, "stages")};
    size_t count = json_array_size(t.stages);
    bool *feeds = NEW_ARRAY(t.arena, bool, count);
    t.shown = NEW_ARRAY(t.arena, bool, count);
    t.edges = json_owned(t.arena, json_array());
    for (size_t i = 0; i < count; i++) json_array_append_new(t.edges, json_array());
    EACH_JSON (edge, json_object_get(job, "edges")) {
        size_t from = (size_t)json_get_integer(edge, "from") - 1;
        size_t to = (size_t)json_get_integer(edge, "to") - 1;
        if (from >= to || to >= count) continue;
        feeds[from] = true;
        json_array_append(json_array_get(t.edges, to), edge);
    }
    for (size_t i = 0; i < count; i++) {
        if (!feeds[i]) add_stage(&t, i, "", 0);
    }
    for (size_t i = count; i--;) {
        if (!t.shown[i]) add_stage(&t, i, "", 0);
    }
    EACH_JSON (wave, json_object_get(job, "waves")) add_wave(&t, wave);
    add_advice_notes(out, job, advised);
    arena_close(t.arena);
}

static void add_job(Builder *out, const json_t *job, json_t *advised) {
    if (out->len) builder_char(out, '\n');
    add_printable(out, json_get_str(job, "script"));
    builder_format(out, ":%lld: ", json_get_integer(job, "line"));
    add_printable(out, json_get_str(job, "title"));
    if (json_get_integer(job, "runs") > 1)
        builder_format(out, " (%lld runs)", json_get_integer(job, "runs"));
    builder_char(out, '\n');
    add_job_tree(out, job, advised);
    if (json_object_get(job, "error")) add_note(out, "failed", json_object_get(job, "error"));
}

Str record_text(Arena *arena, const json_t *record) {
    Builder out = {.arena = arena};
    json_t *advised = json_owned(arena, json_object());
    EACH_JSON (job, json_object_get(record, "jobs")) add_job(&out, job, advised);
    uint64_t left_out = (uint64_t)json_get_integer(record, "jobs_left_out");
    if (left_out)
        builder_format(&out, "\nNot shown: %s.\n", amount_text(arena, left_out, "more job"));
    return builder_str(&out);
}
