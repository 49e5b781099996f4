#include "base/storage.h"

#include "base/shape.h"

Columns stored_parts(Type type) {
    return shape_parts(shape_kind(type) == SHAPE_SQL_MAP ? sequence_element(type) : type);
}

bool storage_has_form(const ColumnStorage *storage, StoredForm form) {
    if (!storage) return false;
    EACH (part, storage->parts) {
        if (storage_has_form(part, form)) return true;
    }
    return storage->form == form;
}

bool storage_fits(const ColumnStorage *from, const ColumnStorage *to) {
    if (!from || !to) return from == to;
    TRY(from->mapping == to->mapping && str_equal(from->name, to->name) && from->id == to->id);
    TRY(from->form == to->form && from->widened <= to->widened);
    TRY(from->parts.count == to->parts.count);
    for (size_t i = 0; i < from->parts.count; i++)
        TRY(storage_fits(&from->parts.items[i], &to->parts.items[i]));
    return true;
}

const ColumnStorage *storage_copy(Arena *arena, const ColumnStorage *storage) {
    if (!storage) return NULL;
    ColumnStorage *copy =
        CLONE(arena, (ColumnStorage){storage->mapping, str_copy(arena, storage->name), storage->id,
                                     storage->widened, .form = storage->form});
    EACH (part, storage->parts) APPEND(arena, &copy->parts, *storage_copy(arena, part));
    return copy;
}
