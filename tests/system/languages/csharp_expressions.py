"""Random, well-typed C# expressions.

A rule is a template in which `<type>` stands for any expression of that type, and `<#pool>` for one
literal of a pool. The literals of POOLS whose name is a type are also the values of columns.
"""

import re

INTEGERS = ["sbyte", "byte", "short", "ushort", "int", "uint", "long", "ulong"]
NUMBERS = [*INTEGERS, "float", "double", "decimal"]
CLASSES = dict(
    zip(
        NUMBERS,
        re.split(" ", "SByte Byte Int16 UInt16 Int32 UInt32 Int64 UInt64 Single Double Decimal"),
        strict=True,
    )
)


def items(text):
    return [item.strip() for item in re.split(r"¦|\n", text) if item.strip()]


def strings(text):
    return ['@"' + item.replace('"', '""') + '"' for item in re.split(r"¦|\n *", text)]


def members(name, text):
    return [f"{name}.{member}" for member in text.split()]


# Mono knows a zone by the name of its file.
ZONES = {
    "Pacific Standard Time": "America/Los_Angeles",
    "W. Europe Standard Time": "Europe/Berlin",
    "India Standard Time": "Asia/Kolkata",
}

POOLS = {
    "bool": ["true", "false"],
    "sbyte": [f"(sbyte) ({n})" for n in (0, 5, -1, 127, -128)],
    "byte": [f"(byte) {n}" for n in (0, 1, 65, 200, 255)],
    "short": [f"(short) ({n})" for n in (0, 12, -300, 32767, -32768)],
    "ushort": [f"(ushort) {n}" for n in (0, 97, 40000, 65535)],
    "int": items(
        "0 ¦ 1 ¦ 2 ¦ 3 ¦ 7 ¦ -1 ¦ -5 ¦ 33 ¦ 1000 ¦ 123456789 ¦ int.MaxValue ¦ int.MinValue"
    ),
    "uint": items("0U ¦ 1U ¦ 9U ¦ 3000000000U ¦ uint.MaxValue"),
    "long": items("0L ¦ 4L ¦ -1L ¦ 86400L ¦ -5000000000L ¦ long.MaxValue ¦ long.MinValue"),
    "ulong": items("0UL ¦ 6UL ¦ 10000000000000000000UL ¦ ulong.MaxValue"),
    "float": items("0f ¦ 1.5f ¦ -0.1f ¦ 16777217f ¦ 3e20f ¦ 1234.567f ¦ float.NaN"),
    "double": items(
        """0.0 ¦ 0.5 ¦ 2.5 ¦ -1.5 ¦ 2.675 ¦ 0.1 ¦ 1e15 ¦ 1e-5 ¦ -1234567.891 ¦ 99.995 ¦ 1e300
        double.NaN ¦ double.NegativeInfinity"""
    ),
    "decimal": items("0m ¦ 1m ¦ 2.5m ¦ -3.5m ¦ 0.125m ¦ 1234567.891m ¦ -0.004m ¦ 40m"),
    "char": items(r"'a' ¦ 'Z' ¦ '7' ¦ ' ' ¦ ',' ¦ '-' ¦ 'é' ¦ '\t' ¦ '$' ¦ 'Ж'"),
    "string": [
        "(string) null",
        *strings(
            """¦a¦Abc¦abc¦ a b  c ¦a,b,,c¦Été à Ж¦ID-42, id-7¦12¦-7¦1.5¦x=1&y=a b¦banana
        o'neil mc-GEE
            <b>"R&D"</b>¦aa11 bb22"""
        ),
    ],
    "DateTime": [
        f"new DateTime({parts})"
        for parts in items(
            """2024, 2, 29 ¦ 1999, 12, 31, 23, 59, 59, 999 ¦ 1969, 7, 20, 20, 17, 40 ¦ 1, 1, 1
            2021, 1, 3, 12, 0, 0, 50 ¦ 9999, 12, 31 ¦ 2018, 11, 4, 1, 30, 0
        2018, 3, 11, 2, 30, 0"""
        )
    ],
    "Guid": ['new Guid("0a1b2c3d-1111-4222-8333-44445555666f")', "Guid.Empty"],
    "small": items("0 ¦ 0 ¦ 1 ¦ 1 ¦ 2 ¦ 3 ¦ 5 ¦ -1"),
    "base": items("2 ¦ 8 ¦ 10 ¦ 16"),
    "amount": items("0.5 ¦ 1 ¦ -36.25 ¦ 1000.0625 ¦ 90 ¦ 1e12"),
    "number_text": strings(
        """0¦12¦ -7 ¦+3¦1,234¦1,234.5¦1.234,5¦1e3¦2.5E-1¦(5)¦5-¦$1,200.5¦ff¦7FFFFFFF¦FFFFFFFE¦300
        .5¦5.¦
        99999999999¦1 2¦NaN¦-Infinity¦12.00¦- 1¦1e¦0x10¦101"""
    ),
    "time_text": strings(
        """2020-01-02¦1/2/2020¦13/2/2020¦2020-01-02T03:04:05¦2020-01-02 03:04:05.678Z¦March 4, 2019
        2020-06-07T08:09:10+02:00¦4 Mar 2019 5:06 PM¦Tue, 05 Mar 2019 06:07:08 GMT¦2020-02-30
        20200102
        02.01.2020¦2020/1/2 24:00¦12/31/99¦2020-01¦x"""
    ),
    "span_text": strings(
        "5¦1:2¦01:02:03¦-1.02:03:04.5¦1:2:3:4¦25:00¦25:00:00¦1:60¦1.2¦ 0:0:1.25 ¦1.2:3¦¦1:2:3."
    ),
    "number_format": strings(
        """F0¦F2¦N¦N1¦E3¦e0¦G5¦0.00¦#,##0.#¦000¦0.0%¦#.##;(#.##);nil¦0.0e+00¦#,¦'n'0¦D4¦X¦x8¦Q
        F20"""
    ),
    "time_format": strings(
        """d¦D¦f¦F¦g¦G¦M¦s¦t¦T¦u¦R¦Y¦yyyy-MM-dd¦yyyyMMddHHmmss¦dd/MM/yy h:m:s tt¦ddd d MMM yyyy¦Z
        HH:mm:ss.fff¦ss.FFF¦dddd, MMMM¦'at' H\\h¦%d"""
    ),
    "plain_time_format": strings("s¦u¦R¦yyyy/MM/dd HH:mm¦dddd d MMMM yyyy¦d"),
    "dated_format": strings(
        "s¦u¦R¦d¦G¦yyyy-MM-dd¦M/d/yyyy¦yyyyMMdd¦d MMM yyyy h:mm tt¦yyyy-MM-ddTHH:mm:ssK"
    ),
    "formats": ['new[] {"G", "s", "yyyyMMdd"}', 'new[] {"d", "R", "u"}'],
    "none": members("DateTimeStyles", "None AllowWhiteSpaces"),
    "span_format": strings(r"c¦g¦G¦hh\:mm¦d\.hh\:mm\:ss\.fff¦%h¦hh:mm"),
    "pattern": strings(
        r"""a¦\d+¦\w+¦\s*¦^[a-c]¦(\w)(\w)¦(?<n>\d)(\w)?¦(.)\1¦(?<=-)\d+¦\b¦[^\W\d]+¦a|b|¦(a)|(b)
        [a-z-[b]]+¦$
        (?i)ab¦\p{Lu}¦(?<n>a)(n)\k<n>¦(?x) a \s #b¦[[:a]¦a{,2}¦\u00e9¦(¦\q¦(?n)(a)(?<n>.)¦,\s?
        .*?c¦(a)?(?(1)b|c)"""
    ),
    "replacement": strings("¦-¦[$1]¦$2$1¦${n}¦$&$&¦$$¦$`¦$'¦$+¦$9¦$"),
    "url": strings(
        """http://Example.com¦https://u:p@a.b:8443/x/../y/z.html?q=a b&r=%41#top
        http://a.b:80/a%20b/¦x/y
        ftp://h/é¦http://¦a%2Fb+c%zz%C3%A9¦&lt;&eacute;&#65;&#x42;&no;"""
    ),
    "path": strings("a/b.c.txt¦b¦/x/.cfg¦x/y.¦x.d/y"),
    "zone": [f'"{name}"' for name in ZONES],
    "recent": [
        f"new DateTime(2018, {day}, {hour}, 30, 0)"
        for day in ("1, 9", "3, 11", "3, 25", "7, 1", "11, 4")
        for hour in (0, 1, 2, 12)
    ],
    "culture": ["CultureInfo.InvariantCulture", 'new CultureInfo("en-US")'],
    "any_culture": [f'new CultureInfo("{name}")' for name in ("", "en-US", "en-GB", "de-DE")],
    "ordinal": members("StringComparison", "Ordinal OrdinalIgnoreCase"),
    "split": members("StringSplitOptions", "None RemoveEmptyEntries"),
    "midpoint": members("MidpointRounding", "ToEven AwayFromZero"),
    "styles": members("NumberStyles", "None Integer Number Float Any HexNumber AllowThousands"),
    "options": members("RegexOptions", "None IgnoreCase Multiline ExplicitCapture"),
    "rule": members("CalendarWeekRule", "FirstDay FirstFullWeek FirstFourDayWeek"),
    "encoding": members("Encoding", "UTF8 Unicode BigEndianUnicode ASCII UTF32"),
    "digest": [
        f"System.Security.Cryptography.{n}.Create()" for n in ("MD5", "SHA1", "SHA256", "SHA512")
    ],
    "arithmetic": items("+ ¦ - ¦ * ¦ / ¦ %"),
    "bitwise": items("& ¦ | ¦ ^"),
    "test": items("== ¦ != ¦ < ¦ <= ¦ > ¦ >="),
    "unit": items("Days ¦ Hours ¦ Minutes ¦ Seconds ¦ Milliseconds"),
    "part": items("Year ¦ Month ¦ Day ¦ Hour ¦ Minute ¦ Second ¦ Millisecond ¦ DayOfYear"),
    "is": items(
        "Digit ¦ Letter ¦ LetterOrDigit ¦ Upper ¦ Lower ¦ WhiteSpace ¦ Punctuation ¦ Symbol"
    ),
    "uri_part": items("Host ¦ Scheme ¦ AbsolutePath ¦ Query ¦ Fragment ¦ Authority ¦ AbsoluteUri"),
}
COLUMN_TYPES = ["bool", *NUMBERS, "char", "string", "DateTime", "Guid"]
for plain in ("bool", "int", "long", "double", "decimal", "DateTime"):
    COLUMN_TYPES.append(f"{plain}?")
    POOLS[f"{plain}?"] = [f"({plain}?) ({v})" for v in [*POOLS[plain][:5], "null", "null"]]

