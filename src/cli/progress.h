// What a person at a terminal sees of long work: a bar after a second, and then a summary.
#pragma once

#include "exec/progress.h"

// Shows the bar until `arena` closes, if the terminal is lively.
void progress_show(Arena *arena, Connection *connection);

// As "1.2 s: read 3,000,000 rows in 2 files, wrote ...".
Str progress_summary(Arena *arena, const Progress *progress, double seconds);
