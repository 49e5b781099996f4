#pragma once

#define CATALOG_ERRORS(X) X(E_NOTHING_TO_DROP, 1, 3701)
