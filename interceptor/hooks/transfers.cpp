#include <tuple>

#include "interceptor/hooks/hooks.hpp"
#include "interceptor/hooks/pending.hpp"
#include "store/spool/journal_timer.hpp"

namespace lwstune {
namespace {

Table inner;

// Gives the command an event, if the host wants none. That is the last parameter, but for a map's
// error code.
template <auto Function, class Return, class... Args>
Return timed_transfer(cl_command_queue queue, Args... args) {
  std::tuple all{queue, args...};
  if (journal() == nullptr) return std::apply(inner.*Function, all);
  constexpr bool is_map = std::is_pointer_v<Return>;
  cl_event*& event = std::get<sizeof...(Args) - (is_map ? 1 : 0)>(all);
  cl_event own = nullptr;
  if (event == nullptr) event = &own;
  const Return result = std::apply(inner.*Function, all);
  if ((result != Return{}) == is_map && *event != nullptr)
    attempt([&] { track_transfer(queue, *event, event != &own); });
  return result;
}

// Copying the host's data into a new object has no event.
template <auto Function, class... Args>
cl_mem timed_creation(cl_context context, cl_mem_flags flags, Args... args) {
  const TransferTimer timer((flags & CL_MEM_COPY_HOST_PTR) != 0 ? journal() : nullptr);
  return (inner.*Function)(context, flags, args...);
}

template <auto... Functions>
void hook_each(Table& table) {
  (hook(table.*Functions, timed_transfer<Functions>), ...);
}

}  // namespace

void hook_transfers(Table& table) {
  inner = table;
  hook_each<&Table::clEnqueueReadBuffer, &Table::clEnqueueWriteBuffer, &Table::clEnqueueCopyBuffer,
            &Table::clEnqueueReadBufferRect, &Table::clEnqueueWriteBufferRect,
            &Table::clEnqueueCopyBufferRect, &Table::clEnqueueReadImage,
            &Table::clEnqueueWriteImage, &Table::clEnqueueCopyImage,
            &Table::clEnqueueCopyImageToBuffer, &Table::clEnqueueCopyBufferToImage,
            &Table::clEnqueueMapBuffer, &Table::clEnqueueMapImage, &Table::clEnqueueUnmapMemObject,
            &Table::clEnqueueSVMMemcpy>(table);
  hook(table.clCreateBuffer, timed_creation<&Table::clCreateBuffer>);
  hook(table.clCreateImage, timed_creation<&Table::clCreateImage>);
}

}  // namespace lwstune
