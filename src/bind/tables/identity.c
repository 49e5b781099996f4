// Gives rows the values of an IDENTITY series, and keeps the series clear of explicit values.
#include "base/flavor.h"
#include "bind/tables/internal.h"
#include "expr/wire.h"
#include "table/change/row_id.h"

typedef struct {
    Function function;  // First, so that a kernel can find the rest.
    Transaction *transaction;
    const Table *table;
    Column column;
    Session *session;  // Or null.
} Series;

int identity_place(Columns columns) {
    EACH (column, columns) {
        if (column->identity.step) return (int)(column - columns.items);
    }
    return -1;
}

bool check_identity_type(Binder *b, const Column *column, Pos pos) {
    Type type = column->type;
    bool is_whole = tsql_is_exact(type) && type.kind != TYPE_BOOL && !type.scale;
    return (is_whole && !type.nullable) ||
           FAIL(b->diag, E_IDENTITY_TYPE, pos,
                "the IDENTITY column '%.*s' must be of a whole-number type, and NOT NULL",
                STR_ARG(column->name));
}

static void note_last(const Call *call) {
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    Session *session = ((const Series *)call->function)->session;
    if (!session || !call->rows) return;
    pthread_mutex_lock(&lock);
    session->new_identity = (LastIdentity){true, vector_integer(&call->result, call->rows - 1)};
    pthread_mutex_unlock(&lock);
}

static bool check_range(const Column *column, Int128 value, Diag *diag) {
    if (value >= type_min(column->type) && value <= type_max(column->type)) return true;
    diag_set(diag, E_OVERFLOW, NOWHERE,
             "arithmetic overflow: the IDENTITY column '%.*s' has run out of values",
             STR_ARG(column->name));
    diag_hint(diag, "Give it a wider type with ALTER COLUMN.");
    return false;
}

// Gives the first of `count` values, of which there is at least one.
static bool draw_values(Transaction *transaction, const Table *table, const Column *column,
                        int64_t count, Int128 *out, Diag *diag) {
    Identity identity = column->identity;
    int64_t first;
    TRY(catalog_reserve_identity(transaction, table, count, &first, diag));
    *out = identity.seed + (Int128)first * identity.step;
    return check_range(column, *out, diag) &&
           check_range(column, *out + (Int128)(count - 1) * identity.step, diag);
}

static bool next_kernel(Call *call) {
    const Series *series = (const Series *)call->function;
    Int128 value = 0;
    TRY(!call->rows || draw_values(series->transaction, series->table, &series->column,
                                   (int64_t)call->rows, &value, call->diag));
    for (size_t row = 0; row < call->rows; row++, value += series->column.identity.step)
        vector_set_integer(&call->result, row, value);
    note_last(call);
    return true;
}

bool identity_skip(Transaction *transaction, const Table *table, Identity identity, Int128 value,
                   Diag *diag) {
    assert(identity.step);
    Int128 distance = value - identity.seed;
    if (distance && (distance < 0) != (identity.step < 0)) return true;
    // Half of the steps stay free, so that counting on from here cannot overflow.
    Int128 end = MIN(distance / identity.step + 1, INT64_MAX / 2);
    return catalog_skip_identity(transaction, table, (int64_t)end, diag);
}

static bool given_kernel(Call *call) {
    const Series *series = (const Series *)call->function;
    Identity identity = series->column.identity;
    Int128 furthest = (Int128)identity.seed - identity.step;
    EACH_ROW (row, call) {
        Int128 value = vector_integer(&call->args[0], row);
        furthest = identity.step > 0 ? MAX(furthest, value) : MIN(furthest, value);
        vector_set_integer(&call->result, row, value);
    }
    note_last(call);
    return identity_skip(series->transaction, series->table, identity, furthest, call->diag);
}