# Left out, since Mono differs from .NET Framework there: Math.Pow(NaN, 0), HtmlEncode past Latin-1,
# folders, and an operand that can throw after a null one, which mcs skips.
RULES = {
    "bool": """!<bool> ¦ <bool> && <bool> ¦ <bool> || <bool> ¦ <bool> <#bitwise> <bool>
        <string> == <string> ¦ <DateTime> <#test> <DateTime?> ¦ <TimeSpan> <#test> <TimeSpan>
        <int?> <#test> <double?> ¦ <decimal?> <#test> <long> ¦ <char> <#test> <int>
        <Guid> != <Guid>
        <uint> <#test> <int> ¦ <float> <#test> <double> ¦ <Offset> <#test> <Offset>
        <int?>.HasValue
        <string>.Contains(<string>) ¦ <string>.StartsWith(<string>, <#ordinal>)
        <string>.EndsWith(<string>, <#ordinal>) ¦ String.Equals(<string>, <string>, <#ordinal>)
        Object.Equals(<int?>, <int>) ¦ Equals(<string>, <string>) ¦ Object.Equals(<int>, <long>)
        String.IsNullOrEmpty(<string>) ¦ String.IsNullOrWhiteSpace(<string>) ¦ Char.Is<#is>(<char>)
        Char.Is<#is>(<string>, <#small>) ¦ double.IsNaN(<double>) ¦ float.IsInfinity(<float>)
        Convert.ToBoolean(<double>) ¦ DateTime.IsLeapYear(<int>) ¦ <int>.Equals(<short>)
        Regex.IsMatch(<string>, <#pattern>, <#options>) ¦ <Group>.Success ¦ <bool?> == <bool>
        <strings>.Contains(<string>) ¦ <ints>.Any(x => x > <int>)
        <string>.All(x => x != <char>)""",
    "bool?": "<bool?> <#bitwise> <bool?> ¦ !<bool?> ¦ <string>?.Contains(<string>)",
    "int": """<int> <#arithmetic> <short> ¦ <byte> <#arithmetic> <char> ¦ -<sbyte> ¦ ~<ushort>
        <string>.Length ¦ <string>.IndexOf(<char>)
        <string>.IndexOf(<string>, <#small>, <#ordinal>)
        <string>.LastIndexOf(<char>) ¦ <string>.LastIndexOf(<char>, <#small>, <#small>)
        <string>.IndexOfAny(new[] {<char>, <char>}, <#small>) ¦ <DateTime>.<#part>
        <Offset>.<#part>
        Math.Sign(String.CompareOrdinal(<string>, <string>)) ¦ Math.Sign(<double>)
        <TimeSpan>.<#unit>
        Math.Sign(String.Compare(<string>, <#small>, <string>, <#small>, <#small>, <#ordinal>))
        (int) <DateTime>.DayOfWeek ¦ <DateTime>.CompareTo(<DateTime>) ¦ <double>.CompareTo(<double>)
        <Group>.Index ¦ <Group>.Length ¦ Regex.Matches(<string>, <#pattern>).Count ¦ <bytes>.Length
        Regex.Match(<string>, <#pattern>).Groups.Count ¦ BitConverter.ToInt32(<bytes>, <#small>)
        new Random(<int>).Next(<int>, <int>) ¦ new Random(<int>).Next() ¦ <long>.GetHashCode()
        <#culture>.Calendar.GetWeekOfYear(<DateTime>, <#rule>, <DateTime>.DayOfWeek)
        new Uri(<#url>).Port
        DateTime.DaysInMonth(<int>, <#small>) ¦ Convert.ToInt32(<bool>) ¦ <strings>.Length
        <ints>.Sum() ¦ <ints>.Count(x => x % 2 == 0) ¦ <ints>.FirstOrDefault() ¦ <ints>.Max()
        <ints>.Aggregate(<int>, (x, y) => x * 31 + y)""",
    "int?": """<int?> <#arithmetic> <int?> ¦ <string>?.Length ¦ (int?) <long?> ¦ -<int?>
        <int?> << <int?> ¦ <DateTime?>?.Year""",
    "uint": "<uint> <#arithmetic> <byte>",
    "long": """<short> <#arithmetic> <uint> ¦ -<uint> ¦ <DateTime>.Ticks ¦ <TimeSpan>.Ticks
        Math.BigMul(<int>, <int>) ¦ <Offset>.ToUnixTimeSeconds() ¦ <Offset>.UtcTicks""",
    "long?": "<long?> <#arithmetic> <int?> ¦ checked(<long?> * <long?>)",
    "float": "(float) (<float> <#arithmetic> <short>)",
    "double": """<double> <#arithmetic> <long> ¦ <float> <#arithmetic> <double>
        Math.Floor(<double>)
        Math.Round(<double>, <#small>) ¦ Math.Round(<double>, <#midpoint>) ¦ Math.Sqrt(<double>)
        Math.Ceiling(<double>) ¦ Math.Truncate(<double>) ¦ Math.Pow(<double>, <#base>)
        Math.Log(<double>) ¦ <TimeSpan>.Total<#unit> ¦ <DateTime>.ToOADate()
        new Random(<int>).NextDouble()
        Char.GetNumericValue(<char>)""",
    "double?": "<double?> <#arithmetic> <int?>",
    "decimal": """Math.Round(<decimal> / <#decimal>, 4) ¦ <decimal> * <short>
        <decimal> % <decimal>
        Math.Round(<decimal>, <#small>, <#midpoint>) ¦ Math.Floor(<decimal>)
        Decimal.Negate(<decimal>)""",
    "decimal?": "<decimal?> + <int?>",
    "char": """<string>[<#small>] ¦ Char.ToUpper(<char>) ¦ Char.ToLowerInvariant(<char>)
        (char) <byte>
        Convert.ToChar(<string>)""",
    "string": """<string> + <string> ¦ <string> + <int?> ¦ <double> + <string>
        <string> + <char> + <bool>
        <string> + <DateTime> ¦ <string> ?? <string> ¦ <string>.Substring(<#small>)
        <string>?.Trim()
        <string>.Substring(<#small>, <#small>) ¦ <string>.Remove(<#small>, <#small>)
        <string>.ToUpper()
        <string>.Insert(<#small>, <string>) ¦ <string>.Replace(<string>, <string>)
        <string>.ToLower()
        <string>.Replace(<char>, <char>) ¦ <string>.TrimEnd(<char>, <char>) ¦ <string>.TrimStart()
        <string>.PadLeft(<byte>, <char>) ¦ <string>.PadRight(<#small>) ¦ <strings>[<#small>]
        String.Join(<string>, <strings>) ¦ String.Join("|", <ints>)
        String.Concat(<string>, <long>)
        String.Format("{0,6}|{1,-4}|{0:F1}", <double>, <string>) ¦ $"{<#int>:N0}{{{<#double>,8}"
        String.Format(<#any_culture>, "{0:N2} {1}", <decimal>, <double>)
        new string(<char>, <#small>)
        <int>.ToString(<#number_format>) ¦ <double>.ToString(<#number_format>, <#any_culture>)
        <decimal>.ToString(<#number_format>) ¦ <float>.ToString()
        <ulong>.ToString(<#number_format>)
        <double>.ToString("R") ¦ <DateTime>.ToString(<#time_format>, <#culture>)
        <DateTime?>.ToString()
        <DateTime>.ToString(<#plain_time_format>, <#any_culture>) ¦ <DateTime>.DayOfWeek.ToString()
        <TimeSpan>.ToString(<#span_format>) ¦ <TimeSpan>.ToString() ¦ <Offset>.ToString("o")
        <Offset>.ToString() ¦ <Offset>.ToString(<#time_format>) ¦ <Guid>.ToString("N")
        <Group>.Value
        Convert.ToString(<long>, <#base>) ¦ Convert.ToString(<short>, <#base>)
        Convert.ToString(<int?>)
        Convert.ToBase64String(<bytes>) ¦ BitConverter.ToString(<bytes>)
        Encoding.UTF8.GetString(Encoding.UTF8.GetBytes(<string>))
        Regex.Replace(<string>, <#pattern>, <#replacement>) ¦ Regex.Escape(<string>)
        Regex.Replace(<string>, <#pattern>, x => x.Value.ToUpper() + x.Index)
        new Regex(<#pattern>, <#options>).Replace(<string>, <#replacement>, <#small>)
        Uri.EscapeDataString(<string>) ¦ Uri.UnescapeDataString(<#url>)
        new Uri(<#url>).<#uri_part>
        System.Net.WebUtility.UrlEncode(<string>) ¦ System.Net.WebUtility.UrlDecode(<#url>)
        System.Net.WebUtility.HtmlEncode(<string>.Replace('Ж', 'z').Replace('ж', 'z'))
        System.Net.WebUtility.HtmlDecode(<#url>)
        System.IO.Path.GetExtension(<#path>) ¦ System.IO.Path.ChangeExtension(<#path>, <string>)
        System.IO.Path.GetFileNameWithoutExtension(<#path>)
        <#culture>.TextInfo.ToTitleCase(<string>)
        <string>.Normalize(NormalizationForm.FormD) ¦ <short>.GetType().Name ¦ <#styles>.ToString()
        new string(<string>.Reverse().ToArray()) ¦ <strings>.LastOrDefault()""",
    "strings": """<string>.Split(<char>) ¦ <string>.Split()
        <string>.Split(new[] {<char>}, <#small>, <#split>)
        <string>.Split(new[] {<string>, ", "}, <#split>) ¦ Regex.Split(<string>, <#pattern>)
        new[] {<string>, <string>} ¦ <strings>.Where(x => x != <string>).ToArray()
        <strings>.Select(x => x + <char>).Distinct().ToArray()
        <strings>.Skip(<#small>).ToArray()""",
    "ints": """new[] {<int>, <int>, <int>} ¦ Enumerable.Range(<short>, <#small>)
        <ints>.OrderBy(x => -x)
        <strings>.Select(x => x.Length).ToList() ¦ <ints>.Take(<#small>) ¦ <ints>.Concat(<ints>)
        <ints>.Select((x, i) => x * i).ToArray() ¦ <ints>.Except(<ints>)""",
    "bytes": """<#encoding>.GetBytes(<string>) ¦ <#digest>.ComputeHash(<bytes>)
        <Guid>.ToByteArray()
        BitConverter.GetBytes(<long>) ¦ Convert.FromBase64String(<string>)""",
    "Guid": 'new Guid(<bytes>) ¦ Guid.Parse(<Guid>.ToString("B"))',
    "Group": """Regex.Match(<string>, <#pattern>)
        Regex.Match(<string>, <#pattern>).Groups[<#small>]
        Regex.Match(<string>, <#pattern>, <#options>).Groups["n"]""",
    "DateTime": """<DateTime>.Add<#unit>(<#amount>) ¦ <DateTime>.AddMonths(<int>) ¦ <DateTime>.Date
        <DateTime>.AddYears(<#small>) ¦ <DateTime> + <TimeSpan> ¦ <DateTime>.Subtract(<TimeSpan>)
        DateTime.Parse(<#time_text>, <#any_culture>) ¦ Convert.ToDateTime(<#time_text>)
        <Offset>.UtcDateTime
        DateTime.ParseExact(<#time_text>, <#dated_format>, <#culture>) ¦ <Offset>.DateTime
        DateTime.ParseExact(<DateTime>.ToString(<#dated_format>), <#formats>, null, <#none>)
        new DateTime(2000 + <#small>, <#small>, <byte>) ¦ DateTime.FromOADate(<#amount>)""",
    "Zoned": """TimeZoneInfo.ConvertTimeFromUtc(<#recent>, <Zone>)
        TimeZoneInfo.ConvertTimeToUtc(<#recent>, <Zone>) ¦ <Zone>.GetUtcOffset(<#recent>)
        TimeZoneInfo.ConvertTime(new DateTimeOffset(<#recent>), <Zone>)""",
    "Zone": "TimeZoneInfo.FindSystemTimeZoneById(<#zone>)",
    "DateTime?": "<DateTime?> + TimeSpan.FromHours(<#small>)",
    "TimeSpan": """<DateTime> - <DateTime> ¦ TimeSpan.From<#unit>(<#amount>) ¦ <DateTime>.TimeOfDay
        new TimeSpan(<short>, <int>, <#small>) ¦ -<TimeSpan> ¦ <TimeSpan> + <TimeSpan>
        <Offset>.Offset
        TimeSpan.Parse(<#span_text>) ¦ <Offset> - <Offset> ¦ <TimeSpan>.Duration()
        TimeSpan.ParseExact(<#span_text>, @"hh\\:mm\\:ss", null)""",
    "Offset": """new DateTimeOffset(<DateTime>.AddTicks(0), TimeSpan.Zero)
        DateTimeOffset.Parse(<#time_text>)
        new DateTimeOffset(2020, 5, 6, 7, 8, 9, TimeSpan.FromMinutes(<#amount>))
        <Offset>.AddMonths(<#small>)
        <Offset>.ToOffset(TimeSpan.FromHours(<#small>)) ¦ <Offset> + <TimeSpan>
        <Offset>.ToUniversalTime()
        DateTimeOffset.FromUnixTimeSeconds(<long>) ¦ <Offset>.Add<#unit>(<#amount>)""",
}
RULES = {kind: items(RULES.get(kind, "")) for kind in [*RULES, *COLUMN_TYPES]}

