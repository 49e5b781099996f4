#include "parquet/column.h"

#include "base/pack.h"
#include "parquet/stripe.h"

static void add_plain(PlainList *plain, Str item, Type type) {
    if (!plain->width) {
        plain_add_text(plain, item);
        return;
    }
    UInt128 n = 0;
    if (item.len == plain->width) {
        memcpy(&n, item.ptr, item.len);
    } else {
        n = (UInt128)item_value(item, type).integer;
    }
    if (plain->width == sizeof n) n = swap_128(n);
    buffer_add(&plain->bytes, (Str){(const char *)&n, plain->width});
    plain_end_value(plain);
}

// Adds what `item` has of the leaf. `depth` is how many groups, two for each array or map and one
// for each struct, lie between them, the item's own included.
static void shred(Stripe *stripe, const SchemaNode *leaf, size_t depth, Str item, Type type,
                  uint16_t repetition) {
    const SchemaNode *node = depth ? stripe->groups.items[depth - 1] : leaf;
    Pack pack = depth && item.ptr ? pack_open(item, pack_width(type)) : (Pack){0};
    if (!pack.count) {
        stripe_add_levels(stripe, node->definition_level - !item.ptr, repetition);
        if (item.ptr && !depth) add_plain(&stripe->plain, item, type);
        return;
    }
    if (node->nesting == NESTING_STRUCT) {
        int place = (depth > 1 ? stripe->groups.items[depth - 2] : leaf)->place;
        shred(stripe, leaf, depth - 1, pack_item(&pack, place), shape_part(type, place),
              repetition);
        return;
    }
    const SchemaNode *child = depth > 2 ? stripe->groups.items[depth - 3] : leaf;
    bool is_map = node->nesting == NESTING_MAP;
    size_t field = child->place;
    Type part = is_map ? shape_part(sequence_element(type), field) : sequence_element(type);
    for (size_t i = 0; i < pack.count; i++) {
        Str element = pack_item(&pack, i);
        shred(stripe, leaf, depth - 2, is_map ? record_field(element, field) : element, part,
              i ? child->repetition_level : repetition);
    }
}

static ChunkSummary encode_leaf(ChunkEncoder *encoder, const SchemaNode *column,
                                const SchemaNode *leaf, const ColumnValues *values, Arena *arena,
                                Buffer *out) {
    Arena *scratch = arena_open(arena);
    Stripe *stripe = stripe_open(scratch, out->budget, leaf);
    for (size_t row = 0, taken = 0, literals = 0; row < values->level_count; row++) {
        Str packed = NULL_ITEM;
        if (!values->definitions || values->definitions[row]) {
            uint16_t reference = values->references ? values->references[taken++] : NEXT_LITERAL;
            packed = resolve_reference(values, reference, &literals);
            packed = str_slice(packed, LENGTH_BYTES, packed.len);
        }
        shred(stripe, leaf, stripe->groups.count, packed, column->type, 0);
    }
    ColumnValues levels = stripe_values(stripe);
    ChunkSummary summary = chunk_encode(encoder, leaf, &levels, arena, out);
    summary.null_rows = values->level_count - values->count;
    arena_close(scratch);
    return summary;
}

void column_encode(ChunkEncoder *encoder, const ParquetSchema *schema, size_t column,
                   const ColumnValues *values, Arena *arena, Buffer *out, ChunkSummary *chunks) {
    const SchemaNode *node = schema->columns.items[column];
    size_t end = column + 1 < schema->columns.count ? schema->columns.items[column + 1]->first_leaf
                                                    : schema->leaves.count;
    for (size_t i = node->first_leaf; i < end; i++) {
        chunks[i] = node->nesting
                        ? encode_leaf(encoder, node, schema->leaves.items[i], values, arena, out)
                        : chunk_encode(encoder, node, values, arena, out);
    }
}
