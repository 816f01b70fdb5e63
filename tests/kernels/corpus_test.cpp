// Each corpus kernel, at its CPU shapes, against plain C++.
#include <cmath>
#include <cstring>
#include <set>

#include "common/opencl/build.hpp"
#include "common/opencl/devices.hpp"
#include "store/formats/workload_file.hpp"
#include "tests/support.hpp"
#include "tuner/measure/replay.hpp"
#include "tuner/transform/variants.hpp"

namespace lwstune {
namespace {

using Numbers = std::vector<double>;

template <class Type>
Numbers decode(const std::string& bytes) {
  std::vector<Type> values(bytes.size() / sizeof(Type));
  std::memcpy(values.data(), bytes.data(), bytes.size());
  return {values.begin(), values.end()};
}

Numbers decode(const std::string& bytes, Element element) {
  switch (element) {
    case Element::f32: return decode<float>(bytes);
    case Element::i32: return decode<int32_t>(bytes);
    case Element::i8: return decode<int8_t>(bytes);
    default: return decode<uint8_t>(bytes);
  }
}

// One work-item of a launch. `out` is its first buffer, and `a` to `d` are the others.
struct Item {
  const Launch& launch;
  std::vector<Numbers>& memory;
  int x, y, z;
  int width = static_cast<int>(launch.global[0]), height = static_cast<int>(launch.global[1]),
      depth = static_cast<int>(launch.global[2]);
  int index = (z * height + y) * width + x;

