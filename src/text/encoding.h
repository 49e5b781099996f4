// Text encodings, which go by their Windows code pages.
#pragma once

#include "base/str.h"

// Null if tarn does not know the code page.
const char *encoding_iconv_name(int code_page);

// The byte order mark that `start` begins with: gives its size, or 0, and sets its code page.
size_t encoding_read_mark(Str start, int *code_page);
