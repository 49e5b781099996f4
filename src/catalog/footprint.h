// What a statement would change, were it committed.
#pragma once

#include "catalog/catalog.h"

// Whether anything but a #temp table has changed since the transaction last settled.
bool statement_changes_lake(const Transaction *t);
