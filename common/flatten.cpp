#include "common/flatten.hpp"

#include <fmt/core.h>

#include <fmt/format.h>
#include <algorithm>

#include "common/source_text.hpp"
#include "common/text.hpp"

namespace lwstune {
namespace {

// A header is copied at each #include, so nested headers can make the text grow exponentially.
constexpr size_t largest_text = 16 << 20;

// Whether it has names whose meaning could change once headers are inlined or functions are cut
// out.
bool is_positional(std::string_view text) {
  return uses_name(text, {"__LINE__", "__COUNTER__", "__INCLUDE_LEVEL__", "push_macro", "pop_macro",
                          "\"once\""}) ||
         (uses_name(text, {"_Pragma"}) &&
          (contains(text, "push_macro") || contains(text, "pop_macro")));
}

class Flattener {
 public:
  explicit Flattener(const Headers& headers) : headers_(headers) {}

  std::optional<std::string> run(std::string_view source) {
    // The compiler joins continued lines a second time, so the result must have none left.
    if (!append(source, "") || is_positional(flat_) || splice_lines(flat_) != flat_) {
      return std::nullopt;
    }
    return std::move(flat_);
  }

 private:
  bool append(std::string_view source, const std::string& guard) {
    const std::string text = splice_lines(source);
    const std::vector<Token> tokens = tokenize(text);
    const char* copied = text.data();
    for (size_t at = 0; at + 2 < tokens.size(); ++at) {
      if (!tokens[at].is_directive() || tokens[at + 1].starts_line) continue;
      const Token& subject = tokens[at + 2];
      const bool is_once = tokens[at + 1].text == "pragma" && subject.text == "once";
      if (tokens[at + 1].text == "include" && subject.kind == Token::Kind::name) {
        const std::string operand = rest_of_line(tokens, at + 2);
        flat_.append(copied, tokens[at].text.data());
        for (++at; at + 1 < tokens.size() && !tokens[at + 1].starts_line;) ++at;
        copied = tokens[at].text.data() + tokens[at].text.size();
        if (!include(operand, operand)) return false;
        continue;
      }
      if (!is_once && subject.kind != Token::Kind::header) continue;
      if (at + 3 < tokens.size() && !tokens[at + 3].starts_line) return false;
      flat_.append(copied, tokens[at].text.data());
      copied = subject.text.data() + subject.text.size();
      if (is_once) {
        if (!guard.empty()) flat_ += "#define " + guard;
      } else if (tokens[at + 1].text != "include" ||
                 !include(subject.text,
                          std::string(subject.text.substr(1, subject.text.size() - 2)))) {
        return false;
      }
    }
    flat_.append(copied, text.data() + text.size()).append("\n");
    return flat_.size() <= largest_text;
  }

  bool include(std::string_view quoted, const std::string& name) {
    const auto found = headers_.find(name);
    if (found == headers_.end()) {
      flat_.append("#include ").append(quoted);  // The driver's own, or in a dead branch.
      return true;
    }
    if (found->second.size() != 1 || !open_.insert(name).second) return false;
    const std::string& text = *found->second.begin();
    // Equal headers under two names may or may not be one file, which matters to `#pragma once`.
    if (contains(text, "once") && names_.emplace(text, name).first->second != name) return false;
    const std::string guard =
        fmt::format("lwstune_once_{}", numbers_.emplace(name, numbers_.size()).first->second);
    flat_ += fmt::format("#ifndef {}\n", guard);
    if (!append(text, guard)) return false;
    flat_ += "#endif\n";
    open_.erase(name);
    return true;
  }

  const Headers& headers_;
  std::set<std::string> open_;
  std::map<std::string_view, std::string> names_;
  std::map<std::string, size_t>
      numbers_;  // So that the result has no trace of where a header lies.
  std::string flat_;
};

}  // namespace

std::optional<std::string> flatten(std::string_view source, const Headers& headers) {
  return Flattener(headers).run(source);
}

}  // namespace lwstune
