// `generated SEED` makes up a program and a way of using it, and prints checksums of its memory.
// `generated SEED,later` is the same program on another day: its inputs are wilder, and it does
// things with its arguments that a tuning pass has not seen.
#include <array>
#include <cmath>
#include <future>
#include <random>

#include "tests/hosts/host.hpp"

namespace {

constexpr size_t width = 192;
constexpr size_t height = 96;
constexpr size_t count = width * height;
constexpr int kernel_count = 3;

class Dice {
 public:
  explicit Dice(uint64_t seed) : random_(seed) {}
  size_t below(size_t bound) { return random_() % bound; }
  bool one_in(size_t bound) { return below(bound) == 0; }
  float between(float low, float high) {
    return low + (high - low) * static_cast<float>(below(1 << 24)) / (1 << 24);
  }
  std::string pick(std::initializer_list<const char*> texts) {
    return texts.begin()[below(texts.size())];
  }

 private:
  std::mt19937_64 random_;
};

// Each @ becomes a smaller expression. Many of these leave their result to the compiler.
std::string expression(Dice& dice, int depth) {
  if (depth == 0) return dice.pick({"x", "x", "y", "alpha", "0.3f", "(float)steps"});
  std::string text;
  for (const char c :
       dice.pick({"(@ * @ + @)", "(@ - @)", "(@ * @)", "(@ / (fabs(@) + 1.5f))", "mad(@, @, @)",
                  "sqrt(fabs(@))", "fmin(@, @)", "(@ > 0 ? @ : @)", "(float)(uchar)(@)",
                  "(float)convert_uint(@)", "(float)convert_short_sat(@)", "(@ + @ + @)"}))
    text += c == '@' ? expression(dice, static_cast<int>(dice.below(depth))) : std::string(1, c);
  return text;
}

struct Recipe {
  std::string name;
  bool is_flat = false;
  bool has_offset = false;
  size_t group = 0;  // The first axis of the local work size; zero leaves it to the driver.
};

std::string index_of(Dice& dice, const Recipe& recipe) {
  const std::string first =
      recipe.group == 0 || dice.one_in(2)
          ? dice.pick({"column()", "(get_global_id(0) - get_global_offset(0))"})
          : dice.pick({"grouped()", "(get_group_id(0) * get_local_size(0) + get_local_id(0))"});
  return recipe.is_flat
             ? first
             : first + " + get_global_id(1) * " + dice.pick({"get_global_size(0)", "192"});
}

// A work-item reads `a` only at its own place, so the kernel has no race even if `a` is `out`.
std::string body_of(Dice& dice, const Recipe& recipe) {
  const std::string value = expression(dice, 3);
  switch (dice.below(recipe.group == 0 ? 8 : 10)) {
    case 0:
      return "for (int step = 0; step < steps; ++step) { x = a[i]; out[i] += clamp(" + value +
             ", -9.0f, 9.0f); }";
    case 1: return "out[i] = y; out[i] += a[i] + " + value + ";";
    case 2:
      return "out[i] = " + value + "; if (x > 1000) out[i] += " +
             (recipe.group == 0 ? "get_global_size(0);" : "get_local_id(0);");
    case 3: return "if (x > y) atomic_inc(counts + i % 4); out[i] = " + value + ";";
    case 4: return "out[i] = " + value + "; if (i == 5) printf(\"%d\\n\", steps);";
    case 5: return "inner(out + i, " + value + ");";
    case 6: return "if (i >= steps * 3000) return; out[i] = " + value + ";";
    case 7: return "out[i] = " + value + ";";
    case 8: return "out[i] = get_num_groups(0) + get_local_id(0) * " + value + ";";
    default:
      return "local float tile[64]; tile[get_local_id(0)] = " + value +
             "; barrier(CLK_LOCAL_MEM_FENCE); out[i] = tile[get_local_size(0) - 1 - "
             "get_local_id(0)] * steps;";
  }
}

std::string source_of(Dice& dice, const std::vector<Recipe>& recipes) {
  std::string source = R"(
#define PARAMETERS global float* out, global float* a, global const float* b, global uint* counts, float alpha, int steps
#define KERNEL(name) kernel void name(PARAMETERS)
size_t column(void) { return get_global_id(0) - get_global_offset(0); }
size_t grouped(void) { return get_group_id(0) * get_local_size(0) + get_local_id(0); }
kernel void inner(global float* place, float value) { *place = value + get_global_id(0); }
)";
  for (const Recipe& recipe : recipes) {
    const std::string head = dice.one_in(6) ? "KERNEL(" + recipe.name + ")"
                                            : "kernel void " + recipe.name + "(PARAMETERS)";
    const std::string index = index_of(dice, recipe);
    source += fmt::format(
        "{} {{\n  const size_t i = {};\n  float x = a[i], y = b[(i * 7 + 3) % {}];\n  {}\n}}\n",
        head, index, count, body_of(dice, recipe));
  }
  return source;
}

