// Eight characters are taken at a time, as a little-endian word. Signs and lengths are handled
// without branches, since they come in no pattern that a processor could learn.
#include "text/read/quick.h"

#include "convert/calendar.h"
#include "convert/parse.h"
#include "text/read/quick_avx2.h"

#define EVERY_BYTE(byte) (UINT64_C(0x0101010101010101) * (byte))

// Masks for the first and the last `count` bytes of a word.
static const uint8_t byte_masks[24] = {[8] = 255, 255, 255, 255, 255, 255, 255, 255};
SPECIALIZED uint64_t first_bytes(size_t count) { return load_64(byte_masks + 16 - count); }
SPECIALIZED uint64_t last_bytes(size_t count) { return load_64(byte_masks + count); }

// The top bit of each byte that is more than 9.
SPECIALIZED uint64_t over_nine(uint64_t word) {
    return ((word + EVERY_BYTE(0x76)) | word) & EVERY_BYTE(0x80);
}

// Each byte becomes the two-digit number that starts there.
SPECIALIZED uint64_t pair_digits(uint64_t digits) { return digits * 10 + (digits >> 8); }

// The value of the `count` digits before `end`, up to eight.
SPECIALIZED uint64_t read_eight(const char *end, size_t count, uint64_t *faults) {
    uint64_t word = (load_64(end - 8) ^ EVERY_BYTE('0')) & last_bytes(count);
    *faults |= over_nine(word);
    word = (pair_digits(word) & 0x00FF00FF00FF00FF) * (100 << 16 | 1) >> 16;
    return (word & 0x0000FFFF0000FFFF) * (UINT64_C(10000) << 32 | 1) >> 32;
}

SPECIALIZED uint64_t read_digits(const char *end, size_t count, uint64_t *faults) {
    if (LIKELY(count <= 8)) return read_eight(end, count, faults);
    uint64_t value =
        read_eight(end, 8, faults) + read_eight(end - 8, MIN(count - 8, 8), faults) * tens[8];
    if (count <= 16) return value;
    *faults |= count > MOST_DIGITS;
    return value + read_eight(end - 16, MIN(count - 16, 8), faults) * tens[16];
}

// Takes off a minus sign. An empty field is followed by a delimiter, which may look like one.
SPECIALIZED Str unsigned_field(const ScannedFields *fields, size_t i, bool *negative) {
    const char *start = fields->text + fields->start[i];
    *negative = (*start == '-') & (fields->size[i] > 0);
    return (Str){start + *negative, fields->size[i] - *negative};
}

// The least value of a signed type, which has no positive twin, is left to the general parser.
static uint64_t quick_integers(const ScannedFields *fields, uint64_t left, Type type, void *out) {
    uint64_t most = (uint64_t)type_max(type);
    size_t width = type_width(type);
    bool is_unsigned = type_is_unsigned(type);
    for (uint64_t rest = left; rest; rest &= rest - 1) {
        size_t i = __builtin_ctzll(rest);
        if (!fields->size[i]) continue;
        bool negative;
        Str digits = unsigned_field(fields, i, &negative);
        uint64_t faults = 0, value = read_digits(digits.ptr + digits.len, digits.len, &faults);
        store_integer(out, i, width, (value ^ -(uint64_t)negative) + negative);
        if (!faults && digits.len && value <= most && !(negative & is_unsigned))
            left ^= rest & -rest;
    }
    return left;
}

// digits ["." digits]
typedef struct {
    uint64_t whole, fraction, faults;
    size_t whole_digits, places;
    bool negative;
} Fixed;

SPECIALIZED size_t count_leading_digits(Str text) {
    uint64_t others;
    size_t at = 0;
    while (!(others = over_nine(load_64(text.ptr + at) ^ EVERY_BYTE('0'))) && at < 16) at += 8;
    return MIN(at + (others ? (size_t)__builtin_ctzll(others) / 8 : 8), text.len);
}

SPECIALIZED Fixed read_fixed(const ScannedFields *fields, size_t i) {
    Fixed n = {0};
    Str text = unsigned_field(fields, i, &n.negative);
    n.whole_digits = count_leading_digits(text);
    bool has_point = n.whole_digits < text.len;
    n.places = text.len - n.whole_digits - has_point;
    n.faults = (!n.whole_digits) | (has_point & (text.ptr[n.whole_digits] != '.'));
    n.whole = read_digits(text.ptr + n.whole_digits, n.whole_digits, &n.faults);
    n.fraction = read_digits(text.ptr + text.len, n.places, &n.faults);
    return n;
}

