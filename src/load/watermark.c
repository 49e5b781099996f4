// The watermark: where a run starts to read, and where it leaves the next one.
#include <pthread.h>

#include "convert/collation.h"
#include "convert/tsql_time.h"
#include "expr/compute.h"
#include "load/internal.h"
#include "tsql/parse/parser.h"

// Types `text`, in which @a and @b stand for the values.
static bool bind_formula(Load *l, const char *text, const Expr *first, const Expr *second,
                         const Expr **out) {
    Binder *b = l->binder;
    Statements parsed = {0};
    Parameters parameters = {0};
    Script *script = CLONE(l->arena, (Script){.name = STR("<watermark>"),
                                              .text = str_format(l->arena, "PRINT %s", text)});
    TRY(tsql_parse_with_parameters(l->arena, script,
                                   CLONE(l->arena, (Script){.text = STR("@a int, @b int")}),
                                   &parameters, &parsed, l->diag));
    size_t outer = b->variables.count;
    APPEND(l->arena, &b->variables, (Variable){.name = STR("@a"), .value = first});
    APPEND(l->arena, &b->variables, (Variable){.name = STR("@b"), .value = second});
    bool ok = bind_value(b, &(Scope){0}, parsed.items->value, out);
    b->variables.count = outer;
    return ok;
}

static bool look_back(Load *l, Type type, const Expr **start) {
    const LoadDef *def = l->def;
    bool is_time = type_dates_changes(type);
    if (is_time ? !def->lookback_seconds : def->lookback_seconds || !tsql_is_numeric(type)) {
        return FAIL(l->diag, E_TYPE_MISMATCH, def->lookback->pos,
                    "LOOKBACK takes SECONDS, MINUTES, HOURS or DAYS for a date or time, and a bare "
                    "number for a number");
    }
    Value amount;
    TRY(bind_constant(l->binder, def->lookback, is_time ? NULLABLE(INT32) : TYPE(NULL), &amount));
    if (amount.null || !tsql_is_numeric(amount.type) ||
        (type_is_real(amount.type) ? amount.real < 0 : amount.integer < 0))
        return FAIL(l->diag, E_BAD_ARGUMENT, def->lookback->pos,
                    "LOOKBACK takes a number that is not negative");
    if (!*start) return true;
    if (!is_time)
        return bind_formula(l, "@a - @b", *start, expr_constant(l->arena, amount, l->pos), start);
    Value reached;
    TRY(evaluate(l->binder, *start, &reached));
    Int128 us =
        moment_utc(tsql_moment(&reached)) - amount.integer * def->lookback_seconds * 1000000;
    *start = expr_constant(
        l->arena, value_integer(TYPE(TIMESTAMP), MAX(us, type_min(TYPE(TIMESTAMP)))), l->pos);
    return true;
}

static bool read_reached(Load *l, Type type, Value *out) {
    const Expr *e = expr_constant(l->arena, value_text(TYPE(STRING), l->design.reached), l->pos);
    if (type.kind == TYPE_BINARY) TRY(bind_formula(l, "CONVERT(varbinary(max), @a, 1)", e, e, &e));
    if (tsql_has_length(type)) type.length = type.flavor = 0;
    return bind_assign(l->binder, e, type, l->pos, &e) && evaluate(l->binder, e, out);
}

bool watermark_start(Load *l, Type type, const Expr **out) {
    Value reached;
    *out = NULL;
    if (l->design.reached.ptr) {
        TRY(read_reached(l, type, &reached));
        *out = expr_constant(l->arena, reached, l->pos);
    }
    return !l->def->lookback || look_back(l, type, out);
}

struct Gauge {
    Sink sink;
    int64_t time_us;
    pthread_mutex_t lock;  // Guards the rest.
    Value greatest;
    Builder storage;
};

static bool measure(Sink *sink, int worker, const Batch *batch, Order order, Diag *diag) {
    (void)worker, (void)order, (void)diag;
    Gauge *gauge = (Gauge *)sink;
    Value greatest = value_null(batch->columns->type);
    bool is_time = type_dates_changes(greatest.type);
    for (size_t row = 0; row < batch->rows; row++) {
        Value value = vector_get(batch->columns, row);
        if (collation_compare(&value, &greatest) > 0 &&
            (!is_time || moment_utc(tsql_moment(&value)) <= gauge->time_us))
            greatest = value;
    }
    pthread_mutex_lock(&gauge->lock);
    if (collation_compare(&greatest, &gauge->greatest) > 0)
        gauge->greatest = value_keep(&gauge->storage, greatest);
    sink->rows_written += batch->rows;
    pthread_mutex_unlock(&gauge->lock);
    return true;
}

Gauge *watermark_measure(Load *l, Rel *rows, const Expr *column) {
    Gauge *gauge = NEW(l->arena, Gauge);
    *gauge = (Gauge){{.write = measure, .finish = sink_finish_nothing},
                     l->time_us,
                     PTHREAD_MUTEX_INITIALIZER,
                     value_null(column->type),
                     {.arena = arena_open(l->arena)}};
    add_sink(l, rows, column, &gauge->sink);
    return gauge;
}

// It never goes back, though LOOKBACK reads from before it.
bool watermark_advance(Load *l, const Gauge *gauge) {
    Value greatest = gauge->greatest, reached = value_null(greatest.type);
    l->rows_read = (int64_t)gauge->sink.rows_written;
    if (l->design.reached.ptr) TRY(read_reached(l, greatest.type, &reached));
    if (collation_compare(&greatest, &reached) <= 0) return true;
    Type type = greatest.type;
    const char *formula = tsql_is_temporal(type)     ? "CONVERT(nvarchar(max), @a, 126)"
                          : type_is_real(type)       ? "CONVERT(nvarchar(max), @a, 3)"
                          : tsql_is_money(type)      ? "CONVERT(nvarchar(max), @a, 2)"
                          : type.kind == TYPE_BINARY ? "CONVERT(nvarchar(max), @a, 1)"
                                                     : "CAST(@a AS nvarchar(max))";
    const Expr *e = expr_constant(l->arena, greatest, l->pos);
    Value text;
    TRY(bind_formula(l, formula, e, e, &e) && evaluate(l->binder, e, &text));
    l->design.reached = str_format(l->arena, "%.*s", STR_ARG(text.text));
    return true;
}
