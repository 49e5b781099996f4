// Which collation an expression has, and the keys by which values match and sort.
#include "convert/unicode.h"
#include "expr/shelf.h"
#include "tsql/typing.h"

// A short ASCII string that ends in no blank is folded where it lies, in its cell.
static inline bool fold_in_cell(const Cell *cell, bool keeps_case, Cell *out) {
    uint64_t head = load_32(cell->bytes), tail = load_64(cell->bytes + 4);
    TRY(cell->len - 1 < CELL_INLINE_BYTES && cell->bytes[cell->len - 1] != ' ');
    TRY(!((head | tail) & 0x8080808080808080));
    if (!keeps_case) {
        head = ascii_map_word(head, CASE_LOWER);
        tail = ascii_map_word(tail, CASE_LOWER);
    }
    head = cell->len | head << 32;
    memcpy(out, &head, sizeof head);
    memcpy(out->bytes + 4, &tail, sizeof tail);
    return true;
}

static bool match_key_kernel(Call *call) {
    Builder buffer = {.arena = call->arena};
    Type type = call->args[0].type;
    bool is_text = tsql_is_text(type), keeps_case = type.collation & COLLATION_KEEPS_CASE;
    const Cell *cells = ARG(call, 0, Cell);
    Cell *keys = RESULT(call, Cell);
    EACH_ROW (row, call) {
        if (is_text && fold_in_cell(&cells[row], keeps_case, &keys[row])) continue;
        Str key = collation_match_key(&buffer, type, cell_str(&cells[row]));
        call_take_or_copy(call, row, key, &buffer);
    }
    return true;
}

static bool order_key_kernel(Call *call) {
    Builder buffer = {.arena = call->arena};
    EACH_ROW (row, call) {
        Str key = collation_order_key(&buffer, call->args[0].type, call_text(call, 0, row));
        call_take_or_copy(call, row, key, &buffer);
    }
    return true;
}

const Expr *tsql_key(Typer *t, const Expr *e, bool ordering) {
    static const Function match = {"collation", .kernel = match_key_kernel, .safe = true,
                                   .match_key = true};
    static const Function order = {"collation", .kernel = order_key_kernel, .safe = true,
                                   .order_key = true};
    // Flags are read as dictionaries, which DuckDB keeps only through functions of its own.
    static const Function match_flag = {"collation", "lower(replace($1, ' ', ''))",
                                        match_key_kernel, .safe = true, .match_key = true};
    if (!type_has_cells(e->type) || (e->type.kind == TYPE_GUID && !ordering)) return e;
    if (ordering) return tsql_call(t, &order, TYPE(BINARY), EXPRS(t->arena, e), e->pos);
    Type type = {.kind = e->type.kind, .collation = e->type.collation};
    if (tsql_is_offset(e->type)) type = tsql_datetimeoffset(MOST_FRACTION_DIGITS);
    bool is_flag = tsql_is_text(e->type) && e->type.length == 1 &&
                   !(e->type.collation & (COLLATION_KEEPS_CASE | COLLATION_DROPS_ACCENTS));
    return tsql_call(t, is_flag ? &match_flag : &match, type, EXPRS(t->arena, e), e->pos);
}

static const Function collate = {.name = "COLLATE", .sql = "$1", .widens = true};

bool tsql_collate(Typer *t, const Node *node, const Expr **out) {
    const Expr *e;
    TRY(tsql_operand(t, node->operands.items[0], &e));
    if (e->type.kind == TYPE_NULL) TRY(tsql_to_text(t, e, &e));
    if (!tsql_is_text(e->type)) {
        return FAIL(t->diag, E_COLLATE_TYPE, node->pos, "COLLATE cannot take a value of type %s",
                    TYPE_NAME(t->arena, e->type));
    }
    Type type = e->type;
    if (!collation_find(node->name.text, &type.collation)) {
        Str what = str_format(t->arena, "the collation %.*s", STR_ARG(node->name.text));
        return fail_unsupported(t->diag, node->name.pos, what.ptr);
    }
    *out = expr_call(t->arena, &collate, type, EXPRS(t->arena, e), node->pos);
    return true;
}

// From the reference's page "Collation precedence".
typedef enum { OF_A_LITERAL, OF_A_COLUMN, OF_A_CLAUSE } Strength;

static Strength strength_of(const Expr *e) {
    if (!tsql_is_text(e->type)) return OF_A_LITERAL;
    if (e->kind == EXPR_COLUMN || e->kind == EXPR_SUBQUERY) return OF_A_COLUMN;
    if (e->function == &collate) return OF_A_CLAUSE;
    Strength most = OF_A_LITERAL;
    EACH (arg, e->args) {
        Strength strength = strength_of(*arg);
        most = MAX(most, strength);
    }
    return most;
}

static bool conflict(Typer *t, const Expr *a, const Expr *b, Pos pos) {
    Str first = collation_name(t->arena, a->type.collation);
    Str second = collation_name(t->arena, b->type.collation);
    diag_set(t->diag, E_COLLATION_CONFLICT, pos,
             "cannot resolve the collation conflict between %.*s and %.*s", STR_ARG(first),
             STR_ARG(second));
    diag_hint(t->diag, "Put COLLATE DATABASE_DEFAULT, or another collation, after one side.");
    return false;
}

bool tsql_share_collation(Typer *t, Exprs values, bool compared, Pos pos) {
    const Expr *winner = NULL, *rival = NULL;
    bool all_default = true;
    EACH (value, values) all_default &= !(*value)->type.collation;
    if (all_default) return true;
    Strength best = OF_A_LITERAL;
    EACH (value, values) {
        if (!tsql_is_text((*value)->type)) continue;
        Strength strength = strength_of(*value);
        if (!winner || strength > best || (!best && (*value)->type.collation)) {
            winner = *value, rival = NULL, best = strength;
        } else if (best && strength == best && (*value)->type.collation != winner->type.collation) {
            rival = *value;
        }
    }
    if (rival && compared) return conflict(t, winner, rival, pos);
    EACH (value, values) {
        Type type = (*value)->type;
        if (!winner || !tsql_is_text(type)) continue;
        type.collation = winner->type.collation;
        TRY(tsql_convert(t, *value, type, pos, value));
    }
    return true;
}
