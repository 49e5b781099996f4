// Binds a script's variables, and what --set gives them.
#include <utf8proc.h>

#include "bind/usql/internal.h"
#include "convert/parse.h"

static bool declares(const Statement *s, Str name) {
    return s->kind == STATEMENT_DECLARE &&
           str_equal(str_slice(s->name.items[0].text, 1, s->name.items[0].text.len), name);
}

bool statements_declare(Statements statements, Str name) {
    EACH (s, statements) {
        if (declares(s, name)) return true;
        EACH (branch, s->branches) {
            if (statements_declare(branch->body, name)) return true;
        }
    }
    return false;
}

// A char is set as itself.
static bool parse_setting(Binder *b, Str text, Type type, Value *out) {
    if (type.kind == TYPE_CHAR) {
        int32_t point;
        ssize_t size = utf8proc_iterate((const uint8_t *)text.ptr, (ssize_t)text.len, &point);
        *out = value_integer(type, point);
        return size > 0 && (size_t)size == text.len && point <= UINT16_MAX;
    }
    return type_is_storable(type) && parse_succeeded(parse_value(b->arena, text, type, out));
}

static bool bind_setting(Binder *b, const Statement *s, const Setting *setting, Type type,
                         Value *out) {
    if (type.kind == TYPE_NULL) {
        const Expr *initial;
        TRY(bind_value(b, NULL, s->value, &initial));
        type = initial->type;
    }
    if (parse_setting(b, setting->value, type, out)) return true;
    Str name = b->language->type_name(b->arena, type);
    return FAIL(b->diag, E_USAGE, s->name.items[0].pos,
                "--set %.*s: %s is not a value of type %.*s", STR_ARG(setting->name),
                diag_show(setting->value).text, STR_ARG(name));
}

// The variables of a body are its own business.
static const Setting *setting_for(Binder *b, const Statement *s) {
    const Setting *setting = NULL;
    EACH (candidate, b->environment->settings) {
        if (declares(s, candidate->name)) setting = candidate;
    }
    return expansions_of(b)->depth ? NULL : setting;
}

bool check_name_is_free(Binder *b, Name name) {
    return (!variable_find(b, name.text) && !find_declared(b, name.text)) ||
           FAIL(b->diag, E_NAME_TAKEN, name.pos, "%.*s is declared already", STR_ARG(name.text));
}

bool bind_scalar(Binder *b, const Node *node, Type type, const Expr **out) {
    if (type.kind != TYPE_PACKED) return bind_value(b, NULL, node, out);
    const Scope *around = b->scope;
    b->scope = NULL;
    bool ok = diag_at(b->diag, node->pos, b->language->value_as(&b->typer, node, type, out));
    b->scope = around;
    return ok;
}

bool fold_variable(Binder *b, const Expr *e, Type type, Pos pos, const Expr **out) {
    Value value;
    TRY((type.kind == TYPE_NULL || bind_assign(b, e, type, pos, &e)) && evaluate(b, e, &value));
    *out = expr_constant(b->arena, value, pos);
    return true;
}

static bool bind_initial_value(Binder *b, const Statement *s, const Expr **out) {
    Name name = s->name.items[0];
    const Setting *setting = setting_for(b, s);
    Type type;
    TRY(bind_type(b, s->type, s->written, &type));
    if (setting) {
        Value value;
        TRY(bind_setting(b, s, setting, type, &value));
        *out = expr_constant(b->arena, value, name.pos);
        return true;
    }
    TRY(bind_scalar(b, s->value, type, out));
    if (s->constant && (*out)->varies)
        return FAIL(b->diag, E_INVALID, s->value->pos,
                    "%.*s is CONST, but its value differs from run to run", STR_ARG(name.text));
    return fold_variable(b, *out, type, s->value->pos, out) &&
           ((*out)->type.kind != TYPE_NULL ||
            FAIL(b->diag, E_TYPE_MISMATCH, name.pos, "%.*s needs a type, as null has none",
                 STR_ARG(name.text)));
}

bool bind_declare(Binder *b, const Statement *s) {
    Name name = s->name.items[0];
    const Variable *earlier = variable_find(b, name.text);
    if (!earlier || !earlier->value || !s->external) {
        if (!check_name_is_free(b, name)) {
            diag_hint(b->diag, "DECLARE EXTERNAL gives way to an earlier declaration.");
            return false;
        }
        Variable variable = {.name = name.text};
        TRY(bind_initial_value(b, s, &variable.value));
        APPEND_NAMED(b->arena, &b->variables, variable);
    }
    if (s->exported) APPEND(b->arena, &b->exports, name.text);
    return true;
}

bool assign_rowset(Binder *b, Name name, Rel *rows) {
    const Variable *earlier = variable_find(b, name.text);
    if (earlier && earlier->value)
        return FAIL(b->diag, E_NAME_TAKEN, name.pos, "%.*s is a value, and cannot become a rowset",
                    STR_ARG(name.text));
    TRY(earlier || check_name_is_free(b, name));
    APPEND_NAMED(b->arena, &b->variables, (Variable){.name = name.text, .rows = rows});
    return true;
}

bool bind_rowset(Binder *b, const Statement *s) {
    Rel *rows;
    return bind_query(b, s->query, &rows) && assign_rowset(b, s->name.items[0], rows);
}
