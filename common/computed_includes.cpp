#include "common/computed_includes.hpp"

#include <algorithm>
#include <map>
#include <vector>

#include "common/source_text.hpp"
#include "common/text.hpp"

namespace lwstune {
namespace {

constexpr size_t most_combinations = 256;
constexpr size_t most_steps = 10'000;

struct Word {
  std::string text;
  bool follows_gap = false;
};
using Phrase = std::vector<Word>;
using Definitions = std::multimap<std::string, Phrase>;

struct Macro {
  std::optional<std::vector<std::string>> parameters;
  Phrase body;
};

Phrase words_of(std::string_view text) {
  Phrase found;
  const char* end = text.data();
  for (const Token& token : tokenize(text)) {
    found.push_back({std::string(token.text), token.text.data() != end});
    end = token.text.data() + token.text.size();
  }
  return found;
}

std::string text_of(const Phrase& list) {
  std::string text;
  for (const Word& word : list)
    text.append(word.follows_gap && !text.empty() ? " " : "").append(word.text);
  return text;
}

Macro macro_of(const Phrase& definition) {
  Macro macro;
  auto next = definition.begin() + 1;
  if (next != definition.end() && next->text == "(" && !next->follows_gap) {
    macro.parameters.emplace();
    for (++next; next != definition.end() && (next++)->text != ")";) {
      if (next[-1].text != ",") macro.parameters->push_back(next[-1].text);
    }
  }
  macro.body.assign(next, definition.end());
  return macro;
}

// Expands with one definition for each macro.
class Expander {
 public:
  Expander(std::map<std::string, const Macro*> macros, const Definitions& defined)
      : macros_(std::move(macros)), defined_(defined) {}
  bool is_lost() const { return steps_ > most_steps; }

  Phrase expand(const Phrase& input) {
    Phrase output;
    for (size_t at = 0; at < input.size() && ++steps_ <= most_steps; ++at) {
      const Word& word = input[at];
      const auto found = macros_.find(word.text);
      const Macro* macro = found != macros_.end() ? found->second : nullptr;
      if (macro == nullptr) {
        output.push_back(word);
        continue;
      }
      Phrase body = macro->parameters ? substitute(*macro, arguments_at(input, at)) : macro->body;
      // A macro is not expanded inside itself.
      found->second = nullptr;
      body = expand(body);
      found->second = macro;
      if (!body.empty()) body.front().follows_gap = word.follows_gap;
      steps_ += body.size();
      output.insert(output.end(), body.begin(), body.end());
    }
    return output;
  }

 private:
  // Moves `at` from the macro's name to its closing parenthesis.
  std::vector<Phrase> arguments_at(const Phrase& input, size_t& at) {
    std::vector<Phrase> arguments(1);
    for (int depth = 0; ++at < input.size();) {
      const std::string& text = input[at].text;
      if (depth == 0 && text != "(") break;
      depth += text == "(" ? 1 : text == ")" ? -1 : 0;
      if (depth == 0) return arguments;
      if (depth == 1 && text == ",") arguments.emplace_back();
      if (depth > 1 || (text != "," && text != "(")) arguments.back().push_back(input[at]);
    }
    steps_ += most_steps;
    return {};
  }

  Phrase substitute(const Macro& macro, const std::vector<Phrase>& arguments) {
    const Phrase& body = macro.body;
    if (arguments.size() != std::max<size_t>(macro.parameters->size(), 1)) steps_ += most_steps;
    Phrase output;
    for (size_t at = 0; at < body.size() && !is_lost(); ++at) {
      if (body[at].text == "#" || body[at].text == "##") continue;
      const std::string_view before = at > 0 ? std::string_view(body[at - 1].text) : "";
      const auto index = static_cast<size_t>(std::ranges::find(*macro.parameters, body[at].text) -
                                             macro.parameters->begin());
      Phrase part = index < macro.parameters->size() ? arguments[index] : Phrase{body[at]};
      if (before == "#") {
        part = {{'"' + text_of(part) + '"'}};
      } else if (index < macro.parameters->size() && before != "##" &&
                 (at + 1 == body.size() || body[at + 1].text != "##")) {
        part = expand(part);
      }
      if (part.empty()) continue;
      part.front().follows_gap = body[at].follows_gap;
      const bool is_pasted = before == "##" && !output.empty();
      if (is_pasted) output.back().text += part.front().text;
      // It may spell a macro that `macros_for` did not meet.
      if (is_pasted && defined_.contains(output.back().text)) steps_ += most_steps;
      output.insert(output.end(), part.begin() + (is_pasted ? 1 : 0), part.end());
    }
    return output;
  }

  std::map<std::string, const Macro*> macros_;
  const Definitions& defined_;
  size_t steps_ = 0;
};

// The definitions of the macros that the operand leads to.
std::map<std::string, std::vector<Macro>> macros_for(const Phrase& operand,
                                                     const Definitions& all) {
  std::map<std::string, std::vector<Macro>> reached;
  for (Phrase open = operand; !open.empty();) {
    const std::string name = open.back().text;
    open.pop_back();
    if (reached.contains(name)) continue;
    for (auto [at, end] = all.equal_range(name); at != end; ++at) {
      const Macro& macro = reached[name].emplace_back(macro_of(at->second));
      open.insert(open.end(), macro.body.begin(), macro.body.end());
    }
  }
  return reached;
}

}  // namespace

std::optional<std::set<std::string>> computed_names(std::string_view operand,
                                                    std::span<const std::string> definitions) {
  const Phrase input = words_of(operand);
  Definitions all;
  for (const std::string& text : std::set(definitions.begin(), definitions.end())) {
    if (const Phrase definition = words_of(text); !definition.empty())
      all.emplace(definition.front().text, definition);
  }
  const auto macros = macros_for(input, all);
  // A macro without parameters may also be undefined, and then stands for itself.
  const auto choices = [](const std::vector<Macro>& own) {
    return own.size() + (own.front().parameters ? 0 : 1);
  };
  size_t combinations = 1;
  for (const auto& [name, own] : macros)
    combinations = std::min(combinations * choices(own), most_combinations + 1);
  if (input.empty() || !macros.contains(input.front().text) || combinations > most_combinations)
    return std::nullopt;

  std::set<std::string> names;
  for (size_t combination = 0; combination < combinations; ++combination) {
    std::map<std::string, const Macro*> chosen;
    size_t rest = combination;
    for (const auto& [name, own] : macros) {
      if (rest % choices(own) < own.size()) chosen[name] = &own[rest % choices(own)];
      rest /= choices(own);
    }
    const bool are_all_defined = chosen.size() == macros.size();
    Expander expander(std::move(chosen), all);
    const std::string text = text_of(expander.expand(input));
    // Only the driver knows its own macros.
    if (expander.is_lost() || contains(text, "__") || contains(text, "##")) return std::nullopt;
    if (text.size() > 2 && (text.front() == '"' || text.front() == '<')) {
      names.insert(text.substr(1, text.size() - 2));
    } else if (are_all_defined) {
      // Drivers differ on whether the quotes of a -D option stay, so a bare file name counts too.
      if (!contains(text, ".") || contains(text, "(")) return std::nullopt;
      names.insert(text);
    }
  }
  return names;
}

}  // namespace lwstune
