// The class Path, as on Windows, where a name starts after either slash or a drive's colon.
#include "usql/classes.h"
#include "usql/kernels.h"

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

#define NAME_PART(name, part) \
    STATIC(CS_STRING, name, (CS_STRING), .kernel = name_part, .variant = (part), .safe = true)

const Member path_members[] = {
    NAME_PART("GetFileName", WHOLE_NAME),
    NAME_PART("GetFileNameWithoutExtension", STEM),
    NAME_PART("GetExtension", EXTENSION),
    {0},
};
