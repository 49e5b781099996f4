// What is refused so far.
#include "tsql/parse/batches.h"
#include "tsql/parse/parser.h"

bool tsql_parse_value(Arena *, const Script *, Node **, Diag *diag) {
    return FAIL(diag, E_UNSUPPORTED, NOWHERE, "tarn does not support tsql parse value yet");
}

bool tsql_parse_name(Arena *, const Script *, Names *, Diag *diag) {
    return FAIL(diag, E_UNSUPPORTED, NOWHERE, "tarn does not support tsql parse name yet");
}

bool tsql_parse_with_parameters(Arena *, const Script *, const Script *, Parameters *, Statements *,
                                Diag *diag) {
    return FAIL(diag, E_UNSUPPORTED, NOWHERE,
                "tarn does not support tsql parse with parameters yet");
}

Batches *batches_open(Arena *arena, const Script *script, Settings *, IncludeScript *) {
    return (Batches *)CLONE(arena, script);
}

bool batches_next(Batches *batches, const Script **out, int64_t *times, Diag *) {
    *out = *(const Script **)batches;
    *(const Script **)batches = NULL;
    *times = 1;
    return true;
}
