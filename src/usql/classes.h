// The .NET types that tarn knows, and their members, each of which is a row in a table.
#pragma once

#include "usql/typing.h"

// A class that has a TypeKind to itself has that kind's number.
typedef enum {
    CS_NONE = TYPE_NULL,
    CS_BOOL = TYPE_BOOL,
    CS_SBYTE = TYPE_INT8,
    CS_BYTE = TYPE_UINT8,
    CS_SHORT = TYPE_INT16,
    CS_USHORT = TYPE_UINT16,
    CS_INT = TYPE_INT32,
    CS_UINT = TYPE_UINT32,
    CS_LONG = TYPE_INT64,
    CS_ULONG = TYPE_UINT64,
    CS_FLOAT = TYPE_FLOAT,
    CS_DOUBLE = TYPE_DOUBLE,
    CS_DECIMAL = TYPE_DECIMAL,
    CS_CHAR = TYPE_CHAR,
    CS_DATETIME = TYPE_TIMESTAMP,
    CS_STRING = TYPE_STRING,
    CS_GUID = TYPE_GUID,
    CS_BYTES = TYPE_BINARY,
    CS_TIMESPAN = TYPE_TIMESPAN,
    CS_ARRAY = TYPE_PACKED,
    // The rest that have values are flavors, from ENUM_ENCODING on. References in a TYPE_ENUM:
    CS_ENCODING = TYPE_KINDS,
    CS_CULTURE,
    CS_TEXT_INFO,
    CS_CALENDAR,
    CS_COMPARER,
    CS_RANDOM,
    CS_TYPE,
    CS_MD5,
    CS_SHA1,
    CS_SHA256,
    CS_SHA384,
    CS_SHA512,
    CS_THREAD,
    // Enumerations, the last three of flags:
    CS_DAY_OF_WEEK,
    CS_DATETIME_KIND,
    CS_MIDPOINT_ROUNDING,
    CS_COMPARISON,
    CS_SPLIT_OPTIONS,
    CS_WEEK_RULE,
    CS_URI_KIND,
    CS_NORMALIZATION,
    CS_TYPE_CODE,
    CS_NUMBER_STYLES,
    CS_TIME_STYLES,
    CS_REGEX_OPTIONS,
    // A structure and then references, in a TYPE_PACKED:
    CS_OFFSET,
    CS_ZONE,
    CS_URI,
    CS_REGEX,
    CS_MATCH,
    CS_GROUPS,
    CS_GROUP,
    // Static classes.
    CS_MATH,
    CS_CONVERT,
    CS_BIT_CONVERTER,
    CS_WEB_UTILITY,
    CS_HTTP_UTILITY,
    CS_ENVIRONMENT,
    CS_ROOT,  // Object
    CS_PATH,
    CS_CLASS_COUNT,
    // These stand only in signatures.
    CS_CHARS,
    CS_STRINGS,
    CS_MATCHES,
    CS_SELF,          // The class that the member was found in, not nullable.
    CS_ELEMENT,       // Of the array that is the receiver.
    CS_NUMBER,        // The one numeric type that all such arguments are promoted to.
    CS_OBJECT,        // Any value, as it is.
    CS_MORE_OBJECTS,  // params object[], passed as separate arguments.
    CS_MORE_CHARS,    // params char[], passed as one array.
} ClassId;

typedef enum { FORM_METHOD, FORM_PROPERTY, FORM_STATIC_METHOD, FORM_STATIC_PROPERTY } Form;

enum { MOST_PARAMETERS = 8 };

typedef struct Member Member;
// Builds a member out of other expressions. `args` start with the receiver, if there is one.
// Gives null if it does not take their types.
typedef const Expr *Expansion(const Site *at, Type result, Exprs args);

// Of the rows with one name, the first that takes the arguments is chosen.
struct Member {
    Form form;
    ClassId result, parameters[MOST_PARAMETERS];
    Function function;  // Holds the name. Its arguments start with the receiver, if there is one.
    Expansion *expand;  // Replaces the call.
    double constant;    // The value, if there is no other way to compute it.
    const char *text;   // The same, for a type with cells.
};

// A constructor is a static method, and an indexer a method, of these names.
#define CONSTRUCTOR "new"
#define INDEXER "[...]"

#define UNBRACKET(...) __VA_ARGS__
#define SIGNATURE(form_, result_, parameters_) \
    .form = FORM_##form_, .result = (result_), .parameters = {UNBRACKET parameters_}
