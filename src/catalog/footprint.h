// What a statement would change, were it committed.
#pragma once

#include "catalog/catalog.h"

// Whether anything but a #temp table has changed since the transaction last settled.
bool statement_changes_lake(const Transaction *t);
// Whether any statement that it has kept changed anything.
bool transaction_has_changes(const Transaction *t);
