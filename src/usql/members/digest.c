// MD5 and the SHAs. A value says nothing: its class is the algorithm.
#include "convert/digest.h"

#include "usql/members/member.h"

static bool compute_hash(Call *call) {
    Digest *digest;
    TRY(digest_open(call->arena, class_get(class_of(call->args[0].type))->name, &digest,
                    call->diag));
    EACH_ROW (row, call) {
        Str bytes, sum;
        TRY(call_bytes(call, 1, row, &bytes) && digest_compute(digest, bytes, &sum, call->diag));
        call_set_text(call, row, sum);
    }
    return true;
}

const Member digest_members[] = {
    STATIC(CS_SELF, "Create", (), ),
    STATIC(CS_SELF, CONSTRUCTOR, (), ),
    METHOD(CS_BYTES, "ComputeHash", (CS_BYTES), .kernel = compute_hash, .required = NO_NULLS),
    METHOD(CS_BYTES, "ComputeHash", (CS_BYTES, CS_INT, CS_INT), .kernel = compute_hash,
           .required = NO_NULLS),
    {0},
};
