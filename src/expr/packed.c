#include "expr/packed.h"

#include "expr/apply.h"
#include "expr/shelf.h"

bool call_take_pack(Call *call, size_t row, Packer *packer) {
    Str value;
    TRY(packer_finish(packer, &value, call->diag));
    call_take_or_copy(call, row, value, packer_output(packer));
    return true;
}

// A short list of numbers lies in its cell, and is filled in argument by argument.
SPECIALIZED void pack_in_cells(Call *call, size_t width) {
    size_t rows = call->rows;
    Cell *cells = memset(call->result.data, 0, rows * sizeof *cells);
    for (size_t row = 0; row < rows; row++) cells[row].len = (uint32_t)(width * call->arg_count);
    for (size_t i = 0; i < call->arg_count; i++) {
        const char *items = call->args[i].data;
        for (size_t row = 0; row < rows; row++)
            memcpy(cells[row].bytes + i * width, items + row * width, width);
    }
}

static bool pack_kernel(Call *call) {
    size_t width = pack_width(call->result.type);
    if (width && width * call->arg_count <= CELL_INLINE_BYTES) {
        width == sizeof(int32_t) ? pack_in_cells(call, sizeof(int32_t))
                                 : pack_in_cells(call, width);
        return true;
    }
    Packer packer = packer_new(call->arena, call->result.type);
    EACH_ROW (row, call) {
        for (size_t i = 0; i < call->arg_count; i++)
            packer_add(&packer, vector_item(&call->args[i], row));
        TRY(call_take_pack(call, row, &packer));
    }
    return true;
}

const Function pack_arguments = {"new", .kernel = pack_kernel, .sees_null = true, .quick = true};

static bool count_kernel(Call *call) {
    size_t width = pack_width(call->args[0].type);
    EACH_ROW (row, call)
        RESULT(call, int64_t)[row] = (int64_t)pack_open(call_text(call, 0, row), width).count;
    return true;
}

static bool item_kernel(Call *call) {
    size_t width = pack_width(call->args[0].type);
    EACH_ROW (row, call) {
        Pack pack = pack_open(call_text(call, 0, row), width);
        size_t place = (size_t)ARG(call, 1, int64_t)[row];
        call_set_item(call, row, place < pack.count ? pack_item(&pack, place) : NULL_ITEM);
    }
    return true;
}

const Expr *packed_count(Arena *arena, const Expr *sequence) {
    static const Function count = {"Count", .kernel = count_kernel, .safe = true};
    return expr_apply(arena, &count, NULLABLE(INT64), EXPRS(arena, sequence), sequence->pos);
}

static const Expr *item_at(Arena *arena, const Expr *pack, const Expr *place, Type type) {
    static const Function item = {"item", .kernel = item_kernel, .safe = true};
    return expr_apply(arena, &item, type_nullable(type, true), EXPRS(arena, pack, place),
                      pack->pos);
}

const Expr *packed_element(Arena *arena, const Expr *sequence, const Expr *place) {
    return item_at(arena, sequence, place, sequence_element(sequence->type));
}

const Expr *packed_field(Arena *arena, const Expr *record, size_t index) {
    return item_at(arena, record, expr_count(arena, (int64_t)index),
                   shape_part(record->type, index));
}
