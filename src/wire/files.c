// Describes scans of files.
#include "bind/files/file_set.h"
#include "formats/source.h"
#include "wire/internal.h"

static void wire_date_format(Wire *w, DateFormat *f) {
    WIRE_STRUCT(DateFormat, WIRE_NUMBER(w, f->order[0]), WIRE_NUMBER(w, f->order[1]),
                WIRE_NUMBER(w, f->order[2]), WIRE_OMIT(f->order[3]), WIRE_STR(w, f->pattern));
}

static void wire_field_rules(Wire *w, FieldRules *rules) {
    WIRE_STRUCT(FieldRules, WIRE_AS(w, rules->dates, wire_date_format),
                WIRE_NUMBER(w, rules->keeps_digits));
}

void wire_dialect(Wire *w, TextDialect *d) {
    WIRE_STRUCT(TextDialect, WIRE_STR(w, d->delimiter), WIRE_STR(w, d->row_delimiter),
                WIRE_NUMBER(w, d->quoting), WIRE_STR(w, d->quote), WIRE_STR(w, d->escape),
                WIRE_STR(w, d->null_escape), WIRE_NUMBER(w, d->code_page),
                WIRE_NUMBER(w, d->char_as_text), WIRE_NUMBER(w, d->header),
                WIRE_STR(w, d->time_pattern), WIRE_POINTER(w, d->rules, wire_field_rules),
                WIRE_NUMBER(w, d->skip_rows), WIRE_NUMBER(w, d->silent),
                WIRE_NUMBER(w, d->empty_string_is_null), WIRE_NUMBER(w, d->syntax));
}

static void wire_origin(Wire *w, ColumnOrigin *origin) {
    WIRE_STRUCT(ColumnOrigin, WIRE_NUMBER(w, origin->kind), WIRE_NUMBER(w, origin->index),
                WIRE_POINTER(w, origin->if_empty, wire_value));
}

static void wire_reject_limit(Wire *w, RejectLimit *limit) {
    WIRE_STRUCT(RejectLimit, WIRE_NUMBER(w, limit->most), WIRE_NUMBER(w, limit->sample_rows),
                WIRE_AS(w, limit->option, wire_c_text), WIRE_OMIT(limit->keep),
                WIRE_OMIT(limit->finish), WIRE_OMIT(limit->context));
}

static void wire_text_range(Wire *w, TextRange *range) {
    WIRE_STRUCT(TextRange, WIRE_NUMBER(w, range->from), WIRE_NUMBER(w, range->to),
                WIRE_NUMBER(w, range->lines));
}

void wire_text_file(Wire *w, TextFile *f) {
    WIRE_STRUCT(TextFile, WIRE_STR(w, f->path), WIRE_NUMBER(w, f->size), WIRE_OMIT(f->pinned),
                WIRE_AS(w, f->constants, wire_values), WIRE_NUMBER(w, f->modified_ns),
                WIRE_OMIT(f->rows_read), WIRE_NUMBER(w, f->version),
                WIRE_AS(w, f->range, wire_text_range));
}

void wire_text_input(Wire *w, TextInput *input, size_t columns) {
    WIRE_STRUCT(TextInput, WIRE_LOCAL(w, input->store, wire_end(w)->store), WIRE_OMIT(input->files),
                WIRE_AS(w, input->dialect, wire_dialect), WIRE_OMIT(input->columns),
                WIRE_ARRAY(w, input->origins, columns, wire_origin), WIRE_NUMBER(w, input->width),
                WIRE_AS(w, input->rejects, wire_reject_limit), WIRE_NUMBER(w, input->purpose),
                WIRE_OMIT(input->survey), WIRE_NUMBER(w, input->chunk_bytes),
                WIRE_LOCAL(w, input->is_share, true));
}

static void wire_extractor(Wire *w, const Extraction **extractor) {
    wire_portable(w, extractor, *extractor ? (*extractor)->portable : NULL, "an extractor");
}

// What finds, describes and types the files has done its work.
static void wire_file_set(Wire *w, FileSet *set, size_t columns) {
    WIRE_STRUCT(FileSet, WIRE_LOCAL(w, set->search, (Search){.store = wire_end(w)->store}),
                WIRE_OMIT(set->patterns),
                WIRE_BY(set->input, wire_text_input(w, &set->input, columns)),
                WIRE_OMIT(set->virtuals), WIRE_AS(w, set->extractor, wire_extractor),
                WIRE_STR(w, set->rejects_folder), WIRE_OMIT(set->reader),
                WIRE_LOCAL(w, set->runtime, wire_end(w)->runtime), WIRE_OMIT(set->language),
                WIRE_OMIT(set->typer));
}

static void wire_parquet_column(Wire *w, ParquetColumn *c) {
    WIRE_STRUCT(ParquetColumn, WIRE_STR(w, c->name), WIRE_AS(w, c->type, wire_type),
                WIRE_AS(w, c->unsupported, wire_c_text), WIRE_AS(w, c->reading, wire_c_text));
}

static void wire_parquet_group(Wire *w, ParquetGroup *group) {
    WIRE_STRUCT(ParquetGroup, WIRE_OMIT(group->files),
                WIRE_LIST(w, group->columns, wire_parquet_column),
                WIRE_AS(w, group->values, wire_exprs), WIRE_OMIT(group->screen));
}

// Taking a share fills in the rest.
static void wire_listed_files(Wire *w, ListedFiles *list) {
    WIRE_STRUCT(ListedFiles, WIRE_OMIT(list->files), WIRE_LIST(w, list->groups, wire_parquet_group),
                WIRE_OMIT(list->parquet_rows), WIRE_OMIT(list->judge), WIRE_OMIT(list->places),
                WIRE_BY(list->failure,
                        if (list->failure) wire_refuse(w, "a scan whose files were not listed")));
}

void wire_file_scan(Wire *w, FileScan *scan, size_t columns) {
    FileSet *set;
    WIRE_STRUCT(FileScan, WIRE_NUMBER(w, scan->format),
                WIRE_BY(scan->set, if ((set = wire_pointer(w, &scan->set, sizeof *set)))
                                       wire_file_set(w, set, columns)),
                WIRE_POINTER(w, scan->list, wire_listed_files));
}
