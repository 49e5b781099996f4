#include "text/encoding.h"

#include "base/utf8.h"
#include "text/dialect.h"

static const struct {
    int code_page;
    const char *iconv_name;
    Str mark;
    bool uneven;  // Characters differ in width, or accents join the letter before them.
} encodings[] = {
    {CODE_PAGE_UTF8, "UTF-8", .mark = {"\xEF\xBB\xBF", 3}, .uneven = true},
    {CODE_PAGE_UTF32, "UTF-32LE",
     .mark = {"\xFF\xFE\0\0", 4}},  // Before UTF-16, whose mark it extends.
    {CODE_PAGE_UTF32_BIG, "UTF-32BE", .mark = {"\0\0\xFE\xFF", 4}},
    {CODE_PAGE_UTF16, "UTF-16LE", .mark = {"\xFF\xFE", 2}},
    {CODE_PAGE_UTF16_BIG, "UTF-16BE", .mark = {"\xFE\xFF", 2}},
    {CODE_PAGE_UTF7, "UTF-7", .uneven = true},
    {CODE_PAGE_ASCII, "ASCII", .uneven = false},
    {437, "IBM437", .uneven = false},
    {850, "IBM850", .uneven = false},
    {852, "IBM852", .uneven = false},
    {866, "IBM866", .uneven = false},
    {874, "WINDOWS-874", .uneven = false},
    {932, "CP932", .uneven = true},
    {936, "GBK", .uneven = true},
    {949, "CP949", .uneven = true},
    {950, "BIG5", .uneven = true},
    {1250, "WINDOWS-1250", .uneven = false},
    {1251, "WINDOWS-1251", .uneven = false},
    {1252, "WINDOWS-1252", .uneven = false},
    {1253, "WINDOWS-1253", .uneven = false},
    {1254, "WINDOWS-1254", .uneven = false},
    {1255, "WINDOWS-1255", .uneven = true},
    {1256, "WINDOWS-1256", .uneven = false},
    {1257, "WINDOWS-1257", .uneven = false},
    {1258, "WINDOWS-1258", .uneven = true},
    {10000, "MACINTOSH", .uneven = false},
    {28591, "ISO-8859-1", .uneven = false},
    {28592, "ISO-8859-2", .uneven = false},
    {28605, "ISO-8859-15", .uneven = false},
};

const char *encoding_iconv_name(int code_page) {
    for (size_t i = 0; i < COUNT_OF(encodings); i++) {
        if (encodings[i].code_page == code_page) return encodings[i].iconv_name;
    }
    return NULL;
}

bool encoding_has_even_units(int code_page) {
    for (size_t i = 0; i < COUNT_OF(encodings); i++) {
        if (encodings[i].code_page == code_page) return !encodings[i].uneven;
    }
    return false;
}

const char *encoding_dotnet_name(int code_page) {
    switch (code_page) {
    case CODE_PAGE_UTF8: return "UTF8";
    case CODE_PAGE_UTF16: return "Unicode";
    case CODE_PAGE_UTF16_BIG: return "BigEndianUnicode";
    case CODE_PAGE_WINDOWS: return "GetEncoding(\"Windows-1252\")";
    default: return NULL;
    }
}

// In any script, UTF-16 has a zero in the high byte of each separator, digit and line end.
static bool is_utf16(Str start, size_t high) {
    size_t zeros = 0, misplaced = 0, line_ends = 0;
    for (size_t i = 0; i + 1 < start.len; i += 2) {
        char low = start.ptr[i + !high];
        zeros += !start.ptr[i + high];
        misplaced += !low;
        line_ends += !start.ptr[i + high] && (low == '\n' || low == '\r');
    }
    return zeros >= 2 && 8 * misplaced < zeros && (line_ends || 4 * zeros > start.len);
}

// Its last character may be cut.
static bool starts_as_utf8(Str start) {
    enum { LONGEST_CHARACTER = 4 };
    size_t valid = utf8_prefix(start, (Cpu){0});
    return valid == start.len ||
           (start.len >= EVIDENT_BYTES && valid + LONGEST_CHARACTER > start.len);
}

bool encoding_seems_utf8(Str start) {
    return starts_as_utf8(start) && ascii_prefix(start) < utf8_prefix(start, (Cpu){0});
}

int encoding_evident(Str start, int code_page) {
    if (code_page == CODE_PAGE_UTF32 || code_page == CODE_PAGE_UTF32_BIG) return code_page;
    bool has_zero = memchr(start.ptr, 0, start.len);
    if (has_zero && is_utf16(start, 1)) return CODE_PAGE_UTF16;
    if (has_zero && is_utf16(start, 0)) return CODE_PAGE_UTF16_BIG;
    bool is_wide = code_page == CODE_PAGE_UTF16 || code_page == CODE_PAGE_UTF16_BIG;
    return is_wide && !has_zero && memchr(start.ptr, '\n', start.len) && starts_as_utf8(start)
               ? CODE_PAGE_UTF8
               : code_page;
}

size_t encoding_read_mark(Str start, int *code_page) {
    for (size_t i = 0; encodings[i].mark.len; i++) {
        if (!str_starts_with(start, encodings[i].mark)) continue;
        *code_page = encodings[i].code_page;
        return encodings[i].mark.len;
    }
    return 0;
}
