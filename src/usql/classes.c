#include "usql/classes.h"

#include "usql/collections/collections.h"
#include "usql/kernels.h"

// Both cultures that a script can name without `new` are en-US here.
static const Member culture_members[] = {
    CONSTANT(CS_SELF, "InvariantCulture", 0),
    CONSTANT(CS_SELF, "CurrentCulture", 0),
    {0},
};

static const Member day_of_week_members[] = {
    CONSTANT(CS_SELF, "Sunday", 0),   CONSTANT(CS_SELF, "Monday", 1),
    CONSTANT(CS_SELF, "Tuesday", 2),  CONSTANT(CS_SELF, "Wednesday", 3),
    CONSTANT(CS_SELF, "Thursday", 4), CONSTANT(CS_SELF, "Friday", 5),
    CONSTANT(CS_SELF, "Saturday", 6), {0},
};

static const Member datetime_kind_members[] = {
    CONSTANT(CS_SELF, "Unspecified", 0),
    CONSTANT(CS_SELF, "Utc", 1),
    CONSTANT(CS_SELF, "Local", 2),
    {0},
};

static const Member midpoint_members[] = {
    CONSTANT(CS_SELF, "ToEven", 0),
    CONSTANT(CS_SELF, "AwayFromZero", 1),
    {0},
};

static const Member comparison_members[] = {
    CONSTANT(CS_SELF, "CurrentCulture", COMPARE_CULTURE),
    CONSTANT(CS_SELF, "CurrentCultureIgnoreCase", COMPARE_CULTURE_IGNORE_CASE),
    CONSTANT(CS_SELF, "InvariantCulture", COMPARE_INVARIANT),
    CONSTANT(CS_SELF, "InvariantCultureIgnoreCase", COMPARE_INVARIANT_IGNORE_CASE),
    CONSTANT(CS_SELF, "Ordinal", COMPARE_ORDINAL),
    CONSTANT(CS_SELF, "OrdinalIgnoreCase", COMPARE_ORDINAL_IGNORE_CASE),
    {0},
};

static const Member split_option_members[] = {
    CONSTANT(CS_SELF, "None", 0),
    CONSTANT(CS_SELF, "RemoveEmptyEntries", 1),
    {0},
};

#define MISSING_EVERYWHERE " GetHashCode GetType GetTypeCode ReferenceEquals "
#define LINQ " GetEnumerator ToLookup Clone CopyTo "
#define MISSING_IN_ARRAYS LINQ "Equals GetLength GetValue Rank ToString "

#define NUMBER(name, more) \
    { name, "System", {number_members, formattable_members, value_members, more}, " TryParse " }
#define ENUMERATION(name, members) \
    { name, "System", {members, formattable_members, value_members}, " HasFlag Parse TryParse " }

