#include "tools/cli/command.h"

#include <cmath>
#include <limits>
#include <utility>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "engine/base/byte_count.h"
#include "engine/base/error.h"

namespace regraft::cli {
namespace {

int64_t WholeNumber(const std::string& text, int64_t most) {
  int64_t number = 0;
  if (!absl::SimpleAtoi(text, &number) || number < 0) {
    throw UsageError("Write a whole number, 0 or more, in digits alone.");
  }
  if (number > most) throw UsageError(absl::StrCat("The most is ", most, "."));
  return number;
}

}  // namespace

Store Into(bool& flag) {
  return [&flag](const std::string&) { flag = true; };
}

Store Into(std::string& text) {
  return [&text](const std::string& value) { text = value; };
}

Store Into(std::optional<std::string>& text) {
  return [&text](const std::string& value) { text = value; };
}

Store Into(std::vector<std::string>& texts) {
  return [&texts](const std::string& value) { texts.push_back(value); };
}

Store Into(int& count) {
  // Counts get multiplied, and this leaves room for that.
  constexpr int kMost = 1 << 20;
  return [&count](const std::string& text) { count = static_cast<int>(WholeNumber(text, kMost)); };
}

Store Into(uint32_t& seed) {
  return [&seed](const std::string& text) {
    seed = static_cast<uint32_t>(WholeNumber(text, std::numeric_limits<uint32_t>::max()));
  };
}

Store Into(std::optional<int64_t>& bytes) {
  return [&bytes](const std::string& text) {
    try {
      bytes = ParseByteCount(text);
    } catch (const Error& error) {
      throw UsageError(error.what());
    }
  };
}

Store Into(std::optional<double>& number) {
  return [&number](const std::string& text) {
    if (!absl::SimpleAtod(text, &number.emplace()) || !std::isfinite(*number) || *number < 0) {
      throw UsageError("Write a number, 0 or more.");
    }
  };
}

std::string Option::Spelling() const {
  const std::string& shortest = short_name.empty() ? name : short_name;
  return absl::StrCat(shortest, shortest.empty() || value.empty() ? "" : " ", value);
}

Option OutputOption(std::string value, std::string help, std::string& path, Use use) {
  return {"--output", std::move(value), std::move(help), Into(path), use, {}, "-o"};
}

Option JsonOption(bool& as_json) { return {"--json", "", "Prints JSON", Into(as_json)}; }

Option RulesOption(std::vector<std::string>& paths) {
  return {"--rules", "PATH", "Adds a rule file, or a folder of them", Into(paths), Use::kRepeated};
}

}  // namespace regraft::cli
