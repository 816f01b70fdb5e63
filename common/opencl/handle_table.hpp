#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <mutex>
#include <utility>

#include "common/state_mutex.hpp"

namespace lwstune {

// Maps each live OpenCL object of one kind to lwstune's record of it. `find` takes no lock and
// writes nothing, which is safe because nodes are reused but never freed. A record changes only
// when its object is created or finally released, and a correct host does not use the object then.
template <class Record>
class HandleTable {
 public:
  Record* find(const void* handle) const {
    Node* node = find_node(handle);
    return node != nullptr ? &node->record : nullptr;
  }

  // Replaces any record of an earlier object at the same address.
  void add(const void* handle, Record record) {
    const std::lock_guard lock(state_mutex());
    Node* node = find_node(handle);
    if (node == nullptr) node = spare_node(bucket(handle));
    std::swap(node->record, record);
    node->references.store(1, std::memory_order_relaxed);
    node->handle.store(handle, std::memory_order_release);
  }

  void retain(const void* handle) {
    if (Node* node = find_node(handle)) node->references.fetch_add(1, std::memory_order_relaxed);
  }

  // Returns the record if that was the last reference, else an empty one. Call it before the
  // driver's release, which may hand the address to another thread at once.
  Record release(const void* handle) {
    Node* node = find_node(handle);
    if (node == nullptr || node->references.fetch_sub(1, std::memory_order_acq_rel) != 1) return {};
    Record record = std::exchange(node->record, {});
    node->handle.store(nullptr, std::memory_order_release);
    return record;
  }

 private:
  static constexpr unsigned bucket_bits = 12;

  struct Node {
    std::atomic<const void*> handle;
    Node* next = nullptr;
    Record record{};
    std::atomic<uint32_t> references;
  };

  std::atomic<Node*>& bucket(const void* handle) const {
    const uint64_t mixed = reinterpret_cast<uintptr_t>(handle) * uint64_t{0x9e3779b97f4a7c15};
    return buckets_[mixed >> (64 - bucket_bits)];
  }

  Node* find_node(const void* handle) const {
    if (handle == nullptr) return nullptr;
    Node* node = bucket(handle).load(std::memory_order_acquire);
    while (node != nullptr && node->handle.load(std::memory_order_acquire) != handle) {
      node = node->next;
    }
    return node;
  }

  static Node* spare_node(std::atomic<Node*>& head) {
    for (Node* node = head; node != nullptr; node = node->next) {
      if (node->handle.load(std::memory_order_acquire) == nullptr) return node;
    }
    head = new Node{.next = head};
    return head;
  }

  mutable std::array<std::atomic<Node*>, size_t{1} << bucket_bits> buckets_{};
};

}  // namespace lwstune
