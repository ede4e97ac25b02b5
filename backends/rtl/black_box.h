// One stage of another back end's design, as a Verilog module with the FIFO ports of Vitis HLS.

#ifndef REGRAFT_BACKENDS_RTL_BLACK_BOX_H_
#define REGRAFT_BACKENDS_RTL_BLACK_BOX_H_

#include <cstdint>
#include <string>

#include "backends/backend.h"
#include "backends/dataflow/folding.h"

namespace regraft::backends::rtl {

class BlackBox {
 public:
  // The cycles that its own FIFOs add to the stage's pipeline.
  static constexpr int64_t kFifoCycles = 2;

  // The job's target is one for Verilog, and its name is the module's.
  BlackBox(const Job& job, const dataflow::Stage& stage);

  // It has a terminal for each of the stage's ports, in their order.
  const dataflow::Design& design() const { return plan_.design; }
  // The modules and their memories, and NAME.json, which describes them and NAME.cpp to Vitis.
  Compilation Print() const;
  // `words` has a frame for each terminal, by its name, in the form that $readmemh reads. Throws
  // unless the module gives those of the outputs for those of the inputs.
  void Check(const FileSet& words) const;

 private:
  std::string Description(const FileSet& files) const;

  Job job_;
  dataflow::Plan plan_;
};

}  // namespace regraft::backends::rtl

#endif  // REGRAFT_BACKENDS_RTL_BLACK_BOX_H_
