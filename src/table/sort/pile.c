#include "table/sort/pile.h"

void pile_add(Arena *arena, Pile *pile, Parcel parcel) {
    APPEND(arena, &pile->parcels, parcel);
    pile->rows += parcel.refs.count;
    pile->bytes += parcel.bytes;
}

bool parcel_read(SpillFile *file, const Parcel *parcel, RowRef *place, Diag *diag) {
    TRY(spill_read(file, parcel->offset, place, parcel->bytes, diag));
    for (size_t i = 0; i < parcel->refs.count; i++) place[i].row = (char *)place + place[i].offset;
    return true;
}

static bool fetch_row(const Pile *pile, const Parcel *parcel, size_t index, Arena *arena,
                      RowRef *out, Diag *diag) {
    if (!pile->file) {
        *out = parcel->refs.items[index];
        return true;
    }
    TRY(spill_read(pile->file, parcel->offset + index * sizeof *out, out, sizeof *out, diag));
    char *row = arena_alloc(arena, out->size);
    TRY(spill_read(pile->file, parcel->offset + out->offset, row, out->size, diag));
    out->row = row;
    return true;
}

bool pile_sample(const Pile *pile, size_t count, Arena *arena, RowRefs *out, Diag *diag) {
    count = MIN(count, pile->rows);
    *out = (RowRefs){NEW_ARRAY(arena, RowRef, count), count};
    const Parcel *parcel = pile->parcels.items;
    size_t skipped = 0;
    for (size_t i = 0; i < count; i++) {
        // One row from each equal stretch, at a scrambled place lest the input have that period.
        size_t start = i * pile->rows / count, length = (i + 1) * pile->rows / count - start;
        size_t index = start + (i * 0x9E3779B97F4A7C15 >> 24) % length;
        while (index - skipped >= parcel->refs.count) skipped += parcel++->refs.count;
        TRY(fetch_row(pile, parcel, index - skipped, arena, &out->items[i], diag));
    }
    return true;
}
