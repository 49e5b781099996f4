// Chooses the row of a member's table that takes the arguments, and applies it.
#include "usql/classes.h"
#include "usql/collections/collections.h"
#include "usql/kernels.h"

static size_t parameter_count(const Member *member) {
    size_t count = 0;
    while (count < MOST_PARAMETERS && member->parameters[count]) count++;
    return count;
}

// Math has an overload for each type, so small integers that agree are not promoted.
static bool number_type(Exprs args, Type *out) {
    TRY(args.count);
    *out = type_nullable(args.items[0]->type, false);
    bool agree = type_is_number(*out);
    EACH (arg, args) agree &= type_same((*arg)->type, *out);
    return agree || promote(args, out);
}

// What `id` stands for in a signature, at this use.
static bool resolve(const Access *access, ClassId id, Type *out) {
    if (id == CS_NUMBER) return number_type(access->args, out);
    if (id == CS_SELF) id = access->owner;
    assert(id != CS_ELEMENT || access->receiver);
    *out = id == CS_ELEMENT ? sequence_element(access->receiver->type) : class_type(id);
    return true;
}

static bool pass(const Site *at, const Access *access, ClassId id, const Expr *arg, Exprs *out) {
    Type type = arg->type.kind == TYPE_NULL ? NULLABLE(STRING) : arg->type;
    if (id != CS_OBJECT) TRY(resolve(access, id, &type));
    TRY(value_converts(arg, type) && (type.nullable || !arg->type.nullable));
    APPEND(at->arena, out, convert(at, arg, type));
    return true;
}

// Passes the arguments from `first` on to a `params` parameter.
static bool pass_rest(const Site *at, const Access *access, ClassId id, size_t first, Exprs *out) {
    Exprs args = access->args, chars = {0};
    if (id == CS_MORE_CHARS && args.count == first + 1 &&
        pass(at, access, CS_CHARS, args.items[first], out)) {
        return true;
    }
    for (size_t i = first; i < args.count; i++) {
        TRY(id == CS_MORE_CHARS ? pass(at, access, CS_CHAR, args.items[i], &chars)
                                : pass(at, access, CS_OBJECT, args.items[i], out));
    }
    return id != CS_MORE_CHARS || new_packed(at, class_type(CS_CHARS), chars, PUSH(at->arena, out));
}

// False, with no diagnostic, if `member` does not take the arguments.
static bool pass_all(const Site *at, const Access *access, const Member *member, Exprs *out) {
    *out = (Exprs){0};
    if (access->receiver) APPEND(at->arena, out, access->receiver);
    size_t count = parameter_count(member);
    for (size_t i = 0; i < count; i++) {
        ClassId id = member->parameters[i];
        if (id >= CS_MORE_OBJECTS) return pass_rest(at, access, id, i, out);
        TRY(i < access->args.count && pass(at, access, id, access->args.items[i], out));
    }
    return access->args.count == count;
}

static Value constant_value(const Member *member, Type type) {
    if (member->text) return value_text(type, str_from(member->text));
    if (type_is_real(type)) return value_real(type, member->constant);
    return value_integer(type, (Int128)member->constant * power_of_ten(type.scale));
}

// Null if `member` does not take the arguments.
static const Expr *apply(const Site *at, const Access *access, const Member *member) {
    Exprs args;
    Type result;
    if (!pass_all(at, access, member, &args) || !resolve(access, member->result, &result))
        return NULL;
    if (member->expand) return member->expand(at, result, args);
    const Function *function = &member->function;
    return function->kernel || function->sql ? site_call(at, function, result, args)
                                             : site_constant(at, constant_value(member, result));
}

static const char *owner_name(const Site *at, const Access *access) {
    if (access->receiver) return csharp_name(at->arena, access->receiver->type);
    return class_get(access->owner)->name;
}

static const char *parameter_name(const Site *at, const Access *access, ClassId id) {
    switch (id) {
    case CS_NUMBER: return "number";
    case CS_OBJECT: return "object";
    case CS_MORE_OBJECTS: return "object...";
    case CS_MORE_CHARS: return "char...";
    default: return csharp_name(at->arena, class_type(id == CS_SELF ? access->owner : id));
    }
}

static bool is_candidate(const Member *member, const Access *access) {
    Form form = access->receiver ? FORM_METHOD : FORM_STATIC_METHOD;
    return member->form == form + !access->called && str_is(access->name, member->function.name);
}

