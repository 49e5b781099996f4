// Binds the forms of ALTER TABLE that change columns, and REBUILD.
#include "bind/change/tracking.h"
#include "bind/tables/internal.h"
#include "bind/tables/loaded.h"
#include "delta/types.h"
#include "usql/usql.h"

// The table's rows as the script has left them so far; null if there are none.
static bool current_rows(Binder *b, const Table *table, Pos pos, Rel **out) {
    const TableState *state = table_state(b, table);
    if (state->unknown) {
        diag_set(b->diag, E_UNSUPPORTED, pos,
                 "%.*s cannot be rewritten after this script has emptied some of its partitions or "
                 "inserted with ON INTEGRITY VIOLATION",
                 STR_ARG(table->name.table));
        diag_hint(b->diag,
                  "Move the ALTER TABLE before those statements, or into a script of its own.");
        return false;
    }
    Rels parts = {0};
    if (!state->emptied && table->files.count) APPEND(b->arena, &parts, table_scan(b, table, pos));
    EACH (added, state->added) APPEND(b->arena, &parts, *added);
    *out = parts.count ? rel_set(b->maker, REL_UNION, parts) : NULL;
    return true;
}

static bool revise_rows(Binder *b, const Table *table, const Revision *revision, Pos pos,
                        Rel **rows) {
    Exprs values = {0};
    for (int old = 0; old < (int)table->columns.count; old++) {
        if (ints_contain(revision->dropped, old)) continue;
        const Expr *value = field_expr(b->arena, (*rows)->fields.items[old]);
        const Column *column = &revision->columns.items[values.count];
        if (!type_same(table->columns.items[old].type, column->type) ||
            table->columns.items[old].type.nullable > column->type.nullable)
            TRY(store_as_tsql(b, value, column, pos, &value));
        APPEND(b->arena, &values, value);
    }
    EACH (fill, revision->fills) APPEND(b->arena, &values, *fill);
    *rows = project_as(b, *rows, values.items, revision->columns);
    return true;
}

bool rewrite_table(Binder *b, const Table *table, Revision revision, Pos pos) {
    TRY(check_tracking_survives(b, table, revision.columns, pos));
    Rel *rows, *before = table_state(b, table)->before ?: table_scan(b, table, pos);
    TRY(current_rows(b, table, pos, &rows) && revise_rows(b, table, &revision, pos, &before));
    if (rows) TRY(revise_rows(b, table, &revision, pos, &rows));
    table_state(b, table)->before = before;
    // Emptying the table restarts its series, which must go on.
    int64_t next_step = 0;
    if (identity_place(table->columns) >= 0 && identity_place(revision.columns) >= 0)
        TRY(catalog_reserve_identity(b->transaction, table, 0, &next_step, b->diag));
    TRY(truncate_table(b, table, NULL) &&
        catalog_alter_table(b->transaction, table, revision.columns, &revision.layout, &table,
                            b->diag));
    if (next_step) TRY(catalog_skip_identity(b->transaction, table, next_step, b->diag));
    return !rows || add_rewrite(b, table, rows, pos);
}

static bool begin_revision(Binder *b, const Statement *s, const Table **table, Revision *out) {
    TRY(bind_subject(b, s, table));
    *out = (Revision){LIST_COPY(b->arena, (*table)->columns), .layout = (*table)->layout};
    return true;
}

// For a revision under which the files read as they should.
static bool keep_files(Binder *b, const Table *table, Revision revision, Pos pos) {
    return check_tracking_survives(b, table, revision.columns, pos) &&
           catalog_alter_table(b->transaction, table, revision.columns, &revision.layout, &table,
                               b->diag);
}

bool bind_rebuild(Binder *b, const Statement *s) {
    const Table *table;
    Revision revision;
    return begin_revision(b, s, &table, &revision) && rewrite_table(b, table, revision, s->pos);
}

static bool bind_fill(Binder *b, const Table *table, const Column *column,
                      const ColumnDef *definition, const Expr **out) {
    Pos pos = definition->name.pos;
    if (!is_tsql(b)) {
        *out = expr_constant(b->arena, usql_default_value(column->type), pos);
    } else if (column->identity.step) {
        *out = identity_next(b, table, column, pos);
    } else if (column->type.nullable && !definition->fills_old_rows) {
        *out = expr_constant(b->arena, value_null(column->type), pos);
    } else if (column->type.nullable || column->default_text.len || !table->files.count) {
        return bind_column_default(b, column, pos, out);
    } else {
        diag_set(b->diag, E_COLUMN_NEEDS_DEFAULT, pos,
                 "cannot add the NOT NULL column '%.*s' to %.*s, which has rows",
                 STR_ARG(column->name), STR_ARG(table->name.table));
        diag_hint(b->diag, "Give it a DEFAULT, or let it be NULL.");
        return false;
    }
    return true;
}

bool bind_add_columns(Binder *b, const Statement *s) {
    const Table *table;
    Revision revision;
    TRY(begin_revision(b, s, &table, &revision));
    Columns *columns = &revision.columns;
    bool all_null = true;
    EACH (definition, s->columns) {
        const Expr *fill;
        TRY(declare_column(b, columns, definition) &&
            bind_fill(b, table, &columns->items[columns->count - 1], definition, &fill));
        APPEND(b->arena, &revision.fills, fill);
        all_null &= columns->items[columns->count - 1].type.nullable && !definition->fills_old_rows;
    }
    TRY(bind_notes(b, s, *columns, &revision.layout));
    // A column that a file lacks reads as null.
    const TableState *state = table_state(b, table);
    if (all_null && !state->added.count && !state->before)
        return keep_files(b, table, revision, s->pos);
    return rewrite_table(b, table, revision, s->pos);
}

