#include "interceptor/hooks/callbacks.hpp"

#include "interceptor/apply/apply.hpp"
#include "interceptor/hooks/hooks.hpp"

namespace lwstune {
namespace {

thread_local bool is_inside = false;

struct Callback {
  void (*notify)(cl_event, cl_int, void*);
  void* data;
};

void run_callback(cl_event event, cl_int status, void* data) {
  const std::unique_ptr<Callback> callback(static_cast<Callback*>(data));
  const bool was_inside = std::exchange(is_inside, true);
  callback->notify(event, status, callback->data);
  is_inside = was_inside;
  first_pieces.release(event);
}

cl_int set_callback(cl_event event, cl_int status, void (*notify)(cl_event, cl_int, void*),
                    void* data) {
  auto* const callback = notify != nullptr ? new (std::nothrow) Callback{notify, data} : nullptr;
  if (callback == nullptr) return api.clSetEventCallback(event, status, notify, data);
  // A host may release a split launch's event at once, and read its timestamps in the callback.
  first_pieces.retain(event);
  const cl_int error = api.clSetEventCallback(event, status, run_callback, callback);
  if (error == CL_SUCCESS) return error;
  first_pieces.release(event);
  delete callback;
  return error;
}

}  // namespace

bool is_in_callback() {
  return is_inside;
}

void hook_callbacks(Table& table) {
  hook(table.clSetEventCallback, set_callback);
}

}  // namespace lwstune
