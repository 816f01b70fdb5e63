#pragma once

#include <lwstune/handles.h>

#include <chrono>
#include <lwstune/types.hpp>
#include <lwstune/wrappers.hpp>
#include <memory>

namespace lwstune {

class Tuner;

struct Times {
  size_t count = 0;
  std::chrono::nanoseconds queued{};     // From being enqueued to being submitted.
  std::chrono::nanoseconds submitted{};  // From then to the start.
  std::chrono::nanoseconds run{};
};

struct Profile {
  struct Event {
    std::string name;
    std::string category;
    Times times;
  };

  std::vector<Event> events;
  std::map<std::string, Times> by_name;
  std::map<std::string, Times> by_category;
  Times total;
};

// Adds up the events of profiling queues. A launch that the tuner split counts with all its pieces.
class LWSTUNE_API Profiler {
 public:
  // The tuner must outlive it.
  explicit Profiler(const Tuner& tuner);
  Profiler(Profiler&& other) noexcept;
  ~Profiler();

  // Takes a reference of its own to the event.
  void add(std::string name, cl_event event, std::string category = {});
  template <class Event, IfWraps<Event, cl_event> = 0>
  void add(std::string name, const Event& event, std::string category = {}) {
    add(std::move(name), event(), std::move(category));
  }
  // Waits for the added events, returns their times, and forgets them.
  Profile collect();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace lwstune