static const Expr *series_call(Binder *b, Kernel *kernel, const Table *table, const Column *column,
                               Exprs args, Pos pos) {
    Series series = {{.name = "IDENTITY", .kernel = kernel, .varies = true},
                     b->transaction,
                     table,
                     *column,
                     b->environment->session};
    return expr_call(b->arena, &CLONE(b->arena, series)->function, column->type, args, pos);
}

const Expr *identity_next(Binder *b, const Table *table, const Column *column, Pos pos) {
    return series_call(b, next_kernel, table, column, (Exprs){0}, pos);
}

const Expr *identity_given(Binder *b, const Table *table, const Column *column, const Expr *given) {
    return series_call(b, given_kernel, table, column, EXPRS(b->arena, given), given->pos);
}

typedef struct {
    Arena *arena;
    IdentityUse *use;
} Detaching;

static const Expr *detach_call(void *context, const Expr *e) {
    const Detaching *d = context;
    Kernel *kernel = e->function ? e->function->kernel : NULL;
    if (kernel != next_kernel && kernel != given_kernel) return NULL;
    *d->use = kernel == next_kernel ? IDENTITY_DRAWN : IDENTITY_GIVEN;
    return kernel == given_kernel ? e->args.items[0]
                                  : expr_constant(d->arena, value_integer(e->type, 0), e->pos);
}

const Expr *identity_detach(Arena *arena, const Expr *value, IdentityUse *use) {
    return expr_rewrite(arena, value, detach_call, &(Detaching){arena, use});
}

typedef struct {
    Function function;  // First, as above.
    int64_t step;
    Values firsts;  // For each file.
} Drawn;

static bool drawn_kernel(Call *call) {
    const Drawn *drawn = (const Drawn *)call->function;
    EACH_ROW (row, call) {
        int64_t id = ARG(call, 0, int64_t)[row];
        vector_set_integer(
            &call->result, row,
            drawn->firsts.items[row_id_file(id)].integer + (Int128)row_id_place(id) * drawn->step);
    }
    return true;
}

static void wire_drawn(Wire *w, void *drawn) {
    Drawn *d = drawn;
    WIRE_STRUCT(Drawn, WIRE_AS(w, d->function, wire_function_members), WIRE_NUMBER(w, d->step),
                WIRE_AS(w, d->firsts, wire_values));
}

static void set_last(Binder *b, Int128 value) {
    if (b->environment->session)
        b->environment->session->new_identity = (LastIdentity){true, value};
}

bool identity_for_files(Binder *b, const Table *table, DataFiles files, const Function **out) {
    static const Portable portable = {sizeof(Drawn), wire_drawn};
    const Column *column = &table->columns.items[identity_place(table->columns)];
    Drawn *drawn = CLONE(
        b->arena, (Drawn){{"IDENTITY", .kernel = drawn_kernel, .safe = true, .portable = &portable},
                          .step = column->identity.step});
    *out = &drawn->function;
    int64_t count = 0;
    Int128 value;
    EACH (file, files) count += file->rows;
    if (!count) return true;
    TRY(draw_values(b->transaction, table, column, count, &value, b->diag));
    EACH (file, files) {
        APPEND(b->arena, &drawn->firsts, value_integer(column->type, value));
        value += (Int128)file->rows * drawn->step;
    }
    set_last(b, value - drawn->step);
    return true;
}

bool identity_skip_files(Binder *b, const Table *table, DataFiles files, size_t place) {
    Identity identity = table->columns.items[identity_place(table->columns)].identity;
    const Value *furthest = NULL;
    EACH (file, files) {
        const ColumnStats *stats = &file->stats[place];
        const Value *own = identity.step > 0 ? &stats->max : &stats->min;
        if (stats->has_max &&
            (!furthest || (own->integer > furthest->integer) == (identity.step > 0)))
            furthest = own;
    }
    if (!furthest) return true;
    set_last(b, furthest->integer);
    return identity_skip(b->transaction, table, identity, furthest->integer, b->diag);
}
