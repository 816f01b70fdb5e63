#include "interceptor/apply/apply.hpp"

namespace lwstune {

void remember_first_piece(cl_event event, cl_event first) noexcept try {
  first_pieces.add(event, share(first));
} catch (const std::exception&) {
  // The launch is already enqueued; its event will only report the last piece's start time.
}

}  // namespace lwstune
