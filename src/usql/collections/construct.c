// Makes sequences and records: `new`, initializers, and the static classes that create them.
#include "usql/collections/kernels.h"
#include "usql/collections/lambda.h"

const Expr *default_of(const Site *at, Type type) {
    if (shape_kind(type) != SHAPE_PAIR || type.nullable)
        return site_constant(at, usql_default_value(type));
    return new_pair(at, default_of(at, shape_part(type, 0)), default_of(at, shape_part(type, 1)));
}

const Expr *new_pair(const Site *at, const Expr *key, const Expr *value) {
    return site_call(at, &pack_arguments, pair_type(key->type, value->type),
                     EXPRS(at->arena, key, value));
}

static Columns types_of(Arena *arena, Exprs items) {
    Columns parts = {0};
    EACH (item, items) APPEND(arena, &parts, (Column){.type = (*item)->type});
    return parts;
}

const Expr *new_tuple(const Site *at, Exprs items) {
    return site_call(at, &pack_arguments, tuple_type(at->arena, types_of(at->arena, items)), items);
}

bool new_packed(const Site *at, Type type, Exprs items, const Expr **out) {
    bool is_record = type_is_record(type);
    if (is_record && items.count != shape_parts(type).count) {
        return REFUSE(at, E_ARGUMENT_COUNT, "%s is made of %zu values",
                      csharp_name(at->arena, type), shape_parts(type).count);
    }
    for (size_t i = 0; i < items.count; i++) {
        Type part = is_record ? shape_part(type, i) : sequence_element(type);
        TRY(convert_implicitly(at, items.items[i], part, &items.items[i]));
    }
    *out = site_call(at, &pack_arguments, type, items);
    return true;
}

// Such a call is never null, and can make a list of any shape itself.
static bool is_new_list(const Expr *e) {
    TRY(e->kind == EXPR_CALL && shape_kind(e->type) != SHAPE_SQL_MAP);
    return e->function == &pack_arguments || e->function->kernel == reverse_kernel;
}

const Expr *concatenated(const Site *at, Type type, Exprs sequences) {
    static const Function function = {"a new collection", .kernel = concatenate_kernel,
                                      .required = UINT32_MAX};
    if (sequences.count == 1 && is_new_list(sequences.items[0]) &&
        shape_kind(type) != SHAPE_SQL_MAP)
        return site_call(at, sequences.items[0]->function, type, sequences.items[0]->args);
    return site_call(at, &function, type, sequences);
}

static const Expr *convert_elements(const Site *at, const Expr *e, Type to, Conversion *change) {
    Type element = sequence_element(e->type), wanted = sequence_element(to);
    if (!type_same(element, wanted) || element.nullable != wanted.nullable) {
        Site inner = frame_open(at);
        const Expr *body = change(&inner, frame_add(&inner, element), wanted);
        Lambda lambda;
        if (!body || !frame_close(&inner, 1, expr_retype(at->arena, body, wanted), &lambda))
            return NULL;
        e = pipeline_add(at, e, STAGE_SELECT, lambda);
    }
    return concatenated(at, to, EXPRS(at->arena, e));
}

const Expr *convert_parts(const Site *at, const Expr *e, Type to, Conversion *change) {
    if (shape_kind(to) == SHAPE_PAIR) {
        const Expr *key = change(at, field_of(at, e, 0), shape_part(to, 0));
        const Expr *value = key ? change(at, field_of(at, e, 1), shape_part(to, 1)) : NULL;
        return value ? site_call(at, &pack_arguments, to, EXPRS(at->arena, key, value)) : NULL;
    }
    Site inner = frame_open(at);
    const Expr *value = frame_add(&inner, e->type);
    to.nullable = true;
    Exprs choice = EXPRS(at->arena, expr_is_null(at->arena, value), default_of(at, to),
                         convert_elements(&inner, as_sequence(&inner, value), to, change));
    Lambda lambda;
    if (!choice.items[2] ||
        !frame_close(&inner, 1, expr_case(at->arena, to, choice, at->pos), &lambda))
        return NULL;
    return lambda_call(at, &lambda, EXPRS(at->arena, e));
}

static bool check_typed(const Site *at, Exprs items) {
    EACH (item, items) {
        if (!(*item)->type.kind)
            return REFUSE(at, E_TYPE_MISMATCH, "null needs a cast to a type here");
    }
    return true;
}

