// Fills the catalog views in `usql`.
#pragma once

#include "bind/system/rows.h"

#define NULL_CELL cell_word(NULL)

// Ids are made from names and the catalog's own ids, so they are the same in every job.
Value cell_guid(Arena *arena, Str key);
#define GUID(l, ...) cell_guid((l)->binder->arena, str_format((l)->binder->arena, __VA_ARGS__))
Value object_guid(Listing *l, const CatalogEntry *entry);
Value schema_guid(Listing *l, int32_t schema_id);

// catalog_rows.c
ListObject usql_objects, usql_tables, usql_views, usql_functions, usql_indexes, usql_index_columns,
    usql_distributions, usql_distribution_columns, usql_partitions, usql_partition_parameters,
    usql_partition_values, usql_stats, usql_stats_columns;
MUST_USE bool usql_databases(Listing *l);
MUST_USE bool usql_schemas(Listing *l);

// catalog_types.c
ListObject usql_columns, usql_table_types;
MUST_USE bool usql_built_in_types(Listing *l);
