// Decides what a statement's failure means: a thing in the way, a result of an earlier one, or
// only of how the lake is today.
#include "exec/check/review.h"

enum { MOST_ATTEMPTS = 100 };

// Runtime.warn has no context.
static struct {
    Walk *walk;
    const Statement *statement;
} warned;

static bool contains(Strs names, Str name) {
    EACH (each, names) {
        if (str_equal_fold(*each, name)) return true;
    }
    return false;
}

// What earlier runs, or the rows, decide.
static bool depends_on_state(const Diag *diag) {
    static const ErrorCode codes[] = {
        E_DATABASE_TAKEN,    E_DATABASE_IN_USE,       E_SCHEMA_NOT_EMPTY, E_INDEX_TAKEN,
        E_CLUSTERED_TWICE,   E_BOUNDARY_TAKEN,        E_NO_SUCH_BOUNDARY, E_NO_SUCH_PARTITION,
        E_SWITCH_FULL_TABLE, E_SWITCH_FULL_PARTITION, E_EXTERNAL_IN_USE,  E_CREDENTIAL_IN_USE,
        E_NO_SUCH_CONSTRAINT};
    for (size_t i = 0; i < COUNT_OF(codes); i++) {
        if (codes[i] == diag->code) return true;
    }
    return diag->code == E_NAME_TAKEN &&
           (strstr(diag->message, "exists already") || strstr(diag->message, " partition ("));
}

// The last part of the first name in quotes.
static Str quoted_name(Arena *arena, const Diag *diag) {
    const char *start = strchr(diag->message, '\''), *end = start ? strchr(++start, '\'') : NULL;
    if (!end) return STR("");
    bool is_dotted = diag->code == E_UNKNOWN_USER_FUNCTION;
    const char *dot = is_dotted ? memrchr(start, '.', (size_t)(end - start)) : NULL;
    if (dot) start = dot + 1;
    return str_copy(arena, (Str){start, (size_t)(end - start)});
}

static bool may_be_false(const Walk *w, FindingKind kind) {
    const Diag *diag = &w->diag;
    bool is_about_names = diag->code == E_UNKNOWN_COLUMN || is_missing_object(diag->code);
    if (w->in_dead_branch) return kind != FINDING_UNSUPPORTED;
    if (w->explores && !(kind == FINDING_UNSUPPORTED || (w->in_body && is_about_names)))
        return true;
    if (!w->review->has_guesses || kind < FINDING_UNSUPPORTED) return false;
    // A column of unknown type passes for a string.
    if (strcasestr(diag->message, "string") || strstr(diag->message, "char")) return true;
    return kind == FINDING_ERROR && !is_about_names && diag->code != E_UNKNOWN_VARIABLE &&
           diag->code != E_UNKNOWN_FUNCTION;
}

void report(Walk *w, const Statement *s, FindingKind kind) {
    if (w->wanted.len || w->review->starts_again || may_be_false(w, kind)) return;
    Diag shown = w->diag;
    if (shown.pos.script != s->pos.script) {
        Location at = pos_locate(shown.pos);
        if (shown.pos.script)
            diag_hint(&shown, "That is in %.*s, line %d.", STR_ARG(at.file), at.line);
        shown.pos = s->pos;
    }
    Str unset = quoted_name(w->review->arena, &shown);
    if (kind == FINDING_ERROR && memmem(unset.ptr, unset.len, "$(", 2)) {
        diag_set(&shown, E_SCRIPTING, shown.pos, "what needs a value for '%.*s'", STR_ARG(unset));
        kind = FINDING_UNCHECKED;
    }
    if (w->in_dead_branch) {
        diag_set(&shown, shown.code, shown.pos, "in a branch that is not taken here: %s",
                 w->diag.message);
        kind = FINDING_NOTE;
    }
    finding_add(w->review->report_arena, w->review->subject->checked, kind, &shown);
}

void report_refusal(Walk *w, const Statement *s, Name refusal) {
    fail_unsupported(&w->diag, refusal.pos, str_to_c(w->review->arena, refusal.text));
    report(w, s, FINDING_UNSUPPORTED);
}

