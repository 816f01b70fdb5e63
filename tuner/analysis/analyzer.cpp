#include "tuner/analysis/analyzer.hpp"

#include <algorithm>

#include "common/flatten.hpp"
#include "common/opencl/build.hpp"
#include "common/opencl/origin.hpp"
#include "common/source_text.hpp"
#include "common/text.hpp"
#include "tuner/analysis/signature.hpp"

namespace lwstune {
namespace {

// A function that is called only through token pasting is cut out by mistake, and restoring it
// costs another build. After this many builds the whole source is built instead.
constexpr int most_guesses = 8;

// The facts that a name can show.
Facts named_facts() {
  Facts facts = facts_to_rule_out(Cover::split);
  facts.insert(Fact::uses_atomics);
  return facts;
}

bool overlap(const Facts& a, const Facts& b) {
  return std::ranges::any_of(a, [&](Fact fact) { return b.contains(fact); });
}

// OpenCL C 1.2 has no mutable program-scope or static variables, so what compiles as that has none.
std::string as_version_1_2(std::string options) {
  for (size_t at = 0; (at = options.find("-cl-std=", at)) != std::string::npos;)
    options.erase(at, options.find_first_of(" \t\n", at) - at);
  return options + " -cl-std=CL1.2";
}

std::string with_removed_poisoned(const Cut& cut) {
  return fmt::format("{}{}#line 1\n{}", poison(cut.helpers), poison(cut.kernels, "(lwstune_x)"),
                     cut.text);
}

std::string_view without_mark(std::string_view source) {
  return source.substr(source.starts_with("\xef\xbb\xbf") ? 3 : 0);
}

}  // namespace

bool compiling_finds_errors(cl_context context, cl_device_id device) {
  if (api.clCompileProgram == nullptr) return false;
  const auto log_of = [&](const std::string& body) -> std::optional<std::string> {
    try {
      compile(context, device,
              {.code = poison({"name"}) + "void add(void) {}\nkernel void k(global int* p) { " +
                       body + " }"});
      return std::nullopt;
    } catch (const Error& error) {
      return error.what();
    }
  };
  // A use of a function's missing result is found after the preprocessor.
  return !log_of("add();") && log_of("*p = add();") &&
         !names_in_log(log_of("*p = name;").value_or("")).empty();
}

Analyzer::Analyzer(cl_context context, cl_device_id device, const ProgramSpec& program,
                   const Identity& identity, bool only_compiles)
    : context_(context),
      device_(device),
      only_compiles_(only_compiles),
      program_(program),
      id_(identity.id) {
  if (program.kind != CodeKind::source) refusal_ = {.refusal = Reason::no_source};
  if (!identity.unpinned.empty())
    refusal_ = {.refusal = Reason::unpinned_include, .refusal_detail = identity.unpinned};
  if (refusal_) return;

  const std::string options = all_options(program);
  std::vector<std::string_view> texts{program.code};
  for (size_t at = 0; program.linking && at < program.linking->others.size(); ++at)
    texts.push_back(program.linking->others[at].code);
  const bool has_several_sources = texts.size() > 1;

  std::string definitions;
  for (const std::string& macro : defined_macros(options)) definitions += "#define " + macro + '\n';
  texts.insert(texts.end(), {options, definitions});
  for (const auto& [name, files] : identity.headers)
    texts.insert(texts.end(), files.begin(), files.end());

  forbidden_ = forbidden_names(texts, named_facts());
  Forbidden watched = forbidden_;
  watched.emplace("get_global_id", Fact::has_variables);
  for (const std::string& name : tampered_names(texts, watched)) {
    if (name == "get_global_id" || watched[name] == Fact::reads_group ||
        watched[name] == Fact::reads_range)
      tampers_with_ids_ = true;
    if (forbidden_.contains(name)) tampered_.emplace(forbidden_[name], name);
  }
  // Lifting a name that only admits additions hides the rest too.
  if (tampered_.contains(Fact::uses_atomics))
    tampered_.emplace(Fact::sees_atomic_order, tampered_[Fact::uses_atomics]);
  for (const std::string_view text : texts) {
    tampers_with_ids_ = tampers_with_ids_ || contains(text, "lwstune_") || has_several_sources;
    for (const char* name : {"__OPENCL_C_VERSION__", "__opencl_c_", "_subgroup"})
      mentions_version_ = mentions_version_ || contains(text, name);
  }

  whole_.text = without_mark(program.code);
  // Another source can call a function without this one naming it.
  if (has_several_sources || may_be_cpp(options)) return;
  if (auto flat = flatten(program.code, identity.headers))
    outline_ = Outline::read(std::move(*flat), defined_macros(options));
}

Facts Analyzer::facts_in(const Names& names) const {
  Facts facts;
  for (const std::string& name : names) {
    if (const auto found = forbidden_.find(name); found != forbidden_.end())
      facts.insert(found->second);
  }
  return facts;
}

const Names& Analyzer::harmless_looking(const Facts& facts) {
  const auto [place, is_new] = harmless_looking_.try_emplace(facts);
  if (!is_new) return place->second;
  place->second = outline_->kernels();
  std::erase_if(place->second, [&](const std::string& kernel) {
    return overlap(facts_in(outline_->reach({kernel})), facts);
  });
  return place->second;
}

bool Analyzer::looks_hopeless(const std::string& kernel, const Facts& facts) {
  return outline_ && outline_->kernels().contains(kernel) &&
         !harmless_looking(facts).contains(kernel);
}

bool Analyzer::mentions(const std::string& kernel, const std::string& name) const {
  return outline_ ? outline_->reach({kernel}).contains(name) : uses_name(whole_.text, {name});
}

KernelAnalysis Analyzer::analyze(const std::string& kernel, const Facts& facts) {
  if (refusal_) return *refusal_;
  KernelAnalysis analysis;
  for (const auto& [fact, name] : tampered_) {
    if (facts.contains(fact)) analysis.present.push_back({fact, "a directive about " + name});
  }
  if (!analysis.present.empty()) return analysis;

  const Proof& proof = find_proof(kernel, facts);
  for (const std::string& name : proof.names) {
    const auto found = forbidden_.find(name);
    if (found != forbidden_.end() && analysis.use_of({found->second}) == nullptr)
      analysis.present.push_back({found->second, name});
  }
  if (proof.holds) analysis.absent = proof.facts;
  if (proof.parameters.contains(kernel)) analysis.parameters = proof.parameters.at(kernel);
  if (proof.holds || !analysis.present.empty() || !facts.contains(Fact::sees_atomic_order))
    return analysis;
  // An addition that is not admitted is an ordinary compile error, which names nothing.
  for (const auto& [name, fact] : forbidden_) {
    if (fact == Fact::uses_atomics && mentions(kernel, name))
      return {.present = {{Fact::sees_atomic_order, name}}};
  }
  return analysis;
}

bool Analyzer::may_depend_on_version() const {
  ProgramSpec probe = program_;
  probe.code = "#if __OPENCL_C_VERSION__ != 120\n#error\n#endif\nkernel void k(global int* p) {}\n";
  return mentions_version_ && !try_to_build(probe).holds;
}

std::optional<std::string> Analyzer::own_part(const std::string& kernel) {
  const Facts facts = facts_against_copy();
  const auto is_tampered = [&](Fact fact) { return tampered_.contains(fact); };
  if (refusal_ || tampers_with_ids_ || std::ranges::any_of(facts, is_tampered) ||
      may_depend_on_version())
    return std::nullopt;
  Names roots{kernel};
  if (!find_own_proof(roots, facts).holds) return std::nullopt;
  return with_removed_poisoned(roots.empty() ? whole_ : outline_->keep(outline_->reach(roots)));
}

std::optional<std::string> Analyzer::signatures() const {
  return outline_ ? std::optional(outline_->signatures()) : std::nullopt;
}

Analyzer::Proof Analyzer::try_to_build(const ProgramSpec& spec) const try {
  Proof proof{.holds = true};
  if (only_compiles_) {
    compile(context_, device_, spec);
  } else {
    proof.parameters =
        parameters_by_kernel(build(context_, device_, with_argument_info(spec)).get());
  }
  return proof;
} catch (const BuildError& error) {
  return {.names = names_in_log(error.what())};
}

const Analyzer::Proof& Analyzer::build_poisoned(const Cut& cut, const Facts& facts) {
  Names poisoned;
  for (const auto& [name, fact] : forbidden_) {
    if (facts.contains(fact)) poisoned.insert(name);
  }
  const bool admits_additions =
      facts.contains(Fact::sees_atomic_order) && !facts.contains(Fact::uses_atomics);
  // With the program id in the text, a driver cannot reuse a cached build after a header changes.
  const std::string preamble =
      fmt::format("// {}\n{}{}", id_.text, admits_additions ? admit_only_atomic_additions() : "",
                  poison(poisoned));
  ProgramSpec spec = program_;
  spec.code = preamble + with_removed_poisoned(cut);
  spec.options =
      (facts.contains(Fact::has_variables) ? as_version_1_2(spec.options) : spec.options) + " -w";
  for (size_t at = 0; spec.linking && at < spec.linking->others.size(); ++at) {
    Linking::Unit& unit = spec.linking->others[at];
    unit = {fmt::format("{}#line 1\n{}", preamble, without_mark(unit.code)), unit.options + " -w"};
  }

  const auto [place, is_new] =
      answers_.try_emplace(Hasher().add(spec.code).add(spec.options).finish());
  if (is_new) {
    place->second = try_to_build(spec);
    place->second.facts = facts;
    // The admission redefines the atomic types.
    if (admits_additions) place->second.parameters.clear();
  }
  return place->second;
}

// The same build also tries the facts that nothing reached seems to show, which spares later ones.
const Analyzer::Proof& Analyzer::build_reached(const Names& reached, const Facts& facts) {
  const Cut cut = outline_->keep(reached);
  const Facts mentioned = facts_in(reached);
  Facts more = facts;
  for (const Fact fact : facts.contains(Fact::has_variables) ? Facts{} : named_facts()) {
    const bool needs_admission =
        fact == Fact::sees_atomic_order && mentioned.contains(Fact::uses_atomics);
    if (!mentioned.contains(fact) && !tampered_.contains(fact) && !needs_admission)
      more.insert(fact);
  }
  const Proof& proof = build_poisoned(cut, more);
  const Facts found = facts_in({proof.names.begin(), proof.names.end()});
  return proof.holds || found.empty() || overlap(found, facts) ? proof : build_poisoned(cut, facts);
}

const Analyzer::Proof& Analyzer::find_own_proof(Names& roots, const Facts& facts) {
  for (int guess = 0; outline_ && guess < most_guesses; ++guess) {
    const Proof& proof = build_reached(outline_->reach(roots), facts);
    const auto is_forbidden = [&](const std::string& name) { return forbidden_.contains(name); };
    if (proof.holds || std::ranges::any_of(proof.names, is_forbidden)) return proof;
    // The kernel calls a function that was cut out, so try again with it.
    const size_t before = roots.size();
    roots.insert(proof.names.begin(), proof.names.end());
    if (roots.size() == before && facts_in(outline_->reach(roots)).contains(Fact::uses_atomics))
      return proof;
    if (roots.size() == before) break;
  }
  roots.clear();
  return build_poisoned(whole_, facts);
}

const Analyzer::Proof& Analyzer::find_proof(const std::string& kernel, const Facts& facts) {
  // The kernels that mention no forbidden name share one build, which usually succeeds. Those with
  // atomic additions stay out of it, since each may fail it.
  Facts strict = facts;
  strict.insert(Fact::uses_atomics);
  if (outline_ && harmless_looking(strict).contains(kernel)) {
    const Proof*& shared = shared_proofs_[facts];
    if (shared == nullptr)
      shared = &build_reached(outline_->reach(harmless_looking(strict)), facts);
    if (shared->holds) return *shared;
  }
  Names roots{kernel};
  return find_own_proof(roots, facts);
}

}  // namespace lwstune