for kind in COLUMN_TYPES:
    RULES[kind].append(f"<bool> ? <{kind}> : <{kind}>")
    if kind.endswith("?"):
        plain = kind[:-1]
        RULES[plain] += [
            f"<{kind}> ?? <{plain}>",
            f"<{kind}>.Value",
            f"<{kind}>.GetValueOrDefault()",
        ]
        RULES[kind].append(f"({kind}) <{plain}>")
for kind, name in CLASSES.items():
    RULES[kind] += [
        f"checked(({kind}) <number>)",
        f"Convert.To{name}(<number>)",
        f"Math.Max(<{kind}>, <{kind}>)",
        f"{kind}.Parse(<#number_text>)",
        f"{kind}.Parse(<#number_text>, <#styles>, <#any_culture>)",
        # C# leaves open what a real that is out of range becomes.
        f"({kind}) <{'integer' if kind in INTEGERS else 'number'}>",
    ]
    if kind in INTEGERS:
        RULES[kind].append(f"Convert.To{name}(<#number_text>, <#base>)")
    if kind in ("int", "uint", "long", "ulong"):
        RULES[kind] += [
            f"<{kind}> <#arithmetic> <{kind}>",
            f"checked(<{kind}> <#arithmetic> <{kind}>)",
            f"<{kind}> <#bitwise> ~<{kind}>",
            f"<{kind}> << <int>",
            f"<{kind}> >> <int>",
        ]
    if kind in ("short", "int", "long", "double", "decimal"):
        RULES[kind].append(f"Math.Abs(<{kind}>)")
