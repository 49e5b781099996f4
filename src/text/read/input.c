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
