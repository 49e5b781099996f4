#pragma once

#include "convert/unicode.h"
