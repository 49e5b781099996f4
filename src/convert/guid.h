// A GUID's text, of 36 lower-case characters, and its bytes as .NET and SQL Server order them.
#pragma once

enum { GUID_SIZE = 16, GUID_TEXT_SIZE = 36 };

void guid_to_bytes(const char text[GUID_TEXT_SIZE], char bytes[GUID_SIZE]);
void guid_from_bytes(const char bytes[GUID_SIZE], char text[GUID_TEXT_SIZE]);
