// XmlExtractor, which streams, and XmlDomExtractor, which holds each file whole if its paths need
// that.
#pragma once

#include "formats/source.h"

typedef struct {
    // The row's and then each column's: an element's name or, for a whole document, an XPath.
    Strs paths;
    Ints columns;     // When streaming, the column that each name after the first fills.
    Strs namespaces;  // Prefixes and their URIs, in turn.
} XmlOptions;

// Fails unless each is an XPath.
MUST_USE bool xml_check_paths(Arena *arena, Strs paths, Diag *diag);

const Extraction *xml_stream_extraction(Arena *arena, XmlOptions options);
const Extraction *xml_document_extraction(Arena *arena, XmlOptions options);
