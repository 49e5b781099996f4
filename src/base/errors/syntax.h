#pragma once

#define SYNTAX_ERRORS(X) X(E_VARIABLE_TWICE, 1, 134)
