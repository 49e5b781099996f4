#include "bind/files/stager.h"

typedef struct {
    FileStager stager;
    Transaction *transaction;
} TransactionStager;

static bool stage_in_transaction(FileStager *stager, Str written, Str path, Str *staged,
                                 Diag *diag) {
    (void)written;
    return catalog_stage_output(((TransactionStager *)stager)->transaction, path, staged, diag);
}

FileStager *transaction_stager(Arena *arena, Transaction *transaction) {
    return &CLONE(arena, (TransactionStager){{stage_in_transaction}, transaction})->stager;
}

bool stage_file(FileStager *stager, Str written, Arena *arena, Write *write, Diag *diag) {
    Str path;
    TRY(store_resolve(write->text.store, written, PATH_OUTPUT, arena, &path, diag) &&
        stager->stage(stager, written, path, &write->text.path, diag));
    write->text.gzip = str_ends_with_fold(path, STR(".gz"));
    write->parquet.path = write->text.path;
    return true;
}
