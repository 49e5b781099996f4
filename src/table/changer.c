// What is refused so far.
#include "table/changer.h"

bool table_changer_open(Arena *, Runtime *, const ChangeTarget *, Sink **, Diag *diag) {
    return FAIL(diag, E_UNSUPPORTED, NOWHERE, "tarn does not support table changer open yet");
}
