#include "usql/classes.h"

#include "usql/collections/collections.h"

#define MISSING_EVERYWHERE " GetHashCode GetType GetTypeCode ReferenceEquals "
#define LINQ " GetEnumerator ToLookup Clone CopyTo "
#define MISSING_IN_ARRAYS LINQ "Equals GetLength GetValue Rank ToString "

#define VALUE_TYPE formattable_members, value_members, hashable_members
#define NUMBER(name, ...) \
    { name, "System", {number_members, number_parse_members, VALUE_TYPE, __VA_ARGS__}, "" }
#define ENUMERATION(name, namespace, members) \
    { name, namespace, {members, enumeration_members, VALUE_TYPE}, " Parse TryParse " }
#define DIGEST(name)                                                                     \
    {                                                                                    \
        name, "System.Security.Cryptography", {digest_members, object_members},          \
            " Clear Dispose Hash HashSize TransformBlock TransformFinalBlock Create/1 ", \
            " " name "Managed " name "CryptoServiceProvider " name "Cng "                \
    }
#define GLOBALIZATION "System.Globalization"
#define REGULAR_EXPRESSIONS "System.Text.RegularExpressions"
#define MISSING_ON_THE_WEB                                                          \
    " HtmlAttributeEncode JavaScriptStringEncode ParseQueryString UrlDecodeToBytes" \
    " UrlEncodeToBytes UrlPathEncode UrlDecode/2 UrlEncode/2 "