bool type_anonymous(const Site *at, const Node *node, const Expr **out) {
    Exprs items = {0};
    Columns parts = {0};
    EACH (field, node->operands) {
        Name name = (*field)->label;
        EACH (part, parts) {
            if (!str_equal(part->name, name.text)) continue;
            return FAIL(at->diag, E_NAME_TAKEN, name.pos, "two fields are named %.*s",
                        STR_ARG(name.text));
        }
        const Expr *item;
        TRY(type_node(at, *field, &item));
        APPEND(at->arena, &items, item);
        APPEND(at->arena, &parts, (Column){.name = name.text, .type = item->type});
    }
    return check_typed(at, items) && new_packed(at, shape_type(SHAPE_ANONYMOUS, parts), items, out);
}

// { element, ... }, where a pair may be { key, value }.
static bool type_initializer(const Site *at, const Node *node, Type element, const Expr **out) {
    Exprs items = {0}, fields;
    EACH (item, node->operands) {
        Site there = site_at(at, (*item)->pos);
        TRY(refuse_label(at, *item));
        if ((*item)->kind != NODE_INITIALIZER) {
            TRY(type_node(at, *item, PUSH(at->arena, &items)));
        } else if (shape_kind(element) == SHAPE_PAIR) {
            TRY(type_operands(&there, *item, 0, &fields) &&
                new_packed(&there, element, fields, PUSH(at->arena, &items)));
        } else {
            return REFUSE(&there, E_TYPE_MISMATCH, "only a map takes { key, value }");
        }
    }
    return new_packed(at, sequence_type(SHAPE_SEQUENCE, element), items, out);
}

static bool new_collection(const Site *at, const Node *node, Type type, const Expr **out) {
    static const Function dictionary = {"new Dictionary", .kernel = dictionary_kernel};
    Type element = sequence_element(type);
    Exprs parts = {0};
    if (node->operands.count > 1 || shape_kind(type) == SHAPE_SEQUENCE) {
        return REFUSE(at, E_TYPE_MISMATCH, "%s cannot be made of these arguments",
                      csharp_name(at->arena, type));
    }
    if (node->operands.count) {
        const Expr **source = PUSH(at->arena, &parts);
        TRY(type_sequence(at, node->operands.items[0], source));
        Type wanted = sequence_type(SHAPE_SEQUENCE, element);
        if (!shape_converts((*source)->type, wanted))
            TRY(convert_implicitly(at, *source, wanted, source));
    }
    if (node->initializer)
        TRY(type_initializer(at, node->initializer, element, PUSH(at->arena, &parts)));
    *out = concatenated(at, type, parts);
    if (shape_kind(type) == SHAPE_DICTIONARY)
        *out = site_call(at, &dictionary, type, EXPRS(at->arena, *out));
    return true;
}

bool type_new_generic(const Site *at, const Node *node, const Expr **out) {
    Type type;
    Exprs fields;
    TRY(resolve_type(at, &(WrittenType){.name = node->name, .arguments = node->type_arguments},
                     &type));
    if (type_is_sequence(type)) return new_collection(at, node, type, out);
    if (node->initializer) return REFUSE(at, E_TYPE_MISMATCH, "only a collection takes { ... }");
    if (shape_kind(type) == SHAPE_FUNCTION) {
        if (node->operands.count != 1)
            return REFUSE(at, E_ARGUMENT_COUNT, "new Func takes a lambda");
        return type_as(at, node->operands.items[0], type, out) &&
               convert_implicitly(at, *out, type, out);
    }
    return type_operands(at, node, 0, &fields) && new_packed(at, type, fields, out);
}

// One call of a static method.
typedef struct {
    const Site *at;
    const Function *function;
    Exprs args;
    Columns types;  // Its type arguments, if they are written.
} Use;

// Range or Repeat. They are not folded, as a constant would be copied into the engine's SQL.
static bool build_series(const Use *use, const Expr **out) {
    const Site *at = use->at;
    Exprs args = use->args;
    Type element = use->function->kernel == range_kernel ? TYPE(INT32)
                   : use->types.count                    ? use->types.items->type
                                                         : args.items[0]->type;
    TRY(convert_implicitly(at, args.items[0], element, &args.items[0]) && check_typed(at, args) &&
        convert_implicitly(at, args.items[1], TYPE(INT32), &args.items[1]));
    *out =
        expr_call(at->arena, use->function, sequence_type(SHAPE_SEQUENCE, element), args, at->pos);
    return true;
}

