// Reads tables as of a version or a time.
#pragma once

#include "bind/binder.h"
#include "catalog/past.h"

// Sets `b->past` if the name, or else its statement, has an AS OF. That holds for the tables of a
// view too, so the caller puts the old one back only once the name is bound.
MUST_USE bool past_enter(Binder *b, const Query *named);
// `*out` is null if the table is to be read as it is.
MUST_USE bool bind_past_table(Binder *b, Names name, const Table **out);
