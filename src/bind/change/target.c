#include "bind/change/target.h"

#include "bind/change/lineage.h"

static Name last_part(Names name) { return name.items[name.count - 1]; }

// What qualifies the item's columns.
static Name exposed_name(const FromItem *item) {
    return item->alias.text.len ? item->alias : last_part(item->source->name);
}

typedef LIST(const FromItem *) Sources;

static void list_sources(Arena *arena, FromItems items, Sources *out) {
    EACH (item, items) {
        if (item->source) APPEND(arena, out, item);
        if (!item->pivot) list_sources(arena, item->nested, out);
    }
}

// The same for two names of one object. A common table's has no dots.
static bool full_name(Binder *b, Names written, Str *out) {
    *out = written.items[0].text;
    if (written.count == 1 && variable_find(b, *out)) return true;
    ObjectName name;
    bool exists;
    TRY(bind_object(b, written, LEVEL_TABLE, &name, &exists));
    *out = object_text(b->arena, name);
    return true;
}

// Of several mentions of the object, the target is the one without an alias.
static bool find_mention(Binder *b, Names written, Sources sources, const FromItem **out) {
    Str wanted, name;
    size_t mentions = 0;
    TRY(full_name(b, written, &wanted));
    EACH (each, sources) {
        const FromItem *item = *each;
        if (item->source->kind != QUERY_NAMED || item->source->as_of ||
            !names_match(b, last_part(item->source->name).text, last_part(written).text))
            continue;
        TRY(full_name(b, item->source->name, &name));
        if (!names_match(b, name, wanted)) continue;
        *out = item;
        if (!item->alias.text.len) return true;
        mentions++;
    }
    if (mentions < 2) return true;
    diag_set(b->diag, E_AMBIGUOUS_TARGET, written.items[0].pos,
             "cannot tell which '%.*s' in FROM is to change", STR_ARG(last_part(written).text));
    diag_hint(b->diag, "Name the target by its alias.");
    return false;
}

bool bind_target_item(Binder *b, const Change *change, FromItems *items, const FromItem **out) {
    Names written = change->target.source->name;
    Sources sources = {0};
    list_sources(b->arena, change->from, &sources);
    *items = change->from;
    *out = NULL;
    if (!change->target.alias.text.len) {
        EACH (item, sources) {
            if (written.count == 1 && names_match(b, (*item)->alias.text, written.items[0].text))
                *out = *item;
        }
        TRY(*out || !sources.count || find_mention(b, written, sources, out));
    }
    if (*out) return true;
    *items = (FromItems){0};
    EACH (item, change->from) APPEND(b->arena, items, *item);
    APPEND(b->arena, items, change->target);
    items->items[items->count - 1].join = JOIN_CROSS;
    *out = &change->target;
    return true;
}

static bool find_visible(Binder *b, const Target *target, Name name, int *out) {
    Strs names = {0};
    for (*out = 0; *out < (int)target->scope.columns.count; ++*out) {
        if (names_match(b, target->scope.columns.items[*out].name, name.text)) return true;
    }
    EACH (column, target->scope.columns) APPEND(b->arena, &names, column->name);
    return no_such_column(b, name, names);
}

static bool is_computed(Binder *b, const Target *target, Name column) {
    return FAIL(b->diag, E_DERIVED_COLUMN, column.pos,
                "cannot set the column '%.*s', which '%.*s' computes", STR_ARG(column.text),
                STR_ARG(target->name.text));
}

bool bind_target_column(Binder *b, const Target *target, Name name, int *out) {
    TRY(find_visible(b, target, name, out));
    *out = target->places.items[*out];
    return *out >= 0 || is_computed(b, target, name);
}

static bool spans_tables(Binder *b, const Target *target) {
    diag_set(b->diag, E_SEVERAL_TARGETS, target->name.pos,
             "cannot change '%.*s': that would change more than one table",
             STR_ARG(target->name.text));
    diag_hint(b->diag, "Change one of its tables, and join the others in FROM.");
    return false;
}

static bool has_no_table(Binder *b, const Target *target, const Rel *source) {
    while (source->inputs.count == 1 && source->kind != REL_GROUP) source = source->inputs.items[0];
    if (source->kind == REL_EXTRACT || source->kind == REL_REMOTE) {
        diag_set(b->diag, E_EXTERNAL_TARGET, target->name.pos,
                 "cannot change '%.*s': an external table takes no UPDATE, DELETE or MERGE",
                 STR_ARG(target->name.text));
        diag_hint(b->diag, "Copy it into a table with CREATE TABLE AS SELECT.");
        return false;
    }
    return FAIL(b->diag, E_NOT_UPDATABLE, target->name.pos,
                "cannot change '%.*s': its rows are not a table's own, as after grouping, "
                "DISTINCT, UNION or PIVOT",
                STR_ARG(target->name.text));
}

// Of the lineages, the one that has the named column.
static bool lineage_of_column(Binder *b, const Target *target, Lineages lineages, Name name,
                              const Lineage **out) {
    int visible;
    TRY(find_visible(b, target, name, &visible));
    EACH (lineage, lineages) {
        if (lineage_place(*lineage, target->scope.columns.items[visible].id) < 0) continue;
        if (*out && *out != lineage) return spans_tables(b, target);
        *out = lineage;
        return true;
    }
    return is_computed(b, target, name);
}

// Over a join, the columns that are set tell the table.
static bool choose_lineage(Binder *b, const Change *change, const Target *target, Lineages lineages,
                           const Lineage **out) {
    *out = lineages.count == 1 ? lineages.items : NULL;
    if (*out) return true;
    EACH (clause, change->clauses) {
        if (!clause->columns.count) return spans_tables(b, target);
        EACH (name, clause->columns) TRY(lineage_of_column(b, target, lineages, *name, out));
    }
    return *out;
}

// An external table of Delta files is a scan of a table that is not the lake's own.
static bool check_own_table(Binder *b, const Target *target) {
    if (target->table->name.database.len) return true;
    if (target->table->is_past) {
        diag_set(b->diag, E_NOT_UPDATABLE, target->name.pos,
                 "cannot change '%.*s', which is read as of a version or a time",
                 STR_ARG(target->name.text));
        diag_hint(b->diag, "Put AS OF only after the tables that give the values.");
        return false;
    }
    return has_no_table(b, target, &(Rel){.kind = REL_EXTRACT});
}

bool bind_target(Binder *b, const Change *change, const FromItem *item, const Scope *scope,
                 Rel **rel, Target *out) {
    *out = (Target){.name = {exposed_name(item).text, change->target.pos},
                    .scope.outer = scope->outer};
    EACH (column, scope->columns) {
        if (qualifier_matches(b, column->qualifier, (Names){&out->name, 1, 1}))
            APPEND(b->arena, &out->scope.columns, *column);
    }
    if (!out->scope.columns.count) return has_no_table(b, out, &(Rel){.kind = REL_GROUP});
    const Rel *source;
    Lineages lineages = find_lineages(b->arena, *rel, out->scope.columns.items[0].id, &source);
    if (!lineages.count) return has_no_table(b, out, source);
    const Lineage *lineage;
    TRY(choose_lineage(b, change, out, lineages, &lineage));
    out->table = lineage_table(*lineage);
    EACH (column, out->scope.columns)
        APPEND(b->arena, &out->places, lineage_place(*lineage, column->id));
    out->old_values = expose_lineage(b->maker, *lineage, rel);
    out->row_id = out->old_values.items[--out->old_values.count];
    return check_own_table(b, out) && check_not_loaded(b, out->table, out->name.pos);
}
