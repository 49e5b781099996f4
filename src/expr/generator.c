// A list is its strings, then where each ends, then a trailer.
#include "expr/generator.h"

typedef struct {
    uint32_t rows, width;
} Trailer;

#define NULL_BIT ((uint32_t)1 << 31)

ListBuilder list_builder(Arena *arena) { return (ListBuilder){{.arena = arena}, {.arena = arena}}; }

static void end_cell(ListBuilder *list, uint32_t flag) {
    uint32_t end = (uint32_t)list->text.len | flag;
    builder_add(&list->ends, (Str){(const char *)&end, sizeof end});
}

void list_add(ListBuilder *list, Str text) {
    builder_add(&list->text, text);
    end_cell(list, 0);
}

void list_add_null(ListBuilder *list) { end_cell(list, NULL_BIT); }

bool list_finish(ListBuilder *list, size_t width, Call *call, size_t row) {
    if (list->text.len + list->ends.len + sizeof(Trailer) >= NULL_BIT)
        return FAIL(call->diag, E_LIMIT, NOWHERE, "%s cannot give more than 2 GB for one value",
                    call->function->name);
    Trailer trailer = {(uint32_t)(list->ends.len / sizeof(uint32_t) / width), (uint32_t)width};
    builder_add(&list->text, builder_str(&list->ends));
    builder_add(&list->text, (Str){(const char *)&trailer, sizeof trailer});
    call_set_text(call, row, builder_str(&list->text));
    list->text.len = list->ends.len = 0;
    return true;
}

static Trailer trailer_of(Str list) {
    Trailer trailer;
    memcpy(&trailer, list.ptr + list.len - sizeof trailer, sizeof trailer);
    return trailer;
}

static bool count_kernel(Call *call) {
    EACH_ROW (row, call) RESULT(call, int64_t)[row] = trailer_of(call_text(call, 0, row)).rows;
    return true;
}

static bool cell_kernel(Call *call) {
    EACH_ROW (row, call) {
        Str list = call_text(call, 0, row);
        Trailer trailer = trailer_of(list);
        const char *ends =
            list.ptr + list.len - sizeof trailer - sizeof(uint32_t) * trailer.rows * trailer.width;
        size_t cell =
            (size_t)(ARG(call, 1, int64_t)[row] * trailer.width + ARG(call, 2, int64_t)[row]);
        uint32_t end = load_32(ends + sizeof end * cell);
        uint32_t start = cell ? load_32(ends + sizeof end * (cell - 1)) & ~NULL_BIT : 0;
        if (end & NULL_BIT) {
            vector_set_null(&call->result, row);
        } else {
            call_set_text(call, row, str_slice(list, start, end));
        }
    }
    return true;
}

const Expr *generator_count(Arena *arena, const Generator *g) {
    static const Function count = {.name = "list", .kernel = count_kernel, .safe = true};
    return expr_call(arena, &count, NULLABLE(INT64), EXPRS(arena, g->list), NOWHERE);
}

const Expr *generator_cell(Arena *arena, const Generator *g, size_t column, Type type) {
    static const Function cell = {.name = "list", .kernel = cell_kernel, .safe = true};
    return expr_call(arena, &cell, type,
                     EXPRS(arena, g->list, g->place, expr_count(arena, (int64_t)column)), NOWHERE);
}