SPECIALIZED uint64_t quick_decimals(const ScannedFields *fields, uint64_t left, Type type,
                                    bool rounds, void *out) {
    size_t scale = type.scale, most_whole_digits = type.precision - scale, width = type_width(type);
    if (scale > MOST_DIGITS) return left;
    UInt128 most = rounds ? (UInt128)type_max(type) : 0;
    for (uint64_t rest = left; rest; rest &= rest - 1) {
        size_t i = __builtin_ctzll(rest);
        if (!fields->size[i]) continue;
        Fixed n = read_fixed(fields, i);
        if (n.faults || (n.whole && n.whole_digits > most_whole_digits)) continue;
        UInt128 value = (UInt128)n.whole * tens[scale];
        if (n.places <= scale) {
            value += n.fraction * tens[scale - n.places];
        } else {
            if (!rounds) continue;
            uint64_t unit = tens[n.places - scale];
            value += n.fraction / unit + (n.fraction % unit >= unit / 2);
            if (value > most) continue;
        }
        store_integer(out, i, width, (Int128)((value ^ -(UInt128)n.negative) + n.negative));
        left ^= rest & -rest;
    }
    return left;
}

static uint64_t quick_reals(const ScannedFields *fields, uint64_t left, Type type, void *out) {
    static const double signs[2] = {1, -1};
    for (uint64_t rest = left; rest; rest &= rest - 1) {
        size_t i = __builtin_ctzll(rest);
        if (!fields->size[i]) continue;
        Fixed n = read_fixed(fields, i);
        if (n.faults || (n.whole ? n.whole_digits : 0) + n.places > MOST_DIGITS) continue;
        uint64_t digits = n.whole * tens[n.places] + n.fraction;
        double real = real_from_digits(digits, -(int)n.places, type.kind) * signs[n.negative];
        if (type.kind == TYPE_DOUBLE) {
            ((double *)out)[i] = real;
        } else {
            ((float *)out)[i] = (float)real;
        }
        left ^= rest & -rest;
    }
    return left;
}

// Reads eight characters in the shape of `zeros`, as in "00:00:00", and pairs their digits.
SPECIALIZED uint64_t read_shape(const char *at, const char zeros[8], uint64_t *faults) {
    uint64_t shape = load_64(zeros), word = load_64(at) ^ shape;
    uint64_t marks = (over_nine(shape ^ EVERY_BYTE('0')) >> 7) * 0xFF;
    *faults |= over_nine(word) | (word & marks);
    return pair_digits(word);
}

SPECIALIZED int byte_at(uint64_t word, int place) { return (uint8_t)(word >> 8 * place); }

// yyyy-MM-dd
SPECIALIZED bool read_date(const char *text, int64_t *days) {
    uint64_t faults = 0, date = read_shape(text + 2, "00-00-00", &faults);
    int year = (int)read_eight(text + 2, 2, &faults) * 100 + byte_at(date, 0);
    int month = byte_at(date, 3), day = byte_at(date, 6);
    TRY(!faults && year && month >= 1 && month <= 12 && day >= 1);
    *days = days_from_civil(year, month, day);
    return day <= 28 || day <= days_in_month(year, month);
}

// ("T" | " ") HH:mm:ss ["." digits] ["Z"], with nothing but 0 as a seventh place.
SPECIALIZED bool read_time_of_day(Str text, int64_t *us) {
    uint64_t faults = 0, time = read_shape(text.ptr + 1, "00:00:00", &faults);
    int hour = byte_at(time, 0), minute = byte_at(time, 3), second = byte_at(time, 6);
    *us = ((hour * 60 + minute) * 60 + second) * SECOND_US;
    if (text.len != 9) {
        TRY(text.len > 9);
        size_t size = text.len - (text.ptr[text.len - 1] == 'Z');
        if (size == 17 && text.ptr[16] == '0') size--;
        TRY(size == 9 || (size > 10 && size <= 16 && text.ptr[9] == '.'));
        if (size > 9)
            *us += (int64_t)(read_eight(text.ptr + size, size - 10, &faults) * tens[16 - size]);
    }
    return !faults && (text.ptr[0] == 'T' || text.ptr[0] == ' ') && hour < 24 && minute < 60 &&
           second < 60;
}

