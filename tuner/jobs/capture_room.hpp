#pragma once

#include "common/settings.hpp"
#include "store/spool/spool.hpp"

namespace lwstune {

// Call before a command runs again. Tells its hosts which launches not to capture, so that the
// pending ones that took the most time fit the limits. If the spool is over half of
// --capture-limit, also removes the folder's other captures.
void make_room_for(const std::string& command, const PassFolder& folder, const Store& store,
                   const Settings& settings);

}  // namespace lwstune
