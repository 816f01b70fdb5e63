#include "tuner/transform/variants.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "common/lower.hpp"
#include "common/text.hpp"
#include "tuner/transform/expression.hpp"

namespace lwstune {
namespace {

constexpr uint64_t most_points = uint64_t{1} << 48;
// The most points that one walk tests, about a second's work. A larger space is only sampled.
constexpr uint64_t longest_walk = 4'000'000;

bool is_size(double number) {
  return number >= 1 && number <= 0x1p40 && number == std::floor(number);
}

}  // namespace

// A space's parsed constraints and size formulas, evaluated at the point last set by `choose`.
class Variants::Formulas {
 public:
  explicit Formulas(const Launch& launch) {
    const Space& space = *launch.space;
    if (space.extents.size() != launch.global.dims())
      fail("problem: expected one to three named sizes");
    for (unsigned axis = 0; axis < launch.global.dims(); ++axis) {
      *declare("problem", space.extents[axis]) = static_cast<double>(launch.global[axis]);
    }
    for (const Space::Parameter& parameter : space.parameters)
      parameters.push_back(declare("parameters", parameter.name));
    if (space.global.empty() || space.global.size() > Size::max_dims)
      fail("global: expected one to three expressions");
    if (!space.local.empty() && space.local.size() != space.global.size())
      fail("local: expected as many expressions as global has");
    read("constraints", space.constraints, constraints_);
    read("global", space.global, global_);
    read("local", space.local, local_);
    for (size_t at = 0; at < launch.arguments.size(); ++at) {
      const auto* memory = std::get_if<LocalArgument>(&launch.arguments[at]);
      if (memory == nullptr || memory->expression.empty()) continue;
      memory_.emplace_back(fmt::format("args[{}].local", at), memory->expression, scope_);
    }
  }

  // The first formula that makes the chosen point invalid; null if the point is valid.
  const Expression* objection() const {
    for (const Expression& constraint : constraints_) {
      if (const double value = constraint.value(); value == 0 || std::isnan(value))
        return &constraint;
    }
    for (const auto* sizes : {&global_, &local_, &memory_}) {
      for (const Expression& size : *sizes) {
        if (!is_size(size.value())) return &size;
      }
    }
    for (size_t axis = 0; axis < local_.size(); ++axis) {
      if (std::fmod(global_[axis].value(), local_[axis].value()) != 0) return &local_[axis];
    }
    return nullptr;
  }

  std::string explain(const Expression& objection) const {
    const auto is_it = [&](const Expression& other) { return &other == &objection; };
    if (std::ranges::any_of(constraints_, is_it)) return objection.describe() + " is false";
    return fmt::format(
        "{} is {}, which {}", objection.describe(), objection.value(),
        is_size(objection.value()) ? "does not divide the global size" : "is no whole size");
  }

  Shape shape() const { return {size_of(global_), size_of(local_)}; }
  Bytes memory(size_t at) const { return {static_cast<uint64_t>(memory_[at].value())}; }

  std::vector<double*> parameters;

 private:
  double* declare(std::string_view field, const std::string& name) {
    if (!is_identifier(name)) fail("{}: '{}' is not a name that C would take", field, name);
    const auto [place, is_new] = scope_.emplace(name, 1);
    if (!is_new) fail("{}: the name {} is given twice", field, name);
    return &place->second;
  }

  void read(std::string_view field, const std::vector<std::string>& texts,
            std::vector<Expression>& into) {
    for (const std::string& text : texts)
      into.emplace_back(fmt::format("{}[{}]", field, into.size()), text, scope_);
  }

  static Size size_of(const std::vector<Expression>& axes) {
    std::vector<size_t> numbers;
    for (const Expression& axis : axes) numbers.push_back(static_cast<size_t>(axis.value()));
    return {static_cast<unsigned>(numbers.size()), numbers.data()};
  }

