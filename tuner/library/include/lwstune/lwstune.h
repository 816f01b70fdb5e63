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
enum {
  LWSTUNE_I8,
  LWSTUNE_U8,
  LWSTUNE_I16,
  LWSTUNE_U16,
  LWSTUNE_I32,
  LWSTUNE_U32,
  LWSTUNE_I64,
  LWSTUNE_U64,
  LWSTUNE_F16,
  LWSTUNE_F32,
  LWSTUNE_F64
};

typedef struct lwstune_tuner lwstune_tuner;
typedef struct lwstune_kernel lwstune_kernel;
typedef struct lwstune_operation lwstune_operation;
typedef struct lwstune_profiler lwstune_profiler;
typedef struct lwstune_recording lwstune_recording;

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

/* In the structs below, a member that is zero or NULL has its default. A list of names, or of
   structs that start with a name, ends with a NULL name. */

typedef struct lwstune_range {
  lwstune_size global, local, offset;
} lwstune_range;

typedef struct lwstune_terms {
  int fit;
  const lwstune_size* candidates;
  size_t candidate_count;
  const int* level;
  double budget_seconds;
} lwstune_terms;

typedef struct lwstune_value {
  const char* name;
  int64_t value;
} lwstune_value;

/* It has either `words`, or `count` values. */
typedef struct lwstune_parameter {
  const char* name;
  const int64_t* values;
  size_t count;
  const char* const* words;
} lwstune_parameter;

typedef struct lwstune_tolerance {
  double absolute, relative;
} lwstune_tolerance;

typedef struct lwstune_local_memory {
  const char* bytes; /* An expression. */
  uint32_t argument;
} lwstune_local_memory;

typedef struct lwstune_spec {
  const char *name, *source, *options, *function;
  const int* precision;
  const lwstune_value* tensors; /* Each value is LWSTUNE_F32 or the like. */
  lwstune_terms terms;

  const lwstune_parameter* parameters;
  const char *const *constraints, *const *extents, *const *global, *const *local;
  const lwstune_value* reference;
  const lwstune_tolerance* tolerance;
  lwstune_size problem;
  const lwstune_local_memory* local_memory;
} lwstune_spec;

/* Its texts last as long as the tuner. `family`, `mali` and `tier` are words, such as "valhall". */
typedef struct lwstune_device_info {
  const char *id, *name, *driver, *family, *mali, *tier;
  uint32_t adreno_generation, compute_units;
  size_t max_group, preferred_multiple;
  lwstune_size max_axes, max_image;
  uint64_t memory_bytes, max_allocation_bytes, local_memory_bytes, cache_bytes;
  int is_gpu, has_fp16, has_int8_dot, has_sub_groups, has_svm, has_non_uniform_groups,
      has_queue_priorities, prefers_images;
} lwstune_device_info;

typedef struct lwstune_activity {
  size_t built_from_source, built_from_binary, swept, handed_to_service;
} lwstune_activity;

typedef struct lwstune_pick {
  lwstune_size local;
  int is_split, is_predicted;
} lwstune_pick;

typedef struct lwstune_times {
  size_t count;
  int64_t queued_ns, submitted_ns, run_ns;
} lwstune_times;

enum { LWSTUNE_HINT_NONE, LWSTUNE_HINT_HIGH, LWSTUNE_HINT_NORMAL, LWSTUNE_HINT_LOW };
typedef struct lwstune_hints {
  int performance, priority;
  const uint32_t *kernel_batching, *deferred_flush, *compute_units, *job_slot;
} lwstune_hints;

enum { LWSTUNE_WAY_PLAIN, LWSTUNE_WAY_COMMAND_BUFFER, LWSTUNE_WAY_QUALCOMM };
enum { LWSTUNE_OF_EVENT, LWSTUNE_OF_NAME, LWSTUNE_OF_CATEGORY, LWSTUNE_OF_ALL };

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

/* `shipped_store` may be NULL. Of the options, `lwstune_attach` takes the store, the level, the
   budget, `use_service` and the log. */
LWSTUNE_API lwstune_status lwstune_create_with_shipped(cl_context context, cl_device_id device,
                                                       const lwstune_options* options,
                                                       const char* shipped_store,
                                                       lwstune_tuner** tuner);
LWSTUNE_API lwstune_status lwstune_attach(const lwstune_options* options, const char* shipped_store,
                                          int specialize);
LWSTUNE_API lwstune_status lwstune_tune_now(void);

LWSTUNE_API lwstune_status lwstune_get_device(lwstune_tuner* tuner, lwstune_device_info* device);
LWSTUNE_API lwstune_status lwstune_get_precision(lwstune_tuner* tuner, int* precision);
LWSTUNE_API lwstune_status lwstune_get_activity(lwstune_tuner* tuner, lwstune_activity* activity);

LWSTUNE_API lwstune_status lwstune_add_spec(lwstune_tuner* tuner, const lwstune_spec* spec);
LWSTUNE_API lwstune_status lwstune_add_file(lwstune_tuner* tuner, const char* path);
/* The handle lasts as long as `kernel`. */
LWSTUNE_API lwstune_status lwstune_get_handle(lwstune_kernel* kernel, cl_kernel* handle);
/* The index of the argument at that position among those that `local_memory` does not give. */
LWSTUNE_API lwstune_status lwstune_index_of(lwstune_kernel* kernel, uint32_t position,
                                            uint32_t* index);
