#include "common/source_text.hpp"

#include <algorithm>
#include <utility>

#include "common/text.hpp"

namespace lwstune {
namespace {

bool is_digit(char c) {
  return c >= '0' && c <= '9';
}

bool is_name_part(char c) {
  return is_digit(c) || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_' || c == '$';
}

bool is_include(std::string_view name) {
  return name == "include" || name == "include_next" || name == "import" || name == "embed";
}

// The length of the quoted text, with its quotes. Zero if it is still open at the end of the line,
// as in `#error don't`.
size_t quoted_length(std::string_view text, char closer, bool escapes) {
  for (size_t at = 1; at < text.size() && text[at] != '\n'; ++at) {
    if (text[at] == closer) return at + 1;
    if (escapes && text[at] == '\\') ++at;
  }
  return 0;
}

Token next_token(std::string_view text, bool wants_header) {
  using enum Token::Kind;
  const char first = text.front();
  if (is_name_part(first)) {
    const std::string_view word(text.begin(), std::ranges::find_if_not(text, is_name_part));
    return {is_digit(first) ? number : name, word};
  }
  if (wants_header && (first == '<' || first == '"')) {
    const size_t length = quoted_length(text, first == '<' ? '>' : '"', false);
    if (length > 0) return {header, text.substr(0, length)};
  } else if (first == '"' || first == '\'') {
    // The compiler gives up on the rest of a line with an open quote, comment marks included.
    const size_t length = quoted_length(text, first, true);
    return {literal, text.substr(0, length > 0 ? length : text.find('\n'))};
  }
  return {symbol, text.substr(0, text.starts_with("%:") || text.starts_with("##") ? 2 : 1)};
}

}  // namespace

std::string rest_of_line(const std::vector<Token>& tokens, size_t start) {
  std::string text;
  for (size_t at = start; at < tokens.size() && !tokens[at].starts_line; ++at) {
    if (at > start && tokens[at - 1].text.end() != tokens[at].text.begin()) text += ' ';
    text += tokens[at].text;
  }
  return text;
}

std::string splice_lines(std::string_view source) {
  if (source.starts_with("\xef\xbb\xbf")) source.remove_prefix(3);
  std::string text;
  text.reserve(source.size());
  for (size_t at = 0; at < source.size(); ++at) {
    const size_t line_start = text.size();
    const size_t from = at;
    while (at < source.size() && source[at] != '\n' && source[at] != '\r') ++at;
    text += source.substr(from, at - from);
    if (at == source.size()) break;
    if (source.substr(at, 2) == "\r\n") ++at;
    // Compilers allow blanks between the backslash and the end of the line.
    const size_t last = std::string_view(text).substr(line_start).find_last_not_of(" \t\f\v");
    if (last != std::string::npos && text[line_start + last] == '\\') {
      text.resize(line_start + last);
    } else {
      text += '\n';
    }
  }
  return text;
}

std::vector<Token> tokenize(std::string_view text) {
  std::vector<Token> tokens;
  tokens.reserve(std::min<size_t>(text.size() / 3, 1 << 16));
  bool starts_line = true;
  const auto skip_to = [&](size_t at) { text.remove_prefix(std::min(at, text.size())); };
  while (!text.empty()) {
    if (text.starts_with("//")) {
      skip_to(text.find('\n'));
    } else if (text.starts_with("/*")) {
      skip_to(std::min(text.find("*/", 2), text.size()) + 2);
    } else if (static_cast<unsigned char>(text.front()) <= ' ') {
      starts_line = starts_line || text.front() == '\n';
      skip_to(1);
    } else {
      const size_t count = tokens.size();
      const bool wants_header = !starts_line && count >= 2 && tokens[count - 2].is_directive() &&
                                is_include(tokens.back().text);
      tokens.push_back(next_token(text, wants_header));
      tokens.back().starts_line = starts_line;
      starts_line = false;
      skip_to(tokens.back().text.size());
    }
  }
  return tokens;
}

std::vector<std::string> option_words(std::string_view options, bool keeps_quotes) {
  std::vector<std::string> found(1);
  bool quoted = false;
  for (const char c : options) {
    if (c == '"') {
      quoted = !quoted;
      if (keeps_quotes) found.back() += c;
    } else if (quoted || static_cast<unsigned char>(c) > ' ') {
      found.back() += c;
    } else if (!found.back().empty()) {
      found.emplace_back();
    }
  }
  return found;
}

std::vector<std::string> include_folders(std::string_view options) {
  const std::vector<std::string> list = option_words(options);
  std::vector<std::string> folders;
  for (size_t at = 0; at < list.size(); ++at) {
    if (!list[at].starts_with("-I")) continue;
    folders.push_back(list[at] == "-I" && at + 1 < list.size() ? list[++at] : list[at].substr(2));
  }
  return folders;
}

std::string without_include_folders(std::string_view options) {
  std::string rest;
  bool is_folder = false;
  for (const std::string& word : option_words(options, true)) {
    if (!std::exchange(is_folder, word == "-I") && !word.starts_with("-I") && !word.empty())
      rest += word + ' ';
  }
  return rest;
}

bool has_trigraph(std::string_view source) {
  if (!contains(source, "?\?")) return false;
  // A backslash can continue a comment. The other two mean nothing in one.
  for (size_t at = 0; (at = source.find("?\?/", at)) != std::string_view::npos;) {
    at = source.find_first_not_of(" \t", at + 3);
    if (at == std::string_view::npos || source[at] == '\n' || source[at] == '\r') return true;
  }
  const std::string text = splice_lines(source);
  return std::ranges::any_of(tokenize(text), [&](const Token& token) {
    const std::string_view from(
        token.text.data(),
        std::min(token.text.size() + 2,
                 static_cast<size_t>(text.data() + text.size() - token.text.data())));
    return contains(from, "?\?=") || contains(from, "?\?/") || contains(from, "?\?'");
  });
}

Includes find_includes(std::string_view source) {
  Includes found;
  if (has_trigraph(source)) found.unpinned = "a trigraph";
  const std::string text = splice_lines(source);
  // Most programs include nothing, and this runs in the host at every build.
  if (!contains(text, "include") && !contains(text, "import") && !contains(text, "embed")) {
    return found;
  }
  const std::vector<Token> tokens = tokenize(text);
  for (size_t at = 0; at < tokens.size(); ++at) {
    if (tokens[at].text.starts_with("__has_include")) found.unpinned = "__has_include";
    if (at == 0 || !tokens[at - 1].is_directive() || !is_include(tokens[at].text)) continue;
    const Token named = at + 1 < tokens.size() ? tokens[at + 1] : Token{};
    if (named.kind == Token::Kind::header) {
      found.names.emplace_back(named.text.substr(1, named.text.size() - 2));
    } else if (named.kind == Token::Kind::name && !named.starts_line) {
      found.computed.push_back(rest_of_line(tokens, at + 1));
    } else {
      found.unpinned = std::string("#include ").append(named.text);
    }
  }
  return found;
}

std::vector<std::string> defined_macros(std::string_view options) {
  std::vector<std::string> macros;
  bool is_open = false;
  for (const std::string& word : option_words(options)) {
    if (word.starts_with("-D")) {
      macros.push_back(word.substr(2));
      is_open = true;
    } else if (word.starts_with("-I") || word.starts_with("-cl-")) {
      is_open = false;
    } else if (is_open) {
      macros.back().append(" ").append(word);
    }
  }
  for (std::string& macro : macros) {
    if (const size_t sign = macro.find('='); sign != std::string::npos) macro[sign] = ' ';
  }
  return macros;
}

std::vector<std::string> find_definitions(std::string_view source) {
  const std::string text = splice_lines(source);
  const std::vector<Token> tokens = tokenize(text);
  std::vector<std::string> definitions;
  for (size_t at = 0; at + 2 < tokens.size(); ++at) {
    if (tokens[at].is_directive() && tokens[at + 1].text == "define")
      definitions.push_back(rest_of_line(tokens, at + 2));
  }
  return definitions;
}

bool uses_name(std::string_view source, std::initializer_list<std::string_view> names) {
  // Most sources have none of them, and this runs in the host at every build.
  if (std::ranges::none_of(names, [&](std::string_view name) { return contains(source, name); }))
    return false;
  const std::string text = splice_lines(source);
  return std::ranges::any_of(tokenize(text), [&](const Token& token) {
    return std::ranges::count(names, token.text) > 0;
  });
}

}  // namespace lwstune