static const Class classes[CS_CLASS_COUNT] = {
    [CS_BOOL] = {"Boolean",
                 "System",
                 {bool_members, plain_parse_members, value_members, hashable_members},
                 ""},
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
                    {number_members, number_parse_members, VALUE_TYPE, decimal_members},
                    " FromOACurrency GetBits ToOACurrency new/5 "},
    [CS_CHAR] = {"Char",
                 "System",
                 {char_members, plain_parse_members, value_members, hashable_members},
                 " GetUnicodeCategory IsSurrogatePair "},
    [CS_DATETIME] = {"DateTime",
                     "System",
                     {datetime_members, date_members, tick_members, time_parse_members, VALUE_TYPE},
                     " FromBinary GetDateTimeFormats Kind ToBinary "},
    [CS_STRING] = {"String",
                   "System",
                   {string_members, search_members, format_members, hashable_members},
                   LINQ "Intern IsInterned Join/4 "},
    [CS_GUID] = {"Guid",
                 "System",
                 {guid_members, guid_parse_members, VALUE_TYPE},
                 " new/4 new/11 "},
    [CS_BYTES] = {NULL, NULL, {array_members}, MISSING_IN_ARRAYS},
    [CS_ARRAY] = {NULL, NULL, {array_members}, MISSING_IN_ARRAYS},
    [CS_TIMESPAN] = {"TimeSpan",
                     "System",
                     {timespan_members, tick_members, time_parse_members, VALUE_TYPE},
                     ""},
    [CS_ENCODING] = {"Encoding",
                     "System.Text",
                     {encoding_members},
                     " BodyName EncodingName GetCharCount GetChars GetPreamble ToString WebName"
                     " GetBytes/3 GetEncoding/3 "},
    [CS_CULTURE] =
        {"CultureInfo",
         GLOBALIZATION,
         {culture_members, format_info_members, object_members},
         " CompareInfo DisplayName EnglishName LCID TwoLetterISOLanguageName DayNames MonthNames"
         " NumberDecimalSeparator NumberGroupSeparator"
         " CurrencySymbol new/0 ",
         " DateTimeFormatInfo NumberFormatInfo "},
    [CS_TEXT_INFO] = {"TextInfo",
                      GLOBALIZATION,
                      {text_info_members},
                      " ListSeparator ToLower ToUpper "},
    [CS_CALENDAR] = {"Calendar",
                     GLOBALIZATION,
                     {calendar_members},
                     " AddDays AddMonths AddWeeks AddYears GetDayOfMonth GetDayOfWeek GetDayOfYear"
                     " GetDaysInMonth GetDaysInYear GetMonth GetYear IsLeapYear new/1 ",
                     " GregorianCalendar "},
    [CS_COMPARER] = {"StringComparer",
                     "System",
                     {comparison_members, comparer_members},
                     " Create "},
    [CS_RANDOM] = {"Random", "System", {random_members, object_members}, " NextBytes "},
    [CS_TYPE] = {"Type",
                 "System",
                 {type_members, object_members},
                 " Assembly BaseType Equals IsArray IsClass IsEnum IsPrimitive IsValueType "},
    [CS_MD5] = DIGEST("MD5"),
    [CS_SHA1] = DIGEST("SHA1"),
    [CS_SHA256] = DIGEST("SHA256"),
    [CS_SHA384] = DIGEST("SHA384"),
    [CS_SHA512] = DIGEST("SHA512"),
    [CS_THREAD] = {"Thread", "System.Threading", {thread_members}, " ManagedThreadId Name Sleep "},
    [CS_DAY_OF_WEEK] = ENUMERATION("DayOfWeek", "System", day_of_week_members),
    [CS_DATETIME_KIND] = ENUMERATION("DateTimeKind", "System", datetime_kind_members),
    [CS_MIDPOINT_ROUNDING] = ENUMERATION("MidpointRounding", "System", midpoint_members),
    [CS_COMPARISON] = ENUMERATION("StringComparison", "System", comparison_members),
    [CS_SPLIT_OPTIONS] = ENUMERATION("StringSplitOptions", "System", split_option_members),
    [CS_WEEK_RULE] = ENUMERATION("CalendarWeekRule", GLOBALIZATION, week_rule_members),
    [CS_URI_KIND] = ENUMERATION("UriKind", "System", uri_kind_members),
    [CS_NORMALIZATION] = ENUMERATION("NormalizationForm", "System.Text", normalization_members),
    [CS_TYPE_CODE] = ENUMERATION("TypeCode", "System", type_code_members),
    [CS_NUMBER_STYLES] = ENUMERATION("NumberStyles", GLOBALIZATION, number_style_members),
    [CS_TIME_STYLES] = ENUMERATION("DateTimeStyles", GLOBALIZATION, time_style_members),
    [CS_REGEX_OPTIONS] = ENUMERATION("RegexOptions", REGULAR_EXPRESSIONS, regex_option_members),
    [CS_OFFSET] = {"DateTimeOffset",
                   "System",
                   {offset_members, date_members, tick_members, time_parse_members, VALUE_TYPE},
                   " EqualsExact FromFileTime ToFileTime "},
    [CS_ZONE] =
        {"TimeZoneInfo",
         "System",
         {zone_members},
         " CreateCustomTimeZone DaylightName DisplayName GetAdjustmentRules GetSystemTimeZones"
         " StandardName SupportsDaylightSavingTime ToString "},
    [CS_URI] = {"Uri",
                "System",
                {uri_members, uri_escape_members, object_members},
                " CheckHostName DnsSafeHost Equals GetComponents GetLeftPart HexEscape "
                "HostNameType IsBaseOf"
                " IsFile IsLoopback IsWellFormedUriString MakeRelativeUri new/2 "},
    [CS_REGEX] = {"Regex",
                  REGULAR_EXPRESSIONS,
                  {regex_members, object_members},
                  " GetGroupNames GetGroupNumbers GroupNameFromNumber GroupNumberFromName Options"
                  " IsMatch/2 Match/2 Match/3 Matches/2 Replace/4 Split/3 "},
    [CS_MATCH] = {"Match",
                  REGULAR_EXPRESSIONS,
                  {match_members, group_members, object_members},
                  " Captures Empty NextMatch Result "},
    [CS_GROUPS] = {"GroupCollection",
                   REGULAR_EXPRESSIONS,
                   {groups_members, object_members},
                   LINQ "Cast OfType "},
    [CS_GROUP] = {"Group", REGULAR_EXPRESSIONS, {group_members, object_members}, " Captures "},
    [CS_MATH] = {"Math", "System", {math_members}, " DivRem "},
    [CS_CONVERT] =
        {"Convert",
         "System",
         {convert_members, base64_members},
         " ChangeType DBNull FromBase64CharArray IsDBNull ToBase64CharArray ToBase64String/2 "},
    [CS_BIT_CONVERTER] = {"BitConverter", "System", {bit_converter_members}, ""},
    [CS_WEB_UTILITY] = {"WebUtility", "System.Net", {web_utility_members}, MISSING_ON_THE_WEB},
    [CS_HTTP_UTILITY] = {"HttpUtility",
                         "System.Web",
                         {http_utility_members, web_utility_members},
                         MISSING_ON_THE_WEB},
    [CS_ROOT] =
        {"Object", "System", {root_members}, " new Equals/2 ReferenceEquals/2 ", " object "},
    [CS_ENVIRONMENT] =
        {"Environment",
         "System",
         {environment_members},
         " CurrentDirectory GetEnvironmentVariable Is64BitProcess MachineName OSVersion"
         " ProcessorCount TickCount UserName Version "},
    [CS_PATH] = {"Path",
                 "System.IO",
                 {path_members},
                 " GetFullPath GetInvalidFileNameChars GetInvalidPathChars GetRandomFileName "
                 "GetTempPath Combine/1 "},
};

