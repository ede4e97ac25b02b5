#include "backends/c/source_file.h"

#include <filesystem>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "engine/base/text.h"

namespace regraft::backends::c {
namespace {

constexpr const char* kPreamble = R"(#include "$name.h"

#include <math.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

// Each node stays a function of its own, so that stack frames do not add up and profilers can tell
// the nodes apart.
#ifdef __GNUC__
#define $NODE static __attribute__((noinline))
#else
#define $NODE static
#endif

// When Clang 19 vectorises floats for Helium, it gets comparisons with NaN wrong.
#if defined(__clang__) && defined(__ARM_FEATURE_MVE) && __ARM_FEATURE_MVE & 2
#define $NODE_OF_LOOPS $NODE __attribute__((flatten, target("no-mve.fp")))
#else
#define $NODE_OF_LOOPS $NODE
#endif

static inline void *rg_at(void *arena, size_t offset) { return (unsigned char *)arena + offset; }
)";

std::string MacroValue(const ir::Attribute& value) {
  if (const auto* integers = std::get_if<std::vector<int64_t>>(&value)) {
    return Join(*integers, ", ", [](int64_t integer) { return IntegerLiteral(integer); });
  }
  if (const auto* reals = std::get_if<std::vector<float>>(&value))
    return Join(*reals, ", ", FloatLiteral);
  const auto* real = std::get_if<float>(&value);
  const std::string text =
      real != nullptr ? FloatLiteral(*real) : IntegerLiteral(std::get<int64_t>(value));
  return text[0] == '-' ? "(" + text + ")" : text;
}

}  // namespace

std::string SourceFile::Constant(const std::string& hint, const ir::Tensor& tensor) {
  const ir::Tensor flat = tensor.WithType(ir::TensorType::Fixed(tensor.dtype(), {tensor.size()}));
  const size_t hash = flat.Hash();
  for (auto [entry, end] = arrays_.equal_range(hash); entry != end; ++entry) {
    if (entry->second.tensor == flat) return entry->second.name;
  }
  std::string name = identifiers_.New(hint);
  std::vector<std::string> elements(flat.size());
  for (int64_t k = 0; k < std::ssize(elements); ++k) elements[k] = ElementLiteral(flat, k);
  Append(WrappedList(
      absl::StrCat("static const ", TypeName(flat.dtype()), " ", name, "[", flat.size(), "] = {"),
      elements, "};"));
  constant_bytes_ += flat.type().ByteCount();
  arrays_.emplace(hash, Array{flat, name});
  return name;
}

std::string SourceFile::IncludeLine(const std::string& path) {
  const auto [entry, is_new] = kernel_names_.try_emplace(ReadFile(path));
  if (is_new) {
    // Not `.c`, since every .c file in the output is compiled on its own.
    const std::string stem = std::filesystem::path(path).stem();
    entry->second = absl::StrCat(name_, "_", identifiers_.New("kernel_" + stem), ".h");
    kernel_files_[entry->second] = entry->first;
  }
  return absl::StrCat("#include \"", entry->second, "\"\n");
}

void SourceFile::IncludeOnce(const std::string& path) {
  if (!kernel_names_.contains(ReadFile(path))) Append(IncludeLine(path));
}

std::string SourceFile::Instantiate(const ir::Kernel& kernel) {
  for (const std::string& path : kernel.includes) IncludeOnce(path);
  if (kernel.defines.empty()) {
    IncludeOnce(kernel.source);
    return kernel.function;
  }
  std::string text;
  for (const auto& [macro, value] : kernel.defines) {
    absl::StrAppend(&text, "#define ", macro, " ", MacroValue(value), "\n");
  }
  text += IncludeLine(kernel.source);
  const auto [instance, is_new] = instances_.try_emplace(text, instances_.size() + 1);
  if (is_new) {
    Append(absl::StrCat("#define KERNEL(name) name##_", instance->second, "\n", text,
                        "#undef KERNEL\n"));
    for (const auto& [macro, value] : kernel.defines) Append(absl::StrCat("#undef ", macro, "\n"));
  }
  return absl::StrCat(kernel.function, "_", instance->second);
}

std::string SourceFile::NodeMacro() const { return absl::AsciiStrToUpper(name_) + "_NODE"; }

FileSet SourceFile::Files(const std::string& heading) const {
  const std::string helpers = helpers_.Definitions();
  FileSet files = kernel_files_;
  files[name_ + ".c"] = absl::StrCat(
      heading, "\n", absl::StrReplaceAll(kPreamble, {{"$name", name_}, {"$NODE", NodeMacro()}}),
      helpers.empty() ? "" : "\n", helpers, body_);
  return files;
}

}  // namespace regraft::backends::c
