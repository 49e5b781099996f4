#include "plan/estimate.h"

static const double EQUAL_SHARE = 0.1, OTHER_SHARE = 1.0 / 3, GROUP_SHARE = 0.1, MATCH_SHARE = 0.5;

double guess_share(const Expr *e) {
    double all = 1, none = 1;
    if (!e->has_column) return 1;
    switch (e->kind) {
    case EXPR_COMPARE:
        return e->op == OP_EQUAL       ? EQUAL_SHARE
               : e->op == OP_NOT_EQUAL ? 1 - EQUAL_SHARE
                                       : OTHER_SHARE;
    case EXPR_IN: return MIN(EQUAL_SHARE * (double)(e->args.count - 1), MATCH_SHARE);
    case EXPR_IS_NULL: return EQUAL_SHARE;
    case EXPR_NOT: return 1 - guess_share(e->args.items[0]);
    case EXPR_AND:
    case EXPR_OR:
        EACH (arg, e->args) {
            double share = guess_share(*arg);
            all *= share;
            none *= 1 - share;
        }
        return e->kind == EXPR_AND ? all : 1 - none;
    default: return OTHER_SHARE;
    }
}

// Keys are taken to be unique on the smaller side.
static double guess_join(const Rel *join, double left, double right) {
    if (join->join == JOIN_LEFT_SEMI) return right > 0 ? left * MATCH_SHARE : 0;
    if (join->join == JOIN_LEFT_ANTI) return right > 0 ? left * (1 - MATCH_SHARE) : left;
    double matched = join->keys.count ? MIN(left * right, MAX(left, right)) : left * right;
    if (join->condition) matched *= guess_share(join->condition);
    if (join->join == JOIN_INNER) return matched;
    return MAX(matched, join->join == JOIN_FULL ? MAX(left, right) : left);
}

double guess_rows(const Rel *rel, double rows, double first_rows) {
    switch (rel->kind) {
    case REL_FILTER: return rows * guess_share(rel->condition);
    case REL_JOIN: return guess_join(rel, first_rows, rows - first_rows);
    case REL_GROUP: return rows * GROUP_SHARE;
    case REL_SORT:
        rows = MAX(rows - (double)rel->offset, 0);
        return rel->fetch == FETCH_ALL ? rows : MIN(rows, (double)rel->fetch);
    case REL_INTERSECT: return MIN(first_rows, rows - first_rows) * MATCH_SHARE;
    case REL_EXCEPT: return first_rows * (1 - MATCH_SHARE);
    default: return rows;
    }
}
