// Integer expressions of the loop form as wires and registers. Each net is a signed number, just
// wide enough for its range. Registers are put in wherever a path would get too long for one cycle.

#ifndef REGRAFT_BACKENDS_RTL_NETLIST_H_
#define REGRAFT_BACKENDS_RTL_NETLIST_H_

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "backends/printing/spelling.h"
#include "engine/loops/expr.h"

namespace regraft::backends::rtl {

// Of a signed number that holds the range.
int BitsFor(loops::Range range);
// The same for any integer, which may be a uint64.
int BitsFor(loops::Kind kind, loops::Range range);

// A piece of hardware that has a price. rules/targets/rtl/prices.yaml lists the operations. A
// memory has lines, and is "constant" or "variable".
struct Piece {
  std::string operation;
  int bits = 0;
  int64_t lines = 0;
  bool by_constant = false;
};

class Netlist {
 public:
  using Id = size_t;

  struct Leaves {
    std::function<Id(const loops::Variable&)> variable;
    // For a load from a buffer that is not a constant.
    std::function<Id(const loops::Expr&)> load;
  };

  // In a pipeline, registers load on `advance`, and operands are delayed until they meet. Otherwise
  // they load in every cycle, and the leaves must keep their values until a result has settled.
  // The caller's register `waited` must then count the cycles since they changed.
  // The files of constant memories have names that start with `prefix`.
  Netlist(bool is_pipeline, Leaves leaves, std::string prefix);

  Identifiers& names() { return names_; }

  Id Constant(int64_t value);
  // A net that the caller declares. One that is fixed needs no delay in a pipeline.
  Id External(const std::string& name, int bits, bool is_fixed);
  // The number that some bits stand for, as an element of a stream.
  Id Element(const std::string& hint, const std::string& bits, ir::DType dtype);
  // Counts the cycles with `takes`: it goes up after every `period` of them, modulo `count`.
  Id Counter(int64_t period, int64_t count);
  // An element of an array that the caller declares.
  Id Fetch(const std::string& array, const loops::Buffer& buffer, Id index);
  Id Select(Id condition, Id if_true, Id if_false);
  // Throws a Refusal for floats.
  Id Evaluate(const loops::Expr& expr, const std::string& hint = "");

  // The cycles after which a net can be used.
  int SettlingTime(Id net) const;
  // The net as it is that many cycles after the leaves.
  Id At(Id net, int level);

  // These give text for the caller to use, and so make the net a part of Text().
  std::string UseBits(Id net, int bits);
  std::string UseElement(Id net, ir::DType dtype);
  std::string UseTruth(Id net);

  std::string Text(const std::string& indent) const;
  // The constant memories in Text(), by the names of their files.
  std::map<std::string, ir::Tensor> Memories() const;
  // What Text() is made of.
  std::vector<Piece> Pieces() const;

 private:
  // Delays are counted in additions of 32 bits.
  static constexpr int kCycleDelay = 2;
  static int CarryDelay(int bits) { return bits > 40 ? kCycleDelay : 1; }

  struct Net {
    std::string name;
    int bits = 1;
    // The registers between it and the leaves, and the logic since the last of them.
    int level = 0;
    int delay = 0;
    // How many of its lowest bits are always 0.
    int zeros = 0;
    bool is_fixed = false;
    std::optional<int64_t> constant;
    // For a counter.
    int64_t period = 0;
    int64_t count = 0;
    std::string declaration;
    std::vector<Id> operands;
    // For a line of a constant memory.
    loops::BufferPtr memory;
    // As in Piece, or empty if it is only wiring.
    std::string_view operation;
    int operation_bits = 0;
    bool is_used = false;
    bool is_cut = false;
  };

  Id Add(Net net);
  // Notes the operation that makes a net, and returns the net.
  Id Doing(const char* operation, int bits, Id net);
  // A wire of logic that takes `delay`. `spell` gets the operands once they are in step.
  Id Wire(const std::string& hint, int bits, int delay, std::vector<Id> operands,
          const std::function<std::string(const std::vector<Id>&)>& spell);
  Id Infix(const std::string& hint, int bits, int delay, Id a, const char* symbol, Id b);
  Id Compare(const std::string& hint, Id a, const char* symbol, Id b);
  Id Slice(const std::string& hint, Id net, int from, int bits);
  Id Apply(const loops::Expr& expr, const std::vector<Id>& operands, const std::string& hint);
  Id Lookup(const loops::BufferPtr& buffer, Id index);
  Id Decode(const std::string& hint, Id code, ir::DType dtype);
  Id Compute(const loops::Expr& expr, const std::string& hint);

  // These are in arithmetic.cc. A result wraps at `bits`.
  Id Raise(const std::string& hint, Id net, int places, int bits);
  Id Combine(const std::string& hint, Id a, const char* sign, Id b, int bits);
  Id Multiply(const std::string& hint, Id a, Id b, int bits);
  Id MultiplyByRows(const std::string& hint, Id a, Id b, int bits);
  std::optional<Id> MultiplyByShifts(const std::string& hint, Id a, int64_t factor, int bits);
  Id SignOf(Id net);
  Id NegateIf(const std::string& hint, Id condition, Id net);
  // These two give a quotient or a remainder, as `expr` asks.
  Id Divide(const loops::Expr& expr, Id a, Id b, const std::string& hint);
  Id DivideBitByBit(const loops::Expr& expr, Id a, Id b, const std::string& hint);

  // Some bits of a net, which goes on with copies of its sign.
  std::string Bits(Id net, int from, int bits);
  std::string Signed(Id net, int bits);
  std::string Truth(Id net);
  std::string OnClock(const std::string& name, int bits, const std::string& value) const;
  void Use(Id net);

  bool is_pipeline_;
  Leaves leaves_;
  std::string prefix_;
  Identifiers names_;
  std::vector<Net> nets_;
  // By how they are spelt, so that none is built twice.
  std::map<std::string, Id> known_;
  std::map<loops::BufferPtr, std::string> files_;
};

}  // namespace regraft::backends::rtl

#endif  // REGRAFT_BACKENDS_RTL_NETLIST_H_
