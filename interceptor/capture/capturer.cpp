#include "interceptor/capture/capturer.hpp"

#include "common/skip_launch.hpp"
#include "common/state_mutex.hpp"
#include "store/formats/image_names.hpp"
#include "store/spool/spool.hpp"

namespace lwstune {

void Capturer::Release::operator()(Capture* capture) const noexcept {
  if (capture->on_copied) owner->bytes_held_ -= capture->snapshot.size().count;
  if (capture->snapshot.is_over()) delete capture;
}

Capturer::Started Capturer::describe(const LaunchCall& call, Launch launch,
                                     const std::vector<LiveArgument>& arguments) {
  Started capture(new Capture{{call, std::move(launch), arguments}}, {this});
  try {
    // `size_of` throws for vendor-specific image formats, which a workload file cannot describe.
    for (const Memory& memory : capture->snapshot.launch().memory) {
      if (uses_spool_ && memory.image) size_of(*memory.image);
    }
  } catch (const Error& error) {
    throw SkipLaunch(Reason::interop_argument, error.what());
  }
  return capture;
}

void Capturer::start(Capture& capture, OnCopied on_copied) {
  const Bytes size = capture.snapshot.size();
  capture.on_copied = std::move(on_copied);
  const Bytes held{bytes_held_ += size.count};
  if (held > settings_.capture_limit ||
      (uses_spool_ && held + Spool(settings_.store).size() > settings_.capture_limit)) {
    throw SkipLaunch(Reason::capture_limit, format_bytes(size));
  }
  capture.snapshot.start();
}

void Capturer::track(Started capture, bool was_launched) noexcept try {
  capture->is_wanted = was_launched;
  std::list<Started> node;
  node.push_back(std::move(capture));
  const std::lock_guard lock(state_mutex());
  tracked_.splice(tracked_.end(), node);
} catch (const std::bad_alloc&) {
  // Out of memory: the capture is dropped, and its configuration stays untuned.
}

void Capturer::collect(bool look_at_all) {
  // Move the captures to a local list, since the driver must not be called under the lock.
  std::list<Started> waiting;
  std::unique_lock lock(state_mutex());
  waiting.swap(tracked_);
  lock.unlock();
  if (waiting.empty()) return;

  std::list<Started> arrived;
  for (auto capture = waiting.begin(); capture != waiting.end();) {
    const auto next = std::next(capture);
    if ((*capture)->snapshot.is_over()) {
      arrived.splice(arrived.end(), waiting, capture);
    } else if (!look_at_all) {
      break;
    }
    capture = next;
  }
  lock.lock();
  tracked_.splice(tracked_.begin(), waiting);
  lock.unlock();

  // Every callback runs, even after one has thrown, since each has a claim to give up.
  std::exception_ptr failure;
  for (; !arrived.empty(); arrived.pop_front()) {
    const auto& [snapshot, on_copied, is_wanted] = *arrived.front();
    try {
      on_copied(is_wanted && snapshot.is_complete() ? &snapshot.launch() : nullptr);
    } catch (...) {
      failure = std::current_exception();
    }
  }
  if (failure) std::rethrow_exception(failure);
}

}  // namespace lwstune
