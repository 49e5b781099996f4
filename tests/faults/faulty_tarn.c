// Linked with all of tarn, this gives a program whose stores share one fault back end.
// FAULT_MODE and FAULT_CALL arm it, and FAULT_TRACE names the file for its trace.
#include <stdlib.h>

#include "../unit/fault_backend.h"

// The linker's --wrap sends the program's calls of `local_backend` to the second of these.
Backend *real_backend(void) __asm__("__real_local_backend");
Backend *wrapped_backend(void) __asm__("__wrap_local_backend");

static FaultBackend faults;

Backend *wrapped_backend(void) { return faults.local ? &faults.backend : real_backend(); }

static int setting(const char *name) { return (int)strtol(getenv(name) ?: "0", NULL, 10); }

__attribute__((constructor)) static void arm(void) {
    faults = fault_backend();
    faults.mode = setting("FAULT_MODE");
    faults.failing_call = setting("FAULT_CALL");
    if (getenv("FAULT_TRACE")) faults.trace = fopen(getenv("FAULT_TRACE"), "we");
    if (faults.trace) setlinebuf(faults.trace);
}
