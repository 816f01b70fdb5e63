#include "interceptor/capture/capturer.hpp"

#include <thread>

#include "common/skip_launch.hpp"
#include "interceptor/capture/host_memory.hpp"
#include "store/formats/image_names.hpp"
#include "store/spool/spool.hpp"

namespace lwstune {

void Capturer::Release::operator()(Capture* capture) const noexcept {
  if (capture->on_copied) owner->bytes_held_ -= capture->snapshot.size().count;
  if (capture->snapshot.is_over()) delete capture;
}

Capturer::Started Capturer::describe(const LaunchCall& call, Launch launch,
                                     const std::vector<LiveArgument>& arguments) {
  Started capture;
  try {
    capture = Started(new Capture{{call, std::move(launch), arguments}}, {this});
  } catch (const OpenclError& error) {
    throw SkipLaunch(Reason::unknown_pointer, error.what());
  }
  for (const Memory& memory : capture->snapshot.launch().memory) {
    if (uses_spool_ && memory.image && !is_standard(*memory.image))
      throw SkipLaunch(Reason::interop_argument, "a vendor's image format");
  }
  return capture;
}

void Capturer::start(Capture& capture, OnCopied on_copied) {
  const Bytes size = capture.snapshot.size();
  capture.on_copied = std::move(on_copied);
  bytes_held_ += size.count;
  const ProgramSpec& program = *capture.snapshot.launch().program;
  if (!has_room(uses_spool_ ? Spool(settings_.store).room_for(program) : Bytes{}))
    throw SkipLaunch(Reason::capture_limit, format_bytes(size));
  // What is held already is no longer free, so it is counted twice, to be on the safe side.
  if (const Bytes held{bytes_held_}; held > Bytes{1 << 20} && held > memory_to_spare())
    throw SkipLaunch(Reason::capture_limit, "the program is short of memory");
  capture.snapshot.start();
}

void Capturer::track(cl_command_queue queue, Started capture, bool was_launched) noexcept try {
  capture->is_wanted = was_launched;
  tracked_.add(queue, std::move(capture));
} catch (const std::bad_alloc&) {
  // Out of memory: the capture is dropped, and its configuration stays untuned.
}

bool Capturer::has_room(Bytes more) {
  return Bytes{bytes_held_} + more + (uses_spool_ ? spool_usage_.estimate() : Bytes{}) <=
         settings_.capture_limit;
}

void Capturer::publish(const fs::path& folder, std::string_view name, const Launch& launch) {
  const std::lock_guard lock(files_mutex_);
  spool_usage_.add(Spool(settings_.store).publish(folder, name, launch));
}

void Capturer::withdraw(const fs::path& folder, std::string_view name) {
  const std::lock_guard lock(files_mutex_);
  Spool(settings_.store).withdraw(folder, name);
  spool_usage_.recount();
}

void Capturer::wait_for_room(cl_command_queue queue, Bytes more) {
  const auto must_wait = [&] {
    return !has_waited_in_vain_ && tracked_.size() > 0 && more <= settings_.capture_limit &&
           !has_room(more);
  };
  if (must_wait()) api.clFlush(queue);
  for (Duration waited{}; must_wait(); collect(true)) {
    constexpr Duration pause = std::chrono::milliseconds(1);
    std::this_thread::sleep_for(pause);
    if ((waited += pause) > std::chrono::seconds(2)) has_waited_in_vain_ = true;
  }
}

void Capturer::publish(const Alias& alias) {
  if (has_room(size_of(alias.source.spec))) spool_usage_.add(Spool(settings_.store).add(alias));
}

void Capturer::collect(bool look_further) {
  std::list<Started> arrived = tracked_.take(
      look_further, [](const Started& capture) { return capture->snapshot.is_over(); });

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
