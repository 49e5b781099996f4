// An Azure storage account: where it is, and what authorizes requests to it.
#pragma once

#include "objects/tokens.h"

#define AZURE_VERSION "2021-12-02"

typedef struct Principal Principal;

// With no key, signature or principal, it is read as the public would.
typedef struct {
    Str name, container;
    Str host;           // As an abfss URL has it.
    Endpoint endpoint;  // The container's.
    bool is_genuine;
    Str key;  // Decoded.
    Str sas;  // A query, with no '?'.
    const Principal *principal;
    Keyring *keyring;                         // Of its tokens.
    Pairs plain_variables, secret_variables;  // Those that described the account.
} AzureAccount;

// account.c

// `authority` is "CONTAINER@HOST" or "CONTAINER".
MUST_USE bool azure_find_account(Arena *arena, Str authority, AzureAccount *out, Diag *diag);

// principal.c

// Null if the environment names no service principal. `host` is the account's.
MUST_USE bool azure_find_principal(Arena *arena, Str host, const Principal **out, Diag *diag);
MUST_USE bool azure_fetch_token(Container *c, const void *principal, Arena *arena, Credential *out,
                                Diag *diag);
MUST_USE bool azure_principal_variables(const Principal *p, Arena *arena, Pairs *out, Diag *diag);

// signature.c

// The text that a Shared Key signature signs. `query` is not encoded.
Str azure_signed_text(const HttpRequest *request, Pairs query, Str account, Arena *arena);
Str azure_signature(Str key, Str text, Arena *arena);
// A query that lets its holder read one blob.
Str azure_reading_sas(const AzureAccount *account, Str key, int64_t expires, Arena *arena);
