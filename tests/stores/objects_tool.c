// Calls src/objects directly, for what no script can provoke on its own.
// usage: objects-tool URL OPERATION ARGUMENT...
// A CONDITION is "-", "absent" or an ETag. Bytes come from standard input.
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>

#include "objects/objects.h"

static Runtime runtime;

static void cancel(int signal_number) { (void)signal_number, runtime.cancelled = true; }

static Str read_input(Arena *arena) {
    Builder bytes = {.arena = arena};
    while (!feof(stdin)) bytes.len += fread(builder_reserve(&bytes, 1 << 16), 1, 1 << 16, stdin);
    return builder_str(&bytes);
}

static Precondition condition_of(Str text) {
    return (Precondition){str_is(text, "absent"), text.ptr[0] == '"' ? text : STR("")};
}

static bool print(Str bytes) { return fwrite(bytes.ptr, 1, bytes.len, stdout) == bytes.len; }

static void print_blob(const Blob *b) {
    if (!b->exists) return;
    printf("%ju %jd %.*s %.*s%c", (uintmax_t)b->size, (intmax_t)b->modified_ns, STR_ARG(b->etag),
           STR_ARG(b->key), 0);
}

static bool print_variables(Container *c, Arena *arena, Diag *diag) {
    Strs plain = {0}, secret = {0};
    TRY(container_variables(c, arena, &plain, &secret, diag));
    EACH (variable, plain) printf("plain %.*s\n", STR_ARG(*variable));
    EACH (variable, secret) printf("secret %.*s\n", STR_ARG(*variable));
    return true;
}

static bool upload(Container *c, Str key, Str bytes, bool finishes, Arena *arena, Diag *diag) {
    Upload *u;
    size_t size = UPLOAD_PART_MIN_BYTES, parts = (bytes.len + size - 1) / size;
    TRY(upload_begin(c, key, arena, &u, diag));
    for (size_t i = parts; i--;)
        TRY(upload_part(u, i, str_slice(bytes, i * size, MIN(bytes.len, (i + 1) * size)), diag));
    return !finishes || upload_finish(u, parts, diag);
}

static bool operate(Container *c, const char *name, Strs arguments, Arena *arena, Diag *diag) {
    Str *a = arguments.items, bytes;
    Blob blob = {0};
    Blobs blobs = {0};
    Written written = {0};
    if (!strcmp(name, "url")) return print(container_url(c));
    if (!strcmp(name, "variables")) return print_variables(c, arena, diag);
    if (!strcmp(name, "get"))
        return object_get(c, a[0], arena, &blob, &bytes, diag) && print(bytes);
    if (!strcmp(name, "delete")) return object_delete(c, a[0], condition_of(a[1]).etag, diag);
    if (!strcmp(name, "delete-all")) return objects_delete(c, arguments, diag);
    if (!strcmp(name, "upload") || !strcmp(name, "abandon"))
        return upload(c, a[0], read_input(arena), name[0] == 'u', arena, diag);
    if (!strcmp(name, "range")) {
        return object_get_range(c, a[0], strtoull(a[1].ptr, NULL, 10), strtoull(a[2].ptr, NULL, 10),
                                arena, &blob, &bytes, diag) &&
               printf("%ju ", (uintmax_t)blob.size) && print(bytes);
    }
    if (!strcmp(name, "read")) {
        TRY(object_stat(c, a[0], arena, &blob, diag));
        Span span = {0, blob.size, arena_alloc(arena, blob.size)};
        return object_read(c, &blob, &span, 1, diag) && print((Str){span.out, span.size});
    }
    if (!strcmp(name, "any"))
        return objects_any(c, a[0], &blob.exists, diag) && printf("%d", blob.exists);
    if (!strcmp(name, "stat")) TRY(object_stat(c, a[0], arena, PUSH(arena, &blobs), diag));
    if (!strcmp(name, "list") || !strcmp(name, "walk"))
        TRY(objects_list(c, a[0], name[0] == 'w', arena, &blobs, diag));
    if (!strcmp(name, "put"))
        TRY(object_put(c, a[0], read_input(arena), condition_of(a[1]), arena, &written, diag));
    if (!strcmp(name, "copy"))
        TRY(object_copy(c, a[0], a[1], condition_of(a[2]), arena, &written, diag));
    EACH (item, blobs) print_blob(item);
    return !written.applied || print(written.etag);
}

int main(int count, char **words) {
    Arena *arena = arena_open(NULL);
    Container *c;
    Str prefix;
    Strs arguments = {NEW_ARRAY(arena, Str, count), 0, (size_t)count};
    Diag diag = {0};
    signal(SIGINT, cancel);
    for (int i = 3; i < count; i++) APPEND(arena, &arguments, str_from(words[i]));
    bool ok = container_open(arena, str_from(words[1]), &c, &prefix, &diag);
    if (ok) container_watch(c, &runtime);
    ok = ok && operate(c, words[2], arguments, arena_open(arena), &diag);
    arena_close(arena);
    if (!ok) fprintf(stderr, "%s\n%s\n", diag.message, diag.hint);
    return ok ? 0 : error_exit_status(diag.code);
}
