// Describes tables and their files.
#include "delta/deletion_vector.h"
#include "delta/json_tree.h"
#include "wire/wire.h"

static void wire_key_column(Wire *w, KeyColumn *c) {
    WIRE_STRUCT(KeyColumn, WIRE_NUMBER(w, c->column), WIRE_NUMBER(w, c->descending));
}

static void wire_index_note(Wire *w, IndexNote *note) {
    WIRE_STRUCT(IndexNote, WIRE_NUMBER(w, note->kind), WIRE_STR(w, note->name),
                WIRE_LIST(w, note->columns, wire_key_column), WIRE_NUMBER(w, note->updated_us));
}

static void wire_tracking(Wire *w, Tracking *t) {
    WIRE_STRUCT(Tracking, WIRE_NUMBER(w, t->feeds), WIRE_AS(w, t->key, wire_strs),
                WIRE_NUMBER(w, t->since));
}

void wire_layout(Wire *w, Layout *l) {
    WIRE_STRUCT(Layout, WIRE_STR(w, l->index_name), WIRE_LIST(w, l->clustered, wire_key_column),
                WIRE_NUMBER(w, l->distribution), WIRE_LIST(w, l->distribution_key, wire_key_column),
                WIRE_NUMBER(w, l->declared_buckets), WIRE_NUMBER(w, l->buckets),
                WIRE_LIST(w, l->boundaries, wire_values),
                WIRE_AS(w, l->partition_columns, wire_ints), WIRE_NUMBER(w, l->declares_partitions),
                WIRE_LIST(w, l->partitions, wire_values), WIRE_NUMBER(w, l->storage),
                WIRE_AS(w, l->ranges, wire_ranges), WIRE_LIST(w, l->notes, wire_index_note),
                WIRE_STR(w, l->load_id), WIRE_NUMBER(w, l->only_loads),
                WIRE_AS(w, l->tracking, wire_tracking), WIRE_NUMBER(w, l->deletion_vectors));
}

static void wire_blank_files(Wire *w, DataFiles *files) {
    uint32_t count = (uint32_t)files->count;
    WIRE_NUMBER(w, count);
    WIRE_LOCAL(w, *files, ((DataFiles){NEW_ARRAY(wire_arena(w), DataFile, count), count, count}));
}

static void wire_table_members(Wire *w, Table *t) {
    WIRE_STRUCT(Table, WIRE_AS(w, t->name, wire_object_name), WIRE_STR(w, t->folder),
                WIRE_AS(w, t->columns, wire_columns), WIRE_AS(w, t->layout, wire_layout),
                WIRE_AS(w, t->files, wire_blank_files), WIRE_AS(w, t->stamp, wire_stamp),
                WIRE_NUMBER(w, t->created), WIRE_NUMBER(w, t->is_past));
}

void wire_table(Wire *w, const Table **table) { WIRE_POINTER(w, *table, wire_table_members); }

static void wire_column_stats(Wire *w, ColumnStats *s) {
    WIRE_STRUCT(ColumnStats, WIRE_NUMBER(w, s->has_min), WIRE_NUMBER(w, s->has_max),
                WIRE_BY(s->min, if (s->has_min) wire_value(w, &s->min)),
                WIRE_BY(s->max, if (s->has_max) wire_value(w, &s->max)), WIRE_NUMBER(w, s->nulls));
}

static void wire_bucket_run(Wire *w, BucketRun *run) {
    WIRE_STRUCT(BucketRun, WIRE_NUMBER(w, run->bucket), WIRE_NUMBER(w, run->first_row),
                WIRE_NUMBER(w, run->rows));
}

// The rest is in the file's other members, or is for the log alone.
static void wire_add(Wire *w, json_t **add) {
    Arena *arena = wire_arena(w);
    Str text = {0};
    if (*add) {
        json_t *needed = json_pack("{s:O*,s:O*}", "path", json_object_get(*add, "path"),
                                   "deletionVector", delta_vector_of(*add));
        text = json_to_text(arena, needed);
        json_decref(needed);
    }
    wire_str(w, &text);
    WIRE_LOCAL(w, *add, text.len ? json_parse(arena, text) : NULL);
}

void wire_data_file(Wire *w, const Table *table, DataFile *f) {
    WIRE_STRUCT(DataFile, WIRE_STR(w, f->path), WIRE_NUMBER(w, f->size), WIRE_NUMBER(w, f->rows),
                WIRE_NUMBER(w, f->deleted_rows), WIRE_AS(w, f->partition, wire_values),
                WIRE_ARRAY(w, f->stats, table->columns.count, wire_column_stats),
                WIRE_NUMBER(w, f->layout_id), WIRE_LIST(w, f->buckets, wire_bucket_run),
                WIRE_STR(w, f->range), WIRE_AS(w, f->add, wire_add), WIRE_NUMBER(w, f->elsewhere));
}

void wire_table_file(Wire *w, const Table *table, const DataFile **file) {
    size_t place = wire_reads(w) ? 0 : (size_t)(*file - table->files.items);
    wire_size(w, &place);
    if (!wire_check(w, place < table->files.count)) return;
    DataFile *slot = &table->files.items[place];
    WIRE_LOCAL(w, *slot, (DataFile){0});
    wire_data_file(w, table, slot);
    WIRE_LOCAL(w, *file, slot);
}