// Every mention of a column's place in a layout, whose lists are copied so that they can change.
typedef LIST(int *) Mentions;

static void add_key_mentions(Arena *arena, Key *key, Mentions *out) {
    *key = LIST_COPY(arena, *key);
    EACH (part, *key) APPEND(arena, out, &part->column);
}

static Mentions column_mentions(Arena *arena, Layout *layout) {
    Mentions mentions = {0};
    add_key_mentions(arena, &layout->clustered, &mentions);
    add_key_mentions(arena, &layout->distribution_key, &mentions);
    layout->notes = LIST_COPY(arena, layout->notes);
    EACH (note, layout->notes) add_key_mentions(arena, &note->columns, &mentions);
    layout->partition_columns = LIST_COPY(arena, layout->partition_columns);
    EACH (place, layout->partition_columns) APPEND(arena, &mentions, place);
    if (layout->ranges.partitioned) APPEND(arena, &mentions, &layout->ranges.column);
    return mentions;
}

// Moves a column's place down past the dropped ones, of which it must not be one.
static bool renumber(Binder *b, const Table *table, Ints dropped, Pos pos, int *place) {
    int before = *place;
    EACH (gone, dropped) *place -= *gone < before;
    return !ints_contain(dropped, before) ||
           FAIL(b->diag, is_tsql(b) ? E_COLUMN_IN_USE : E_INVALID, pos,
                "the column '%.*s' cannot be dropped: %s, partitions or distribution use it",
                STR_ARG(table->columns.items[before].name),
                table->layout.notes.count ? "an index, a key, statistics" : "the index");
}

static void drop_their_statistics(Binder *b, Revision *revision) {
    Layout kept = {0};
    EACH (note, revision->layout.notes) {
        bool is_used = false;
        EACH (part, note->columns) is_used |= ints_contain(revision->dropped, part->column);
        if (!is_used || note->kind != NOTE_STATISTICS) APPEND(b->arena, &kept.notes, *note);
    }
    revision->layout.notes = kept.notes;
}

bool bind_drop_columns(Binder *b, const Statement *s) {
    const Table *table;
    Revision revision;
    TRY(begin_revision(b, s, &table, &revision));
    EACH (name, s->column_names) {
        TRY(check_load_can_lose(b, table, *name));
        TRY(bind_key_column(b, table->columns, *name, &revision.dropped) ||
            (s->lenient && b->diag->code == E_UNKNOWN_COLUMN));
    }
    if (!revision.dropped.count) return true;
    if (!is_tsql(b)) drop_their_statistics(b, &revision);
    Mentions mentions = column_mentions(b->arena, &revision.layout);
    EACH (place, mentions)
        TRY(renumber(b, table, revision.dropped, s->column_names.items[0].pos, *place));
    for (int i = (int)table->columns.count; i--;) {
        if (ints_contain(revision.dropped, i)) LIST_REMOVE(&revision.columns, i);
    }
    if (revision.columns.count == revision.layout.partition_columns.count) {
        return FAIL(b->diag, E_INVALID, s->pos,
                    "this would leave the table with no column to store");
    }
    return rewrite_table(b, table, revision, s->pos);
}

bool bind_alter_column(Binder *b, const Statement *s) {
    const Table *table;
    Revision revision;
    int place;
    Name name = s->columns.items->name;
    TRY(begin_revision(b, s, &table, &revision) &&
        bind_column_name(b, table->columns, name, &place));
    Column *column = &revision.columns.items[place];
    Type old = column->type;
    column->type = s->columns.items->type;
    column->type.nullable &= !column->identity.step;
    if (old.kind != column->type.kind) column->upper_case = column->type.kind == TYPE_GUID;
    const Layout *layout = &table->layout;
    if (!type_same(old, column->type) &&
        (ints_contain(layout->partition_columns, place) ||
         (layout->ranges.partitioned && layout->ranges.column == place))) {
        diag_set(b->diag, E_COLUMN_IN_USE, name.pos,
                 "the type of '%.*s' cannot change: the table's partitions use it",
                 STR_ARG(column->name));
        diag_hint(b->diag, "Make a new table with CREATE TABLE ... AS SELECT, and rename it.");
        return false;
    }
    if (column->identity.step) TRY(check_identity_type(b, column, name.pos));
    if (column->default_text.len)
        TRY(bind_column_default(b, column, name.pos, &(const Expr *){NULL}));
    if (delta_type_extends(column->type, old)) return keep_files(b, table, revision, s->pos);
    return rewrite_table(b, table, revision, s->pos);
}

// Files name their columns, so they are written anew.
bool bind_rename_column(Binder *b, const Statement *s) {
    const Table *table;
    Revision revision;
    int place;
    TRY(begin_revision(b, s, &table, &revision) &&
        bind_column_name(b, table->columns, s->column_names.items[0], &place));
    if (table->layout.load_id.len) {
        return FAIL(b->diag, E_INVALID, s->pos,
                    "cannot rename a column of %.*s, which LOAD INTO keeps",
                    STR_ARG(table->name.table));
    }
    Columns others = LIST_COPY(b->arena, table->columns);
    LIST_REMOVE(&others, place);
    revision.columns.items[place].name = s->alias.text;
    return add_table_column(b, &others, revision.columns.items[place], s->alias.pos) &&
           rewrite_table(b, table, revision, s->pos);
}
