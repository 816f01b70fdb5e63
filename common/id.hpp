#pragma once

#include <compare>
#include <functional>
#include <string>
#include <string_view>

namespace lwstune {

// A string id. The tag makes each kind of id its own type, so that they cannot be mixed up.
template <class Tag>
struct Id {
  std::string text;

  bool empty() const { return text.empty(); }
  bool operator==(const Id&) const = default;
  bool operator<(const Id& other) const { return text < other.text; }
};

using DeviceId = Id<struct DeviceTag>;
using ProgramId = Id<struct ProgramTag>;
using KernelId = Id<struct KernelTag>;
using ConfigId = Id<struct ConfigTag>;

// What identifies the code of one kernel.
struct CodeIds {
  ProgramId program;
  KernelId kernel{};        // Empty where only the whole program can be identified.
  ProgramId old_program{};  // Under which a store of format 1 has it. Empty if that is `program`.
};

// A kernel's id is a digest of its source, a dash, and a digest of its build options.
inline std::string_view source_part(std::string_view id) {
  return id.substr(0, id.find('-'));
}

// 128 bits of XXH3, as 32 hex digits.
std::string digest(std::string_view bytes);
// The digest of all that `next_part` gives, up to its first empty part.
std::string digest_parts(const std::function<std::string_view()>& next_part);

// Digests a list of fields so that moving bytes from one field to the next changes the answer.
class Hasher {
 public:
  Hasher& add(std::string_view field);
  std::string finish() const { return digest(digests_); }

 private:
  std::string digests_;
};

}  // namespace lwstune
