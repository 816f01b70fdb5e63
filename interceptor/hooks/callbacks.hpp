#pragma once

namespace lwstune {

// Whether this thread is inside one of the host's event callbacks, where the driver may hold its
// own locks.
bool is_in_callback();

}  // namespace lwstune
