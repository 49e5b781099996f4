// What a job knows of itself: @@JobInfo, and the files that DEPLOY RESOURCE gave it.
#include <stdlib.h>

#include "base/pack.h"
#include "base/utf8.h"
#include "bind/extract/extract.h"
#include "bind/usql/code.h"
#include "store/path.h"

enum { MOST_RESOURCE_MB = 16 };

// That of the job's own script, also inside a stored function.
static Str script_name(const Binder *b) { return b->job->script ? b->job->script->name : STR(""); }

static bool job_property(Binder *b, Str name, Value *out) {
    if (str_is(name, "Id")) {
        if (!b->job->id.len) b->job->id = random_uuid(b->arena);
        *out = value_text(NULLABLE(GUID), b->job->id);
    } else if (str_is(name, "Name")) {
        *out = value_text(NULLABLE(STRING), path_name(script_name(b)));
    } else if (str_is(name, "Account.Name")) {
        *out = value_text(NULLABLE(STRING), STR("localhost"));
    } else if (str_is(name, "Submit.Alias")) {
        *out = value_text(NULLABLE(STRING),
                          str_format(b->arena, "%s@localhost", getenv("USER") ?: "tarn"));
    } else if (str_is(name, "Submit.Date")) {
        *out = value_integer(NULLABLE(TIMESTAMP), b->environment->now_us);
    } else {
        *out = value_null(NULLABLE(INT32));
        return str_is(name, "Priority") || str_is(name, "Allocation");
    }
    return true;
}

bool bind_job_info(Binder *b, Name name, const Expr **out) {
    Value value;
    if (!job_property(b, str_slice(name.text, strlen(JOB_INFO "."), name.text.len), &value)) {
        diag_set(b->diag, E_UNKNOWN_VARIABLE, name.pos, "there is no %.*s", STR_ARG(name.text));
        diag_hint(b->diag,
                  "It has Id, Name, Priority, Allocation, Account.Name, Submit.Alias and "
                  "Submit.Date.");
        return false;
    }
    *out = expr_constant(b->arena, value, name.pos);
    return true;
}

bool bind_deploy(Binder *b, const Statement *s) {
    EACH (node, s->values) {
        PathTemplate written;
        TRY(bind_path_template(b, *node, &written));
        if (written.holes.count)
            return FAIL(b->diag, E_BAD_PATH, (*node)->pos, "a resource cannot be a file set");
        APPEND(b->arena, &b->job->resources, written.fixed.items[0]);
    }
    return true;
}

static bool read_resource(Binder *b, Str written, Str *out) {
    Store *store = b->environment->store;
    Str path;
    Entry entry;
    TRY(store_resolve(store, written, PATH_INPUT, b->arena, &path, b->diag) &&
        store_stat(store, path, &entry, b->diag));
    if (entry.kind == ENTRY_FILE && entry.size > (uint64_t)MOST_RESOURCE_MB << 20) {
        return FAIL(b->diag, E_LIMIT, NOWHERE, "cannot read a resource of more than %d MB",
                    MOST_RESOURCE_MB);
    }
    TRY(store_read(store, path, b->arena, out, b->diag));
    if (str_starts_with(*out, STR("\xEF\xBB\xBF"))) *out = str_slice(*out, 3, out->len);
    return utf8_prefix(*out, b->environment->runtime->cpu) == out->len ||
           fail_unsupported(b->diag, NOWHERE, "resources that are not UTF-8");
}

static bool split_lines(Binder *b, Str text, Value *out) {
    Type type = array_type(NULLABLE(STRING));
    Packer lines = packer_new(b->arena, type);
    while (text.len) {
        size_t end = 0;
        while (end < text.len && text.ptr[end] != '\r' && text.ptr[end] != '\n') end++;
        packer_add(&lines, str_slice(text, 0, end));
        end += str_starts_with(str_slice(text, end, text.len), STR("\r\n"));
        text = str_slice(text, MIN(end + 1, text.len), text.len);
    }
    *out = value_text(type, STR(""));
    return packer_finish(&lines, &out->text, b->diag);
}

static bool find_resource(Binder *b, const Node *argument, Str *out) {
    const Expr *e;
    TRY(b->language->value(&b->typer, argument, &e) &&
        b->language->assign(&b->typer, e, NULLABLE(STRING), argument->pos, &e));
    if (e->kind != EXPR_CONSTANT || e->value.null)
        return fail_unsupported(b->diag, argument->pos, "a resource whose name is not a constant");
    EACH (path, b->job->resources) {
        *out = *path;
        if (str_equal_fold(path_name(*path), e->value.text)) return true;
    }
    diag_set(b->diag, E_BAD_PATH, argument->pos, "no resource named %s",
             diag_show(e->value.text).text);
    diag_hint(b->diag, "Give its path to DEPLOY RESOURCE first, and here only the file's name.");
    return false;
}

bool bind_resource_read(Binder *b, const Node *call, const Expr **out) {
    Str method = call->operands.items[0]->name.text, path, text;
    *out = NULL;
    if (!words_contain("ReadAllText ReadAllLines ReadLines", method, false) ||
        call->operands.count != 2)
        return true;
    TRY(find_resource(b, call->operands.items[1], &path));
    TRY(diag_at(b->diag, call->pos, read_resource(b, path, &text)));
    Value value = value_text(NULLABLE(STRING), text);
    if (!str_is(method, "ReadAllText")) TRY(split_lines(b, text, &value));
    *out = expr_constant(b->arena, value, call->pos);
    return true;
}