// METHOD(CS_STRING, "Substring", (CS_INT, CS_INT), .kernel = substring, .required = 1)
#define METHOD(result, name_, parameters, ...)                                             \
    {                                                                                      \
        SIGNATURE(METHOD, result, parameters), .function = {.name = (name_), __VA_ARGS__ } \
    }
#define STATIC(result, name_, parameters, ...)                                                    \
    {                                                                                             \
        SIGNATURE(STATIC_METHOD, result, parameters), .function = {.name = (name_), __VA_ARGS__ } \
    }
#define PROPERTY(result, name_, ...)                                                 \
    {                                                                                \
        SIGNATURE(PROPERTY, result, ()), .function = {.name = (name_), __VA_ARGS__ } \
    }
#define CONSTANT(result, name_, value) \
    { SIGNATURE(STATIC_PROPERTY, result, ()), .function.name = (name_), .constant = (value) }
#define TEXT_CONSTANT(result, name_, text_) \
    { SIGNATURE(STATIC_PROPERTY, result, ()), .function.name = (name_), .text = (text_) }
#define EXPANDED(form, result, name_, parameters, expansion) \
    { SIGNATURE(form, result, parameters), .function.name = (name_), .expand = (expansion) }

// For Function.required.
#define NO_NULLS UINT32_MAX

typedef struct {
    const char *name, *namespace;
    const Member *tables[8];  // Each ends with an empty row.
    // What .NET has and tarn lacks, with a blank on each side of a name. `Name/3` stands for the
    // overloads that take three arguments.
    const char *missing;
    const char *aliases;  // Other classes of the namespace that are the same here, listed alike.
} Class;

extern const Member root_members[], object_members[], hashable_members[], nullable_object_members[],
    type_members[], enumeration_members[], plain_parse_members[], number_parse_members[],
    time_parse_members[], guid_parse_members[], tick_members[], date_members[], offset_members[],
    zone_members[], culture_members[], format_info_members[], text_info_members[],
    calendar_members[], thread_members[], comparer_members[], random_members[], digest_members[],
    regex_members[], match_members[], groups_members[], group_members[], uri_members[],
    uri_escape_members[], web_utility_members[], http_utility_members[], environment_members[],
    day_of_week_members[], datetime_kind_members[], midpoint_members[], comparison_members[],
    split_option_members[], week_rule_members[], uri_kind_members[], normalization_members[],
    type_code_members[], number_style_members[], time_style_members[], regex_option_members[];
extern const Member value_members[], nullable_members[], number_members[], real_members[],
    decimal_members[], bool_members[], char_members[], guid_members[], string_members[],
    search_members[], format_members[], formattable_members[], array_members[], datetime_members[],
    timespan_members[], math_members[], convert_members[], encoding_members[], base64_members[],
    bit_converter_members[], path_members[];

const Class *class_get(ClassId id);
const Member *class_next(const Class *class, const Member *member);
#define EACH_MEMBER(member, class) \
    for (const Member *member = (class)->tables[0]; member; member = class_next(class, member))
ClassId class_of(Type type);
Type class_type(ClassId id);
// By its keyword, its name or its full name; CS_NONE if there is none.
ClassId class_find(Str name);
// The class whose members a value of `type` has: Nullable for a `T?`.
const Class *class_of_receiver(Type type);
// Whether .NET has a member of this name in the class, and tarn has not.
bool class_lacks(const Class *class, Str member);
// Whether .NET has a type or namespace of this name, and tarn has not.
bool is_missing_type(Str name);
// Whether values of any class have a member of this name.
bool is_instance_member(Str name);

// A use of a member. `receiver` is null for a static one.
typedef struct {
    ClassId owner;
    const Expr *receiver;
    Str name;
    bool called;
    Exprs args;
} Access;
MUST_USE bool type_member(const Site *at, const Access *access, const Expr **out);

// members/evaluator.c: Regex.Replace with a lambda. `access` has no arguments yet.
bool has_evaluator(const Access *access, const Node *call);
MUST_USE bool type_evaluator(const Site *at, Access access, const Node *call, const Expr **out);

// Expansions that several tables use.
Expansion expand_cast, expand_default, expand_least, expand_greatest, value_or_default;

// The values of StringComparison, in .NET's order.
typedef enum {
    COMPARE_CULTURE,
    COMPARE_CULTURE_IGNORE_CASE,
    COMPARE_INVARIANT,
    COMPARE_INVARIANT_IGNORE_CASE,
    COMPARE_ORDINAL,
    COMPARE_ORDINAL_IGNORE_CASE,
} StringComparison;
