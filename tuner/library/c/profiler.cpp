// The C interface: the profiler.

#include "tuner/library/c/support.hpp"

using namespace lwstune;

struct lwstune_profiler : Profiler {
  using Profiler::Profiler;
};

lwstune_status lwstune_create_profiler(lwstune_tuner* tuner, lwstune_profiler** profiler) {
  return guarded({tuner, profiler}, [&] { *profiler = new lwstune_profiler(*tuner); });
}

void lwstune_release_profiler(lwstune_profiler* profiler) {
  delete profiler;
}

lwstune_status lwstune_add_event(lwstune_profiler* profiler, const char* name, cl_event event,
                                 const char* category) {
  return guarded({profiler, name},
                 [&] { profiler->add(name, event, category != nullptr ? category : ""); });
}

lwstune_status lwstune_collect(lwstune_profiler* profiler,
                               void (*take)(int, const char*, const lwstune_times*, void*),
                               void* data) {
  return guarded({profiler, reinterpret_cast<void*>(take)}, [&] {
    const auto give = [&](int kind, const std::string& name, const Times& times) {
      const lwstune_times own{times.count, times.queued.count(), times.submitted.count(),
                              times.run.count()};
      take(kind, name.c_str(), &own, data);
    };
    const Profile profile = profiler->collect();
    for (const Profile::Event& event : profile.events)
      give(LWSTUNE_OF_EVENT, event.name, event.times);
    for (const auto& [name, times] : profile.by_name) give(LWSTUNE_OF_NAME, name, times);
    for (const auto& [name, times] : profile.by_category) give(LWSTUNE_OF_CATEGORY, name, times);
    give(LWSTUNE_OF_ALL, "", profile.total);
  });
}
