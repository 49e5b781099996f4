#include "plan/passes.h"

void eliminate_files(Arena *, Rel *, Evaluator *) {}
