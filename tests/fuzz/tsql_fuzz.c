// sqlcmd's batches, T-SQL's parser, and the hiding of secrets in a message.
#include "fuzz.h"
#include "tsql/parse/batches.h"
#include "tsql/parse/parser.h"
#include "tsql/parse/secrets.h"

static bool include(Arena *arena, const Script *from, Str name, Script *out, Diag *diag) {
    (void)arena, (void)diag;
    *out = name.len % 2 ? *from : (Script){.name = name, .text = STR("SELECT $(a)\nGO\nSELECT")};
    return true;
}

void fuzz(Arena *arena, Str input) {
    Script script = fuzz_script(arena, input);
    Batches *batches = batches_open(arena, &script, NEW(arena, Settings), include);
    const Script *batch = &script;
    Diag diag;
    bool ok = true;
    while (ok && batch) {
        ok = batches_next(batches, &batch, &(int64_t){0}, &diag) &&
             (!batch || tsql_parse(arena, batch, &(Statements){0}, &diag));
    }
    if (!ok) tsql_locate_publicly(arena, diag.pos);
}
