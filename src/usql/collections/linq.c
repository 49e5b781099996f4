// The table of LINQ's methods.
#include "usql/collections/linq.h"

#include "usql/classes.h"

typedef struct {
    Function function;
    size_t least, most;  // Arguments, but for a comparer.
    Build *build;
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
    UNARY("Aggregate", NULL, 0, 1, 3, linq_fold, PLAIN),
    UNARY("All", count_kernel, 1, 1, 1, linq_exists, PLAIN),
    UNARY("Any", count_kernel, 0, 0, 1, linq_exists, PLAIN),
    UNARY("AsEnumerable", concatenate_kernel, SHAPE_SEQUENCE, 0, 0, linq_copy, PLAIN),
    UNARY("Average", sum_kernel, 1, 0, 1, linq_sum, PLAIN),
    UNARY("Cast", NULL, 0, 0, 0, linq_cast, PLAIN),
    BINARY("Concat", concatenate_kernel, 0, 1, 1, linq_pairwise, PLAIN),
    UNARY("Contains", find_kernel, TYPE_BOOL, 1, 1, linq_find, COMPARES),
    UNARY("Count", count_kernel, TYPE_INT32, 0, 1, linq_count, PLAIN),
    UNARY("DefaultIfEmpty", count_kernel, 0, 0, 1, linq_default_if_empty, PLAIN),
    UNARY("Distinct", set_kernel, KEEP_ALL, 0, 0, linq_set, COMPARES),
    UNARY("ElementAt", pick_kernel, PICK_FIRST, 1, 1, linq_element_at, PLAIN),
    UNARY("ElementAtOrDefault", pick_kernel, PICK_FIRST, 1, 1, linq_element_at, PLAIN),
    BINARY("Except", set_kernel, KEEP_UNSHARED, 1, 1, linq_set, COMPARES),
    UNARY("First", pick_kernel, PICK_FIRST, 0, 1, linq_pick, PLAIN),
    UNARY("FirstOrDefault", pick_kernel, PICK_FIRST, 0, 1, linq_pick, PLAIN),
    UNARY("GroupBy", group_kernel, 0, 1, 3, linq_group, LACKS_COMPARER),
    BINARY("GroupJoin", join_kernel, 1, 4, 4, linq_join, LACKS_COMPARER),
    UNARY("IndexOf", find_kernel, TYPE_INT32, 1, 1, linq_find, LACKS_COMPARER),
    BINARY("Intersect", set_kernel, KEEP_SHARED, 1, 1, linq_set, COMPARES),
    BINARY("Join", join_kernel, 0, 4, 4, linq_join, LACKS_COMPARER),
    UNARY("Last", pick_kernel, PICK_LAST, 0, 1, linq_pick, PLAIN),
    UNARY("LastOrDefault", pick_kernel, PICK_LAST, 0, 1, linq_pick, PLAIN),
    UNARY("LongCount", count_kernel, TYPE_INT64, 0, 1, linq_count, PLAIN),
    UNARY("Max", extreme_kernel, 1, 0, 1, linq_extreme, PLAIN),
    UNARY("Min", extreme_kernel, -1, 0, 1, linq_extreme, PLAIN),
    UNARY("OfType", NULL, 1, 0, 0, linq_cast, PLAIN),
    UNARY("OrderBy", sort_kernel, 0, 1, 1, linq_order, COMPARES),
    UNARY("OrderByDescending", sort_kernel, 1, 1, 1, linq_order, COMPARES),
    UNARY("Reverse", reverse_kernel, SHAPE_SEQUENCE, 0, 0, linq_copy, PLAIN),
    UNARY("Select", NULL, STAGE_SELECT, 1, 1, linq_stage, PLAIN),
    UNARY("SelectMany", NULL, 0, 1, 2, linq_select_many, PLAIN),
    BINARY("SequenceEqual", same_elements_kernel, 1, 1, 1, linq_pairwise, LACKS_COMPARER),
    UNARY("Single", pick_kernel, PICK_SINGLE, 0, 1, linq_pick, PLAIN),
    UNARY("SingleOrDefault", pick_kernel, PICK_SINGLE, 0, 1, linq_pick, PLAIN),
    UNARY("Skip", NULL, STAGE_SKIP, 1, 1, linq_slice, PLAIN),
    UNARY("SkipWhile", NULL, STAGE_SKIP_WHILE, 1, 1, linq_stage, PLAIN),
    UNARY("Sum", sum_kernel, 0, 0, 1, linq_sum, PLAIN),
    UNARY("Take", NULL, STAGE_TAKE, 1, 1, linq_slice, PLAIN),
    UNARY("TakeWhile", NULL, STAGE_TAKE_WHILE, 1, 1, linq_stage, PLAIN),
    UNARY("ThenBy", sort_kernel, 0, 1, 1, linq_order, COMPARES),
    UNARY("ThenByDescending", sort_kernel, 1, 1, 1, linq_order, COMPARES),
    UNARY("ToArray", concatenate_kernel, SHAPE_ARRAY, 0, 0, linq_copy, PLAIN),
    UNARY("ToDictionary", dictionary_kernel, 0, 1, 2, linq_dictionary, LACKS_COMPARER),
    UNARY("ToList", concatenate_kernel, SHAPE_LIST, 0, 0, linq_copy, PLAIN),
    UNARY("Union", set_kernel, KEEP_ALL, 1, 1, linq_set, COMPARES),
    UNARY("Where", NULL, STAGE_WHERE, 1, 1, linq_stage, PLAIN),
    BINARY("Zip", zip_kernel, 0, 2, 2, linq_zip, PLAIN),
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
        return REFUSE(at, E_UNSUPPORTED,
                      "tarn does not support a comparer that is chosen row by row");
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
    LinqCall use = {at, &method->function, source, args, member->type_arguments, NO_COMPARER};
    if (args.count == method->most + 1 && method->comparer == COMPARES)
        TRY(type_comparer(at, args.items[--use.args.count], &use.comparison));
    args = use.args;
    const Node *last = args.count > 1 ? args.items[args.count - 1] : NULL;
    bool names_comparer = last && last->kind == NODE_MEMBER &&
                          str_is(last->operands.items[0]->name.text, "StringComparer");
    if (method->comparer == LACKS_COMPARER && (args.count > method->most || names_comparer))
        return REFUSE(at, E_UNSUPPORTED, "tarn does not support %s with a comparer or a range yet",
                      name);
    if (args.count < method->least || args.count > method->most)
        return REFUSE(at, E_ARGUMENT_COUNT, "%s cannot take %zu arguments", name, args.count);
    return method->build(&use, out);
}
