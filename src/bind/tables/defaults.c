// Binds columns' defaults, which the catalog keeps as T-SQL text.
#include "bind/tables/internal.h"
#include "tsql/parse/parser.h"

// U-SQL's inserts keep to a T-SQL table's rules too, so this is a binder that speaks T-SQL.
static Binder tsql_binder(const Binder *b) {
    Binder tsql = *b;
    tsql.language = &tsql_language;
    tsql.typer.dates = is_tsql(b) ? b->typer.dates : (DateSettings){7, "mdy"};
    return tsql;
}

bool store_as_tsql(Binder *b, const Expr *e, const Column *to, Pos pos, const Expr **out) {
    Binder tsql = tsql_binder(b);
    return diag_at(b->diag, pos, tsql_language.store(&tsql.typer, e, to, pos, out));
}

static const Node *find_variable_or_query(const Node *node) {
    if (node->query ||
        (node->kind == NODE_VARIABLE && !str_starts_with(node->name.text, STR("@@"))))
        return node;
    EACH (operand, node->operands) {
        const Node *found = find_variable_or_query(*operand);
        if (found) return found;
    }
    return NULL;
}

static bool bind_default(Binder *b, const Node *node, const Column *column, Pos pos,
                         const Expr **out) {
    const Node *found = find_variable_or_query(node);
    if (found) {
        return FAIL(b->diag, E_BAD_DEFAULT, found->pos,
                    "the default of '%.*s' cannot use a variable or a subquery",
                    STR_ARG(column->name));
    }
    Binder tsql = tsql_binder(b);
    if (!bind_value(&tsql, NULL, node, out))
        return b->diag->code == E_UNKNOWN_COLUMN && diag_number(b->diag, 128);
    return refuse_aggregate(b, *out, "a default") && store_as_tsql(b, *out, column, pos, out);
}

bool bind_column_default(Binder *b, const Column *column, Pos pos, const Expr **out) {
    if (column->default_text.len) {
        Script script = {.name = str_format(b->arena, "the default of %.*s", STR_ARG(column->name)),
                         .text = column->default_text};
        Node *node;
        return tsql_parse_value(b->arena, CLONE(b->arena, script), &node, b->diag) &&
               bind_default(b, node, column, pos, out);
    }
    *out = expr_constant(b->arena, value_null(column->type), pos);
    return column->type.nullable || store_as_tsql(b, *out, column, pos, out);
}

bool declare_default(Binder *b, Columns columns, size_t place, const ColumnDef *definition) {
    Column *column = &columns.items[place];
    Name name = definition->default_name;
    if (column->default_text.len || column->identity.step) {
        return FAIL(b->diag, E_DEFAULT_TWICE, definition->name.pos, "'%.*s' has %s already",
                    STR_ARG(column->name), column->identity.step ? "an IDENTITY" : "a default");
    }
    EACH (other, columns) {
        if (name.text.len && str_equal_fold(other->default_name, name.text))
            return FAIL(b->diag, E_NAME_TAKEN, name.pos, "the constraint %.*s exists already",
                        STR_ARG(name.text));
    }
    column->default_text = definition->default_text;
    column->default_name = name.text;
    const Node *node = definition->default_value;
    return bind_default(b, node, column, node->pos, &(const Expr *){NULL});
}

bool bind_add_default(Binder *b, const Statement *s) {
    const Table *table;
    int place;
    TRY(bind_subject(b, s, &table) &&
        bind_column_name(b, table->columns, s->columns.items->name, &place));
    Columns columns = LIST_COPY(b->arena, table->columns);
    return declare_default(b, columns, (size_t)place, s->columns.items) &&
           catalog_alter_table(b->transaction, table, columns, &table->layout, &table, b->diag);
}
