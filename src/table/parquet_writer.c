// What is refused so far.
#include "table/parquet_writer.h"

bool parquet_writer_open(Arena *, Runtime *, const ParquetTarget *, Sink **, Diag *diag) {
    return FAIL(diag, E_UNSUPPORTED, NOWHERE, "tarn does not support parquet writer open yet");
}
