// FROM NEW FILES: narrows the query's scan to the files that are new, and tells each row's file.
#include "bind/change/lineage.h"
#include "bind/files/parquet.h"
#include "load/ledger.h"

static bool is_among(Rels rels, const Rel *rel) {
    EACH (each, rels) {
        if (*each == rel) return true;
    }
    return false;
}

static void list_nodes(Arena *arena, Rel *rel, Rels *nodes) {
    if (is_among(*nodes, rel)) return;
    APPEND(arena, nodes, rel);
    EACH (input, rel->inputs) list_nodes(arena, *input, nodes);
}

Rels file_scans_of(Load *l, Rel *query) {
    Rels nodes = {0}, scans = {0};
    list_nodes(l->arena, query, &nodes);
    EACH (node, nodes) {
        if ((*node)->kind == REL_EXTRACT) APPEND(l->arena, &scans, *node);
    }
    return scans;
}

static bool find_scan(Load *l, Rel *query, Rel **out) {
    Rels scans = file_scans_of(l, query);
    size_t count = scans.count;
    if (count == 1) {
        *out = scans.items[0];
        return true;
    }
    diag_set(l->diag, E_INVALID, l->statement->query->pos,
             "NEW FILES needs a query with one external table or OPENROWSET over text or Parquet "
             "files, and this has %zu",
             count);
    diag_hint(l->diag, count ? "Load the other files into a table first." : "Load FROM CHANGES.");
    return false;
}

// The planner lists the files, so those that the query rules out by name stay new. As text, none of
// them is opened.
bool new_files_choose(Load *l, Rel *query) {
    Rel *scan;
    TRY(find_scan(l, query, &scan));
    scan->files.format = FORMAT_TEXT;
    Forecast forecast = load_forecast(l, query, scan);
    const ListedFiles *listed = scan->files.list;
    if (!listed) return true;
    if (listed->failure) {
        *l->diag = *listed->failure;
        return diag_at(l->diag, scan->pos, false);
    }
    TRY(diag_at(l->diag, scan->pos, ledger_compare(l, listed->files, &l->arrivals)));
    double new_bytes = 0;
    EACH (arrival, l->arrivals) new_bytes += (*arrival)->is_new ? (double)(*arrival)->file.size : 0;
    l->expected_rows = forecast.rows * new_bytes / (double)MAX(file_scan_bytes(&scan->files), 1);
    l->live_fields = forecast.live;
    return true;
}

// A way down to the scan on which every row has one of the scan's rows.
static bool trace(Arena *arena, const Rel *rel, const Rel *scan, Rels *dead_ends, Lineage *path) {
    TRY(!is_among(*dead_ends, rel));
    size_t depth = path->count, inputs = row_keeping_inputs(rel);
    APPEND(arena, path, (LineageStep){rel, 0});
    if (rel == scan) return true;
    if (rel->kind == REL_JOIN && rel->join != JOIN_INNER) inputs = rel->join != JOIN_FULL;
    for (size_t i = 0; i < inputs; i++) {
        path->items[depth].input = i;
        if (trace(arena, rel->inputs.items[i], scan, dead_ends, path)) return true;
    }
    path->count = depth;
    APPEND(arena, dead_ends, (Rel *)rel);
    return false;
}

static bool add_file_column(Load *l, Rel *scan, Rel **query) {
    RelMaker *m = l->binder->maker;
    Lineage path = {0};
    Fields own = (*query)->fields;
    if (!trace(l->arena, *query, scan, &(Rels){0}, &path)) {
        diag_set(
            l->diag, E_INVALID, l->statement->query->pos,
            "with no KEY, each row of NEW FILES must come from one file, so the query cannot "
            "aggregate, use DISTINCT or UNION, or have the files on an outer join's null side");
        diag_hint(l->diag,
                  "Give the load a KEY, or load the rows as they are and query the target.");
        return false;
    }
    Fields file = {0};
    APPEND(l->arena, &file, rel_field(m, STR(FILE_COLUMN), TYPE(STRING)));
    *query = rel_append(
        m, scan,
        EXPRS(l->arena, expr_retype(l->arena, field_expr(l->arena, scan->fields.items[FACT_PATH]),
                                    TYPE(STRING))),
        file);
    for (size_t i = path.count - 1; i--;) *query = pass_fields(m, path.items[i], *query, file);
    *query = rel_pick(m, *query, fields_concat(l->arena, own, file));
    return true;
}