LWSTUNE_API lwstune_status lwstune_lookup_pick(lwstune_tuner* tuner, const char* name,
                                               const lwstune_range* range, lwstune_pick* pick);

/* For a kernel with parameters. The caller passes `*defines` to free, and releases `*kernel`. */
LWSTUNE_API lwstune_status lwstune_get_parameter(lwstune_tuner* tuner, const char* name,
                                                 const lwstune_size* problem, const char* parameter,
                                                 int64_t* value);
LWSTUNE_API lwstune_status lwstune_get_defines(lwstune_tuner* tuner, const char* name,
                                               const lwstune_size* problem, char** defines);
LWSTUNE_API lwstune_status lwstune_get_tiling(lwstune_tuner* tuner, const char* name,
                                              const lwstune_size* problem, lwstune_range* range,
                                              lwstune_kernel** kernel);

/* `tolerance` may be NULL. */
LWSTUNE_API lwstune_status lwstune_create_operation(const char* name,
                                                    const lwstune_tolerance* tolerance,
                                                    lwstune_operation** operation);
LWSTUNE_API void lwstune_release_operation(lwstune_operation* operation);
LWSTUNE_API lwstune_status lwstune_offer(lwstune_operation* operation, const char* alternative,
                                         lwstune_kernel* kernel, const lwstune_range* range);
LWSTUNE_API lwstune_status lwstune_add_output(lwstune_operation* operation, cl_mem memory);
/* The caller passes `*alternative` to free. */
LWSTUNE_API lwstune_status lwstune_choose(lwstune_tuner* tuner, cl_command_queue queue,
                                          lwstune_operation* operation, char** alternative);
LWSTUNE_API lwstune_status lwstune_enqueue_operation(lwstune_tuner* tuner, cl_command_queue queue,
                                                     lwstune_operation* operation,
                                                     uint32_t wait_count, const cl_event* waits,
                                                     cl_event* event);

/* `terms` replace the job's own; `check` returns 0 for a wrong output. Either may be NULL. */
LWSTUNE_API lwstune_status lwstune_tune_with_terms(lwstune_tuner* tuner, const char* id,
                                                   const lwstune_job* job,
                                                   const lwstune_terms* terms,
                                                   int (*check)(cl_command_queue queue, void* data),
                                                   lwstune_size* best);
LWSTUNE_API lwstune_status lwstune_export_sizes(lwstune_tuner* tuner,
                                                void (*take)(const char* id,
                                                             const lwstune_size* local, void* data),
                                                void* data);
LWSTUNE_API lwstune_status lwstune_import_sizes(lwstune_tuner* tuner, size_t count,
                                                const char* const* ids, const lwstune_size* sizes);

/* The caller passes `*bytes` to free. */
LWSTUNE_API lwstune_status lwstune_set_record(lwstune_tuner* tuner, const char* name,
                                              const void* bytes, size_t size);
LWSTUNE_API lwstune_status lwstune_get_record(lwstune_tuner* tuner, const char* name, void** bytes,
                                              size_t* size);

LWSTUNE_API lwstune_status lwstune_create_profiler(lwstune_tuner* tuner,
                                                   lwstune_profiler** profiler);
LWSTUNE_API void lwstune_release_profiler(lwstune_profiler* profiler);
/* `category` may be NULL. */
LWSTUNE_API lwstune_status lwstune_add_event(lwstune_profiler* profiler, const char* name,
                                             cl_event event, const char* category);
/* Calls `take` for each event, each name, each category, and all; `kind` is LWSTUNE_OF_EVENT or the
 * like. */
LWSTUNE_API lwstune_status lwstune_collect(lwstune_profiler* profiler,
                                           void (*take)(int kind, const char* name,
                                                        const lwstune_times* times, void* data),
                                           void* data);

LWSTUNE_API lwstune_status lwstune_get_batch_modifier(lwstune_tuner* tuner, const char* id,
                                                      int32_t* modifier);
LWSTUNE_API lwstune_status lwstune_make_context(cl_device_id device, const lwstune_hints* hints,
                                                cl_context* context);
LWSTUNE_API lwstune_status lwstune_make_queue_with_hints(cl_context context, cl_device_id device,
                                                         int profiling, const lwstune_hints* hints,
                                                         cl_command_queue* queue);
/* `options` and `shipped_store` may be NULL. */
LWSTUNE_API lwstune_status lwstune_create_for_queue(cl_command_queue queue,
                                                    const lwstune_options* options,
                                                    const char* shipped_store,
                                                    lwstune_tuner** tuner);

LWSTUNE_API lwstune_status lwstune_create_recording(lwstune_tuner* tuner, cl_command_queue queue,
                                                    lwstune_recording** recording);
LWSTUNE_API void lwstune_release_recording(lwstune_recording* recording);
LWSTUNE_API lwstune_status lwstune_add_launch(lwstune_recording* recording, lwstune_kernel* kernel,
                                              const lwstune_range* range);
/* `way` may be NULL. */
LWSTUNE_API lwstune_status lwstune_replay(lwstune_recording* recording, uint32_t wait_count,
                                          const cl_event* waits, cl_event* event, int* way);

#ifdef __cplusplus
}
#endif
