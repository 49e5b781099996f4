// LINQ's methods that give one value.
#include "usql/collections/linq.h"

static const Expr *at_most(const Site *at, const Expr *source, int count) {
    return pipeline_slice(at, source, STAGE_TAKE, int_constant(at, count));
}

bool linq_count(const LinqCall *use, const Expr **out) {
    TRY(use_staged(use, STAGE_WHERE, out));
    *out = CALL(use, (Type){.kind = (TypeKind)use->function->variant}, *out);
    return true;
}

// The variant is 1 for All, which looks for an element that fails the test.
bool linq_exists(const LinqCall *use, const Expr **out) {
    const Site *at = use->at;
    bool all = use->function->variant;
    const Expr *found = use->source, *test;
    if (use->args.count) {
        OpenStage step = step_open(at, use->source);
        TRY(apply_to(&step.at, use->args.items[0], step.element, &test) &&
            convert_implicitly(at, test, TYPE(BOOL), &test) &&
            step_close(&step, STAGE_WHERE, all ? expr_not(at->arena, test) : test, &found));
    }
    return type_comparison(at, all ? OP_EQUAL : OP_NOT_EQUAL,
                           CALL(use, TYPE(INT32), at_most(at, found, 1)), int_constant(at, 0), out);
}

static const Expr *picked(const LinqCall *use, const Expr *candidates) {
    Type type = element_of(candidates);
    if (!str_ends_with(str_from(use->function->name), STR("OrDefault")))
        return CALL(use, type, candidates);
    return CALL(use, type, candidates, default_of(use->at, type));
}

bool linq_pick(const LinqCall *use, const Expr **out) {
    Pick pick = use->function->variant;
    TRY(use_staged(use, STAGE_WHERE, out));
    bool is_lazy = shape_kind((*out)->type) == SHAPE_SEQUENCE && pick == PICK_FIRST;
    *out = picked(use, is_lazy ? at_most(use->at, *out, 1) : *out);
    return true;
}

bool linq_element_at(const LinqCall *use, const Expr **out) {
    const Site *at = use->at;
    const Expr *index, *is_negative, *zero = int_constant(at, 0);
    TRY(use_argument(use, 0, TYPE(INT32), &index) && check_repeatable(at, index) &&
        type_comparison(at, OP_LESS, index, zero, &is_negative));
    const Expr *count = expr_case(
        at->arena, TYPE(INT32), EXPRS(at->arena, is_negative, zero, int_constant(at, 1)), at->pos);
    *out = picked(use, pipeline_slice(at, pipeline_slice(at, use->source, STAGE_SKIP, index),
                                      STAGE_TAKE, count));
    return true;
}

bool linq_sum(const LinqCall *use, const Expr **out) {
    TRY(use_staged(use, STAGE_SELECT, out));
    Type element = element_of(*out), type = element;
    if (!is_arithmetic(element) || element.kind == TYPE_UINT64)
        return refuse_elements(use, element);
    if (!type_is_real(element) && element.kind != TYPE_DECIMAL) {
        type = use->function->variant                ? TYPE(DOUBLE)
               : type_converts(element, TYPE(INT32)) ? TYPE(INT32)
                                                     : TYPE(INT64);
    }
    *out = CALL(use, type_nullable(type, element.nullable), *out);
    return true;
}

bool linq_extreme(const LinqCall *use, const Expr **out) {
    TRY(use_staged(use, STAGE_SELECT, out));
    if (!type_has_order(element_of(*out))) return refuse_elements(use, element_of(*out));
    *out = CALL(use, element_of(*out), *out);
    return true;
}

// The variant is the result's kind.
bool linq_find(const LinqCall *use, const Expr **out) {
    const Expr *source = use->source;
    TRY(use_argument(use, 0, element_of(source), out) && check_compared(use, (*out)->type) &&
        with_match_keys(use, false, &source));
    *out =
        CALL(use, (Type){.kind = (TypeKind)use->function->variant}, source, match_key(use, *out));
    return true;
}

bool linq_fold(const LinqCall *use, const Expr **out) {
    const Expr *seed = NULL, *body;
    if (use->args.count > 1) TRY(type_node(use->at, use->args.items[0], &seed));
    Type type = seed ? seed->type : element_of(use->source);
    if (!type.kind) return refuse_elements(use, type);
    Site inner = frame_open(use->at);
    const Expr *total = frame_add(&inner, type);
    Exprs args = EXPRS(inner.arena, total, frame_add(&inner, element_of(use->source)));
    Lambda step;
    TRY(apply_argument(&inner, use->args.items[!!seed], args, &body) &&
        convert_implicitly(&inner, body, type, &body) && frame_close(&inner, 2, body, &step));
    return apply_to(use->at, ARGUMENT(use, 2), lambda_fold(use->at, &step, use->source, seed), out);
}
