// The types of columns, parameters and results, and the rowsets that must fit them.
#include "bind/usql/internal.h"

bool bind_type(Binder *b, Type plain, const WrittenType *written, Type *out) {
    *out = plain;
    return !written || b->language->resolve_type(&b->typer, written, out);
}

bool bind_table_type(Binder *b, const Code *type, Pos pos, ColumnDefs *out) {
    const Statement *s;
    Surroundings outer;
    return code_enter(b, type, pos, &s, &outer) &&
           body_leave(b, &outer, bind_column_types(b, s->columns, out));
}

static bool bind_named_type(Binder *b, Names name, ColumnDefs *out) {
    const Code *type;
    return find_code(b, name, OBJECT_TYPE, &type) &&
           bind_table_type(b, type, name.items[0].pos, out);
}

bool bind_column_types(Binder *b, ColumnDefs written, ColumnDefs *out) {
    *out = (ColumnDefs){0};
    EACH (column, written) {
        if (column->table_type.count) {
            ColumnDefs included;
            TRY(bind_named_type(b, column->table_type, &included));
            EACH (each, included) APPEND(b->arena, out, *each);
            continue;
        }
        ColumnDef typed = *column;
        TRY(bind_type(b, column->type, column->written, &typed.type));
        typed.written = NULL;
        APPEND(b->arena, out, typed);
    }
    return true;
}

static const Field *field_named(Fields fields, Str name) {
    EACH (field, fields) {
        if (str_equal(field->name, name)) return field;
    }
    return NULL;
}

static bool conform_column(Binder *b, Name rowset, const ColumnDef *column, Fields given, Pos pos,
                           const Expr **out) {
    const Field *field = field_named(given, column->name.text);
    if (!field) {
        Nearest nearest = {.wanted = column->name.text};
        EACH (other, given) nearest_offer(&nearest, other->name);
        diag_set(b->diag, E_TYPE_MISMATCH, pos,
                 "%.*s is declared with a column '%.*s', which its rowset lacks",
                 STR_ARG(rowset.text), STR_ARG(column->name.text));
        diag_suggest(b->diag, &nearest);
        return false;
    }
    if (bind_assign(b, field_expr(b->arena, *field), column->type, pos, out)) return true;
    Str declared = b->language->type_name(b->arena, column->type);
    Str actual = b->language->type_name(b->arena, field->type);
    return FAIL(b->diag, E_TYPE_MISMATCH, pos,
                "the column '%.*s' of %.*s is declared as %.*s, and cannot take %.*s",
                STR_ARG(field->name), STR_ARG(rowset.text), STR_ARG(declared), STR_ARG(actual));
}

bool conform_rows(Binder *b, const Parameter *declared, Pos pos, Rel **rows) {
    ColumnDefs columns;
    TRY(declared->table_type.count ? bind_named_type(b, declared->table_type, &columns)
                                   : bind_column_types(b, declared->columns, &columns));
    if (!columns.count) return true;
    Fields given = (*rows)->fields, fields = {0};
    if (given.count != columns.count) {
        return FAIL(b->diag, E_TYPE_MISMATCH, pos,
                    "%.*s is declared with %zu columns, but its rowset has %zu",
                    STR_ARG(declared->name.text), columns.count, given.count);
    }
    Exprs values = {0};
    EACH (column, columns) {
        TRY(conform_column(b, declared->name, column, given, pos, PUSH(b->arena, &values)));
        APPEND(b->arena, &fields, rel_field(b->maker, column->name.text, column->type));
    }
    *rows = rel_project(b->maker, *rows, values, fields);
    return check_distinct_names(b, fields, declared->name.pos);
}
