// What is refused so far.
#include "engine/internal.h"

bool sql_file_scan(Request *, const Rel *, Diag *diag) {
    return FAIL(diag, E_UNSUPPORTED, NOWHERE, "tarn does not support sql file scan yet");
}
