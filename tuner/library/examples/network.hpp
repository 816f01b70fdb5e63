// A small image classifier made of corpus kernels, with a CPU reference for each layer.
#pragma once

#include <algorithm>
#include <cmath>
#include <fstream>
#include <functional>
#include <lwstune/types.hpp>
#include <random>

namespace example {

using Tensor = std::vector<float>;

// The kernel's arguments are the output (unless in place), the input, then `weights` and `number`
// if present. gemv takes its weights before the input.
struct Layer {
  std::string kernel;
  lwstune::Size global;
  Tensor weights{};
  std::optional<int> number{};
  bool is_in_place = false;
  // Computes one output element on the CPU, given its global id.
  std::function<float(const Layer&, const Tensor& in, size_t x, size_t y, size_t z)> reference{};
};

inline Tensor random_tensor(size_t count, float scale) {
  std::minstd_rand random(static_cast<unsigned>(count));
  Tensor tensor(count);
  for (float& value : tensor) value = scale * (static_cast<float>(random() % 2001) / 1000 - 1);
  return tensor;
}

inline float filter(const Layer& layer, const Tensor& in, size_t x, size_t y, size_t channel,
                    size_t bank) {
  const size_t side = layer.global[0];
  float sum = 0;
  for (size_t tap = 0; tap < 9; ++tap) {
    const size_t u = x + tap % 3 - 1;
    const size_t v = y + tap / 3 - 1;
    if (u < side && v < side)
      sum += in[(channel * side + v) * side + u] * layer.weights[bank * 9 + tap];
  }
  return sum;
}

inline float convolve(const Layer& layer, const Tensor& in, size_t x, size_t y, size_t z) {
  const auto channels = static_cast<size_t>(*layer.number);
  float sum = 0;
  for (size_t channel = 0; channel < channels; ++channel)
    sum += filter(layer, in, x, y, channel, z * channels + channel);
  return sum;
}

inline float convolve_depthwise(const Layer& layer, const Tensor& in, size_t x, size_t y,
                                size_t z) {
  return filter(layer, in, x, y, z, z);
}

inline float activate(const Layer& layer, const Tensor& in, size_t x, size_t y, size_t z) {
  return std::max(0.0F, in[(z * layer.global[1] + y) * layer.global[0] + x] + layer.weights[z]);
}

inline float pool(const Layer& layer, const Tensor& in, size_t x, size_t y, size_t z) {
  const size_t side = layer.global[0];
  const size_t top = (z * side + y) * 4 * side + 2 * x;
  return std::max({in[top], in[top + 1], in[top + 2 * side], in[top + 2 * side + 1]});
}

inline float score(const Layer& layer, const Tensor& in, size_t x, size_t /*y*/, size_t /*z*/) {
  float sum = 0;
  for (size_t at = 0; at < in.size(); ++at) sum += layer.weights[x * in.size() + at] * in[at];
  return sum;
}

// Builds the layers for a square 3-channel image whose side is a multiple of 2^stages.
inline std::vector<Layer> network(size_t side, size_t stages) {
  std::vector<Layer> layers;
  size_t channels = 3;
  for (size_t stage = 0; stage < stages; ++stage) {
    const size_t filters = size_t{16} << stage;
    const lwstune::Size planes{side, side, filters};
    layers.push_back({"conv3x3", planes, random_tensor(filters * channels * 9, 0.2F),
                      static_cast<int>(channels), false, convolve});
    layers.push_back({"bias_relu", planes, random_tensor(filters, 0.1F), {}, true, activate});
    side /= 2;
    channels = filters;
    layers.push_back({"max_pool", {side, side, channels}, {}, {}, false, pool});
    layers.push_back({"depthwise3x3",
                      {side, side, channels},
                      random_tensor(channels * 9, 0.3F),
                      {},
                      false,
                      convolve_depthwise});
  }
  const size_t features = side * side * channels;
  layers.push_back({"gemv",
                    {200},
                    random_tensor(200 * features, 0.05F),
                    static_cast<int>(features),
                    false,
                    score});
  return layers;
}

inline Tensor run_on_cpu(const std::vector<Layer>& layers, Tensor in) {
  for (const Layer& layer : layers) {
    const lwstune::Size& global = layer.global;
    Tensor out(global.items());
    for (size_t at = 0; at < out.size(); ++at)
      out[at] = layer.reference(layer, in, at % global[0], at / global[0] % global[1],
                                at / global[0] / global[1]);
    in = std::move(out);
  }
  return in;
}

inline std::string read_source(const std::string& folder, const std::string& kernel) {
  const std::string path = folder + "/" + kernel + ".cl";
  std::ifstream file(path);
  if (!file) throw std::runtime_error("cannot read " + path);
  return {std::istreambuf_iterator<char>(file), {}};
}

}  // namespace example