bool new_files_narrow(Load *l, Rel **query) {
    Rel *scan;
    TRY(find_scan(l, *query, &scan));
    ListedFiles *list = NEW(l->arena, ListedFiles);
    EACH (arrival, l->arrivals) {
        (*arrival)->rows = 0;
        if ((*arrival)->is_new) APPEND(l->arena, &list->files, (*arrival)->file);
    }
    FileSet *set = arena_copy(l->arena, scan->files.set, sizeof *set);
    set->patterns = (FilePatterns){0};
    scan->files.set = set;
    scan->files.list = list;
    if (!l->def->key.count) TRY(add_file_column(l, scan, query));
    if (list->files.count) {
        return scan->files.format != FORMAT_PARQUET ||
               diag_at(l->diag, scan->pos,
                       group_parquet_files(l->arena, scan, l->live_fields, list, l->diag));
    }
    // An aggregate of no files would still have a row.
    Rel nothing = {.kind = REL_VALUES, .pos = l->pos, .fields = (*query)->fields};
    *query = rel_new(l->binder->maker, nothing, NULL, NULL);
    return true;
}

// The state's copies of the rows that came from files which have now come again.
static bool rows_given_before(Load *l, Stream *out) {
    RelMaker *m = l->binder->maker;
    Rel paths = {.kind = REL_VALUES, .pos = l->pos};
    APPEND(l->arena, &paths.fields, rel_field(m, STR(""), TYPE(STRING)));
    EACH (arrival, l->arrivals) {
        Value path = value_text(TYPE(STRING), (*arrival)->file.constants.items[FACT_PATH].text);
        if ((*arrival)->is_new && (*arrival)->entry)
            APPEND(l->arena, &paths.rows, EXPRS(l->arena, expr_constant(l->arena, path, l->pos)));
    }
    *out = (Stream){0};
    TRY(!paths.rows.count || stream_of_part(l, STATE, out));
    if (!out->rel) return true;
    out->rel = join_on(l->binder, JOIN_LEFT_SEMI, out->rel, rel_new(m, paths, NULL, NULL),
                       expr_compare(l->arena, OP_EQUAL, false, out->slots[SLOT_FILE],
                                    field_expr(l->arena, paths.fields.items[0])));
    return true;
}

static bool delete_rows(Load *l, Part part, Stream rows) {
    if (!l->parts[part].table) return true;
    rows = stream_filter(l, rows, slot_equals(l, rows, SLOT_ORIGIN, part));
    TRY(add_changes(
        l->binder, l->parts[part].table,
        (RowChanges){.rows = rows.rel, rows.slots[SLOT_ROW_ID], expr_bool(l->arena, false)},
        l->pos));
    last_write(l)->uncounted = part != TARGET;
    return true;
}

bool new_files_take_back(Load *l) {
    Stream given, stored[2];
    TRY(rows_given_before(l, &given));
    if (!given.rel) return true;
    TRY(stream_of_part(l, TARGET, &stored[0]) && stream_of_part(l, PARKED_ROWS, &stored[1]) &&
        delete_rows(l, STATE, given));
    Stream rows = stream_union(l, stored, 2);
    if (rows.rel) {
        rows = stream_pair_off(l, rows, given, source_slots(l), PAIRED);
        TRY(delete_rows(l, TARGET, rows) && delete_rows(l, PARKED_ROWS, rows));
    }
    l->learned = true;
    return load_flush(l, &l->counts.of[DELETED]);
}
