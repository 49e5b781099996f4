// Gives rows the values of an IDENTITY series, and keeps the series clear of explicit values.
#include "base/flavor.h"
#include "bind/tables/internal.h"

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

static bool next_kernel(Call *call) {
    const Series *series = (const Series *)call->function;
    Identity identity = series->column.identity;
    Int128 least = type_min(series->column.type), greatest = type_max(series->column.type);
    int64_t first;
    TRY(catalog_reserve_identity(series->transaction, series->table, (int64_t)call->rows, &first,
                                 call->diag));
    Int128 value = identity.seed + (Int128)first * identity.step;
    for (size_t row = 0; row < call->rows; row++, value += identity.step) {
        if (value < least || value > greatest) {
            diag_set(call->diag, E_OVERFLOW, NOWHERE,
                     "arithmetic overflow: the IDENTITY column '%.*s' has run out of values",
                     STR_ARG(series->column.name));
            diag_hint(call->diag, "Give it a wider type with ALTER COLUMN.");
            return false;
        }
        vector_set_integer(&call->result, row, value);
    }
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
