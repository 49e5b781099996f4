#include "bind/change/merge.h"

#include "bind/change/clause.h"

typedef struct {
    Binder *binder;
    const Change *change;
    Target target;
    Scope source, both;
    Rel *rows;
    // Each is null if every row has that side.
    const Expr *target_mark, *source_mark;
    const Expr *clause;  // The number of the row's clause.
} Merge;

static const Expr *nullable(Binder *b, const Expr *e) {
    return expr_retype(b->arena, e, type_nullable(e->type, true));
}

static const Expr *clause_number(const Merge *m, size_t index) {
    return expr_constant(m->binder->arena, value_integer(TYPE(INT32), index), NOWHERE);
}

static const Expr *takes_clause(const Merge *m, size_t index) {
    return expr_compare(m->binder->arena, OP_EQUAL, false, m->clause, clause_number(m, index));
}

// The clause's own `when` holds for its rows, so it need not see the other side's columns as null.
static const Scope *clause_scope(const Merge *m, const ChangeClause *clause) {
    return clause->when == WHEN_MATCHED       ? &m->both
           : clause->when == WHEN_NOT_MATCHED ? &m->source
                                              : &m->target.scope;
}

static bool bind_sides(Merge *m, Rel **target, Rel **source) {
    Binder *b = m->binder;
    const Change *change = m->change;
    FromItem item = change->target;
    TRY(bind_from(b, (FromItems){&item, 1, 1}, &m->both, target) &&
        bind_target(b, change, &item, &m->both, target, &m->target) &&
        bind_from(b, change->from, &m->source, source));
    EACH (column, m->source.columns) {
        if (qualifier_matches(b, column->qualifier, (Names){&m->target.name, 1, 1})) {
            diag_set(b->diag, E_SAME_EXPOSED_NAME, change->from.items[0].pos,
                     "the source and the target are both named '%.*s'",
                     STR_ARG(m->target.name.text));
            diag_hint(b->diag, "Give one of them another alias.");
            return false;
        }
        APPEND(b->arena, &m->both.columns, *column);
    }
    return true;
}

static bool join_sides(Merge *m) {
    Binder *b = m->binder;
    Rel *target, *source;
    TRY(bind_sides(m, &target, &source));
    bool keeps_source = false, keeps_target = false;
    EACH (clause, m->change->clauses) {
        keeps_source |= clause->when == WHEN_NOT_MATCHED;
        keeps_target |= clause->when == WHEN_NOT_MATCHED_BY_SOURCE;
    }
    if (keeps_source) m->target_mark = m->target.row_id = nullable(b, m->target.row_id);
    if (keeps_target)
        m->source_mark = nullable(b, rel_extend(b->maker, &source, expr_bool(b->arena, true)));
    JoinKind kind = keeps_source ? (keeps_target ? JOIN_FULL : JOIN_RIGHT)
                                 : (keeps_target ? JOIN_LEFT : JOIN_INNER);
    return bind_join(b, kind, &m->both, m->change->condition, target, source, &m->rows);
}

static bool bind_clause_test(Merge *m, const ChangeClause *clause, const Expr **out) {
    Binder *b = m->binder;
    Exprs tests = EXPRS(b->arena, expr_bool(b->arena, true));
    const Expr *marks[] = {m->target_mark, m->source_mark};
    bool lacks[] = {clause->when == WHEN_NOT_MATCHED, clause->when == WHEN_NOT_MATCHED_BY_SOURCE};
    for (size_t i = 0; i < COUNT_OF(marks); i++) {
        if (marks[i])
            APPEND(b->arena, &tests,
                   lacks[i] ? expr_is_null(b->arena, marks[i]) : is_present(b, marks[i]));
    }
    if (clause->condition) {
        const Expr **test = PUSH(b->arena, &tests);
        TRY(bind_row_condition(b, clause_scope(m, clause), clause->condition, &m->rows, test) &&
            refuse_aggregate(b, *test, "WHEN"));
    }
    *out = expr_logic(b->arena, EXPR_AND, tests);
    return true;
}

// Keeps the rows for which some clause holds, with the number of the first that does.
static bool choose_clauses(Merge *m) {
    Binder *b = m->binder;
    Exprs branches = {0};
    for (size_t i = 0; i < m->change->clauses.count; i++) {
        TRY(bind_clause_test(m, &m->change->clauses.items[i], PUSH(b->arena, &branches)));
        APPEND(b->arena, &branches, clause_number(m, i));
    }
    APPEND(b->arena, &branches, expr_null(b->arena, TYPE(INT32)));
    m->clause =
        rel_extend(b->maker, &m->rows, expr_case(b->arena, NULLABLE(INT32), branches, NOWHERE));
    m->rows = rel_filter(b->maker, m->rows, is_present(b, m->clause));
    return true;
}

// One column of the new row. Only the row's own clause is computed.
static const Expr *new_value(const Merge *m, const Exprs *clause_rows, Ints updated, size_t place) {
    Arena *arena = m->binder->arena;
    Value null = value_null(m->target.table->columns.items[place].type);
    Exprs branches = {0};
    for (size_t i = 0; i < m->change->clauses.count; i++) {
        int action = m->change->clauses.items[i].action;
        if (action == ACTION_DELETE ||
            (action == ACTION_UPDATE && !ints_contain(updated, (int)place)))
            continue;
        APPEND(arena, &branches, takes_clause(m, i));
        APPEND(arena, &branches, clause_rows[i].items[place]);
    }
    APPEND(arena, &branches, expr_constant(arena, null, NOWHERE));
    return branches.count > 1 ? expr_case(arena, null.type, branches, NOWHERE) : branches.items[0];
}

bool bind_merge(Binder *b, const Statement *s) {
    Merge m = {.binder = b, .change = s->change};
    TRY(join_sides(&m) && choose_clauses(&m) && bind_change_top(b, m.change, &m.rows));
    Exprs *clause_rows = NEW_ARRAY(b->arena, Exprs, m.change->clauses.count), writing = {0};
    RowChanges changes = {m.rows, m.target.row_id, .old_values = m.target.old_values};
    for (size_t i = 0; i < m.change->clauses.count; i++) {
        const ChangeClause *clause = &m.change->clauses.items[i];
        TRY(bind_clause_row(b, &m.target, clause, clause_scope(&m, clause), &changes,
                            &clause_rows[i]));
        if (clause->action != ACTION_DELETE) APPEND(b->arena, &writing, takes_clause(&m, i));
        // As in SQL Server, a row may be deleted twice if no clause could update it instead.
        changes.repeats_fail |= clause->when == WHEN_MATCHED && clause->action == ACTION_UPDATE;
    }
    for (size_t i = 0; writing.count && i < m.target.table->columns.count; i++)
        APPEND(b->arena, &changes.values, new_value(&m, clause_rows, changes.updated, i));
    changes.has_new_row =
        writing.count ? expr_logic(b->arena, EXPR_OR, writing) : expr_bool(b->arena, false);
    return add_changes(b, m.target.table, changes, s->pos);
}
