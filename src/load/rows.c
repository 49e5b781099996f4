// Copies, orders and shows the rows of one key.
#include <stdlib.h>

#include "convert/collation.h"
#include "convert/format.h"
#include "convert/tsql_time.h"
#include "load/key.h"

Row *row_copy(KeyWork *k, const Row *row) {
    size_t count = k->load->slot_types.count;
    Row *copy = NEW(k->arena, Row);
    copy->cells =
        arena_copy(k->arena, row ? row->cells : k->load->nulls.items, count * sizeof(Value));
    return copy;
}

int rows_compare(const Row *a, const Row *b, Ints slots) {
    EACH (slot, slots) {
        int order = collation_compare(&a->cells[*slot], &b->cells[*slot]);
        if (order) return order;
    }
    return 0;
}

int compare_changes(const Load *l, const Row *a, const Row *b) {
    int order = rows_compare(a, b, l->sequence);
    bool a_deletes = cell_of(a, SLOT_KIND) != KIND_ROW,
         b_deletes = cell_of(b, SLOT_KIND) != KIND_ROW;
    return order ? order : a_deletes - b_deletes;
}

static int by_sequence(const void *a, const void *b, void *load) {
    return compare_changes(load, *(Row *const *)a, *(Row *const *)b);
}

// Versions that start at one instant end in order, the open one last.
static int by_start(const void *first, const void *second, void *load) {
    static const int slots[] = {SLOT_FROM, SLOT_TO, SLOT_NUMBER};
    const Row *a = *(Row *const *)first, *b = *(Row *const *)second;
    int order = rows_compare(a, b, ((const Load *)load)->sequence);
    for (size_t i = 0; !order && i < COUNT_OF(slots); i++)
        order = value_compare(&a->cells[slots[i]], &b->cells[slots[i]]);
    return order;
}

void sort_changes(const Load *l, RowList changes) {
    if (changes.count > 1)
        qsort_r(changes.items, changes.count, sizeof(Row *), by_sequence, (void *)l);
}

void sort_versions(const Load *l, RowList versions) {
    if (versions.count > 1)
        qsort_r(versions.items, versions.count, sizeof(Row *), by_start, (void *)l);
}

Str value_shown(Arena *arena, Value value) {
    char text[FORMAT_BYTES];
    if (value.null) return STR("NULL");
    if (value.type.kind == TYPE_BOOL) return value.integer ? STR("1") : STR("0");
    if (tsql_is_temporal(value.type))
        return str_copy(arena, (Str){text, (size_t)(tsql_format_time(text, &value, ' ') - text)});
    Str plain = format_value(arena, &value);
    if (value.type.kind == TYPE_BINARY)
        return str_format(arena, "0x%.*s", (int)MIN(plain.len, sizeof(Shown)), plain.ptr);
    return type_has_cells(value.type) ? str_format(arena, "%s", diag_show(plain).text) : plain;
}

const char *key_text(Arena *arena, Values key) {
    Builder text = {.arena = arena};
    EACH (value, key) {
        Str shown = value_shown(arena, *value);
        builder_format(&text, "%s%.*s", text.len ? ", " : "", STR_ARG(shown));
    }
    return str_format(arena, "(%.*s)", STR_ARG(text)).ptr;
}

const char *row_key_text(KeyWork *k, const Row *row) {
    Values key = {0};
    EACH (slot, k->load->key) APPEND(k->arena, &key, row->cells[*slot]);
    return key_text(k->arena, key);
}
