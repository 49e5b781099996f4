// The rows that one object gives to the `sys.tarn_` views.
#include <roaring/roaring.h>

#include "bind/modules/body.h"
#include "bind/system/rows.h"
#include "bind/tables/tables.h"
#include "bind/usql/code.h"
#include "catalog/ranges.h"
#include "convert/collation.h"

static const char *storage_of(const Layout *layout) {
    if (layout->storage == STORED_HEAP) return "HEAP";
    return layout->storage == STORED_COLUMNSTORE || !layout->clustered.count
               ? "CLUSTERED COLUMNSTORE"
               : "CLUSTERED";
}

static Str index_name(Arena *arena, const Table *table) {
    if (table->layout.storage == STORED_HEAP) return (Str){0};
    return table->layout.index_name.len ? table->layout.index_name
                                        : str_format(arena, "ClusteredIndex_%d", table->stamp.id);
}

bool list_object(Listing *l, const CatalogEntry *e) {
    const Table *table = e->table;
    const Layout *layout = table ? &table->layout : &(Layout){.storage = STORED_HEAP};
    bool is_table = *e->type == 'U', has_identity = false;
    EACH (column, table ? table->columns : (Columns){0}) has_identity |= column->identity.step != 0;
    const char *distribution = layout_is_hashed(layout)                         ? "HASH"
                               : layout->distribution == DISTRIBUTION_REPLICATE ? "REPLICATE"
                                                                                : "ROUND_ROBIN";
    ADD_ROW(l, cell_text(e->name.table), cell_number(e->stamp.id), cell_number(e->schema_id),
            cell_text(e->name.schema), cell_word(e->type), cell_number(e->stamp.created_us),
            cell_number(e->stamp.modified_us), cell_text(is_table ? (Str){0} : e->definition->text),
            cell_number(is_table && !table), cell_number(has_identity),
            cell_word(table ? distribution : NULL), cell_word(is_table ? storage_of(layout) : NULL),
            cell_text(table ? index_name(l->binder->arena, table) : (Str){0}),
            cell_number(layout->ranges.partitioned ? layout->ranges.right : NO_NUMBER),
            cell_number((int64_t)range_count(&layout->ranges)),
            cell_number((int64_t)(table ? table->columns : e->definition->columns).count));
    return true;
}

static int64_t characters_of(Type type) {
    return tsql_is_text(type) || type.kind == TYPE_BINARY ? (type.length ? type.length : -1)
                                                          : NO_NUMBER;
}

// A view whose tables or files are gone has no columns.
static bool columns_of(Binder *b, const CatalogEntry *e, Columns *out) {
    *out = e->table ? e->table->columns : e->definition->columns;
    if (e->table || e->definition->kind != DEFINITION_VIEW || b->lists_view_columns) return true;
    Rel *rows;
    b->lists_view_columns = true;
    bool bound = bind_view(b, e->definition, NOWHERE, &rows);
    b->lists_view_columns = false;
    if (bound) *out = fields_columns(b->arena, rows->fields);
    return bound || b->diag->number || b->diag->code == E_UNSUPPORTED ||
           is_usql_definition(e->definition);
}

static int64_t distribution_ordinal(const Layout *layout, int column) {
    for (size_t i = 0; layout_is_hashed(layout) && i < layout->distribution_key.count; i++) {
        if (layout->distribution_key.items[i].column == column) return (int64_t)i + 1;
    }
    return 0;
}

bool list_columns(Listing *l, const CatalogEntry *e) {
    Columns columns;
    TRY(columns_of(l->binder, e, &columns));
    const Layout *layout = e->table ? &e->table->layout : NULL;
    EACH (c, columns) {
        int place = (int)(c - columns.items);
        Type type = tsql_native_type(c->type);
        TypeFacts facts = tsql_type_facts(type);
        bool counts = c->identity.step != 0;
        ADD_ROW(
            l, cell_number(e->stamp.id), cell_number(place + 1), cell_text(c->name),
            cell_word(facts.name), cell_number(facts.max_length), cell_number(characters_of(type)),
            cell_number(facts.precision), cell_number(facts.scale),
            cell_text(tsql_is_text(type) ? collation_name(l->binder->arena, type.collation)
                                         : (Str){0}),
            cell_number(type.nullable), cell_text(c->default_text.len ? c->default_text : (Str){0}),
            cell_number(c->default_text.len ? default_id(e->stamp.id, place + 1) : 0),
            cell_number(counts ? c->identity.seed : NO_NUMBER),
            cell_number(counts ? c->identity.step : NO_NUMBER),
            cell_number(layout ? distribution_ordinal(layout, place) : NO_NUMBER),
            cell_number(layout && layout->ranges.partitioned && layout->ranges.column == place));
    }
    return true;
}

