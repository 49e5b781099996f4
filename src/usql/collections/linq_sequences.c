// LINQ's methods that give a sequence.
#include "usql/classes.h"
#include "usql/collections/linq.h"

bool linq_stage(const LinqCall *use, const Expr **out) {
    return use_staged(use, (StageKind)use->function->variant, out);
}

bool linq_slice(const LinqCall *use, const Expr **out) {
    TRY(use_argument(use, 0, TYPE(INT32), out));
    *out = pipeline_slice(use->at, use->source, (StageKind)use->function->variant, *out);
    return true;
}

// The variant is the result's shape.
bool linq_copy(const LinqCall *use, const Expr **out) {
    *out = CALL(use, sequence_type((ShapeKind)use->function->variant, element_of(use->source)),
                use->source);
    return true;
}

bool linq_cast(const LinqCall *use, const Expr **out) {
    Type type, element = element_of(use->source);
    if (use->type_arguments.count != 1)
        return REFUSE(use->at, E_ARGUMENT_COUNT, "%s needs a type, as in <string>",
                      use->function->name);
    TRY(resolve_type(use->at, use->type_arguments.items, &type));
    if (!type_same(type, element)) return refuse_elements(use, element);
    *out = use->source;
    if (use->function->variant) {
        OpenStage step = step_open(use->at, *out);
        const Expr *present = expr_not(step.at.arena, expr_is_null(step.at.arena, step.element));
        TRY(step_close(&step, STAGE_WHERE, present, out));
    }
    OpenStage step = step_open(use->at, *out);
    const Expr *cast;
    return convert_explicitly(&step.at, step.element, type, &cast) &&
           step_close(&step, STAGE_SELECT, cast, out);
}

bool linq_default_if_empty(const LinqCall *use, const Expr **out) {
    const Site *at = use->at;
    Site inner = frame_open(at);
    Type type = ANY_SEQUENCE(element_of(use->source));
    const Expr *value = default_of(at, element_of(use->source)), *empty, *alone;
    if (use->args.count) TRY(use_argument(use, 0, value->type, &value));
    const Expr *all = frame_add(&inner, type);
    Lambda lambda;
    TRY(type_comparison(at, OP_EQUAL, CALL(use, TYPE(INT32), all), int_constant(at, 0), &empty) &&
        new_packed(at, type, EXPRS(at->arena, value), &alone));
    const Expr *body = expr_case(at->arena, type, EXPRS(at->arena, empty, alone, all), at->pos);
    TRY(frame_close(&inner, 1, body, &lambda));
    *out = lambda_call(at, &lambda, EXPRS(at->arena, convert(at, use->source, type)));
    return true;
}

bool linq_pairwise(const LinqCall *use, const Expr **out) {
    TRY(other_sequence(use, out));
    *out = CALL(use, use->function->variant ? TYPE(BOOL) : (*out)->type, use->source, *out);
    return true;
}

// Each element as a pair of what two arguments make of it.
static bool keyed(const Site *at, const Expr *source, const Node *key, const Node *value,
                  const Expr **out) {
    OpenStage step = step_open(at, source);
    const Expr *k, *v;
    return apply_to(&step.at, key, step.element, &k) &&
           apply_to(&step.at, value, step.element, &v) &&
           step_close(&step, STAGE_SELECT, new_pair(at, k, v), out);
}

// Distinct has no argument, and Union is Distinct with one.
bool linq_set(const LinqCall *use, const Expr **out) {
    Type type = ANY_SEQUENCE(element_of(use->source));
    Exprs args = EXPRS(use->at->arena, use->source);
    if (use->args.count) TRY(other_sequence(use, PUSH(use->at->arena, &args)));
    if (use->args.count && use->function->variant == KEEP_ALL)
        args = EXPRS(use->at->arena, concatenated(use->at, type, args));
    TRY(check_compared(use, element_of(use->source)));
    EACH (arg, args) TRY(with_match_keys(use, true, arg));
    *out = site_call(use->at, use->function, type, args);
    return true;
}

// The variant is 1 for a descending key.
bool linq_order(const LinqCall *use, const Expr **out) {
    const Site *at = use->at;
    const Expr *source = use->source, *key;
    bool refines = str_starts_with(str_from(use->function->name), STR("Then"));
    if (refines && (source->kind != EXPR_CALL || source->function->kernel != sort_kernel))
        return REFUSE(at, E_TYPE_MISMATCH, "%s must follow OrderBy at once", use->function->name);
    Exprs args = refines ? exprs_from(at->arena, source->args.items, source->args.count)
                         : EXPRS(at->arena, source);
    OpenStage step = step_open(at, args.items[0]);
    Exprs fields = {0};
    for (size_t i = 0; i < args.count; i++)
        APPEND(at->arena, &fields, refines ? field_of(at, step.element, i) : step.element);
    assert(fields.items);
    TRY(apply_to(&step.at, use->args.items[0], fields.items[0], &key));
    if (!type_has_order(key->type)) return refuse_elements(use, key->type);
    TRY(check_compared(use, key->type));
    APPEND(at->arena, &fields, match_key(use, key));
    TRY(step_close(&step, STAGE_SELECT, new_tuple(at, fields), &args.items[0]));
    APPEND(at->arena, &args,
           int_constant(at, 2 * (use->comparison >= COMPARE_ORDINAL) + use->function->variant));
    // It is not folded, so that ThenBy finds it.
    *out = expr_call(at->arena, use->function, ANY_SEQUENCE(element_of(source)), args, at->pos);
    return true;
}

