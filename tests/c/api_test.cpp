// The C API, as a host that has only its header and its library.
#include <array>
#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <cstring>
#include <span>
#include <vector>

#include "tests/scratch_folder.hpp"
#include <regraft/regraft.h>

using Catch::Matchers::ContainsSubstring;

namespace {

std::string message(RegraftError* error) {
  const std::string text = regraft_error_message(error);
  regraft_error_free(error);
  return text;
}

void ok(RegraftError* error) { REQUIRE(message(error) == ""); }  // NOLINT(*-size-empty): it shows the message

void refused(RegraftError* error, const char* part) { CHECK_THAT(message(error), ContainsSubstring(part)); }

struct Host {
  explicit Host(const char* text = nullptr) {
    ok(regraft_rules_create(REGRAFT_FORMAT_ONNX, &rules));
    if (text != nullptr) ok(regraft_rules_add_text(rules, text));
    ok(regraft_graph_create(rules, &graph));
    ok(regraft_graph_set_version(graph, nullptr, 18));
    const std::array<std::int64_t, 2> shape{-1, 3};
    const std::array<const char*, 2> names{"n", nullptr};
    const RegraftType type{"f32", 2, shape.data(), names.data()};
    ok(regraft_graph_add_input(graph, "x", &type, &x));
  }
  Host(const Host&) = delete;
  Host& operator=(const Host&) = delete;
  ~Host() {
    regraft_rules_free(rules);
    regraft_graph_free(graph);
  }

  RegraftError* try_add(const char* type, std::vector<RegraftId> inputs,
                        std::vector<RegraftAttribute> attributes = {}) {
    const RegraftNewOperator op{nullptr,           type, nullptr, inputs.data(), inputs.size(), attributes.data(),
                                attributes.size(), 1,    nullptr, this};
    return regraft_graph_add_operator(graph, &op, &last);
  }
  RegraftId add(const char* type, std::vector<RegraftId> inputs, std::vector<RegraftAttribute> attributes = {}) {
    ok(try_add(type, std::move(inputs), std::move(attributes)));
    return last;
  }
  void finish(RegraftId value) const {
    const char* name = "y";
    ok(regraft_graph_set_outputs(graph, &name, &value, 1));
  }
  [[nodiscard]] std::vector<RegraftOperator> operators() const {
    const RegraftId* ids = nullptr;
    std::size_t count = 0;
    ok(regraft_graph_operators(graph, &ids, &count));
    std::vector<RegraftOperator> found;
    for (const RegraftId id : std::span(ids, count)) {
      RegraftOperator op{};
      ok(regraft_graph_operator(graph, id, &op));
      if (op.role == REGRAFT_ROLE_OPERATOR) found.push_back(op);
    }
    return found;
  }

  RegraftRules* rules = nullptr;
  RegraftGraph* graph = nullptr;
  RegraftId x = REGRAFT_NO_ID;
  RegraftId last = REGRAFT_NO_ID;
};

constexpr const char* kAsking = R"(use onnx;
  extern fn order(x: value, shape: [dim], type: dtype) -> [int];
  lossy rule ask { Neg(x) => Transpose(Transpose(x, perm: order(x, x.shape, x.dtype))); })";

}  // namespace

TEST_CASE("a graph is built, rewritten, written and read again") {
  Host host;
  const float two = 2;
  const RegraftTensor tensor{"two", "f32", nullptr, 0, &two};
  RegraftId constant = REGRAFT_NO_ID;
  ok(regraft_graph_add_constant(host.graph, &tensor, &constant));
  const RegraftId widened = host.add("Cast", {host.x}, {{"to", {.tag = REGRAFT_DTYPE, .text = "f32"}}});
  host.finish(host.add("Pow", {host.add("Add", {constant, constant}), widened}));
  std::vector<std::string> fired;
  const auto listen = [](void* context, const RegraftGraph*, const RegraftChange* change) -> RegraftError* {
    if (change->rule != nullptr) static_cast<std::vector<std::string>*>(context)->emplace_back(change->rule);
    return nullptr;
  };
  ok(regraft_graph_rewrite(host.graph, host.rules, listen, &fired));
  CHECK(fired.size() >= 2);
  REQUIRE(host.operators().size() == 1);
  CHECK(host.operators()[0].handle == &host);

  const regraft::ScratchFolder folder;
  const std::string path = folder.path() / "m.onnx";
  ok(regraft_graph_write(host.graph, path.c_str()));
  ok(regraft_optimise_file(host.rules, path.c_str(), path.c_str()));
  regraft_graph_free(host.graph);
  ok(regraft_graph_read(host.rules, path.c_str(), &host.graph));
  const RegraftOperator power = host.operators().at(0);
  RegraftValue value{};
  ok(regraft_graph_value(host.graph, power.inputs[0], &value));
  float folded = 0;
  std::memcpy(&folded, value.constant->data, sizeof folded);
  CHECK(folded == 4);
  ok(regraft_graph_value(host.graph, power.first_output, &value));
  CHECK(std::string(value.name) + value.type.element + value.type.names[0] == "yf32n");
  CHECK(std::vector(value.type.shape, value.type.shape + value.type.rank) == std::vector<std::int64_t>{-1, 3});
}

