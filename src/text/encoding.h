// Text encodings, which go by their Windows code pages.
#pragma once

#include "base/str.h"

// Null if tarn does not know the code page.
const char *encoding_iconv_name(int code_page);
// What follows `Encoding.` in C#, for UTF-8, UTF-16 and Windows-1252.
const char *encoding_dotnet_name(int code_page);

// Whether each character takes one unit, or in UTF-16 a pair, whatever stands around it.
bool encoding_has_even_units(int code_page);

enum { EVIDENT_BYTES = 4 << 10 };  // How much of a file's start the next two need.
// `code_page`, unless the start of a file with no mark is plainly UTF-16, or plainly not.
int encoding_evident(Str start, int code_page);
// Whether `start` has letters beyond ASCII that are valid UTF-8, which others seldom are.
bool encoding_seems_utf8(Str start);

// The byte order mark that `start` begins with: gives its size, or 0, and sets its code page.
size_t encoding_read_mark(Str start, int *code_page);
