#include "tuner/worker/protocol.hpp"

#include <sys/socket.h>
#include <unistd.h>

#include "store/formats/json.hpp"

// Supervisor and worker come from one build, so a struct is sent as a plain list of its members.

template <class Value>
struct nlohmann::adl_serializer<std::optional<Value>> {
  static void to_json(lwstune::Json& json, const std::optional<Value>& value) {
    if (value) json = *value;
  }
  static void from_json(const lwstune::Json& json, std::optional<Value>& value) {
    if (!json.is_null()) value = json.get<Value>();
  }
};

template <>
struct nlohmann::adl_serializer<lwstune::Duration> {
  static void to_json(lwstune::Json& json, lwstune::Duration time) { json = time.count(); }
  static void from_json(const lwstune::Json& json, lwstune::Duration& time) {
    time = lwstune::Duration(json.get<int64_t>());
  }
};

namespace lwstune {
namespace {

auto members(WorkloadRef& it) {
  return std::tie(it.file, it.index, it.usage);
}
auto members(ProgramSpec& it) {
  return std::tie(it.kind, it.code, it.options, it.directory, it.root, it.linking);
}
auto members(BuildProgram& it) {
  return std::tie(it.spec);
}
auto members(Subject& it) {
  return std::tie(it.workloads, it.device, it.is_strict);
}
auto members(Resolve& /*it*/) {
  return std::tie();
}
auto members(CodeIds& it) {
  return std::tie(it.program, it.kernel, it.old_program);
}
auto members(Resolved& it) {
  return std::tie(it.device, it.ids);
}
auto members(TakeBinary& it) {
  return std::tie(it.program, it.winners);
}
auto members(MeasurePeaks& /*it*/) {
  return std::tie();
}
auto members(Failure& it) {
  return std::tie(it.reason, it.detail);
}
auto members(Binary& it) {
  return std::tie(it.bytes, it.answers, it.build_time);
}
auto members(Phases& it) {
  return std::tie(it.build, it.proof, it.load, it.search);
}
auto members(Tuning& it) {
  return std::tie(it.result, it.landscape, it.phases, it.analysis, it.binary, it.is_recheck,
                  it.guarded, it.invites_copy);
}
auto members(Request& it) {
  return std::tie(it.result, it.level, it.seed, it.trust, it.time_left, it.hints, it.barred,
                  it.analysis, it.may_split, it.needs_idle_device, it.earlier, it.variation,
                  it.specialize, it.is_worth_copying, it.duty, it.rule_divisor);
}

auto members(Choose& it) {
  return std::tie(it.requests);
}
auto members(Chosen& it) {
  return std::tie(it.ranking, it.tunings, it.phases);
}

template <class Type>
concept Message = requires(Type& it) {
  members(it);
};

}  // namespace

template <Message Type>
void to_json(Json& json, const Type& message) {
  json = Json::array();
  std::apply([&](const auto&... parts) { (json.push_back(parts), ...); },
             members(const_cast<Type&>(message)));
}

template <Message Type>
void from_json(const Json& json, Type& message) {
  [[maybe_unused]] size_t at = 0;
  std::apply([&](auto&... parts) { (json.at(at++).get_to(parts), ...); }, members(message));
}

namespace {

template <class Variant>
Json from_variant(const Variant& value) {
  return Json::array({value.index(), std::visit([](const auto& it) { return Json(it); }, value)});
}

template <class... Types>
void to_variant(const Json& json, std::variant<Types...>& value) {
  size_t index = 0;
  ((index++ == json.at(0) ? void(value = json.at(1).get<Types>()) : void()), ...);
}

std::optional<Json> take(std::string& stream) {
  std::string_view rest = stream;
  std::optional<Json> json = take_frame(rest);
  stream.erase(0, stream.size() - rest.size());
  return json;
}

}  // namespace

void Heartbeat::enter(Step step, const Candidate* candidate,
                      const std::optional<VariedRun>& varied) {
  variation_ = varied.value_or(VariedRun{}).variation;
  varied_timeout_ = varied.value_or(VariedRun{}).timeout;
  const std::string packed = candidate != nullptr ? pack(*candidate) : "";
  length_ = packed.size() <= packed_candidate_.size()
                ? packed.copy(packed_candidate_.data(), packed.size())
                : 0;
  step_ = step;
  ++beats_;
}

std::optional<Candidate> Heartbeat::candidate() const try {
  if (step_ != Step::launching) return std::nullopt;
  return unpack({packed_candidate_.data(), std::min(length_, packed_candidate_.size())})
      .get<Candidate>();
} catch (const std::exception&) {
  return std::nullopt;  // On a CPU, a kernel's stray writes can corrupt the shared memory.
}

std::string encode(const Order& order) {
  return frame(Json::array({order.subject, from_variant(order.what)}));
}

std::string encode(const Reply& reply) {
  return frame(from_variant(reply));
}

std::optional<Order> take_order(std::string& stream) {
  const std::optional<Json> json = take(stream);
  if (!json) return std::nullopt;
  Order order{json->at(0).get<Subject>()};
  to_variant(json->at(1), order.what);
  return order;
}

std::optional<Reply> take_reply(std::string& stream) {
  const std::optional<Json> json = take(stream);
  if (!json) return std::nullopt;
  Reply reply;
  to_variant(*json, reply);
  return reply;
}

bool send_all(int socket, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t sent = TEMP_FAILURE_RETRY(send(socket, bytes.data(), bytes.size(), MSG_NOSIGNAL));
    if (sent < 0) return false;
    bytes.remove_prefix(static_cast<size_t>(sent));
  }
  return true;
}

bool receive_some(int socket, std::string& stream) {
  std::array<char, 1 << 16> bytes;
  const ssize_t got = TEMP_FAILURE_RETRY(read(socket, bytes.data(), bytes.size()));
  if (got > 0) stream.append(bytes.data(), static_cast<size_t>(got));
  return got > 0;
}

}  // namespace lwstune
