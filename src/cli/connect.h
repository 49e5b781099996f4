// Opens the connection of a command that runs until it is done or interrupted.
#pragma once

#include "cli/command.h"

// Until `arena` closes, shows its progress, and has the first Ctrl-C stop its job cleanly. A second
// ends the process.
MUST_USE bool attend_connection(Arena *arena, Connection *connection, Diag *diag);
// Opens one with the command's options, and attends it.
MUST_USE bool program_connect(Program *p, Connection **out, Diag *diag);
