// What a login may do. A read-only one is held back twice: by the statement's kind before it is
// bound, as some act while they are, and by what it would write afterwards.
#include "bind/system/internal.h"
#include "catalog/footprint.h"

static bool refuse_change(Pos pos, Diag *diag) {
    diag_set(diag, E_NOT_ALLOWED, pos, "permission denied: this login is read-only");
    diag_hint(diag, "It can change only #temp tables.");
    return false;
}

static bool names_temp_table(Names name) {
    return name.count && str_starts_with(name.items[name.count - 1].text, STR("#"));
}

static bool may_only_read(const Statement *s) {
    switch (s->kind) {
    case STATEMENT_SELECT:
    case STATEMENT_USE_DATABASE:
    case STATEMENT_DBCC:
    case STATEMENT_IGNORED:
    // Only binding tells what these change.
    case STATEMENT_UPDATE:
    case STATEMENT_DELETE:
    case STATEMENT_MERGE: return true;
    case STATEMENT_EXPLAIN: return may_only_read(s->body.items);
    case STATEMENT_CREATE_EXTERNAL:
    case STATEMENT_CREATE_MODULE:
    case STATEMENT_LOAD:
    case STATEMENT_PUBLISH: return false;
    default: return names_temp_table(s->name);
    }
}

// Accepting these would leave open what the client believes to be closed.
static bool check_served_logins(const Login *login, Names restricted, Diag *diag) {
    EACH (name, restricted) {
        EACH (served, login->served_logins) {
            if (!str_equal_fold(*served, name->text)) continue;
            diag_set(diag, E_UNSUPPORTED, name->pos,
                     "tarn does not support changing the server's login '%.*s' by a statement",
                     STR_ARG(*served));
            diag_hint(diag, "Its password and rights are set when tarn serve starts.");
            return false;
        }
    }
    return true;
}

bool check_statement_access(const Session *session, const Statement *s, Diag *diag) {
    if (s->kind == STATEMENT_IGNORED)
        TRY(check_served_logins(&session->self->login, s->target, diag));
    return !session->self->login.read_only || may_only_read(s) || refuse_change(s->pos, diag);
}

bool login_may(const Login *login, Str permission) {
    const char *space = memchr(permission.ptr, ' ', permission.len);
    if (space) permission.len = (size_t)(space - permission.ptr);
    return !login->read_only ||
           words_contain("SELECT EXECUTE CONNECT VIEW SHOWPLAN ANY", permission, true);
}

static bool stays_temporary(const Write *write) {
    const Table *table = write->kind == WRITE_TABLE     ? write->table.table
                         : write->kind == WRITE_CHANGES ? write->change.target.table
                                                        : NULL;
    return write->kind == WRITE_RESULT || (table && str_is(table->name.database, TEMP_DATABASE));
}

bool check_job_access(Binder *b) {
    const Session *session = b->environment->session;
    if (!session || !session->self->login.read_only) return true;
    EACH (write, b->job->writes) TRY(stays_temporary(write) || refuse_change(write->pos, b->diag));
    return !statement_changes_lake(b->transaction) || refuse_change(NOWHERE, b->diag);
}

bool check_source_access(Binder *b, Str location, Pos pos) {
    const Login *login = &b->environment->session->self->login;
    EACH (allowed, login->allowed_sources) {
        if (str_equal(*allowed, location)) return true;
    }
    if (!login->confined) return true;
    diag_set(b->diag, E_NOT_ALLOWED, pos, "permission denied: this server may not connect to %.*s",
             STR_ARG(location));
    diag_hint(b->diag, "Its operator can allow that location when starting tarn serve.");
    return false;
}
