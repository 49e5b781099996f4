// The @@ names and the functions that describe a connection and its server.
#include "bind/system/internal.h"

#define PRODUCT_VERSION "10.0.15225.0"  // Tools take a dedicated pool's abilities from it.

enum {
    PRODUCT_NUMBER = 10 << 24 | 15225,
    // ANSI_WARNINGS, _PADDING, _NULLS and _NULL_DFLT_ON, ARITHABORT, QUOTED_IDENTIFIER and
    // CONCAT_NULL_YIELDS_NULL.
    FIXED_OPTIONS = 8 | 16 | 32 | 1024 | 64 | 256 | 4096,
};

static Value number(int64_t n) { return value_integer(NULLABLE(INT32), n); }
static Value word(const char *text) { return value_text(SYSNAME, str_from(text)); }
static Value unless_empty(Type type, Str text) {
    return text.len ? value_text(type, text) : value_null(type);
}

static Value identity(LastIdentity last) {
    Type type = {.kind = TYPE_DECIMAL, .nullable = true, .precision = MOST_PRECISION};
    return last.known ? value_integer(type, last.value) : value_null(type);
}

typedef struct {
    const char *names;
    Value value;
} NamedValue;

static bool find_named(const NamedValue *values, size_t count, Str name, Value *out) {
    for (size_t i = 0; i < count; i++) {
        *out = values[i].value;
        if (words_contain(values[i].names, name, true)) return true;
    }
    return false;
}

// What is the same for every connection.
static bool find_server_fact(Str name, Value *out) {
    const NamedValue facts[] = {
        {"@@MAX_PRECISION", value_integer(TYPE(UINT8), MOST_PRECISION)},
        {"@@LANGUAGE", word("us_english")},
        {"@@VERSION", word("Microsoft Azure SQL Data Warehouse - " PRODUCT_VERSION " (tarn)")},
        {"@@MICROSOFTVERSION", number(PRODUCT_NUMBER)},
        {"@@LANGID", value_integer(TYPE(INT16), 0)},
        {"@@MAX_CONNECTIONS", number(INT16_MAX)},
        {"@@SERVERNAME @@SERVICENAME :ServerName :MachineName", word("tarn")},
        {"USER CURRENT_USER SESSION_USER", word("dbo")},
        {"CURRENT_TIMEZONE", word("(UTC) Coordinated Universal Time")},
        {"CURRENT_TIMEZONE_ID", word("UTC")},
        {":EngineEdition", number(6)},
        {":Edition", word("SQL Azure")},
        {":ProductVersion :ResourceVersion", word(PRODUCT_VERSION)},
        {":ProductLevel", word("RTM")},
        {":Collation", word("SQL_Latin1_General_CP1_CI_AS")},
        {":ProductMajorVersion", word("10")},
        {":ProductMinorVersion", word("0")},
        {":ProductBuild", word("15225")},
        {":EditionID", number(1674378470)},
        {":LCID", number(1033)},
        {":CollationID", number(872468488)},
        {":ComparisonStyle", number(196609)},
        {":SqlCharSet", number(1)},
        {":SqlCharSetName", word("iso_1")},
        {":SqlSortOrder", number(52)},
        {":SqlSortOrderName", word("nocase_iso")},
        {":InstanceName :ProductUpdateLevel :ProductBuildType :ComputerNamePhysicalNetBIOS "
         ":InstanceDefaultDataPath :InstanceDefaultLogPath :BuildClrVersion :ProcessID "
         ":ResourceLastUpdateDateTime :FilestreamShareName :ProductUpdateReference",
         value_null(SYSNAME)},
        {":IsClustered :IsSingleUser :IsIntegratedSecurityOnly :IsHadrEnabled :IsLocalDB "
         ":IsFullTextInstalled :IsXTPSupported :IsPolyBaseInstalled :IsCaseSensitive "
         ":FilestreamConfiguredLevel :FilestreamEffectiveLevel",
         number(0)},
    };
    return find_named(facts, COUNT_OF(facts), name, out);
}

