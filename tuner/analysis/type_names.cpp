#include "tuner/analysis/type_names.hpp"

#include <algorithm>

#include "common/text.hpp"

namespace lwstune {

TypeNames::TypeNames(const ProgramSpec& program, const Headers& headers) {
  read(program.code);
  for (const auto& [name, texts] : headers) {
    for (const std::string& text : texts) read(text);
  }
  for (const std::string& macro : defined_macros(program.options)) read("#define " + macro);
}

void TypeNames::read(std::string_view source) {
  const std::string text = splice_lines(source);
  const std::vector<Token> tokens = tokenize(text);
  for (size_t at = 0; at + 2 < tokens.size(); ++at) {
    if (tokens[at].is_directive() && tokens[at + 1].text == "define") {
      std::set<std::string>& body = mentions_[std::string(tokens[at + 2].text)];
      for (size_t next = at + 3; next < tokens.size() && !tokens[next].starts_line; ++next)
        body.emplace(tokens[next].text);
    } else if (tokens[at].text == "typedef" ||
               (tokens[at].text == "struct" && tokens[at + 2].text == "{")) {
      read_declaration(std::span(tokens).subspan(at + 1));
    }
  }
}

// A typedef's name comes after what it stands for, and a struct's tag before.
void TypeNames::read_declaration(std::span<const Token> tokens) {
  std::set<std::string> seen;
  int depth = 0;
  for (const Token& token : tokens) {
    if (token.text == "{" || token.text == "(") ++depth;
    if (token.text == "}" || token.text == ")") --depth;
    if (depth < 0 || (depth == 0 && token.text == ";")) break;
    if (token.kind != Token::Kind::name || token.text == "struct" || token.text == "const")
      continue;
    if (depth == 0) mentions_[std::string(token.text)].insert(seen.begin(), seen.end());
    seen.emplace(token.text);
  }
  if (tokens.size() > 1 && tokens[1].text == "{")
    mentions_[std::string(tokens[0].text)].merge(seen);
}

Elements TypeNames::elements_of(std::string_view type) const {
  std::vector<std::string_view> open;
  for (const Token& token : tokenize(type)) open.push_back(token.text);
  std::set<std::string_view> visited;
  Elements elements;
  while (!open.empty()) {
    const std::string_view name = open.back();
    open.pop_back();
    if (const auto number = vector_type(name)) {
      elements.insert(number->first);
    } else if (const auto found = mentions_.find(name);
               found != mentions_.end() && visited.insert(name).second) {
      open.insert(open.end(), found->second.begin(), found->second.end());
    }
  }
  return elements;
}

}  // namespace lwstune
