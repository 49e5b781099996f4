// Parses a script for checking: all of its batches, whether or not some fail.
#include "convert/parse.h"
#include "exec/check/check.h"
#include "tsql/parse/parser.h"
#include "usql/parse/parser.h"

// A $(name) with no value passes as a name, but may stand for anything. Gives one that could
// explain an error at `pos`, as it is there, is just before it or starts its line; or nothing.
static Str unset_variable_near(Pos pos) {
    Str text = pos.script->text;
    const char *line = trim_blanks(pos_locate(pos).text).ptr;
    size_t before = pos.offset;
    while (before && is_blank_byte(text.ptr[before - 1])) before--;
    const char *dollar = memrchr(text.ptr, '$', before);
    size_t start = dollar ? (size_t)(dollar - text.ptr) : 0;
    size_t places[] = {pos.offset, (size_t)(line - text.ptr), start};
    for (size_t i = 0; i < COUNT_OF(places); i++) {
        size_t size = scripting_variable_size(text, places[i]);
        bool is_near = i < 2 || start + size >= before;
        if (size && is_near) return str_slice(text, places[i], places[i] + size);
    }
    return (Str){0};
}

static void add_failure(Arena *arena, const Diag *diag, Str unset, ParsedBatches *out) {
    APPEND(arena, out, (ParsedBatch){.failure = CLONE(arena, *diag), .unset = unset});
}

ParsedBatches parse_batches(Arena *arena, const ConnectionOptions *options, const Script *script,
                            Dialect dialect) {
    ParsedBatches parsed = {0};
    Statements statements;
    Diag diag;
    if (dialect == DIALECT_USQL) {
        bool ok = usql_parse(arena, script, &statements, &diag);
        if (ok) APPEND(arena, &parsed, (ParsedBatch){.statements = statements});
        if (!ok) add_failure(arena, &diag, STR(""), &parsed);
        return parsed;
    }
    Settings *settings = NEW(arena, Settings);
    EACH (setting, options->settings) APPEND(arena, settings, *setting);
    Batches *batches = batches_open(arena, script, settings, options->include);
    batches_tolerate(batches);
    for (const Script *batch; batches_next(batches, &batch, &(int64_t){0}, &diag);) {
        if (!batch) return parsed;
        if (tsql_parse(arena, batch, &statements, &diag)) {
            APPEND(arena, &parsed, (ParsedBatch){.statements = statements});
        } else {
            add_failure(arena, &diag, unset_variable_near(diag.pos), &parsed);
        }
    }
    add_failure(arena, &diag, STR(""), &parsed);
    return parsed;
}
