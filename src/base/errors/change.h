#pragma once

#define CHANGE_ERRORS(X) X(E_CHANGED_TWICE, 1, 8672)