void report_unchecked(Walk *w, const Statement *s, const char *message) {
    diag_set(&w->diag, E_INVALID, s->pos, "%s", message);
    report(w, s, FINDING_UNCHECKED);
}

static void report_warning(const char *message) {
    Walk walk = *warned.walk;
    bool is_raised = warned.statement->kind == STATEMENT_RAISE;
    const char *text = is_raised ? strstr(message, ": ") : NULL;  // After its place.
    diag_set(&walk.diag, E_NOT_FOUND, warned.statement->pos, "%s", text ? text + 2 : message);
    report(&walk, warned.statement, is_raised ? FINDING_NOTE : FINDING_INPUT);
}

static bool bind_listening(Walk *w, const Statement *s) {
    Runtime *runtime = w->review->connection->runtime;
    void (*warn)(const char *) = runtime->warn;
    warned.walk = w;
    warned.statement = s;
    runtime->warn = report_warning;
    bool ok = w->bind(w, s);
    runtime->warn = warn;
    return ok;
}

void note_lost(Walk *w, const Statement *s) {
    Arena *arena = w->review->arena;
    if (s->kind == STATEMENT_ASSIGN || s->kind == STATEMENT_DECLARE) {
        APPEND(arena, &w->lost, s->name.items[0].text);
    } else if (s->kind == STATEMENT_ASSIGN_MANY) {
        EACH (name, s->column_names) APPEND(arena, &w->lost, name->text);
    } else if (s->kind == STATEMENT_IMPORT) {
        APPEND(arena, &w->lost, STR(".@"));
    } else if (created_name(s).len) {
        APPEND(arena, &w->lost, created_name(s));
    }
}

static bool lacks_lost(const Walk *w, Str name) {
    return contains(w->lost, name) ||
           (memmem(name.ptr, name.len, ".@", 2) && contains(w->lost, STR(".@")));
}

static void note_skipped(Walk *w, const Statement *s) {
    if (w->wanted.len || w->explores) return;
    if (!w->review->skipped++) w->review->first_skipped = s->pos;
}

static bool is_drop(const Statement *s) {
    return s->kind == STATEMENT_DROP_TABLE || s->kind == STATEMENT_DROP_OBJECT ||
           s->kind == STATEMENT_DROP_SCHEMA || s->kind == STATEMENT_DROP_DATABASE ||
           s->kind == STATEMENT_DROP_INDEX;
}

// One missing database or schema would otherwise hide all that is in it.
static bool make_namespace(Walk *w, const Statement *s, Str name) {
    Arena *arena = w->review->arena;
    Statement create = {.kind = STATEMENT_CREATE_DATABASE, .pos = s->pos};
    const char *place = strstr(w->diag.message, "' in ");
    if (str_starts_with(str_from(w->diag.message), STR("no schema named")) && place) {
        create.kind = STATEMENT_CREATE_SCHEMA;
        APPEND(arena, &create.name,
               (Name){str_copy(arena, str_from(place + strlen("' in "))), s->pos});
    } else {
        TRY(str_starts_with(str_from(w->diag.message), STR("no database named")));
    }
    APPEND(arena, &create.name, (Name){name, s->pos});
    return w->bind(w, &create);
}

// Each of these says whether to try the statement again.

static bool judge_missing(Walk *w, const Statement *s, Str name) {
    const ProjectMember *creator = find_creator(w, name);
    if (lacks_lost(w, name) && !w->in_body) {
        note_skipped(w, s);
        return false;
    }
    if (creator && !was_provided(w->review, name)) return w->provide(w, name);
    if (w->conditions && (is_drop(s) || s->kind == STATEMENT_RENAME)) return false;
    Diag missing = w->diag;
    if (creator == w->review->subject) {
        note_skipped(w, s);
        return false;
    }
    if (creator) {
        diag_set(&w->diag, E_INVALID, missing.pos,
                 "what uses '%.*s', as '%.*s' cannot make it here", STR_ARG(name),
                 STR_ARG(creator->checked->script.name));
    }
    report(w, s, creator ? FINDING_UNCHECKED : FINDING_ERROR);
    w->diag = missing;
    return make_namespace(w, s, name);
}