static const Class classes[CS_CLASS_COUNT] = {
    [CS_BOOL] = {"Boolean",
                 "System",
                 {bool_members, value_members},
                 " FalseString TrueString TryParse "},
    [CS_SBYTE] = NUMBER("SByte", NULL),
    [CS_BYTE] = NUMBER("Byte", NULL),
    [CS_SHORT] = NUMBER("Int16", NULL),
    [CS_USHORT] = NUMBER("UInt16", NULL),
    [CS_INT] = NUMBER("Int32", NULL),
    [CS_UINT] = NUMBER("UInt32", NULL),
    [CS_LONG] = NUMBER("Int64", NULL),
    [CS_ULONG] = NUMBER("UInt64", NULL),
    [CS_FLOAT] = NUMBER("Single", real_members),
    [CS_DOUBLE] = NUMBER("Double", real_members),
    [CS_DECIMAL] = {"Decimal",
                    "System",
                    {number_members, formattable_members, value_members, decimal_members},
                    " Add Compare Divide Multiply Negate Remainder Subtract FromOACurrency GetBits "
                    "ToByte ToOACurrency ToSByte ToSingle"
                    " ToInt16 ToUInt16 ToUInt32 ToUInt64 TryParse "},
    [CS_CHAR] = {"Char",
                 "System",
                 {char_members, value_members},
                 " ConvertFromUtf32 ConvertToUtf32 GetNumericValue GetUnicodeCategory"
                 " IsHighSurrogate IsLowSurrogate IsSurrogate IsSurrogatePair TryParse "},
    [CS_DATETIME] = {"DateTime",
                     "System",
                     {datetime_members, formattable_members, value_members},
                     " FromBinary FromFileTime FromFileTimeUtc FromOADate GetDateTimeFormats"
                     " IsDaylightSavingTime Kind ToBinary ToFileTime ToFileTimeUtc ToOADate"
                     " TryParse TryParseExact Parse/3 ParseExact/4 "},
    [CS_STRING] = {"String",
                   "System",
                   {string_members, search_members, format_members},
                   LINQ
                   "Copy Intern IsInterned IsNormalized Normalize new/1 new/3 Compare/4"
                   " Compare/5 Compare/6 Compare/7 CompareOrdinal/5 EndsWith/3 Join/4"
                   " LastIndexOf/3 LastIndexOf/4 LastIndexOfAny/3 StartsWith/3 ToCharArray/2 "},
    [CS_GUID] = {"Guid",
                 "System",
                 {guid_members, formattable_members, value_members},
                 " ParseExact ToByteArray TryParse TryParseExact new/4 new/11 "},
    [CS_BYTES] = {NULL, NULL, {array_members}, MISSING_IN_ARRAYS},
    [CS_ARRAY] = {NULL, NULL, {array_members}, MISSING_IN_ARRAYS},
    [CS_TIMESPAN] = {"TimeSpan",
                     "System",
                     {timespan_members, formattable_members, value_members},
                     " Parse ParseExact TryParse TryParseExact "},
    [CS_ENCODING] = {"Encoding",
                     "System.Text",
                     {encoding_members},
                     " BodyName CodePage Convert EncodingName GetCharCount GetChars GetPreamble"
                     " ToString WebName GetBytes/3 GetEncoding/3 GetString/3 "},
    [CS_CULTURE] = {"CultureInfo",
                    "System.Globalization",
                    {culture_members},
                    " new Calendar CompareInfo CreateSpecificCulture CurrentUICulture"
                    " DateTimeFormat GetCultureInfo Name NumberFormat TextInfo ToString "},
    [CS_DAY_OF_WEEK] = ENUMERATION("DayOfWeek", day_of_week_members),
    [CS_DATETIME_KIND] = ENUMERATION("DateTimeKind", datetime_kind_members),
    [CS_MIDPOINT_ROUNDING] = ENUMERATION("MidpointRounding", midpoint_members),
    [CS_COMPARISON] = ENUMERATION("StringComparison", comparison_members),
    [CS_SPLIT_OPTIONS] = ENUMERATION("StringSplitOptions", split_option_members),
    [CS_MATH] = {"Math", "System", {math_members}, " BigMul DivRem "},
    [CS_CONVERT] = {"Convert",
                    "System",
                    {convert_members, base64_members},
                    " ChangeType DBNull FromBase64CharArray IsDBNull ToBase64CharArray"
                    " ToBase64String/3 "},
    [CS_BIT_CONVERTER] = {"BitConverter",
                          "System",
                          {bit_converter_members},
                          " DoubleToInt64Bits GetBytes Int64BitsToDouble IsLittleEndian ToBoolean"
                          " ToChar ToDouble ToInt16 ToInt32 ToInt64 ToSingle ToUInt16 ToUInt32"
                          " ToUInt64 ToString/2 ToString/3 "},
    [CS_PATH] = {"Path",
                 "System.IO",
                 {path_members},
                 " AltDirectorySeparatorChar ChangeExtension Combine DirectorySeparatorChar"
                 " GetDirectoryName GetFullPath GetInvalidFileNameChars GetInvalidPathChars"
                 " GetPathRoot GetRandomFileName GetTempPath HasExtension IsPathRooted "},
};

static const Class nullable_class = {"Nullable", "System", {nullable_members}, ""};

static const char missing_types[] =
    " System Microsoft Newtonsoft SQL SqlArray SqlMap FILE PARTITION Array CalendarWeekRule"
    " DateTimeFormatInfo DateTimeOffset DateTimeStyles DBNull Enum Enumerable Environment Nullable"
    " NumberFormatInfo NumberStyles Object object Random Regex RegexOptions StringComparer Thread"
    " TimeZone TimeZoneInfo Tuple Uri UriKind ";