static const Class nullable_class = {
    "Nullable", "System", {nullable_members, nullable_object_members}, .missing = ""};

static const char missing_types[] =
    " System Microsoft Newtonsoft SQL SqlArray SqlMap FILE PARTITION Array CharUnicodeInfo DBNull "
    "Enum"
    " Enumerable File HashAlgorithm IPAddress Nullable TimeZone Tuple "
    "Version ";

static bool is_listed(const char *list, Str name) {
    return list && name.len && words_contain(list, name, false);
}

const Class *class_get(ClassId id) { return &classes[id]; }

ClassId class_of(Type type) {
    bool is_opaque = type.kind == TYPE_PACKED && !type.length && type.flavor;
    if (type.kind != TYPE_ENUM && !is_opaque) return (ClassId)type.kind;
    return (ClassId)(CS_ENCODING + type.flavor - ENUM_ENCODING);
}

bool type_is_reference(Type type) {
    if (shape_kind(type)) return shape_kind(type) != SHAPE_PAIR;
    ClassId id = class_of(type);
    return id == CS_STRING || id == CS_BYTES || id == CS_ARRAY ||
           (id >= CS_ENCODING && id < CS_DAY_OF_WEEK) || id > CS_OFFSET;
}

Type class_type(ClassId id) {
    if (id == CS_DECIMAL) return CSHARP_DECIMAL;
    if (id == CS_CHARS || id == CS_MORE_CHARS) return array_type(TYPE(CHAR));
    if (id == CS_STRINGS) return array_type(NULLABLE(STRING));
    if (id == CS_MATCHES) return sequence_type(SHAPE_LIST, class_type(CS_MATCH));
    Type type = {.kind = (TypeKind)id};
    if (id >= CS_ENCODING) {
        type = (Type){.kind = id < CS_OFFSET ? TYPE_ENUM : TYPE_PACKED,
                      .flavor = id - CS_ENCODING + ENUM_ENCODING};
    }
    return type_nullable(type, type_is_reference(type));
}

static bool is_named(const Class *class, Str name) {
    size_t skipped = strlen(class->namespace) + 1;
    if (name.len > skipped && str_starts_with(name, str_from(class->namespace)) &&
        name.ptr[skipped - 1] == '.') {
        name = str_slice(name, skipped, name.len);
    }
    return str_is(name, class->name) || is_listed(class->aliases, name);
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

const char *csharp_name(Arena *arena, Type type) {
    if (shape_kind(type)) return shape_name(arena, type);
    const char *name =
        class_of(type) >= CS_ENCODING ? classes[class_of(type)].name : type_name(type);
    bool marked = type.nullable && type.kind != TYPE_NULL && !type_is_reference(type);
    return marked ? str_format(arena, "%s?", name).ptr : name;
}
