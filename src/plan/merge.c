// Turns the hand-written merge, a UNION ALL of several joins of the same two inputs on the same
// keys, into one full outer join.
#include "plan/passes.h"
#include "plan/wording.h"

// The three kinds of row in a full outer join.
enum { ROWS_MATCHED = 1, ROWS_LEFT_ONLY = 2, ROWS_RIGHT_ONLY = 4, ROWS_ALL = 7 };

// One input of the union, in terms of the join's two sources.
typedef struct {
    Rel *sources[2];
    JoinKeys keys;
    int rows;       // The kinds that it takes.
    Exprs filters;  // What else it asks of them.
    Exprs values;
    Pos pos;
} Arm;

static bool inline_in_arm(Arena *arena, Arm *arm, const Rel *project) {
    EACH (key, arm->keys) TRY(inline_project(arena, (Exprs){key->sides, 2, 2}, project));
    return inline_project(arena, arm->values, project) &&
           inline_project(arena, arm->filters, project);
}

static int rows_of(JoinKind kind) {
    switch (kind) {
    case JOIN_INNER: return ROWS_MATCHED;
    case JOIN_LEFT: return ROWS_MATCHED | ROWS_LEFT_ONLY;
    case JOIN_LEFT_ANTI: return ROWS_LEFT_ONLY;
    case JOIN_FULL: return ROWS_ALL;
    default: return 0;
    }
}

// Reads projections and filters down to a join that nothing else uses.
static bool read_arm(Arena *arena, Rel *rel, Arm *arm) {
    arm->values = fields_exprs(arena, rel->fields);
    for (; rel->kind != REL_JOIN; rel = rel->inputs.items[0]) {
        TRY(rel->notes && is_streamed(rel));
        if (rel->kind == REL_PROJECT) TRY(inline_in_arm(arena, arm, rel));
        Exprs later = arm->filters, own = expr_conjuncts(arena, rel->condition);
        arm->filters = exprs_from(arena, own.items, own.count);
        EACH (filter, later) APPEND(arena, &arm->filters, *filter);
    }
    arm->rows = rows_of(rel->join);
    TRY(rel->notes && rel->notes->consumers == 1 && arm->rows && rel->keys.count &&
        !rel->condition);
    arm->pos = node_pos(rel);
    EACH (key, rel->keys) APPEND(arena, &arm->keys, *key);
    for (int side = 0; side < 2; side++) {
        Rel *input = rel->inputs.items[side];
        TRY(rel_is_renaming(input) && inline_in_arm(arena, arm, input));
        arm->sources[side] = input->inputs.items[0];
    }
    EACH (field, arm->sources[0]->fields) TRY(fields_find(arm->sources[1]->fields, field->id) < 0);
    return true;
}

static bool same_source(const Rel *a, const Rel *b) {
    return a == b || (a->kind == REL_TABLE && b->kind == REL_TABLE && a->table == b->table);
}

static bool has_key(JoinKeys keys, const JoinKey *wanted) {
    EACH (key, keys) {
        if (key->nulls_match == wanted->nulls_match &&
            expr_equal(key->sides[0], wanted->sides[0]) &&
            expr_equal(key->sides[1], wanted->sides[1])) {
            return true;
        }
    }
    return false;
}

// Turns `arm` the same way round as `first`. False if it is another join.
static bool align(Arm *arm, const Arm *first) {
    if (!same_source(arm->sources[0], first->sources[0])) {
        Rel *left = arm->sources[0];
        arm->sources[0] = arm->sources[1];
        arm->sources[1] = left;
        EACH (key, arm->keys) *key = (JoinKey){{key->sides[1], key->sides[0]}, key->nulls_match};
        arm->rows = (arm->rows & ROWS_MATCHED) |
                    (arm->rows & ROWS_LEFT_ONLY ? ROWS_RIGHT_ONLY : 0) |
                    (arm->rows & ROWS_RIGHT_ONLY ? ROWS_LEFT_ONLY : 0);
    }
    TRY(same_source(arm->sources[0], first->sources[0]) &&
        same_source(arm->sources[1], first->sources[1]));
    EACH (key, arm->keys) TRY(has_key(first->keys, key));
    EACH (key, first->keys) TRY(has_key(arm->keys, key));
    return true;
}

// Whether the column of this side is null in no matched row.
static bool is_never_null_in_match(const Arm *arm, int side, const Expr *column) {
    Fields fields = arm->sources[side]->fields;
    int place = column->kind == EXPR_COLUMN ? fields_find(fields, column->column) : -1;
    TRY(place >= 0);
    EACH (key, arm->keys) {
        if (!key->nulls_match && expr_equal(expr_unwidened(key->sides[side]), column)) return true;
    }
    return !fields.items[place].type.nullable;
}

// `WHERE right.key IS NULL` on a left join only says that the row has no match.
static void absorb_null_tests(Arm *arm) {
    int outer = arm->rows == (ROWS_MATCHED | ROWS_LEFT_ONLY)    ? 1
                : arm->rows == (ROWS_MATCHED | ROWS_RIGHT_ONLY) ? 0
                                                                : -1;
    size_t kept = 0;
    EACH (filter, arm->filters) {
        if (outer >= 0 && (*filter)->kind == EXPR_IS_NULL &&
            is_never_null_in_match(arm, outer, (*filter)->args.items[0])) {
            arm->rows &= ~ROWS_MATCHED;
        } else {
            arm->filters.items[kept++] = *filter;
        }
    }
    arm->filters.count = kept;
}

