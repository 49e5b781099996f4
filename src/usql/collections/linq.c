// LINQ's methods. Each passes its source through a pipeline of its lambdas, and then perhaps
// through a kernel on whole sequences.
#include "usql/classes.h"
#include "usql/collections/kernels.h"
#include "usql/collections/lambda.h"

typedef struct {
    const Site *at;
    const Function *function;  // With the method's name.
    const Expr *source;
    Nodes args;
    WrittenTypes type_arguments;
    int32_t comparison;  // That of a StringComparer, or NO_COMPARER.
} Use;

enum { NO_COMPARER = -1 };

#define ARGUMENT(use, index) ((index) < (use)->args.count ? (use)->args.items[index] : NULL)
#define CALL(use, type, ...) \
    site_call((use)->at, (use)->function, type, EXPRS((use)->at->arena, __VA_ARGS__))
#define ANY_SEQUENCE(element) sequence_type(SHAPE_SEQUENCE, element)

static Type element_of(const Expr *sequence) { return sequence_element(sequence->type); }

// A stage under construction: a frame whose first variable is the element.
typedef struct {
    Site at;
    const Expr *source, *element;
    size_t parameter_count;
} Step;

static Step step_open(const Site *at, const Expr *source) {
    Step step = {frame_open(at), source, .parameter_count = 1};
    step.element = frame_add(&step.at, element_of(source));
    return step;
}

static bool step_close(const Step *step, StageKind kind, const Expr *body, const Expr **out) {
    Lambda lambda;
    if (kind != STAGE_SELECT) TRY(convert_implicitly(&step->at, body, TYPE(BOOL), &body));
    TRY(frame_close(&step->at, step->parameter_count, body, &lambda));
    *out = pipeline_add(&step->at, step->source, kind, lambda);
    return true;
}

// No argument stands for `x => x`.
static bool apply_to(const Site *at, const Node *node, const Expr *value, const Expr **out) {
    *out = value;
    return !node || apply_argument(at, node, EXPRS(at->arena, value), out);
}

// A lambda with two parameters gets the element's index too.
static bool apply_indexed(Step *step, const Node *node, const Expr **out) {
    if (node->kind != NODE_LAMBDA || node->operands.count != 3)
        return apply_to(&step->at, node, step->element, out);
    step->parameter_count = 2;
    Exprs args = EXPRS(step->at.arena, step->element, frame_add(&step->at, TYPE(INT32)));
    return apply_argument(&step->at, node, args, out);
}

// The source through a stage of the first argument, if there is one.
static bool staged(const Use *use, StageKind kind, const Expr **out) {
    *out = use->source;
    if (!use->args.count) return true;
    Step step = step_open(use->at, use->source);
    const Expr *body;
    return apply_indexed(&step, use->args.items[0], &body) && step_close(&step, kind, body, out);
}

static const Expr *counted(const Site *at, const Expr *source, StageKind kind, const Expr *count) {
    return pipeline_add(at, source, kind, (Lambda){.captures = EXPRS(at->arena, count)});
}

static const Expr *int_constant(const Site *at, int n) {
    return site_constant(at, value_integer(TYPE(INT32), n));
}

static const Expr *at_most(const Site *at, const Expr *source, int count) {
    return counted(at, source, STAGE_TAKE, int_constant(at, count));
}

static bool typed_argument(const Use *use, size_t index, Type type, const Expr **out) {
    Site there = site_at(use->at, use->args.items[index]->pos);
    return type_node(&there, use->args.items[index], out) &&
           convert_implicitly(&there, *out, type, out);
}

// The first argument, a sequence like the source.
static bool other_sequence(const Use *use, const Expr **out) {
    TRY(type_sequence(use->at, use->args.items[0], out));
    return convert_implicitly(use->at, *out, ANY_SEQUENCE(element_of(use->source)), out);
}

// What equal strings have in common, under the comparer.
static const Expr *match_key(const Use *use, const Expr *e) {
    static const Function upper = {"StringComparer", .kernel = upper_kernel, .safe = true};
    return use->comparison % 2 == 1 ? site_call(use->at, &upper, e->type, EXPRS(use->at->arena, e))
                                    : e;
}

// Under a comparer that ignores case, each element becomes its key, or a pair with its key.
static bool with_match_keys(const Use *use, bool as_pairs, const Expr **sequence) {
    if (use->comparison % 2 != 1) return true;
    Step step = step_open(use->at, *sequence);
    const Expr *key = match_key(use, step.element);
    return step_close(&step, STAGE_SELECT, as_pairs ? new_pair(use->at, key, step.element) : key,
                      sequence);
}

