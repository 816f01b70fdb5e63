#include "common/reason.hpp"

namespace lwstune {
namespace {

constexpr Explanation explanations[] = {
    {"", "", "", ""},
    {"not-shape-free", "needs its size", "the kernel can tell its local work size",
     "if its result does not depend on that size, pass --trust"},
    {"no-source", "source unknown", "the program was loaded as a binary or IL of unknown origin",
     "clear the program's own kernel cache once and tune again, or pass --trust"},
    {"unpinned-include", "include unknown", "the source includes a file that cannot be pinned down",
     "name the file in the #include line, or pass --trust"},
    {"required-size", "requires its size", "the kernel requires one local work size", ""},
    {"linked-program", "linked from binaries", "the program was linked from a library or a binary",
     "link it from its sources, or build it with clBuildProgram"},
    {"special-program", "special program",
     "the program has built-in kernels or specialization constants", ""},
    {"svm-argument", "uses SVM", "the kernel uses shared virtual memory, which cannot be captured",
     "describe the launch with buffers in a workload file"},
    {"pipe-argument", "uses a pipe", "an argument is a pipe, which cannot be captured", ""},
    {"interop-argument", "uses graphics memory",
     "an argument belongs to a graphics API and cannot be captured",
     "describe the launch in a workload file"},
    {"unknown-pointer", "argument unknown",
     "an argument is an object that lwstune did not see being made, or that the driver will not "
     "describe",
     "describe the launch in a workload file"},
    {"shared-image", "image shares memory",
     "an image argument shares its memory with another argument", ""},
    {"own-tuning", "program's own trial",
     "the program tunes itself, and this is one of the sizes that it was trying", ""},
    {"recorded", "in a recording",
     "it is in a command buffer or a recording, and its winner is no plain size or its range may "
     "be updated",
     ""},
    {"build-failed", "build failed", "the program did not build in the worker",
     "read the build log"},
    {"baseline-failed", "launch failed", "the launch failed in the worker at the caller's own size",
     "check its arguments, or raise --candidate-timeout for a very long kernel"},
    {"not-repeatable", "output not repeatable", "two runs on the same input gave different output",
     "look for a data race in the kernel"},
    {"no-timer", "no timer", "the driver's timestamps are zero, constant or run backwards",
     "try another driver"},
    {"output-differs", "output would change", "every faster size changed the output", ""},
    {"nothing-changed", "changed no memory",
     "the launch changed no memory, so a replay could not show a wrong output",
     "tune with real input, or give the workload's buffers a fill"},
    {"cannot-vary", "cannot be verified",
     "the launch failed, did not repeat or changed nothing on every other input that was tried",
     ""},
    {"no-gain", "already fastest",
     "no size beat the baseline on fresh samples, or the launch is too short to gain", ""},
    {"loses-elsewhere", "loses on other arguments", "the winner lost with other scalar arguments",
     ""},
    {"loses-in-program", "loses in the program", "the winner was slower in the program itself", ""},
    {"out-of-time", "out of time", "the budget ran out", "tune again, or raise --budget"},
    {"too-noisy", "device too busy", "the device was too busy for a sound measurement",
     "tune again when the machine is quiet; the service does so by itself"},
    {"out-of-memory", "out of memory", "the device had no room for copies of the launch's memory",
     "tune again when more is free"},
    {"worker-killed", "worker killed",
     "something else killed the worker again and again, perhaps for lack of memory", "tune again"},
    {"not-tuned-yet", "not tuned yet", "the launch is captured and waits for its turn",
     "run lwstune tune --pending"},
    {"capture-limit", "too large to capture", "the launch's memory did not fit the capture limit",
     "tune again, or raise --capture-limit"},
    {"shape-limit", "too many global sizes",
     "the kernel has more global work sizes than one pass captures",
     "tune again, or raise --shape-limit"},
    {"not-captured", "not captured",
     "the program ended or failed before the launch's memory was saved", "tune again"},
    {"not-chosen", "not chosen", "--kernel left it out", "tune again without --kernel"},
    {"no-device", "device not found", "the worker cannot find the device that the program used",
     "tune again, or choose one with --device"},
    {"bad-workload", "bad workload", "the workload is damaged, stale or does not fit its kernel",
     "correct the file, or tune the program again"},
    {"no-binary", "no binary", "the store has no binary for this source, options and driver",
     "run lwstune tune"},
    {"several-devices", "several devices", "the program belongs to several devices", ""},
    {"time-macro", "uses the time", "the source uses __DATE__, __TIME__ or __TIMESTAMP__", ""},
    {"binary-rejected", "binary refused", "the stored binary is damaged or the driver refused it",
     "tune again to replace it"},
};
static_assert(std::size(explanations) == reason_count);

}  // namespace

const Explanation& explain(Reason reason) {
  return explanations[static_cast<size_t>(reason)];
}

const std::array<std::string_view, reason_count>& names(Reason /*tag*/) {
  static constexpr auto all = [] {
    std::array<std::string_view, reason_count> list;
    for (size_t i = 0; i < reason_count; ++i) list[i] = explanations[i].name;
    return list;
  }();
  return all;
}

}  // namespace lwstune
