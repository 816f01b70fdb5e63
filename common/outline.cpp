#include "common/outline.hpp"

#include <algorithm>
#include <span>
#include <utility>

#include "common/brackets.hpp"
#include "common/source_text.hpp"

namespace lwstune {
namespace {

using Tokens = std::span<const Token>;

// Keeps the lines.
void blank(std::string& text, size_t begin, size_t end) {
  for (size_t at = begin; at < end; ++at) text[at] = text[at] == '\n' ? '\n' : ' ';
}

bool is_name(const Token& token) {
  return token.kind == Token::Kind::name;
}

bool is_one_of(const Token& token, std::initializer_list<std::string_view> texts) {
  return std::ranges::find(texts, token.text) != texts.end();
}

// Words like `__attribute__`, which precede a parenthesis without being the function's name.
bool is_reserved(const Token& token) {
  const std::string_view text = token.text;
  return is_one_of(token, {"asm", "typeof", "kernel_exec"}) ||
         (text.size() > 1 && text[0] == '_' &&
          (text[1] == '_' || (text[1] >= 'A' && text[1] <= 'Z')));
}

// A loop pragma is removed with its function, since it would be an error outside one.
bool is_loop_hint(Tokens directive) {
  return directive.size() > 2 && directive[1].text == "pragma" &&
         std::ranges::any_of(directive.subspan(2), [](const Token& token) {
           return is_one_of(token, {"unroll", "nounroll", "loop", "ivdep"});
         });
}

}  // namespace

// Fills an Outline from its text: first the macros, then the top-level declarations.
class OutlineReader {
 public:
  explicit OutlineReader(Outline& outline) : outline_(outline), tokens_(tokenize(outline.text_)) {}

  bool read(const std::vector<std::string>& macros) {
    for (const std::string& macro : macros) {
      if (!add_macro(tokenize(macro))) return false;
    }
    for (size_t at = 0; at < tokens_.size(); ++at) {
      if (tokens_[at].is_directive() && !add_directive(directive_at(at))) return false;
    }
    spread_structure();
    return read_declarations();
  }

 private:
  Tokens directive_at(size_t start) const {
    size_t end = start + 1;
    while (end < tokens_.size() && !tokens_[end].starts_line) ++end;
    return Tokens(tokens_).subspan(start, end - start);
  }

  void mention(std::string_view owner, Tokens tokens) {
    Outline::Mentions& mentions = outline_.mentions_[std::string(owner)];
    for (size_t at = 0; at < tokens.size(); ++at) {
      if (tokens[at].text == "##" || tokens[at].text == "%:") mentions.pastes = true;
      if (!is_name(tokens[at]) && tokens[at].kind != Token::Kind::number) continue;
      mentions.all.emplace(tokens[at].text);
      if (at + 1 < tokens.size() && tokens[at + 1].text == "(")
        mentions.called.emplace(tokens[at].text);
    }
  }

  bool is_structural(const Token& token) const {
    return is_one_of(token, {"{", "}", ";", "=", "##", "%:"}) || structural_.contains(token.text);
  }

  bool add_macro(Tokens definition) {
    if (definition.empty()) return true;
    const std::string_view name = definition.front().text;
    macros_.emplace(name);
    mention(name, definition.subspan(1));
    if (std::ranges::any_of(definition, [&](const Token& token) { return is_structural(token); })) {
      structural_.emplace(name);
    }
    return is_balanced(definition);
  }

  bool add_directive(Tokens directive) {
    if (directive.size() < 2) return true;
    if (directive[1].text == "define") return add_macro(directive.subspan(2));
    // A name that a directive undefines or tests counts as a macro, so that it is never cut out and
    // poisoned: #undef would lift the poison, and #ifdef would see it.
    if (is_one_of(directive[1], {"pragma", "error", "warning"})) return true;
    for (const Token& token : directive.subspan(2)) macros_.emplace(token.text);
    return true;
  }

  // A macro that mentions a structural macro is structural too.
  void spread_structure() {
    for (size_t known = 0; known != structural_.size();) {
      known = structural_.size();
      for (const auto& [macro, mentions] : outline_.mentions_) {
        const auto leads_there = [&](const std::string& name) {
          return structural_.contains(name);
        };
        if (std::ranges::any_of(mentions.all, leads_there)) structural_.insert(macro);
      }
    }
  }

  // The tokens up to a `;` or `}` outside all brackets.
  struct Declaration {
    std::vector<Token> code;
    std::vector<Token> head;  // Before the body, without what is in the parameter list.
    std::vector<std::pair<size_t, size_t>> spans;
    const Token* name = nullptr;
    const char* body = nullptr;
    bool is_plain = true;
    bool is_in_body = false;
    bool is_in_parameters = false;
  };

  void cover(Declaration& declaration, Tokens tokens, bool joins) const {
    const char* const text = outline_.text_.data();
    const auto end =
        static_cast<size_t>(tokens.back().text.data() - text) + tokens.back().text.size();
    if (joins && !declaration.spans.empty()) {
      declaration.spans.back().second = end;
    } else {
      declaration.spans.emplace_back(tokens.front().text.data() - text, end);
    }
  }

