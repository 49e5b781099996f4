// Where AWS's keys come from, in the order of AWS's own tools.
#include "objects/markup.h"
#include "objects/s3/aws.h"

enum { MOST_CHAINED_ROLES = 8 };

// Keys, a command that prints them, or a role.
struct AwsSource {
    Credential keys;
    Str command;
    Pairs role;         // The parameters of the call to STS,
    Str token_file;     // which this
    AwsSource *parent;  // or this authorizes.
    Endpoint sts;
    Str region;
};

typedef struct {
    Arena *arena;
    const AwsFiles *files;
    Str region;
    Diag *diag;
} Chooser;

static bool take_keys(Chooser *ch, Str id, Str secret, Str token, const char *where,
                      AwsSource *out) {
    out->keys = (Credential){str_copy(ch->arena, id), str_copy(ch->arena, secret),
                             str_copy(ch->arena, token), 0};
    return (id.len && secret.len) ||
           FAIL(ch->diag, E_USAGE, NOWHERE, "%s must give both an access key's id and its secret",
                where);
}

static bool take_variables(Chooser *ch, AwsSource *out) {
    return take_keys(
        ch, text_of_variable("AWS_ACCESS_KEY_ID"), text_of_variable("AWS_SECRET_ACCESS_KEY"),
        text_of_variable("AWS_SESSION_TOKEN"), "AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY", out);
}

static bool take_role(Chooser *ch, Str role, Str session, Str token_file, AwsSource *out) {
    Arena *arena = ch->arena;
    pairs_add(arena, &out->role, "Action",
              token_file.len ? STR("AssumeRoleWithWebIdentity") : STR("AssumeRole"));
    pairs_add(arena, &out->role, "Version", STR("2011-06-15"));
    pairs_add(arena, &out->role, "RoleArn", str_copy(arena, role));
    pairs_add(arena, &out->role, "RoleSessionName", str_copy(arena, text_or(session, STR("tarn"))));
    out->token_file = str_copy(arena, token_file);
    out->region = ch->region;
    Str host = aws_host(arena, "sts", ch->region);
    Str url = text_or(aws_custom_endpoint(ch->files, "sts", arena),
                      str_format(arena, "https://%.*s", STR_ARG(host)));
    return endpoint_parse(arena, url, "STS's endpoint", &out->sts, ch->diag) &&
           endpoint_require_private(out->sts, "STS's endpoint", ch->diag);
}

static bool lacks(Chooser *ch, AwsSection profile, const char *what) {
    diag_set(ch->diag, E_UNSUPPORTED, NOWHERE,
             "the AWS profile %s uses %s, which tarn does not support yet",
             diag_show(profile.name).text, what);
    diag_hint(ch->diag,
              "Use a profile whose credential_process is 'aws configure "
              "export-credentials --format process --profile NAME'.");
    return false;
}

static bool take_profile(Chooser *ch, AwsSection profile, int depth, AwsSource *out);

static bool take_profile_role(Chooser *ch, AwsSection profile, int depth, AwsSource *out) {
    Pairs settings = profile.settings;
    Str parent = pairs_get(settings, "source_profile"),
        origin = pairs_get(settings, "credential_source");
    if (pairs_get(settings, "mfa_serial").len) return lacks(ch, profile, "mfa_serial");
    TRY(take_role(ch, pairs_get(settings, "role_arn"), pairs_get(settings, "role_session_name"),
                  pairs_get(settings, "web_identity_token_file"), out));
    pairs_add(ch->arena, &out->role, "DurationSeconds", pairs_get(settings, "duration_seconds"));
    if (out->token_file.len) return true;
    pairs_add(ch->arena, &out->role, "ExternalId", pairs_get(settings, "external_id"));
    out->parent = NEW(ch->arena, AwsSource);
    if (str_equal_fold(origin, STR("Environment"))) return take_variables(ch, out->parent);
    if (origin.len) return lacks(ch, profile, "the credentials of an instance or a container");
    if (!parent.len || depth == MOST_CHAINED_ROLES) {
        return FAIL(ch->diag, E_USAGE, NOWHERE,
                    "the AWS profile %s has a role_arn, but no source_profile that leads to keys",
                    diag_show(profile.name).text);
    }
    return aws_find_profile(ch->files, parent, &profile, ch->diag) &&
           take_profile(ch, profile, depth + 1, out->parent);
}

