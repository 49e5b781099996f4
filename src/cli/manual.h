// The man page, made from the commands' rows.
#pragma once

#include "base/str.h"

void add_man_page(Builder *out);
