// Tells by which calls a failure's place was reached, whether it was compiling or running.
#include "bind/modules/modules.h"

enum { INNERMOST_SHOWN = 2 };

const Inlined *inlined_at(const Job *job, Pos pos) {
    EACH (use, job->inlined) {
        if (use->body == pos.script) return use;
    }
    return NULL;
}

bool job_trace(const Job *job, bool ok, Diag *diag) {
    if (ok || *diag->trail) return ok;
    int depth = 0;
    for (const Inlined *use = inlined_at(job, diag->pos), *next; use; use = next, depth++) {
        next = inlined_at(job, use->call);
        if (next && depth >= INNERMOST_SHOWN) continue;
        if (depth > INNERMOST_SHOWN) diag_trail(diag, "through %d more\n", depth - INNERMOST_SHOWN);
        Location at = pos_locate(use->call);
        bool is_called = use->object == OBJECT_FUNCTION || use->object == OBJECT_PROCEDURE;
        diag_trail(diag, "in %s %.*s, %s at %.*s:%d\n", object_word(use->object),
                   STR_ARG(use->name), is_called ? "called" : "used", STR_ARG(at.file), at.line);
    }
    return false;
}
