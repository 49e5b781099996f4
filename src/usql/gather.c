// ARRAY_AGG and MAP_AGG. Each row's items are spelled as text, which DuckDB joins, and the joined
// text is then packed. DuckDB's own lists are quicker for few groups, but slower for many.
#include "expr/aggregate.h"
#include "expr/shelf.h"
#include "usql/collections/collections.h"
#include "usql/rows.h"

// An item is a number, which is 0 for null and otherwise one more than its size, and then its
// bytes: as they are in a string, and in two halves each in any other type.
enum { NUMBER_BITS = 6, MORE_FOLLOWS = 1 << NUMBER_BITS };

// Four bytes as their halves, the high one first; and back.
static inline uint64_t to_halves(uint32_t bytes) {
    uint64_t n = (bytes | (uint64_t)bytes << 16) & 0x0000FFFF0000FFFF;
    n = (n | n << 8) & 0x00FF00FF00FF00FF;
    return (n >> 4 | n << 8) & 0x0F0F0F0F0F0F0F0F;
}

static inline uint32_t from_halves(uint64_t n) {
    n = (n << 4 | n >> 8) & 0x00FF00FF00FF00FF;
    n = (n | n >> 8) & 0x0000FFFF0000FFFF;
    return (uint32_t)(n | n >> 16);
}

static inline void spell_item(Builder *out, Str item, Type type) {
    size_t number = item.ptr ? item.len + 1 : 0, i = 0;
    for (; number >= MORE_FOLLOWS; number >>= NUMBER_BITS)
        builder_char(out, (char)(number % MORE_FOLLOWS + MORE_FOLLOWS));
    builder_char(out, (char)number);
    if (!item.ptr) return;
    if (type.kind == TYPE_STRING) {
        builder_add(out, item);
        return;
    }
    char *halves = builder_reserve(out, 2 * item.len);
    out->len += 2 * item.len;
    for (; i + 4 <= item.len; i += 4)
        memcpy(halves + 2 * i, &(uint64_t){to_halves(load_32(item.ptr + i))}, 8);
    for (; i < item.len; i++)
        memcpy(halves + 2 * i, &(uint64_t){to_halves((uint8_t)item.ptr[i])}, 2);
}

SPECIALIZED Str read_item(const char **next, Type type, Builder *scratch) {
    size_t number = 0;
    int shift = 0;
    for (bool more = true; more; shift += NUMBER_BITS) {
        more = **next & MORE_FOLLOWS;
        number |= (size_t)(*(*next)++ % MORE_FOLLOWS) << shift;
    }
    if (!number) return NULL_ITEM;
    Str item = {*next, number - 1};
    if (type.kind == TYPE_STRING) {
        *next += item.len;
        return item;
    }
    char *bytes = builder_reserve(scratch, number);
    size_t i = 0;
    for (; i + 4 <= item.len; i += 4)
        memcpy(bytes + i, &(uint32_t){from_halves(load_64(item.ptr + 2 * i))}, 4);
    for (; i < item.len; i++) bytes[i] = (char)(item.ptr[2 * i] << 4 | item.ptr[2 * i + 1]);
    *next += 2 * item.len;
    return (Str){bytes, item.len};
}

static bool spell_kernel(Call *call) {
    Builder text = {.arena = call->arena};
    for (size_t row = 0; row < call->rows; row++) {
        for (const Vector *arg = call->args; arg < call->args + call->arg_count; arg++)
            spell_item(&text, vector_item(arg, row), arg->type);
        call_take_text(call, row, &text);
    }
    return true;
}

static bool pack_kernel(Call *call) {
    Type element = sequence_element(call->result.type);
    bool is_map = type_is_record(element);
    Type first = is_map ? shape_part(element, 0) : element,
         second = is_map ? shape_part(element, 1) : element;
    Packer packer = packer_new(call->arena, call->result.type);
    Builder scratch[] = {{.arena = call->arena}, {.arena = call->arena}};
    EACH_ROW (row, call) {
        Str text = call_text(call, 0, row);
        for (const char *next = text.ptr; next < text.ptr + text.len;) {
            Str item = read_item(&next, first, &scratch[0]);
            if (is_map) {
                packer_add_pair(&packer, item, read_item(&next, second, &scratch[1]));
            } else {
                packer_add(&packer, item);
            }
        }
        TRY(call_take_pack(call, row, &packer));
    }
    return true;
}

// ARRAY_AGG<T>(x) converts to T.
static bool apply_type_arguments(const Site *at, WrittenTypes written, Exprs items) {
    if (written.count && written.count != items.count)
        return REFUSE(at, E_ARGUMENT_COUNT, "expected one type for each argument");
    for (size_t i = 0; i < written.count; i++) {
        Type type = written.items[i].type;
        TRY((type.kind != TYPE_NULL || resolve_type(at, &written.items[i], &type)) &&
            convert_implicitly(at, items.items[i], csharp_type(type), &items.items[i]));
    }
    return true;
}

bool type_gathering(const Site *at, const Node *call, bool is_map, const Expr **out) {
    static const Function spell = {"item", .kernel = spell_kernel, .sees_null = true, .safe = true};
    static const Function join = AGGREGATE("ARRAY_AGG", "string_agg($D $1, '')");
    static const Function pack = {"ARRAY_AGG or MAP_AGG", .kernel = pack_kernel};
    Exprs items;
    TRY(type_operands(at, call, 1, &items));
    if (items.count != 1u + is_map) {
        return REFUSE(at, E_ARGUMENT_COUNT, "%s",
                      is_map ? "MAP_AGG takes a key and a value" : "ARRAY_AGG takes one argument");
    }
    TRY(apply_type_arguments(at, call->operands.items[0]->type_arguments, items));
    Type first = items.items[0]->type;
    Type type = is_map ? map_type(first, type_nullable(items.items[1]->type, true))
                       : sequence_type(SHAPE_SQL_ARRAY, first);
    TRY(check_complex(at, type));
    const Expr *spelled = expr_call(at->arena, &spell, TYPE(STRING), items, at->pos);
    const Expr *joined = expr_new(at->arena, (Expr){.kind = EXPR_CALL,
                                                    .type = NULLABLE(STRING),
                                                    .pos = at->pos,
                                                    .args = EXPRS(at->arena, spelled),
                                                    .function = &join,
                                                    .distinct = call->distinct});
    *out = site_call(at, &pack, type, EXPRS(at->arena, joined));
    return true;
}