TEST_CASE("options may come before their rules, but a dialect's additions not after the graph") {
  Host host;
  const RegraftNewOperator op{"ai.onnx", "Identity", nullptr, &host.x, 1, nullptr, 0, 1};
  ok(regraft_graph_add_operator(host.graph, &op, &host.last));
  host.finish(host.add("Neg", {host.last}));
  ok(regraft_rules_disable(host.rules, "mine"));
  ok(regraft_rules_add(host.rules, "default"));
  ok(regraft_rules_add_text(host.rules, "use onnx; exact rule drop { Neg(x) => x; } set mine { drop; }"));
  ok(regraft_graph_rewrite(host.graph, host.rules, nullptr, nullptr));
  REQUIRE(host.operators().size() == 1);
  CHECK(host.operators()[0].type == std::string("Neg"));
  ok(regraft_rules_add_text(host.rules, "use onnx; dialect more { trait fast; extend Neg { fast; } }"));
  refused(regraft_graph_rewrite(host.graph, host.rules, nullptr, nullptr), "`onnx.Neg` otherwise");
}

TEST_CASE("a subgraph reads the values around it") {
  Host host;
  std::vector<RegraftAttribute> branches;
  RegraftId inner = REGRAFT_NO_ID;
  for (const auto& [name, type] : {std::pair{"then_branch", "Exp"}, std::pair{"else_branch", "Sin"}}) {
    RegraftId region = REGRAFT_NO_ID;
    ok(regraft_graph_begin_region(host.graph, &region));
    inner = host.add(type, {host.x});
    host.finish(inner);
    branches.push_back({name, {REGRAFT_REGION, region}});
  }
  refused(host.try_add("Neg", {inner}), "lies in a subgraph");
  const char* name = "y";
  refused(regraft_graph_set_outputs(host.graph, &name, &host.x, 1), "belongs to no operator");
  const bool never = false;
  const RegraftTensor tensor{nullptr, "bool", nullptr, 0, &never};
  RegraftId condition = REGRAFT_NO_ID;
  ok(regraft_graph_add_constant(host.graph, &tensor, &condition));
  const RegraftId result = host.add("If", {condition}, branches);
  refused(host.try_add("If", {condition}, branches), "has no owner");
  host.finish(result);
  ok(regraft_graph_rewrite(host.graph, host.rules, nullptr, nullptr));
  REQUIRE(host.operators().size() == 1);
  CHECK(std::string(host.operators()[0].type) == "Sin");
}

TEST_CASE("a host function gets and gives the language's values") {
  Host host(kAsking);
  host.finish(host.add("Neg", {host.x}));
  ok(regraft_rules_allow_lossy(host.rules, true));
  refused(regraft_graph_rewrite(host.graph, host.rules, nullptr, nullptr), "order");

  const auto fail = [](void*, const RegraftGraph*, const RegraftDatum*, std::size_t, RegraftDatum*) {
    return regraft_error_create("the host gave up");
  };
  ok(regraft_rules_define(host.rules, "order", fail, nullptr));
  refused(regraft_graph_rewrite(host.graph, host.rules, nullptr, nullptr), "the host gave up");
  const auto forget = [](void*, const RegraftGraph*, const RegraftDatum*, std::size_t, RegraftDatum*) -> RegraftError* {
    return nullptr;
  };
  ok(regraft_rules_define(host.rules, "order", forget, nullptr));
  refused(regraft_graph_rewrite(host.graph, host.rules, nullptr, nullptr), "expected a list");

  const auto answer = [](void* context, const RegraftGraph* graph, const RegraftDatum* arguments, std::size_t count,
                         RegraftDatum* result) -> RegraftError* {
    static constexpr std::array<RegraftDatum, 2> kAxes{{{REGRAFT_INT, 1}, {REGRAFT_INT, 0}}};
    RegraftValue value{};
    ok(regraft_graph_value(graph, arguments[0].integer, &value));
    CHECK(count == 3);
    CHECK(std::string(value.name) + arguments[1].items[0].text + arguments[2].text == "xnf32");
    CHECK(arguments[1].items[1].integer == 3);
    const auto& own = *static_cast<Host*>(context);
    refused(regraft_graph_rewrite(own.graph, own.rules, nullptr, nullptr), "may only read");
    *result = {.tag = REGRAFT_LIST, .items = kAxes.data(), .count = kAxes.size()};
    return nullptr;
  };
  ok(regraft_rules_define(host.rules, "order", answer, &host));
  ok(regraft_graph_rewrite(host.graph, host.rules, nullptr, nullptr));
  const RegraftOperator made = host.operators().at(0);
  CHECK(made.attributes[0].value.items[0].integer == 1);
  CHECK(made.handle == nullptr);
  RegraftOperator origin{};
  ok(regraft_graph_operator(host.graph, made.origin, &origin));
  CHECK(origin.handle == &host);
}

