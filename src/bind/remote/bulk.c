// INSERT BULK: rows that a client sends, as bcp and SqlBulkCopy do.
#include "bind/remote/remote.h"
#include "bind/system/system.h"
#include "bind/tables/internal.h"
#include "tsql/typing.h"

// Without a list the rows have every column, or all but the IDENTITY.
static Names listed_columns(Binder *b, const Statement *s, const Table *table, size_t count) {
    if (s->column_names.count) return s->column_names;
    Names names = {0};
    EACH (column, table->columns) {
        if (!column->identity.step || count == table->columns.count)
            APPEND(b->arena, &names, (Name){column->name, s->pos});
    }
    return names;
}

static Rel *client_rows(Binder *b, Source *source, Pos pos) {
    Rel shape = {.kind = REL_REMOTE,
                 .pos = pos,
                 .remote = CLONE(b->arena, (RemoteScan){.client_rows = source})};
    EACH (column, source->columns)
        APPEND(b->arena, &shape.fields, rel_field(b->maker, column->name, column->type));
    return rel_new(b->maker, shape, NULL, NULL);
}

static bool default_for_null(Binder *b, const Column *column, Pos pos, const Expr **value) {
    if (!column->default_text.len || !(*value)->type.nullable) return true;
    Column nullable = *column;
    nullable.type.nullable = true;
    const Expr *otherwise;
    TRY(store_as_tsql(b, *value, &nullable, pos, value) &&
        bind_column_default(b, column, pos, &otherwise));
    *value = expr_coalesce(b->arena, nullable.type, EXPRS(b->arena, *value, otherwise), pos);
    return true;
}

// A client that lists the IDENTITY column means to keep its values.
static bool bind_row(Binder *b, const Statement *s, const Table *table, Names names, Exprs given,
                     Exprs *out) {
    int32_t *identity_insert = &b->environment->session->identity_insert, before = *identity_insert;
    bool keeps_identity = false;
    for (size_t i = 0; i < MIN(names.count, given.count); i++) {
        int place;
        TRY(bind_column_name(b, table->columns, names.items[i], &place));
        keeps_identity |= table->columns.items[place].identity.step != 0;
        TRY(s->on || default_for_null(b, &table->columns.items[place], s->pos, &given.items[i]));
    }
    *identity_insert = keeps_identity ? table->stamp.id : 0;
    bool ok = bind_new_row(b, table, names, given, s->pos, out);
    *identity_insert = before;
    return ok;
}

bool bind_bulk_load(Binder *b, const Statement *s, Source *source) {
    Statement insert = *s;
    insert.kind = STATEMENT_INSERT;
    b->statement = s;
    TableTarget target = {0};
    TRY(bind_subject(b, &insert, &target.table) && check_not_loaded(b, target.table, s->pos));
    Ints places = {0};
    EACH (name, s->column_names) TRY(bind_key_column(b, target.table->columns, *name, &places));
    if (!source) return true;
    Rel *rows = client_rows(b, source, s->pos);
    Exprs row;
    TRY(bind_row(b, s, target.table, listed_columns(b, s, target.table, rows->fields.count),
                 fields_exprs(b->arena, rows->fields), &row));
    return add_insert(b, target, project_as(b, rows, row.items, target.table->columns), s->pos) &&
           check_job_access(b);
}
