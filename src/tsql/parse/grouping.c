// GROUP BY, with ROLLUP, CUBE and GROUPING SETS spelled out as the sets that they stand for.
#include "tsql/parse/rules.h"

enum { MOST_CUBED = 12, MOST_SETS = 1 << MOST_CUBED };  // SQL Server's limits.
enum { MOST_KEYS = 1000 };

typedef LIST(Ints) Sets;

static bool check_count(Parser *p, const Select *select, size_t sets) {
    Pos pos = peek(p, -1)->pos;
    if (sets > MOST_SETS)
        return FAIL(p->diag, E_LIMIT, pos, "this GROUP BY has more than %d grouping sets",
                    MOST_SETS);
    return sets < 2 || select->group_by.count <= MOST_KEYS ||
           FAIL(p->diag, E_LIMIT, pos, "these grouping sets list more than %d keys", MOST_KEYS);
}

static void add_places(Parser *p, Ints *set, Ints more) {
    EACH (place, more) APPEND(p->arena, set, *place);
}

// Whether the parentheses at the cursor hold a list, and are not part of an expression.
static bool at_key_list(const Parser *p) {
    if (!at(p, "(") || at_query(p, 1)) return false;
    for (size_t i = 1; i < p->token->span; i += p->token[i].span + 1) {
        if (at_ahead(p, (ptrdiff_t)i, ",")) return true;
    }
    return at(p, "( )");
}

// keys = key | "(" [ key { "," key } ] ")"
// key = expression [ "WITH" "(" "DISTRIBUTED_AGG" ")" ]
static bool parse_keys(Parser *p, Select *select, Ints *out) {
    if (take(p, "( )")) return true;
    bool is_list = at_key_list(p) && take(p, "(");
    do {
        APPEND(p->arena, out, (int)select->group_by.count);
        TRY(parse_expression(p, PUSH(p->arena, &select->group_by)));
        take(p, "WITH ( DISTRIBUTED_AGG )");
    } while (is_list && take(p, ","));
    return !is_list || expect(p, ")");
}

// Adds each prefix of `parts`, or for a cube each subset, from the whole down.
static bool add_subsets(Parser *p, const Select *select, Sets parts, bool is_cube, Sets *out) {
    size_t count = is_cube ? (size_t)1 << MIN(parts.count, MOST_CUBED + 1) : parts.count + 1;
    TRY(check_count(p, select, out->count + count));
    while (count--) {
        Ints *set = PUSH(p->arena, out);
        for (size_t i = 0; i < parts.count; i++) {
            bool is_kept = is_cube ? count >> (parts.count - 1 - i) & 1 : i < count;
            if (is_kept) add_places(p, set, parts.items[i]);
        }
    }
    return true;
}

static bool parse_product(Parser *p, Select *select, Sets *out);

static bool at_subsets(const Parser *p, ptrdiff_t ahead) {
    return at_any_ahead(p, ahead, "ROLLUP CUBE") && at_ahead(p, ahead + 1, "(");
}

// element = keys | ( "ROLLUP" | "CUBE" ) "(" keys { "," keys } ")" | "(" product ")"
//         | "GROUPING" "SETS" "(" element { "," element } ")"
static bool parse_element(Parser *p, Select *select, Sets *out) {
    TRY(parser_enter(p));
    if (take(p, "GROUPING SETS (")) {
        do {
            TRY(parse_element(p, select, out));
        } while (take(p, ","));
        TRY(expect(p, ")"));
    } else if (at_subsets(p, 0)) {
        bool is_cube = at(p, "CUBE");
        Sets parts = {0};
        TRY(advance(p) && expect(p, "("));
        do {
            TRY(parse_keys(p, select, PUSH(p->arena, &parts)));
        } while (take(p, ","));
        TRY(expect(p, ")") && add_subsets(p, select, parts, is_cube, out));
    } else if (!at(p, "( )") && (at_key_list(p) || (at(p, "(") && at_subsets(p, 1)))) {
        TRY(expect(p, "(") && parse_product(p, select, out) && expect(p, ")"));
    } else {
        TRY(parse_keys(p, select, PUSH(p->arena, out)));
    }
    parser_leave(p);
    return check_count(p, select, out->count);
}

// Gives each of `*sets` joined with each of `factor`.
static bool multiply(Parser *p, const Select *select, Sets *sets, Sets factor) {
    TRY(check_count(p, select, sets->count * factor.count));
    if (factor.count == 1) {
        EACH (set, *sets) add_places(p, set, factor.items[0]);
        return true;
    }
    Sets product = {0};
    EACH (left, *sets) {
        EACH (right, factor) {
            Ints *set = PUSH(p->arena, &product);
            add_places(p, set, *left);
            add_places(p, set, *right);
        }
    }
    *sets = product;
    return true;
}

// product = element { "," element }
static bool parse_product(Parser *p, Select *select, Sets *out) {
    Sets product = {0};
    TRY(parse_element(p, select, &product));
    while (take(p, ",")) {
        Sets factor = {0};
        TRY(parse_element(p, select, &factor) && multiply(p, select, &product, factor));
    }
    EACH (set, product) APPEND(p->arena, out, *set);
    return true;
}

// group_by = [ "ALL" ] product [ "WITH" ( "ROLLUP" | "CUBE" ) ]
bool tsql_parse_group_by(Parser *p, Select *out) {
    if (at(p, "ALL")) TRY(refuse(p, "GROUP BY ALL") && advance(p));
    Sets sets = {0};
    TRY(parse_product(p, out, &sets));
    bool is_cube = at(p, "WITH CUBE");
    if (sets.count == 1 && (take(p, "WITH CUBE") || take(p, "WITH ROLLUP"))) {
        Sets parts = {0};
        EACH (place, sets.items[0]) APPEND(p->arena, &parts, (Ints){place, 1, 1});
        sets = (Sets){0};
        TRY(add_subsets(p, out, parts, is_cube, &sets));
    }
    if (sets.count == 1 && out->group_by.count) return true;
    EACH (set, sets) APPEND(p->arena, &out->grouping_sets, *set);
    return true;
}
