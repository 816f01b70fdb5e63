// The C interface: jobs, and sizes by id.

#include "tuner/library/c/support.hpp"

using namespace lwstune;

namespace {

Job job_of(const lwstune_job& given) {
  Job job{given.queue,
          {from_c(given.global), from_c(given.local)},
          given.kernel,
          from_c(lwstune_terms{given.fit, given.candidates, given.candidate_count})};
  if (given.run != nullptr) {
    job.run = [&given](const Attempt& attempt) {
      if (const int status =
              given.run(attempt.queue, attempt.local.data(), attempt.enqueue, given.data);
          status != 0)
        fail("the job's callback returned {}", status);
    };
  }
  if (given.reset != nullptr)
    job.reset = [&given](cl_command_queue queue) { given.reset(queue, given.data); };
  return job;
}

}  // namespace

lwstune_status lwstune_tune_with_terms(lwstune_tuner* tuner, const char* id, const lwstune_job* job,
                                       const lwstune_terms* terms,
                                       int (*check)(cl_command_queue, void*), lwstune_size* best) {
  return guarded({tuner, id, job, best}, [&] {
    Job own = job_of(*job);
    if (terms != nullptr) own.terms = from_c(*terms);
    if (check != nullptr)
      own.check = [&](cl_command_queue queue) { return check(queue, job->data) != 0; };
    *best = to_c(tuner->tune(id, own));
  });
}

lwstune_status lwstune_tune(lwstune_tuner* tuner, const char* id, const lwstune_job* job,
                            lwstune_size* best) {
  return lwstune_tune_with_terms(tuner, id, job, nullptr, nullptr, best);
}

lwstune_status lwstune_export_sizes(lwstune_tuner* tuner,
                                    void (*take)(const char*, const lwstune_size*, void*),
                                    void* data) {
  return guarded({tuner, reinterpret_cast<void*>(take)}, [&] {
    for (const auto& [id, size] : tuner->export_sizes()) {
      const lwstune_size local = to_c(size);
      take(id.c_str(), &local, data);
    }
  });
}

lwstune_status lwstune_import_sizes(lwstune_tuner* tuner, size_t count, const char* const* ids,
                                    const lwstune_size* sizes) {
  return guarded({tuner, ids, sizes}, [&] {
    SizeTable table;
    for (size_t at = 0; at < count; ++at) {
      if (ids[at] == nullptr) fail<UsageError>("id {} is NULL", at);
      table[ids[at]] = from_c(sizes[at]);
    }
    tuner->import_sizes(table);
  });
}

lwstune_status lwstune_lookup_id(lwstune_tuner* tuner, const char* id, lwstune_size* best) {
  return guarded({tuner, id, best}, [&] {
    const std::optional<Size> local = tuner->lookup(id);
    if (local) *best = to_c(*local);
    return local.has_value();
  });
}

lwstune_status lwstune_get_batch_modifier(lwstune_tuner* tuner, const char* id, int32_t* modifier) {
  return guarded({tuner, id, modifier}, [&] {
    const std::optional<int32_t> found = tuner->batch_modifier(id);
    if (found) *modifier = *found;
    return found.has_value();
  });
}
