// The worked examples of AWS's "Signature Calculations for the Authorization Header" and of Azure's
// "Authorize with Shared Key", and where requests to the services themselves would go.
// Nothing is sent.
#include <stdlib.h>

#include "objects/azure/account.h"
#include "objects/s3/aws.h"
#include "sandbox.h"

static Arena *arena;

static void check(Str found, const char *expected) {
    assert_string_equal(str_to_c(arena, found), expected);
}

static void check_aws(HttpRequest request, const char *signature) {
    Credential keys = {.id = STR("AKIAIOSFODNN7EXAMPLE"),
                       .secret = STR("wJalrXUtnFEMI/K7MDENG/bPxRfiCYEXAMPLEKEY")};
    request.endpoint.authority = STR("examplebucket.s3.amazonaws.com");
    aws_sign(&request, keys, STR("us-east-1"), "s3", text_iso_seconds(STR("2013-05-24T00:00:00Z")),
             arena);
    Str header = pairs_get(request.headers, "authorization");
    check(text_cut(&header, ','),
          "AWS4-HMAC-SHA256 Credential=AKIAIOSFODNN7EXAMPLE/20130524/us-east-1/s3/aws4_request");
    check(str_slice(header, header.len - 64, header.len), signature);
}

static void test_aws_examples(void **state) {
    (void)state;
    HttpRequest get = {"GET", .path = STR("/test.txt")};
    pairs_add(arena, &get.headers, "range", request_range(arena, 0, 10));
    check_aws(get, "f0e8bdb87c964420e857bd35b5d6ed310bd44f0170aba48dd91039c6036bdb41");

    HttpRequest put = {"PUT", .path = key_encoded(arena, STR("/test$file.text")),
                       .body = STR("Welcome to Amazon S3.")};
    pairs_add(arena, &put.headers, "x-amz-storage-class", STR("REDUCED_REDUNDANCY"));
    pairs_add(arena, &put.headers, "date", text_of_time(arena, 1369353600, NULL));
    check_aws(put, "98ad721746da40c64f1a55b78f14c238d841ea1380cd77a1b5971af0ece108bd");

    Pairs query = {0};
    pairs_add(arena, &query, "prefix", STR("J"));
    pairs_add(arena, &query, "max-keys", STR("2"));
    check_aws((HttpRequest){"GET", .path = STR("/"), .query = pairs_query(arena, query)},
              "34b48302e7b5fa45bde8084f4b7868a86f0a534bc59db6670ed5711ef69dc6f7");
    check_aws((HttpRequest){"GET", .path = STR("/"), .query = STR("lifecycle=")},
              "fea454ca298b7da1c68078a5d1bdbfbbe0d65c699e0f91ac7a200a0136783543");
}

static void test_azure_example(void **state) {
    (void)state;
    HttpRequest request = {"GET", .path = STR("/mycontainer")};
    Pairs query = {0};
    pairs_add(arena, &request.headers, "x-ms-version", STR("2015-02-21"));
    pairs_add(arena, &request.headers, "x-ms-date", STR("Fri, 26 Jun 2015 23:39:12 GMT"));
    pairs_add(arena, &query, "restype", STR("container"));
    pairs_add(arena, &query, "comp", STR("metadata"));
    pairs_add(arena, &query, "timeout", STR("20"));
    check(azure_signed_text(&request, query, STR("myaccount"), arena),
          "GET\n\n\n\n\n\n\n\n\n\n\n\nx-ms-date:Fri, 26 Jun 2015 23:39:12 GMT\n"
          "x-ms-version:2015-02-21\n/myaccount/mycontainer\ncomp:metadata\nrestype:container\n"
          "timeout:20");
}

#define AWS "AWS_ACCESS_KEY_ID=i AWS_SECRET_ACCESS_KEY=s "
#define STRING "AZURE_STORAGE_CONNECTION_STRING="