// A test for the joined rows that lack this side.
static const Expr *mark_missing(RelMaker *m, Rel **side) {
    const Expr *witness = NULL;
    EACH (field, (*side)->fields) {
        if (!witness && !field->type.nullable && field->type.kind != TYPE_NULL)
            witness = field_expr(m->arena, *field);
    }
    if (!witness) witness = rel_extend(m, side, expr_bool(m->arena, true));
    return expr_is_null(m->arena,
                        expr_retype(m->arena, witness, type_nullable(witness->type, true)));
}

static const Expr *takes(Arena *arena, int rows, const Expr *const missing[2]) {
    Exprs tests = {0};
    if (!(rows & ROWS_MATCHED)) return missing[rows == ROWS_LEFT_ONLY];
    if (!(rows & ROWS_RIGHT_ONLY)) APPEND(arena, &tests, expr_not(arena, missing[0]));
    if (!(rows & ROWS_LEFT_ONLY)) APPEND(arena, &tests, expr_not(arena, missing[1]));
    return expr_logic(arena, EXPR_AND, tests);
}

// Each row is one arm's, so a column picks that arm's value. The usual arm's needs no test.
static const Expr *pick_value(Arena *arena, const Arm *arms, size_t count, size_t column, Type type,
                              const Expr *const missing[2]) {
    size_t usual = 0;
    while (usual + 1 < count && !(arms[usual].rows & ROWS_MATCHED)) usual++;
    const Expr *otherwise = arms[usual].values.items[column];
    Exprs parts = {0};
    for (const Arm *arm = arms; arm < arms + count; arm++) {
        if (arm == arms + usual || expr_equal(arm->values.items[column], otherwise)) continue;
        APPEND(arena, &parts, takes(arena, arm->rows, missing));
        APPEND(arena, &parts, arm->values.items[column]);
    }
    APPEND(arena, &parts, otherwise);
    return parts.count == 1 ? otherwise : expr_case(arena, type, parts, otherwise->pos);
}

// Arms that share out the rows become one projection. Others each filter the one join.
static void join_once(RelMaker *m, const Arm *arms, size_t count, Fields fields, Rels *out) {
    Arena *arena = m->arena;
    Rel *sides[2] = {arms->sources[0], arms->sources[1]};
    const Expr *missing[2] = {mark_missing(m, &sides[0]), mark_missing(m, &sides[1])};
    int taken = 0;
    bool exclusive = true;
    for (const Arm *arm = arms; arm < arms + count; arm++) {
        exclusive &= !(taken & arm->rows) && !arm->filters.count;
        taken |= arm->rows;
    }
    bool swaps = (taken & ~ROWS_MATCHED) == ROWS_RIGHT_ONLY;
    JoinKeys keys = {0};
    EACH (key, arms->keys)
        APPEND(arena, &keys, (JoinKey){{key->sides[swaps], key->sides[!swaps]}, key->nulls_match});
    JoinKind kind = taken == ROWS_MATCHED                ? JOIN_INNER
                    : (taken | ROWS_MATCHED) == ROWS_ALL ? JOIN_FULL
                                                         : JOIN_LEFT;
    Rel *join = rel_join(m, kind, sides[swaps], sides[!swaps], keys, NULL);
    join->pos = arms->pos;
    notes_of(arena, join)->merged_joins = count;
    if (exclusive && taken & ROWS_MATCHED) {
        Exprs values = {0};
        for (size_t i = 0; i < fields.count; i++)
            APPEND(arena, &values,
                   pick_value(arena, arms, count, i, fields.items[i].type, missing));
        APPEND(arena, out, rel_project(m, join, values, (Fields){0}));
        return;
    }
    for (const Arm *arm = arms; arm < arms + count; arm++) {
        Exprs tests = EXPRS(arena, takes(arena, arm->rows, missing));
        EACH (filter, arm->filters) APPEND(arena, &tests, *filter);
        APPEND(arena, out,
               rel_project(m, rel_filter(m, join, expr_logic(arena, EXPR_AND, tests)), arm->values,
                           (Fields){0}));
    }
}

// Arms that were named in rowsets of their own arrive in nested unions.
static void flatten(Arena *arena, Rel *rel, Rels *out) {
    EACH (input, rel->inputs) {
        Rel *inner = *input;
        bool is_plain = rel_is_renaming(inner) && inner->notes && inner->notes->consumers == 1;
        Rel *below = is_plain ? inner->inputs.items[0] : inner;
        for (size_t i = 0; is_plain && i < inner->exprs.count; i++)
            is_plain = fields_find(below->fields, inner->exprs.items[i]->column) == (int)i;
        if (is_plain && below->kind == REL_UNION && below->notes->consumers == 1 &&
            below->fields.count == inner->fields.count) {
            flatten(arena, below, out);
        } else {
            APPEND(arena, out, inner);
        }
    }
}

void merge_joins(RelMaker *m, Rel *rel) {
    Rels inputs = {0}, others = {0};
    LIST(Arm) arms = {0};
    flatten(m->arena, rel, &inputs);
    EACH (input, inputs) {
        Arm arm = {0};
        if (read_arm(m->arena, *input, &arm) && (!arms.count || align(&arm, arms.items))) {
            absorb_null_tests(&arm);
            APPEND(m->arena, &arms, arm);
        } else {
            APPEND(m->arena, &others, *input);
        }
    }
    if (arms.count < 2) return;
    join_once(m, arms.items, arms.count, rel->fields, &others);
    rel->inputs = others;
    if (others.count > 1) return;
    rel->kind = REL_PROJECT;
    rel->exprs = fields_exprs(m->arena, others.items[0]->fields);
}
