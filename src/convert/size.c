#include "convert/size.h"

#include <stdlib.h>
#include <strings.h>

bool parse_size(const char *text, uint64_t *bytes) {
    char *unit;
    double size = strtod(text, &unit);
    TRY(unit > text);
    unit += *unit == ' ';
    const char *prefixes = "kmgt", *prefix = *unit ? strchr(prefixes, *unit | ' ') : NULL;
    unit += prefix != NULL;
    for (const char *step = prefixes; prefix && step <= prefix; step++)
        size *= strcasecmp(unit, "b") ? 1024 : 1000;
    bool is_unit = !*unit || !strcasecmp(unit, "b") || (prefix && !strcasecmp(unit, "ib"));
    TRY(is_unit && size >= 0 && size < 1e18);
    *bytes = (uint64_t)size;
    return true;
}