bool list_parameters(Listing *l, const CatalogEntry *e) {
    Module module;
    if (*e->type == 'U' || is_usql_definition(e->definition)) return true;
    TRY(module_parse(l->binder->arena, e->definition, &module, l->binder->diag));
    EACH (p, module.statement->parameters) {
        TypeFacts facts = tsql_type_facts(p->type);
        ADD_ROW(l, cell_number(e->stamp.id),
                cell_number(p - module.statement->parameters.items + 1), cell_text(p->name.text),
                cell_word(facts.name), cell_number(facts.max_length),
                cell_number(characters_of(p->type)), cell_number(facts.precision),
                cell_number(facts.scale), cell_number(p->output));
    }
    return true;
}

static void add_key(Listing *l, const Table *table, int64_t id, const char *kind, IndexNote note) {
    EACH (part, note.columns) {
        ADD_ROW(l, cell_number(table->stamp.id), cell_number(id), cell_word(kind),
                cell_text(note.name), cell_number(note.updated_us),
                cell_number(part - note.columns.items + 1), cell_number(part->column + 1),
                cell_number(part->descending));
    }
}

bool list_index_columns(Listing *l, const CatalogEntry *e) {
    static const char *const kinds[] = {[NOTE_PRIMARY_KEY] = "PK",
                                        [NOTE_UNIQUE] = "UQ",
                                        [NOTE_INDEX] = "INDEX",
                                        [NOTE_STATISTICS] = "STATISTICS"};
    if (!e->table) return true;
    const Layout *layout = &e->table->layout;
    add_key(l, e->table, 1, "CLUSTERED",
            (IndexNote){.name = index_name(l->binder->arena, e->table),
                        .columns = layout->clustered,
                        .updated_us = e->stamp.modified_us});
    EACH (note, layout->notes)
        add_key(l, e->table, note - layout->notes.items + 2, kinds[note->kind], *note);
    return true;
}

bool list_table_constraints(Listing *l, const CatalogEntry *e) {
    if (!e->table) return true;
    Constraints constraints = list_constraints(l->binder->arena, e->table);
    EACH (c, constraints) {
        ADD_ROW(l, cell_text(c->name.len ? c->name : (Str){0}), cell_number(c->id),
                cell_number(e->schema_id), cell_number(e->stamp.id), cell_word(c->type),
                cell_number(e->stamp.created_us), cell_number(e->stamp.modified_us),
                cell_number(c->place));
    }
    return true;
}

// As text that casts back to the column's type.
static bool boundary_text(Binder *b, Value boundary, Value *out) {
    const Expr *text;
    if (boundary.type.flavor == FLAVOR_DATETIME) boundary.type = tsql_datetime2(3);
    return bind_assign(b, expr_constant(b->arena, boundary, NOWHERE), NULLABLE(STRING), NOWHERE,
                       &text) &&
           evaluate(b, text, out);
}

bool list_partitions(Listing *l, const CatalogEntry *e) {
    if (!e->table) return true;
    RowCounts counts;
    Values boundaries = e->table->layout.ranges.boundaries;
    TRY(table_partition_rows(l->binder, e->table, &counts));
    for (size_t i = 0; i < counts.count; i++) {
        Value boundary = cell_word(NULL);
        if (i < boundaries.count) TRY(boundary_text(l->binder, boundaries.items[i], &boundary));
        ADD_ROW(l, cell_number(e->stamp.id), cell_number((int64_t)i + 1),
                cell_number(counts.items[i]), boundary);
    }
    return true;
}

static int64_t deleted_before(const roaring_bitmap_t *deleted, int64_t row) {
    return row ? (int64_t)roaring_bitmap_rank(deleted, (uint32_t)(row - 1)) : 0;
}

// A file with no tag counts as the first bucket of the first partition that it may be in.
bool list_buckets(Listing *l, const CatalogEntry *e) {
    if (!e->table) return true;
    Binder *b = l->binder;
    RangeMap map = range_map(b->arena, &e->table->layout.ranges);
    ADD_ROW(l, cell_number(e->stamp.id), cell_number(1), cell_number(0), cell_number(0),
            cell_number(0));
    EACH (file, e->table->files) {
        roaring_bitmap_t *deleted;
        TRY(table_deleted_rows(b->environment->store, e->table, file, b->arena, &deleted, b->diag));
        BucketRuns runs = file->buckets.count
                              ? file->buckets
                              : (BucketRuns){&(BucketRun){0, 0, MAX(file->rows, 0)}, 1, 1};
        int partition = range_span(&map, e->table->columns, file).first;
        EACH (run, runs) {
            int64_t gone = deleted_before(deleted, run->first_row + run->rows) -
                           deleted_before(deleted, run->first_row);
            ADD_ROW(
                l, cell_number(e->stamp.id), cell_number(partition + 1), cell_number(run->bucket),
                cell_number(run->rows - gone),
                cell_number(file->rows > 0 ? (int64_t)((Int128)file->size * run->rows / file->rows)
                                           : file->size));
        }
    }
    return true;
}
