// Binds UPDATE, DELETE and MERGE.
#pragma once

#include "bind/tables/tables.h"

BindStatement bind_change;