bool find_connection_fact(const Binder *b, Str name, Value *out) {
    const Session *s = b->environment->session;
    const Caught *caught = s->caught ? s->caught : &(Caught){0};
    const Login *login = &s->self->login;
    Value none = value_null(TYPE(INT32));
    const NamedValue facts[] = {
        {"@@ROWCOUNT", number(MIN(s->row_count, INT32_MAX))},
        {"ROWCOUNT_BIG", value_integer(TYPE(INT64), s->row_count)},
        {"@@IDENTITY", identity(s->identity)},
        {"SCOPE_IDENTITY", identity(s->scope_identity)},
        {"@@ERROR", number(s->error_number)},
        {"@@TRANCOUNT", number(s->transaction_depth)},
        {"XACT_STATE", value_integer(TYPE(INT16), s->doomed ? -2 : s->transaction_depth > 0)},
        {"ERROR_NUMBER", s->caught ? number(caught->number) : none},
        {"ERROR_SEVERITY", s->caught ? number(caught->severity) : none},
        {"ERROR_STATE", s->caught ? number(caught->state) : none},
        {"ERROR_LINE", s->caught ? number(caught->line) : none},
        {"ERROR_MESSAGE", s->caught ? value_text(tsql_string_type(true, 4000), caught->message)
                                    : value_null(tsql_string_type(true, 4000))},
        {"ERROR_PROCEDURE", unless_empty(SYSNAME, caught->procedure)},
        {"@@NESTLEVEL", number(s->nest_level)},
        {"@@PROCID", number(s->procedure_id)},
        {"@@SPID", value_integer(TYPE(INT16), s->self->id)},
        {"@@DATEFIRST", value_integer(TYPE(UINT8), s->dates.first_weekday)},
        {"@@OPTIONS", number(FIXED_OPTIONS | (s->options.switches & UINT16_MAX))},
        {"@@TEXTSIZE", number(s->options.text_size ?: INT32_MAX)},
        {"@@LOCK_TIMEOUT", number(s->options.lock_timeout_ms)},
        {"SUSER_SNAME SUSER_NAME SYSTEM_USER ORIGINAL_LOGIN", value_text(SYSNAME, login->name)},
        {"HOST_NAME", value_text(SYSNAME, login->host)},
        {"APP_NAME", value_text(SYSNAME, login->program)},
    };
    if (find_named(facts, COUNT_OF(facts), name, out) || find_server_fact(name, out)) return true;
    TRY(str_equal_fold(name, STR("SESSION_ID")));
    *out = value_text(SYSNAME, str_format(b->arena, "SID%d", s->self->id));
    return true;
}

static Value session_property(Str name) {
    const char *always_on =
        "ANSI_NULLS ANSI_PADDING ANSI_WARNINGS ARITHABORT CONCAT_NULL_YIELDS_NULL "
        "QUOTED_IDENTIFIER";
    if (words_contain(always_on, name, true)) return number(1);
    return str_equal_fold(name, STR("NUMERIC_ROUNDABORT")) ? number(0) : value_null(TYPE(INT32));
}

// SERVERPROPERTY, SESSIONPROPERTY or SESSION_CONTEXT.
static bool look_up_setting(Binder *b, Name function, Exprs arguments, Value *out) {
    Pos pos = function.pos;
    const Expr *name;
    if (arguments.count != 1 || !expr_is_foldable(arguments.items[0]))
        return FAIL(b->diag, E_ARGUMENT_COUNT, pos, "%.*s takes one constant",
                    STR_ARG(function.text));
    TRY(bind_assign(b, arguments.items[0], NULLABLE(STRING), pos, &name) && evaluate(b, name, out));
    Str property = out->text;
    if (!out->null && str_equal_fold(function.text, STR("SESSION_CONTEXT"))) {
        const Local *entry = local_find(b->environment->session->context, property);
        *out = entry ? entry->value : value_null(CONTEXT_TYPE);
        return true;
    }
    if (!out->null && str_equal_fold(function.text, STR("SESSIONPROPERTY"))) {
        *out = session_property(property);
        return true;
    }
    return out->null ||
           find_connection_fact(b, str_format(b->arena, ":%.*s", STR_ARG(property)), out) ||
           fail_unsupported(b->diag, pos,
                            str_format(b->arena, "the property %s", diag_show(property).text).ptr);
}

bool bind_connection_function(Binder *b, const Node *call, const Expr **out) {
    Name name = call->operands.items[0]->name;
    bool formats = str_equal_fold(name.text, STR("FORMATMESSAGE"));
    Exprs arguments;
    Value value;
    *out = NULL;
    if (formats ||
        words_contain("SERVERPROPERTY SESSIONPROPERTY SESSION_CONTEXT", name.text, true)) {
        TRY(bind_call_arguments(b, call, &arguments));
        if (formats) return bind_format_message(b, arguments, name.pos, out);
        TRY(look_up_setting(b, name, arguments, &value));
    } else if (call->operands.count > 1 || !find_connection_fact(b, name.text, &value)) {
        return true;
    }
    *out = expr_constant(b->arena, value, name.pos);
    return true;
}