static bool build_empty(const Use *use, const Expr **out) {
    if (!use->types.count)
        return REFUSE(use->at, E_TYPE_MISMATCH, "Empty needs a type, as in <string>");
    return new_packed(use->at, sequence_type(SHAPE_SEQUENCE, use->types.items->type), use->args,
                      out);
}

static bool build_tuple(const Use *use, const Expr **out) {
    const Site *at = use->at;
    if (!use->types.count) TRY(check_typed(at, use->args));
    Columns parts = use->types.count ? use->types : types_of(at->arena, use->args);
    return new_packed(at, tuple_type(at->arena, parts), use->args, out);
}

// The variant is the shape that gets the elements of all the arguments.
static bool build_complex(const Use *use, const Expr **out) {
    const Site *at = use->at;
    ShapeKind kind = use->function->variant;
    const Expr *first = as_sequence(at, use->args.items[0]);
    if (!first ||
        (kind == SHAPE_SQL_MAP && shape_kind(sequence_element(first->type)) != SHAPE_PAIR)) {
        return REFUSE(at, E_TYPE_MISMATCH, "%s takes a sequence%s, not %s", use->function->name,
                      kind == SHAPE_SQL_MAP ? " of KeyValuePair" : "",
                      csharp_name(at->arena, use->args.items[0]->type));
    }
    Type element = sequence_element(first->type);
    use->args.items[0] = first;
    for (size_t i = 1; i < use->args.count; i++) {
        const Expr **more = &use->args.items[i];
        TRY(convert_implicitly(at, *more, sequence_type(SHAPE_SEQUENCE, element), more));
    }
    *out = concatenated(at, sequence_type(kind, element), use->args);
    return check_complex(at, (*out)->type);
}

static const struct Static {
    Function function;
    size_t least, most;
    bool (*build)(const Use *use, const Expr **out);
} statics[] = {
    {{.name = "Enumerable.Empty"}, 0, 0, build_empty},
    {{"Enumerable.Range", .kernel = range_kernel}, 2, 2, build_series},
    {{"Enumerable.Repeat", .kernel = repeat_kernel, .sees_null = true}, 2, 2, build_series},
    {{"SqlArray.Append", .variant = SHAPE_SQL_ARRAY}, 2, 2, build_complex},
    {{"SqlArray.Create", .variant = SHAPE_SQL_ARRAY}, 1, 1, build_complex},
    {{"SqlMap.Create", .variant = SHAPE_SQL_MAP}, 1, 1, build_complex},
    {{"SqlMap.Update", .variant = SHAPE_SQL_MAP}, 2, 2, build_complex},
    {{.name = "Tuple.Create"}, 1, 7, build_tuple},
};

bool is_collection_class(Str name) {
    return str_is(name, "Enumerable") || str_is(name, "SqlArray") || str_is(name, "SqlMap") ||
           str_is(name, "Tuple") || str_is(name, "Array");
}

bool type_collection_static(const Site *at, Str class, const Node *call, const Expr **out) {
    const Node *member = call->operands.items[0];
    bool takes_source =
        str_is(class, "Array") ? str_is(member->name.text, "IndexOf") : str_is(class, "Enumerable");
    if (takes_source && is_linq_method(member->name.text) && call->operands.count > 1)
        return type_sequence(at, call->operands.items[1], out) && type_linq(at, *out, call, 2, out);
    Str name = str_format(at->arena, "%.*s.%.*s", STR_ARG(class), STR_ARG(member->name.text));
    for (const struct Static *method = statics; method < statics + COUNT_OF(statics); method++) {
        if (!str_is(name, method->function.name)) continue;
        Use use = {.at = at, .function = &method->function};
        TRY(type_operands(at, call, 1, &use.args));
        EACH (written, member->type_arguments)
            TRY(resolve_type(at, written, &PUSH(at->arena, &use.types)->type));
        if (use.args.count >= method->least && use.args.count <= method->most)
            return method->build(&use, out);
        return REFUSE(at, E_ARGUMENT_COUNT, "%.*s cannot take %zu arguments", STR_ARG(name),
                      use.args.count);
    }
    return refuse_code(at, name);
}
