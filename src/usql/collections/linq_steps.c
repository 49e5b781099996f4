// What LINQ's methods share: their arguments, and stages made of them.
#include "expr/letter_case.h"
#include "usql/collections/linq.h"

OpenStage step_open(const Site *at, const Expr *source) {
    OpenStage step = {frame_open(at), source, .parameter_count = 1};
    step.element = frame_add(&step.at, element_of(source));
    return step;
}

bool step_close(const OpenStage *step, StageKind kind, const Expr *body, const Expr **out) {
    Lambda lambda;
    if (kind != STAGE_SELECT) TRY(convert_implicitly(&step->at, body, TYPE(BOOL), &body));
    TRY(frame_close(&step->at, step->parameter_count, body, &lambda));
    *out = pipeline_add(&step->at, step->source, kind, lambda);
    return true;
}

bool apply_to(const Site *at, const Node *node, const Expr *value, const Expr **out) {
    *out = value;
    return !node || apply_argument(at, node, EXPRS(at->arena, value), out);
}

bool apply_indexed(OpenStage *step, const Node *node, const Expr **out) {
    if (node->kind != NODE_LAMBDA || node->operands.count != 3)
        return apply_to(&step->at, node, step->element, out);
    step->parameter_count = 2;
    Exprs args = EXPRS(step->at.arena, step->element, frame_add(&step->at, TYPE(INT32)));
    return apply_argument(&step->at, node, args, out);
}

bool use_staged(const LinqCall *use, StageKind kind, const Expr **out) {
    *out = use->source;
    if (!use->args.count) return true;
    OpenStage step = step_open(use->at, use->source);
    const Expr *body;
    return apply_indexed(&step, use->args.items[0], &body) && step_close(&step, kind, body, out);
}

const Expr *pipeline_slice(const Site *at, const Expr *source, StageKind kind, const Expr *count) {
    return pipeline_add(at, source, kind, (Lambda){.captures = EXPRS(at->arena, count)});
}

bool use_argument(const LinqCall *use, size_t index, Type type, const Expr **out) {
    Site there = site_at(use->at, use->args.items[index]->pos);
    return type_node(&there, use->args.items[index], out) &&
           convert_implicitly(&there, *out, type, out);
}

bool other_sequence(const LinqCall *use, const Expr **out) {
    TRY(type_sequence(use->at, use->args.items[0], out));
    return convert_implicitly(use->at, *out, ANY_SEQUENCE(element_of(use->source)), out);
}

const Expr *match_key(const LinqCall *use, const Expr *e) {
    static const Function upper = {"StringComparer", .kernel = letter_case_kernel,
                                   .variant = CASE_UPPER, .safe = true};
    return use->comparison % 2 == 1 ? site_call(use->at, &upper, e->type, EXPRS(use->at->arena, e))
                                    : e;
}

bool with_match_keys(const LinqCall *use, bool as_pairs, const Expr **sequence) {
    if (use->comparison % 2 != 1) return true;
    OpenStage step = step_open(use->at, *sequence);
    const Expr *key = match_key(use, step.element);
    return step_close(&step, STAGE_SELECT, as_pairs ? new_pair(use->at, key, step.element) : key,
                      sequence);
}

bool check_compared(const LinqCall *use, Type type) {
    return use->comparison == NO_COMPARER || type.kind == TYPE_STRING ||
           REFUSE(use->at, E_TYPE_MISMATCH, "a StringComparer cannot compare values of type %s",
                  csharp_name(use->at->arena, type));
}

bool refuse_elements(const LinqCall *use, Type type) {
    return REFUSE(use->at, E_TYPE_MISMATCH, "%s does not take values of type %s",
                  use->function->name, csharp_name(use->at->arena, type));
}