  // Only a plain declaration can be cut out: words, one NAME(...) and attributes before the body,
  // and no macro that could expand to more than that.
  void read_head(Declaration& declaration, const Token& token, size_t depth_before) const {
    if (depth_before == 0) declaration.is_in_parameters = false;
    if (declaration.is_in_body || declaration.is_in_parameters) return;
    if (depth_before == 0 && is_one_of(token, {"{", ";"})) {
      declaration.is_in_body = true;
      declaration.body = token.text.data() + 1;
      return;
    }
    bool fits = !is_structural(token);
    if (depth_before == 0 && token.text == "(") {
      const Token* before = declaration.head.empty() ? nullptr : &token - 1;
      fits = before != nullptr && is_name(*before);
      if (fits && !is_reserved(*before) && !macros_.contains(before->text)) {
        fits = declaration.name == nullptr && declaration.head.size() > 1;
        declaration.name = before;
        declaration.is_in_parameters = true;
      }
    } else if (depth_before == 0) {
      const bool is_attribute = is_reserved(token) || macros_.contains(token.text);
      fits = fits &&
             (declaration.name != nullptr ? is_attribute : is_name(token) || token.text == "*");
    }
    declaration.is_plain = declaration.is_plain && fits;
    declaration.head.push_back(token);
  }

  // `constant int NAME = 0;`, which can be cut out like a function. Some hosts add such a line,
  // with a random name, to defeat the driver's cache.
  bool is_lone_constant(Tokens code) const {
    return code.size() == 6 && is_one_of(code[0], {"constant", "__constant"}) &&
           code[1].text == "int" && is_name(code[2]) && code[3].text == "=" &&
           code[4].kind == Token::Kind::number &&
           std::ranges::none_of(code,
                                [&](const Token& token) { return macros_.contains(token.text); });
  }

  void close(Declaration declaration) {
    if (declaration.spans.size() == 1 && is_lone_constant(declaration.code)) {
      declaration.is_plain = true;
      declaration.name = &declaration.code[2];
    }
    if (!declaration.is_plain || declaration.name == nullptr) return mention("", declaration.code);
    mention(declaration.name->text, declaration.code);
    Outline::Function& function = outline_.functions_[std::string(declaration.name->text)];
    function.spans.insert(function.spans.end(), declaration.spans.begin(), declaration.spans.end());
    if (declaration.code.back().text == "}") {
      const char* const text = outline_.text_.data();
      function.bodies.emplace_back(declaration.body - text,
                                   declaration.code.back().text.data() - text);
    }
    function.is_kernel =
        function.is_kernel && std::ranges::any_of(declaration.head, [](const Token& token) {
          return is_one_of(token, {"kernel", "__kernel"});
        });
  }

  bool read_declarations() {
    Brackets brackets;
    Declaration declaration;
    bool joins = false;
    for (size_t at = 0; at < tokens_.size(); ++at) {
      const Token& token = tokens_[at];
      if (token.is_directive()) {
        const Tokens directive = directive_at(at);
        if (directive.size() > 1 && !brackets.pass_directive(directive[1].text)) return false;
        const bool is_inside = declaration.is_in_body || declaration.is_in_parameters;
        if (!declaration.code.empty() && (brackets.depth() == 0 || !is_inside))
          declaration.is_plain = false;
        if (brackets.depth() > 0 && is_loop_hint(directive)) cover(declaration, directive, false);
        joins = false;
        at += directive.size() - 1;
        continue;
      }
      read_head(declaration, token, brackets.depth());
      if (!brackets.pass(token, at + 1 < tokens_.size() ? &tokens_[at + 1] : nullptr)) return false;
      declaration.code.push_back(token);
      cover(declaration, {&token, 1}, std::exchange(joins, true));
      if (brackets.depth() == 0 && is_one_of(token, {";", "}"}))
        close(std::exchange(declaration, {}));
    }
    mention("", declaration.code);
    return brackets.is_closed();
  }

  Outline& outline_;
  std::vector<Token> tokens_;
  Names macros_;      // Also the names that other directives undefine or test.
  Names structural_;  // Macros that may expand to a brace, `;` or `=`, or that paste tokens.
};

std::optional<Outline> Outline::read(std::string text, const std::vector<std::string>& macros) {
  Outline outline;
  outline.text_ = std::move(text);
  if (!OutlineReader(outline).read(macros)) return std::nullopt;
  return outline;
}

Names Outline::kernels() const {
  Names names;
  for (const auto& [name, function] : functions_) {
    if (function.is_kernel) names.insert(name);
  }
  return names;
}

Names Outline::reach(const Names& roots) const {
  Names reached = roots;
  std::vector<std::string_view> open(roots.begin(), roots.end());
  open.emplace_back();
  while (!open.empty()) {
    const auto found = mentions_.find(open.back());
    open.pop_back();
    if (found == mentions_.end()) continue;
    for (const std::string& name : found->second.all) {
      // A variable often has the name of another kernel, so only a call reaches a kernel.
      const auto function = functions_.find(name);
      const bool is_kernel = function != functions_.end() && function->second.is_kernel;
      if (is_kernel && !found->second.called.contains(name)) continue;
      if (reached.insert(name).second) open.emplace_back(name);
    }
  }
  return reached;
}

std::string Outline::signatures() const {
  std::string text = text_;
  for (const auto& [name, function] : functions_) {
    for (const auto& [begin, end] : function.spans) {
      for (const auto& [open, close] : function.bodies)
        blank(text, std::max(begin, open), std::min(end, close));
    }
  }
  return text;
}

Cut Outline::keep(const Names& reached) const {
  Cut cut{text_};
  for (const auto& [name, function] : functions_) {
    if (reached.contains(name)) continue;
    (function.is_kernel ? cut.kernels : cut.helpers).insert(name);
    for (const auto& [begin, end] : function.spans) blank(cut.text, begin, end);
  }
  return cut;
}

}  // namespace lwstune
