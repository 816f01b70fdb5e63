#include "tuner/analysis/analyzer.hpp"

#include <algorithm>

#include "common/opencl/build.hpp"
#include "common/opencl/origin.hpp"
#include "common/opencl/source_text.hpp"
#include "common/text.hpp"
#include "tuner/analysis/flatten.hpp"
#include "tuner/analysis/signature.hpp"

namespace lwstune {
namespace {

// A function that is called only through token pasting is cut out by mistake, and restoring it
// costs another build. After this many builds the whole source is built instead.
constexpr int most_guesses = 8;

}  // namespace

Analyzer::Analyzer(cl_context context, cl_device_id device, const ProgramSpec& program,
                   const Identity& identity, Facts facts)
    : context_(context),
      device_(device),
      id_(identity.id),
      options_(options_for_driver(program)),
      facts_(std::move(facts)) {
  if (program.kind != CodeKind::source) refusal_ = {.refusal = Reason::no_source};
  if (!identity.unpinned.empty())
    refusal_ = {.refusal = Reason::unpinned_include, .refusal_detail = identity.unpinned};
  if (refusal_) return;

  std::string options = program.options;
  for (const auto& [name, value] : compiler_variables()) options.append("\n").append(value);
  std::vector<std::string_view> texts{program.code, options};
  for (const auto& [name, files] : identity.headers)
    texts.insert(texts.end(), files.begin(), files.end());
  forbidden_ = forbidden_names(texts, facts_);
  for (const auto& [name, fact] : forbidden_) poisoned_.insert(name);
  if (const std::string name = tampered_name(texts, forbidden_); !name.empty()) {
    refusal_ = {.refusal = Reason::not_shape_free, .refusal_detail = "a directive about " + name};
    return;
  }
  whole_.text = program.code->substr(program.code->starts_with("\xef\xbb\xbf") ? 3 : 0);
  // C++ for OpenCL calls functions without naming them, so its source is never cut.
  if (contains(options, "++")) return;
  if (auto flat = flatten(program.code, identity.headers)) {
    outline_ = Outline::read(std::move(*flat), defined_macros(options));
  }
  if (outline_) harmless_looking_ = harmless_looking_kernels();
}

Names Analyzer::harmless_looking_kernels() const {
  Names kernels = outline_->kernels();
  std::erase_if(kernels, [&](const std::string& kernel) {
    return std::ranges::any_of(outline_->reach({kernel}),
                               [&](const std::string& name) { return forbidden_.contains(name); });
  });
  return kernels;
}

bool Analyzer::looks_hopeless(const std::string& kernel) const {
  return outline_ && outline_->kernels().contains(kernel) && !harmless_looking_.contains(kernel);
}

KernelAnalysis Analyzer::analyze(const std::string& kernel) {
  if (refusal_) return *refusal_;
  const Proof& proof = find_proof(kernel);
  KernelAnalysis analysis;
  for (const std::string& name : proof.names) {
    const auto found = forbidden_.find(name);
    if (found != forbidden_.end() && analysis.use_of({found->second}) == nullptr)
      analysis.present.push_back({found->second, name});
  }
  if (!proof.program) return analysis;
  analysis.absent = facts_;
  analysis.parameters = parameters_of(
      create("create a kernel", api.clCreateKernel, proof.program.get(), kernel.c_str()).get());
  return analysis;
}

const Analyzer::Proof& Analyzer::build_poisoned(const Cut& cut) {
  // With the program id in the text, a driver cannot reuse a cached build after a header changes.
  const ProgramSpec poisoned{
      .code = fmt::format("// {}\n{}{}{}#line 1\n{}", id_.text, poison(poisoned_),
                          poison(cut.helpers), poison(cut.kernels, "(...)"), cut.text),
      .options = options_ + " -cl-kernel-arg-info"};
  const auto [place, is_new] = answers_.try_emplace(digest(poisoned.code));
  if (!is_new) return place->second;
  try {
    place->second = {.program = build(context_, device_, poisoned)};
  } catch (const BuildError& error) {
    place->second.names = names_in_log(error.what());
  }
  return place->second;
}

const Analyzer::Proof& Analyzer::find_proof(const std::string& kernel) {
  if (!outline_) return build_poisoned(whole_);
  // The kernels that mention no forbidden name share one build, which usually succeeds.
  if (harmless_looking_.contains(kernel)) {
    const Proof& shared = build_poisoned(outline_->keep(outline_->reach(harmless_looking_)));
    if (shared.program) return shared;
  }
  Names roots{kernel};
  for (int guess = 0; guess < most_guesses; ++guess) {
    const Proof& proof = build_poisoned(outline_->keep(outline_->reach(roots)));
    const auto is_forbidden = [&](const std::string& name) { return forbidden_.contains(name); };
    if (proof.program || std::ranges::any_of(proof.names, is_forbidden)) return proof;
    // The kernel calls a function that was cut out, so try again with it.
    const size_t before = roots.size();
    roots.insert(proof.names.begin(), proof.names.end());
    if (roots.size() == before) break;
  }
  return build_poisoned(whole_);
}

}  // namespace lwstune