static void hint_overloads(const Site *at, const Class *class, const Access *access) {
    Builder forms = {.arena = at->arena};
    EACH_MEMBER (member, class) {
        if (!is_candidate(member, access)) continue;
        if (forms.len > sizeof at->diag->hint / 2) {
            builder_add(&forms, STR(" and others"));
            break;
        }
        builder_add(&forms, forms.len ? STR(" or (") : STR("("));
        for (size_t i = 0; i < parameter_count(member); i++) {
            builder_format(&forms, "%s%s", i ? ", " : "",
                           parameter_name(at, access, member->parameters[i]));
        }
        builder_char(&forms, ')');
    }
    diag_hint(at->diag, "It takes %.*s.", STR_ARG(builder_str(&forms)));
}

// Such as "string.Trim", "new DateTime" or "the indexer of string".
static const char *member_name(const Site *at, const Access *access) {
    const char *owner = owner_name(at, access);
    if (str_is(access->name, CONSTRUCTOR)) return str_format(at->arena, "new %s", owner).ptr;
    if (str_is(access->name, INDEXER)) return str_format(at->arena, "%s[...]", owner).ptr;
    return str_format(at->arena, "%s.%.*s", owner, STR_ARG(access->name)).ptr;
}

static bool refuse_arguments(const Site *at, const Class *class, const Access *access) {
    Builder types = {.arena = at->arena};
    EACH (arg, access->args) {
        builder_format(&types, "%s%s", types.len ? ", " : "", csharp_name(at->arena, (*arg)->type));
    }
    const char *name = member_name(at, access);
    if (class_lacks(class,
                    str_format(at->arena, "%.*s/%zu", STR_ARG(access->name), access->args.count))) {
        diag_set(at->diag, E_UNSUPPORTED, at->pos, "tarn does not support %s(%.*s) yet", name,
                 STR_ARG(builder_str(&types)));
    } else {
        diag_set(at->diag, E_TYPE_MISMATCH, at->pos, "%s does not take (%.*s)", name,
                 STR_ARG(builder_str(&types)));
    }
    hint_overloads(at, class, access);
    return false;
}

static const Member *find_named(const Class *class, Str name, Nearest *nearest) {
    EACH_MEMBER (member, class) {
        if (str_is(name, member->function.name)) return member;
        nearest_offer(nearest, str_from(member->function.name));
    }
    return NULL;
}

static bool refuse_member(const Site *at, const Class *class, const Access *access) {
    static const char *const forms[] = {
        [FORM_METHOD] = "a method of a value: write value.%.*s(...)",
        [FORM_PROPERTY] = "a property of a value: write value.%.*s",
        [FORM_STATIC_METHOD] = "a static method: write its type, then .%.*s(...)",
        [FORM_STATIC_PROPERTY] = "a static property: write its type, then .%.*s"};
    const char *name = member_name(at, access);
    if (class_lacks(class, access->name)) {
        return REFUSE(at, E_UNSUPPORTED, "tarn does not support %s yet", name);
    }
    Nearest nearest = {.wanted = access->name};
    const Member *other = find_named(class, access->name, &nearest);
    if (other) {
        Str form = str_format(at->arena, forms[other->form], STR_ARG(access->name));
        return REFUSE(at, E_TYPE_MISMATCH, "%s is %.*s", name, STR_ARG(form));
    }
    diag_set(at->diag, E_UNKNOWN_FUNCTION, at->pos, "there is no %s", name);
    diag_suggest(at->diag, &nearest);
    return false;
}

// What tarn lacks, such as a culture, is refused before the job starts if constants name it. A call
// on constants is left unfolded only if it fails.
static bool check_supported(const Site *at, const Expr *e) {
    if (e->kind != EXPR_CALL || !e->args.count) return true;
    if (class_of(e->args.items[0]->type) == CS_REGEX) e = e->args.items[0];
    bool fails = e->kind == EXPR_CALL && e->function->kernel && !e->varies;
    EACH (arg, e->args) fails &= (*arg)->kind == EXPR_CONSTANT;
    return !fails || expr_compute_value(at->arena, e, &(Value){0}, at->diag) ||
           at->diag->code != E_UNSUPPORTED;
}

bool type_member(const Site *at, const Access *access, const Expr **out) {
    const Class *plain = class_get(access->owner);
    const Class *class = access->receiver ? class_of_receiver(access->receiver->type) : plain;
    bool exists = false;
    EACH_MEMBER (member, class) {
        if (!is_candidate(member, access)) continue;
        *out = apply(at, access, member);
        if (*out) return check_supported(at, *out);
        exists = true;
    }
    (void)(exists ? refuse_arguments : refuse_member)(at, class, access);
    if (class != plain && find_named(plain, access->name, &(Nearest){0})) {
        diag_hint(at->diag, "The value may be null: write .Value.%.*s or ?.%.*s instead.",
                  STR_ARG(access->name), STR_ARG(access->name));
    }
    return false;
}
