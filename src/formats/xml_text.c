// Nodes as text, spelled as .NET spells them.
#include "convert/ascii_set.h"
#include "convert/parse.h"
#include "formats/xml.h"

static Str from_xml(const xmlChar *text) { return text ? str_from((const char *)text) : STR(""); }

void xml_escape(Builder *out, Str text, bool in_attribute) {
    size_t plain = 0;
    for (size_t i = 0; i < text.len; i++) {
        static const bool may_need_escape[256] = {
            ['&'] = true, ['<'] = true, ['>'] = true, ['"'] = true};
        if (!may_need_escape[(uint8_t)text.ptr[i]]) continue;
        Str escape;
        switch (text.ptr[i]) {
        case '&': escape = STR("&amp;"); break;
        case '<': escape = STR("&lt;"); break;
        case '>': escape = STR("&gt;"); break;
        default:
            if (!in_attribute) continue;
            escape = STR("&quot;");
        }
        builder_add(out, str_slice(text, plain, i));
        builder_add(out, escape);
        plain = i + 1;
    }
    builder_add(out, str_slice(text, plain, text.len));
}

bool xml_is_named(const xmlNode *node, Str name) {
    Str prefix = from_xml(node->ns ? node->ns->prefix : NULL);
    if (prefix.len) {
        TRY(name.len > prefix.len && str_starts_with(name, prefix) && name.ptr[prefix.len] == ':');
        name = str_slice(name, prefix.len + 1, name.len);
    }
    return xml_name_is(node->name, name);
}

void xml_add_text(Builder *out, const xmlNode *node) {
    const xmlNode *text = node->type == XML_ATTRIBUTE_NODE ? node->children : node;
    if (text) builder_add(out, from_xml(text->content));
}

static void add_name(Builder *out, const xmlNs *space, const xmlChar *name) {
    if (space && space->prefix) builder_format(out, "%s:", space->prefix);
    builder_add(out, from_xml(name));
}

static void add_assignment(Builder *out, const xmlChar *value) {
    builder_add(out, STR("=\""));
    xml_escape(out, from_xml(value), true);
    builder_char(out, '"');
}

// The namespaces that the text so far has declared around an element.
typedef struct Declared Declared;
struct Declared {
    const xmlNs *space;
    const Declared *outer;
};

static const Declared *declare(Builder *out, Arena *scratch, const xmlNs *space,
                               const Declared *outer) {
    if (!space || str_is(from_xml(space->prefix), "xml")) return outer;
    for (const Declared *declared = outer; declared; declared = declared->outer) {
        if (declared->space == space) return outer;
    }
    builder_format(out, " xmlns%s%.*s", space->prefix ? ":" : "", STR_ARG(from_xml(space->prefix)));
    add_assignment(out, space->href);
    return CLONE(scratch, (Declared){space, outer});
}

// XML reads every line end as a line feed, but libxml2's streaming parser omits that in CDATA.
static void add_cdata(Builder *out, Str content) {
    builder_add(out, STR("<![CDATA["));
    for (;;) {
        builder_add(out, take_until_in(&content, ascii_set("\r")));
        if (!str_take_byte(&content, '\r')) break;
        if (!str_starts_with(content, STR("\n"))) builder_char(out, '\n');
    }
    builder_add(out, STR("]]>"));
}

static void add_children(Builder *out, const xmlNode *parent, bool with_space,
                         const Declared *declared);

static void add_element(Builder *out, const xmlNode *node, bool with_space,
                        const Declared *declared) {
    Arena *scratch = arena_open(NULL);
    builder_char(out, '<');
    add_name(out, node->ns, node->name);
    for (const xmlNs *own = node->nsDef; own; own = own->next)
        declared = declare(out, scratch, own, declared);
    for (const xmlAttr *attribute = node->properties; attribute; attribute = attribute->next) {
        builder_char(out, ' ');
        add_name(out, attribute->ns, attribute->name);
        add_assignment(out, attribute->children ? attribute->children->content : NULL);
        declared = declare(out, scratch, attribute->ns, declared);
    }
    declared = declare(out, scratch, node->ns, declared);
    builder_add(out, node->children ? STR(">") : STR(" />"));
    add_children(out, node, with_space, declared);
    arena_close(scratch);
    if (!node->children) return;
    builder_add(out, STR("</"));
    add_name(out, node->ns, node->name);
    builder_char(out, '>');
}

static void add_children(Builder *out, const xmlNode *parent, bool with_space,
                         const Declared *declared) {
    for (const xmlNode *node = parent->children; node; node = node->next) {
        if (node->type == XML_DTD_NODE) continue;
        // An element keeps its place in the document where others have their content.
        Str content = from_xml(node->type == XML_ELEMENT_NODE ? NULL : node->content);
        switch (node->type) {
        case XML_ELEMENT_NODE: add_element(out, node, with_space, declared); break;
        case XML_CDATA_SECTION_NODE: add_cdata(out, content); break;
        case XML_COMMENT_NODE: builder_format(out, "<!--%.*s-->", STR_ARG(content)); break;
        case XML_PI_NODE: builder_format(out, "<?%s %.*s?>", node->name, STR_ARG(content)); break;
        default:
            if (with_space || trim_blanks(content).len) xml_escape(out, content, false);
        }
    }
}

void xml_add_inner(Builder *out, const xmlNode *node, bool with_space) {
    add_children(out, node, with_space || node->type == XML_ATTRIBUTE_NODE, NULL);
}
