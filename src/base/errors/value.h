#pragma once

#define VALUE_ERRORS(X) X(E_TRUNCATION, 1, 8152)
