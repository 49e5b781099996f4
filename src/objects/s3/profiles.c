// The settings in ~/.aws/config and ~/.aws/credentials.
#include <errno.h>
#include <stdlib.h>

#include "convert/parse.h"
#include "objects/s3/aws.h"

static Pairs *section_named(Arena *arena, AwsFiles *files, Str title, bool is_config) {
    __typeof__(files->profiles) *list = &files->profiles;
    if (is_config && text_take(&title, "services ")) {
        list = &files->services;
    } else if (is_config && !text_take(&title, "profile ") && !str_is(title, "default")) {
        return NEW(arena, Pairs);
    }
    title = trim_blanks(title);
    if (str_take_byte(&title, '"')) title = text_cut(&title, '"');
    EACH (section, *list) {
        if (str_equal(section->name, title)) return &section->settings;
    }
    AwsSection *added = PUSH(arena, list);
    added->name = title;
    return &added->settings;
}

static void parse(Arena *arena, Str text, bool is_config, AwsFiles *out) {
    Pairs *settings = NEW(arena, Pairs);
    Str parent = {0};  // A setting with no value, under which indented ones are nested.
    while (text.len) {
        Str spelled = text_cut(&text, '\n'), line = trim_blanks(spelled);
        if (!line.len || line.ptr[0] == '#' || line.ptr[0] == ';') continue;
        if (str_take_byte(&line, '[')) {
            settings = section_named(arena, out, trim_blanks(text_cut(&line, ']')), is_config);
            parent.len = 0;
            continue;
        }
        Str name = trim_blanks(text_cut(&line, '=')), value = trim_blanks(line);
        if (parent.len && is_blank_byte(spelled.ptr[0])) {
            name = str_format(arena, "%.*s.%.*s", STR_ARG(parent), STR_ARG(name));
        } else {
            parent = value.len ? STR("") : name;
        }
        APPEND(arena, settings, (Pair){name, value});
    }
}

static bool read_file(Arena *arena, const char *variable, Str usual, bool is_config, AwsFiles *out,
                      Diag *diag) {
    Str path = text_or(text_of_variable(variable), usual), home = text_of_variable("HOME"), text;
    if (text_take(&path, "~/")) path = str_format(arena, "%.*s/%.*s", STR_ARG(home), STR_ARG(path));
    if (text_of_file(arena, path, &text)) {
        parse(arena, text, is_config, out);
        return true;
    }
    // A service's user may have been left another's HOME.
    return errno == ENOENT || errno == ENOTDIR || (errno == EACCES && !getenv(variable)) ||
           FAIL(diag, E_USAGE, NOWHERE, "cannot read %s: %s", diag_show(path).text,
                strerror(errno));
}

bool aws_find_profile(const AwsFiles *files, Str name, AwsSection *out, Diag *diag) {
    Nearest nearest = {.wanted = name};
    EACH (profile, files->profiles) {
        nearest_offer(&nearest, profile->name);
        if (!str_equal(profile->name, name)) continue;
        *out = *profile;
        return true;
    }
    *out = (AwsSection){.name = name};
    if (str_is(name, "default")) return true;
    diag_set(diag, E_USAGE, NOWHERE, "AWS's config and credentials files have no profile %s",
             diag_show(name).text);
    diag_suggest(diag, &nearest);
    return false;
}

bool aws_read_files(Arena *arena, AwsFiles *out, Diag *diag) {
    *out = (AwsFiles){0};
    TRY(read_file(arena, "AWS_CONFIG_FILE", STR("~/.aws/config"), true, out, diag));
    TRY(read_file(arena, "AWS_SHARED_CREDENTIALS_FILE", STR("~/.aws/credentials"), false, out,
                  diag));
    Str name = text_or(text_of_variable("AWS_PROFILE"), text_of_variable("AWS_DEFAULT_PROFILE"));
    return aws_find_profile(out, text_or(name, STR("default")), &out->chosen, diag);
}

Str aws_setting(const AwsFiles *files, const char *variable, const char *name) {
    return text_or(text_of_variable(variable), pairs_get(files->chosen.settings, name));
}

Str aws_custom_endpoint(const AwsFiles *files, const char *service, Arena *arena) {
    Str ignore = aws_setting(files, "AWS_IGNORE_CONFIGURED_ENDPOINT_URLS",
                             "ignore_configured_endpoint_urls");
    if (str_equal_fold(ignore, STR("true"))) return STR("");
    const char *own = !strcmp(service, "s3") ? "AWS_ENDPOINT_URL_S3" : "AWS_ENDPOINT_URL_STS";
    Str url = text_or(text_of_variable(own), text_of_variable("AWS_ENDPOINT_URL"));
    const char *name = str_to_c(arena, str_format(arena, "%s.endpoint_url", service));
    EACH (section, files->services) {
        if (str_equal(section->name, pairs_get(files->chosen.settings, "services")))
            url = text_or(url, pairs_get(section->settings, name));
    }
    return str_copy(arena, text_or(url, pairs_get(files->chosen.settings, "endpoint_url")));
}

Str aws_host(Arena *arena, const char *service, Str region) {
    const char *suffix = str_starts_with(region, STR("cn-"))     ? "amazonaws.com.cn"
                         : str_starts_with(region, STR("eusc-")) ? "amazonaws.eu"
                                                                 : "amazonaws.com";
    return str_format(arena, "%s.%.*s.%s", service, STR_ARG(region), suffix);
}
