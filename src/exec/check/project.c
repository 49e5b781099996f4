// Checks each script in turn, and lends it the objects that the others create.
#include <ctype.h>

#include "exec/check/review.h"

static Str folded(Arena *arena, Str name) {
    char *copy = arena_copy(arena, name.ptr, name.len);
    for (size_t i = 0; i < name.len; i++) copy[i] = (char)tolower((uint8_t)copy[i]);
    return (Str){copy, name.len};
}

static Str last_part(const Statement *s) {
    return s->name.count ? s->name.items[s->name.count - 1].text : STR("");
}

Str created_name(const Statement *s) {
    switch (s->kind) {
    case STATEMENT_RENAME: return s->alias.text;
    case STATEMENT_CREATE_DATABASE:
    case STATEMENT_CREATE_SCHEMA:
    case STATEMENT_CREATE_TABLE:
    case STATEMENT_CREATE_MODULE:
    case STATEMENT_CREATE_EXTERNAL:
    case STATEMENT_DEFINE:
    case STATEMENT_TRANSFER:
    case STATEMENT_LOAD: return last_part(s);
    default: return STR("");
    }
}

static Str altered_name(const Statement *s) {
    switch (s->kind) {
    case STATEMENT_CREATE_INDEX:
    case STATEMENT_ADD_INDEXES:
    case STATEMENT_ADD_COLUMNS:
    case STATEMENT_ADD_DEFAULT:
    case STATEMENT_ADD_PARTITIONS:
    case STATEMENT_SPLIT_RANGE: return last_part(s);
    default: return STR("");
    }
}

ParsedBatches walk_batches(const Walk *w, Arena *arena) {
    const CheckedScript *checked = w->member->checked;
    if (w->wanted.len) return w->member->batches;
    return parse_batches(arena, &w->review->connection->options, &checked->script,
                         checked->dialect);
}

bool walk_wants(const Walk *w, const Statement *s) {
    return str_equal_fold(created_name(s), w->wanted) || str_equal_fold(altered_name(s), w->wanted);
}

static void index_statements(Arena *arena, ProjectMember *member, Statements statements) {
    EACH (s, statements) {
        Str created = created_name(s), altered = altered_name(s);
        if (created.len) json_put(member->creates, folded(arena, created), json_true());
        if (altered.len) json_put(member->alters, folded(arena, altered), json_true());
        member->creates_from_query |= s->kind == STATEMENT_CREATE_TABLE && s->query;
        index_statements(arena, member, s->body);
        index_statements(arena, member, s->handler);
        EACH (branch, s->branches) index_statements(arena, member, branch->body);
    }
}

// A procedure may use what its own script creates later on.
static bool may_lend(const Walk *w, const ProjectMember *member) {
    return member != w->review->subject || w->in_body || w->wanted.len;
}

const ProjectMember *find_creator(const Walk *w, Str name) {
    Str key = folded(w->review->arena, name);
    EACH (member, w->review->members) {
        if (may_lend(w, member) && json_find(member->creates, key)) return member;
    }
    return NULL;
}

static size_t shared_folders(const ProjectMember *a, const ProjectMember *b) {
    Str first = a->checked->script.name, second = b->checked->script.name;
    size_t count = 0;
    for (size_t i = 0; i < MIN(first.len, second.len) && first.ptr[i] == second.ptr[i]; i++) {
        count += first.ptr[i] == '/';
    }
    return count;
}

static void review_member(Review *r, ProjectMember *member, Str wanted) {
    enum { MOST_LENDERS = 50 };
    if (r->lenders == MOST_LENDERS) return;
    r->lenders++;
    (member->checked->dialect == DIALECT_TSQL ? review_tsql : review_usql)(r, member, wanted);
    r->has_guesses |= wanted.len && member->has_guesses;
    r->lenders--;
}

bool was_provided(const Review *r, Str name) {
    return json_find(r->provided, folded(r->arena, name));
}

// Where several scripts create one object, that in the nearest folder wins.
bool provide(Walk *w, Str name) {
    Review *r = w->review;
    TRY(!was_provided(r, name));
    Str key = folded(r->arena, name);
    json_put(r->provided, key, json_true());
    for (size_t depth = shared_folders(r->subject, r->subject) + 1; depth-- > 0;) {
        EACH (member, r->members) {
            if (!may_lend(w, member) || !json_find(member->creates, key)) continue;
            if (shared_folders(member, r->subject) == depth) review_member(r, member, key);
        }
    }
    EACH (member, r->members) {
        if (member == r->subject || json_find(member->creates, key)) continue;
        if (json_find(member->alters, key)) review_member(r, member, key);
    }
    return true;
}

void work_open(Connection *c, Dialect dialect, Work *out) {
    bool ok = work_begin(c, dialect, NOWHERE, false, out, NULL);
    assert(ok);
    out->environment.transaction = c->transaction;
}

bool work_close(Work *work, bool keep, Diag *diag) {
    keep = transaction_end_statement(work->environment.transaction, keep, diag);
    arena_close(work->arena);
    return keep;
}

static void report_syntax(Arena *arena, ProjectMember *member) {
    EACH (batch, member->batches) {
        if (!batch->failure) continue;
        Diag diag = *batch->failure;
        if (batch->unset.len) {
            diag_set(&diag, E_SCRIPTING, diag.pos, "what needs a value for '%.*s'",
                     STR_ARG(batch->unset));
        }
        finding_add(arena, member->checked, batch->unset.len ? FINDING_UNCHECKED : FINDING_ERROR,
                    &diag);
    }
}

static void end_transaction(void *connection) { ((Connection *)connection)->transaction = NULL; }

static bool review_subject(Review *r, Runtime *runtime, const ConnectionOptions *options,
                           Diag *diag) {
    TRY(connection_open(r->arena, runtime, options, &r->connection, diag));
    Connection *c = r->connection;
    arena_defer(r->arena, end_transaction, c);
    TRY(connection_begin(c, r->arena, DIALECT_TSQL, &c->transaction, diag));
    r->provided = json_owned(r->arena, json_object());
    report_syntax(r->report_arena, r->subject);
    review_member(r, r->subject, STR(""));
    if (!r->skipped) return true;
    diag_set(diag, E_INVALID, r->first_skipped,
             "statements that need what an earlier one fails to make");
    finding_add(r->report_arena, r->subject->checked, FINDING_UNCHECKED, diag);
    return true;
}

bool check_project(Arena *arena, Runtime *runtime, const ConnectionOptions *options,
                   CheckedScripts scripts, Diag *diag) {
    Review project = {.report_arena = arena};
    EACH (checked, scripts) {
        ProjectMember *member = PUSH(arena, &project.members);
        *member = (ProjectMember){
            .checked = checked,
            .batches = parse_batches(arena, options, &checked->script, checked->dialect),
            .creates = json_owned(arena, json_object()),
            .alters = json_owned(arena, json_object())};
        EACH (batch, member->batches) index_statements(arena, member, batch->statements);
    }
    runtime->only_checks = true;
    EACH (member, project.members) {
        Review r = project;
        r.arena = arena_open(arena);
        r.subject = member;
        bool ok = review_subject(&r, runtime, options, diag);
        arena_close(r.arena);
        TRY(ok);
    }
    return true;
}
