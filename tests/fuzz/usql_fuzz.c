// U-SQL's parser.
#include "fuzz.h"
#include "usql/usql.h"

void fuzz(Arena *arena, Str input) {
    Script script = fuzz_script(arena, input);
    Diag diag;
    if (!usql_language.parse(arena, &script, &(Statements){0}, &diag)) pos_locate(diag.pos);
}
