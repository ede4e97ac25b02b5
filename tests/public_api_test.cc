// Uses all that <regraft/regraft.h> promises, as an outside program would. Back ends that we cannot
// see are written against it: add to this file, but change nothing in it to make it compile.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <concepts>

#include "include/regraft/regraft.h"
#include "tests/support/fixtures.h"

namespace {

using regraft::Attribute;
using std::string;
using testing::ElementsAre;
using Argument = regraft::Kernel::Argument;
using Figures = std::map<string, int64_t>;

template <typename Actual, typename Promised>
concept Is = std::same_as<std::remove_cvref_t<Actual>, Promised>;

// NOLINTNEXTLINE(bugprone-macro-parentheses): the arguments are types.
#define PROMISE(Type, member, ...) \
  static_assert(Is<decltype(std::declval<const Type&>().member), __VA_ARGS__>)

PROMISE(regraft::Job, graph, regraft::Graph);
PROMISE(regraft::Job, target, regraft::Target);
PROMISE(regraft::Job, settings, regraft::Settings);
PROMISE(regraft::Settings, name, string);
PROMISE(regraft::Settings, goal, decltype(regraft::Goal::kSpeed));
PROMISE(regraft::Settings, goal, decltype(regraft::Goal::kRam));
PROMISE(regraft::Settings, ram_limit, std::optional<int64_t>);
PROMISE(regraft::Settings, Text(""), std::optional<string>);
PROMISE(regraft::Settings, Count(""), std::optional<int64_t>);
PROMISE(regraft::Settings, Number(""), std::optional<double>);
PROMISE(regraft::Target, name, string);
PROMISE(regraft::Target, Setting(""), std::vector<string>);
PROMISE(regraft::Target, NumberSetting(""), int64_t);

PROMISE(regraft::Graph, Nodes(), std::vector<const regraft::Node*>);
PROMISE(regraft::Graph, inputs(), std::vector<regraft::Port>);
PROMISE(regraft::Graph, outputs(), std::vector<regraft::Port>);
PROMISE(regraft::Graph, states(), std::vector<regraft::State>);
PROMISE(regraft::Port, name, string);
PROMISE(regraft::Port, value, regraft::Value*);
PROMISE(regraft::State, initial, regraft::Tensor);
PROMISE(regraft::State, current, regraft::Value*);
PROMISE(regraft::State, next, regraft::Value*);
PROMISE(regraft::Node, id, size_t);
PROMISE(regraft::Node, name, string);
PROMISE(regraft::Node, inputs, std::vector<regraft::Value*>);
PROMISE(regraft::Node, outputs, std::vector<regraft::Value*>);
PROMISE(regraft::Node, kernel, std::shared_ptr<const regraft::Kernel>);
PROMISE(regraft::Node, op_name(), string);
PROMISE(regraft::Node, Describe(), string);
PROMISE(regraft::Value, name, string);
PROMISE(regraft::Value, type, regraft::TensorType);
PROMISE(regraft::Value, constant, std::optional<regraft::Tensor>);
PROMISE(regraft::Value, producer, regraft::Node*);
PROMISE(regraft::Value, use_count(), size_t);
PROMISE(regraft::Kernel, source, string);
PROMISE(regraft::Kernel, includes, std::vector<string>);
PROMISE(regraft::Kernel, defines, std::vector<std::pair<string, Attribute>>);
PROMISE(regraft::Kernel, function, string);
PROMISE(regraft::Kernel, arguments, std::vector<Argument>);
PROMISE(regraft::Kernel, scratch_bytes, int64_t);
PROMISE(Argument, kind, decltype(Argument::Kind::kInput));
PROMISE(Argument, kind, decltype(Argument::Kind::kOutput));
PROMISE(Argument, kind, decltype(Argument::Kind::kConstant));
PROMISE(Argument, kind, decltype(Argument::Kind::kScratch));
PROMISE(Argument, index, size_t);
PROMISE(Argument, constant, Attribute);

PROMISE(regraft::DType, bits, uint8_t);
PROMISE(regraft::DType, is_float(), bool);
PROMISE(regraft::DType, is_int(), bool);
PROMISE(regraft::DType, is_signed(), bool);
PROMISE(regraft::DType, bytes(), int);
PROMISE(regraft::DType, ToString(), string);
PROMISE(regraft::Quantization, scales, std::vector<float>);
PROMISE(regraft::Quantization, zero_points, std::vector<int64_t>);
PROMISE(regraft::Quantization, axis, int);
PROMISE(regraft::Quantization, kPerTensor, int);
PROMISE(regraft::Tensor, type(), regraft::TensorType);
PROMISE(regraft::Tensor, size(), int64_t);
PROMISE(regraft::Tensor, bytes(), string);
PROMISE(regraft::Tensor, NumberAt(0), double);
PROMISE(regraft::TensorType, dtype, regraft::DType);
PROMISE(regraft::TensorType, quant, std::shared_ptr<const regraft::Quantization>);
PROMISE(regraft::TensorType, is_fixed(), bool);
PROMISE(regraft::TensorType, Sizes(), std::vector<int64_t>);
PROMISE(regraft::TensorType, ByteCount(), int64_t);
PROMISE(regraft::TensorType, ToString(), string);

PROMISE(regraft::Compilation, files, std::map<string, string>);
PROMISE(regraft::Compilation, figures, Figures);
PROMISE(regraft::Compilation, node_figures, std::map<size_t, Figures>);
PROMISE(regraft::Compilation, notes, std::vector<string>);
PROMISE(regraft::Outcome, outputs, std::vector<regraft::Tensor>);
PROMISE(regraft::Outcome, measurements, Figures);

class Complete : public regraft::Backend {
 public:
  regraft::Compilation Compile(const regraft::Job& /*job*/) const override {
    throw regraft::Error("It only runs.");
  }
  regraft::Outcome Run(const regraft::Job& /*job*/,
                       const std::vector<regraft::Tensor>& inputs) const override {
    return {.outputs = {regraft::Tensor(inputs[0].type(), inputs[0].bytes())}};
  }
  std::vector<regraft::Option> Options() const override {
    return {{.name = "echo-mode", .value_name = "MODE", .help = "How", .choices = {"loud"}}};
  }
  std::optional<string> MissingTool(const regraft::Target& /*target*/) const override {
    return std::nullopt;
  }
};

static_assert(requires(const char* const* argv) {
  regraft::RegisterBackend("echo", std::make_unique<Complete>());
  { regraft::Main(1, argv) } -> std::same_as<int>;
});

TEST(PublicApi, AttributesHaveTheirNamesAndDefaults) {
  const regraft::fixtures::Workbench workbench;
  const regraft::Graph graph =
      workbench.Build(R"({x: "float32[1,1,4,4]"})", "MaxPool(x, kernel_shape=[2, 3])");
  const std::map<string, Attribute> attributes = regraft::AttributesOf(*graph.Nodes()[0]);
  EXPECT_THAT(std::get<std::vector<int64_t>>(attributes.at("kernel_shape")), ElementsAre(2, 3));
  EXPECT_THAT(std::get<std::vector<int64_t>>(attributes.at("strides")), ElementsAre(1, 1));
  EXPECT_FALSE(std::get<bool>(attributes.at("ceil_mode")));
}

TEST(PublicApi, RunsAProgramOnFilesInATemporaryFolder) {
  const regraft::TemporaryFolder folder;
  regraft::WriteFiles(folder.path(), {{"first", "text"}});
  ASSERT_TRUE(regraft::IsInstalled("cp"));
  const regraft::ProcessResult copy = regraft::RunProcess({"cp", "first", "second"}, folder.path());
  EXPECT_EQ(copy.status, 0) << copy.output;
  EXPECT_EQ(regraft::ReadFile(folder / "second"), "text");
}

}  // namespace
