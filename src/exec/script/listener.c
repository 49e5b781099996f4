// Tells the connection's listener what happens.
#include "exec/script/script.h"

static const Listener *listener_of(const Connection *c) {
    static const Listener deaf = {0};
    return c->options.listener ?: &deaf;
}

void tell_message(Connection *c, const Message *message) {
    if (listener_of(c)->message) listener_of(c)->message(c->options.context, message);
}

void keep_warning(void *connection, const char *text) {
    enum { MOST_KEPT_BYTES = 1 << 20 };
    Connection *c = connection;
    pthread_mutex_lock(&c->lock);
    if (c->warnings.len < MOST_KEPT_BYTES) builder_add(&c->warnings, (Str){text, strlen(text) + 1});
    pthread_mutex_unlock(&c->lock);
}

// No job is running, so no other thread adds one.
void tell_warnings(Connection *c) {
    for (size_t at = 0; at < c->warnings.len;) {
        Str text = str_from(c->warnings.ptr + at);
        tell_message(c, &(Message){.state = 1, .line = 1, .text = text});
        at += text.len + 1;
    }
    c->warnings.len = 0;
}

void tell_end(Connection *c, StatementEnd end) {
    tell_warnings(c);
    end.in_procedure = c->session.nest_level;
    if (c->session.options.switches & SWITCH_NOCOUNT) {
        if (end.in_procedure && !end.failed && end.kind != STATEMENT_SELECT) return;
        end.rows = -1;
    }
    if (listener_of(c)->end_statement && !c->description)
        listener_of(c)->end_statement(c->options.context, &end);
}

void tell_change(Connection *c, SessionChange change) {
    if (listener_of(c)->change) listener_of(c)->change(c->options.context, change);
}

void use_database(Connection *c, Str name) {
    c->place.database = keep_database_name(c, name);
    if (!c->session.nest_level) tell_change(c, CHANGED_DATABASE);
}
