// The `sys.tarn_` views, which hold the catalog's facts as they are.
#include "bind/remote/remote.h"
#include "bind/system/rows.h"

static bool list_namespaces(Listing *l, ObjectName parent) {
    Binder *b = l->binder;
    Strs names;
    TRY(catalog_list(b->transaction, parent, &names, b->diag));
    EACH (name, names) {
        int32_t id;
        ObjectName whole = parent.database.len ? (ObjectName){parent.database, *name, {0}}
                                               : (ObjectName){.database = *name};
        TRY(catalog_namespace_id(b->transaction, whole, &id, b->diag));
        ADD_ROW(l, cell_text(*name), cell_number(id),
                cell_number(str_equal(*name, parent.database.len ? STR("dbo") : l->database)));
    }
    return true;
}

static bool list_databases(Listing *l) { return list_namespaces(l, (ObjectName){0}); }
static bool list_schemas(Listing *l) {
    return list_namespaces(l, (ObjectName){.database = l->database});
}

// Each definition also has a row with no property.
static void add_properties(Listing *l, const Definition *d) {
    static const char *const kinds[DEFINITION_KINDS] = {[DEFINITION_EXTERNAL_TABLE] = "TABLE",
                                                        [DEFINITION_DATA_SOURCE] = "SOURCE",
                                                        [DEFINITION_FILE_FORMAT] = "FORMAT",
                                                        [DEFINITION_CREDENTIAL] = "CREDENTIAL",
                                                        [DEFINITION_PRINCIPAL] = "PRINCIPAL"};
    for (size_t i = 0; kinds[d->kind] && i <= d->properties.count; i++) {
        Property property = i ? d->properties.items[i - 1] : (Property){0};
        if (str_is(property.key, SECRET_PROPERTY)) continue;
        ADD_ROW(l, cell_word(kinds[d->kind]), cell_number(d->stamp.id), cell_text(d->name.table),
                cell_number(d->stamp.created_us), cell_text(property.key),
                cell_text(property.value));
    }
}

static bool list_properties(Listing *l) {
    Binder *b = l->binder;
    Definitions definitions;
    CatalogEntries entries = {0};
    TRY(catalog_list_definitions(b->transaction, (ObjectName){.database = l->database},
                                 &definitions, b->diag) &&
        list_objects(b, (ObjectName){.database = l->database}, &entries));
    EACH (definition, definitions) add_properties(l, *definition);
    EACH (entry, entries) {
        if (entry->definition) add_properties(l, entry->definition);
    }
    return true;
}

static bool list_requests(Listing *l) {
    const Session *session = l->binder->environment->session;
    int64_t number = session->self->requests - (int64_t)session->requests.count;
    EACH (r, session->requests) {
        number++;
        ADD_ROW(l, cell_number(number), cell_text(r->command),
                cell_text(r->label.len ? r->label : (Str){0}), cell_text(r->database),
                cell_number(r->start_us), cell_number(r->end_us), cell_number(r->rows),
                cell_number(r->failed));
    }
    return true;
}

static bool list_sessions(Listing *l) {
    Arena *arena = l->binder->arena;
    const Session *session = l->binder->environment->session;
    pthread_mutex_lock(&session->roster->lock);
    EACH (each, session->roster->attendees) {
        const Attendee *a = *each;
        if (!a) continue;
        bool in_transaction = a == session->self ? session->transaction_depth : a->in_transaction;
        ADD_ROW(l, cell_number(a->id), cell_text(str_copy(arena, a->login.name)),
                cell_text(str_copy(arena, a->login.host)),
                cell_text(str_copy(arena, a->login.program)), cell_number(a->start_us),
                cell_number(a->active), cell_number(in_transaction), cell_number(a->requests));
    }
    pthread_mutex_unlock(&session->roster->lock);
    return true;
}

static const SystemView *const sys_views[] = {object_views, storage_views, activity_views,
                                              driver_views};

static void add_view_names(Listing *l, const SystemView *list, int schema_id) {
    for (; list->names; list++) {
        for (const char *name = list->names; *name; name += *name == ' ') {
            size_t length = strcspn(name, " ");
            ADD_ROW(l, cell_text((Str){name, length}), cell_number(schema_id));
            name += length;
        }
    }
}

static bool list_system_views(Listing *l) {
    enum { STANDARD_SCHEMA_ID = 3, SYS_SCHEMA_ID = 4 };
    add_view_names(l, standard_views, STANDARD_SCHEMA_ID);
    for (size_t i = 0; i < COUNT_OF(sys_views); i++) add_view_names(l, sys_views[i], SYS_SCHEMA_ID);
    return true;
}