for kind in ("int", "long", "double", "decimal"):
    body = f"{{ {kind} v; return {kind}.TryParse(p, out v) ? ({kind}?) v : null; }}"
    RULES[f"{kind}?"].append(f"((Func<string, {kind}?>) (p => {body}))(<#number_text>)")

# A literal of these pools is made up, half the time, of a few of the parts.
PARTS = {
    "number_format": items("0 ¦ 0 ¦ 00 ¦ # ¦ ## ¦ . ¦ , ¦ % ¦ ; ¦ E0 ¦ e+0 ¦ - ¦ x ¦ \\0"),
    "time_format": items(
        "y ¦ yyyy ¦ M ¦ MMM ¦ dd ¦ h ¦ HH ¦ m ¦ ss ¦ ff ¦ FFF ¦ tt ¦ / ¦ : ¦ . ¦ 'd'"
    ),
    "number_text": [*"01259.,-+ e()$", "12", "000"],
    "span_text": [*"012:::.-", "23", "59"],
    "pattern": items(
        r"""a ¦ b ¦ n ¦ . ¦ \d ¦ \w ¦ \W ¦ \s ¦ \b ¦ ^ ¦ $ ¦ | ¦ a* ¦ \w+ ¦ .*? ¦ \d?
        (a) ¦ (\w) ¦ (b|,) ¦ (?<n>.) ¦ (?=b) ¦ (?<!a) ¦ [^a] ¦ [A-Z] ¦ [-,] ¦ \w{2}
        (?i) ¦ (?:an)+ ¦ é"""
    ),
}

