#pragma once

#include <atomic>
#include <list>
#include <map>

#include "common/opencl/cl_headers.hpp"
#include "common/state_mutex.hpp"

namespace lwstune {

// Commands of ours that a device has yet to finish, kept by queue, so that a long line on one queue
// costs nothing when the host waits for another. For any number of threads.
template <class Entry>
class Unfinished {
 public:
  void add(cl_command_queue queue, Entry entry) {
    Lines line;
    line[queue].push_back(std::move(entry));
    const std::lock_guard lock(state_mutex());
    ++size_;
    append(lines_, line);
  }

  size_t size() const { return size_; }

  // Removes and returns those for which `is_over` holds. A queue is given up at its first that is
  // not, or with `look_further` after a few, which an out-of-order queue may have passed.
  template <class IsOver>
  std::list<Entry> take(bool look_further, const IsOver& is_over) {
    std::list<Entry> over;
    if (size_ == 0) return over;
    // Taken out, since the driver must not be called under the lock.
    Lines lines;
    std::unique_lock lock(state_mutex());
    lines.swap(lines_);
    lock.unlock();
    for (auto& [queue, line] : lines) {
      size_t misses_left = look_further ? 16 : 1;
      for (auto entry = line.begin(); entry != line.end() && misses_left > 0;) {
        const auto current = entry++;
        is_over(*current) ? over.splice(over.end(), line, current) : void(--misses_left);
      }
    }
    std::erase_if(lines, [](const auto& line) { return line.second.empty(); });
    lock.lock();
    size_ -= over.size();
    lines.swap(lines_);
    append(lines_, lines);
    return over;
  }

 private:
  using Lines = std::map<cl_command_queue, std::list<Entry>>;

  // Allocates nothing.
  static void append(Lines& lines, Lines& more) {
    lines.merge(more);
    for (auto& [queue, line] : more) lines[queue].splice(lines[queue].end(), line);
  }

  Lines lines_;  // Under `state_mutex`.
  std::atomic<size_t> size_ = 0;
};

}  // namespace lwstune
