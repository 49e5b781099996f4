#pragma once

#define TABLE_ERRORS(X) X(E_IDENTITY_GIVEN, 1, 544)
