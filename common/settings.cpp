#include "common/settings.hpp"

#include <algorithm>
#include <charconv>
#include <cstdlib>

#include "common/text.hpp"

namespace lwstune {
namespace {

void parse(std::string_view text, std::string& value) {
  value = text;
}

void parse(std::string_view text, Duration& value) {
  value = parse_duration(text);
}

void parse(std::string_view text, Bytes& value) {
  value = parse_bytes(text);
}

void parse(std::string_view text, uint64_t& value) {
  const auto [rest, error] = std::from_chars(text.begin(), text.end(), value);
  if (error != std::errc{} || rest != text.end()) fail("'{}' is not a whole number", text);
}

std::optional<bool> truth_of(std::string_view text) {
  const std::string word = lowercase(text);
  if (word == "1" || word == "true" || word == "yes" || word == "on") return true;
  if (word == "0" || word == "false" || word == "no" || word == "off") return false;
  return std::nullopt;
}

void parse(std::string_view text, bool& value) {
  if (!truth_of(text)) fail("'{}' is neither 1 nor 0", text);
  value = *truth_of(text);
}

void assign_trust(Settings& settings, std::string_view text) {
  settings.trust = truth_of(text).value_or(false);
  if (truth_of(text)) return;
  for (const std::string_view name : split(text, ',')) {
    if (!is_identifier(trimmed(name)))
      fail("'{}' is neither 1, 0 nor a list of kernels' names", text);
    settings.trusted_kernels.emplace(trimmed(name));
  }
}

template <Named Enum>
void parse(std::string_view text, Enum& value) {
  value = parse_name<Enum>(lowercase(text));
}

template <auto Member>
void into(Settings& settings, std::string_view text) {
  parse(text, settings.*Member);
}

template <auto Member>
void positive(Settings& settings, std::string_view text) {
  auto& value = settings.*Member;
  parse(text, value);
  if (value == std::remove_reference_t<decltype(value)>{}) fail("it must be more than zero");
}

constexpr Setting table[] = {
    {"store", "FILE", "", "The store; by default $XDG_CACHE_HOME/lwstune/store.db",
     into<&Settings::store>},
    {"shipped-store", "FILE", LWSTUNE_SHIPPED_STORE, "A read-only store under the writable one",
     into<&Settings::shipped_store>},
    {"device", "DEVICE", "", "A device: its index, part of its name, cpu or gpu",
     into<&Settings::device>},
    {"level", "LEVEL", "normal", "How hard to search: none, fast, normal, wide or exhaustive",
     into<&Settings::level>},
    {"budget", "TIME", "10m", "Wall time for tuning; what is left over stays pending",
     into<&Settings::budget>},
    {"seed", "N", "1", "The seed of the search", into<&Settings::seed>},
    {"trust", "", "0",
     "Waive the proof that the size cannot matter, or with =NAME,... for those kernels; output is "
     "still compared",
     assign_trust},
    {"kernel", "TEXT,...", "", "Only kernels with one of these in their name",
     into<&Settings::kernel>},
    {"specialize", "", "0",
     "Also try copies of kernels that are compiled for the arguments that were seen",
     into<&Settings::specialize>},
    {"no-specialize", "", "0", "Never run a specialized copy", into<&Settings::no_specialize>},
    {"no-predict", "", "0",
     "Neither find nor apply rules for kernels whose global work size keeps changing",
     into<&Settings::no_predict>},
    {"retune", "", "0", "Tune again what the store has already settled", into<&Settings::retune>},
    {"no-binaries", "", "0", "Neither store nor serve compiled programs",
     into<&Settings::no_binaries>},
    {"no-split", "", "0", "Never launch a range in pieces", into<&Settings::no_split>},
    {"nearest", "", "0",
     "Give an unseen global work size a local one derived from the nearest tuned ones",
     into<&Settings::nearest>},
    {"keep", "FOLDER", "", "Keep captures here as workload files; they hold the program's data",
     into<&Settings::keep>},
    {"capture-limit", "BYTES", "1G",
     "The most that captures, with their sources and journals, take at a time",
     into<&Settings::capture_limit>},
    {"shape-limit", "N", "64", "The most global work sizes of one kernel captured in a pass",
     positive<&Settings::shape_limit>},
    {"scalar-sets", "N", "8", "The most sets of arguments captured for a configuration",
     positive<&Settings::scalar_sets>},
    {"candidate-timeout", "TIME", "30s", "How long one run of a size may take before it is barred",
     positive<&Settings::candidate_timeout>},
    {"store-limit", "BYTES", "1G", "The size that a store is pruned to, oldest binaries first",
     positive<&Settings::store_limit>},
    {"door", "DOOR", "auto", "How to get into the program: auto, layer or shim",
     into<&Settings::injection>},
    {"lock-folder", "FOLDER", "/tmp", "Where processes agree on whose turn it is to use a device",
     into<&Settings::lock_folder>},
};

}  // namespace

std::string default_store() {
  const std::string cache = variable("XDG_CACHE_HOME");
  // The XDG specification says to ignore a relative path.
  return (cache.starts_with('/') ? cache : variable("HOME") + "/.cache") + "/lwstune/store.db";
}

std::string variable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

std::string Setting::variable() const {
  std::string text = "LWSTUNE_";
  for (const char c : name) text += c == '-' ? '_' : static_cast<char>(c - 'a' + 'A');
  return text;
}

std::span<const Setting> settings_table() {
  return table;
}

bool Settings::chooses(std::string_view name) const {
  return std::ranges::any_of(split(kernel, ','),
                             [&](std::string_view part) { return contains(name, trimmed(part)); });
}

bool Settings::accepts(const Verdict& verdict, std::string_view name) const {
  // A loss in the host program stands even if outdated: a new search would find the same size.
  const bool holds = !verdict.is_outdated() || verdict.reason == Reason::loses_in_program;
  return holds && is_thorough_enough(verdict, name);
}

bool Settings::is_thorough_enough(const Verdict& verdict, std::string_view name) const {
  // The next run may have other input.
  if (verdict.reason == Reason::nothing_changed || verdict.reason == Reason::own_tuning)
    return false;
  if (specialize && !verdict.has_tried_copies && leaves_room_for_copy(verdict.reason)) return false;
  if (verdict.outcome == Outcome::skipped)
    return !(trusts(name) && waived_by_trust(verdict.reason));
  return verdict.outcome != Outcome::pending && verdict.level >= level;
}

bool Settings::can_use(const Verdict& verdict, const Size& global, Bytes stack) const {
  if (verdict.outcome != Outcome::tuned) return true;
  if (verdict.candidate.specialization && (no_specialize || no_binaries)) return false;
  // On a CPU driver, a local work size that ran with a larger thread stack may overflow this one.
  return verdict.stack <= stack && verdict.candidate.can_cover(global) &&
         !(verdict.is_split() && no_split);
}

Settings Settings::from_environment(const Variables& overrides) {
  Settings settings;
  for (const Setting& setting : table) {
    const std::string name = setting.variable();
    const std::string text = overrides.contains(name) ? overrides.at(name) : variable(name.c_str());
    try {
      setting.assign(settings, text.empty() ? setting.fallback : text);
    } catch (const Error& error) {
      fail<UsageError>("{}: {}", name, error.what());
    }
  }
  if (settings.store.empty()) settings.store = default_store();
  return settings;
}

}  // namespace lwstune
