#pragma once

/* Marks what the shared library exports. */
#define LWSTUNE_API __attribute__((visibility("default")))
