#include "catalog/delegation.h"

#include "catalog/internal.h"
#include "delta/values.h"

bool catalog_work_folder(Transaction *t, Arena *arena, Str *out, Diag *diag) {
    Str job;
    TRY(staging_claim(t->staging, &job, diag));
    *out = journal_job_folder(arena, job);
    return true;
}

Str table_new_file_name(Arena *arena, const Table *table, Values partition) {
    DeltaSchema schema = table_schema(table);
    return staging_data_name(arena, delta_partition_folder(arena, &schema, partition));
}

void catalog_adopt_file(Transaction *t, Str table_folder, Str relative) {
    staging_adopt(t->staging, table_folder, relative);
}
