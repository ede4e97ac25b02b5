// The interpreter's internal form of a block: instructions on numbered registers.

#ifndef REGRAFT_ENGINE_LOOPS_BYTECODE_H_
#define REGRAFT_ENGINE_LOOPS_BYTECODE_H_

#include <cstdint>
#include <string>
#include <vector>

#include "engine/loops/program.h"

namespace regraft::loops {

struct Instruction {
  enum class Code : uint8_t {
    kApply,  // out = operations[extra](a, b)
    // The commonest operations have codes of their own, for speed.
    kAddInt,
    kMultiplyInt,
    kLessInt,
    kLessOrEqualInt,
    kBitAnd,
    kAddFloat32,
    kMultiplyFloat32,
    kMove,  // out = a
    kLoad,  // out = buffers[extra][a]
    kLoadInt8,
    kLoadFloat32,
    kStore,       // buffers[extra][a] = b
    kJump,        // by extra
    kJumpUnless,  // by extra, if a is zero
    kRepeat,      // if (++a < b) jump by extra
    kRequire,     // fail with messages[extra], if a is zero
    kStop,
  };

  Code code = Code::kStop;
  int32_t out = 0;
  int32_t a = 0;
  int32_t b = 0;
  int32_t extra = 0;
};

struct Bytecode {
  std::vector<Instruction> instructions;
  // At the start, with the constants in place.
  std::vector<Scalar> registers;
  std::vector<Operation> operations;
  std::vector<BufferPtr> buffers;
  std::vector<std::string> messages;
  // The registers that hold the results at the end.
  std::vector<int32_t> results;
  // What its loops are sure to take, unless a requirement fails. A turn of a loop takes a step for
  // each instruction in its body.
  double least_iterations = 0;
  double least_steps = 0;
};

// Arithmetic is moved out of the loops that it does not depend on.
Bytecode Assemble(const Block& block, const std::vector<ExprPtr>& results);

}  // namespace regraft::loops

#endif  // REGRAFT_ENGINE_LOOPS_BYTECODE_H_
