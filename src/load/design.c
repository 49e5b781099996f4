// Keeps a design in the catalog, as a definition named by the target's load id.
#include "load/design.h"

#include <stdlib.h>

LoadColumn *design_column(const Design *design, Str name) {
    EACH (column, design->columns) {
        if (str_equal_fold(column->name, name)) return column;
    }
    return NULL;
}

bool design_is_plain(const Design *design) {
    EACH (column, design->columns) TRY(column->scd == 1);
    return !design_has_versions(design);
}

static Str text_in(Arena *arena, const Definition *d, const char *key) {
    Str text = definition_property(d, key);
    return text.ptr ? str_format(arena, "%.*s", STR_ARG(text)) : text;
}

static int64_t number_in(Arena *arena, const Definition *d, const char *key) {
    return strtoll(str_to_c(arena, definition_property(d, key)), NULL, 10);
}

static const char *numbered(Arena *arena, const char *key, size_t place) {
    return str_format(arena, "%s %zu", key, place).ptr;
}

bool design_read(Binder *b, const Table *table, Design **out) {
    const Definition *d = NULL;
    Arena *arena = b->arena;
    *out = NULL;
    if (!is_load_target(table)) return true;
    TRY(find_load(b, table->layout.load_id, &d));
    if (!d) {
        return FAIL(b->diag, E_CORRUPT, NOWHERE,
                    "the load state of %.*s is missing from _tarn/state",
                    STR_ARG(table->name.table));
    }
    Design *design = *out =
        CLONE(arena, (Design){.key = load_names(arena, d, "key"),
                              .sequence = load_names(arena, d, "sequence"),
                              .watermark = text_in(arena, d, "watermark"),
                              .surrogate = text_in(arena, d, "surrogate"),
                              .scd = (int)number_in(arena, d, "scd"),
                              .is_calendar = number_in(arena, d, "calendar"),
                              .parks = number_in(arena, d, "parks"),
                              .generation = (int)number_in(arena, d, "generation"),
                              .runs = number_in(arena, d, "runs"),
                              .last_us = number_in(arena, d, "last"),
                              .next_number = number_in(arena, d, "next"),
                              .surveyed = number_in(arena, d, "surveyed"),
                              .reached = text_in(arena, d, "reached")});
    Strs names = load_names(arena, d, "column");
    for (size_t i = 0; i < names.count; i++) {
        APPEND(
            arena, &design->columns,
            (LoadColumn){.name = names.items[i],
                         .scd = (int)number_in(arena, d, numbered(arena, "scd", i)),
                         .generation = (int)number_in(arena, d, numbered(arena, "generation", i))});
    }
    return true;
}

static void put_text(Arena *arena, Definition *d, const char *key, Str text) {
    if (text.ptr) APPEND(arena, &d->properties, (Property){str_from(key), text});
}

static void put_number(Arena *arena, Definition *d, const char *key, int64_t n) {
    if (n) put_text(arena, d, key, str_format(arena, "%lld", (long long)n));
}

bool design_write(Binder *b, Str load_id, const Design *design) {
    Arena *arena = b->arena;
    Definition d = {.kind = DEFINITION_LOAD, .name = state_name(load_id)};
    for (size_t i = 0; i < design->key.count; i++)
        put_text(arena, &d, numbered(arena, "key", i), design->key.items[i]);
    for (size_t i = 0; i < design->sequence.count; i++)
        put_text(arena, &d, numbered(arena, "sequence", i), design->sequence.items[i]);
    for (size_t i = 0; i < design->columns.count; i++) {
        put_text(arena, &d, numbered(arena, "column", i), design->columns.items[i].name);
        put_number(arena, &d, numbered(arena, "scd", i), design->columns.items[i].scd);
        put_number(arena, &d, numbered(arena, "generation", i),
                   design->columns.items[i].generation);
    }
    put_text(arena, &d, "watermark", design->watermark);
    put_text(arena, &d, "surrogate", design->surrogate);
    put_text(arena, &d, "reached", design->reached);
    put_number(arena, &d, "scd", design->scd);
    put_number(arena, &d, "calendar", design->is_calendar);
    put_number(arena, &d, "generation", design->generation);
    put_number(arena, &d, "parks", design->parks);
    put_number(arena, &d, "runs", design->runs);
    put_number(arena, &d, "last", design->last_us);
    put_number(arena, &d, "next", design->next_number);
    put_number(arena, &d, "surveyed", design->surveyed);
    const Definition *old;
    return find_load(b, load_id, &old) && catalog_define(b->transaction, &d, old, b->diag);
}

static bool same_names(Strs a, Strs b) {
    TRY(a.count == b.count);
    for (size_t i = 0; i < a.count; i++) TRY(str_equal_fold(a.items[i], b.items[i]));
    return true;
}

bool design_has_key_of(const Design *a, const Design *b) { return same_names(a->key, b->key); }

static const char *spell(Arena *arena, const char *clause, Strs names) {
    if (!names.count || !names.items[0].len) return str_format(arena, "no %s", clause).ptr;
    Builder text = {.arena = arena};
    EACH (name, names) builder_format(&text, "%s%.*s", text.len ? ", " : "", STR_ARG(*name));
    return str_format(arena, "%s %.*s", clause, STR_ARG(text)).ptr;
}

const char *design_conflict(Arena *arena, const Design *stored, const Design *stated) {
    Str watermark = stored->watermark, surrogate = stored->surrogate;
    if (stored->is_calendar != stated->is_calendar)
        return stored->is_calendar ? "FROM DATES" : "a query, not FROM DATES";
    if (!same_names(stored->key, stated->key)) return spell(arena, "KEY", stored->key);
    if (!str_equal_fold(watermark, stated->watermark))
        return spell(arena, "WATERMARK", (Strs){&watermark, 1, 1});
    if (!same_names(stored->sequence, stated->sequence))
        return spell(arena, "SEQUENCE BY", stored->sequence);
    if (!str_equal_fold(surrogate, stated->surrogate))
        return spell(arena, "SURROGATE KEY", (Strs){&surrogate, 1, 1});
    if (stored->scd != stated->scd) return str_format(arena, "SCD TYPE %d", stored->scd).ptr;
    EACH (column, stated->columns) {
        const LoadColumn *old = design_column(stored, column->name);
        if (old && old->scd != column->scd)
            return str_format(arena, "SCD TYPE %d (%.*s TYPE %d)", stored->scd, STR_ARG(old->name),
                              old->scd)
                .ptr;
    }
    return NULL;
}
