#include "formats/xml.h"

#include <pthread.h>
#include <stdio.h>

#include "text/read/bad_row.h"

LibXml libxml;
#define SYMBOL(name) {#name, &libxml.name},

static _Thread_local struct {
    char message[256];
    int line;
} first_error;

static void note_error(void *context, xmlError *error) {
    (void)context;
    if (error->level < XML_ERR_ERROR || first_error.message[0] || !error->message) return;
    // The streaming parser says "Extra content" of a document that ends too early, too.
    const xmlParserCtxt *parser = error->code == XML_ERR_DOCUMENT_END ? error->ctxt : NULL;
    if (parser && parser->instate != XML_PARSER_EPILOG) {
        snprintf(first_error.message, sizeof first_error.message, "Premature end of data%s%s",
                 parser->nameNr ? " in tag " : "",
                 parser->nameNr ? (const char *)parser->name : "");
    } else {
        snprintf(first_error.message, sizeof first_error.message, "%.*s",
                 (int)strcspn(error->message, "\n"), error->message);
    }
    first_error.line = error->line;
}

static void ignore_message(void *context, const char *format, ...) { (void)context, (void)format; }

bool xml_begin(Diag *diag) {
    static const Symbol symbols[] = {XML_FUNCTIONS(SYMBOL){0}};
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    static _Thread_local bool ready;
    first_error.message[0] = 0;
    if (ready) return true;
    TRY(library_load(XML_LIBRARY, "libxml2", symbols, diag));
    pthread_once(&once, libxml.xmlInitParser);
    libxml.xmlSetStructuredErrorFunc(NULL, (xmlStructuredErrorFunc)note_error);
    libxml.xmlSetGenericErrorFunc(NULL, ignore_message);
    ready = true;
    return true;
}

bool xml_has_failed(void) { return first_error.message[0]; }

bool xml_fail(Str path, Diag *diag) {
    diag_set(diag, E_BAD_ROW, NOWHERE, "cannot read the XML: %s",
             first_error.message[0] ? first_error.message : "it is empty");
    return path.len && fail_at(path, first_error.line, STR(""), diag);
}

bool xml_refuse_entities(const xmlDoc *document, Str path, Diag *diag) {
    if (!document->intSubset || !document->intSubset->entities) return true;
    return FAIL(diag, E_UNSUPPORTED, NOWHERE,
                "%.*s%starn does not support XML that declares entities", STR_ARG(path),
                path.len ? ": " : "");
}

static void free_document(void *document) { libxml.xmlFreeDoc(document); }

bool xml_adopt(Arena *arena, xmlDoc *document, Str path, Diag *diag) {
    if (document) arena_defer(arena, free_document, document);
    if (!document || xml_has_failed()) return xml_fail(path, diag);
    libxml.xmlXPathOrderDocElems(document);
    return xml_refuse_entities(document, path, diag);
}

bool xml_parse(Arena *arena, Str text, xmlDoc **out, Diag *diag) {
    *out = libxml.xmlReadMemory(text.ptr, (int)text.len, NULL, "UTF-8",
                                XML_OPTIONS | XML_PARSE_NOBLANKS | XML_PARSE_IGNORE_ENC);
    return xml_adopt(arena, *out, STR(""), diag);
}

struct XmlPaths {
    Strs texts;
    xmlXPathContext *context;
    xmlXPathCompExpr **compiled;
    xmlXPathObject **results;
    bool *is_downward;
};

static void free_paths(void *paths) {
    XmlPaths *p = paths;
    for (size_t i = 0; i < p->texts.count; i++) {
        libxml.xmlXPathFreeCompExpr(p->compiled[i]);
        libxml.xmlXPathFreeObject(p->results[i]);
    }
    libxml.xmlXPathFreeContext(p->context);
}

// A result looks at its nodes when it is freed, so only the list of them is kept.
static void forget_result(XmlPaths *p, size_t index) {
    xmlXPathObject *result = p->results[index];
    if (result && result->nodesetval) result->nodesetval->nodeNr = 0;
}

static bool refuse_path(const XmlPaths *p, size_t index, const char *reason, Diag *diag) {
    return FAIL(diag, E_BAD_ARGUMENT, NOWHERE, "cannot use the XPath %s: %s",
                diag_show(p->texts.items[index]).text, reason);
}

static const xmlChar *to_xml(Arena *arena, Str text) {
    return (const xmlChar *)str_to_c(arena, text);
}

bool xml_paths_open(Arena *arena, Strs paths, Strs namespaces, XmlPaths **out, Diag *diag) {
    TRY(xml_begin(diag));
    XmlPaths *p = *out = NEW(arena, XmlPaths);
    *p = (XmlPaths){
        paths, libxml.xmlXPathNewContext(NULL), NEW_ARRAY(arena, xmlXPathCompExpr *, paths.count),
        NEW_ARRAY(arena, xmlXPathObject *, paths.count), NEW_ARRAY(arena, bool, paths.count)};
    arena_defer(arena, free_paths, p);
    for (size_t i = 0; i < namespaces.count; i += 2) {
        libxml.xmlXPathRegisterNs(p->context, to_xml(arena, namespaces.items[i]),
                                  to_xml(arena, namespaces.items[i + 1]));
    }
    for (size_t i = 0; i < paths.count; i++) {
        p->is_downward[i] = xml_is_downward(paths.items[i]);
        p->compiled[i] = libxml.xmlXPathCtxtCompile(p->context, to_xml(arena, paths.items[i]));
        if (!p->compiled[i]) return refuse_path(p, i, first_error.message, diag);
    }
    return true;
}

bool xml_select(XmlPaths *p, size_t index, xmlNode *from, XmlNodes *out, Diag *diag) {
    p->context->doc = from->doc;
    p->context->node = from;
    libxml.xmlXPathFreeObject(p->results[index]);
    const xmlXPathObject *result = p->results[index] =
        libxml.xmlXPathCompiledEval(p->compiled[index], p->context);
    if (!result) return refuse_path(p, index, first_error.message, diag);
    if (result->type != XPATH_NODESET)
        return refuse_path(p, index, "it gives a value, and must select nodes", diag);
    const xmlNodeSet *set = result->nodesetval;
    *out = set ? (XmlNodes){set->nodeTab, (size_t)set->nodeNr, 0} : (XmlNodes){0};
    EACH (node, *out) {
        if ((*node)->type != XML_NAMESPACE_DECL) continue;
        libxml.xmlXPathFreeObject(p->results[index]);
        p->results[index] = NULL;
        return FAIL(diag, E_UNSUPPORTED, NOWHERE, "tarn does not support XPath's namespace axis");
    }
    forget_result(p, index);
    return true;
}

bool xml_select_inner(XmlPaths *p, size_t index, xmlNode *from, Builder *buffer, Str *out,
                      Diag *diag) {
    XmlNodes nodes = {&(xmlNode *){NULL}, 0, 0};
    if (p->is_downward[index]) {
        nodes.items[0] = xml_first_below(from, p->texts.items[index]);
        nodes.count = nodes.items[0] != NULL;
    } else {
        TRY(xml_select(p, index, from, &nodes, diag));
    }
    buffer->len = 0;
    if (nodes.count) xml_add_inner(buffer, nodes.items[0], false);
    *out = nodes.count ? builder_str(buffer) : (Str){0};
    return true;
}