TEST_CASE("a listener's error stops the rewrite and leaves the graph whole") {
  Host host;
  host.finish(host.add("Exp", {host.add("Identity", {host.add("Identity", {host.x})})}));
  const auto stop = [](void*, const RegraftGraph*, const RegraftChange*) { return regraft_error_create("enough"); };
  refused(regraft_graph_rewrite(host.graph, host.rules, stop, nullptr), "enough");
  CHECK(host.operators().size() == 2);
  ok(regraft_graph_rewrite(host.graph, host.rules, nullptr, nullptr));
  CHECK(host.operators().size() == 1);
}

TEST_CASE("misuse is an error, and changes nothing") {
  Host host;
  refused(regraft_rules_create(REGRAFT_FORMAT_ONNX, nullptr), "is null");
  refused(regraft_rules_add(nullptr, "default"), "is null");
  refused(regraft_rules_add(host.rules, nullptr), "is null");
  refused(regraft_rules_add(host.rules, "defualt"), "did you mean `default`");
  refused(regraft_rules_add_text(host.rules, "rule {"), "<rules>:1");
  refused(regraft_rules_set_target(host.rules, "nobody"), "no target");
  refused(regraft_rules_add_plugin(host.rules, "none.so"), "cannot load");
  refused(regraft_optimise_file(host.rules, "none.onnx", "out.onnx"), "none.onnx");
  refused(regraft_optimise_file(host.rules, "m.pnnx.param", "out.pnnx.param"), "the other format");
  refused(regraft_graph_rewrite(host.graph, host.rules, nullptr, nullptr), "no outputs yet");
  refused(regraft_graph_add_operator(host.graph, nullptr, nullptr), "is null");
  refused(host.try_add("Neg", {99}), "no value 99");
  refused(host.try_add("Add", {host.x}), "lacks its input");
  refused(host.try_add("Cast", {host.x}), "lacks its attribute");
  refused(host.try_add("Elu", {host.x}, {{"beta", {REGRAFT_INT, 1}}}), "no attribute `beta`");
  refused(host.try_add("Elu", {host.x}, {{"alpha", {.tag = REGRAFT_STRING, .text = "1"}}}), "expected a float");
  const std::int64_t size = 2;
  const RegraftTensor empty{nullptr, "f32", &size, 1, nullptr};
  refused(regraft_graph_add_constant(host.graph, &empty, nullptr), "is null");
  RegraftOperator op{};
  refused(regraft_graph_operator(host.graph, 1, &op), "no operator 1");
  host.add("Neg", {host.x});
  refused(regraft_graph_set_version(host.graph, "", 13), "before the first operator");
  host.finish(host.last);
  refused(host.try_add("Neg", {host.x}), "only rules can change it");
  ok(regraft_graph_rewrite(host.graph, host.rules, nullptr, nullptr));
  CHECK(host.operators().size() == 1);
}

TEST_CASE("a handle that was freed, or is of another sort, is refused") {
  Host host;
  host.finish(host.add("Exp", {host.add("Identity", {host.add("Identity", {host.x})})}));
  // NOLINTNEXTLINE(*-reinterpret-cast): as a careless binding would
  refused(regraft_rules_add(reinterpret_cast<RegraftRules*>(host.graph), "default"), "`rules` is stale");

  const auto free_both = [](void* context, const RegraftGraph*, const RegraftChange*) -> RegraftError* {
    const auto& own = *static_cast<Host*>(context);
    regraft_error_free(regraft_rules_add(own.rules, "noops"));
    regraft_rules_free(own.rules);
    regraft_graph_free(own.graph);
    return nullptr;
  };
  ok(regraft_graph_rewrite(host.graph, host.rules, free_both, &host));
  const Host later;
  RegraftOperator op{};
  refused(regraft_graph_operator(host.graph, 0, &op), "`graph` is stale");
  refused(regraft_graph_rewrite(later.graph, host.rules, nullptr, nullptr), "`rules` is stale");

  RegraftError* error = regraft_error_create("once");
  CHECK(message(error) == "once");
  refused(error, "the error is stale");
}
