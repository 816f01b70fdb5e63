/* The C interface. Each call is the one of that name in lwstune.hpp; the manual is docs/library.md.
 */
#pragma once

#include <lwstune/export.h>
#include <lwstune/handles.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum lwstune_status {
  LWSTUNE_OK = 0,
  LWSTUNE_NOT_FOUND = 1, /* A lookup has no answer, which is no failure. */
  LWSTUNE_ERROR = -1,
  LWSTUNE_OPENCL_ERROR = -2,
  LWSTUNE_BUILD_ERROR = -3,
  LWSTUNE_INVALID_ARGUMENT = -4,
  LWSTUNE_OUT_OF_MEMORY = -5
} lwstune_status;

enum {
  LWSTUNE_LEVEL_NONE,
  LWSTUNE_LEVEL_FAST,
  LWSTUNE_LEVEL_NORMAL,
  LWSTUNE_LEVEL_WIDE,
  LWSTUNE_LEVEL_EXHAUSTIVE
};
enum { LWSTUNE_FIT_EXACT, LWSTUNE_FIT_ROUND_UP, LWSTUNE_FIT_NON_UNIFORM };
enum { LWSTUNE_FP32, LWSTUNE_FP16_STORAGE, LWSTUNE_FP16 };

typedef struct lwstune_tuner lwstune_tuner;
typedef struct lwstune_kernel lwstune_kernel;

/* With `dims` of 0 it is NULL: the driver's choice. */
typedef struct lwstune_size {
  uint32_t dims;
  size_t axes[3];
} lwstune_size;

typedef struct lwstune_options {
  const char* store; /* NULL for the command line's, "" for none. */
  int level;
  double budget_seconds;
  int precision;
  int binaries, split, nearest, trust, use_service;
  void (*log)(int is_warning, const char* message, void* data);
  void* log_data;
} lwstune_options;

typedef struct lwstune_job {
  cl_command_queue queue;
  cl_kernel kernel;
  lwstune_size global, local;
  int fit;
  const lwstune_size* candidates;
  size_t candidate_count;
  /* `local` is NULL for the driver's choice. Returns 0, or anything else if the run failed. */
  int (*run)(cl_command_queue queue, const size_t* local, lwstune_enqueue_function enqueue,
             void* data);
  void (*reset)(cl_command_queue queue, void* data);
  void* data;
} lwstune_job;

/* Of this thread's last failure; the text lasts until its next. */
LWSTUNE_API const char* lwstune_error_message(void);
LWSTUNE_API int32_t lwstune_opencl_error(void);

LWSTUNE_API lwstune_options lwstune_default_options(void);
/* `options` may be NULL. */
LWSTUNE_API lwstune_status lwstune_create(cl_context context, cl_device_id device,
                                          const lwstune_options* options, lwstune_tuner** tuner);
LWSTUNE_API void lwstune_destroy(lwstune_tuner* tuner);
LWSTUNE_API lwstune_status lwstune_set_specialize(lwstune_tuner* tuner, int specialize);

/* `options` may be NULL. */
LWSTUNE_API lwstune_status lwstune_add(lwstune_tuner* tuner, const char* name, const char* source,
                                       const char* options, int fit);
LWSTUNE_API lwstune_status lwstune_get_kernel(lwstune_tuner* tuner, const char* name,
                                              lwstune_kernel** kernel);
LWSTUNE_API void lwstune_release_kernel(lwstune_kernel* kernel);
LWSTUNE_API lwstune_status lwstune_set_memory(lwstune_kernel* kernel, uint32_t index,
                                              cl_mem memory);
LWSTUNE_API lwstune_status lwstune_set_sampler(lwstune_kernel* kernel, uint32_t index,
                                               cl_sampler sampler);
/* For numbers and structs, not for objects. A NULL `value` asks for local memory. */
LWSTUNE_API lwstune_status lwstune_set_value(lwstune_kernel* kernel, uint32_t index, size_t size,
                                             const void* value);

/* After `tuner`, the parameters of clEnqueueNDRangeKernel. */
LWSTUNE_API lwstune_status lwstune_enqueue(lwstune_tuner* tuner, cl_command_queue queue,
                                           lwstune_kernel* kernel, uint32_t dims,
                                           const size_t* offset, const size_t* global,
                                           const size_t* local, uint32_t wait_count,
                                           const cl_event* waits, cl_event* event);
/* Finds only sizes for a single launch: a split is for lwstune_enqueue alone. */
LWSTUNE_API lwstune_status lwstune_lookup(lwstune_tuner* tuner, const char* name, uint32_t dims,
                                          const size_t* global, const size_t* local,
                                          lwstune_size* best);

LWSTUNE_API lwstune_status lwstune_tune(lwstune_tuner* tuner, const char* id,
                                        const lwstune_job* job, lwstune_size* best);
LWSTUNE_API lwstune_status lwstune_lookup_id(lwstune_tuner* tuner, const char* id,
                                             lwstune_size* best);

LWSTUNE_API lwstune_status lwstune_set_integer(lwstune_tuner* tuner, const char* name,
                                               int64_t value);
LWSTUNE_API lwstune_status lwstune_get_integer(lwstune_tuner* tuner, const char* name,
                                               int64_t* value);

LWSTUNE_API lwstune_status lwstune_flush(lwstune_tuner* tuner);
/* The caller passes `*bytes` to free. */
LWSTUNE_API lwstune_status lwstune_save(lwstune_tuner* tuner, void** bytes, size_t* size);
LWSTUNE_API lwstune_status lwstune_load(lwstune_tuner* tuner, const void* bytes, size_t size);

LWSTUNE_API lwstune_status lwstune_make_queue(cl_context context, cl_device_id device,
                                              int profiling, int low_priority,
                                              cl_command_queue* queue);

#ifdef __cplusplus
}
#endif
