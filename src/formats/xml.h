// What the XML readers share: libxml2, loaded on first use, and .NET's view of its trees.
// Invariants:
//   1. Nothing outside the document is read, and one that declares entities is refused.
//   2. libxml2's own limits on nesting and sizes stay on.
#pragma once

#include <libxml/xmlreader.h>
#include <libxml/xpathInternals.h>

#include "base/library.h"

// clang-format off
#define XML_FUNCTIONS(X) \
    X(xmlInitParser) X(xmlSetStructuredErrorFunc) X(xmlSetGenericErrorFunc) X(xmlReadMemory) \
    X(xmlReadIO) X(xmlFreeDoc) X(xmlDocGetRootElement) X(xmlReaderForIO) X(xmlFreeTextReader) \
    X(xmlTextReaderRead) X(xmlTextReaderNext) X(xmlTextReaderExpand) X(xmlTextReaderCurrentNode) \
    X(xmlTextReaderNodeType) X(xmlXPathNewContext) X(xmlXPathFreeContext) X(xmlXPathRegisterNs) \
    X(xmlXPathCtxtCompile) X(xmlXPathFreeCompExpr) X(xmlXPathCompiledEval) X(xmlXPathFreeObject) \
    X(xmlXPathOrderDocElems)
// clang-format on

typedef struct {
    XML_FUNCTIONS(FUNCTION_POINTER)
} LibXml;
extern LibXml libxml;

enum { XML_OPTIONS = XML_PARSE_NONET | XML_PARSE_COMPACT };

// Call it before each run of calls on one thread.
MUST_USE bool xml_begin(Diag *diag);
bool xml_has_failed(void);
// Reports the first error since then, and gives false. Without a path, it is a value's.
bool xml_fail(Str path, Diag *diag);
MUST_USE bool xml_refuse_entities(const xmlDoc *document, Str path, Diag *diag);
// Frees a document that was just read when `arena` closes, or reports why there is none.
MUST_USE bool xml_adopt(Arena *arena, xmlDoc *document, Str path, Diag *diag);
MUST_USE bool xml_parse(Arena *arena, Str text, xmlDoc **out, Diag *diag);

static inline bool xml_name_is(const xmlChar *name, Str wanted) {
    for (size_t i = 0; i < wanted.len; i++) TRY(name[i] && name[i] == (xmlChar)wanted.ptr[i]);
    return !name[wanted.len];
}
// With its prefix.
bool xml_is_named(const xmlNode *node, Str name);
// As XmlNode.InnerXml. Text that is all white space is left out, unless it is wanted.
void xml_add_inner(Builder *out, const xmlNode *node, bool with_space);
// Of an attribute or a text node.
void xml_add_text(Builder *out, const xmlNode *node);
void xml_escape(Builder *out, Str text, bool in_attribute);

// Whether an XPath is as `a`, `a/b` or `a/@c`. The next two take only such a one.
bool xml_is_downward(Str path);
xmlNode *xml_first_below(xmlNode *from, Str path);  // Null if it selects nothing.
// Whether `node` is an element that it selects from the root element.
bool xml_lies_below_root(const xmlNode *node, Str path);

// Compiled XPath expressions, for one thread at a time.
typedef struct XmlPaths XmlPaths;
// `namespaces` are prefixes and their URIs, in turn.
MUST_USE bool xml_paths_open(Arena *arena, Strs paths, Strs namespaces, XmlPaths **out, Diag *diag);

typedef LIST(xmlNode *) XmlNodes;
// The result lasts until that path is used again.
MUST_USE bool xml_select(XmlPaths *paths, size_t index, xmlNode *from, XmlNodes *out, Diag *diag);
// The inner XML of the first node selected, in `buffer`; its `ptr` is null if there is none.
MUST_USE bool xml_select_inner(XmlPaths *paths, size_t index, xmlNode *from, Builder *buffer,
                               Str *out, Diag *diag);