HOLE = re.compile(r"<(#?)([A-Za-z_]+\??)>")


class Generator:
    """Gives an expression in which the nth value is `¤n¤`, and the type and literal of each."""

    def __init__(self, random):
        self.random, self.values, self.lambdas = random, [], 0

    def expression(self, kind, depth):
        kind = self.random.choice({"number": NUMBERS, "integer": INTEGERS}.get(kind, [kind]))
        if kind in COLUMN_TYPES and depth <= 0:
            self.values.append((kind, self.random.choice(POOLS[kind])))
            return f"¤{len(self.values) - 1}¤"
        rules = [r for r in RULES[kind] if depth > 0 or f"<{kind}>" not in r]
        self.lambdas += 1
        rule = self.random.choice(rules)
        if "=>" in rule:  # C# refuses a parameter that hides another.
            rule = re.sub(r"\b[xyi]\b", rf"\g<0>{self.lambdas}", rule)
        # mcs loses a nullable result whose member is used at once, so its test marks such results.
        return (
            ("§(" if kind.endswith("?") else "(")
            + HOLE.sub(lambda hole: self.fill(hole, depth), rule)
            + ")"
        )

    def fill(self, hole, depth):
        if hole[2] in PARTS and self.random.random() < 0.5:
            parts = self.random.choices(PARTS[hole[2]], k=self.random.randint(2, 6))
            return '@"' + "".join(parts) + '"'
        if hole[1]:
            return self.random.choice(POOLS[hole[2]])
        return self.expression(hole[2], depth - self.random.choice([1, 1, 2, 3]))
