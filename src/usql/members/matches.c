// Match, GroupCollection and Group.
#include "usql/members/member.h"

// It is followed by the name and the text.
typedef struct {
    int32_t number, index;
    uint32_t name_size, text_size;
} GroupHeader;

void add_group(Builder *match, Group group) {
    GroupHeader header = {group.number, group.index, (uint32_t)group.name.len,
                          (uint32_t)group.text.len};
    builder_add(match, (Str){(const char *)&header, sizeof header});
    builder_add(match, group.name);
    builder_add(match, group.text);
}

static Group take_group(Str *groups) {
    GroupHeader header;
    memcpy(&header, groups->ptr, sizeof header);
    size_t name_end = sizeof header + header.name_size, end = name_end + header.text_size;
    Group group = {header.number, header.index, str_slice(*groups, sizeof header, name_end),
                   str_slice(*groups, name_end, end)};
    *groups = str_slice(*groups, end, groups->len);
    return group;
}

Group first_group(Str match) { return take_group(&match); }

typedef enum { GROUP_VALUE, GROUP_NAME, GROUP_SUCCESS, GROUP_INDEX, GROUP_LENGTH } GroupPart;

static bool group_part(Call *call) {
    EACH_ROW (row, call) {
        Group group = first_group(call_text(call, 0, row));
        switch (call->function->variant) {
        case GROUP_VALUE: call_set_text(call, row, group.text); break;
        case GROUP_NAME: call_set_text(call, row, group.name); break;
        case GROUP_SUCCESS: RESULT(call, bool)[row] = group.index >= 0; break;
        case GROUP_INDEX: RESULT(call, int32_t)[row] = MAX(group.index, 0); break;
        default: RESULT(call, int32_t)[row] = (int32_t)utf16_length(group.text);
        }
    }
    return true;
}

// A group that the pattern lacks is one that failed.
static bool find_group(Call *call) {
    bool by_name = call_has(call, 1, TYPE_STRING);
    Builder failed = {.arena = call->arena};
    add_group(&failed, (Group){.index = -1});
    EACH_ROW (row, call) {
        Str found = builder_str(&failed);
        for (Str rest = call_text(call, 0, row); rest.len;) {
            const char *start = rest.ptr;
            Group group = take_group(&rest);
            if (by_name ? str_equal(group.name, call_text(call, 1, row))
                        : group.number == call_int(call, 1, row)) {
                found = (Str){start, (size_t)(rest.ptr - start)};
            }
        }
        call_set_text(call, row, found);
    }
    return true;
}

static bool count_groups(Call *call) {
    EACH_ROW (row, call) {
        int32_t count = 0;
        for (Str rest = call_text(call, 0, row); rest.len; count++) take_group(&rest);
        RESULT(call, int32_t)[row] = count;
    }
    return true;
}

#define PART(result, name, part) \
    PROPERTY(result, name, .kernel = group_part, .variant = (part), .required = 1)

const Member group_members[] = {
    PART(CS_STRING, "Value", GROUP_VALUE),   PART(CS_STRING, "Name", GROUP_NAME),
    PART(CS_BOOL, "Success", GROUP_SUCCESS), PART(CS_INT, "Index", GROUP_INDEX),
    PART(CS_INT, "Length", GROUP_LENGTH),    {0},
};

const Member match_members[] = {
    PROPERTY(CS_GROUPS, "Groups", .kernel = same_bytes, .required = 1),
    {0},
};

const Member groups_members[] = {
    METHOD(CS_GROUP, INDEXER, (CS_INT), .kernel = find_group, .required = NO_NULLS),
    METHOD(CS_GROUP, INDEXER, (CS_STRING), .kernel = find_group, .required = NO_NULLS),
    PROPERTY(CS_INT, "Count", .kernel = count_groups, .required = 1),
    {0},
};
