// The rows that a run reads: from its query, into the batch, and to the archive.
#include <stdio.h>

#include "bind/files/file_set.h"
#include "convert/calendar.h"
#include "load/internal.h"
#include "table/spool.h"

static ObjectName stage_name(Stage stage) {
    return (ObjectName){STR(TEMP_DATABASE), STR("dbo"),
                        stage == STAGE_READ ? STR("#tarn batch") : STR("#tarn rest of the batch")};
}

// No vertex can reach a #temp table.
static bool write_spool(Load *l, Rel *rows) {
    Binder *b = l->binder;
    TRY(spool_open(l->arena, b->transaction, b->environment->store,
                   fields_columns(l->arena, rows->fields), &l->spool, l->diag));
    APPEND(l->arena, &b->job->writes,
           (Write){WRITE_TABLE, l->pos, l->spool.table->name.table, rows, .table = l->spool,
                   .uncounted = true});
    return true;
}

bool stage_write(Load *l, Stage stage, Rel *rows) {
    if (is_on_cluster(l) && !l->host->only_plans) return write_spool(l, rows);
    TableTarget target = {0};
    TRY(create_table(l, stage_name(stage), fields_columns(l->arena, rows->fields), (Strs){0},
                     &target.table) &&
        add_insert(l->binder, target, rows, l->pos));
    return last_write(l)->uncounted = true;
}

bool stage_read(Load *l, Stage stage, Rel **out) {
    const Table *table = l->spool.table ? spool_table(l->arena, &l->spool) : NULL;
    TRY(table || catalog_open_table(l->binder->transaction, stage_name(stage), &table, l->diag));
    *out = rel_scan(l->binder->maker, table, l->pos);
    return true;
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
    const Expr *column, *start = NULL, *test;
    TRY(watermark_in(l, *rows, &column));
    if (column) TRY(watermark_start(l, column->type, &start));
    if (!start) return true;
    TRY(b->language->compare(&b->typer, OP_GREATER_EQUAL, column, start, l->pos, &test));
    *rows = rel_filter(
        b->maker, *rows,
        expr_logic(l->arena, EXPR_OR, EXPRS(l->arena, test, expr_is_null(l->arena, column))));
    return true;
}

static bool bind_whole_query(Load *l, Rel **out) {
    const Query *query = l->statement->query;
    if (l->def->source == FROM_DATES) return calendar_rows(l, out);
    TRY(bind_query(l->binder, query, out));
    Rels scans = file_scans_of(l, *out);
    EACH (scan, scans) {
        FileSet set = *(*scan)->files.set;
        l->infers_columns |= set.input.purpose == READ_INFERRED;
        set.input.purpose = READ_LOADED;
        (*scan)->files.set = CLONE(l->binder->arena, set);
    }
    return bind_aliases(l->binder, (Names){0}, query->pos, out) && filter_by_watermark(l, out);
}

bool source_survey(Load *l) {
    enum { ROWS_FOR_EACH_NEW_ONE = 32 };  // The planner does not see how much a watermark filters.
    const LoadDef *def = l->def;
    bool is_of_files = def->source == FROM_NEW_FILES;
    if (!is_of_files && !def->lookups.count && !def->key.count) return true;
    Rel *query;
    TRY(bind_whole_query(l, &query));
    if (is_of_files) return new_files_choose(l, query);
    l->expected_rows = load_forecast(l, query, NULL).rows;
    if (l->design.reached.ptr) l->expected_rows /= ROWS_FOR_EACH_NEW_ONE;
    return true;
}

static bool bind_source(Load *l, Rel **out) {
    if (l->is_staged) return stage_read(l, STAGE_READ, out);
    return bind_whole_query(l, out) &&
           (l->def->source != FROM_NEW_FILES || new_files_narrow(l, out));
}

static bool names_files(const Load *l) {
    return l->def->source == FROM_NEW_FILES && !l->def->key.count;
}

