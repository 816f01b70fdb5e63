#include "interceptor/hooks/stores.hpp"

#include "interceptor/hooks/session.hpp"

namespace lwstune {

LayeredStore open_stores() {
  // Wait long enough for another process to commit; after one failure, never wait again.
  static std::atomic<Duration> lock_timeout{std::chrono::milliseconds(500)};
  const auto on_error = [](const std::exception& error) {
    warn(error.what());
    lock_timeout = Duration{};
  };
  return LayeredStore::read(session().settings, on_error, lock_timeout);
}

std::optional<Source> source_of(const LayeredStore& stores, const std::string& digest) {
  // Check the spool first: aliases move from it to the store, so this order cannot miss one.
  if (auto source = Spool(session().settings.store).source_of(digest)) return source;
  return stores.first([&](const Store& store) { return store.source_of(digest); });
}

}  // namespace lwstune
