#include "catalog/footprint.h"

#include "catalog/internal.h"

bool statement_changes_lake(const Transaction *t) {
    EACH (object, t->unsettled) {
        if (!(*object)->temporary) return true;
    }
    return t->outputs.count > t->settled_outputs;
}

bool transaction_has_changes(const Transaction *t) { return t->has_changes; }