Fields source_fields(Load *l, const Rel *rows) {
    return (Fields){rows->fields.items, rows->fields.count - names_files(l), 0};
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
    Pos place = {&l->slot_places, (uint32_t)column->slot};
    const Expr *given = *value = column_in(l, batch->rel, column->name);
    // T-SQL would store an asterisk for an integer with too many digits.
    if (type_is_integer((*value)->type) && tsql_is_text(column->type))
        TRY(bind_assign(b, *value, NULLABLE(STRING), place, value));
    TRY(b->language->store(&b->typer, *value, &stored, place, value) &&
        refuse_loss(l, given, place, value));
    const Table *target = l->parts[TARGET].table;
    const Column *own = &target->columns.items[columns_find_fold(target->columns, column->name)];
    if (own->identity.step) *value = identity_given(b, target, own, *value);
    if (is_delete && !orders) {
        const Expr *null = expr_constant(l->arena, value_null(column->type), l->pos);
        *value =
            expr_case(l->arena, column->type, EXPRS(l->arena, is_delete, null, *value), l->pos);
    }
    return true;
}

bool source_blame_column(Load *l) {
    Diag *diag = l->diag;
    TRY(diag->pos.script == &l->slot_places);
    Str reason = str_format(l->arena, "%s", diag->message);
    EACH (column, l->design.columns) {
        if (column->slot != (int)diag->pos.offset) continue;
        if (diag->code == E_NULL_VALUE) {
            reason = column->is_key ? STR("a key cannot be null")
                                    : STR("a sequence or watermark cannot be null");
            diag_hint(diag, "Leave such rows out with WHERE, or give them a value with ISNULL.");
        }
        snprintf(diag->message, sizeof diag->message, "cannot load the column '%.*s': %.*s",
                 STR_ARG(column->name), STR_ARG(reason));
    }
    diag->pos = l->pos;
    return false;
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
    if (names_files(l)) out->slots[SLOT_FILE] = column_in(l, rows, STR(FILE_COLUMN));
    out->slots[SLOT_ORIGIN] = number_expr(l, BATCH);
    out->slots[SLOT_KIND] = number_expr(l, KIND_ROW);
    if (is_delete) {
        const Expr *kind =
            number_expr(l, l->def->on_delete == DELETE_REMOVE ? KIND_REMOVE : KIND_MARK);
        out->slots[SLOT_KIND] = expr_case(
            l->arena, TYPE(INT32), EXPRS(l->arena, is_delete, kind, out->slots[SLOT_KIND]), l->pos);
    }
    *out = stream_project(l, *out);
    return true;
}

bool source_stage(Load *l) {
    Rel *rows;
    TRY(source_rows(l, &rows) && stage_write(l, STAGE_READ, rows) && load_flush(l, NULL));
    return l->is_staged = true;
}

// FOLDER/YYYY/MM/DD/HHMMSS-ID/part-0.parquet
static bool archive_path(Load *l, Str *out) {
    Value folder;
    Civil time = civil_from_timestamp(l->time_us);
    TRY(bind_constant(l->binder, l->def->archive, NULLABLE(STRING), &folder));
    if (folder.null) return FAIL(l->diag, E_BAD_ARGUMENT, NOWHERE, "ARCHIVE TO cannot be null");
    Str path = str_format(l->arena, "%.*s/%04d/%02d/%02d/%02d%02d%02d-%.8s/part-0.parquet",
                          STR_ARG(folder.text), time.year, time.month, time.day, time.hour,
                          time.minute, time.second, random_uuid(l->arena).ptr);
    return store_resolve(l->host->environment->store, path, PATH_OUTPUT, l->arena, out, l->diag);
}

static bool archive(Load *l) {
    Binder *b = l->binder;
    Write write = {
        .kind = WRITE_PARQUET, .pos = l->def->archive->pos, .parquet.store = b->environment->store};
    TRY(archive_path(l, &write.name) && stage_read(l, STAGE_READ, &write.rows));
    bool is_news = write.rows->table->files.count && (l->learned || l->counts.of[DROPPED]);
    if (!is_news && !l->host->only_plans) return true;
    TRY(catalog_stage_output(b->transaction, write.name, &write.parquet.path, l->diag));
    write.rows = rel_pick(b->maker, write.rows, source_fields(l, write.rows));
    write.parquet.columns = fields_columns(l->arena, write.rows->fields);
    APPEND(l->arena, &b->job->writes, write);
    return load_flush(l, NULL);
}

bool source_drop_stages(Load *l) {
    Transaction *t = l->binder->transaction;
    return (!l->is_staged || l->spool.table || catalog_drop(t, stage_name(STAGE_READ), l->diag)) &&
           (!l->streamed_files || catalog_drop(t, stage_name(STAGE_REST), l->diag));
}

bool source_finish(Load *l) {
    TRY(!l->def->archive || diag_at(l->diag, l->def->archive->pos, archive(l)));
    return l->host->only_plans || source_drop_stages(l);
}
