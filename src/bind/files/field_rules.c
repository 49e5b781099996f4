#include "bind/files/field_rules.h"

const FieldRules *tsql_field_rules(Arena *arena, Str, Str) { return NEW(arena, FieldRules); }
