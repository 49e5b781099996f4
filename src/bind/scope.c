// Finds the columns and variables that expressions name.
#include "bind/query/query.h"
#include "bind/system/system.h"
#include "bind/usql/code.h"

bool names_match(const Binder *b, Str a, Str c) {
    return b->language->names_ignore_case ? str_equal_fold(a, c) : str_equal(a, c);
}

void scope_add(Binder *b, Scope *scope, Strs qualifier, Fields fields) {
    EACH (field, fields) {
        APPEND(b->arena, &scope->columns,
               (Visible){qualifier, field->name, field_expr(b->arena, *field), field->id,
                         field->hidden});
    }
}

// What is written must be the end of the source's name.
bool qualifier_matches(const Binder *b, Strs qualifier, Names written) {
    if (written.count > qualifier.count) return false;
    const Str *end = qualifier.items + qualifier.count - written.count;
    for (size_t i = 0; i < written.count; i++) {
        TRY(!written.items[i].text.len || names_match(b, written.items[i].text, end[i]));
    }
    return true;
}

// Gives up to two columns with the name, from the nearest scope that has any.
static size_t find_columns(const Binder *b, Names name, const Visible *found[2]) {
    Names qualifier = {name.items, name.count - 1, 0};
    size_t count = 0;
    for (const Scope *scope = b->scope; scope && !count; scope = scope->outer) {
        EACH (column, scope->columns) {
            if (count < 2 && names_match(b, column->name, name.items[name.count - 1].text) &&
                qualifier_matches(b, column->qualifier, qualifier)) {
                found[count++] = column;
            }
        }
    }
    return count;
}

static bool is_column(Typer *t, Names name) {
    const Visible *found[2];
    return find_columns((Binder *)t, name, found) > 0;
}

static bool is_source(Typer *t, Str word) {
    const Binder *b = (Binder *)t;
    for (const Scope *scope = b->scope; scope; scope = scope->outer) {
        EACH (column, scope->columns) {
            EACH (part, column->qualifier) {
                if (names_match(b, *part, word)) return true;
            }
        }
    }
    return false;
}

bool no_such_column(Binder *b, Name name, Strs in_sight) {
    Nearest nearest = {.wanted = name.text};
    Builder listed = {.arena = b->arena};
    EACH (candidate, in_sight) {
        nearest_offer(&nearest, *candidate);
        if (listed.len > 150) continue;
        builder_format(&listed, "%s%.*s", listed.len ? ", " : "", STR_ARG(*candidate));
        if (listed.len > 150) builder_add(&listed, STR(" and so on"));
    }
    diag_set(b->diag, E_UNKNOWN_COLUMN, name.pos, "no column named '%.*s'", STR_ARG(name.text));
    diag_suggest(b->diag, &nearest);
    if (!nearest.best.len && listed.len)
        diag_hint(b->diag, "The columns here are %.*s.", STR_ARG(listed));
    return false;
}

static bool column_missing(Binder *b, Names name) {
    Names qualifier = {name.items, name.count - 1, 0};
    Strs in_sight = {0};
    for (const Scope *scope = b->scope; scope; scope = scope->outer) {
        EACH (column, scope->columns) {
            if (!column->hidden && qualifier_matches(b, column->qualifier, qualifier))
                APPEND(b->arena, &in_sight, column->name);
        }
    }
    if (qualifier.count && !in_sight.count) {
        return FAIL_AS(4104, b->diag, E_UNKNOWN_COLUMN, name.items[0].pos,
                       "nothing in FROM is named '%.*s'", STR_ARG(name.items[name.count - 2].text));
    }
    return no_such_column(b, name.items[name.count - 1], in_sight);
}

// What is computed keeps the place where it is written.
static const Expr *placed_at(Binder *b, const Expr *e, Pos pos) {
    if (e->kind != EXPR_COLUMN && e->kind != EXPR_CONSTANT) return e;
    Expr placed = *e;
    placed.pos = pos;
    return CLONE(b->arena, placed);
}

static bool column(Typer *t, Names name, const Expr **out) {
    Binder *b = (Binder *)t;
    const Visible *found[2];
    size_t count = find_columns(b, name, found);
    if (!count) return column_missing(b, name);
    if (count > 1) {
        diag_set(b->diag, E_AMBIGUOUS_COLUMN, name.items[0].pos,
                 "more than one column is named '%.*s'", STR_ARG(found[0]->name));
        diag_hint(b->diag, "Put its rowset's alias before it, as in a.%.*s.",
                  STR_ARG(found[0]->name));
        return false;
    }
    *out = placed_at(b, found[0]->value, name.items[0].pos);
    return true;
}

const Variable *variable_find(const Binder *b, Str name) {
    return FIND_NAMED(b->variables, name, b->language->names_ignore_case);
}

bool variable_missing(Binder *b, Name name) {
    Nearest nearest = {.wanted = name.text};
    EACH (variable, b->variables) nearest_offer(&nearest, variable->name);
    diag_set(b->diag, E_UNKNOWN_VARIABLE, name.pos, "no variable named '%.*s'", STR_ARG(name.text));
    diag_hint(b->diag, "A variable is declared or assigned before it is used.");
    diag_suggest(b->diag, &nearest);
    return false;
}

static bool variable(Typer *t, Name name, const Expr **out) {
    Binder *b = (Binder *)t;
    if (str_starts_with(name.text, STR(JOB_INFO "."))) return bind_job_info(b, name, out);
    const Variable *found = variable_find(b, name.text);
    if (!found) return bind_session_variable(b, name, out) && (*out || variable_missing(b, name));
    if (!found->value) {
        diag_set(b->diag, E_TYPE_MISMATCH, name.pos, "%.*s is a rowset, not a value",
                 STR_ARG(name.text));
        diag_hint(b->diag, "Join it in FROM, and name one of its columns.");
        return false;
    }
    *out = placed_at(b, found->value, name.pos);
    return true;
}

void typer_connect(Binder *b) {
    b->typer = (Typer){.arena = b->arena,
                       .diag = b->diag,
                       .evaluator = b->environment->evaluator,
                       .now_us = b->environment->now_us,
                       .is_column = is_column,
                       .is_source = is_source,
                       .column = column,
                       .variable = variable,
                       .relational = bind_relational,
                       .call = bind_call,
                       .expects = expect_of_parameter,
                       .dates = b->environment->session->dates};
}

bool bind_column_name(Binder *b, Columns columns, Name name, int *out) {
    for (*out = 0; *out < (int)columns.count; ++*out) {
        if (names_match(b, columns.items[*out].name, name.text)) return true;
    }
    Strs names = {0};
    EACH (column, columns) APPEND(b->arena, &names, column->name);
    return no_such_column(b, name, names);
}

bool check_distinct_names(Binder *b, Fields fields, Pos pos) {
    EACH (field, fields) {
        for (const Field *earlier = fields.items; earlier < field; earlier++) {
            if (!field->name.len || !names_match(b, earlier->name, field->name)) continue;
            diag_set(b->diag, E_AMBIGUOUS_COLUMN, pos, "two columns are named '%.*s'",
                     STR_ARG(field->name));
            diag_hint(b->diag, "Give one of them another name.");
            return false;
        }
    }
    return true;
}