static bool check_compared(const Use *use, Type type) {
    return use->comparison == NO_COMPARER || type.kind == TYPE_STRING ||
           REFUSE(use->at, E_TYPE_MISMATCH, "a StringComparer cannot compare values of type %s",
                  csharp_name(use->at->arena, type));
}

static bool build_stage(const Use *use, const Expr **out) {
    return staged(use, (StageKind)use->function->variant, out);
}

static bool build_slice(const Use *use, const Expr **out) {
    TRY(typed_argument(use, 0, TYPE(INT32), out));
    *out = counted(use->at, use->source, (StageKind)use->function->variant, *out);
    return true;
}

static bool build_count(const Use *use, const Expr **out) {
    TRY(staged(use, STAGE_WHERE, out));
    *out = CALL(use, (Type){.kind = (TypeKind)use->function->variant}, *out);
    return true;
}

// The variant is 1 for All, which looks for an element that fails the test.
static bool build_exists(const Use *use, const Expr **out) {
    const Site *at = use->at;
    bool all = use->function->variant;
    const Expr *found = use->source, *test;
    if (use->args.count) {
        Step step = step_open(at, use->source);
        TRY(apply_to(&step.at, use->args.items[0], step.element, &test) &&
            convert_implicitly(at, test, TYPE(BOOL), &test) &&
            step_close(&step, STAGE_WHERE, all ? expr_not(at->arena, test) : test, &found));
    }
    return type_comparison(at, all ? OP_EQUAL : OP_NOT_EQUAL,
                           CALL(use, TYPE(INT32), at_most(at, found, 1)), int_constant(at, 0), out);
}

static const Expr *picked(const Use *use, const Expr *candidates) {
    Type type = element_of(candidates);
    if (!str_ends_with(str_from(use->function->name), STR("OrDefault")))
        return CALL(use, type, candidates);
    return CALL(use, type, candidates, default_of(use->at, type));
}

static bool build_pick(const Use *use, const Expr **out) {
    Pick pick = use->function->variant;
    TRY(staged(use, STAGE_WHERE, out));
    bool is_lazy = shape_kind((*out)->type) == SHAPE_SEQUENCE && pick == PICK_FIRST;
    *out = picked(use, is_lazy ? at_most(use->at, *out, 1) : *out);
    return true;
}

static bool build_element_at(const Use *use, const Expr **out) {
    const Site *at = use->at;
    const Expr *index, *is_negative, *zero = int_constant(at, 0);
    TRY(typed_argument(use, 0, TYPE(INT32), &index) && check_repeatable(at, index) &&
        type_comparison(at, OP_LESS, index, zero, &is_negative));
    const Expr *count = expr_case(
        at->arena, TYPE(INT32), EXPRS(at->arena, is_negative, zero, int_constant(at, 1)), at->pos);
    *out = picked(use, counted(at, counted(at, use->source, STAGE_SKIP, index), STAGE_TAKE, count));
    return true;
}

static bool refuse_elements(const Use *use, Type type) {
    return REFUSE(use->at, E_TYPE_MISMATCH, "%s does not take values of type %s",
                  use->function->name, csharp_name(use->at->arena, type));
}

