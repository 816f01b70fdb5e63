#include "tuner/proof/proof.hpp"

#include <algorithm>

#include "core/text.hpp"
#include "runtime/build.hpp"
#include "runtime/origin.hpp"
#include "runtime/source_text.hpp"
#include "tuner/proof/flatten.hpp"
#include "tuner/proof/signature.hpp"

namespace lwstune {
namespace {

// Each function that only token pasting reaches costs one more build.
constexpr int most_guesses = 8;

// "NAME body" for each -D. Drivers differ on where a body with blanks ends, so it is taken to run
// to the next option.
std::vector<std::string> defined_macros(std::string_view options) {
  std::vector<std::string> macros;
  bool is_open = false;
  for (const std::string& word : option_words(options)) {
    if (word.starts_with("-D")) {
      macros.push_back(word.substr(2));
      is_open = true;
    } else if (word.starts_with("-I") || word.starts_with("-cl-")) {
      is_open = false;
    } else if (is_open) {
      macros.back().append(" ").append(word);
    }
  }
  for (std::string& macro : macros) {
    if (const size_t sign = macro.find('='); sign != std::string::npos) macro[sign] = ' ';
  }
  return macros;
}

}  // namespace

Prover::Prover(cl_context context, cl_device_id device, const ProgramSpec& program,
               const Identity& identity, Claim claim)
    : context_(context), device_(device), id_(identity.id), options_(options_for_driver(program)) {
  if (program.kind != CodeKind::source) refusal_ = {Reason::no_source};
  if (!identity.unpinned.empty()) refusal_ = {Reason::unpinned_include, identity.unpinned};
  if (refusal_) return;

  std::string options = program.options;
  for (const auto& [name, value] : compiler_variables()) options.append("\n").append(value);
  std::vector<std::string_view> texts{program.code, options};
  for (const auto& [name, files] : identity.headers)
    texts.insert(texts.end(), files.begin(), files.end());
  forbidden_ = group_names(texts);
  if (claim == Claim::range_free)
    forbidden_.insert({"get_global_size", "get_global_offset", "get_global_linear_id"});
  if (const std::string name = tampered_name(texts, forbidden_); !name.empty()) {
    refusal_ = {Reason::not_shape_free, "a directive about " + name};
    return;
  }
  whole_.text = program.code.substr(program.code.starts_with("\xef\xbb\xbf") ? 3 : 0);
  // C++ calls functions without naming them.
  if (contains(options, "++")) return;
  if (auto flat = flatten(program.code, identity.headers)) {
    outline_ = Outline::read(std::move(*flat), defined_macros(options));
  }
  if (outline_) harmless_looking_ = harmless_looking_kernels();
}

Names Prover::harmless_looking_kernels() const {
  Names kernels = outline_->kernels();
  std::erase_if(kernels, [&](const std::string& kernel) {
    return std::ranges::any_of(outline_->reach({kernel}),
                               [&](const std::string& name) { return forbidden_.contains(name); });
  });
  return kernels;
}

bool Prover::looks_hopeless(const std::string& kernel) const {
  return outline_ && outline_->kernels().contains(kernel) && !harmless_looking_.contains(kernel);
}

Clearance Prover::prove(const std::string& kernel) {
  const Proof& proof = find_proof(kernel);
  if (!proof.program) return {proof.reason, proof.construct};
  const auto cleared =
      create("create a kernel", api.clCreateKernel, proof.program.get(), kernel.c_str());
  return {.parameters = parameters_of(cleared.get())};
}

const Prover::Proof& Prover::ask(const Cut& cut) {
  // The id keeps a driver's cache from answering for headers that have since changed.
  const ProgramSpec poisoned{
      .code = fmt::format("// {}\n{}{}{}#line 1\n{}", id_.text, poison(forbidden_),
                          poison(cut.helpers), poison(cut.kernels, "(...)"), cut.text),
      .options = options_ + " -cl-kernel-arg-info"};
  const auto [place, is_new] =
      answers_.try_emplace(digest(poisoned.code), Proof{Reason::not_shape_free});
  if (!is_new) return place->second;
  try {
    place->second = {.program = build(context_, device_, poisoned)};
  } catch (const BuildError& error) {
    place->second.construct = name_in_log(error.what());
  }
  return place->second;
}

const Prover::Proof& Prover::find_proof(const std::string& kernel) {
  if (refusal_) return *refusal_;
  if (!outline_) return ask(whole_);
  // Usually one build clears them all.
  if (harmless_looking_.contains(kernel)) {
    const Proof& shared = ask(outline_->keep(outline_->reach(harmless_looking_)));
    if (shared.program) return shared;
  }
  Names roots{kernel};
  for (int guess = 0; guess < most_guesses; ++guess) {
    const Proof& proof = ask(outline_->keep(outline_->reach(roots)));
    if (proof.program || forbidden_.contains(proof.construct)) return proof;
    if (proof.construct.empty() || !roots.insert(proof.construct).second) break;
  }
  return ask(whole_);
}

}  // namespace lwstune
