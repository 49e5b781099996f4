#pragma once

#define QUERY_ERRORS(X) X(E_SEVERAL_ROWS, 1, 512)
