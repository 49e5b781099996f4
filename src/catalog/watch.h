// Tells a transaction's owner what it does to tables, apart from writing rows.
#pragma once

#include "catalog/catalog.h"

typedef enum {
    TABLE_CLEARED,   // It was created, truncated or dropped.
    TABLE_RENAMED,   // To `to`.
    TABLE_SWITCHED,  // One of its files went to `to`.
    LAKE_COMMITTED,  // With no names.
} CatalogEvent;

// An event stands only if its statement settles and the transaction commits.
typedef struct Watcher Watcher;
struct Watcher {
    void (*note)(Watcher *watcher, CatalogEvent event, ObjectName table, ObjectName to);
    char job_id[32];  // What `tarn jobs` will call the running command.
};

void transaction_watch(Transaction *t, Watcher *watcher);

// `watcher` may be null.
static inline void watcher_tell(Watcher *watcher, CatalogEvent event, ObjectName table,
                                ObjectName to) {
    if (watcher) watcher->note(watcher, event, table, to);
}
