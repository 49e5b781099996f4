// The source of a REL_REMOTE: the server's values, stored into the declared columns by name.
#include "bind/files/stored.h"
#include "convert/parse.h"
#include "expr/compute.h"
#include "streams/remote_filter.h"
#include "streams/streams.h"
#include "tsql/typing.h"

typedef struct {
    Source source;
    const Rel *scan;
    Remote *remote;
    const Expr **values;  // For each field that is used. A fetched column's id is its place.
    Arena *scratch;
    Ints ids, wanted;
    int all_rows[BATCH_ROWS];
    atomic_bool taken;
} RemoteSource;

static bool blame_column(const Rel *scan, Arena *arena, Field field, Diag *diag) {
    return blame_file(diag,
                      str_format(arena, "the column %s of %.*s", diag_show(field.name).text,
                                 STR_ARG(remote_scan_name(arena, scan))),
                      false);
}

static bool read_numeral(Call *call) {
    Type type = call->result.type;
    EACH_ROW (row, call) {
        Str text = call_text(call, 0, row);
        Int128 n;
        ParseResult result = parse_decimal(text, type, NUMBER_HALF_AWAY, &n);
        if (result != PARSE_OK && (result != PARSE_ROUNDED || call->function->variant)) {
            diag_set(call->diag, E_OVERFLOW, NOWHERE, "%s cannot hold %s",
                     TYPE_NAME(call->arena, type), diag_show(text).text);
            diag_hint(call->diag, "Declare the column with a type that suits its values.");
            return false;
        }
        vector_set_integer(&call->result, row, n);
    }
    return true;
}

// A number that arrives as text is still a number, and a time that arrives in UTC has a zone.
static bool type_conversion(Typer *t, const Rel *scan, const RemoteColumn *column, int id,
                            Field field, const Expr **out) {
    static const Function rounding = {"numeric", .kernel = read_numeral};
    static const Function exact = {"numeric", .kernel = read_numeral, .variant = true};
    Type to = field.type;
    const Expr *e = expr_column(t->arena, id, column->type, scan->pos);
    if (column->is_numeral && tsql_is_exact(to)) {
        Type via = to.kind == TYPE_DECIMAL ? DECIMAL(MOST_PRECISION, to.scale) : column->inferred;
        e = expr_call(t->arena, scan->remote->is_inferred ? &exact : &rounding,
                      type_nullable(via, true), EXPRS(t->arena, e), scan->pos);
    }
    if (tsql_is_offset(column->inferred) && tsql_is_text(to))
        TRY(tsql_convert(t, e, column->inferred, scan->pos, &e));
    return scan->remote->language->store(t, e, &(Column){.name = field.name, .type = to}, scan->pos,
                                         out);
}

static bool column_missing(Arena *arena, const Rel *scan, const RemoteTable *table, Str name,
                           Diag *diag) {
    diag_set(diag, E_UNKNOWN_COLUMN, NOWHERE, "%.*s has no column named %s",
             STR_ARG(remote_scan_name(arena, scan)), diag_show(name).text);
    Nearest nearest = {.wanted = name};
    EACH (column, table->columns) nearest_offer(&nearest, column->name);
    diag_suggest(diag, &nearest);
    return false;
}

static bool match_columns(RemoteSource *s, Arena *arena, const RemoteTable *table, const bool *live,
                          RemoteColumns *out, Diag *diag) {
    Typer typer = s->scan->remote->typer;
    typer.arena = arena;
    typer.diag = diag;
    for (size_t i = 0; i < s->scan->fields.count; i++) {
        if (!live[i]) continue;
        Field field = s->scan->fields.items[i];
        const RemoteColumn *column = remote_column(table, field.name);
        if (!column) return column_missing(arena, s->scan, table, field.name, diag);
        if (!type_conversion(&typer, s->scan, column, (int)out->count, field, &s->values[i]))
            return blame_column(s->scan, arena, field, diag);
        APPEND(arena, &s->ids, (int)out->count);
        APPEND(arena, out, *column);
    }
    return true;
}

// One connection gives one stream, so there is one lane.
static void *open_lane(Source *source, Ints wanted) {
    RemoteSource *s = (RemoteSource *)source;
    if (atomic_exchange(&s->taken, true)) return NULL;
    s->wanted = wanted;
    return s;
}

static bool fill_column(RemoteSource *s, const Batch *fetched, int field, Vector *out, Diag *diag) {
    const Expr *e = s->values[field];
    size_t bytes = fetched->rows * type_width(out->type);
    if (!e) {
        memset(out->data, 0, bytes);
        return true;
    }
    Vector values;
    PickedRows rows = {s->ids, fetched->columns, {s->all_rows, fetched->rows, fetched->rows}};
    if (e->kind == EXPR_COLUMN) {
        values = fetched->columns[e->column];
    } else if (!expr_compute(s->scratch, e, rows, &values, diag)) {
        return blame_column(s->scan, s->scratch, s->scan->fields.items[field], diag);
    }
    memcpy(out->data, values.data, bytes);
    if (out->type.nullable && values.valid)
        memcpy(out->valid, values.valid, (fetched->rows + 63) / 64 * sizeof *out->valid);
    return true;
}

static bool read_rows(Source *source, void *lane, Batch *batch, int64_t *split, Diag *diag) {
    RemoteSource *s = lane;
    Batch fetched = {0};
    TRY(!s || remote_fetch(s->remote, &fetched, diag));
    *split = 0;
    batch->rows = fetched.rows;
    if (!fetched.rows) return true;
    arena_reset(s->scratch);
    for (size_t i = 0; i < s->wanted.count; i++)
        TRY(fill_column(s, &fetched, s->wanted.items[i], &batch->columns[i], diag));
    source->rows_read += fetched.rows;
    return true;
}

static bool finish(Source *source, Diag *diag) {
    (void)diag;
    arena_reset(((RemoteSource *)source)->scratch);
    return true;
}

bool open_remote_source(Arena *arena, Runtime *runtime, const Rel *scan, const bool *live,
                        const Expr *demand, Source **out, Diag *diag) {
    const RemoteScan *remote = scan->remote;
    *out = remote->client_rows;
    if (*out) return true;
    RemoteSource *s = NEW(arena, RemoteSource);
    s->scan = scan;
    s->values = NEW_ARRAY(arena, const Expr *, scan->fields.count);
    s->scratch = arena_open(arena);
    for (int row = 0; row < BATCH_ROWS; row++) s->all_rows[row] = row;
    RemoteTable table;
    RemoteColumns columns = {0};
    TRY(data_source_connect(arena, runtime, &remote->source, &s->remote, diag) &&
        remote_describe(s->remote, arena, remote->name, &table, diag) &&
        match_columns(s, arena, &table, live, &columns, diag));
    s->source = (Source){.columns = fields_columns(arena, scan->fields),
                         .estimated_rows = table.estimated_rows ?: GUESSED_REMOTE_ROWS,
                         .most_lanes = 1,
                         .open_lane = open_lane,
                         .read = read_rows,
                         .finish = finish};
    *out = &s->source;
    Str filter = demand && remote->source.pushes_filters
                     ? remote_filter(arena, s->remote, &table, scan->fields, demand)
                     : (Str){0};
    return remote_select(s->remote, table.name, columns, filter, diag);
}