const Class *class_get(ClassId id) { return &classes[id]; }

ClassId class_of(Type type) {
    if (type.kind != TYPE_ENUM) return (ClassId)type.kind;
    return (ClassId)(CS_ENCODING + type.flavor - ENUM_ENCODING);
}

bool type_is_reference(Type type) {
    if (shape_kind(type)) return shape_kind(type) != SHAPE_PAIR;
    ClassId id = class_of(type);
    return id == CS_STRING || id == CS_BYTES || id == CS_ARRAY || id == CS_ENCODING ||
           id == CS_CULTURE;
}

Type class_type(ClassId id) {
    if (id == CS_DECIMAL) return CSHARP_DECIMAL;
    if (id == CS_CHARS || id == CS_MORE_CHARS) return array_type(TYPE(CHAR));
    if (id == CS_STRINGS) return array_type(NULLABLE(STRING));
    Type type = {.kind = (TypeKind)id};
    if (id >= CS_ENCODING) {
        type = (Type){.kind = TYPE_ENUM, .flavor = id - CS_ENCODING + ENUM_ENCODING};
    }
    return type_nullable(type, type_is_reference(type));
}

static bool is_named(const Class *class, Str name) {
    size_t skipped = strlen(class->namespace) + 1;
    if (name.len > skipped && str_starts_with(name, str_from(class->namespace)) &&
        name.ptr[skipped - 1] == '.') {
        name = str_slice(name, skipped, name.len);
    }
    return str_is(name, class->name);
}

ClassId class_find(Str name) {
    for (ClassId id = 0; id < CS_CLASS_COUNT; id++) {
        if (!classes[id].name) continue;
        if (id < CS_ARRAY && str_is(name, type_name(class_type(id)))) return id;
        if (is_named(&classes[id], name)) return id;
    }
    return CS_NONE;
}

const Class *class_of_receiver(Type type) {
    return type.nullable && !type_is_reference(type) ? &nullable_class : &classes[class_of(type)];
}

static bool is_listed(const char *list, Str name) {
    for (const char *blank = list; blank && *blank; blank = strchr(blank + 1, ' ')) {
        if (str_equal(name, (Str){blank + 1, strcspn(blank + 1, " ")})) return true;
    }
    return false;
}

bool class_lacks(const Class *class, Str member) {
    return is_listed(class->missing, member) || is_listed(MISSING_EVERYWHERE, member);
}

bool is_missing_type(Str name) { return is_listed(missing_types, name); }

const Member *class_next(const Class *class, const Member *member) {
    if (member[1].function.name) return member + 1;
    for (size_t i = 0; i + 1 < COUNT_OF(class->tables) && class->tables[i + 1]; i++) {
        const Member *last = class->tables[i];
        while (last[1].function.name) last++;
        if (last == member) return class->tables[i + 1];
    }
    return NULL;
}

static bool has_instance_member(const Class *class, Str name) {
    EACH_MEMBER (member, class) {
        if (member->form <= FORM_PROPERTY && str_is(name, member->function.name)) return true;
    }
    return false;
}

bool is_instance_member(Str name) {
    for (ClassId id = 0; id < CS_CLASS_COUNT; id++) {
        if (has_instance_member(&classes[id], name)) return true;
    }
    return has_instance_member(&nullable_class, name);
}

const char *enum_name(Type type, int32_t value) {
    EACH_MEMBER (member, &classes[class_of(type)]) {
        if (member->form != FORM_STATIC_PROPERTY) continue;
        if (member->constant == value) return member->function.name;
    }
    return NULL;
}

const char *csharp_name(Arena *arena, Type type) {
    if (shape_kind(type)) return shape_name(arena, type);
    const char *name = type.kind == TYPE_ENUM ? classes[class_of(type)].name : type_name(type);
    bool marked = type.nullable && type.kind != TYPE_NULL && !type_is_reference(type);
    return marked ? str_format(arena, "%s?", name).ptr : name;
}
