// INSERT into a view is an INSERT into the table behind it.
#pragma once

#include "bind/change/change.h"

// If `*insert` names a view, replaces it with one that names the table and the table's columns.
MUST_USE bool redirect_view_insert(Binder *b, const Statement **insert);
