// Regex.Replace with a lambda: the lambda runs on the list of matches, and its results go in.
#include "usql/collections/lambda.h"
#include "usql/members/member.h"

// (text, matches, replacements)
static bool splice(Call *call) {
    Builder out = {.arena = call->arena};
    EACH_ROW (row, call) {
        Str rest = call_text(call, 0, row);
        Pack matches = call_pack(call, 1, row), replacements = call_pack(call, 2, row);
        size_t done = 0;
        for (size_t i = 0; i < matches.count; i++) {
            Group match = first_group(pack_item(&matches, i));
            Utf16Place start;
            if (!utf16_find(rest, (size_t)match.index - done, &start)) break;
            builder_add(&out, str_slice(rest, 0, start.offset));
            builder_add(&out, pack_item(&replacements, i));
            TRY(check_text_size(call, out.len));
            rest = str_slice(rest, start.offset + match.text.len, rest.len);
            done = (size_t)match.index + utf16_length(match.text);
        }
        builder_add(&out, rest);
        call_take_text(call, row, &out);
    }
    return true;
}

static size_t evaluator_place(const Access *access) { return access->receiver ? 2 : 3; }

bool has_evaluator(const Access *access, const Node *call) {
    size_t place = evaluator_place(access);
    return access->owner == CS_REGEX && str_is(access->name, "Replace") &&
           place < call->operands.count && call->operands.items[place]->kind == NODE_LAMBDA;
}

bool type_evaluator(const Site *at, Access access, const Node *call, const Expr **out) {
    static const Function function = {"Regex.Replace", .kernel = splice, .required = NO_NULLS};
    size_t place = evaluator_place(&access);
    for (size_t i = 1; i < call->operands.count; i++) {
        if (i != place) TRY(type_node(at, call->operands.items[i], PUSH(at->arena, &access.args)));
    }
    access.name = STR("Matches");
    const Expr *matches, *text, *body;
    TRY(type_member(at, &access, &matches) && check_repeatable(at, matches));
    TRY(convert_implicitly(at, access.args.items[0], NULLABLE(STRING), &text));
    Site inner = frame_open(at);
    Exprs match = EXPRS(at->arena, frame_add(&inner, class_type(CS_MATCH)));
    Lambda lambda;
    TRY(apply_argument(&inner, call->operands.items[place], match, &body));
    TRY(convert_implicitly(&inner, body, NULLABLE(STRING), &body));
    TRY(frame_close(&inner, 1, body, &lambda));
    const Expr *replacements = pipeline_add(at, matches, STAGE_SELECT, lambda);
    *out =
        site_call(at, &function, NULLABLE(STRING), EXPRS(at->arena, text, matches, replacements));
    return true;
}
