// Binds what adds and removes a table's rows: INSERT and TRUNCATE.
#include "bind/tables/internal.h"

bool check_not_loaded(Binder *b, const Table *table, Pos pos) {
    if (!table->layout.only_loads) return true;
    diag_set(b->diag, E_INVALID, pos, "%.*s keeps history, so only LOAD INTO may change its rows",
             STR_ARG(table->name.table));
    diag_hint(b->diag, "T-SQL's TRUNCATE TABLE starts it afresh.");
    return false;
}

// Like inserts in a row are written as one, which gives fewer and better sorted files.
static bool joins_earlier(Binder *b, const TableState *state, const TableTarget *target,
                          Rel *rows) {
    if (!state->insert) return false;
    Write *earlier = &b->job->writes.items[state->insert - 1];
    if (earlier->table.stray != target->stray ||
        !values_equal(earlier->table.stray_partition, target->stray_partition) ||
        earlier->table.table->layout.partitions.count != target->table->layout.partitions.count) {
        return false;
    }
    APPEND(b->arena, &earlier->rows->inputs, rows);
    earlier->rows->depth = MAX(earlier->rows->depth, rows->depth + 1);
    return true;
}

bool add_insert(Binder *b, TableTarget target, Rel *rows, Pos pos) {
    TableState *state = table_state(b, target.table);
    APPEND(b->arena, &state->added, rows);
    state->unknown |= target.stray != STRAY_FAILS;
    if (joins_earlier(b, state, &target, rows)) return true;
    target.store = b->environment->store;
    TRY(catalog_begin_insert(b->transaction, target.table, &target.insert, b->diag));
    Rels inputs = {0};
    APPEND(b->arena, &inputs, rows);
    APPEND(b->arena, &b->job->writes,
           (Write){WRITE_TABLE, pos, object_text(b->arena, target.table->name),
                   rel_set(b->maker, REL_UNION, inputs), .table = target});
    state->insert = b->job->writes.count;
    return true;
}

bool add_rewrite(Binder *b, const Table *table, Rel *rows, Pos pos) {
    TRY(add_insert(b, (TableTarget){.table = table, .compacts = true}, rows, pos));
    b->job->writes.items[table_state(b, table)->insert - 1].uncounted = true;
    return true;
}

static bool bind_violation(Binder *b, const Statement *s, TableTarget *target, Values *fixed) {
    const Table *table = target->table;
    if (s->violation == VIOLATION_UNSAID && !s->partitions.count) {
        if (!table->layout.partition_columns.count || !table->layout.declares_partitions)
            return true;
        diag_set(b->diag, E_INVALID, s->pos,
                 "%.*s is partitioned, so INSERT must say where rows go",
                 STR_ARG(table->name.table));
        diag_hint(b->diag,
                  "Add PARTITION (value), ON INTEGRITY VIOLATION IGNORE, or ON INTEGRITY VIOLATION "
                  "MOVE TO PARTITION (value).");
        return false;
    }
    if (!table->layout.partition_columns.count) {
        return FAIL(b->diag, E_INVALID, s->pos, "%.*s has no partitions",
                    STR_ARG(table->name.table));
    }
    target->stray = s->violation == VIOLATION_IGNORE ? STRAY_IGNORED
                    : s->violation == VIOLATION_MOVE ? STRAY_MOVED
                                                     : STRAY_FAILS;
    Values *named = s->violation == VIOLATION_MOVE ? &target->stray_partition : fixed;
    return !s->partitions.count || bind_declared_partition(b, table, s->partitions.items, named);
}

// The places of the columns that the source gives. `values` has those that PARTITION fixes.
static bool bind_column_list(Binder *b, const Statement *s, const Table *table, const Expr **values,
                             Ints *out) {
    for (int i = 0; !s->column_names.count && i < (int)table->columns.count; i++) {
        if (!values[i] && !table->columns.items[i].identity.step) APPEND(b->arena, out, i);
    }
    EACH (name, s->column_names) {
        int place;
        TRY(bind_column_name(b, table->columns, *name, &place));
        if (values[place] || ints_contain(*out, place)) {
            return FAIL(b->diag, E_INVALID, name->pos, "the column '%.*s' is given twice%s",
                        STR_ARG(name->text), values[place] ? ": here, and by PARTITION" : "");
        }
        if (table->columns.items[place].identity.step) {
            return FAIL(b->diag, E_IDENTITY_GIVEN, name->pos,
                        "cannot insert into the IDENTITY column '%.*s'", STR_ARG(name->text));
        }
        APPEND(b->arena, out, place);
    }
    return true;
}