static bool build_sum(const Use *use, const Expr **out) {
    TRY(staged(use, STAGE_SELECT, out));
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

static bool build_extreme(const Use *use, const Expr **out) {
    TRY(staged(use, STAGE_SELECT, out));
    if (!type_has_order(element_of(*out))) return refuse_elements(use, element_of(*out));
    *out = CALL(use, element_of(*out), *out);
    return true;
}

// The variant is the result's kind.
static bool build_find(const Use *use, const Expr **out) {
    const Expr *source = use->source;
    TRY(typed_argument(use, 0, element_of(source), out) && check_compared(use, (*out)->type) &&
        with_match_keys(use, false, &source));
    *out =
        CALL(use, (Type){.kind = (TypeKind)use->function->variant}, source, match_key(use, *out));
    return true;
}

static bool build_fold(const Use *use, const Expr **out) {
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

// The variant is the result's shape.
static bool build_copy(const Use *use, const Expr **out) {
    *out = CALL(use, sequence_type((ShapeKind)use->function->variant, element_of(use->source)),
                use->source);
    return true;
}

static bool build_cast(const Use *use, const Expr **out) {
    Type type, element = element_of(use->source);
    if (use->type_arguments.count != 1)
        return REFUSE(use->at, E_ARGUMENT_COUNT, "%s needs a type, as in <string>",
                      use->function->name);
    TRY(resolve_type(use->at, use->type_arguments.items, &type));
    if (!type_same(type, element)) return refuse_elements(use, element);
    *out = use->source;
    if (use->function->variant) {
        Step step = step_open(use->at, *out);
        const Expr *present = expr_not(step.at.arena, expr_is_null(step.at.arena, step.element));
        TRY(step_close(&step, STAGE_WHERE, present, out));
    }
    Step step = step_open(use->at, *out);
    const Expr *cast;
    return convert_explicitly(&step.at, step.element, type, &cast) &&
           step_close(&step, STAGE_SELECT, cast, out);
}

static bool build_default_if_empty(const Use *use, const Expr **out) {
    const Site *at = use->at;
    Site inner = frame_open(at);
    Type type = ANY_SEQUENCE(element_of(use->source));
    const Expr *value = default_of(at, element_of(use->source)), *empty, *alone;
    if (use->args.count) TRY(typed_argument(use, 0, value->type, &value));
    const Expr *all = frame_add(&inner, type);
    Lambda lambda;
    TRY(type_comparison(at, OP_EQUAL, CALL(use, TYPE(INT32), all), int_constant(at, 0), &empty) &&
        new_packed(at, type, EXPRS(at->arena, value), &alone));
    const Expr *body = expr_case(at->arena, type, EXPRS(at->arena, empty, alone, all), at->pos);
    TRY(frame_close(&inner, 1, body, &lambda));
    *out = lambda_call(at, &lambda, EXPRS(at->arena, convert(at, use->source, type)));
    return true;
}

static bool build_pairwise(const Use *use, const Expr **out) {
    TRY(other_sequence(use, out));
    *out = CALL(use, use->function->variant ? TYPE(BOOL) : (*out)->type, use->source, *out);
    return true;
}

// Each element as a pair of what two arguments make of it.
static bool keyed(const Site *at, const Expr *source, const Node *key, const Node *value,
                  const Expr **out) {
    Step step = step_open(at, source);
    const Expr *k, *v;
    return apply_to(&step.at, key, step.element, &k) &&
           apply_to(&step.at, value, step.element, &v) &&
           step_close(&step, STAGE_SELECT, new_pair(at, k, v), out);
}

// Distinct has no argument, and Union is Distinct with one.
static bool build_set(const Use *use, const Expr **out) {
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
static bool build_order(const Use *use, const Expr **out) {
    const Site *at = use->at;
    const Expr *source = use->source, *key;
    bool refines = str_starts_with(str_from(use->function->name), STR("Then"));
    if (refines && (source->kind != EXPR_CALL || source->function->kernel != sort_kernel))
        return REFUSE(at, E_TYPE_MISMATCH, "%s must follow OrderBy at once", use->function->name);
    Exprs args = refines ? exprs_from(at->arena, source->args.items, source->args.count)
                         : EXPRS(at->arena, source);
    Step step = step_open(at, args.items[0]);
    Exprs fields = {0};
    for (size_t i = 0; i < args.count; i++)
        APPEND(at->arena, &fields, refines ? field_of(at, step.element, i) : step.element);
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
    Step step = step_open(at, pairs);
    Exprs args = EXPRS(at->arena, field_of(at, step.element, 0), field_of(at, step.element, 1));
    const Expr *body;
    return apply_argument(&step.at, node, args, &body) &&
           step_close(&step, STAGE_SELECT, body, out);
}

static bool build_zip(const Use *use, const Expr **out) {
    TRY(type_sequence(use->at, use->args.items[0], out));
    Type pair = pair_type(element_of(use->source), element_of(*out));
    return combined(use->at, CALL(use, ANY_SEQUENCE(pair), use->source, *out), use->args.items[1],
                    out);
}

// Closes a step that has a sequence for each element, and joins those. If there is a lambda, it
// combines `outer` with each element of that.
static bool flattened(const Step *step, const Expr *outer, const Expr *many, const Node *combine,
                      const Expr **out) {
    static const Function flatten = {"SelectMany", .kernel = flatten_kernel, .required = 1};
    const Site *at = &step->at;
    if (combine) {
        Step inner = step_open(at, many);
        TRY(apply_argument(&inner.at, combine, EXPRS(at->arena, outer, inner.element), &many) &&
            step_close(&inner, STAGE_SELECT, many, &many));
    }
    TRY(step_close(step, STAGE_SELECT, many, out));
    *out = site_call(at, &flatten, ANY_SEQUENCE(element_of(many)), EXPRS(at->arena, *out));
    return true;
}

static bool build_select_many(const Use *use, const Expr **out) {
    Step step = step_open(use->at, use->source);
    const Expr *value;
    TRY(apply_indexed(&step, use->args.items[0], &value));
    const Expr *many = as_sequence(&step.at, value);
    if (!many) return refuse_elements(use, value->type);
    return flattened(&step, step.element, many, ARGUMENT(use, 1), out);
}

static bool build_group(const Use *use, const Expr **out) {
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

static bool build_dictionary(const Use *use, const Expr **out) {
    TRY(keyed(use->at, use->source, use->args.items[0], ARGUMENT(use, 1), out));
    *out = CALL(use, sequence_type(SHAPE_DICTIONARY, element_of(*out)), *out);
    return true;
}

// The variant is 1 for GroupJoin.
static bool build_join(const Use *use, const Expr **out) {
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
    Step step = step_open(at, matches);
    return flattened(&step, field_of(at, step.element, 0), field_of(at, step.element, 1),
                     use->args.items[3], out);
}

typedef struct {
    Function function;
    size_t least, most;  // Arguments, but for a comparer.
    bool (*build)(const Use *use, const Expr **out);
    enum { PLAIN, COMPARES, LACKS_COMPARER } comparer;
} Method;

#define UNARY(name, kernel_, variant_, ...)                                                   \
    {                                                                                         \
        {name, .kernel = (kernel_), .variant = (variant_), .required = 1, .sees_null = true}, \
            __VA_ARGS__                                                                       \
    }
// One that takes a second sequence.
#define BINARY(name, kernel_, variant_, ...) \
    { {name, .kernel = (kernel_), .variant = (variant_), .required = 3}, __VA_ARGS__ }

static const Method methods[] = {
    UNARY("Aggregate", NULL, 0, 1, 3, build_fold, PLAIN),
    UNARY("All", count_kernel, 1, 1, 1, build_exists, PLAIN),
    UNARY("Any", count_kernel, 0, 0, 1, build_exists, PLAIN),
    UNARY("AsEnumerable", concatenate_kernel, SHAPE_SEQUENCE, 0, 0, build_copy, PLAIN),
    UNARY("Average", sum_kernel, 1, 0, 1, build_sum, PLAIN),
    UNARY("Cast", NULL, 0, 0, 0, build_cast, PLAIN),
    BINARY("Concat", concatenate_kernel, 0, 1, 1, build_pairwise, PLAIN),
    UNARY("Contains", find_kernel, TYPE_BOOL, 1, 1, build_find, COMPARES),
    UNARY("Count", count_kernel, TYPE_INT32, 0, 1, build_count, PLAIN),
    UNARY("DefaultIfEmpty", count_kernel, 0, 0, 1, build_default_if_empty, PLAIN),
    UNARY("Distinct", set_kernel, KEEP_ALL, 0, 0, build_set, COMPARES),
    UNARY("ElementAt", pick_kernel, PICK_FIRST, 1, 1, build_element_at, PLAIN),
    UNARY("ElementAtOrDefault", pick_kernel, PICK_FIRST, 1, 1, build_element_at, PLAIN),
    BINARY("Except", set_kernel, KEEP_UNSHARED, 1, 1, build_set, COMPARES),
    UNARY("First", pick_kernel, PICK_FIRST, 0, 1, build_pick, PLAIN),
    UNARY("FirstOrDefault", pick_kernel, PICK_FIRST, 0, 1, build_pick, PLAIN),
    UNARY("GroupBy", group_kernel, 0, 1, 3, build_group, LACKS_COMPARER),
    BINARY("GroupJoin", join_kernel, 1, 4, 4, build_join, LACKS_COMPARER),
    UNARY("IndexOf", find_kernel, TYPE_INT32, 1, 1, build_find, LACKS_COMPARER),
    BINARY("Intersect", set_kernel, KEEP_SHARED, 1, 1, build_set, COMPARES),
    BINARY("Join", join_kernel, 0, 4, 4, build_join, LACKS_COMPARER),
    UNARY("Last", pick_kernel, PICK_LAST, 0, 1, build_pick, PLAIN),
    UNARY("LastOrDefault", pick_kernel, PICK_LAST, 0, 1, build_pick, PLAIN),
    UNARY("LongCount", count_kernel, TYPE_INT64, 0, 1, build_count, PLAIN),
    UNARY("Max", extreme_kernel, 1, 0, 1, build_extreme, PLAIN),
    UNARY("Min", extreme_kernel, -1, 0, 1, build_extreme, PLAIN),
    UNARY("OfType", NULL, 1, 0, 0, build_cast, PLAIN),
    UNARY("OrderBy", sort_kernel, 0, 1, 1, build_order, COMPARES),
    UNARY("OrderByDescending", sort_kernel, 1, 1, 1, build_order, COMPARES),
    UNARY("Reverse", reverse_kernel, SHAPE_SEQUENCE, 0, 0, build_copy, PLAIN),
    UNARY("Select", NULL, STAGE_SELECT, 1, 1, build_stage, PLAIN),
    UNARY("SelectMany", NULL, 0, 1, 2, build_select_many, PLAIN),
    BINARY("SequenceEqual", same_elements_kernel, 1, 1, 1, build_pairwise, LACKS_COMPARER),
    UNARY("Single", pick_kernel, PICK_SINGLE, 0, 1, build_pick, PLAIN),
    UNARY("SingleOrDefault", pick_kernel, PICK_SINGLE, 0, 1, build_pick, PLAIN),
    UNARY("Skip", NULL, STAGE_SKIP, 1, 1, build_slice, PLAIN),
    UNARY("SkipWhile", NULL, STAGE_SKIP_WHILE, 1, 1, build_stage, PLAIN),
    UNARY("Sum", sum_kernel, 0, 0, 1, build_sum, PLAIN),
    UNARY("Take", NULL, STAGE_TAKE, 1, 1, build_slice, PLAIN),
    UNARY("TakeWhile", NULL, STAGE_TAKE_WHILE, 1, 1, build_stage, PLAIN),
    UNARY("ThenBy", sort_kernel, 0, 1, 1, build_order, COMPARES),
    UNARY("ThenByDescending", sort_kernel, 1, 1, 1, build_order, COMPARES),
    UNARY("ToArray", concatenate_kernel, SHAPE_ARRAY, 0, 0, build_copy, PLAIN),
    UNARY("ToDictionary", dictionary_kernel, 0, 1, 2, build_dictionary, LACKS_COMPARER),
    UNARY("ToList", concatenate_kernel, SHAPE_LIST, 0, 0, build_copy, PLAIN),
    UNARY("Union", set_kernel, KEEP_ALL, 1, 1, build_set, COMPARES),
    UNARY("Where", NULL, STAGE_WHERE, 1, 1, build_stage, PLAIN),
    BINARY("Zip", zip_kernel, 0, 2, 2, build_zip, PLAIN),
};

static const Method *find_method(Str name) {
    for (size_t i = 0; i < COUNT_OF(methods); i++) {
        if (str_is(name, methods[i].function.name)) return &methods[i];
    }
    return NULL;
}

bool is_linq_method(Str name) { return find_method(name); }

static bool type_comparer(const Site *at, const Node *node, int32_t *out) {
    const Expr *comparer;
    TRY(type_node(at, node, &comparer) &&
        convert_implicitly(at, comparer, class_type(CS_COMPARER), &comparer));
    if (comparer->kind != EXPR_CONSTANT)
        return REFUSE(at, E_UNSUPPORTED, "a comparer that is chosen row by row is not supported");
    *out = comparer->value.null ? NO_COMPARER : (int32_t)comparer->value.integer;
    return true;
}

bool type_linq(const Site *at, const Expr *source, const Node *call, size_t first,
               const Expr **out) {
    const Node *member = call->operands.items[0];
    const Method *method = find_method(member->name.text);
    const char *name = method->function.name;
    Nodes args = {call->operands.items + first, call->operands.count - first, 0};
    EACH (arg, args) TRY(refuse_label(at, *arg));
    Use use = {at, &method->function, source, args, member->type_arguments, NO_COMPARER};
    if (args.count == method->most + 1 && method->comparer == COMPARES)
        TRY(type_comparer(at, args.items[--use.args.count], &use.comparison));
    args = use.args;
    const Node *last = args.count > 1 ? args.items[args.count - 1] : NULL;
    bool names_comparer = last && last->kind == NODE_MEMBER &&
                          str_is(last->operands.items[0]->name.text, "StringComparer");
    if (method->comparer == LACKS_COMPARER && (args.count > method->most || names_comparer))
        return REFUSE(at, E_UNSUPPORTED, "%s with a comparer or a range is not supported yet",
                      name);
    if (args.count < method->least || args.count > method->most)
        return REFUSE(at, E_ARGUMENT_COUNT, "%s cannot take %zu arguments", name, args.count);
    return method->build(&use, out);
}
