#include "text/read/input.h"

// Each copy doubles what is filled.
void input_add_constants(const TextInput *input, const TextFile *file, size_t column, Vector out,
                         size_t rows) {
    const Value *value = &file->constants.items[input->origins[column].index];
    out.type = input->columns.items[column].type;
    for (size_t i = 0; value->null && i < rows; i++) vector_set_null(&out, i);
    if (value->null) return;
    vector_set(&out, 0, value);
    size_t width = type_width(out.type), size = rows * width;
    for (size_t filled = width; filled < size; filled *= 2)
        memcpy((char *)out.data + filled, out.data, MIN(filled, size - filled));
}

static bool is_queued(const TextFile *file) { return !file->pinned && !file->range.from; }

FileQueue *input_queue(Arena *arena, const TextInput *input) {
    KnownFiles files = {0};
    EACH (file, input->files)
        APPEND(arena, &files, (KnownFile){is_queued(file) ? file->path : STR(""), file->size});
    return file_queue_open(arena, input->store, files, READ_FROM_START);
}

bool input_open_file(const TextInput *input, FileQueue *queue, const TextFile *file, Arena *arena,
                     InFile **out, Diag *diag) {
    if (queue && is_queued(file))
        return file_queue_take(queue, (size_t)(file - input->files.items), arena, out, diag);
    *out = file->pinned;
    return *out || store_open_file(input->store, file->path, arena, out, diag);
}
