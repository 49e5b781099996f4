// Turns a test such as YEAR(sold) = 2031 into the range of the column that passes it, by which
// scans can skip partitions, files and row groups. The function's own kernel finds the range.
#include "convert/calendar.h"
#include "expr/compute.h"
#include "plan/passes.h"

enum { MOST_LISTED_VALUES = 16 };

// A monotone function of one column.
typedef struct {
    Arena *arena, *scratch;
    const Expr *value, *column;
    int64_t first, last;  // Of the column's type.
    int direction;        // 1 if the value grows with the column, or -1.
} Slope;

// Null unless `e` is monotone in one date or timestamp column, and reads no other.
static const Expr *monotone_column(const Expr *e) {
    if (e->kind == EXPR_COLUMN)
        return e->type.kind == TYPE_DATE || e->type.kind == TYPE_TIMESTAMP ? e : NULL;
    const Function *f = e->kind == EXPR_CALL ? e->function : NULL;
    if (!f || !(f->monotone || f->widens) || f->required) return NULL;
    const Expr *varying = NULL;
    EACH (arg, e->args) {
        if ((*arg)->kind == EXPR_CONSTANT) continue;
        if (varying) return NULL;
        varying = *arg;
    }
    return varying ? monotone_column(varying) : NULL;
}

static const Expr *time_constant(Arena *arena, const Slope *s, int64_t time) {
    return expr_constant(arena, value_integer(type_nullable(s->column->type, false), time),
                         s->column->pos);
}

// The values are numbers or times, which borrow nothing.
static bool value_at(const Slope *s, int64_t time, Value *out) {
    arena_reset(s->scratch);
    Fields column = {&(Field){.id = s->column->column}, 1, 1};
    Exprs constant = EXPRS(s->scratch, time_constant(s->scratch, s, time));
    const Expr *e = expr_substitute(s->scratch, s->value, column, constant);
    return expr_compute_value(s->scratch, e, out, &(Diag){0}) && !out->null;
}

// A monotone function that fails at neither end fails nowhere.
static bool find_slope(Slope *s) {
    s->column = monotone_column(s->value);
    TRY(s->column && expr_unwidened(s->value) != s->column && expr_is_computable(s->value));
    int64_t unit_us = s->column->type.kind == TYPE_DATE ? DAY_US : 1;
    s->first = FIRST_TIMESTAMP_US / unit_us;
    s->last = LAST_TIMESTAMP_US / unit_us;
    Value ends[2];
    TRY(value_at(s, s->first, &ends[0]) && value_at(s, s->last, &ends[1]));
    s->direction = value_compare(&ends[1], &ends[0]) < 0 ? -1 : 1;
    return true;
}

// The first time whose value has reached `mark`, or has `passed` it. False if that is at an end.
static bool find_time(const Slope *s, const Value *mark, bool passed, int64_t *out) {
    int64_t low = s->first, high = s->last + 1;
    while (low < high) {
        int64_t middle = low + (high - low) / 2;
        Value value;
        TRY(value_at(s, middle, &value));
        int order = value_compare(&value, mark) * s->direction;
        if (passed ? order > 0 : order >= 0) {
            high = middle;
        } else {
            low = middle + 1;
        }
    }
    *out = low;
    return low > s->first && low <= s->last;
}

// The test for `s->value op mark`, or null.
static const Expr *range_for(const Slope *s, Operator op, const Expr *mark, bool two_valued) {
    if (op == OP_NOT_EQUAL || mark->kind != EXPR_CONSTANT || mark->value.null) return NULL;
    if (s->direction < 0) op = operator_mirrored(op);
    Exprs tests = {0};
    int64_t time;
    if (op != OP_LESS && op != OP_LESS_EQUAL) {
        if (!find_time(s, &mark->value, op == OP_GREATER, &time)) return NULL;
        APPEND(s->arena, &tests,
               expr_compare(s->arena, OP_GREATER_EQUAL, two_valued, s->column,
                            time_constant(s->arena, s, time)));
    }
    if (op != OP_GREATER && op != OP_GREATER_EQUAL) {
        if (!find_time(s, &mark->value, op != OP_LESS, &time)) return NULL;
        APPEND(s->arena, &tests,
               expr_compare(s->arena, OP_LESS, two_valued, s->column,
                            time_constant(s->arena, s, time)));
    }
    return expr_logic(s->arena, EXPR_AND, tests);
}

static const Expr *as_ranges(void *context, const Expr *e) {
    Slope s = *(const Slope *)context;
    if ((e->kind != EXPR_COMPARE && e->kind != EXPR_IN) || e->args.count > 1 + MOST_LISTED_VALUES)
        return NULL;
    size_t place = e->kind == EXPR_COMPARE && e->args.items[0]->kind == EXPR_CONSTANT;
    Operator op = e->kind == EXPR_IN ? OP_EQUAL : place ? operator_mirrored(e->op) : e->op;
    s.value = e->args.items[place];
    if (!find_slope(&s)) return NULL;
    Exprs ranges = {0};
    for (size_t i = 0; i < e->args.count; i++) {
        if (i == place) continue;
        const Expr *range = range_for(&s, op, e->args.items[i], e->two_valued);
        if (!range) return NULL;
        APPEND(s.arena, &ranges, range);
    }
    return expr_logic(s.arena, EXPR_OR, ranges);
}

void find_time_ranges(Arena *arena, Rel *filter) {
    Slope s = {arena, .scratch = arena_open(arena)};
    filter->condition = expr_rewrite(arena, filter->condition, as_ranges, &s);
    arena_close(s.scratch);
}
