// The members of records and maps, and the way to LINQ. Those of arrays are in members/array.c.
#include "usql/classes.h"
#include "usql/collections/kernels.h"
#include "usql/documents/documents.h"
#include "usql/kernels.h"

const Expr *field_of(const Site *at, const Expr *record, size_t index) {
    return expr_retype(at->arena, packed_field(at->arena, record, index),
                       shape_part(record->type, index));
}

const Expr *as_sequence(const Site *at, const Expr *e) {
    if (shape_kind(e->type) == SHAPE_GROUP) return field_of(at, e, 1);
    if (e->type.kind != TYPE_STRING) return type_is_sequence(e->type) ? e : NULL;
    Access access = {.owner = CS_STRING, .receiver = e, .name = STR("ToCharArray"), .called = true};
    return type_member(at, &access, &e) ? e : NULL;
}

bool type_sequence(const Site *at, const Node *node, const Expr **out) {
    const Expr *value;
    TRY(type_node(at, node, &value));
    *out = as_sequence(at, value);
    return *out || FAIL(at->diag, E_TYPE_MISMATCH, node->pos, "%s is not a sequence",
                        csharp_name(at->arena, value->type));
}

static bool type_record_member(const Site *at, const Expr *record, const Node *step,
                               const Expr **out) {
    Str name = step->kind == NODE_CALL ? step->operands.items[0]->name.text : step->name.text;
    if (step->kind == NODE_CALL && step->operands.count == 1 && str_is(name, "ToString")) {
        *out = site_call(at, &concatenation, NULLABLE(STRING), EXPRS(at->arena, record));
        return true;
    }
    Columns fields = shape_parts(record->type);
    Nearest nearest = {.wanted = name};
    for (size_t i = 0; step->kind == NODE_MEMBER && i < fields.count; i++) {
        nearest_offer(&nearest, fields.items[i].name);
        if (!str_equal(fields.items[i].name, name)) continue;
        *out = field_of(at, unwrap(at, record), i);
        return true;
    }
    if (step->kind == NODE_INDEX) name = STR(INDEXER);
    diag_set(at->diag, step->kind == NODE_CALL ? E_UNSUPPORTED : E_UNKNOWN_FUNCTION, at->pos,
             step->kind == NODE_CALL ? "tarn does not support %s.%.*s yet" : "there is no %s.%.*s",
             csharp_name(at->arena, record->type), STR_ARG(name));
    diag_suggest(at->diag, &nearest);
    return false;
}

static Str dictionary_find(const Pack *pairs, Str key, Type type) {
    for (size_t i = 0; i < pairs->count; i++) {
        Str pair = pack_item(pairs, i);
        if (equal_by_default(record_field(pair, 0), key, type)) return pair;
    }
    return NULL_ITEM;
}

typedef enum { LOOK_FOR_KEY, LOOK_FOR_VALUE, LOOK_OR_FAIL } Lookup;

static bool lookup_kernel(Call *call) {
    Lookup lookup = call->function->variant;
    bool is_sorted = shape_kind(call->args[0].type) == SHAPE_SQL_MAP;
    Type type = call->args[1].type;
    size_t hint = 0;  // Rows often have the same keys, so the last place is tried first.
    EACH_ROW (row, call) {
        Pack pairs = pack_open(call_text(call, 0, row), 0);
        Str key = vector_item(&call->args[1], row);
        Str pair =
            is_sorted ? map_find(&pairs, key, type, &hint) : dictionary_find(&pairs, key, type);
        if (lookup == LOOK_FOR_KEY) {
            RESULT(call, bool)[row] = pair.ptr;
        } else if (pair.ptr || lookup == LOOK_FOR_VALUE) {
            call_set_item(call, row, pair.ptr ? record_field(pair, 1) : NULL_ITEM);
        } else {
            return THROW(call, E_BAD_ARGUMENT, "the Dictionary has no key %s",
                         call_show(call, 1, row));
        }
    }
    return true;
}

#define LOOKUP(name, how) \
    { name, .kernel = lookup_kernel, .variant = (how), .required = 1, .sees_null = true }

