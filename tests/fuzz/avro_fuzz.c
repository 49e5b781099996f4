// Avro containers, their schemas and their records. Three bytes choose the columns.
#include "formats/avro_extractor.h"
#include "fuzz.h"

void fuzz(Arena *arena, Str input) {
    Columns columns = fuzz_take_columns(arena, &input);
    const Extraction *extraction;
    Diag diag;
    if (avro_extraction(arena, columns, STR(""), &extraction, &diag))
        fuzz_extract(arena, columns, extraction, input);
}
