// U-SQL's paths with holes in them: {*}, {column} and {column:yyyy}.
#pragma once

#include "base/diag.h"
#include "base/type.h"
#include "convert/calendar.h"

typedef struct {
    const char *spelling;
    size_t offset;  // In Civil.
    int least_digits, most_digits;
    int least, most;
} DatePart;

static inline int *date_part_in(Civil *civil, const DatePart *part) {
    return (int *)((char *)civil + part->offset);
}

typedef struct {
    Str column;            // Empty for {*}.
    const DatePart *part;  // May be null.
} Hole;
typedef LIST(Hole) Holes;

// Texts as the script spells them, with a hole between each two.
typedef struct {
    Strs fixed;
    Holes holes;
} PathTemplate;

MUST_USE bool template_parse(Arena *arena, Str written, PathTemplate *out, Diag *diag);
// The path with `filler` in each hole.
Str template_fill(Arena *arena, const PathTemplate *path, Str filler);
// Fails unless the hole suits a column of this type.
MUST_USE bool template_check_column(Hole hole, Type type, Diag *diag);