static uint64_t quick_timestamps(const ScannedFields *fields, uint64_t left, int64_t *out) {
    for (uint64_t rest = left; rest; rest &= rest - 1) {
        size_t i = __builtin_ctzll(rest);
        Str text = {fields->text + fields->start[i], fields->size[i]};
        int64_t days, us = 0;
        if (text.len < 10 || !read_date(text.ptr, &days)) continue;
        if (text.len > 10 && !read_time_of_day(str_slice(text, 10, text.len), &us)) continue;
        out[i] = days * DAY_US + us;
        left ^= rest & -rest;
    }
    return left;
}

static uint64_t quick_dates(const ScannedFields *fields, Cpu cpu, int32_t *out) {
    int64_t us[TILE_ROWS] = {0};
    uint64_t left = quick_convert(fields, TYPE(TIMESTAMP), cpu, us);
    for (size_t i = 0; i < fields->count; i++) {
        out[i] = (int32_t)(us[i] / DAY_US);
        left |= (uint64_t)(fields->size[i] != 10) << i;
    }
    return left;
}

static uint64_t quick_bits(const ScannedFields *fields, uint64_t left, bool *out) {
    for (uint64_t rest = left; rest; rest &= rest - 1) {
        size_t i = __builtin_ctzll(rest);
        char digit = fields->text[fields->start[i]];
        out[i] = digit & 1;
        if (fields->size[i] == 1 && (digit | 1) == '1') left ^= rest & -rest;
    }
    return left;
}

static uint64_t quick_bools(const ScannedFields *fields, void *out) {
    uint64_t left = 0;
    for (size_t i = fields->count; i-- > 0;) {
        uint64_t lower = (load_64(fields->text + fields->start[i]) | EVERY_BYTE(0x20)) &
                         first_bytes(MIN(fields->size[i], 8));
        ((bool *)out)[i] = lower == load_64("true\0\0\0");
        left = 2 * left + ((lower != load_64("true\0\0\0")) & (lower != load_64("false\0\0")));
    }
    return left;
}

// As `cell_make`, with no branch on the length.
static uint64_t quick_strings(const ScannedFields *fields, void *out) {
    enum { LONG = CELL_INLINE_BYTES + 1 };
    // By size: the bytes of a cell's two words that hold text, and those that hold its address.
#define FIRST(count) ((count) <= 0 ? 0 : UINT64_MAX >> (64 - 8 * MIN(MAX(count, 1), 8)))
#define SHORT(size) \
    { FIRST(size) << 32, FIRST(size - 4), 0 }
    static const struct {
        uint64_t prefix, tail, address;
    } masks[LONG + 1] = {SHORT(0),  SHORT(1),
                         SHORT(2),  SHORT(3),
                         SHORT(4),  SHORT(5),
                         SHORT(6),  SHORT(7),
                         SHORT(8),  SHORT(9),
                         SHORT(10), SHORT(11),
                         SHORT(12), {FIRST(4) << 32, 0, UINT64_MAX}};
    const char *base = fields->text;
    uint64_t *cell = out;
    for (size_t i = 0, count = fields->count; i < count; i++, cell += 2) {
        const char *text = base + fields->start[i];
        size_t size = fields->size[i], row = MIN(size, LONG);
        cell[0] = size | (load_64(text - 4) & masks[row].prefix);
        cell[1] = (load_64(text + 4) & masks[row].tail) | ((uintptr_t)text & masks[row].address);
    }
    return 0;
}

uint64_t quick_convert(const ScannedFields *fields, Type type, Cpu cpu, void *out) {
    uint64_t left = quick_avx2(fields, type, cpu, out);
    if (!left) return 0;
    if (type_is_integer(type)) return quick_integers(fields, left, type, out);
    if (type_is_real(type)) return quick_reals(fields, left, type, out);
    switch (type.kind) {
    case TYPE_DECIMAL: return quick_decimals(fields, left, type, false, out);
    case TYPE_TIMESTAMP: return quick_timestamps(fields, left, out);
    case TYPE_DATE: return quick_dates(fields, cpu, out);
    case TYPE_BOOL: return quick_bools(fields, out);
    case TYPE_STRING: return quick_strings(fields, out);
    default: return left;
    }
}

uint64_t quick_convert_sql(const ScannedFields *fields, uint64_t left, Type type, void *out) {
    if (type.kind == TYPE_BOOL) return quick_bits(fields, left, out);
    return type.kind == TYPE_DECIMAL ? quick_decimals(fields, left, type, true, out) : left;
}