static const struct {
    const char *variables, *url, *address;
    bool is_genuine;
} places[] = {
    {AWS, "s3://lake", "https://lake.s3.us-east-1.amazonaws.com/a%20b", true},
    {AWS "AWS_REGION=eu-west-1", "s3://my.lake", "https://s3.eu-west-1.amazonaws.com/my.lake/a%20b",
     true},
    {AWS "AWS_DEFAULT_REGION=cn-north-1", "s3a://lake",
     "https://lake.s3.cn-north-1.amazonaws.com.cn/a%20b", true},
    {AWS "AWS_ENDPOINT_URL=http://x.test AWS_ENDPOINT_URL_S3=https://y.test:9000/", "s3://lake",
     "https://y.test:9000/lake/a%20b", false},
    {STRING "AccountName=one;AccountKey=a2V5", "az://box",
     "https://one.blob.core.windows.net/box/a%20b", true},
    {STRING "AccountName=one;AccountKey=a2V5;EndpointSuffix=core.chinacloudapi.cn", "az://box",
     "https://one.blob.core.chinacloudapi.cn/box/a%20b", true},
    {STRING "AccountName=one;AccountKey=a2V5;EndpointSuffix=stack.test",
     "abfss://box@one.dfs.stack.test", "https://one.blob.stack.test/box/a%20b", false},
    {STRING "BlobEndpoint=https://one.blob.core.windows.net/;SharedAccessSignature=sig=x",
     "abfs://box@one.dfs.core.windows.net", "https://one.blob.core.windows.net/box/a%20b", true},
    {STRING "UseDevelopmentStorage=true", "az://box",
     "http://127.0.0.1:10000/devstoreaccount1/box/a%20b", false},
    {"AZURE_STORAGE_ACCOUNT=one AZURE_STORAGE_KEY=a2V5",
     "abfss://box@one.dfs.core.usgovcloudapi.net",
     "https://one.blob.core.usgovcloudapi.net/box/a%20b", true},
    {"AZURE_STORAGE_ACCOUNT=one AZURE_STORAGE_KEY=a2V5",
     "abfss://box@one.z12.dfs.storage.azure.net",
     "https://one.z12.blob.storage.azure.net/box/a%20b", false},
    {"AZURE_STORAGE_ACCOUNT=onelake AZURE_STORAGE_SAS_TOKEN=sig=x",
     "abfss://Sales@onelake.dfs.fabric.microsoft.com",
     "https://onelake.blob.fabric.microsoft.com/Sales/a%20b", false},
};

static void check_place(size_t row, Str url, Container **out) {
    Request request = request_for(arena, "GET", "read", STR("a b"));
    HttpRequest sent;
    Diag diag = {0};
    if (!container_open(arena, url, out, &(Str){0}, &diag)) fail_msg("%s", diag.message);
    assert_true((*out)->service->sign(*out, &request, &sent, &diag));
    check(str_format(arena, "%.*s%.*s", STR_ARG(sent.endpoint.origin), STR_ARG(sent.path)),
          places[row].address);
    assert_int_equal((*out)->is_genuine, places[row].is_genuine);
}

static void test_places(void **state) {
    (void)state;
    for (size_t row = 0; row < COUNT_OF(places); row++) {
        Container *c;
        clearenv();
        setenv("HOME", "/dev/null", 1);
        for (Str rest = str_from(places[row].variables); rest.len;) {
            Str value = text_cut(&rest, ' '), name = text_cut(&value, '=');
            setenv(str_to_c(arena, name), str_to_c(arena, value), 1);
        }
        check_place(row, str_from(places[row].url), &c);
        check_place(row, container_url(c), &c);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_aws_examples),
        cmocka_unit_test(test_azure_example),
        cmocka_unit_test(test_places),
    };
    arena = arena_open(NULL);
    int failed = cmocka_run_group_tests(tests, NULL, NULL);
    arena_close(arena);
    return failed;
}
