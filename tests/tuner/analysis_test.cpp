#include "tuner/analysis/analyzer.hpp"

#include "common/opencl/build.hpp"
#include "common/opencl/devices.hpp"
#include "common/random.hpp"
#include "tests/support.hpp"
#include "tuner/measure/measurement_context.hpp"

namespace lwstune {
namespace {

const MeasurementContext& bench() {
  open_loader();
  static const auto& shared = *new MeasurementContext(all_devices().front());
  return shared;
}

class ShapeProof : public Scratch {
 protected:
  // For each kernel "" if it is cleared, else the construct. Throws unless the program builds.
  std::vector<std::string> verdicts(const std::string& code,
                                    const std::vector<std::string>& kernels,
                                    const std::string& options = "") const {
    const ProgramSpec spec{.code = code, .options = options + " -w -I " + path("").string()};
    build(bench().context(), bench().device().handle, spec);
    const Facts facts = facts_to_rule_out(Cover::exact);
    Analyzer analyzer(bench().context(), bench().device().handle, spec, identify(spec));
    std::vector<std::string> found;
    for (const std::string& kernel : kernels) {
      const KernelAnalysis analysis = analyzer.analyze(kernel, facts);
      const std::string construct = analysis.skip_reason(facts).what();
      found.push_back(analysis.rules_out(facts) ? "" : (construct.empty() ? "?" : construct));
    }
    return found;
  }
};

TEST_F(ShapeProof, NamesEachKindOfConstruct) {
  const std::pair<std::string, std::string> uses[] = {
      {"*p = get_group_id(0);", "get_group_id"},
      {"*p = get_num_groups(0);", "get_num_groups"},
      {"__local int x; x = 1;", "__local"},
      {"barrier(CLK_GLOBAL_MEM_FENCE);", "barrier"},
      {"*p = atom_add(p, 1);", "atom_add"},
      {"*(volatile global int*)p = 1;", "volatile"},
      {"printf(\"x\");", "printf"},
      {"__sync_fetch_and_add(p, 1);", "__sync_fetch_and_add"},
      {"/* barrier */ p[get_global_id(0)] = get_global_size(0) + \"get_local_id\"[0];", ""}};
  std::string code;
  std::vector<std::string> kernels;
  std::vector<std::string> expected;
  for (const auto& [use, construct] : uses) {
    kernels.push_back(fmt::format("k{}", kernels.size()));
    code += fmt::format("kernel void {}(global int* p) {{ {} }}\n", kernels.back(), use);
    expected.push_back(construct);
  }
  EXPECT_EQ(verdicts(code, kernels), expected);
}

TEST_F(ShapeProof, TellsTheParametersUnlessItHadToChangeTheirTypes) {
  const ProgramSpec spec{.code = R"(
    kernel void plain(global float* out, int count) { *out = count; }
    kernel void adds(volatile global int* sum) { atomic_inc(sum); })"};
  Analyzer analyzer(bench().context(), bench().device().handle, spec, identify(spec));
  const Facts facts = facts_to_rule_out(Cover::exact);
  const std::vector<Parameter> parameters = analyzer.analyze("plain", facts).parameters;
  ASSERT_EQ(parameters.size(), 2);
  EXPECT_EQ(parameters[0].type + ' ' + parameters[1].name, "float* count");
  const KernelAnalysis adds = analyzer.analyze("adds", facts);
  EXPECT_TRUE(adds.rules_out(facts));
  EXPECT_TRUE(adds.parameters.empty());
}

TEST_F(ShapeProof, ClearsAKernelBesideAReductionThroughHeadersAndPasting) {
  write("helpers.h", R"(#pragma once
    #define INLINE static inline __attribute__((always_inline))
    INLINE int twice_int(int x) { return 2 * x; }
    int total(local int* all);
    int total(local int* all) {
      int sum = 0;
      #pragma unroll
      for (int i = 0; i < 8; ++i) sum += all[i];
      return sum;
    })");
  EXPECT_THAT(verdicts(R"(#include "helpers.h"
    #include "helpers.h"
    #define TYPED(f, type) f##_##type
    kernel void reduce(global int* p, local int* all) { *p = total(all); }
    kernel void scale(global int* p, int reduce) {
    #ifdef NOT_DEFINED
      barrier(CLK_LOCAL_MEM_FENCE);
    #endif
      p[get_global_id(0)] = TYPED(twice, int)(reduce);
    })",
                       {"scale", "reduce"}),
              ElementsAre("", "local"));
}

// Each defines `$` as a function or macro of one int that leads to `@`, and hides that it does.
// NOLINTBEGIN(bugprone-suspicious-missing-comma): long entries wrap.
constexpr std::string_view disguises[] = {
    "int $(int x) { return @(x); }",
    "int $(int);\nint $(int x) { return (int)@(x); }",
    "#define $(x) @(x)",
    "#define $ @",
    "#define $_join(a, b) a##b\nint $_far(int x) { return @(x); }\nint $(int x) { return $_join($, "
    "_far)(x); }",
    "int $_unused(int x) {\n#define $(x) @(x)\n return x; }",
    "int __attribute__((overloadable)) $(float x) { return 0; }\nint __attribute__((overloadable)) "
    "$(int x) { return @(x); }",
    "#define $_make(n) int __attribute__((overloadable)) n(int x) { return @(x); }\n$_make($)\n"
    "int __attribute__((overloadable)) $(float x) { return 0; }",
    "#ifdef __OPENCL_VERSION__\nint $(int x) { return @(x); }\n#else\nint $(int x) { return 0; "
    "}\n#endif",
    "#if 0\nint $_other(int x) {\n#else\nint $(int x) {\n#endif\n return @(x); }",
    "#define $_shut }\nint $_first(int x) { return 0; $_shut int $(int x) { return @(x); }",
    "int $(int x) <% return @(x); %>",
    "int $(int x) { char c = '}'; /* } */ // }\n return \"}\"[0] + c + @(x); }",
    "in\\\nt $(int x) { // \\\n }\n return @\\\n(x); }",
    "int ($_in)(int x) { return @(x); }\n#define $(x) $_in(x)",
    "int $_real(int x) { return @(x); }\n#undef $_real\nint $(int x) { return $_real(x); }",
    "kernel void $_kernel(global int* p) { *p = @(0); }\n#define $_callee $_kernel\n"
    "int $(int x) { $_callee(0); return x; }",
    "struct $_s { int a; } $(int x) { struct $_s s = {@(x)}; return s; }\n#define $(x) $(x).a",
    "#define $_second(a, b) b\n#define $_first(a, b) a\n"
    "int $_a(int x) { return 0; $_second({, }) int $(int x) $_first({, }) return @(x); }"};
// NOLINTEND(bugprone-suspicious-missing-comma)

// Each defines `$` as the group call itself.
constexpr std::string_view sources[] = {
    "#define $(x) get_local_id(x)",
    "#define $_join(a, b) a##b\n#define $(x) $_join(get_gr, oup_id)(x)",
    "int $(int x) { return get_num_\\\ngroups(x); }", "#define $(x) FROM_OPTIONS(x)",
    "size_t _Z14get_local_sizej(uint);\nint $(int x) { return _Z14get_local_sizej(x); }"};

std::string instantiate(std::string_view pattern, const std::string& name,
                        const std::string& inner) {
  std::string text;
  for (const char c : pattern) text += c == '$' ? name : c == '@' ? inner : std::string(1, c);
  return text + '\n';
}

class HiddenGroupCall : public ShapeProof, public testing::WithParamInterface<size_t> {};

TEST_P(HiddenGroupCall, IsNeverCleared) {
  Random random(GetParam());
  for (int round = 0; round < 2; ++round) {
    std::string code = instantiate(sources[random.below(std::size(sources))], "f0", "");
    const size_t source_length = code.size();
    const size_t depth = round == 0 ? 1 : 3;
    for (size_t link = 1; link <= depth; ++link) {
      const size_t disguise = link == 1 ? GetParam() : random.below(std::size(disguises));
      const std::string part =
          instantiate(disguises[disguise], fmt::format("f{}", link), fmt::format("f{}", link - 1));
      const std::string header = fmt::format("h{}.h", link);
      write(header, part);
      code += random.below(3) == 0 ? "#include \"" + header + "\"\n" : part;
    }
    code += fmt::format(
        "kernel void k(global int* p) {{ *p = "
        "f{}(0); }}",
        depth);
    EXPECT_NE(verdicts(code, {"k"}, "-DFROM_OPTIONS=get_local_size").front(), "") << code;
    // The control: with a harmless function at the end of the same chain, the kernel is cleared.
    EXPECT_THAT(verdicts("#define f0(x) get_global_id(x)\n" + code.substr(source_length), {"k"}),
                ElementsAre(""))
        << code;
  }
}

INSTANTIATE_TEST_SUITE_P(Disguises, HiddenGroupCall,
                         testing::Range(size_t{0}, std::size(disguises)));

TEST_F(ShapeProof, ClearsOnlyAtomicsThatAddToGlobalIntegersAndIgnoreTheResult) {
  const std::pair<const char*, bool> uses[] = {
      {"atomic_inc(p); atomic_sub(p + 1, 2);", true},
      {"atomic_fetch_add_explicit((volatile global atomic_int*)p, 1, memory_order_relaxed, "
       "memory_scope_device);",
       true},
      {"atomic_fetch_add_explicit((volatile global atomic_int*)p, 1, memory_order_relaxed, "
       "memory_scope_work_group);",
       false},
      {"p[1] = atomic_inc(p);", false},
      {"if (atomic_add(p, 1) == 0) p[1] = get_global_id(0);", false},
      {"atomic_max(p, 1);", false},
      {"atomic_xchg(p, 1);", false},
      {"__attribute__((work_group_size_hint(8, 1, 1))) /* atomic_xchg __DATE__ */", true}};
  for (const auto& [use, is_cleared] : uses) {
    const bool is_attribute = use[0] == '_';
    const std::string code = fmt::format("{} kernel void k(global int* p) {{ {} }}",
                                         is_attribute ? use : "", is_attribute ? "" : use);
    EXPECT_EQ(verdicts(code, {"k"}, "-cl-std=CL3.0").front().empty(), is_cleared) << use;
  }
}

TEST_F(ShapeProof, SaysWhichFactsItHasShown) {
  const ProgramSpec spec{
      .code =
          "kernel void busy(global int* p) { atomic_inc(p + get_group_id(0)); }\nkernel void "
          "ranged(global int* p, int n) { p[get_global_id(0)] = get_global_size(0); }"};
  const auto analyze = [&](const char* kernel, Cover cover) {
    return Analyzer(bench().context(), bench().device().handle, spec, identify(spec))
        .analyze(kernel, facts_to_rule_out(cover));
  };
  const KernelAnalysis busy = analyze("busy", Cover::exact);
  EXPECT_THAT(busy.absent, IsEmpty());
  EXPECT_NE(busy.use_of({Fact::reads_group}), nullptr);
  KernelAnalysis ranged = analyze("ranged", Cover::exact);
  EXPECT_FALSE(ranged.decides({Fact::reads_range}));
  ranged.add(analyze("ranged", Cover::split));
  EXPECT_TRUE(ranged.rules_out(facts_to_rule_out(Cover::exact)));
  EXPECT_NE(ranged.use_of({Fact::reads_range}), nullptr);
  EXPECT_EQ(ranged.version, checks_version);
}

TEST(ForbiddenNames, IncludeVendorsFunctionsThatOnlyPastingSpells) {
  const Forbidden names =
      forbidden_names({"#define J(a, b) a##b\nJ(qcom_dot, 8) J(__buil, tin_clock) img_width"},
                      facts_to_rule_out(Cover::exact));
  for (const char* name : {"intel_sub_group_block_read_uc4", "img_swap_x", "img_swap_y",
                           "qcom_dot8", "__builtin_clock"})
    EXPECT_TRUE(names.contains(name)) << name;
  EXPECT_FALSE(names.contains("img_width"));
}

TEST_F(ShapeProof, ASourceCannotShakeOffOrNoticeThePoison) {
  for (const std::string trick : {"#undef barrier\n", "#ifndef barrier\n#endif\n"}) {
    EXPECT_THAT(verdicts(trick + "kernel void k() {}", {"k"}),
                ElementsAre("a directive about barrier"));
  }
}

}  // namespace
}  // namespace lwstune
