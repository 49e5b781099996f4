// AWS's settings, credentials and signatures.
#pragma once

#include "objects/tokens.h"

// profiles.c

// A section of the shared files. A nested setting is named as in "s3.endpoint_url".
typedef struct {
    Str name;
    Pairs settings;
} AwsSection;

typedef struct {
    LIST(AwsSection) profiles, services;
    AwsSection chosen;
} AwsFiles;

MUST_USE bool aws_read_files(Arena *arena, AwsFiles *out, Diag *diag);
MUST_USE bool aws_find_profile(const AwsFiles *files, Str name, AwsSection *out, Diag *diag);
// From the environment, or else from the chosen profile.
Str aws_setting(const AwsFiles *files, const char *variable, const char *name);
// The URL that the user has given for "s3" or "sts", if any.
Str aws_custom_endpoint(const AwsFiles *files, const char *service, Arena *arena);
// AWS's own: "SERVICE.REGION.amazonaws.com".
Str aws_host(Arena *arena, const char *service, Str region);

// credentials.c

typedef struct AwsSource AwsSource;
// Decides where keys will come from, and runs or sends nothing.
MUST_USE bool aws_choose_source(Arena *arena, const AwsFiles *files, Str region, AwsSource **out,
                                Diag *diag);
MUST_USE bool aws_fetch_keys(Container *c, const void *chosen, Arena *arena, Credential *out,
                             Diag *diag);

// process.c

// Runs a profile's credential_process.
MUST_USE bool aws_run_process(Runtime *runtime, Str command, Arena *arena, Credential *out,
                              Diag *diag);

// signature.c

// Adds the headers of Signature Version 4. The query must be in order already.
void aws_sign(HttpRequest *request, Credential keys, Str region, const char *service,
              int64_t seconds, Arena *arena);