// `step` has the key as its first argument.
static bool type_lookup(const Site *at, const Expr *map, const Node *step, Lookup how,
                        const Expr **out) {
    static const Function functions[] = {LOOKUP("ContainsKey", LOOK_FOR_KEY),
                                         LOOKUP("a map's [...]", LOOK_FOR_VALUE),
                                         LOOKUP("a Dictionary's [...]", LOOK_OR_FAIL)};
    Type pair = sequence_element(map->type), value = shape_part(pair, 1);
    const Expr *key;
    TRY(type_node(at, step->operands.items[1], &key) &&
        convert_implicitly(at, key, shape_part(pair, 0), &key));
    value.nullable |= how == LOOK_FOR_VALUE;
    *out = how == LOOK_FOR_VALUE ? json_tuple_lookup(at, map, key) : NULL;
    if (!*out)
        *out = site_call(at, &functions[how], how ? value : TYPE(BOOL), EXPRS(at->arena, map, key));
    return true;
}

static const Expr *keys_or_values(const Site *at, const Expr *map, bool values) {
    static const Function functions[] = {
        {"Keys", .kernel = project_kernel, .required = 1},
        {"Values", .kernel = project_kernel, .variant = 1, .required = 1}};
    ShapeKind kind = shape_kind(map->type) == SHAPE_SQL_MAP ? SHAPE_SQL_ARRAY : SHAPE_SEQUENCE;
    Type type = sequence_type(kind, shape_part(sequence_element(map->type), values));
    return site_call(at, &functions[values], type, EXPRS(at->arena, map));
}

static bool type_try_get(const Site *at, const Expr *map, const Node *call, const Expr **out) {
    const Expr *value, *stored, *found;
    TRY(check_repeatable(at, map) && type_lookup(at, map, call, LOOK_FOR_VALUE, &value) &&
        check_repeatable(at, value) && type_out(at, call->operands.items[2], value, &stored) &&
        type_lookup(at, map, call, LOOK_FOR_KEY, &found));
    *out = expr_logic(at->arena, EXPR_OR, EXPRS(at->arena, stored, found));
    return true;
}

static bool type_map_member(const Site *at, const Expr *map, const Node *step, const Expr **out) {
    size_t count = step->operands.count - 1;
    if (step->kind == NODE_INDEX) {
        if (count != 1) return REFUSE(at, E_ARGUMENT_COUNT, "a map takes one key");
        return type_lookup(at, map, step,
                           shape_kind(map->type) == SHAPE_SQL_MAP ? LOOK_FOR_VALUE : LOOK_OR_FAIL,
                           out);
    }
    if (step->kind == NODE_MEMBER) {
        bool values = str_is(step->name.text, "Values");
        if (values || str_is(step->name.text, "Keys")) *out = keys_or_values(at, map, values);
        return true;
    }
    Str name = step->operands.items[0]->name.text;
    if (str_is(name, "ContainsKey") && count == 1)
        return type_lookup(at, map, step, LOOK_FOR_KEY, out);
    if (str_is(name, "TryGetValue") && count == 2 && step->operands.items[2]->kind == NODE_OUT)
        return type_try_get(at, map, step, out);
    if (!str_is(name, "ContainsValue")) return true;
    Node contains = *step->operands.items[0], call = *step;
    contains.name.text = STR("Contains");
    call.operands = (Nodes){0};
    EACH (operand, step->operands) APPEND(at->arena, &call.operands, *operand);
    call.operands.items[0] = &contains;
    return type_linq(at, keys_or_values(at, map, true), &call, 1, out);
}

bool is_collection_member(Str name) {
    static const char *const names[] = {"Key",         "Keys",          "Values",
                                        "ContainsKey", "ContainsValue", "TryGetValue"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        if (str_is(name, names[i])) return true;
    }
    return is_linq_method(name);
}

bool type_collection_step(const Site *at, const Expr *receiver, const Node *step,
                          const Expr **out) {
    *out = NULL;
    Str name = step->kind == NODE_CALL ? step->operands.items[0]->name.text : STR("");
    bool is_strings_own =
        receiver->type.kind == TYPE_STRING && (str_is(name, "Contains") || str_is(name, "IndexOf"));
    const Expr *source = is_linq_method(name) && !is_strings_own ? as_sequence(at, receiver) : NULL;
    if (source) return type_linq(at, source, step, 1, out);
    ShapeKind kind = shape_kind(receiver->type);
    if (kind == SHAPE_SQL_MAP || kind == SHAPE_DICTIONARY)
        return type_map_member(at, receiver, step, out);
    // A T? has .Value and .HasValue.
    bool is_lifted = kind == SHAPE_PAIR && receiver->type.nullable;
    return kind < SHAPE_PAIR || is_lifted || type_record_member(at, receiver, step, out);
}
