#include "tuner/library/c/support.hpp"

#include <cstdlib>
#include <cstring>

#include "common/opencl/build.hpp"

namespace lwstune {
namespace {

thread_local std::array<char, 16384> last_message;
thread_local int32_t last_code = 0;

lwstune_status failed(lwstune_status status, const char* message, int32_t code = 0) {
  std::snprintf(last_message.data(), last_message.size(), "%s", message);
  last_code = code;
  return status;
}

}  // namespace

lwstune_status status_of_exception() noexcept try { throw; } catch (const OpenclError& error) {
  return failed(LWSTUNE_OPENCL_ERROR, error.what(), error.code());
} catch (const BuildError& error) {
  return failed(LWSTUNE_BUILD_ERROR, error.what());
} catch (const UsageError& error) {
  return failed(LWSTUNE_INVALID_ARGUMENT, error.what());
} catch (const std::bad_alloc&) {
  return failed(LWSTUNE_OUT_OF_MEMORY, "out of memory");
} catch (const std::exception& error) {
  return failed(LWSTUNE_ERROR, error.what());
}

Size from_c(const lwstune_size& size) {
  return {size.dims, size.axes};
}
lwstune_size to_c(const Size& size) {
  return {size.dims(), {size[0], size[1], size[2]}};
}
Range from_c(const lwstune_range& range) {
  return {from_c(range.global), from_c(range.local), from_c(range.offset)};
}

Terms from_c(const lwstune_terms& given) {
  Terms terms{enum_of(given.fit, Fit::non_uniform, "fit")};
  for (size_t at = 0; given.candidates != nullptr && at < given.candidate_count; ++at)
    terms.candidates.push_back(from_c(given.candidates[at]));
  if (given.level != nullptr) terms.level = enum_of(*given.level, Level::exhaustive, "level");
  if (given.budget_seconds != 0) terms.budget = budget_of(given.budget_seconds);
  return terms;
}

std::optional<Space::Tolerance> from_c(const lwstune_tolerance* tolerance) {
  if (tolerance == nullptr) return std::nullopt;
  return Space::Tolerance{tolerance->absolute, tolerance->relative};
}

Waits waits_of(uint32_t count, const cl_event* waits) {
  if (count > 0 && waits == nullptr) fail<UsageError>("the wait list is NULL");
  return {waits, count};
}

Duration budget_of(double seconds) {
  if (!(seconds >= 0)) fail<UsageError>("the budget is negative");
  return scaled(std::chrono::seconds(1), std::min(seconds, 1e9));
}

char* copy_for_caller(const void* bytes, size_t size) {
  void* copy = std::calloc(size + 1, 1);
  if (copy == nullptr) throw std::bad_alloc();
  return static_cast<char*>(std::memcpy(copy, bytes, size));
}

}  // namespace lwstune

const char* lwstune_error_message() {
  return lwstune::last_message.data();
}
int32_t lwstune_opencl_error() {
  return lwstune::last_code;
}
