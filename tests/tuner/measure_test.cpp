#include "common/opencl/devices.hpp"
#include "tests/support.hpp"
#include "tuner/measure/output_validator.hpp"

namespace lwstune {
namespace {

// Any device but a CPU compares memory with a kernel, so PoCL poses as each in turn.
class Comparing : public testing::TestWithParam<DeviceType> {};

TEST_P(Comparing, FindsOneChangedByteAnywhereInAnyBuffer) {
  open_loader();
  Device device = all_devices().front();
  device.facts.type = GetParam();
  MeasurementContext measurement(device);
  std::vector<Handle<cl_mem>> buffers;
  std::vector<Region> regions;
  for (const size_t size : {1UL, 15UL, 16UL, 4099UL, 1'000'003UL}) {
    std::string zeros(size, '\0');
    buffers.push_back(create("allocate", api.clCreateBuffer, measurement.context(),
                             cl_mem_flags{CL_MEM_COPY_HOST_PTR}, size, zeros.data()));
    regions.push_back({buffers.back().get(), {size}});
  }
  OutputValidator validator(measurement, regions, std::nullopt);
  validator.save_expected();
  for (const Region& region : regions) {
    for (const size_t at : {size_t{0}, region.size.count / 2, region.size.count - 1}) {
      ASSERT_TRUE(validator.matches());
      check(api.clEnqueueWriteBuffer(measurement.queue(), region.memory, CL_TRUE, at, 1, "\x80", 0,
                                     nullptr, nullptr),
            "write");
      EXPECT_FALSE(validator.matches()) << at << " of " << region.size.count;
      validator.refill(true);
    }
  }
  measurement.finish();
}

INSTANTIATE_TEST_SUITE_P(Devices, Comparing, testing::Values(DeviceType::cpu, DeviceType::gpu));

}  // namespace

}  // namespace lwstune
