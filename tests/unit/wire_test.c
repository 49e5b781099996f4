// What no script can reach of plans as bytes: sharing, refusals, secrets and damaged messages.
#include "wire/wire.h"

#include <math.h>
#include <xxhash.h>

#include "base/image.h"
#include "base/shape.h"
#include "expr/aggregate.h"
#include "random_text.h"
#include "sandbox.h"

static WireEnd *new_end(Sandbox *box) { return CLONE(box->arena, (WireEnd){.arena = box->arena}); }

static Str bytes_of(Sandbox *box, WireEnd *end, const Expr *e) {
    Wire *w = wire_writer(box->arena, end);
    Str bytes;
    wire_expr(w, &e);
    assert_succeeds(box, wire_finish(w, &bytes, &box->diag));
    return bytes;
}

static bool read_expr(Sandbox *box, WireEnd *end, Str bytes, const Expr **out) {
    Wire *w = wire_reader(box->arena, end, bytes);
    *out = NULL;
    wire_expr(w, out);
    return wire_finish(w, NULL, &box->diag);
}

static const Expr *sample(Arena *arena) {
    Value values[] = {value_integer(DECIMAL(38, 0), -power_of_ten(38) + 1),
                      value_integer(TYPE(UINT64), UINT64_MAX),
                      value_real(TYPE(DOUBLE), -0.0),
                      value_real(TYPE(DOUBLE), NAN),
                      value_text(TYPE(BINARY), STR("a\0b")),
                      value_null(map_type(TYPE(STRING), array_type(DECIMAL(9, 2))))};
    Exprs args = EXPRS(arena, expr_column(arena, -7, NULLABLE(DATE), NOWHERE));
    for (size_t i = 0; i < COUNT_OF(values); i++)
        APPEND(arena, &args, expr_constant(arena, values[i], NOWHERE));
    return expr_call(arena, &grouping_bits, TYPE(INT32), args, NOWHERE);
}

static void test_values_come_back_exactly(void **state) {
    Sandbox *box = *state;
    const Expr *sent = sample(box->arena), *copy;
    assert_succeeds(box, read_expr(box, new_end(box), bytes_of(box, new_end(box), sent), &copy));
    assert_true(copy != sent && expr_equal(copy, sent));
}

static void test_shared_subtrees_stay_shared(void **state) {
    Sandbox *box = *state;
    enum { DEPTH = 100 };
    const Expr *e = expr_bool(box->arena, true);
    for (int i = 0; i < DEPTH; i++) e = expr_compare(box->arena, OP_EQUAL, false, e, e);
    assert_succeeds(box, read_expr(box, new_end(box), bytes_of(box, new_end(box), e), &e));
    for (int i = 0; i < DEPTH; i++, e = e->args.items[0])
        assert_ptr_equal(e->args.items[0], e->args.items[1]);
    assert_int_equal(e->kind, EXPR_CONSTANT);
}

static void test_function_with_unknown_state_stays(void **state) {
    Sandbox *box = *state;
    Function made = {.name = "made", .sql = "1"};
    const Expr *e = expr_call(box->arena, &made, TYPE(BOOL), (Exprs){0}, NOWHERE);
    assert_string_equal(expr_stays(expr_not(box->arena, e)), "made");
    made.portable = &plain_function;
    assert_null(expr_stays(e));
}

static void test_place_returns_without_the_script_being_sent(void **state) {
    Sandbox *box = *state;
    Script script = {STR("a.sql"), .text = STR("SECRET = 'hunter2';\nSELECT 1 / 0;")};
    WireEnd *home = new_end(box), *vertex = new_end(box);
    Str bytes = bytes_of(box, home, expr_string(box->arena, STR(""), (Pos){&script, 29}));
    assert_null(memmem(bytes.ptr, bytes.len, "hunter2", 7));
    const Expr *e;
    assert_succeeds(box, read_expr(box, vertex, bytes, &e));
    assert_int_equal(pos_locate(e->pos).text.len, 0);

    Diag sent, got = {0};
    diag_set(&sent, E_OVERFLOW, e->pos, "too large");
    Wire *w = wire_writer(box->arena, vertex);
    wire_diag(w, &sent);
    assert_succeeds(box, wire_finish(w, &bytes, &box->diag));
    wire_diag(wire_reader(box->arena, home, bytes), &got);
    assert_ptr_equal(got.pos.script, &script);
    assert_int_equal(pos_locate(got.pos).line, 2);
    assert_string_equal(got.message, "too large");
}

// With a right hash, so that only the reader's own checks stand in the way.
static Str resealed(Sandbox *box, Str content) {
    uint64_t hash = XXH3_64bits(content.ptr, content.len);
    Builder out = {.arena = box->arena};
    builder_add(&out, content);
    builder_add(&out, (Str){(const char *)&hash, sizeof hash});
    return builder_str(&out);
}

static void test_damaged_messages_are_refused(void **state) {
    Sandbox *box = *state;
    Str bytes = bytes_of(box, new_end(box), sample(box->arena));
    Str content = str_slice(bytes, 0, bytes.len - sizeof(uint64_t));
    const Expr *e;
    pick_from_seed(1);
    for (size_t at = 0; at < content.len; at++) {
        Str cut = str_slice(content, 0, at), changed = str_copy(box->arena, bytes);
        ((char *)changed.ptr)[at] ^= (char)(1 + pick(255));
        assert_fails(box, read_expr(box, new_end(box), cut, &e), E_CORRUPT, "damaged");
        assert_fails(box, read_expr(box, new_end(box), changed, &e), E_CORRUPT, "damaged");
        assert_false(read_expr(box, new_end(box), resealed(box, cut), &e));
        changed.len = content.len;
        bool ok = read_expr(box, new_end(box), resealed(box, changed), &e);
        if (at < image_build_id().len) assert_fails(box, ok, E_CORRUPT, "another build");
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SANDBOX_TEST(test_values_come_back_exactly),
        SANDBOX_TEST(test_shared_subtrees_stay_shared),
        SANDBOX_TEST(test_function_with_unknown_state_stays),
        SANDBOX_TEST(test_place_returns_without_the_script_being_sent),
        SANDBOX_TEST(test_damaged_messages_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
