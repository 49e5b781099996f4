// The functions of Microsoft's sample formats library: JsonFunctions and XPath.
#pragma once

#include "usql/typing.h"

// Whether a script's name, alias and all, is that of `class`, as in "Json.JsonExtractor", with as
// much of its namespace as the script cares to write.
bool names_sample_class(Typer *typer, Str written, const char *class);
bool is_document_class(const Site *at, Str written);
MUST_USE bool type_document_call(const Site *at, Str class, const Node *call, const Expr **out);

// json_tuple.c. `args` are the text and then paths, each a string or an array of strings.
MUST_USE bool type_json_tuple(const Site *at, Type element, Exprs args, const Expr **out);
// `map[key]` without building the map, if that is JsonTuple of a text alone; otherwise null.
const Expr *json_tuple_lookup(const Site *at, const Expr *map, const Expr *key);

// xpath.c. With more than one path, or an array of them, the result is an array of arrays.
const Expr *xpath_call(const Site *at, bool wants_text, Exprs args);
// XmlApplier's rows, as a sequence of tuples. `args` are the text, the rows' path and the columns'.
const Expr *xml_applier_rows(const Site *at, Exprs args);

// Makes `paths` those that the arguments after the first give for a row, with a null one empty.
// False if they are what it had.
bool read_paths(Call *call, size_t row, Strs *paths);
