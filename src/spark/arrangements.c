// Tells when rows that must meet lie on one vertex already. All exchanges hash as tables do, in a
// canonical form, so a value's place also holds for its wider casts and its collation's key.
#include "convert/collation.h"
#include "spark/cutter.h"

// How equal values of a key come to have one place.
typedef enum { APART, AS_THEY_ARE, UNDER_COLLATION } Relation;

static bool is_collation_key(const Expr *e) {
    return e->kind == EXPR_CALL && (e->function->match_key || e->function->order_key);
}

// The value that `e` only widens or collates, or null.
static const Expr *peeled(const Expr *e) {
    return is_collation_key(e) || (e->kind == EXPR_CALL && e->function->widens) ? e->args.items[0]
                                                                                : NULL;
}

static bool folds_alike(Type a, Type b) {
    if (collation_is_plain(a) || collation_is_plain(b))
        return collation_is_plain(a) && collation_is_plain(b);
    return a.collation == b.collation && a.flavor == b.flavor;
}

static bool is_exact(Type type) { return type_is_integer(type) || type.kind == TYPE_DECIMAL; }

static bool is_hashed(const Arrangement *a) {
    return !a->layout || a->layout->distribution == DISTRIBUTION_HASH;
}

// Whether equal values of the two types get one place.
static bool places_alike(const Arrangement *a, Type left, Type right) {
    if (type_is_integer(left) && type_is_integer(right)) return true;
    if (is_hashed(a) && is_exact(left) && is_exact(right)) return true;
    return left.kind == right.kind && left.scale == right.scale &&
           (!type_has_cells(left) || folds_alike(left, right));
}

// A column keeps its place under another length or collation.
static bool is_same_value(const Expr *a, const Expr *b) {
    if (a->kind != EXPR_COLUMN || b->kind != EXPR_COLUMN) return !a->varies && expr_equal(a, b);
    return a->column == b->column && a->type.kind == b->type.kind && a->type.scale == b->type.scale;
}

static Relation relation(const Arrangement *a, const Expr *key, const Expr *placed) {
    const Expr *collated = NULL;
    for (const Expr *e = key; e; e = peeled(e)) {
        if (is_same_value(e, placed)) {
            if (!collated) return AS_THEY_ARE;
            bool holds = is_hashed(a) && collated->type.kind == placed->type.kind &&
                         folds_alike(collated->type, placed->type);
            return holds ? UNDER_COLLATION : APART;
        }
        if (is_collation_key(e) && collated) break;
        if (is_collation_key(e)) collated = e->args.items[0];
    }
    return APART;
}

typedef struct {
    Arena *arena;
    const Arrangement *arrangement;
    Exprs exprs;
    Fields fields;
    bool is_lost;
} Carrying;

static const Expr *carry_value(void *context, const Expr *e) {
    Carrying *c = context;
    if (!e->has_column) return e;
    for (size_t i = 0; i < c->exprs.count; i++) {
        if (is_same_value(c->exprs.items[i], e) && c->fields.items[i].type.kind == e->type.kind)
            return expr_column(c->arena, c->fields.items[i].id, e->type, e->pos);
    }
    c->is_lost |= e->kind == EXPR_COLUMN;
    return NULL;
}

// A field that widens the key will do as well. For a loose key, so will one that may be made of it.
static const Expr *carry_key(Carrying *c, const Expr *key) {
    const Arrangement *a = c->arrangement;
    c->is_lost = false;
    const Expr *carried = expr_rewrite(c->arena, key, carry_value, c);
    if (!c->is_lost) return carried;
    for (size_t i = 0; i < c->exprs.count; i++) {
        const Expr *e = c->exprs.items[i];
        bool is_made_of_it = a->is_loose && key->kind == EXPR_COLUMN &&
                             expr_reads(e, (Fields){&(Field){.id = key->column}, 1, 1});
        if ((is_made_of_it || relation(a, e, key) == AS_THEY_ARE) &&
            places_alike(a, c->fields.items[i].type, key->type))
            return field_expr(c->arena, c->fields.items[i]);
    }
    return NULL;
}

bool carry_arrangement(Arena *arena, Arrangement *a, Exprs exprs, Fields fields) {
    Carrying c = {arena, a, exprs, fields, false};
    Exprs keys = exprs_from(arena, a->keys.items, a->keys.count);
    EACH (key, keys) TRY(*key = carry_key(&c, *key));
    a->keys = keys;
    return true;
}

bool covers(const Arrangement *a, Exprs keys) {
    EACH (placed, a->keys) {
        bool is_covered = false;
        EACH (key, keys) is_covered |= relation(a, *key, *placed) != APART;
        TRY(is_covered);
    }
    return a->keys.count && !a->is_loose;
}

void rely_on(const Arrangement *a) {
    if (a->scan) a->scan->sharing = SHARE_BY_BUCKETS;
}

const Arrangement *lies_together(const Placed *node, Exprs keys) {
    EACH (a, node->arrangements) {
        if (!covers(a, keys)) continue;
        rely_on(a);
        return a;
    }
    return NULL;
}

Arrangement by_keys(Arena *arena, Exprs keys, bool spelled) {
    Arrangement a = {0};
    EACH (key, keys) {
        const Expr *deepest = *key;
        assert(deepest);
        for (const Expr *e = *key; spelled && e; e = peeled(e)) {
            if (relation(&a, *key, e) != APART) deepest = e;
        }
        if (!deepest->varies && deepest->has_column) APPEND(arena, &a.keys, deepest);
    }
    return a;
}

static bool key_meets(const Arrangement *a, const JoinKey *key, int side, const Expr *own,
                      const Expr *other) {
    Relation found = relation(a, key->sides[side], own);
    return found != APART && found == relation(a, key->sides[!side], other) &&
           places_alike(a, own->type, other->type);
}

static bool same_scheme(const Arrangement *a, const Arrangement *b) {
    return a->layout_id == b->layout_id && a->keys.count == b->keys.count;
}

bool sides_meet(const Rel *join, const Arrangement *left, const Arrangement *right) {
    TRY(same_scheme(left, right) && !left->is_loose && !right->is_loose);
    for (size_t i = 0; i < left->keys.count; i++) {
        bool meets = false;
        EACH (key, join->keys)
            meets |= key_meets(left, key, 0, left->keys.items[i], right->keys.items[i]);
        TRY(meets);
    }
    return true;
}

bool counterpart(Arena *arena, const Rel *join, int side, const Arrangement *own,
                 Arrangement *out) {
    *out = (Arrangement){.layout = own->layout, .layout_id = own->layout_id};
    EACH (placed, own->keys) {
        const Expr *found = NULL;
        EACH (key, join->keys) {
            for (const Expr *e = key->sides[!side]; e; e = peeled(e)) {
                if (key_meets(own, key, side, *placed, e)) found = e;
            }
        }
        TRY(found);
        APPEND(arena, &out->keys, found);
    }
    return own->keys.count && !own->is_loose;
}

bool lies_as(const Arrangement *a, const Arrangement *wanted) {
    TRY(same_scheme(a, wanted));
    for (size_t i = 0; i < a->keys.count; i++) {
        const Expr *key = wanted->keys.items[i], *placed = a->keys.items[i];
        TRY(relation(a, key, placed) == AS_THEY_ARE && places_alike(a, key->type, placed->type));
    }
    return true;
}
