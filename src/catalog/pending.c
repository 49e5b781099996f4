// What is refused so far.
#include "catalog/definition.h"

bool transaction_settle(Transaction *, Diag *diag) {
    return FAIL(diag, E_UNSUPPORTED, NOWHERE, "tarn does not support transaction settle yet");
}

void transaction_undo_statement(Transaction *) {}

bool transaction_has_unsettled(const Transaction *) { return true; }

TempTables *temp_tables_open(Arena *) { return NULL; }

void transaction_attach(Transaction *, TempTables *) {}

bool catalog_namespace_id(Transaction *, ObjectName, int32_t *, Diag *diag) {
    return FAIL(diag, E_UNSUPPORTED, NOWHERE, "tarn does not support catalog namespace id yet");
}

bool catalog_rename_table(Transaction *, const Table *, ObjectName, Diag *diag) {
    return FAIL(diag, E_UNSUPPORTED, NOWHERE, "tarn does not support catalog rename table yet");
}

bool catalog_remove_file(Transaction *, const Table *, const DataFile *, Diag *diag) {
    return FAIL(diag, E_UNSUPPORTED, NOWHERE, "tarn does not support catalog remove file yet");
}

bool catalog_mask_file(Transaction *, const Table *, const DataFile *, const roaring_bitmap_t *,
                       Diag *diag) {
    return FAIL(diag, E_UNSUPPORTED, NOWHERE, "tarn does not support catalog mask file yet");
}

bool catalog_move_file(Transaction *, const Table *, const DataFile *, const Table *, Diag *diag) {
    return FAIL(diag, E_UNSUPPORTED, NOWHERE, "tarn does not support catalog move file yet");
}

bool table_deleted_rows(Store *, const Table *, const DataFile *, Arena *, roaring_bitmap_t **,
                        Diag *diag) {
    return FAIL(diag, E_UNSUPPORTED, NOWHERE, "tarn does not support table deleted rows yet");
}

bool catalog_reserve_identity(Transaction *, const Table *, int64_t, int64_t *, Diag *diag) {
    return FAIL(diag, E_UNSUPPORTED, NOWHERE, "tarn does not support catalog reserve identity yet");
}

bool catalog_skip_identity(Transaction *, const Table *, int64_t, Diag *diag) {
    return FAIL(diag, E_UNSUPPORTED, NOWHERE, "tarn does not support catalog skip identity yet");
}

Str definition_property(const Definition *definition, const char *key) {
    EACH (property, definition->properties) {
        if (str_is(property->key, key)) return property->value;
    }
    return (Str){0};
}

bool catalog_list_definitions(Transaction *, ObjectName, Definitions *, Diag *diag) {
    return FAIL(diag, E_UNSUPPORTED, NOWHERE, "tarn does not support catalog list definitions yet");
}

bool catalog_find_definition(Transaction *, ObjectName, DefinitionKind, const Definition **out,
                             Diag *) {
    *out = NULL;
    return true;
}

bool catalog_define(Transaction *, const Definition *, const Definition *, Diag *diag) {
    return FAIL(diag, E_UNSUPPORTED, NOWHERE, "tarn does not support catalog define yet");
}

bool catalog_drop_definition(Transaction *, const Definition *, Diag *diag) {
    return FAIL(diag, E_UNSUPPORTED, NOWHERE, "tarn does not support catalog drop definition yet");
}

CatalogCache *catalog_cache_open(Arena *) { return NULL; }

void transaction_use_cache(Transaction *, CatalogCache *) {}

bool catalog_open_folder(Transaction *, Str, Arena *, const Table **, Diag *diag) {
    return FAIL(diag, E_UNSUPPORTED, NOWHERE, "tarn does not support Delta folders yet");
}
