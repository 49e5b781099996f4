// What lies beside a table that LOAD INTO keeps, as far as other statements must know it.
#pragma once

#include "bind/binder.h"
#include "catalog/definition.h"

// A history table has its target's name and load id, each with a suffix.
#define HISTORY_TABLE_SUFFIX "_history"
#define HISTORY_SUFFIX "-history"
#define PARKED_TABLE_SUFFIX "_parked"

static inline bool is_load_target(const Table *table) {
    return table->layout.load_id.len && !str_ends_with(table->layout.load_id, STR(HISTORY_SUFFIX));
}
static inline ObjectName state_name(Str name) {
    return (ObjectName){STR(STATE_DATABASE), STR("dbo"), name};
}
ObjectName suffixed_name(Arena *arena, ObjectName name, const char *suffix);

// `*out` is null if there is none. The case of the table's name does not matter.
MUST_USE bool find_table(Binder *b, ObjectName name, const Table **out);
MUST_USE bool find_load(Binder *b, Str load_id, const Definition **out);
// The properties `KEY 0`, `KEY 1` and so on.
Strs load_names(Arena *arena, const Definition *load, const char *key);

// A target's tables of history and of parked rows.
typedef struct {
    const Table *table;
    const char *suffix;
} Companion;
typedef LIST(Companion) Companions;
MUST_USE bool find_companions(Binder *b, const Table *table, Companions *out);

// Comes before the drop of a table, schema or database, and drops what its targets have beside
// them.
MUST_USE bool drop_loads_in(Binder *b, ObjectName name);
// Fails for a column without which the table's history could not go on.
MUST_USE bool check_load_can_lose(Binder *b, const Table *table, Name column);
