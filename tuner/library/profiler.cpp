#include "common/opencl/events.hpp"
#include "tuner/library/parts.hpp"

namespace lwstune {

struct Profiler::State {
  struct Noted {
    Profile::Event event;
    Handle<cl_event> last;
    Handle<cl_event> first;
  };

  Dispatcher& dispatcher;
  std::mutex mutex;
  std::vector<Noted> noted;
};

Profiler::Profiler(const Tuner& tuner) : state_(new State{tuner.parts().dispatcher}) {}
Profiler::Profiler(Profiler&& other) noexcept = default;
Profiler::~Profiler() = default;

void Profiler::add(std::string name, cl_event event, std::string category) {
  State::Noted noted{{std::move(name), std::move(category)},
                     share(event),
                     state_->dispatcher.first_piece_of(event)};
  const std::lock_guard lock(state_->mutex);
  state_->noted.push_back(std::move(noted));
}

Profile Profiler::collect() {
  std::unique_lock lock(state_->mutex);
  std::vector<State::Noted> all = std::exchange(state_->noted, {});
  lock.unlock();

  Profile profile;
  for (auto& [event, last, first] : all) {
    cl_event handle = last.get();
    check(api.clWaitForEvents(1, &handle), "wait for " + event.name);
    const Stamps stamps = stamps_of(handle, first.get());
    if (stamps.ended == Duration{})
      fail("{} has no timestamps; make its queue with profiling", event.name);
    event.times = {1, stamps.in_queue(), stamps.in_submission(), stamps.run()};
    for (Times* sum :
         {&profile.total, &profile.by_name[event.name], &profile.by_category[event.category]}) {
      *sum = {sum->count + 1, sum->queued + event.times.queued,
              sum->submitted + event.times.submitted, sum->run + event.times.run};
    }
    profile.events.push_back(std::move(event));
  }
  return profile;
}

}  // namespace lwstune
