#include "interceptor/apply/hidden_programs.hpp"

#include <map>

#include "common/state_mutex.hpp"

namespace lwstune {
namespace {

// The programs of a context share its entry, so the use count is their number. Call under
// `state_mutex`.
std::weak_ptr<void>& entry_of(cl_context context) {
  static auto& entries = *new std::map<cl_context, std::weak_ptr<void>>;
  std::erase_if(entries, [](const auto& entry) { return entry.second.expired(); });
  return entries[context];
}

}  // namespace

std::shared_ptr<void> count_hidden_program(cl_context context) {
  const std::lock_guard lock(state_mutex());
  std::weak_ptr<void>& entry = entry_of(context);
  std::shared_ptr<void> hold = entry.lock();
  if (!hold) entry = hold = std::make_shared<char>();
  return hold;
}

size_t hidden_programs_in(cl_context context) {
  const std::lock_guard lock(state_mutex());
  return static_cast<size_t>(entry_of(context).use_count());
}

}  // namespace lwstune
