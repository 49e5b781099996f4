// Packs one worker's rows into a sorter.
#pragma once

#include "catalog/catalog.h"
#include "table/sort/pack.h"
#include "table/sort/sorter.h"

// Gives packed rows their places in the order. They are the selection's from `first` on.
typedef void PlaceRows(const void *context, int worker, RowRefs rows, size_t first);

typedef struct {
    const Runtime *runtime;
    const Table *table;
    Sorter *sorter;
    RowPacker *packer;
    int worker;
    PlaceRows *place;
    const void *context;
} Intake;

MUST_USE bool take_rows_in(Intake intake, Selection selection, Diag *diag);
