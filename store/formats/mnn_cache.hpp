#pragma once

#include <memory>

#include "common/device.hpp"
#include "common/result.hpp"
#include "store/formats/acl_file.hpp"

namespace lwstune {

constexpr Bytes largest_mnn_cache{256 << 20};

namespace mnn {
struct CacheT;
}

// What MNN's OpenCL cache file holds for one device.
class MnnCache {
 public:
  // Whether a file starts as a FlatBuffer does, which no text file does.
  static bool may_be(std::string_view bytes);
  // Throws for an older layout or a damaged file. Of several devices' parts it takes `device`'s.
  MnnCache(std::string_view bytes, const DeviceFacts& device);
  MnnCache(MnnCache&& other) noexcept;
  ~MnnCache();

  std::string bytes() const;
  // MNN's name for the device that it was made on.
  const std::string& device_name() const;
  bool is_for(const DeviceFacts& device) const;
  size_t gemm_count() const;
  size_t binary_count() const;
  // A row's id is MNN's key, an underscore, and the global work size before rounding.
  std::vector<AclRow> rows() const;

  void drop_binaries();
  // Adds what it lacks from a cache of the same device.
  void add(MnnCache older);
  // Takes sizes from rows with its ids, then from results for MNN's launches at those sizes.
  // Returns how many have changed.
  size_t update(const std::vector<AclRow>& rows, const std::vector<Result>& results);

 private:
  std::unique_ptr<mnn::CacheT> cache_;
};

}  // namespace lwstune