// What a lambda of two parameters makes of the two fields of each element.
static bool combined(const Site *at, const Expr *pairs, const Node *node, const Expr **out) {
    OpenStage step = step_open(at, pairs);
    Exprs args = EXPRS(at->arena, field_of(at, step.element, 0), field_of(at, step.element, 1));
    const Expr *body;
    return apply_argument(&step.at, node, args, &body) &&
           step_close(&step, STAGE_SELECT, body, out);
}

bool linq_zip(const LinqCall *use, const Expr **out) {
    TRY(type_sequence(use->at, use->args.items[0], out));
    Type pair = pair_type(element_of(use->source), element_of(*out));
    return combined(use->at, CALL(use, ANY_SEQUENCE(pair), use->source, *out), use->args.items[1],
                    out);
}

// Closes a step that has a sequence for each element, and joins those. If there is a lambda, it
// combines `outer` with each element of that.
static bool flattened(const OpenStage *step, const Expr *outer, const Expr *many,
                      const Node *combine, const Expr **out) {
    static const Function flatten = {"SelectMany", .kernel = flatten_kernel, .required = 1};
    const Site *at = &step->at;
    if (combine) {
        OpenStage inner = step_open(at, many);
        TRY(apply_argument(&inner.at, combine, EXPRS(at->arena, outer, inner.element), &many) &&
            step_close(&inner, STAGE_SELECT, many, &many));
    }
    TRY(step_close(step, STAGE_SELECT, many, out));
    *out = site_call(at, &flatten, ANY_SEQUENCE(element_of(many)), EXPRS(at->arena, *out));
    return true;
}

bool linq_select_many(const LinqCall *use, const Expr **out) {
    OpenStage step = step_open(use->at, use->source);
    const Expr *value;
    TRY(apply_indexed(&step, use->args.items[0], &value));
    const Expr *many = as_sequence(&step.at, value);
    if (!many) return refuse_elements(use, value->type);
    return flattened(&step, step.element, many, ARGUMENT(use, 1), out);
}

bool linq_group(const LinqCall *use, const Expr **out) {
    const Node *value = ARGUMENT(use, 1), *combine = ARGUMENT(use, 2);
    if (!combine && value && value->kind == NODE_LAMBDA && value->operands.count == 3) {
        combine = value;
        value = NULL;
    }
    TRY(keyed(use->at, use->source, use->args.items[0], value, out));
    Type pair = element_of(*out);
    Column parts[] = {{.name = STR("Key"), .type = shape_part(pair, 0)},
                      {.type = ANY_SEQUENCE(shape_part(pair, 1))}};
    *out = CALL(use, ANY_SEQUENCE(shape_type(SHAPE_GROUP, (Columns){parts, 2, 2})), *out);
    return !combine || combined(use->at, *out, combine, out);
}

bool linq_dictionary(const LinqCall *use, const Expr **out) {
    TRY(keyed(use->at, use->source, use->args.items[0], ARGUMENT(use, 1), out));
    *out = CALL(use, sequence_type(SHAPE_DICTIONARY, element_of(*out)), *out);
    return true;
}

// The variant is 1 for GroupJoin.
bool linq_join(const LinqCall *use, const Expr **out) {
    const Site *at = use->at;
    const Expr *left, *right;
    TRY(type_sequence(at, use->args.items[0], &right) &&
        keyed(at, use->source, use->args.items[1], NULL, &left) &&
        keyed(at, right, use->args.items[2], NULL, &right));
    Type a = shape_part(element_of(left), 0), b = shape_part(element_of(right), 0);
    if (!type_same(a, b)) return refuse_operands(at, use->function->name, a, b);
    Type pair = pair_type(element_of(use->source), ANY_SEQUENCE(shape_part(element_of(right), 1)));
    const Expr *matches = CALL(use, ANY_SEQUENCE(pair), left, right);
    if (use->function->variant) return combined(at, matches, use->args.items[3], out);
    OpenStage step = step_open(at, matches);
    return flattened(&step, field_of(at, step.element, 0), field_of(at, step.element, 1),
                     use->args.items[3], out);
}