cl::Buffer floats(const Host& host, Dice& dice, float low, float high, size_t length = count) {
  std::vector<float> numbers(length);
  for (float& number : numbers) number = dice.between(low, high);
  return {host.context, CL_MEM_COPY_HOST_PTR, length * sizeof(float), numbers.data()};
}

cl::Buffer first_half(cl::Buffer& whole) {
  const cl_buffer_region region{0, count * sizeof(float)};
  return whole.createSubBuffer(0, CL_BUFFER_CREATE_TYPE_REGION, &region);
}

std::string use(Host host, const cl::Program& program, const Recipe& recipe, uint64_t seed,
                bool is_later) {
  Dice dice(seed);
  host.queue = cl::CommandQueue(host.context, host.device);
  const bool warms_up = dice.one_in(2);
  const bool is_cloned =
      dice.one_in(4) && host.device.getInfo<CL_DEVICE_VERSION>().starts_with("OpenCL 3");
  const bool sets_elsewhere = dice.one_in(4);
  const bool uses_parts = dice.one_in(3);
  const float usual_alpha = dice.one_in(2) ? 1 : dice.between(0, 2);

  cl::Kernel kernel(program, recipe.name.c_str());
  std::string sums;
  for (int frame = 0; frame < 6; ++frame) {
    const bool is_wild = is_later && frame >= 2;
    const float top = frame == 0 && warms_up ? 0
                      : is_wild              ? std::pow(40.0F, static_cast<float>(frame - 1))
                                             : 1;
    const float bottom = is_wild ? -top : 0;
    cl::Buffer whole = floats(host, dice, bottom, top, uses_parts ? 2 * count : count);
    const cl::Buffer out = uses_parts ? first_half(whole) : whole;
    const cl::Buffer a = is_wild && frame == 3 ? whole : floats(host, dice, bottom, top);
    const cl::Buffer b = floats(host, dice, bottom, top);
    const cl::Buffer counts = floats(host, dice, 0, 0, 4);
    const auto set = [&] {
      cl_uint index = 0;
      for (const cl::Buffer& buffer : {out, a, b, counts}) kernel.setArg(index++, buffer);
      kernel.setArg(4, is_wild ? -0.7F : usual_alpha);
      if (frame == 0 || (is_wild && frame >= 4)) kernel.setArg(5, frame == 4 ? 3 : 5);
    };
    sets_elsewhere ? std::async(std::launch::async, set).get() : set();
    if (is_cloned && frame == 2) kernel = kernel.clone();

    const size_t offset = !recipe.has_offset ? 0 : is_wild ? 128 : 64;
    const auto range = [&](size_t x, size_t y) {
      return recipe.is_flat ? cl::NDRange(x) : cl::NDRange(x, y);
    };
    host.queue.enqueueNDRangeKernel(kernel, range(offset, 0),
                                    range(recipe.is_flat ? count : width, height),
                                    recipe.group == 0 ? cl::NullRange : range(recipe.group, 1));
    sums += fmt::format("{} frame {}: {:x} {:x}\n", recipe.name, frame, host.checksum(out),
                        host.checksum(counts));
  }
  return sums;
}

void generated() {
  const uint64_t seed = std::stoul(argument);
  Dice dice(seed);
  std::vector<Recipe> recipes;
  for (int at = 0; at < kernel_count; ++at)
    recipes.push_back({fmt::format("k{}", at), dice.one_in(2), dice.one_in(4),
                       std::array<size_t, 4>{0, 1, 2, 16}[dice.below(4)]});
  const std::string source = source_of(dice, recipes);
  const std::string options =
      dice.pick({"-w", "-w", "-w -cl-fast-relaxed-math", "-w -cl-mad-enable",
                 "-w -cl-finite-math-only", "-w -cl-denorms-are-zero"});
  if (argument.ends_with("source")) return fmt::print("// {}{}", options, source);

  const Host host;
  const cl::Program program = host.build(source, options);
  const std::launch policy = dice.one_in(2) ? std::launch::async : std::launch::deferred;
  std::vector<std::future<std::string>> sums;
  for (const Recipe& recipe : recipes)
    sums.push_back(std::async(policy, use, host, program, recipe, seed * kernel_count + sums.size(),
                              argument.ends_with("later")));
  std::string all;
  for (auto& sum : sums) all += sum.get();
  fmt::print("{}", all);
}

}  // namespace

Scenarios generated_scenarios() {
  return {{"generated", generated}};
}
