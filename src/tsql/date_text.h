// CONVERT's styles of dates and times.
#pragma once

#include "tsql/cast.h"

bool tsql_is_date_style(int style);
// The style that reads dates in an order such as "dmy", and the order that a style reads.
int tsql_order_style(const char *order);
const char *tsql_style_order(int style);
// `value` is temporal.
void tsql_format_date(Builder *out, const Value *value, int style);
