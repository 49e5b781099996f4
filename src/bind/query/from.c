// Binds FROM: its sources, and the keys by which they join.
#include "bind/query/query.h"

typedef struct {
    Binder *binder;
    Rel *sides[2];
    JoinKeys keys;
    Exprs matches, rest;  // The conjuncts that became keys, and the others.
} Join;

// A key that can fail is computed below the join, and only where the conditions before it hold.
static const Expr *guard_key(Join *j, int side, const Expr *key) {
    if (!key->can_fail) return key;
    Arena *arena = j->binder->arena;
    Exprs guards = {0};
    EACH (earlier, j->rest) {
        if (expr_is_over(*earlier, j->sides[side]->fields)) APPEND(arena, &guards, *earlier);
    }
    if (guards.count) {
        const Expr *null = expr_constant(arena, value_null(key->type), key->pos);
        key = expr_case(arena, null->type,
                        EXPRS(arena, expr_logic(arena, EXPR_AND, guards), key, null), key->pos);
    }
    return rel_extend(j->binder->maker, &j->sides[side], key);
}

static bool take_key(Join *j, const Expr *e) {
    if (e->kind != EXPR_COMPARE || e->op != OP_EQUAL || e->varies || (e->can_fail && j->keys.count))
        return false;
    for (int first = 0; first < 2; first++) {
        const Expr *left = e->args.items[first], *right = e->args.items[!first];
        if (!left->has_column || !expr_is_over(left, j->sides[0]->fields) || !right->has_column ||
            !expr_is_over(right, j->sides[1]->fields)) {
            continue;
        }
        JoinKey key = {.nulls_match = e->two_valued && left->type.nullable && right->type.nullable};
        key.sides[0] = guard_key(j, 0, left);
        key.sides[1] = guard_key(j, 1, right);
        APPEND(j->binder->arena, &j->keys, key);
        return true;
    }
    return false;
}

Rel *join_on(Binder *b, JoinKind kind, Rel *left, Rel *right, const Expr *on) {
    static const struct {
        JoinKind kind;
        bool swaps;
    } plain[] = {
        [JOIN_INNER] = {JOIN_INNER, false},         [JOIN_CROSS] = {JOIN_INNER, false},
        [JOIN_LEFT] = {JOIN_LEFT, false},           [JOIN_RIGHT] = {JOIN_LEFT, true},
        [JOIN_FULL] = {JOIN_FULL, false},           [JOIN_LEFT_SEMI] = {JOIN_LEFT_SEMI, false},
        [JOIN_RIGHT_SEMI] = {JOIN_LEFT_SEMI, true}, [JOIN_LEFT_ANTI] = {JOIN_LEFT_ANTI, false},
        [JOIN_RIGHT_ANTI] = {JOIN_LEFT_ANTI, true},
    };
    Join j = {.binder = b,
              .sides = {plain[kind].swaps ? right : left, plain[kind].swaps ? left : right}};
    Exprs conjuncts = expr_conjuncts(b->arena, on);
    EACH (conjunct, conjuncts) {
        Exprs *list = take_key(&j, *conjunct) ? &j.matches : &j.rest;
        APPEND(b->arena, list, *conjunct);
    }
    kind = plain[kind].kind;
    const Expr *rest = j.rest.count ? expr_logic(b->arena, EXPR_AND, j.rest) : NULL;
    if (rest && kind == JOIN_INNER) {
        return rel_filter(b->maker, rel_join(b->maker, kind, j.sides[0], j.sides[1], j.keys, NULL),
                          rest);
    }
    // Led by the whole condition's own order, it cannot be moved to rows that match nothing.
    if (rest && rest->can_fail) rest = on;
    return rel_join(b->maker, kind, j.sides[0], j.sides[1], j.keys, rest);
}

static Strs qualifier_of(Binder *b, const FromItem *item, const Rel *source) {
    Strs qualifier = {0};
    if (item->alias.text.len) {
        APPEND(b->arena, &qualifier, item->alias.text);
    } else if (item->source->kind == QUERY_NAMED && source->kind == REL_TABLE) {
        APPEND(b->arena, &qualifier, source->table->name.database);
        APPEND(b->arena, &qualifier, source->table->name.schema);
        APPEND(b->arena, &qualifier, source->table->name.table);
    } else if (item->source->kind == QUERY_NAMED) {
        APPEND(b->arena, &qualifier, item->source->name.items[item->source->name.count - 1].text);
    }
    return qualifier;
}

static MUST_USE bool bind_items(Binder *b, FromItems items, Scope *scope, Rel **out);

static bool check_new_qualifier(Binder *b, const Scope *scope, Strs qualifier, Pos pos) {
    Names written = {0};
    EACH (part, qualifier) APPEND(b->arena, &written, (Name){.text = *part});
    EACH (column, scope->columns) {
        if (!written.count || !qualifier_matches(b, column->qualifier, written)) continue;
        diag_set(b->diag, E_NAME_TAKEN, pos, "FROM has two sources named '%.*s'",
                 STR_ARG(written.items[written.count - 1].text));
        diag_hint(b->diag, "Give each an alias of its own with AS.");
        return false;
    }
    return true;
}

// Their conditions see only one another.
static bool bind_nested(Binder *b, const FromItem *item, Scope *scope, Rel **out) {
    Scope inner = {0};
    TRY(bind_items(b, item->nested, &inner, out));
    EACH (column, inner.columns) TRY(check_new_qualifier(b, scope, column->qualifier, item->pos));
    EACH (column, inner.columns) APPEND(b->arena, &scope->columns, *column);
    return true;
}

static bool bind_source(Binder *b, const FromItem *item, Scope *scope, Rel **out) {
    if (!item->source) return bind_nested(b, item, scope, out);
    TRY(bind_query(b, item->source, out));
    Strs qualifier = qualifier_of(b, item, *out);
    TRY(check_new_qualifier(b, scope, qualifier, item->pos) &&
        bind_aliases(b, item->column_aliases, item->pos, out));
    scope_add(b, scope, qualifier, (*out)->fields);
    return true;
}

// A semijoin drops one side's columns, and an outer join makes them nullable.
static void follow_join(Binder *b, Scope *scope, Fields fields) {
    size_t kept = 0;
    EACH (column, scope->columns) {
        int place = fields_find(fields, column->id);
        if (place < 0) continue;
        column->value = field_expr(b->arena, fields.items[place]);
        scope->columns.items[kept++] = *column;
    }
    scope->columns.count = kept;
}

static bool bind_items(Binder *b, FromItems items, Scope *scope, Rel **out) {
    TRY(bind_source(b, &items.items[0], scope, out));
    for (size_t i = 1; i < items.count; i++) {
        const FromItem *item = &items.items[i];
        Rel *right;
        const Expr *on = NULL;
        TRY(bind_source(b, item, scope, &right));
        if (item->on) TRY(bind_condition(b, scope, item->on, &on) && refuse_aggregate(b, on, "ON"));
        *out = join_on(b, item->join, *out, right, on);
        follow_join(b, scope, (*out)->fields);
    }
    return true;
}

bool bind_from(Binder *b, FromItems items, Scope *scope, Rel **out) {
    if (items.count) return bind_items(b, items, scope, out);
    Rel one_row = {.kind = REL_VALUES};
    PUSH(b->arena, &one_row.rows);
    *out = rel_new(b->maker, one_row, NULL, NULL);
    return true;
}