  double& at(size_t buffer, double place) const {
    return memory[buffer].at(static_cast<size_t>(place));
  }
  double& out(int place) const { return at(0, place); }
  double a(double place) const { return at(1, place); }
  double b(double place) const { return at(2, place); }
  double c(double place) const { return at(3, place); }
  double scalar(Element element) const {
    return decode(std::get<ScalarArgument>(launch.arguments.back()).bytes, element)[0];
  }
  int n() const { return static_cast<int>(scalar(Element::i32)); }
  // Of a plane of `a` that is padded with zeros.
  double padded(int plane, int u, int v) const {
    return u < 0 || v < 0 || u >= width || v >= height ? 0 : a((plane * height + v) * width + u);
  }
  // Of `a` as an image whose edges go on.
  double pixel(int u, int v, int channel = 0, int channels = 1) const {
    const Size size = launch.memory[1].image ? launch.memory[1].image->region : launch.global;
    const int columns = static_cast<int>(size[0]);
    return a((std::clamp(v, 0, static_cast<int>(size[1]) - 1) * columns +
              std::clamp(u, 0, columns - 1)) *
                 channels +
             channel);
  }
};

double sum(int count, const std::function<double(int)>& term) {
  double total = 0;
  for (int i = 0; i < count; ++i) total += term(i);
  return total;
}

using It = const Item&;

void multiply(It it) {
  it.out(it.index) =
      sum(it.n(), [&](int i) { return it.a(it.y * it.n() + i) * it.b(i * it.width + it.x); });
}
const std::map<std::string, void (*)(It)> references = {
    {"add", [](It it) { it.out(it.x) = it.a(it.x) + it.b(it.x); }},
    {"attention_scores",
     [](It it) {
       const int n = 4 * it.n();
       it.out(it.index) = sum(n,
                              [&](int i) {
                                return it.a((it.z * it.height + it.y) * n + i) *
                                       it.b((it.z * it.width + it.x) * n + i);
                              }) /
                          std::sqrt(n);
     }},
    {"average_pool",
     [](It it) {
       it.out(it.index) =
           sum(9,
               [&](int i) {
                 const int row = 2 * it.z + i / 3;
                 return it.a((row * (2 * it.height + 1) + 2 * it.y + i % 3) * it.width + it.x);
               }) /
           9;
     }},
    {"bias_relu", [](It it) { it.out(it.index) = std::max(0.0, it.out(it.index) + it.a(it.z)); }},
    {"box_blur",
     [](It it) {
       for (int c = 0; c < 4; ++c)
         it.out(4 * it.index + c) =
             sum(25, [&](int i) { return it.pixel(it.x + i % 5 - 2, it.y + i / 5 - 2, c, 4); }) /
             25;
     }},
    {"channels_last",
     [](It it) { it.out((it.y * it.width + it.x) * it.depth + it.z) = it.a(it.index); }},
    {"conv3x3",
     [](It it) {
       it.out(it.index) = sum(9 * it.n(), [&](int i) {
         return it.padded(i / 9, it.x + i % 3 - 1, it.y + i / 3 % 3 - 1) *
                it.b(it.z * 9 * it.n() + i);
       });
     }},
    {"depthwise3x3",
     [](It it) {
       it.out(it.index) = sum(9, [&](int i) {
         return it.padded(it.z, it.x + i % 3 - 1, it.y + i / 3 - 1) * it.b(it.z * 9 + i);
       });
     }},
    {"embedding",
     [](It it) {
       for (int c = 0; c < 4; ++c)
         it.out(4 * it.index + c) = it.a(4 * (it.b(it.y) * it.width + it.x) + c);
     }},
    {"gelu",
     [](It it) {
       const double x = it.a(it.index);
       it.out(it.index) = x / 2 * (1 + std::tanh(std::sqrt(M_2_PI) * (x + 0.044715 * x * x * x)));
     }},
    {"gemm", multiply},
    {"tiled_gemm", multiply},
    {"row_sum",
     [](It it) { it.out(it.y) = sum(it.n(), [&](int i) { return it.a(it.y * it.n() + i); }); }},
    {"gemv",
     [](It it) {
       it.out(it.x) = sum(it.n(), [&](int i) { return it.a(it.x * it.n() + i) * it.b(i); });
     }},
    {"heat3d",
     [](It it) {
       const std::array steps{1, it.width + 2, (it.width + 2) * (it.height + 2)};
       const int cell = it.x + 1 + (it.y + 1) * steps[1] + (it.z + 1) * steps[2];
       it.out(cell) = it.a(cell);
       for (const int step : steps)
         it.out(cell) +=
             it.scalar(Element::f32) * (it.a(cell - step) - 2 * it.a(cell) + it.a(cell + step));
     }},
    {"im2col",
     [](It it) {
       for (int i = 0; i < 9; ++i) {
         const int row = it.z * (it.height + 2) + it.y + i / 3;
         it.out(((it.z * 9 + i) * it.height + it.y) * it.width + it.x) =
             it.a(row * (it.width + 2) + it.x + i % 3);
       }
     }},
    {"jacobi",
     [](It it) {
       const int cell = (it.y + 1) * it.n() + it.x + 1;
       it.out(cell) =
           (it.a(cell - 1) + it.a(cell + 1) + it.a(cell - it.n()) + it.a(cell + it.n())) / 4;
     }},
    {"linear_int8",
     [](It it) {
       it.out(it.index) =
           it.b(it.x) * sum(4 * it.n(), [&](int i) {
             const int quad = i / 4;
             return it.a((quad * it.width + it.x) * 4 + i % 4) * it.c(it.y * 4 * it.n() + i);
           });
     }},
    {"max_pool",
     [](It it) {
       const int corner = (it.z * it.height + it.y) * 4 * it.width + 2 * it.x;
       it.out(it.index) = std::max({it.a(corner), it.a(corner + 1), it.a(corner + 2 * it.width),
                                    it.a(corner + 2 * it.width + 1)});
     }},
    {"nearest_centroid",
     [](It it) {
       const auto distance = [&](double k) {
         return sum(4, [&](int c) { return std::pow(it.a(4 * it.x + c) - it.b(4 * k + c), 2); });
       };
       for (int k = 0; k < it.n(); ++k) {
         if (distance(k) < distance(it.out(it.x))) it.out(it.x) = k;
       }
     }},
    {"nv12_to_rgba",
     [](It it) {
       const int pair = it.y / 2 * it.width + it.x / 2 * 2;
       const double light = 1.164 * (it.a(it.index) - 16);
       const double u = it.b(pair) - 128;
       const double v = it.b(pair + 1) - 128;
       int place = 4 * it.index;
       for (const double value :
            {light + 1.596 * v, light - 0.391 * u - 0.813 * v, light + 2.016 * u, 255.0}) {
         it.out(place++) = std::clamp(value, 0.0, 255.0);
       }
     }},
    {"resize",
     [](It it) {
       const Size from = it.launch.memory[1].image->region;
       const double u = (it.x + 0.5) * static_cast<double>(from[0]) / it.width - 0.5;
       const double v = (it.y + 0.5) * static_cast<double>(from[1]) / it.height - 0.5;
       const auto left = static_cast<int>(std::floor(u));
       const auto top = static_cast<int>(std::floor(v));
       for (int c = 0; c < 4; ++c) {
         const auto row = [&](int y) {
           return std::lerp(it.pixel(left, y, c, 4), it.pixel(left + 1, y, c, 4), u - left);
         };
         it.out(4 * it.index + c) = std::lerp(row(top), row(top + 1), v - top);
       }
     }},
    {"rms_norm",
     [](It it) {
       const int n = 4 * it.n();
       const double rms =
           std::sqrt(sum(n, [&](int i) { return std::pow(it.a(it.x * n + i), 2); }) / n + 1e-6);
       for (int i = 0; i < n; ++i) it.out(it.x * n + i) = it.a(it.x * n + i) / rms * it.b(i);
     }},
    {"rope",
     [](It it) {
       const double angle = it.a(it.z * it.width + it.x) +
                            std::atan2(it.out(2 * it.index + 1), it.out(2 * it.index));
       const double length = std::hypot(it.out(2 * it.index), it.out(2 * it.index + 1));
       it.out(2 * it.index) = length * std::cos(angle);
       it.out(2 * it.index + 1) = length * std::sin(angle);
     }},
    {"scale",
     [](It it) {
       for (int c = 0; c < 4; ++c) it.out(4 * it.x + c) *= it.scalar(Element::f32);
     }},
    {"sobel",
     [](It it) {
       const auto slope = [&](int dx, int dy) {
         return std::abs(sum(3, [&](int i) {
           const int u = it.x + dy * (i - 1);
           const int v = it.y + dx * (i - 1);
           return (i == 1 ? 2 : 1) * (it.pixel(u + dx, v + dy) - it.pixel(u - dx, v - dy));
         }));
       };
       it.out(it.index) = std::min(255.0, slope(1, 0) + slope(0, 1));
     }},
    {"softmax",
     [](It it) {
       const double total = sum(it.n(), [&](int i) { return std::exp(it.a(it.x * it.n() + i)); });
       for (int i = it.x * it.n(); i < (it.x + 1) * it.n(); ++i)
         it.out(i) = std::exp(it.a(i)) / total;
     }},
    {"spmv",
     [](It it) {
       it.out(it.x) = sum(static_cast<int>(it.c(it.x)), [&](int i) {
         return it.a(i * it.width + it.x) * it.at(4, it.b(i * it.width + it.x));
       });
     }},
    {"transpose", [](It it) { it.out(it.x * it.height + it.y) = it.a(it.index); }}};

Numbers expected_output(const Launch& launch) {
  std::vector<Numbers> memory;
  for (const Memory& one : launch.memory) memory.push_back(decode(contents(one), one.element));
  const auto width = static_cast<int>(launch.global[0]);
  const auto height = static_cast<int>(launch.global[1]);
  for (int at = 0; at < static_cast<int>(launch.global.items()); ++at) {
    references.at(launch.kernel)(
        {launch, memory, at % width, at / width % height, at / width / height});
  }
  return memory.front();
}

Numbers actual_output(MeasurementContext& measurement, const Launch& launch) {
  const auto program = measurement.build(baseline_program(launch));
  const PreparedLaunch prepared = prepare_launch(measurement, program.get(), launch);
  EXPECT_EQ(time_launch(measurement, prepared, prepared.baseline).status, Status::ok);
  const Region& out = prepared.regions.front();
  const Copy copy = measurement.allot(out.size);
  measurement.save(out, copy);
  return decode(measurement.read(copy, out.size), launch.memory.front().element);
}

TEST(Corpus, EveryKernelMatchesItsReference) {
  open_loader();
  MeasurementContext measurement(all_devices().front());
  std::set<std::string> checked;
  for (const fs::path& file : workload_files(source_dir / "kernels")) {
    for (const Launch& launch : read_workload(file)) {
      if (launch.only_for != DeviceType::cpu) continue;
      Launch lowered = launch;
      if (launch.space) lowered.global = baseline_of(launch).variant->global;
      const Numbers expected = expected_output(lowered);
      const Numbers actual = actual_output(measurement, launch);
      const double rounding = launch.memory.front().element == Element::u8 ? 1 : 1e-3;
      const auto is_near = [&](double a, double b) { return std::abs(a - b) <= rounding; };
      EXPECT_TRUE(std::ranges::equal(actual, expected, is_near)) << launch.kernel;
      checked.insert(launch.kernel);
    }
  }
  EXPECT_EQ(checked.size(), workload_files(source_dir / "kernels").size());
}

}  // namespace
}  // namespace lwstune
