// What the parts of a design are estimated to take, by the code in the target's setting `prices`.

#ifndef REGRAFT_BACKENDS_DATAFLOW_PRICES_H_
#define REGRAFT_BACKENDS_DATAFLOW_PRICES_H_

#include <cstdint>
#include <map>
#include <optional>
#include <string>

#include "backends/backend.h"
#include "backends/dataflow/design.h"
#include "engine/lang/value.h"
#include "engine/loops/expr.h"
#include "engine/rules/setting_value.h"

namespace regraft::backends::dataflow {

inline constexpr const char* kPriceForm =
    "[LUTs, block RAMs, DSP slices], or those and [flip-flops, LUTs as RAM], each from 0 up";

// Nothing unless the value has that form.
std::optional<Costs> CostsOfPrice(const lang::Value& price);

class Prices {
 public:
  explicit Prices(const Job& job);

  // For the outermost operation alone, which has hardware of its own.
  Costs OfOperation(const loops::Expr& expr) const;
  Costs OfOperation(const std::string& operation, int64_t bits, bool is_float,
                    bool by_constant) const;
  Costs OfMemory(int64_t depth, int64_t word_bits, bool is_constant) const;
  Costs OfFifo(int64_t depth, int64_t word_bits) const;
  // For an input or an output of the design.
  Costs OfPort(int64_t word_bits) const;

 private:
  Costs Evaluate(const std::string& key, lang::NamedValues variables) const;

  const rules::Library& library_;
  rules::SettingValue setting_;
  lang::Value fabric_;
  // By the key and the values of its variables.
  mutable std::map<std::string, Costs> known_;
};

}  // namespace regraft::backends::dataflow

#endif  // REGRAFT_BACKENDS_DATAFLOW_PRICES_H_
