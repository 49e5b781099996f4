// The values of the enumerations, each in ascending order.
#include "convert/parse.h"
#include "usql/members/member.h"
#include "usql/regex/dialect.h"

#define VALUE(name, number) CONSTANT(CS_SELF, #name, number)

const Member day_of_week_members[] = {
    VALUE(Sunday, 0),   VALUE(Monday, 1), VALUE(Tuesday, 2),  VALUE(Wednesday, 3),
    VALUE(Thursday, 4), VALUE(Friday, 5), VALUE(Saturday, 6), {0},
};

const Member datetime_kind_members[] = {VALUE(Unspecified, 0), VALUE(Utc, 1), VALUE(Local, 2), {0}};

const Member midpoint_members[] = {VALUE(ToEven, 0), VALUE(AwayFromZero, 1), {0}};

const Member comparison_members[] = {
    VALUE(CurrentCulture, COMPARE_CULTURE),
    VALUE(CurrentCultureIgnoreCase, COMPARE_CULTURE_IGNORE_CASE),
    VALUE(InvariantCulture, COMPARE_INVARIANT),
    VALUE(InvariantCultureIgnoreCase, COMPARE_INVARIANT_IGNORE_CASE),
    VALUE(Ordinal, COMPARE_ORDINAL),
    VALUE(OrdinalIgnoreCase, COMPARE_ORDINAL_IGNORE_CASE),
    {0},
};

const Member split_option_members[] = {VALUE(None, 0), VALUE(RemoveEmptyEntries, 1), {0}};

const Member week_rule_members[] = {
    VALUE(FirstDay, 0), VALUE(FirstFullWeek, 1), VALUE(FirstFourDayWeek, 2), {0}};

const Member uri_kind_members[] = {
    VALUE(RelativeOrAbsolute, 0), VALUE(Absolute, 1), VALUE(Relative, 2), {0}};

const Member normalization_members[] = {
    VALUE(FormC, 1), VALUE(FormD, 2), VALUE(FormKC, 5), VALUE(FormKD, 6), {0}};

const Member number_style_members[] = {
    VALUE(None, 0),
    VALUE(AllowLeadingWhite, STYLE_LEADING_BLANKS),
    VALUE(AllowTrailingWhite, STYLE_TRAILING_BLANKS),
    VALUE(AllowLeadingSign, STYLE_LEADING_SIGN),
    VALUE(Integer, STYLES_INTEGER),
    VALUE(AllowTrailingSign, STYLE_TRAILING_SIGN),
    VALUE(AllowParentheses, STYLE_BRACKETS),
    VALUE(AllowDecimalPoint, STYLE_POINT),
    VALUE(AllowThousands, STYLE_THOUSANDS),
    VALUE(Number, STYLES_NUMBER),
    VALUE(AllowExponent, STYLE_EXPONENT),
    VALUE(Float, STYLES_FLOAT),
    VALUE(AllowCurrencySymbol, STYLE_CURRENCY),
    VALUE(Currency, STYLES_NUMBER | STYLE_BRACKETS | STYLE_CURRENCY),
    VALUE(Any, STYLE_HEXADECIMAL - 1),
    VALUE(AllowHexSpecifier, STYLE_HEXADECIMAL),
    VALUE(HexNumber, STYLE_HEXADECIMAL | STYLE_LEADING_BLANKS | STYLE_TRAILING_BLANKS),
    {0},
};

const Member time_style_members[] = {
    VALUE(None, 0),
    VALUE(AllowLeadingWhite, 1),
    VALUE(AllowTrailingWhite, 2),
    VALUE(AllowInnerWhite, 4),
    VALUE(AllowWhiteSpaces, 7),
    VALUE(NoCurrentDateDefault, 8),
    VALUE(AdjustToUniversal, 16),
    VALUE(AssumeLocal, 32),
    VALUE(AssumeUniversal, 64),
    VALUE(RoundtripKind, 128),
    {0},
};

const Member regex_option_members[] = {
    VALUE(None, 0),
    VALUE(IgnoreCase, REGEX_IGNORE_CASE),
    VALUE(Multiline, REGEX_MULTILINE),
    VALUE(ExplicitCapture, REGEX_EXPLICIT_CAPTURE),
    VALUE(Compiled, REGEX_COMPILED),
    VALUE(Singleline, REGEX_SINGLELINE),
    VALUE(IgnorePatternWhitespace, REGEX_IGNORE_BLANKS),
    VALUE(RightToLeft, REGEX_RIGHT_TO_LEFT),
    VALUE(ECMAScript, REGEX_ECMA_SCRIPT),
    VALUE(CultureInvariant, REGEX_CULTURE_INVARIANT),
    {0},
};

const Member type_code_members[] = {
    VALUE(Object, 1),
    VALUE(Boolean, 3),
    VALUE(Char, 4),
    VALUE(SByte, 5),
    VALUE(Byte, 6),
    VALUE(Int16, 7),
    VALUE(UInt16, 8),
    VALUE(Int32, 9),
    VALUE(UInt32, 10),
    VALUE(Int64, 11),
    VALUE(UInt64, 12),
    VALUE(Single, 13),
    VALUE(Double, 14),
    VALUE(Decimal, 15),
    VALUE(DateTime, 16),
    VALUE(String, 18),
    {0},
};
