#include "tuner/report/command_text.hpp"

#include <algorithm>
#include <filesystem>

#include "common/text.hpp"

namespace lwstune {

std::string command_text(const std::vector<std::string>& words) {
  constexpr size_t longest_word = 40;
  constexpr size_t longest_text = 200;
  const auto names_secret = [](std::string_view word) {
    return std::ranges::any_of(
        split("pass token secret key auth cred bearer", ' '),
        [&](std::string_view part) { return contains(lowercase(word), part); });
  };
  std::string text;
  bool is_secret = false;
  for (const std::string& word : words) {
    const size_t sign = word.find('=');
    const std::string name = sign == std::string::npos ? "" : word.substr(0, sign + 1);
    std::string value = word.substr(name.size());
    const bool is_hidden =
        is_secret || names_secret(name) || contains(word, "://") || contains(word, " ");
    if (!is_hidden) value = std::filesystem::path(value).filename();
    text += (text.empty() ? "" : " ") +
            (is_hidden || value.size() > longest_word
                 ? (is_identifier(name.substr(0, sign)) || name.starts_with('-') ? name : "") + "…"
                 : name + value);
    if (text.size() > longest_text) return printable(text) + " …";
    is_secret = word.starts_with('-') && name.empty() && names_secret(word);
  }
  return printable(text);
}

}  // namespace lwstune
