// JsonOutputter and XmlOutputter, as markup for the text writer.
#pragma once

#include "text/write/writer.h"

const Markup *json_markup(Arena *arena, Columns columns);
// `names` are the row's element and then each column's.
MUST_USE bool xml_markup(Arena *arena, Strs names, const Markup **out, Diag *diag);
