#include "base/amounts.h"

const char *count_text(Arena *arena, uint64_t count) {
    if (count < 1000) return str_format(arena, "%d", (int)count).ptr;
    return str_format(arena, "%s,%03d", count_text(arena, count / 1000), (int)(count % 1000)).ptr;
}

const char *amount_text(Arena *arena, uint64_t count, const char *noun) {
    return str_format(arena, "%s %s%s", count_text(arena, count), noun, count == 1 ? "" : "s").ptr;
}

const char *bytes_text(Arena *arena, uint64_t bytes) {
    if (bytes < 1000) return amount_text(arena, bytes, "byte");
    const char *unit = "kMGTPE";
    double size = (double)bytes / 1000;
    for (; size >= 1000; unit++) size /= 1000;
    return str_format(arena, "%.1f %cB", size, *unit).ptr;
}