  Expression::Scope scope_;
  std::vector<Expression> constraints_;
  std::vector<Expression> global_;
  std::vector<Expression> local_;
  std::vector<Expression> memory_;
};

Variants::Variants(Launch launch)
    : launch_(std::move(launch)), parameters_(launch_.space->parameters) {
  if (parameters_.empty()) fail("parameters: there are none");
  for (auto& [name, values] : parameters_) {
    std::ranges::sort(values);
    values.erase(std::unique(values.begin(), values.end()), values.end());
    if (values.empty()) fail("parameters.{}: it has no values", name);
    if (count_ > most_points / values.size()) fail("parameters: the space has over 2^48 points");
    count_ *= values.size();
  }
  formulas_ = std::make_unique<Formulas>(launch_);
  reference_ = choose_reference();
}

Variants::~Variants() = default;

std::vector<size_t> Variants::digits(Index index) const {
  std::vector<size_t> found;
  for (const Space::Parameter& parameter : parameters_) {
    found.push_back(index % parameter.values.size());
    index /= parameter.values.size();
  }
  return found;
}

void Variants::choose(Index index) const {
  for (size_t at = 0; at < parameters_.size(); ++at) {
    const std::vector<int64_t>& values = parameters_[at].values;
    *formulas_->parameters[at] = static_cast<double>(values[index % values.size()]);
    index /= values.size();
  }
}

bool Variants::is_valid(Index index) const {
  choose(index);
  return formulas_->objection() == nullptr;
}

// A stride that shares no factor with the count reaches each point once, in a scattered order.
template <class Visit>
void Variants::walk(Random& random, const Visit& visit) const {
  Index stride = static_cast<Index>(static_cast<double>(count_) * (0.25 + random.unit() / 2)) + 1;
  while (std::gcd(stride, count_) != 1) ++stride;
  Index index = random.below(count_);
  for (uint64_t step = 0; step < std::min(count_, longest_walk) && visit(index); ++step)
    index = (index + stride) % count_;
}

std::vector<Variants::Index> Variants::sample(size_t most, Random& random) const {
  std::vector<Index> found;
  walk(random, [&](Index index) {
    if (is_valid(index)) found.push_back(index);
    return found.size() < most;
  });
  return found;
}

Variants::Index Variants::choose_reference() const {
  const Values& given = launch_.space->reference;
  if (!given.empty()) {
    const std::optional<Index> index = find(given);
    if (!index)
      fail("reference: expected one of its listed values for each parameter, and nothing else");
    choose(*index);
    if (const Expression* objection = formulas_->objection())
      fail("reference: with it {}", formulas_->explain(*objection));
    return *index;
  }
  std::map<const Expression*, uint64_t> objections;
  for (Index index = 0; index < std::min(count_, longest_walk / 4); ++index) {
    choose(index);
    const Expression* objection = formulas_->objection();
    if (objection == nullptr) return index;
    ++objections[objection];
  }
  Random random(1);
  if (const std::vector<Index> found = sample(1, random); !found.empty()) return found.front();
  const auto commonest =
      std::ranges::max_element(objections, {}, [](const auto& entry) { return entry.second; });
  fail("no variant {}; most are ruled out by {}",
       count_ > longest_walk ? "was found in 4 million tries, so give a reference" : "is left",
       commonest->first->describe());
}

std::vector<Variants::Index> Variants::neighbours(Index index) const {
  std::vector<Index> found;
  Index weight = 1;
  for (const Space::Parameter& parameter : parameters_) {
    const Index size = parameter.values.size();
    const Index base = index - index / weight % size * weight;
    for (Index other = base; other < base + size * weight; other += weight) {
      if (other != index && is_valid(other)) found.push_back(other);
    }
    weight *= size;
  }
  return found;
}

std::optional<Variants::Index> Variants::find(const Values& values) const {
  if (values.size() != parameters_.size()) return std::nullopt;
  Index index = 0;
  Index weight = 1;
  for (const auto& [name, listed] : parameters_) {
    const auto place =
        values.contains(name) ? std::ranges::find(listed, values.at(name)) : listed.end();
    if (place == listed.end()) return std::nullopt;
    index += weight * static_cast<Index>(place - listed.begin());
    weight *= listed.size();
  }
  return index;
}

Values Variants::values(Index index) const {
  Values found;
  for (const size_t digit : digits(index)) {
    const Space::Parameter& parameter = parameters_[found.size()];
    found[parameter.name] = parameter.values[digit];
  }
  return found;
}

std::vector<double> Variants::ranks(Index index) const {
  std::vector<double> found;
  for (const size_t digit : digits(index)) {
    const size_t last = parameters_[found.size()].values.size() - 1;
    found.push_back(static_cast<double>(digit) / static_cast<double>(std::max<size_t>(last, 1)));
  }
  return found;
}

Shape Variants::shape(Index index) const {
  choose(index);
  return formulas_->shape();
}

Candidate Variants::candidate(Index index) const {
  const Shape sizes = shape(index);
  Variant variant{values(index), sizes.global};
  for (uint32_t at = 0; at < launch_.arguments.size(); ++at) {
    const auto* memory = std::get_if<LocalArgument>(&launch_.arguments[at]);
    if (memory == nullptr || memory->expression.empty()) continue;
    const Bytes size = formulas_->memory(variant.local_memory.size());
    variant.local_memory[at] = size;
  }
  return {sizes.baseline, Cover::exact, std::make_shared<const Variant>(std::move(variant))};
}

Candidate baseline_of(const Launch& launch) {
  if (!launch.space) return {launch.baseline, cover_of(launch.fit)};
  const Variants variants(launch);
  return variants.candidate(variants.reference());
}

ProgramSpec baseline_program(const Launch& launch) {
  const Candidate baseline = baseline_of(launch);
  return lower(launch.range(), baseline).program(*launch.program);
}

}  // namespace lwstune
