// An example scheduler that leaves tuning, kernel objects and binary caching to lwstune.
#pragma once

#include "opencl.hpp"

#include <lwstune/lwstune.hpp>
#include <set>

#include "convolutions.hpp"
#include "network.hpp"

namespace example {

class Scheduler {
 public:
  struct Launch {
    lwstune::Kernel kernel;
    lwstune::Size global;
  };
  // A layer has one launch, or else alternatives.
  struct Step {
    const Layer* layer;
    std::vector<std::vector<Launch>> alternatives{};
    std::optional<lwstune::Operation> operation{};
  };

  // The layers and the tuner must outlive it.
  Scheduler(cl::Context context, lwstune::Tuner& tuner, const std::vector<Layer>& layers,
            const Tensor& image, const std::string& kernel_folder, bool has_alternatives = true)
      : context_(std::move(context)), tuner_(tuner), output_(upload(image)) {
    std::set<std::string> names;
    for (const Layer& layer : layers) names.insert(layer.kernel);
    if (has_alternatives) {
      names.erase("conv3x3");
      add_convolution("pad");
      for (const Blocking& blocking : blockings) add_convolution(blocking.kernel());
    }
    for (const std::string& name : names) tuner.add({name, read_source(kernel_folder, name)});
    for (const Layer& layer : layers) {
      steps.push_back({&layer});
      names.count(layer.kernel) > 0 ? set_launch(steps.back()) : set_alternatives(steps.back());
    }
  }

  void run(const cl::CommandQueue& queue) {
    for (Step& step : steps) enqueue(queue, step);
  }

  void enqueue(const cl::CommandQueue& queue, Step& step, cl::Event* event = nullptr) {
    const Launch& launch = step.alternatives[0][0];
    step.operation ? tuner_.enqueue(queue, *step.operation, {}, event)
                   : tuner_.enqueue(queue, launch.kernel, {launch.global}, {}, event);
  }

  lwstune::Profile profile(const cl::CommandQueue& queue) {
    lwstune::Profiler profiler(tuner_);
    for (Step& step : steps) {
      cl::Event event;
      enqueue(queue, step, &event);
      profiler.add(step.layer->kernel, event, step.layer->number ? "products" : "the rest");
    }
    return profiler.collect();
  }

  Tensor result(const cl::CommandQueue& queue) const {
    Tensor scores(steps.back().layer->global.items());
    cl::copy(queue, output_, scores.begin(), scores.end());
    return scores;
  }

  std::vector<Step> steps;

 private:
  cl::Buffer upload(Tensor tensor) {
    return buffers_.emplace_back(context_, CL_MEM_COPY_HOST_PTR, tensor.size() * sizeof(float),
                                 tensor.data());
  }

  void add_convolution(const std::string& name) {
    lwstune::KernelSpec spec{name, convolutions};
    spec.terms.fit = lwstune::Fit::round_up;
    tuner_.add(spec);
  }

  void set_launch(Step& step) {
    const Layer& layer = *step.layer;
    lwstune::Kernel kernel = tuner_.kernel(layer.kernel);
    std::vector<cl::Buffer> operands{output_};
    if (!layer.weights.empty())
      operands.insert(layer.kernel == "gemv" ? operands.begin() : operands.end(),
                      upload(layer.weights));
    if (!layer.is_in_place)
      operands.insert(operands.begin(), output_ = upload(Tensor(layer.global.items())));
    uint32_t index = 0;
    for (const cl::Buffer& operand : operands) kernel.set(index++, operand);
    if (layer.number) kernel.set(index, *layer.number);
    step.alternatives.emplace_back().push_back({std::move(kernel), layer.global});
  }

  void set_alternatives(Step& step) {
    const lwstune::Size planes = step.layer->global;
    const auto side = static_cast<int>(planes[0]);
    const auto filters = static_cast<int>(planes[2]);
    const int channels = step.layer->number.value_or(1);
    const lwstune::Size wider{planes[0] + 4, planes[1] + 2, static_cast<size_t>(channels)};
    const cl::Buffer input = std::exchange(output_, upload(Tensor(planes.items())));
    const cl::Buffer weights = upload(step.layer->weights);
    const cl::Buffer padded = upload(Tensor(wider.items()));

    step.operation.emplace("convolution", lwstune::Space::Tolerance{1e-4, 1e-4});
    for (const Blocking& blocking : blockings) {
      std::vector<Launch>& launches = step.alternatives.emplace_back();
      if (blocking.is_padded) {
        launches.push_back({tuner_.kernel("pad"), wider});
        launches.back().kernel.args(padded, input, side, channels);
      }
      launches.push_back({tuner_.kernel(blocking.kernel()), blocking.global(planes)});
      launches.back().kernel.args(output_, blocking.is_padded ? padded : input, weights, side,
                                  channels, filters);
      for (const Launch& launch : launches)
        step.operation->offer(blocking.kernel(), launch.kernel, {launch.global});
    }
  }

  cl::Context context_;
  lwstune::Tuner& tuner_;
  std::vector<cl::Buffer> buffers_;
  cl::Buffer output_;
};

}  // namespace example
