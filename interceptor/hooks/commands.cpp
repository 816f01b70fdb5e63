// Every command passes the queue's gate, so that none lands inside another thread's split launch.
#include "interceptor/apply/queue_gate.hpp"
#include "interceptor/hooks/hooks.hpp"
#include "interceptor/hooks/session.hpp"

namespace lwstune {
namespace {

template <auto Function, class Return, class... Args>
Return gated(cl_command_queue queue, Args... args) {
  const QueueGate::Command command(queue);
  return (api.*Function)(queue, args...);
}

template <auto Function, class Return, class... Args>
void hook_command(Return (*&slot)(cl_command_queue, Args...), std::string_view name) {
  if (name.starts_with("clEnqueue")) hook(slot, gated<Function, Return, Args...>);
}

template <auto Function>
void hook_if_command(Table& table, std::string_view name) {
  if constexpr (requires { hook_command<Function>(table.*Function, name); })
    hook_command<Function>(table.*Function, name);
}

}  // namespace

void hook_commands(Table& table) {
  if (session().settings.no_split) return;
  // In these modes a split can turn up at any launch, with other threads already in an enqueue.
  if (session().settings.nearest || session().mode == Mode::capture) QueueGate::enable();
#define LWSTUNE_FUNCTION(function, arity, version) \
  hook_if_command<&Table::function>(table, #function);
#include "common/opencl/functions.def"
#undef LWSTUNE_FUNCTION
}

}  // namespace lwstune
