#pragma once

// Environment variables that lwstune sets for the interceptor and the worker; not for users.
namespace lwstune::internal {

constexpr const char* mode = "LWSTUNE_INTERNAL_MODE";
constexpr const char* pass = "LWSTUNE_INTERNAL_PASS";
constexpr const char* stats = "LWSTUNE_INTERNAL_STATS";
constexpr const char* loader = "LWSTUNE_INTERNAL_LOADER";
constexpr const char* folder = "LWSTUNE_INTERNAL_FOLDER";  // Where the layer lies.
constexpr const char* layers = "LWSTUNE_INTERNAL_LAYERS";  // OPENCL_LAYERS as the command set it.
constexpr const char* error_stream = "LWSTUNE_INTERNAL_STDERR";  // See `identity_of`.

}  // namespace lwstune::internal