static Str written_name(Arena *arena, const Statement *s) {
    Builder name = {.arena = arena};
    EACH (part, s->name) builder_format(&name, "%.*s.", STR_ARG(part->text));
    return builder_str(&name);
}

// What a script creates replaces what the lake or another script has under that name.
static bool judge_state(Walk *w, Statement *s) {
    Str name = created_name(s);
    if (name.len && !w->conditions && contains(w->created, written_name(w->review->arena, s))) {
        report(w, s, FINDING_ERROR);
        return false;
    }
    if (!w->conditions && name.len && !was_provided(w->review, name)) report(w, s, FINDING_NOTE);
    TRY(!w->wanted.len && w->diag.code == E_NAME_TAKEN);
    if (s->kind == STATEMENT_CREATE_MODULE && s->mode == CREATE_NEW) {
        s->mode = CREATE_OR_ALTER;
        return true;
    }
    return s->kind == STATEMENT_CREATE_TABLE &&
           w->bind(w, &(Statement){.kind = STATEMENT_DROP_TABLE, .pos = s->pos, .name = s->name});
}

static bool mend(Walk *w, Statement *s, Pos pos) {
    bool guessed = false;
    Arena *arena = w->wanted.len ? w->review->report_arena : w->review->arena;
    TRY(s->query && mend_query(arena, s->query, pos, &guessed));
    w->review->has_guesses |= guessed;
    w->member->has_guesses |= guessed && w->wanted.len;
    return true;
}

static bool judge(Walk *w, Statement *s) {
    ErrorCode code = w->diag.code;
    Pos pos = w->diag.pos;
    Str name = quoted_name(w->review->arena, &w->diag);
    if (depends_on_state(&w->diag)) return judge_state(w, s);
    if (is_missing_object(code) && name.len) return judge_missing(w, s, name) || mend(w, s, pos);
    if (code == E_UNKNOWN_VARIABLE && lacks_lost(w, name)) {
        if (mend(w, s, pos)) return true;
        note_skipped(w, s);
        return false;
    }
    bool is_raised = s->kind == STATEMENT_RAISE && w->conditions;
    report(w, s,
           code == E_UNSUPPORTED ? FINDING_UNSUPPORTED
           : code == E_NOT_FOUND ? FINDING_INPUT
           : is_raised           ? FINDING_NOTE
                                 : FINDING_ERROR);
    if (code == E_UNKNOWN_VARIABLE) APPEND(w->review->arena, &w->lost, name);
    if (mend(w, s, pos)) return true;
    if (code == E_NOT_FOUND)
        report_unchecked(w, s, "statements that take their columns from files");
    return false;
}

// Says whether the rest of the statement can be bound. Of T-SQL's only the outline was parsed.
static bool mend_refusals(Walk *w, Statement *s) {
    report_refusal(w, s, s->refusal);
    EACH (refusal, s->later_refusals) report_refusal(w, s, *refusal);
    TRY(w->member->checked->dialect == DIALECT_USQL && s->kind != STATEMENT_DEFINE);
    TRY(mend(w, s, s->refusal.pos));
    EACH (refusal, s->later_refusals) mend(w, s, refusal->pos);
    s->refusal = (Name){0};
    return true;
}

static bool try_statement(Walk *w, Statement *s) {
    if (s->refusal.text.len) TRY(mend_refusals(w, s));
    // A DROP that may never run must not take an object from the statements after it.
    if (is_drop(s) && w->conditions && w->member->checked->dialect == DIALECT_TSQL) return true;
    for (int attempt = 0; attempt < MOST_ATTEMPTS; attempt++) {
        if (bind_listening(w, s)) return true;
        TRY(judge(w, s));
    }
    return false;
}

bool review_statement(Walk *w, Statement *s) {
    Arena *arena = w->review->arena;
    bool ok = try_statement(w, s);
    if (!ok) note_lost(w, s);
    if (is_drop(s) || s->kind == STATEMENT_RENAME || s->kind == STATEMENT_EXECUTE ||
        s->kind == STATEMENT_EXECUTE_TEXT || s->kind == STATEMENT_USE_DATABASE) {
        w->created.count = 0;
    } else if (ok && created_name(s).len && !w->conditions) {
        APPEND(arena, &w->created, written_name(arena, s));
    }
    return ok;
}
