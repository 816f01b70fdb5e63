// An example scheduler that leaves tuning, kernel objects and binary caching to lwstune.
#pragma once

#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl.h>

#include <lwstune/lwstune.hpp>
#include <set>

#include "network.hpp"

namespace example {

class Scheduler {
 public:
  struct Step {
    const Layer* layer;
    lwstune::Kernel kernel;
  };

  // The layers and the tuner must outlive it.
  Scheduler(cl_context context, lwstune::Tuner& tuner, const std::vector<Layer>& layers,
            const Tensor& image, const std::string& kernel_folder)
      : context_(context), tuner_(tuner), output_(upload(image)) {
    std::set<std::string> names;
    for (const Layer& layer : layers) names.insert(layer.kernel);
    for (const std::string& name : names) tuner.add({name, read_source(kernel_folder, name)});

    for (const Layer& layer : layers) {
      lwstune::Kernel kernel = tuner.kernel(layer.kernel);
      cl_mem input = output_;
      uint32_t index = 0;
      if (!layer.is_in_place) kernel.set(index++, output_ = upload(Tensor(layer.global.items())));
      std::vector<cl_mem> operands{input};
      if (!layer.weights.empty())
        operands.insert(layer.kernel == "gemv" ? operands.begin() : operands.end(),
                        upload(layer.weights));
      for (cl_mem operand : operands) kernel.set(index++, operand);
      if (layer.number) kernel.set(index, *layer.number);
      steps.push_back({&layer, std::move(kernel)});
    }
  }

  void run(cl_command_queue queue) const {
    for (const Step& step : steps) tuner_.enqueue(queue, step.kernel, {step.layer->global});
  }

  lwstune::Profile profile(cl_command_queue queue) const {
    lwstune::Profiler profiler(tuner_);
    for (const Step& step : steps) {
      cl_event event = nullptr;
      tuner_.enqueue(queue, step.kernel, {step.layer->global}, {}, &event);
      profiler.add(step.layer->kernel, event, step.layer->number ? "products" : "the rest");
      clReleaseEvent(event);
    }
    return profiler.collect();
  }

  Tensor result(cl_command_queue queue) const {
    Tensor scores(steps.back().layer->global.items());
    clEnqueueReadBuffer(queue, output_, CL_TRUE, 0, scores.size() * sizeof(float), scores.data(), 0,
                        nullptr, nullptr);
    return scores;
  }

  std::vector<Step> steps;

 private:
  cl_mem upload(Tensor tensor) {
    cl_mem buffer = clCreateBuffer(context_, CL_MEM_COPY_HOST_PTR, tensor.size() * sizeof(float),
                                   tensor.data(), nullptr);
    if (buffer == nullptr) throw std::runtime_error("cannot allocate a tensor");
    return buffers_.emplace_back(buffer, clReleaseMemObject).get();
  }

  cl_context context_;
  lwstune::Tuner& tuner_;
  std::vector<std::shared_ptr<_cl_mem>> buffers_;
  cl_mem output_;
};

}  // namespace example
