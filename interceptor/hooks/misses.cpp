#include "interceptor/hooks/misses.hpp"

#include <map>

namespace lwstune {

void note_miss(JournalWriter& stats, const LaunchCall& call, const KernelRecord& kernel) {
  static auto& slots =
      *new std::map<std::pair<uint64_t, ConfigId>, size_t>;  // Under `state_mutex`.
  const QueueRecord* queue = queues.find(call.queue);
  // A profile lists every launch in the same journal.
  if (queue == nullptr || session().traces()) return;
  const Config config = Config::of(kernel.ids, kernel.name, call.shape());
  const std::pair key{queue->device->tag, config.id()};
  std::unique_lock lock(state_mutex());
  if (slots.size() == JournalWriter::most_configurations && !slots.contains(key)) return;
  const auto [place, is_new] = slots.emplace(key, slots.size());
  lock.unlock();
  if (is_new) {
    stats.note(queue->device->facts);
    stats.note(place->second, Result::pending(queue->device->facts.id, config));
  }
  stats.add_launch(place->second);
}

}  // namespace lwstune
