// Users, permissions, keys and workloads. Most have no effect, but each is parsed in full, so that
// none can swallow the statement after it.
#include "tsql/parse/parser.h"
#include "tsql/parse/rules.h"

static bool skip_name(Parser *p) { return parse_name(p, &(Name){0}); }

bool tsql_role_denies(Str role) {
    return words_contain("db_denydatareader db_denydatawriter", role, true);
}

// origin = "EXTERNAL" "PROVIDER" | "WINDOWS" | ( "LOGIN" | "CERTIFICATE" | "ASYMMETRIC" "KEY" )
// name
static bool skip_origin(Parser *p) {
    if (take(p, "EXTERNAL PROVIDER") || take(p, "WINDOWS")) return true;
    return (take(p, "CERTIFICATE") || take(p, "ASYMMETRIC KEY") || expect(p, "LOGIN")) &&
           skip_name(p);
}

// principal = name [ ( "FOR" | "FROM" ) origin | "WITHOUT" "LOGIN" | "AUTHORIZATION" name
//                  | ( "ADD" | "DROP" ) "MEMBER" name | "ENABLE" | "DISABLE" ] [ "WITH" options ]
bool tsql_parse_principal(Parser *p, Statement *out) {
    if (out->mode == CREATE_ALTER) out->kind = STATEMENT_IGNORED;
    bool changes_login = at_ahead(p, -2, "ALTER LOGIN") || at_ahead(p, -2, "DROP LOGIN");
    TRY(parse_name(p, out->kind == STATEMENT_IGNORED ? &out->alias : PUSH(p->arena, &out->name)));
    if (changes_login) APPEND(p->arena, &out->target, out->alias);
    if (at(p, "ADD MEMBER") && tsql_role_denies(out->alias.text))
        refuse_at(p, out->pos, DENYING_ROLES);
    if (take_any(p, "FOR FROM")) {
        TRY(skip_origin(p));
    } else if (take(p, "AUTHORIZATION") || take(p, "ADD MEMBER") || take(p, "DROP MEMBER")) {
        TRY(skip_name(p));
    } else if (!take(p, "WITHOUT LOGIN")) {
        take_any(p, "ENABLE DISABLE");
    }
    if (at(p, "WITH NAME") && out->object) refuse(p, "renaming a user or role");
    OptionList options = {0};
    TRY(tsql_parse_with_options(p, &options));
    while (options.count && at_any(p, "OLD_PASSWORD MUST_CHANGE HASHED UNLOCK"))
        TRY(tsql_parse_options(p, &options));
    return true;
}

// securable = [ class "::" ] dotted_name [ "(" names ")" ]
// Gives the name only of a user's object in a schema.
static bool parse_securable(Parser *p, Names *out) {
    enum { LONGEST_CLASS = 3 };
    bool is_object = true;
    for (ptrdiff_t words = 1; words <= LONGEST_CLASS && is_object && !take(p, "OBJECT ::");
         words++) {
        if (!at_ahead(p, words, "::")) continue;
        is_object = false;
        p->token += words + 1;
    }
    Names name = {0};
    TRY(parse_dotted_name(p, &name) && (!at(p, "(") || skip_parentheses(p)));
    bool is_system = name.count > 1 &&
                     words_contain("sys INFORMATION_SCHEMA", name.items[name.count - 2].text, true);
    if (is_object && !is_system) *out = name;
    return true;
}

// permission = words { "," words } [ "ON" securable ] ( "TO" | "FROM" ) names
//              [ "WITH" "GRANT" "OPTION" | "CASCADE" ] [ "AS" name ]
bool tsql_parse_permission(Parser *p, Statement *out) {
    bool revokes = at_ahead(p, -1, "REVOKE");
    if (out->kind == STATEMENT_REFUSED) refuse_at(p, out->pos, "DENY");
    do {
        if (p->token->kind != TOKEN_WORD || at_any(p, "ON TO FROM"))
            return unexpected(p, "a permission");
        while (p->token->kind == TOKEN_WORD && !at_any(p, "ON TO FROM")) advance(p);
        if (at(p, "(")) TRY(skip_parentheses(p));
    } while (take(p, ","));
    if (take(p, "ON")) TRY(parse_securable(p, &out->name));
    TRY((take(p, "FROM") || expect(p, "TO")) &&
        parse_names(p, revokes ? &out->target : &(Names){0}));
    if (!take(p, "CASCADE")) take(p, "WITH GRANT OPTION");
    return !take(p, "AS") || skip_name(p);
}

// authorization = "ON" securable "TO" ( "SCHEMA" "OWNER" | name )
bool tsql_parse_authorization(Parser *p, Statement *out) {
    return expect(p, "ON") && parse_securable(p, &out->name) && expect(p, "TO") &&
           (take(p, "SCHEMA OWNER") || skip_name(p));
}

// master_key = [ [ "FORCE" ] "REGENERATE" "WITH" | "ADD" | "DROP" ]
//              [ ( "ENCRYPTION" | "DECRYPTION" ) "BY" ( option | "SERVICE" "MASTER" "KEY" ) ]
bool tsql_parse_master_key(Parser *p, Statement *out) {
    if (out->mode == CREATE_ALTER && !take_any(p, "ADD DROP")) {
        take(p, "FORCE");
        TRY(expect(p, "REGENERATE WITH"));
    }
    if (!take_any(p, "ENCRYPTION DECRYPTION")) return true;
    return expect(p, "BY") && (take(p, "SERVICE MASTER KEY") || tsql_parse_option(p, &(Option){0}));
}

// workload = [ "IF" "EXISTS" ] name [ "WITH" "(" options ")" ]
bool tsql_parse_workload(Parser *p, Statement *out) {
    take(p, "IF EXISTS");
    return skip_name(p) && tsql_parse_with_options(p, &out->options);
}
