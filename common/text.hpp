#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace lwstune {

std::string_view trimmed(std::string_view text);
std::string lowercase(std::string_view text);
bool contains(std::string_view text, std::string_view part);
// Whether C would take it as a name.
bool is_identifier(std::string_view name);
// Keeps empty pieces.
std::vector<std::string_view> split(std::string_view text, char separator);
// The non-empty pieces between spaces.
std::vector<std::string> words(std::string_view text);
// Replaces control characters with '?', so that printed text cannot carry terminal escapes.
std::string printable(std::string_view text, bool keep_lines = false);
// "1 launch", "2 launches".
std::string counted(size_t count, std::string_view noun);

}  // namespace lwstune
