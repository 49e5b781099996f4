#include "expr/generator.h"

enum { PIECE_ROWS = 4 * BATCH_ROWS };

static const Expr *piece_size(Arena *arena, const Generator *g) {
    return expr_count(arena, (int64_t)(PIECE_ROWS * MAX(g->width, 1)));
}

const Expr *generator_piece_count(Arena *arena, const Generator *g, const Expr *whole) {
    static const Function pieces = {"pieces", .sql = "coalesce(($1 - 1) // $2, 0) + 1"};
    return expr_call(arena, &pieces, TYPE(INT64),
                     EXPRS(arena, packed_count(arena, whole), piece_size(arena, g)), NOWHERE);
}

static bool piece_kernel(Call *call) {
    Type type = sequence_type(SHAPE_SEQUENCE, sequence_element(call->result.type));
    Packer piece = packer_new(call->arena, type);
    EACH_ROW (row, call) {
        Pack whole = pack_open(call_text(call, 0, row), piece.width);
        size_t size = (size_t)ARG(call, 2, int64_t)[row], first = size * ARG(call, 1, int64_t)[row];
        if (whole.count <= size) {
            call_set_text(call, row, call_text(call, 0, row));
            continue;
        }
        for (size_t i = first; i < MIN(first + size, whole.count); i++)
            packer_add(&piece, pack_item(&whole, i));
        TRY(call_take_pack(call, row, &piece));
    }
    return true;
}

const Expr *generator_piece(Arena *arena, const Generator *g, const Expr *whole,
                            const Expr *number) {
    static const Function piece = {"piece", .kernel = piece_kernel, .safe = true};
    return expr_call(arena, &piece, whole->type, EXPRS(arena, whole, number, piece_size(arena, g)),
                     NOWHERE);
}

const Expr *generator_ordinal(Arena *arena, const Generator *g) {
    static const Function ordinal = {"ordinal", .sql = "$1 * $2 + $3 + 1"};
    return expr_call(arena, &ordinal, TYPE(INT64),
                     EXPRS(arena, g->piece, expr_count(arena, PIECE_ROWS), g->place), NOWHERE);
}

const Expr *generator_count(Arena *arena, const Generator *g) {
    static const Function rows = {"rows", .sql = "$1 // $2"};
    const Expr *count = packed_count(arena, g->list);
    if (g->width <= 1) return count;
    return expr_call(arena, &rows, count->type,
                     EXPRS(arena, count, expr_count(arena, (int64_t)g->width)), NOWHERE);
}

const Expr *generator_cell(Arena *arena, const Generator *g, size_t column, Type type) {
    static const Function cell = {"cell", .sql = "$1 * $2 + $3"};
    Exprs args = EXPRS(arena, g->place, expr_count(arena, (int64_t)g->width),
                       expr_count(arena, (int64_t)column));
    const Expr *place =
        g->width > 1 ? expr_call(arena, &cell, TYPE(INT64), args, NOWHERE) : g->place;
    return expr_retype(arena, packed_element(arena, g->list, place), type);
}
