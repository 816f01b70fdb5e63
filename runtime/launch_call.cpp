#include "runtime/launch_call.hpp"

#include "core/split.hpp"

namespace lwstune {

Sent LaunchCall::send_split(const Size& size, bool is_out_of_order) const {
  const Pieces pieces({dims, offset}, {dims, global}, size);
  Sent sent{.local = size};
  Handle<cl_event> latest;
  for (const Piece& piece : pieces.all()) {
    const bool is_first = !sent.has_begun;
    const bool is_last = &piece == &pieces.all().back();
    cl_event before = latest ? latest.get() : sent.first.get();
    Handle<cl_event> made;
    LaunchCall call{
        queue,      kernel, dims, piece.offset.data(), piece.global.data(), piece.local.data(),
        wait_count, waits,  event};
    if (!is_last)
      call.event = is_out_of_order || (is_first && event != nullptr) ? made.out() : nullptr;
    if (is_out_of_order && !is_first) {
      call.wait_count = 1;
      call.waits = &before;
    }

    sent.error = call.send();
    // Too late for the original call: this piece must run, at whatever size the driver takes.
    constexpr std::array<size_t, Size::max_dims> single{1, 1, 1};
    for (const size_t* other : {static_cast<const size_t*>(nullptr), single.data()}) {
      if (sent.error == CL_SUCCESS) break;
      sent.was_refused = true;
      call.local = other;
      if (!is_first) sent.error = call.send();
    }
    if (sent.error != CL_SUCCESS) break;
    sent.has_begun = true;
    (is_first ? sent.first : latest) = std::move(made);
  }
  return sent;
}

}  // namespace lwstune
