#include "exec/progress.h"

Progress connection_progress(const Connection *c) {
    (void)c;
    return (Progress){.fraction = -1};
}
