// Lets OpenCL-CLHPP's objects stand for handles, whichever version of its header you use.

#pragma once

#include <lwstune/handles.h>
#include <cstddef>
#include <initializer_list>
#include <type_traits>
#include <utility>
#include <vector>

namespace lwstune {

// Enables a template for OpenCL-CLHPP's class around that handle.
template <class Wrapper, class Handle>
using IfWraps = std::enable_if_t<
    std::is_same_v<std::decay_t<decltype(std::declval<const Wrapper&>()())>, Handle>, int>;

// A handle, given as itself or as its OpenCL-CLHPP object. It holds no reference.
template <class Handle>
class Ref {
 public:
  constexpr Ref(Handle handle = nullptr) : handle_(handle) {}
  template <class Wrapper, IfWraps<Wrapper, Handle> = 0>
  Ref(const Wrapper& wrapper) : handle_(wrapper()) {}
  constexpr operator Handle() const { return handle_; }

 private:
  Handle handle_;
};

// A wait list: a vector of cl_event or cl::Event, a pointer to one, or nothing.
struct Waits {
  Waits(std::nullptr_t = nullptr) {}
  Waits(const cl_event* first, size_t own_count) : events(first, first + own_count) {}
  Waits(std::initializer_list<Ref<cl_event>> list) : events(list.begin(), list.end()) {}
  template <class Event>
  Waits(const std::vector<Event>& list) : Waits(&list) {}
  template <class Event>
  Waits(const std::vector<Event>* list) {
    for (size_t at = 0; list != nullptr && at < list->size(); ++at)
      events.push_back(Ref<cl_event>((*list)[at]));
  }

  std::vector<cl_event> events;
};

// Where a new event goes: to a cl_event, to a cl::Event, or nowhere.
class EventOut {
 public:
  EventOut(std::nullptr_t = nullptr) {}
  template <class Event>
  EventOut(Event* target)
      : target_(target),
        assign_([](void* place, cl_event event) { *static_cast<Event*>(place) = Event(event); }) {}

  bool is_wanted() const { return target_ != nullptr; }
  void give(cl_event event) const { assign_(target_, event); }

 private:
  void* target_ = nullptr;
  void (*assign_)(void*, cl_event) = nullptr;
};

// Tells cl::LocalSpaceArg from a struct of the caller's without naming it: argument-dependent
// lookup finds cl::Local, which returns one.
template <class Value>
struct SizeIn {
  operator size_t() const;
};
template <class Value, class = Value>
inline constexpr bool is_local_space = false;
template <class Value>
inline constexpr bool is_local_space<Value, decltype(Local(SizeIn<Value>()))> = true;

}  // namespace lwstune
