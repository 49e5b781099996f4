// Follows the usual XPaths, which only step down by names, without libxml2's evaluator.
#include "convert/ascii_set.h"
#include "formats/xml.h"

static bool take_name(Str *path) {
    TRY(path->len && !ascii_set_has(ascii_set("0123456789-."), path->ptr[0]));
    return take_while_in(path, ASCII_LETTERS_AND_DIGITS | ascii_set("_-.")).len;
}

// path = { name "/" } [ "@" ] name
bool xml_is_downward(Str path) {
    while (take_name(&path)) {
        if (!str_take_byte(&path, '/')) return !path.len;
    }
    return str_take_byte(&path, '@') && take_name(&path) && !path.len;
}

// A step with no prefix takes only what has no namespace.
static bool takes(Str step, const xmlNs *space, const xmlChar *name) {
    return !space && xml_name_is(name, step);
}

static bool takes_element(Str step, const xmlNode *node) {
    return node && node->type == XML_ELEMENT_NODE && takes(step, node->ns, node->name);
}

xmlNode *xml_first_below(xmlNode *from, Str path) {
    if (from->type != XML_ELEMENT_NODE && from->type != XML_DOCUMENT_NODE) return NULL;
    if (str_take_byte(&path, '@')) {
        xmlAttr *attribute = from->type == XML_ELEMENT_NODE ? from->properties : NULL;
        while (attribute && !takes(path, attribute->ns, attribute->name))
            attribute = attribute->next;
        return (xmlNode *)attribute;
    }
    Str step = take_until_in(&path, ascii_set("/"));
    bool goes_on = str_take_byte(&path, '/');
    for (xmlNode *node = from->children; node; node = node->next) {
        if (!takes_element(step, node)) continue;
        xmlNode *found = goes_on ? xml_first_below(node, path) : node;
        if (found) return found;
    }
    return NULL;
}

bool xml_lies_below_root(const xmlNode *node, Str path) {
    for (size_t end = path.len + 1; end; node = node->parent) {
        size_t start = --end;
        while (start && path.ptr[start - 1] != '/') start--;
        TRY(takes_element(str_slice(path, start, end), node));
        end = start;
    }
    return node && node->parent && node->parent->type == XML_DOCUMENT_NODE;
}
