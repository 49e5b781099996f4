// The watermark: where a run starts to read, and where it leaves the next one.
#include <pthread.h>

#include "convert/collation.h"
#include "convert/tsql_time.h"
#include "expr/compute.h"
#include "load/internal.h"
#include "tsql/parse/parser.h"

static bool bind_formula(Load *l, const char *text, const Expr **out) {
    Statements parsed = {0};
    Script *script = CLONE(l->arena, (Script){.text = str_format(l->arena, "PRINT %s", text)});
    return tsql_parse_with_parameters(l->arena, script,
                                      CLONE(l->arena, (Script){.text = STR("@a int, @b int")}),
                                      &(Parameters){0}, &parsed, l->diag) &&
           bind_value(l->binder, &(Scope){0}, parsed.items->value, out);
}

// Computes `text`, in which @a and @b stand for the values. A failure is the WATERMARK clause's.
static bool compute(Load *l, const char *text, Value first, Value second, Value *out) {
    Binder *b = l->binder;
    size_t outer = b->variables.count;
    const Expr *e;
    APPEND_NAMED(l->arena, &b->variables,
                 (Variable){.name = STR("@a"), .value = expr_constant(l->arena, first, l->pos)});
    APPEND_NAMED(l->arena, &b->variables,
                 (Variable){.name = STR("@b"), .value = expr_constant(l->arena, second, l->pos)});
    bool ok = bind_formula(l, text, &e) && evaluate(b, e, out);
    b->variables.count = outer;
    if (!ok) l->diag->pos = l->def->watermark.pos;
    return ok;
}

static bool look_back(Load *l, Type type, Value *start) {
    const LoadDef *def = l->def;
    bool is_time = tsql_is_dated(type);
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
    if (start->null) return true;
    if (type_is_integer(start->type) && type_is_integer(amount.type)) {
        start->integer = MAX(start->integer - amount.integer, type_min(start->type));
        return true;
    }
    if (!is_time) return compute(l, "@a - @b", *start, amount, start);
    Int128 us = moment_utc(tsql_moment(start)) - amount.integer * def->lookback_seconds * 1000000;
    *start = value_integer(TYPE(TIMESTAMP), MAX(us, type_min(TYPE(TIMESTAMP))));
    return true;
}

// Null if no run has reached any.
static bool read_reached(Load *l, Type type, Value *out) {
    *out = value_null(type);
    if (!l->design.reached.ptr) return true;
    Value text = value_text(TYPE(STRING), l->design.reached);
    if (type.kind == TYPE_BINARY)
        return compute(l, "CONVERT(varbinary(max), @a, 1)", text, text, out);
    if (tsql_has_length(type)) type.length = type.flavor = 0;
    const Expr *e;
    Pos pos = l->def->watermark.pos;
    return bind_assign(l->binder, expr_constant(l->arena, text, pos), type, pos, &e) &&
           evaluate(l->binder, e, out);
}

// Text that the target stores as a time or a number is ordered as that.
bool watermark_in(Load *l, const Rel *rows, const Expr **out) {
    Type type = type_nullable(l->watermark_type, true);
    *out = column_in(l, rows, l->def->watermark.text);
    return !*out || !tsql_is_text((*out)->type) ||
           (!tsql_is_temporal(type) && !tsql_is_numeric(type)) ||
           bind_assign(l->binder, *out, type, l->def->watermark.pos, out);
}

bool watermark_start(Load *l, Type type, const Expr **out) {
    Value start;
    TRY(read_reached(l, type, &start) && (!l->def->lookback || look_back(l, type, &start)));
    *out = start.null ? NULL : expr_constant(l->arena, start, l->pos);
    return true;
}

struct Gauge {
    Summary summary;
    int64_t time_us;
    pthread_mutex_t lock;  // Guards the rest.
    Value greatest;
    Builder storage;
    int64_t rows;
};

static void offer(Gauge *gauge, Value value) {
    if (collation_compare(&value, &gauge->greatest) > 0)
        gauge->greatest = value_keep(&gauge->storage, value);
}

static bool measure(Sink *sink, int worker, const Batch *batch, Order order, Diag *diag) {
    (void)worker, (void)order, (void)diag;
    Gauge *gauge = (Gauge *)sink;
    Value greatest = value_null(batch->columns->type);
    bool is_time = tsql_is_dated(greatest.type);
    for (size_t row = 0; row < batch->rows; row++) {
        Value value = vector_get(batch->columns, row);
        if (collation_compare(&value, &greatest) > 0 &&
            (!is_time || moment_utc(tsql_moment(&value)) <= gauge->time_us))
            greatest = value;
    }
    pthread_mutex_lock(&gauge->lock);
    offer(gauge, greatest);
    gauge->rows += (int64_t)batch->rows;
    pthread_mutex_unlock(&gauge->lock);
    return true;
}

static void add_up_gauges(Wire *w, Summary *summary) {
    Gauge *gauge = (Gauge *)summary;
    Value greatest = wire_reads(w) ? (Value){0} : gauge->greatest;
    wire_value(w, &greatest);
    wire_total(w, &gauge->rows);
    if (wire_ok(w)) offer(gauge, greatest);
}

static void wire_gauge(Wire *w, void *gauge) {
    Gauge *g = gauge;
    WIRE_STATIC(w, g->summary.sink.write);
    WIRE_STATIC(w, g->summary.add_up);
    WIRE_NUMBER(w, g->time_us);
    WIRE_LOCAL(w, g->lock, (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER);
    wire_value(w, &g->greatest);
    WIRE_LOCAL(w, g->storage.arena, arena_open(wire_arena(w)));
}

bool watermark_measure(Load *l) {
    static const Portable portable = {sizeof(Gauge), wire_gauge};
    if (!l->design.watermark.len) return true;
    const Expr *column;
    TRY(watermark_in(l, l->read, &column));
    Gauge *gauge = l->gauge = NEW(l->arena, Gauge);
    *gauge = (Gauge){{{.write = measure}, &portable, add_up_gauges},
                     l->time_us,
                     PTHREAD_MUTEX_INITIALIZER,
                     value_null(column->type),
                     .storage.arena = arena_open(l->arena)};
    add_summary(l, l->read, column, &gauge->summary);
    return true;
}

// It never goes back, though LOOKBACK reads from before it.
bool watermark_advance(Load *l) {
    if (!l->gauge) return true;
    Value greatest = l->gauge->greatest, reached;
    if (!l->key.count) l->counts.of[UNCHANGED] = l->gauge->rows - l->unseen_rows;
    TRY(read_reached(l, greatest.type, &reached));
    if (collation_compare(&greatest, &reached) <= 0) return true;
    Type type = greatest.type;
    const char *formula = tsql_is_temporal(type)     ? "CONVERT(nvarchar(max), @a, 126)"
                          : type_is_real(type)       ? "CONVERT(nvarchar(max), @a, 3)"
                          : tsql_is_money(type)      ? "CONVERT(nvarchar(max), @a, 2)"
                          : type.kind == TYPE_BINARY ? "CONVERT(nvarchar(max), @a, 1)"
                                                     : "CAST(@a AS nvarchar(max))";
    Value text;
    TRY(compute(l, formula, greatest, greatest, &text));
    l->design.reached = str_format(l->arena, "%.*s", STR_ARG(text.text));
    return true;
}
