// How a column of another engine's table lies in its files, where the column's name and type do
// not tell. A column that has none is stored plainly.
#pragma once

#include "base/type.h"

typedef enum { MAPPING_NONE, MAPPING_BY_NAME, MAPPING_BY_ID } Mapping;

typedef enum {
    FORM_PLAIN,
    FORM_UNZONED,  // A timestamp_ntz.
    FORM_VOID,     // Always null, and in no file.
    FORM_VARIANT,  // Read as JSON text.
} StoredForm;

struct ColumnStorage {
    // Of a column or a struct's field. Without a mapping, the name is its own.
    Mapping mapping;
    Str name;
    int32_t id;
    bool widened;  // Older files may hold a narrower type.
    StoredForm form;
    // An array's element, a map's key and value, or a struct's fields.
    LIST(ColumnStorage) parts;
};

static inline Str name_in_files(const Column *column) {
    return column->storage ? column->storage->name : column->name;
}
static inline StoredForm stored_form(const ColumnStorage *storage) {
    return storage ? storage->form : FORM_PLAIN;
}
static inline const ColumnStorage *storage_part(const ColumnStorage *storage, size_t index) {
    return storage ? &storage->parts.items[index] : NULL;
}
// The types that go with `parts`.
Columns stored_parts(Type type);

// Whether it, or a part at any depth, has this form.
bool storage_has_form(const ColumnStorage *storage, StoredForm form);
// Whether a file that was written for `from` can be read for `to`.
bool storage_fits(const ColumnStorage *from, const ColumnStorage *to);
const ColumnStorage *storage_copy(Arena *arena, const ColumnStorage *storage);
