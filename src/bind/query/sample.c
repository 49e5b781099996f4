// Binds SAMPLE: a limit, or a filter on a number from 0 to 1 that each row draws.
#include "bind/query/internal.h"
#include "expr/cast.h"

static const Function draw_at_random = {"SAMPLE", .sql = "random()", .varies = true};
// The top 53 bits, which a double holds.
static const Function draw_by_keys = {"SAMPLE",
                                      .sql = "(hash($*) >> 11)::DOUBLE / 9007199254740992"};

static const Expr *real_constant(Binder *b, double real) {
    return expr_constant(b->arena, value_real(TYPE(DOUBLE), real), NOWHERE);
}

static bool bind_row_count(Binder *b, const Node *node, int64_t *out) {
    Value count;
    TRY(bind_constant(b, node, NULLABLE(INT64), &count));
    *out = (int64_t)count.integer;
    return (!count.null && *out >= 0) ||
           FAIL(b->diag, E_BAD_ARGUMENT, node->pos, "a count of rows cannot be negative or null");
}

// Equal integers draw alike whatever their types, so that two samples can be joined.
static bool bind_keys(Binder *b, Names names, Fields fields, Exprs *out) {
    EACH (name, names) {
        int place;
        TRY(bind_column_name(b, fields_columns(b->arena, fields), *name, &place));
        const Expr *key = field_expr(b->arena, fields.items[place]);
        TRY(check_key(b, key, name->pos));
        bool widens = type_is_integer(key->type) && type_widens(key->type, TYPE(INT64));
        APPEND(b->arena, out, widens ? expr_widen(b->arena, key, TYPE(INT64)) : key);
    }
    return true;
}

// Whether a row is among the first of its keys, which are kept for sure.
static bool bind_first_rows(Binder *b, const Node *least, Exprs keys, Rel **rel, const Expr **out) {
    int64_t count;
    TRY(bind_row_count(b, least, &count));
    Window numbering = window_of_all(b->arena, &number_rows, (SortKeys){0});
    numbering.partition = keys;
    *out = expr_compare(b->arena, OP_LESS_EQUAL, false, rel_window(b->maker, rel, numbering),
                        expr_count(b->arena, count));
    return true;
}

static bool keep_share(Binder *b, const Sample *sample, Rel **rel) {
    Fields fields = (*rel)->fields;
    Value share;
    Exprs keys = {0};
    TRY(bind_constant(b, sample->size, NULLABLE(DOUBLE), &share) &&
        bind_keys(b, sample->keys, fields, &keys));
    if (share.null || !(share.real >= 0 && share.real <= 1))
        return FAIL(b->diag, E_BAD_ARGUMENT, sample->size->pos,
                    "a sample's fraction is from 0 to 1");
    bool by_keys = sample->method == SAMPLE_UNIVERSE;
    const Expr *draw = expr_call(b->arena, by_keys ? &draw_by_keys : &draw_at_random, TYPE(DOUBLE),
                                 by_keys ? keys : (Exprs){0}, sample->size->pos);
    const Expr *kept = expr_compare(b->arena, OP_LESS, false, draw, real_constant(b, share.real));
    const Expr *weight = real_constant(b, 1 / share.real), *is_first;
    if (sample->method == SAMPLE_DISTINCT) {
        TRY(bind_first_rows(b, sample->least, keys, rel, &is_first));
        kept = expr_logic(b->arena, EXPR_OR, EXPRS(b->arena, is_first, kept));
        weight = expr_case(b->arena, weight->type,
                           EXPRS(b->arena, is_first, real_constant(b, 1), weight), NOWHERE);
    }
    Exprs values = fields_exprs(b->arena, fields);
    fields = fields_renew(b->maker, fields);
    if (sample->weight.text.len) {
        APPEND(b->arena, &values, weight);
        APPEND(b->arena, &fields, rel_field(b->maker, sample->weight.text, weight->type));
    }
    *rel = rel_project(b->maker, rel_filter(b->maker, *rel, kept), values, fields);
    return check_distinct_names(b, fields, sample->weight.pos);
}

bool bind_sample(Binder *b, const Query *query, Rel **out) {
    TRY(bind_query(b, query->inputs.items[0], out));
    if (query->sample.method != SAMPLE_ANY) return keep_share(b, &query->sample, out);
    int64_t count;
    TRY(bind_row_count(b, query->sample.size, &count));
    *out = rel_limit(b->maker, *out, count);
    return true;
}
