#include "common/own_parts.hpp"

#include <algorithm>
#include <utility>

#include "common/text.hpp"

namespace lwstune {
namespace {

// Keeps a source with thousands of kernels that paste tokens from delaying its host.
constexpr size_t most_spellings = 200'000;

// Writes tokens so that only a gap that could matter shows.
class TokenWriter {
 public:
  explicit TokenWriter(const std::vector<Token>& tokens)
      : makes_strings_(std::ranges::any_of(tokens, [](const Token& token) {
          return (token.text == "#" || token.text == "%:") && !token.starts_line;
        })) {}

  void end_line(const Token& next, std::string& text) {
    if (next.starts_line && std::exchange(is_in_directive_, false)) text += '\n';
  }

  void write(const Token& token, std::string& text) {
    end_line(token, text);
    if (token.is_directive()) is_in_directive_ = true;
    const bool has_gap = last_.text.data() + last_.text.size() != token.text.data();
    const bool may_join = last_.kind == Token::Kind::symbol && token.kind == Token::Kind::symbol &&
                          !contains("()[]{};,", last_.text) &&
                          (last_.text == token.text || token.text == "=" || token.text == ">");
    if (has_gap && (may_join || makes_strings_ || (is_in_directive_ && token.text == "(")))
      text += ' ';
    text.append(token.text).append(1, '\0');
    last_ = token;
  }

 private:
  bool makes_strings_;
  bool is_in_directive_ = false;
  Token last_{Token::Kind::name, ""};
};

}  // namespace

std::string digest_of_tokens(std::string_view text) {
  const std::vector<Token> tokens = tokenize(text);
  TokenWriter writer(tokens);
  std::string written;
  for (const Token& token : tokens) writer.write(token, written);
  return digest(written);
}

OwnParts::OwnParts(const Outline& outline) : outline_(outline) {
  read_tokens();
  Reach common;
  follow(common, "");
  for (const std::string& name : far_reaching_functions())
    follow(common, outline_.functions_.find(name)->first);
  common_digest_ += digest_of(common);
  common_ = std::move(common);
}

void OwnParts::read_tokens() {
  std::map<size_t, std::pair<size_t, std::string_view>> spans;
  for (const auto& [name, function] : outline_.functions_) {
    for (const auto& [begin, end] : function.spans) spans[begin] = {end, name};
  }
  const std::vector<Token> tokens = tokenize(outline_.text_);
  const auto offset_of = [&](const Token& token) {
    return static_cast<size_t>(token.text.data() - outline_.text_.data());
  };
  TokenWriter writer(tokens);
  std::string shared;
  auto token = tokens.begin();
  const auto write_up_to = [&](size_t end, std::string& text) {
    while (token != tokens.end() && offset_of(*token) < end) writer.write(*token++, text);
  };
  for (const auto& [begin, span] : spans) {
    write_up_to(begin, shared);
    // The end of a directive belongs to it, whichever function comes next.
    if (token != tokens.end()) writer.end_line(*token, shared);
    // Its place among the directives says which of them are in force.
    std::string text = std::to_string(shared.size()) + ' ';
    write_up_to(span.first, text);
    if (token != tokens.end()) writer.end_line(*token, text);
    functions_[span.second].add(text);
  }
  write_up_to(SIZE_MAX, shared);
  common_digest_ = digest(shared);
}

// Those that can change a kernel that never calls them: by a pragma, or by taking a built-in's
// place.
Names OwnParts::far_reaching_functions() const {
  Names marks{"_Pragma", "asm", "__asm", "__asm__"};
  const auto is_marked = [&](const Outline::Mentions& mentions) {
    return std::ranges::any_of(
        marks, [&](const std::string& mark) { return mentions.all.contains(mark); });
  };
  for (size_t known = 0; std::exchange(known, marks.size()) != marks.size();) {
    for (const auto& [name, mentions] : outline_.mentions_) {
      if (!name.empty() && !outline_.functions_.contains(name) && is_marked(mentions))
        marks.insert(name);
    }
  }
  Names found;
  for (const auto& [name, function] : outline_.functions_) {
    if ((name.starts_with('_') && !function.is_kernel) || is_marked(outline_.mentions_.at(name)))
      found.insert(name);
  }
  return found;
}

void OwnParts::follow(Reach& reach, std::string_view root) const {
  for (std::vector<std::string_view> open{root}; !open.empty();) {
    const std::string_view name = open.back();
    open.pop_back();
    if (common_.names.contains(name) || !reach.names.insert(name).second) continue;
    const auto found = outline_.mentions_.find(name);
    if (found == outline_.mentions_.end()) continue;
    reach.pastes = reach.pastes || found->second.pastes;
    open.insert(open.end(), found->second.all.begin(), found->second.all.end());
  }
}

// Whether pasting could make the name. The driver's own macros may supply any digits.
bool OwnParts::can_spell(const Reach& reach, std::string_view name) const {
  std::vector<bool> is_spelt(name.size() + 1);
  is_spelt[0] = true;
  for (size_t begin = 0; begin < name.size(); ++begin) {
    for (size_t end = begin + 1; is_spelt[begin] && end <= name.size(); ++end) {
      const bool is_digit = end == begin + 1 && name[begin] >= '0' && name[begin] <= '9';
      if (is_digit || has(reach, name.substr(begin, end - begin))) is_spelt[end] = true;
    }
  }
  return is_spelt.back();
}

std::string OwnParts::digest_of(const Reach& reach) const {
  Hasher hasher;
  for (const std::string_view name : reach.names) {
    if (const auto found = functions_.find(name); found != functions_.end())
      hasher.add(found->second.finish());
  }
  return hasher.finish();
}

std::string OwnParts::digest_of(const std::string& kernel) {
  Reach reach{.pastes = common_.pastes};
  follow(reach, kernel);
  for (size_t known = SIZE_MAX;
       reach.pastes && std::exchange(known, reach.names.size()) != reach.names.size();) {
    if ((spellings_ += outline_.mentions_.size()) > most_spellings) return {};
    for (const auto& [name, mentions] : outline_.mentions_) {
      if (!has(reach, name) && can_spell(reach, name)) follow(reach, name);
    }
  }
  return Hasher().add(kernel).add(common_digest_).add(digest_of(reach)).finish();
}

}  // namespace lwstune
