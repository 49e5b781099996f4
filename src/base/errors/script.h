#pragma once

#define SCRIPT_ERRORS(X) X(E_RAISED, 1, 50000)
