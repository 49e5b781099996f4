// The kernel that gives each row a random GUID.
#pragma once

#include "expr/function.h"

Kernel new_guid_kernel;
