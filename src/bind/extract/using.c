#include "bind/extract/using.h"

#include <utf8proc.h>

#include "base/shape.h"
#include "usql/usql.h"

static Type spelling_type(Spelling spelling) {
    switch (spelling) {
    case AS_FLAG: return TYPE(BOOL);
    case AS_COUNT: return TYPE(INT64);
    case AS_CHARACTER: return NULLABLE(CHAR);
    case AS_ENCODING: return (Type){.kind = TYPE_ENUM, .flavor = ENUM_ENCODING, .nullable = true};
    default: return NULLABLE(STRING);
    }
}

static bool bind_argument(Binder *b, const NamedArgument *parameter, const Node *node, void *out) {
    void *member = (char *)out + parameter->offset;
    if (parameter->spelling == AS_NODE) {
        *(const Node **)member = node;
        return true;
    }
    Value value;
    TRY(bind_constant(b, node, spelling_type(parameter->spelling), &value));
    if (value.null) return true;
    switch (parameter->spelling) {
    case AS_FLAG: *(bool *)member = value.integer; return true;
    case AS_ENCODING: *(int *)member = (int)value.integer; return true;
    case AS_TEXT: *(Str *)member = str_copy(b->arena, value.text); return true;
    case AS_COUNT:
        *(int64_t *)member = (int64_t)value.integer;
        return value.integer >= 0 ||
               FAIL(b->diag, E_BAD_ARGUMENT, node->pos, "%s cannot be negative", parameter->name);
    case AS_CHARACTER: {
        uint8_t *bytes = arena_alloc(b->arena, 4);
        *(Str *)member =
            (Str){(char *)bytes, (size_t)utf8proc_encode_char((int32_t)value.integer, bytes)};
        return utf8proc_codepoint_valid((int32_t)value.integer) ||
               FAIL(b->diag, E_BAD_ARGUMENT, node->pos, "%s is half of a character",
                    parameter->name);
    }
    default:
        *(bool *)member = str_is(value.text, "string");
        return *(bool *)member || str_is(value.text, "uint16") ||
               FAIL(b->diag, E_BAD_ARGUMENT, node->pos, "charFormat is \"uint16\" or \"string\"");
    }
}

static bool find_parameter(Binder *b, const NamedArgument *parameters, const Node *argument,
                           size_t position, const NamedArgument **out) {
    Nearest nearest = {.wanted = argument->label.text};
    for (*out = parameters; (*out)->name; ++*out) {
        if (nearest.wanted.len ? str_is(nearest.wanted, (*out)->name)
                               : *out == parameters + position)
            return true;
        nearest_offer(&nearest, str_from((*out)->name));
    }
    if (!nearest.wanted.len)
        return FAIL(b->diag, E_ARGUMENT_COUNT, argument->pos, "too many arguments");
    diag_set(b->diag, E_BAD_ARGUMENT, argument->label.pos,
             "there is no parameter named '%.*s' here", STR_ARG(nearest.wanted));
    diag_suggest(b->diag, &nearest);
    if (str_is(nearest.wanted, "delimiter"))
        diag_hint(b->diag, "Csv and Tsv have their own; Text takes any.");
    return false;
}

bool bind_named_arguments(Binder *b, const NamedArgument *parameters, const Node *call, void *out) {
    Ints given = {0};
    size_t first = call->kind == NODE_CALL;
    for (size_t i = first; i < call->operands.count; i++) {
        const Node *argument = call->operands.items[i];
        const NamedArgument *parameter;
        TRY(find_parameter(b, parameters, argument, i - first, &parameter));
        if (ints_contain(given, (int)(parameter - parameters))) {
            return FAIL(b->diag, E_BAD_ARGUMENT, argument->pos, "%s is given twice",
                        parameter->name);
        }
        APPEND(b->arena, &given, (int)(parameter - parameters));
        TRY(bind_argument(b, parameter, argument, out));
    }
    return true;
}

const Name *built_in_method(const Node *code, PathUse use) {
    const Node *member = code->kind == NODE_CALL ? code->operands.items[0] : code;
    const char *class = use == PATH_INPUT ? "Extractors" : "Outputters";
    bool is_built_in =
        member->kind == NODE_MEMBER && str_is(member->operands.items[0]->name.text, class);
    return is_built_in ? &member->name : NULL;
}

bool refuse_complex_columns(Binder *b, Columns columns, Name method) {
    EACH (column, columns) {
        if (!type_is_complex(column->type)) continue;
        Str type = b->language->type_name(b->arena, column->type);
        diag_set(b->diag, E_TYPE_MISMATCH, method.pos, "%.*s cannot take the column '%.*s', a %.*s",
                 STR_ARG(method.text), STR_ARG(column->name), STR_ARG(type));
        diag_hint(b->diag,
                  "Keep it in the file as a string, with String.Join and Split, or as "
                  "rows, with EXPLODE and ARRAY_AGG.");
        return false;
    }
    return true;
}

static void add_code_name(Builder *name, const Node *code) {
    if (code->kind == NODE_CALL || code->kind == NODE_MEMBER)
        add_code_name(name, code->operands.items[0]);
    if (code->kind == NODE_MEMBER) builder_char(name, '.');
    builder_add(name, code->name.text);
}

bool refuse_user_code(Binder *b, const Node *code, const char *role) {
    Builder name = {.arena = b->arena};
    add_code_name(&name, code);
    diag_set(b->diag, E_UNSUPPORTED, code->pos,
             "tarn does not support user code (the %s '%.*s') yet", role,
             STR_ARG(builder_str(&name)));
    diag_hint(b->diag, "tarn runs no assemblies. docs/usql/files.md lists what is built in.");
    return false;
}
