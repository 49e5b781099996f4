// The class Path, as on Windows, where a name starts after either slash or a drive's colon.
#include "usql/members/member.h"

typedef enum { WHOLE_NAME, STEM, EXTENSION } NamePart;

static bool is_separator(char c) { return c == '/' || c == '\\' || c == ':'; }

static Str part_of(Str path, NamePart part) {
    size_t start = path.len;
    while (start && !is_separator(path.ptr[start - 1])) start--;
    Str name = str_slice(path, start, path.len);
    const char *dot = memrchr(name.ptr, '.', name.len);
    size_t stem = dot ? (size_t)(dot - name.ptr) : name.len;
    switch (part) {
    case WHOLE_NAME: return name;
    case STEM: return str_slice(name, 0, stem);
    default: return stem + 1 < name.len ? str_slice(name, stem, name.len) : STR("");
    }
}

static bool name_part(Call *call) {
    EACH_ROW (row, call)
        call_set_text(call, row, part_of(call_text(call, 0, row), call->function->variant));
    return true;
}

static bool is_slash(char c) { return c == '/' || c == '\\'; }
static bool has_drive(Str path) { return path.len > 1 && path.ptr[1] == ':'; }
static bool is_rooted(Str path) { return has_drive(path) || (path.len && is_slash(path.ptr[0])); }

// Every slash becomes a backslash, and repeats go, but for the two that start a share's name.
static Str normalized(Builder *out, Str path) {
    out->len = 0;
    for (size_t i = 0; i < path.len; i++) {
        bool slash = is_slash(path.ptr[i]);
        if (!slash || i < 2 - (size_t)!is_slash(path.ptr[0]) || !is_slash(path.ptr[i - 1]))
            builder_char(out, slash ? '\\' : path.ptr[i]);
    }
    return builder_str(out);
}

// A drive with its backslash, a backslash, or a server and its share.
static size_t root_size(Str path) {
    if (has_drive(path)) return 2 + (path.len > 2 && is_slash(path.ptr[2]));
    if (!str_starts_with(path, STR("\\\\"))) return is_rooted(path);
    size_t size = 2;
    for (int slashes = 0; size < path.len && (slashes += is_slash(path.ptr[size])) < 2;) size++;
    return size;
}

// GetDirectoryName, or with the variant 1 GetPathRoot.
static bool folder_part(Call *call) {
    Builder text = {.arena = call->arena};
    EACH_ROW (row, call) {
        Str path = normalized(&text, call_text(call, 0, row));
        if (!path.len)
            return THROW(call, E_BAD_ARGUMENT, "%s got an empty path", call->function->name);
        size_t root = root_size(path), end = call->function->variant ? root : path.len;
        while (end > root && !is_slash(path.ptr[--end])) continue;
        call_set_text(call, row, str_slice(path, 0, end));
        if (root == path.len && !call->function->variant) vector_set_null(&call->result, row);
    }
    return true;
}

static bool combine(Call *call) {
    Builder text = {.arena = call->arena};
    EACH_ROW (row, call) {
        for (size_t i = 0; i < call->arg_count; i++) {
            Str part = call_text(call, i, row);
            if (is_rooted(part)) text.len = 0;
            if (part.len && text.len && !is_separator(text.ptr[text.len - 1]))
                builder_char(&text, '\\');
            builder_add(&text, part);
        }
        call_take_text(call, row, &text);
    }
    return true;
}

// A null extension takes the dot with it.
static bool change_extension(Call *call) {
    Builder text = {.arena = call->arena};
    EACH_ROW (row, call) {
        Str path = call_text_or_empty(call, 0, row), stem = part_of(path, STEM);
        Str extension = call_text_or_empty(call, 1, row);
        builder_add(&text, str_slice(path, 0, (size_t)(stem.ptr - path.ptr) + stem.len));
        if (path.len && !vector_is_null(&call->args[1], row)) {
            if (!str_starts_with(extension, STR("."))) builder_char(&text, '.');
            builder_add(&text, extension);
        }
        call_take_text(call, row, &text);
        if (vector_is_null(&call->args[0], row)) vector_set_null(&call->result, row);
    }
    return true;
}

// HasExtension, or with the variant 1 IsPathRooted.
static bool test_path(Call *call) {
    EACH_ROW (row, call) {
        Str path = call_text_or_empty(call, 0, row);
        RESULT(call, bool)
        [row] = call->function->variant ? is_rooted(path) : part_of(path, EXTENSION).len > 0;
    }
    return true;
}

#define LENIENT .sees_null = true, .safe = true
#define COMBINE(...) \
    STATIC(CS_STRING, "Combine", (CS_STRING, __VA_ARGS__), .kernel = combine, .required = NO_NULLS)
#define NAME_PART(name, part) \
    STATIC(CS_STRING, name, (CS_STRING), .kernel = name_part, .variant = (part), .safe = true)

const Member path_members[] = {
    NAME_PART("GetFileName", WHOLE_NAME),
    NAME_PART("GetFileNameWithoutExtension", STEM),
    NAME_PART("GetExtension", EXTENSION),
    STATIC(CS_STRING, "GetDirectoryName", (CS_STRING), .kernel = folder_part),
    STATIC(CS_STRING, "GetPathRoot", (CS_STRING), .kernel = folder_part, .variant = 1),
    COMBINE(CS_STRING),
    COMBINE(CS_STRING, CS_STRING),
    COMBINE(CS_STRING, CS_STRING, CS_STRING),
    COMBINE(CS_STRING, CS_STRING, CS_STRING, CS_STRING),
    COMBINE(CS_STRING, CS_STRING, CS_STRING, CS_STRING, CS_STRING),
    STATIC(CS_STRING, "ChangeExtension", (CS_STRING, CS_STRING), .kernel = change_extension,
           LENIENT),
    STATIC(CS_BOOL, "HasExtension", (CS_STRING), .kernel = test_path, LENIENT),
    STATIC(CS_BOOL, "IsPathRooted", (CS_STRING), .kernel = test_path, .variant = 1, LENIENT),
    CONSTANT(CS_CHAR, "DirectorySeparatorChar", '\\'),
    CONSTANT(CS_CHAR, "AltDirectorySeparatorChar", '/'),
    {0},
};
