// Fills a view of the catalog with rows: one of the `sys.tarn_` views, or one in `usql`.
#pragma once

#include "bind/system/internal.h"

typedef struct {
    Binder *binder;
    Str database;
    Rel rel;
} Listing;

// Each takes its column's type. Absent text, and NO_NUMBER, are null.
#define NO_NUMBER INT64_MIN
Value cell_number(int64_t n);
Value cell_text(Str text);
Value cell_word(const char *text);
#define ADD_ROW(listing, ...) \
    listing_add(listing, (Value[]){__VA_ARGS__}, sizeof((Value[]){__VA_ARGS__}) / sizeof(Value))
void listing_add(Listing *l, const Value *cells, size_t count);

// object_rows.c
typedef bool ListObject(Listing *l, const CatalogEntry *entry);
ListObject list_object, list_columns, list_parameters, list_index_columns, list_partitions,
    list_buckets, list_table_constraints;
