#include "interceptor/hooks/stores.hpp"

#include "interceptor/hooks/session.hpp"

namespace lwstune {

namespace {

// Long enough for another process's commit. After one failure no store is waited for again.
constinit std::atomic<Duration> lock_timeout{std::chrono::milliseconds(500)};
constinit std::atomic<std::recursive_timed_mutex*> library_mutex;

}  // namespace

std::recursive_timed_mutex& StoreAccess::share_with_library() {
  static auto& mutex = *new std::recursive_timed_mutex;
  return *(library_mutex = &mutex);
}

StoreAccess::StoreAccess() {
  if (std::recursive_timed_mutex* mutex = library_mutex) lock_ = {*mutex, lock_timeout.load()};
}

LayeredStore StoreAccess::open() const {
  if (lock_.mutex() != nullptr && !lock_) return LayeredStore({});
  const auto on_error = [](const std::exception& error) {
    warn(error.what());
    lock_timeout = Duration{};
  };
  return LayeredStore::read(session().settings, on_error, lock_timeout);
}

std::optional<Source> source_of(const LayeredStore& stores, const std::string& digest) {
  // Check the spool first: aliases move from it to the store, so this order cannot miss one.
  if (auto source = Spool(session().settings.store).source_of(digest)) return source;
  if (auto source = stores.first([&](const Store& store) { return store.source_of(digest); }))
    return source;
  return session().captures() ? std::nullopt : Spool(default_store()).source_of(digest);
}

void add_users_alias(const Alias& alias) try {
  Spool(default_store()).add(alias);
} catch (const Error&) {
  // Without a home to write in, the host is unlikely to keep the binary either.
}

}  // namespace lwstune
