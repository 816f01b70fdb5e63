#include "tuner/transform/variants.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "common/expression.hpp"
#include "common/lower.hpp"
#include "common/result_text.hpp"
#include "common/text.hpp"

namespace lwstune {
namespace {

constexpr uint64_t most_points = uint64_t{1} << 48;
// A walk over the space ends after this many points, or steps of its formulas: about a second's
// worth.
constexpr uint64_t most_points_walked = 4'000'000;
constexpr uint64_t most_steps_walked = 100'000'000;
constexpr double most_items = 0x1p48;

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
  const Expression* objection(Division division = Division::exact) const {
    for (const Expression& constraint : constraints_) {
      if (const double value = constraint.value(division); value == 0 || std::isnan(value))
        return &constraint;
    }
    for (const auto* sizes : {&global_, &local_, &memory_}) {
      for (const Expression& size : *sizes) {
        if (!is_size(size.value(division))) return &size;
      }
    }
    double items = 1;
    for (size_t axis = 0; axis < global_.size(); ++axis) {
      const double extent = global_[axis].value(division);
      if ((items *= extent) > most_items) return &global_[axis];
      if (!local_.empty() && std::fmod(extent, local_[axis].value(division)) != 0)
        return &local_[axis];
    }
    return nullptr;
  }

  static bool is_among(const Expression* one, const std::vector<Expression>& all) {
    return std::ranges::any_of(all, [&](const Expression& other) { return &other == one; });
  }

  bool is_constraint(const Expression* expression) const {
    return is_among(expression, constraints_);
  }

  // A size of the chosen point that C's division would make another; null if there is none.
  const Expression* ambiguous_size() const {
    for (const auto* sizes : {&global_, &local_, &memory_}) {
      for (const Expression& size : *sizes) {
        if (size.value() != size.value(Division::whole)) return &size;
      }
    }
    return nullptr;
  }

  uint64_t longest_walk() const {
    uint64_t steps = parameters.size();
    for (const auto* expressions : {&constraints_, &global_, &local_, &memory_}) {
      for (const Expression& expression : *expressions) steps += expression.cost();
    }
    return std::clamp<uint64_t>(most_steps_walked / steps, 4, most_points_walked);
  }

  std::string explain(const Expression& objection) const {
    if (is_constraint(&objection)) return objection.describe() + " is false";
    if (is_size(objection.value()) && is_among(&objection, global_))
      return objection.describe() + " makes over 2^48 work-items";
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
    std::vector<double>& numbers = word_numbers_.emplace_back();
    for (const std::string& word :
         launch_.words.contains(name) ? launch_.words.at(name) : std::vector<std::string>{}) {
      // Drivers differ on how an option may hold these.
      if (word.empty() || printable(word) != word ||
          word.find_first_of(" \"'\\") != std::string::npos)
        fail("parameters.{}: '{}' is not one word; give it a name in the source", name, word);
      numbers.push_back(number_of_word(word));
    }
  }
  formulas_ = std::make_unique<Formulas>(launch_);
  longest_walk_ = formulas_->longest_walk();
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
    const int64_t value = values[index % values.size()];
    *formulas_->parameters[at] = word_numbers_[at].empty()
                                     ? static_cast<double>(value)
                                     : word_numbers_[at][static_cast<size_t>(value)];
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
  for (uint64_t step = 0; step < std::min(count_, longest_walk_) && visit(index); ++step)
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
  for (Index index = 0; index < std::min(count_, longest_walk_ / 4); ++index) {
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
       count_ > longest_walk_
           ? fmt::format("was found in {} tries, so give a reference", longest_walk_)
           : "is left",
       commonest->first->describe());
}

std::vector<std::string> Variants::check() const {
  std::map<std::string, std::pair<uint64_t, std::string>> doubts;
  uint64_t seen = 0;
  const auto doubt = [&](const Expression& expression, Index index, const auto& why) {
    auto& [count, example] = doubts[expression.describe()];
    if (count++ == 0)
      example = fmt::format("with {}, {}", values_text(candidate_values(index)), why());
  };
  Random random(1);
  walk(random, [&](Index index) {
    choose(index);
    const Expression* exact = formulas_->objection();
    const Expression* whole = formulas_->objection(Division::whole);
    if (const Expression* size =
            exact == nullptr && whole == nullptr ? formulas_->ambiguous_size() : nullptr) {
      fail(
          "with {}, {} is {}, but in C it would be {}; write // for a whole quotient, or use ceil "
          "or floor",
          values_text(candidate_values(index)), size->describe(), size->value(),
          size->value(Division::whole));
    }
    if (exact != nullptr && (!formulas_->is_constraint(exact) || whole == nullptr)) {
      doubt(*exact, index, [&] {
        return formulas_->explain(*exact) +
               (whole == nullptr ? ", since / is exact; write // for a whole quotient" : "");
      });
    }
    return ++seen < longest_walk_ / 200 + 1;
  });
  std::vector<std::string> notes;
  for (const auto& [place, found] : doubts)
    notes.push_back(fmt::format("{} of {}{} are left out: {}", found.first,
                                seen < count_ ? "a sample of " : "", counted(seen, "variant"),
                                found.second));
  return notes;
}

std::vector<Variants::Index> Variants::neighbours(Index index) const {
  std::vector<Index> found;
  Index weight = 1;
  for (const Space::Parameter& parameter : parameters_) {
    const Index size = parameter.values.size();
    const Index base = index - index / weight % size * weight;
    // Of a long list, only every so many.
    const Index stride = weight * (1 + size * parameters_.size() * 100 / longest_walk_);
    for (Index other = base; other < base + size * weight; other += stride) {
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

Candidate Variants::candidate_values(Index index) const {
  Variant variant{values(index)};
  for (const auto& [name, list] : launch_.words)
    variant.words[name] = list.at(static_cast<size_t>(variant.parameters.at(name)));
  return {.variant = std::make_shared<const Variant>(std::move(variant))};
}

Candidate Variants::candidate(Index index) const {
  const Shape sizes = shape(index);
  Variant variant = *candidate_values(index).variant;
  variant.global = sizes.global;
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
