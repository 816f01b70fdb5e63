// Include scanning, and the cutting of a source for the proof.
#include "common/source_text.hpp"

#include <cstdlib>

#include "common/flatten.hpp"
#include "common/outline.hpp"

extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  using namespace lwstune;
  const std::string source(data, size);
  find_includes(source);
  const auto flat = flatten(source, {{"a", {source.substr(size / 2)}}});
  const auto outline =
      flat ? Outline::read(*flat, option_words(source.substr(0, 20))) : std::nullopt;
  if (outline && outline->keep(outline->reach({"k"})).text.size() != flat->size()) std::abort();
  return 0;
}
