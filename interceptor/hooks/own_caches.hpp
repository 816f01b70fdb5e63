// Hosts that keep compiled programs themselves.

#pragma once

#include <string>
#include <string_view>

namespace lwstune {

// Notes in the journal which of `own_caches` this process has loaded.
void note_own_caches();

// The folder in the user's cache, or else the file, that holds these bytes. Empty if a short search
// finds none.
std::string place_of_binary(std::string_view bytes);

}  // namespace lwstune
