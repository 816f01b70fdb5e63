#pragma once

#include <cstdint>
#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace lwstune {

// Just enough of the preprocessor's first phases to find names and directives. Conditions are
// never evaluated: only the device's compiler knows its own macros.

using Names = std::set<std::string, std::less<>>;

struct Token {
  enum class Kind : uint8_t { name, number, literal, header, symbol };

  Kind kind = Kind::symbol;
  std::string_view text;
  bool starts_line = false;

  // Whether a directive starts here.
  bool is_directive() const { return starts_line && (text == "#" || text == "%:"); }
};

// Drops a byte-order mark, makes every line end in \n, and joins lines that end in a backslash.
std::string splice_lines(std::string_view source);

// The tokens of spliced text, without its comments. They point into `text`.
std::vector<Token> tokenize(std::string_view text);

// The tokens from one to the end of its line, with a space wherever there was a gap.
std::string rest_of_line(const std::vector<Token>& tokens, size_t start);

// Splits build options at blanks outside double quotes, as drivers do.
std::vector<std::string> option_words(std::string_view options, bool keeps_quotes = false);

// The options without any -I and its folder.
std::string without_include_folders(std::string_view options);

// What follows each -I.
std::vector<std::string> include_folders(std::string_view options);

// The macros that -D options define, each as "NAME body". Drivers differ on where a body with
// blanks ends, so it is taken to run to the next option.
std::vector<std::string> defined_macros(std::string_view options);

// Whether the source has a trigraph for #, backslash or ^. Compilers disagree on whether to replace
// trigraphs, so such a source cannot be tokenized reliably.
bool has_trigraph(std::string_view source);

struct Includes {
  std::vector<std::string> names;
  std::vector<std::string> computed;  // What follows each #include that macros have to expand.
  std::string unpinned;               // The construct that makes `names` incomplete, if any.
};

// The files that #include and similar directives name, in every branch of every #if.
Includes find_includes(std::string_view source);

// Each #define of a source, in every branch of every #if, as "NAME body".
std::vector<std::string> find_definitions(std::string_view source);

// Whether any of the names occurs outside comments and literals.
bool uses_name(std::string_view source, std::initializer_list<std::string_view> names);

}  // namespace lwstune