static bool take_profile(Chooser *ch, AwsSection profile, int depth, AwsSource *out) {
    Pairs settings = profile.settings;
    Str id = pairs_get(settings, "aws_access_key_id");
    // A source's own keys come before its role, so a profile can be its own source.
    if (pairs_get(settings, "role_arn").len && !(depth && id.len))
        return take_profile_role(ch, profile, depth, out);
    if (id.len) {
        return take_keys(ch, id, pairs_get(settings, "aws_secret_access_key"),
                         pairs_get(settings, "aws_session_token"), "an AWS profile", out);
    }
    out->command = pairs_get(settings, "credential_process");
    if (out->command.len) return true;
    if (pairs_get(settings, "sso_session").len || pairs_get(settings, "sso_start_url").len ||
        pairs_get(settings, "login_session").len)
        return lacks(ch, profile, "a sign-in through the browser");
    diag_set(ch->diag, E_USAGE, NOWHERE,
             "there are no credentials for S3 in the environment or in the AWS profile %s",
             diag_show(profile.name).text);
    diag_hint(ch->diag,
              "Set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or AWS_PROFILE; for a "
              "public bucket, AWS_SKIP_SIGNATURE=true. tarn does not ask an instance or "
              "a container for its role.");
    return false;
}

bool aws_choose_source(Arena *arena, const AwsFiles *files, Str region, AwsSource **out,
                       Diag *diag) {
    Chooser ch = {arena, files, region, diag};
    *out = NEW(arena, AwsSource);
    if (str_equal_fold(text_of_variable("AWS_SKIP_SIGNATURE"), STR("true"))) return true;
    if (text_of_variable("AWS_ACCESS_KEY_ID").len) return take_variables(&ch, *out);
    Str role = text_of_variable("AWS_ROLE_ARN");
    Str token_file = text_of_variable("AWS_WEB_IDENTITY_TOKEN_FILE");
    if (role.len && token_file.len && !pairs_get(files->chosen.settings, "role_arn").len)
        return take_role(&ch, role, text_of_variable("AWS_ROLE_SESSION_NAME"), token_file, *out);
    return take_profile(&ch, files->chosen, 0, *out);
}

static bool assume_role(Container *c, const AwsSource *source, Arena *arena, Credential *out,
                        Diag *diag) {
    Pairs form = pairs_sorted(arena, source->role);
    HttpRequest call = form_post(arena, source->sts, STR("/"));
    if (source->token_file.len) {
        Str token;
        TRY(token_read(arena, source->token_file, &token, diag));
        pairs_add(arena, &form, "WebIdentityToken", token);
        APPEND(arena, &call.secrets, token);
    }
    call.body = pairs_query(arena, form);
    if (source->parent) {
        Credential keys;
        TRY(aws_fetch_keys(c, source->parent, arena, &keys, diag));
        aws_sign(&call, keys, source->region, "sts", container_seconds(c), arena);
    }
    Request request = {arena, "POST", "assume a role at", .root = STR("Credentials"),
                       .foreign = &call};
    Response response;
    TRY(request_succeed(c, &request, &response, diag));
    *out = (Credential){markup_text(arena, response.body, "AccessKeyId"),
                        markup_text(arena, response.body, "SecretAccessKey"),
                        markup_text(arena, response.body, "SessionToken"),
                        text_iso_seconds(markup_text(arena, response.body, "Expiration"))};
    return true;
}

bool aws_fetch_keys(Container *c, const void *chosen, Arena *arena, Credential *out, Diag *diag) {
    const AwsSource *source = chosen;
    if (source->role.count) return assume_role(c, source, arena, out, diag);
    if (source->command.len) return aws_run_process(c->runtime, source->command, arena, out, diag);
    *out = source->keys;
    return true;
}