static bool bind_source(Binder *b, const Statement *s, Columns targets, Rel **rows, Exprs *values) {
    TRY(s->query->kind == QUERY_VALUES ? bind_values_as(b, s->query, targets, rows)
                                       : bind_query(b, s->query, rows));
    *values = fields_exprs(b->arena, (*rows)->fields);
    if (values->count != targets.count) {
        return FAIL(b->diag, E_INVALID, s->query->pos,
                    "the query has %zu columns, but the insert takes %zu", values->count,
                    targets.count);
    }
    for (size_t i = 0; i < targets.count; i++) {
        if (bind_assign(b, values->items[i], targets.items[i].type, s->query->pos,
                        &values->items[i]))
            continue;
        Diag cause = *b->diag;
        diag_set(b->diag, cause.code, cause.pos, "column %zu, for '%.*s': %s", i + 1,
                 STR_ARG(targets.items[i].name), cause.message);
        diag_hint(b->diag, "%s", cause.hint);
        return false;
    }
    return true;
}

static bool check_unlisted(Binder *b, const Table *table, const Expr **values, Pos pos) {
    for (size_t i = 0; i < table->columns.count; i++) {
        Column column = table->columns.items[i];
        if (values[i] || column.type.nullable || column.default_text.len || column.identity.step)
            continue;
        diag_set(b->diag, E_NULL_VALUE, pos,
                 "the column '%.*s' cannot be null, and the insert leaves it out",
                 STR_ARG(column.name));
        diag_hint(b->diag, "Add it to the list of columns.");
        return false;
    }
    return true;
}

// Puts each of the source's columns at its place in `values`. A column that T-SQL declared has a
// length or a flavor that only T-SQL's conversion keeps to.
static bool bind_listed(Binder *b, const Statement *s, const Table *table, const Expr **values,
                        Rel **rows) {
    Ints places = {0};
    Columns listed = {0};
    TRY(bind_column_list(b, s, table, values, &places));
    EACH (place, places) {
        const Column *column = &table->columns.items[*place];
        Type type = type_for_usql(column->type);
        if (!type_same(type, column->type)) type.nullable |= type_has_cells(type);
        APPEND(b->arena, &listed, (Column){.name = column->name, .type = type});
    }
    Exprs given;
    TRY(bind_source(b, s, listed, rows, &given));
    for (size_t i = 0; i < places.count; i++) {
        assert(given.items && listed.items);
        const Column *column = &table->columns.items[places.items[i]];
        const Expr **value = &values[places.items[i]];
        *value = given.items[i];
        if (!type_same(column->type, listed.items[i].type))
            TRY(store_as_tsql(b, *value, column, s->query->pos, value));
    }
    return true;
}

bool bind_insert(Binder *b, const Statement *s) {
    if (is_tsql(b)) return bind_tsql_insert(b, s);
    TableTarget target = {0};
    Values fixed = {0};
    TRY(bind_subject(b, s, &target.table) && check_not_loaded(b, target.table, s->pos) &&
        bind_violation(b, s, &target, &fixed));
    const Table *table = target.table;
    if (table->layout.declares_partitions && !table->layout.storage &&
        !table->layout.clustered.count) {
        diag_set(b->diag, E_INVALID, s->pos, "%.*s has no clustered index, so it takes no rows",
                 STR_ARG(table->name.table));
        diag_hint(b->diag, "Use CREATE CLUSTERED INDEX first.");
        return false;
    }
    const Expr **values = NEW_ARRAY(b->arena, const Expr *, table->columns.count);
    for (size_t i = 0; i < fixed.count; i++) {
        values[table->layout.partition_columns.items[i]] =
            expr_constant(b->arena, fixed.items[i], s->pos);
    }
    Rel *rows;
    TRY(bind_listed(b, s, table, values, &rows) && check_unlisted(b, table, values, s->pos) &&
        complete_row(b, table, values, s->pos));
    table_state(b, table)->inserted = true;
    return add_insert(b, target, project_as(b, rows, values, table->columns), s->pos);
}

Rel *project_as(Binder *b, Rel *rows, const Expr *const *values, Columns columns) {
    Fields fields = {0};
    EACH (column, columns)
        APPEND(b->arena, &fields, rel_field(b->maker, column->name, column->type));
    return rel_project(b->maker, rows, exprs_from(b->arena, values, columns.count), fields);
}

bool truncate_table(Binder *b, const Table *table, const Values *partition) {
    TableState *state = table_state(b, table);
    state->insert = 0;
    state->unknown = partition;
    if (!partition) {
        state->emptied = true;
        state->added = (Rels){0};
    }
    return catalog_truncate(b->transaction, table, partition, b->diag);
}

bool bind_truncate(Binder *b, const Statement *s) {
    const Table *table;
    TRY(bind_subject(b, s, &table));
    if (s->partitions.count) TRY(check_not_loaded(b, table, s->pos));
    if (table->layout.load_id.len && !is_tsql(b)) {
        diag_set(b->diag, E_INVALID, s->pos, "U-SQL cannot truncate %.*s, which LOAD INTO keeps",
                 STR_ARG(table->name.table));
        diag_hint(b->diag, "Use T-SQL's TRUNCATE TABLE, which also forgets the loaded files.");
        return false;
    }
    EACH (definition, s->partitions) {
        Values partition;
        TRY(bind_declared_partition(b, table, definition, &partition) &&
            truncate_table(b, table, CLONE(b->arena, partition)));
    }
    return s->partitions.count || truncate_table(b, table, NULL);
}
