// The names of the collations that tarn has: those of the Latin1 alphabet in code page 1252 or
// UTF-8.
#include <stdio.h>

#include "convert/collation.h"

enum { RULE_BITS = 3, NAME_BYTES = 64 };

// A name is the stem, the rules and the ending. Tables store a row's number, so new ones go last.
static const struct {
    const char *stem, *ending;
    const char *binary;  // What stands for the rules of the binary collation, if there is one.
} families[] = {
    {"SQL_Latin1_General_CP1", "", NULL},
    {"Latin1_General", "", "BIN2"},
    {"Latin1_General_100", "", "BIN2"},
    {"Latin1_General", "_KS_WS", "BIN"},
    {"Latin1_General_100", "_KS_WS", "BIN"},
    {"Latin1_General_100", "_SC_UTF8", "BIN2_UTF8"},
    {"Latin1_General_100", "_KS_WS_SC_UTF8", NULL},
    {"Latin1_General_100", "_SC", NULL},
    {"Latin1_General_100", "_KS_WS_SC", NULL},
    {"Latin1_General", "_KS", NULL},
    {"Latin1_General", "_WS", NULL},
    {"Latin1_General_100", "_KS", NULL},
    {"Latin1_General_100", "_WS", NULL},
};

// False if no collation has this number.
static bool spell(unsigned collation, char name[NAME_BYTES]) {
    unsigned number = collation >> RULE_BITS, rules = collation % (1 << RULE_BITS);
    TRY(number < COUNT_OF(families));
    if (rules & COLLATION_BINARY) {
        TRY(families[number].binary && rules == (COLLATION_BINARY | COLLATION_KEEPS_CASE));
        snprintf(name, NAME_BYTES, "%s_%s", families[number].stem, families[number].binary);
    } else {
        snprintf(name, NAME_BYTES, "%s_%s_%s%s", families[number].stem,
                 rules & COLLATION_KEEPS_CASE ? "CS" : "CI",
                 rules & COLLATION_DROPS_ACCENTS ? "AI" : "AS", families[number].ending);
    }
    return true;
}

bool collation_find(Str name, uint8_t *out) {
    *out = 0;
    if (str_equal_fold(name, STR("DATABASE_DEFAULT"))) return true;
    if (str_equal_fold(name, STR("CATALOG_DEFAULT"))) return true;
    char known[NAME_BYTES];
    for (unsigned collation = 0; collation <= UINT8_MAX; collation++) {
        if (!spell(collation, known) || !str_equal_fold(name, str_from(known))) continue;
        *out = (uint8_t)collation;
        return true;
    }
    return false;
}

Str collation_name(Arena *arena, uint8_t collation) {
    char name[NAME_BYTES];
    return spell(collation, name) ? str_copy(arena, str_from(name)) : STR("unknown");
}

bool collation_is_utf8(uint8_t collation) {
    size_t number = collation >> RULE_BITS;
    return number < COUNT_OF(families) && strstr(families[number].ending, "UTF8");
}
