// The rows that a run reads: from its query, into the batch, and to the archive.
#include "convert/calendar.h"
#include "load/internal.h"

static ObjectName stage_name(void) {
    return (ObjectName){STR(TEMP_DATABASE), STR("dbo"), STR("#tarn load")};
}

const Expr *column_in(Load *l, const Rel *rows, Str name) {
    EACH (field, rows->fields) {
        if (str_equal_fold(field->name, name)) return field_expr(l->arena, *field);
    }
    return NULL;
}

// Nulls pass, so that they are found out in every run.
static bool filter_by_watermark(Load *l, Rel **rows) {
    Binder *b = l->binder;
    const Expr *column = column_in(l, *rows, l->def->watermark.text), *start = NULL, *test;
    if (column) TRY(watermark_start(l, column->type, &start));
    if (!start) return true;
    TRY(b->language->compare(&b->typer, OP_GREATER_EQUAL, column, start, l->pos, &test));
    *rows = rel_filter(
        b->maker, *rows,
        expr_logic(l->arena, EXPR_OR, EXPRS(l->arena, test, expr_is_null(l->arena, column))));
    return true;
}

static bool bind_source(Load *l, Rel **out) {
    Binder *b = l->binder;
    const Query *query = l->statement->query;
    const Table *stage;
    if (l->is_staged) {
        TRY(catalog_open_table(b->transaction, stage_name(), &stage, l->diag));
        *out = table_scan(b, stage, l->pos);
        return true;
    }
    if (l->def->source == FROM_DATES) return calendar_rows(l, out);
    if (l->def->source == FROM_NEW_FILES)
        return FAIL(l->diag, E_UNSUPPORTED, l->pos, "tarn does not support NEW FILES yet");
    return bind_query(b, query, out) && bind_aliases(b, (Names){0}, query->pos, out) &&
           filter_by_watermark(l, out);
}

bool source_rows(Load *l, Rel **out) {
    if (!l->read) TRY(bind_source(l, &l->read));
    *out = l->read;
    return true;
}

bool source_delete_condition(Load *l, Rel *rows, const Expr **out) {
    Scope scope = {0};
    *out = NULL;
    scope_add(l->binder, &scope, (Strs){0}, rows->fields);
    return !l->def->delete_when || (bind_condition(l->binder, &scope, l->def->delete_when, out) &&
                                    refuse_aggregate(l->binder, *out, "DELETE WHEN"));
}

// Only a delete's key and sequence matter.
static bool store_column(Load *l, Stream *batch, const LoadColumn *column, const Expr *is_delete) {
    Binder *b = l->binder;
    bool orders = column->is_key || column->is_sequence;
    Column stored = {.name = column->name, .type = type_nullable(column->type, !orders)};
    const Expr **value = &batch->slots[column->slot];
    TRY(b->language->store(&b->typer, column_in(l, batch->rel, column->name), &stored, l->pos,
                           value));
    if (is_delete && !orders) {
        const Expr *null = expr_constant(l->arena, value_null(column->type), l->pos);
        *value =
            expr_case(l->arena, column->type, EXPRS(l->arena, is_delete, null, *value), l->pos);
    }
    return true;
}

bool source_batch(Load *l, Stream *out) {
    Rel *rows;
    const Expr *is_delete;
    TRY(source_rows(l, &rows) && source_delete_condition(l, rows, &is_delete));
    if (is_delete) is_delete = rel_extend(l->binder->maker, &rows, is_delete);
    *out = stream_new(l, rows);
    EACH (column, l->design.columns) {
        if (!column->is_lookup) TRY(store_column(l, out, column, is_delete));
    }
    out->slots[SLOT_ORIGIN] = number_expr(l, BATCH);
    out->slots[SLOT_KIND] = number_expr(l, KIND_ROW);
    if (is_delete) {
        const Expr *kind =
            number_expr(l, l->def->on_delete == DELETE_REMOVE ? KIND_REMOVE : KIND_MARK);
        out->slots[SLOT_KIND] = expr_case(
            l->arena, TYPE(INT32), EXPRS(l->arena, is_delete, kind, out->slots[SLOT_KIND]), l->pos);
    }
    *out = stream_project(l, *out, false);
    return true;
}

bool source_stage(Load *l) {
    Rel *rows;
    TableTarget target = {0};
    TRY(source_rows(l, &rows) &&
        create_table(l, stage_name(), fields_columns(l->arena, rows->fields), (Strs){0},
                     &target.table) &&
        add_insert(l->binder, target, rows, l->pos) && load_flush(l, NULL));
    return l->is_staged = true;
}

// FOLDER/YYYY/MM/DD/HHMMSS-ID/part-0.parquet
static bool archive(Load *l) {
    Binder *b = l->binder;
    Value folder;
    Write write = {
        .kind = WRITE_PARQUET, .pos = l->def->archive->pos, .parquet.store = b->environment->store};
    Civil time = civil_from_timestamp(l->time_us);
    TRY(bind_constant(b, l->def->archive, TYPE(STRING), &folder) && source_rows(l, &write.rows));
    Str path = str_format(l->arena, "%.*s/%04d/%02d/%02d/%02d%02d%02d-%.8s/part-0.parquet",
                          STR_ARG(folder.text), time.year, time.month, time.day, time.hour,
                          time.minute, time.second, random_uuid(l->arena).ptr);
    TRY(diag_at(
        l->diag, write.pos,
        store_resolve(b->environment->store, path, PATH_OUTPUT, l->arena, &write.name, l->diag) &&
            catalog_stage_output(b->transaction, write.name, &write.parquet.path, l->diag)));
    write.parquet.columns = fields_columns(l->arena, write.rows->fields);
    APPEND(l->arena, &b->job->writes, write);
    return load_flush(l, NULL);
}

bool source_finish(Load *l) {
    if (!l->is_staged) return true;
    const Table *stage;
    TRY(catalog_open_table(l->binder->transaction, stage_name(), &stage, l->diag));
    if (l->def->archive && stage->files.count && (l->learned || l->counts.of[DROPPED]))
        TRY(archive(l));
    return catalog_drop(l->binder->transaction, stage_name(), l->diag);
}