static const struct {
    const char *name;
    // Each is a name and a letter: s sysname, t text, i int, l bigint, b bit, d time.
    const char *columns;
    bool (*list)(Listing *l);
    ListObject *list_object;
} views[] = {
    {"tarn_databases", "name:s database_id:i is_current:b", list_databases, NULL},
    {"tarn_schemas", "name:s schema_id:i is_current:b", list_schemas, NULL},
    {"tarn_properties", "kind:s id:i name:s created:d property:s value:t", list_properties, NULL},
    {"tarn_requests",
     "number:i command:t label:t database_name:s started:d ended:d rows:l failed:b", list_requests,
     NULL},
    {"tarn_sessions",
     "id:i login_name:s host:s program:s started:d active:b in_transaction:b requests:l",
     list_sessions, NULL},
    {"tarn_system_views", "name:s schema_id:i", list_system_views, NULL},
    {"tarn_objects",
     "name:s object_id:i schema_id:i schema_name:s type:s created:d modified:d definition:t "
     "is_external:b "
     "has_identity:b distribution:s storage:s index_name:s range_right:b partitions:i columns:i",
     NULL, list_object},
    {"tarn_columns",
     "object_id:i column_id:i name:s type_name:s max_length:i characters:i precision:i scale:i "
     "collation_name:s is_nullable:b "
     "default_text:t default_object_id:i seed:l step:l distribution_ordinal:i partition_ordinal:i",
     NULL, list_columns},
    {"tarn_parameters",
     "object_id:i parameter_id:i name:s type_name:s max_length:i characters:i precision:i scale:i "
     "is_output:b",
     NULL, list_parameters},
    {"tarn_index_columns",
     "object_id:i index_id:i kind:s name:s updated:d ordinal:i column_id:i is_descending:b", NULL,
     list_index_columns},
    {"tarn_constraints",
     "name:s object_id:i schema_id:i parent_object_id:i type:s created:d modified:d place:i", NULL,
     list_table_constraints},
    {"tarn_partitions", "object_id:i partition_number:i rows:l boundary:t", NULL, list_partitions},
    {"tarn_buckets", "object_id:i partition_number:i bucket:i rows:l bytes:l", NULL, list_buckets},
};

static void add_fields(Listing *l, const char *columns) {
    static const char letters[] = "stilbd";
    const Type types[] = {SYSNAME,         NULLABLE(STRING), NULLABLE(INT32),
                          NULLABLE(INT64), NULLABLE(BOOL),   NULLABLE(TIMESTAMP)};
    for (const char *colon; (colon = strchr(columns, ':')); columns = colon + 2 + !!colon[2]) {
        APPEND(l->binder->arena, &l->rel.fields,
               rel_field(l->binder->maker, (Str){columns, (size_t)(colon - columns)},
                         types[strchr(letters, colon[1]) - letters]));
    }
}

// `*out` is null if there is no such view.
static bool bind_base_view(Binder *b, Str database, Name name, Rel **out) {
    *out = NULL;
    for (size_t i = 0; i < COUNT_OF(views); i++) {
        if (!str_equal_fold(name.text, str_from(views[i].name))) continue;
        Listing l = {b, database, {.kind = REL_VALUES, .pos = name.pos}};
        CatalogEntries entries = {0};
        add_fields(&l, views[i].columns);
        TRY(views[i].list ? views[i].list(&l)
                          : list_objects(b, (ObjectName){.database = database}, &entries));
        EACH (entry, entries) TRY(views[i].list_object(&l, entry));
        *out = rel_new(b->maker, l.rel, NULL, NULL);
    }
    return true;
}

static const char *find_view(const SystemView *list, Str name) {
    while (list->names && !words_contain(list->names, name, true)) list++;
    return list->query;
}

static const char *system_view_text(Str schema, Str name) {
    if (!str_equal_fold(schema, STR("sys"))) return find_view(standard_views, name);
    const char *text = NULL;
    for (size_t i = 0; !text && i < COUNT_OF(sys_views); i++) text = find_view(sys_views[i], name);
    return text;
}

bool is_system_view(const Binder *b, Names name) {
    return b->language->names_ignore_case && name.count >= 2 && name.count <= 3 &&
           words_contain(b->language->view_schemas, name.items[name.count - 2].text, true);
}

bool bind_system_view(Binder *b, Names name, Rel **out) {
    Name view = name.items[name.count - 1], schema = name.items[name.count - 2];
    Name database =
        name.count == 3 ? name.items[0] : (Name){b->environment->place.database, view.pos};
    ObjectName place = {.database = STR(TEMP_DATABASE)};
    if (!str_equal_fold(database.text, place.database))
        TRY(bind_existing(b, (Names){&database, 1, 1}, LEVEL_DATABASE, &place));
    const char *text = system_view_text(schema.text, view.text);
    if (text) return bind_query_text(b, place.database, str_from(text), view.pos, out);
    TRY(bind_base_view(b, place.database, view, out) &&
        (*out || bind_load_view(b, place.database, view, out)));
    return *out || fail_unsupported(b->diag, view.pos,
                                    str_format(b->arena, "the view %.*s.%.*s", STR_ARG(schema.text),
                                               STR_ARG(view.text))
                                        .ptr);
}
