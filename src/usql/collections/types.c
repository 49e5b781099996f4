// Generic types and arrays: from their names to shapes, and back.
#include "usql/classes.h"
#include "usql/collections/collections.h"

enum { MOST_TUPLE_ITEMS = 7, MOST_FUNC_PARTS = 17, MOST_NAMED_DEPTH = 4 };

// A shape's first name is the one in messages.
static const struct Generic {
    const char *name;
    ShapeKind kind;
    size_t least, most;
} generics[] = {
    {"[]", SHAPE_ARRAY, 1, 1},
    {"SQL.ARRAY", SHAPE_SQL_ARRAY, 1, 1},
    {"SqlArray", SHAPE_SQL_ARRAY, 1, 1},
    {"SQL.MAP", SHAPE_SQL_MAP, 2, 2},
    {"SqlMap", SHAPE_SQL_MAP, 2, 2},
    {"List", SHAPE_LIST, 1, 1},
    {"IEnumerable", SHAPE_SEQUENCE, 1, 1},
    {"Dictionary", SHAPE_DICTIONARY, 2, 2},
    {"KeyValuePair", SHAPE_PAIR, 2, 2},
    {"Tuple", SHAPE_TUPLE, 1, MOST_TUPLE_ITEMS},
    {"Func", SHAPE_FUNCTION, 1, MOST_FUNC_PARTS},
    {"IGrouping", SHAPE_GROUP, 0, 0},
    {"anonymous", SHAPE_ANONYMOUS, 0, 0},
};

Str short_name(const Site *at, Str name) {
    static const char *const namespaces[] = {"System.Collections.Generic.", "System.Linq.",
                                             "System.", "Microsoft.Analytics.Types.Sql.",
                                             "Microsoft.Analytics.Types."};
    name = without_alias(at, name);
    for (size_t i = 0; i < COUNT_OF(namespaces); i++) {
        Str namespace = str_from(namespaces[i]);
        if (str_starts_with(name, namespace)) return str_slice(name, namespace.len, name.len);
    }
    return name;
}

static const struct Generic *find_generic(Str name) {
    for (size_t i = 0; i < COUNT_OF(generics); i++) {
        if (generics[i].most && str_is(name, generics[i].name)) return &generics[i];
    }
    return NULL;
}

ShapeKind generic_kind(Str name) { return find_generic(name) ? find_generic(name)->kind : 0; }

static bool holds_pairs(ShapeKind kind) {
    return kind == SHAPE_SQL_MAP || kind == SHAPE_DICTIONARY;
}

bool check_complex(const Site *at, Type type) {
    if (!type_is_complex(type)) return true;
    Type value = sequence_element(type);
    if (shape_kind(type) == SHAPE_SQL_MAP) {
        Type key = shape_part(value, 0);
        value = shape_part(value, 1);
        if (!type_is_storable(key) || key.kind == TYPE_BINARY) {
            return REFUSE(at, E_TYPE_MISMATCH, "the keys of a SQL.MAP cannot be of type %s",
                          csharp_name(at->arena, key));
        }
    }
    if (type_is_storable(value) || type_is_complex(value)) return true;
    diag_set(at->diag, E_TYPE_MISMATCH, at->pos, "a SQL.ARRAY or SQL.MAP cannot hold %s",
             csharp_name(at->arena, value));
    diag_hint(at->diag, "They hold the types that a column may have.");
    return false;
}

static Type generic_type(Arena *arena, ShapeKind kind, Columns parts) {
    assert(parts.items);
    if (kind == SHAPE_PAIR || holds_pairs(kind)) {
        Type pair = pair_type(parts.items[0].type, parts.items[1].type);
        return kind == SHAPE_PAIR ? pair : sequence_type(kind, pair);
    }
    if (kind == SHAPE_TUPLE) return tuple_type(arena, parts);
    return kind == SHAPE_FUNCTION ? shape_type(kind, parts)
                                  : sequence_type(kind, parts.items->type);
}

Type tuple_type(Arena *arena, Columns parts) {
    EACH (part, parts) part->name = str_format(arena, "Item%td", part - parts.items + 1);
    return shape_type(SHAPE_TUPLE, parts);
}

static bool resolve_class(const Site *at, const WrittenType *written, Type *out) {
    Str name = without_alias(at, written->name.text);
    ClassId id = written->arguments.count ? CS_NONE : class_find(name);
    if (!id || id == CS_ROOT || class_of(class_type(id)) != id) return refuse_code(at, name);
    *out = class_type(id);
    return true;
}

bool resolve_type(const Site *outer, const WrittenType *written, Type *out) {
    Site at = site_at(outer, written->name.pos.script ? written->name.pos : outer->pos);
    const struct Generic *generic = find_generic(short_name(&at, written->name.text));
    size_t count = written->arguments.count;
    if (written->type.kind) {
        *out = csharp_type(written->type);
    } else if (!generic) {
        TRY(resolve_class(&at, written, out));
    } else if (count < generic->least || count > generic->most) {
        return REFUSE(&at, E_ARGUMENT_COUNT, "%s cannot have %zu type argument%s", generic->name,
                      count, count == 1 ? "" : "s");
    } else {
        Columns parts = {0};
        EACH (argument, written->arguments)
            TRY(resolve_type(&at, argument, &PUSH(at.arena, &parts)->type));
        *out = generic_type(at.arena, generic->kind, parts);
    }
    out->nullable |= written->nullable;
    return check_complex(&at, *out);
}

bool node_type(const Site *at, const Node *node, Type *out) {
    if (node->written) return resolve_type(at, node->written, out);
    *out = csharp_type(node->type);
    return true;
}

static void add_name(Builder *out, Type type, int depth) {
    ShapeKind kind = shape_kind(type);
    if (!kind || depth > MOST_NAMED_DEPTH) {
        builder_add(out, kind ? STR("...") : str_from(csharp_name(out->arena, type)));
        return;
    }
    const struct Generic *generic = generics;
    while (generic->kind != kind) generic++;
    if (kind != SHAPE_ARRAY) builder_format(out, "%s<", generic->name);
    Columns parts = shape_parts(holds_pairs(kind) ? sequence_element(type) : type);
    EACH (part, parts) {
        if (part != parts.items) builder_add(out, STR(", "));
        bool is_group = kind == SHAPE_GROUP && part != parts.items;
        add_name(out, is_group ? sequence_element(part->type) : part->type, depth + 1);
    }
    builder_add(out, kind == SHAPE_ARRAY ? STR("[]") : STR(">"));
}

const char *shape_name(Arena *arena, Type type) {
    Builder name = {.arena = arena};
    add_name(&name, type, 0);
    return str_to_c(arena, builder_str(&name));
}

Type csharp_shape(Type type) {
    Type element = sequence_element(type);
    if (shape_kind(type) == SHAPE_SQL_ARRAY)
        return sequence_type(SHAPE_SQL_ARRAY, csharp_type(element));
    return map_type(csharp_type(shape_part(element, 0)), csharp_type(shape_part(element, 1)));
}

bool shape_converts(Type from, Type to) {
    if (shape_kind(from) == SHAPE_GROUP) from = shape_part(from, 1);
    TRY(shape_kind(to) == SHAPE_SEQUENCE);
    if (from.kind == TYPE_STRING) from = array_type(TYPE(CHAR));
    return type_is_sequence(from) &&
           type_same(sequence_type(SHAPE_SEQUENCE, sequence_element(from)), to);
}
