#pragma once

#define FILE_ERRORS(X) X(E_TOO_MANY_REJECTS, 1, 107090)
