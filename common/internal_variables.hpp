#pragma once

// Environment variables that lwstune sets for the interceptor and the worker; not for users.
namespace lwstune::internal {

constexpr const char* mode = "LWSTUNE_INTERNAL_MODE";
constexpr const char* pass = "LWSTUNE_INTERNAL_PASS";
constexpr const char* stats = "LWSTUNE_INTERNAL_STATS";
constexpr const char* loader = "LWSTUNE_INTERNAL_LOADER";

}  // namespace lwstune::internal
