#include "text/encoding.h"

#include "text/dialect.h"

static const struct {
    int code_page;
    const char *iconv_name;
    Str mark;
} encodings[] = {
    {CODE_PAGE_UTF8, "UTF-8", {"\xEF\xBB\xBF", 3}},
    {CODE_PAGE_UTF32, "UTF-32LE", {"\xFF\xFE\0\0", 4}},  // Before UTF-16, whose mark it extends.
    {CODE_PAGE_UTF32_BIG, "UTF-32BE", {"\0\0\xFE\xFF", 4}},
    {CODE_PAGE_UTF16, "UTF-16LE", {"\xFF\xFE", 2}},
    {CODE_PAGE_UTF16_BIG, "UTF-16BE", {"\xFE\xFF", 2}},
    {CODE_PAGE_UTF7, "UTF-7", {0}},
    {CODE_PAGE_ASCII, "ASCII", {0}},
    {1250, "WINDOWS-1250", {0}},
    {1251, "WINDOWS-1251", {0}},
    {1252, "WINDOWS-1252", {0}},
    {1253, "WINDOWS-1253", {0}},
    {1254, "WINDOWS-1254", {0}},
    {1255, "WINDOWS-1255", {0}},
    {1256, "WINDOWS-1256", {0}},
    {1257, "WINDOWS-1257", {0}},
    {1258, "WINDOWS-1258", {0}},
    {28591, "ISO-8859-1", {0}},
};

const char *encoding_iconv_name(int code_page) {
    for (size_t i = 0; i < COUNT_OF(encodings); i++) {
        if (encodings[i].code_page == code_page) return encodings[i].iconv_name;
    }
    return NULL;
}

size_t encoding_read_mark(Str start, int *code_page) {
    for (size_t i = 0; encodings[i].mark.len; i++) {
        if (!str_starts_with(start, encodings[i].mark)) continue;
        *code_page = encodings[i].code_page;
        return encodings[i].mark.len;
    }
    return 0;
}
