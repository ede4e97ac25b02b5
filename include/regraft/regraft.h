// regraft's C++ interface, for a program that adds a back end to the command line.
//
// The names and members that this file lists keep working, as source code, in later releases.
// Whatever else its includes declare is there for regraft's own use, and can change in any release.
// docs/internals/backends.md says how to write a back end.

#ifndef REGRAFT_REGRAFT_H_
#define REGRAFT_REGRAFT_H_

#include <map>
#include <string>

#include "backends/backend.h"
#include "engine/base/error.h"
#include "engine/base/files.h"
#include "engine/base/process.h"
#include "engine/base/resources.h"
#include "engine/ir/graph.h"
#include "tools/cli/command_line.h"

namespace regraft {

// The back end, and what it is asked.
using backends::Backend;          // Compile(), Run(), Options(), MissingTool()
using backends::Goal;             // kSpeed, kRam
using backends::Job;              // graph, target, settings
using backends::Option;           // name, value_name, help, choices, is_repeated
using backends::RegisterBackend;  // (name, backend)
using backends::Settings;         // name, goal, ram_limit, Text(), Count(), Number()
using rules::Target;              // name, Setting(), NumberSetting()

// What it answers.
using backends::Compilation;  // files, figures, node_figures, notes
using backends::Outcome;      // outputs, measurements

// The graph, to read.
using ir::Attribute;  // A std::variant. Ask for alternatives by type, since more may come.
using ir::Graph;      // Nodes(), inputs(), outputs(), states()
using ir::Kernel;     // source, includes, defines, function, arguments, scratch_bytes, and of an
                      // Argument: kind (kInput, kOutput, kConstant, kScratch), index, constant
using ir::Node;       // id, name, inputs, outputs, kernel, op_name(), Describe()
using ir::Port;       // name, value
using ir::State;      // initial, current, next
using ir::Value;      // name, type, constant, producer, use_count()

// Types and data.
using ir::DType;         // bits, is_float(), is_int(), is_signed(), bytes(), ToString()
using ir::Quantization;  // scales, zero_points, axis, kPerTensor
using ir::Tensor;        // Tensor(type, bytes), type(), size(), bytes(), NumberAt()
using ir::TensorType;    // dtype, quant, is_fixed(), Sizes(), ByteCount(), ToString()

// From the includes, and already in this namespace:
//   Error(message), what()
//   ReadFile(path), WriteFiles(folder, files)
//   TemporaryFolder(), path(), operator/
//   IsInstalled(program), RunProcess(command, folder), and ProcessResult: status, output

// Every attribute of the node's operator, with defaults filled in.
inline std::map<std::string, Attribute> AttributesOf(const Node& node) {
  std::map<std::string, Attribute> attributes;
  for (size_t k = 0; node.op != nullptr && k < node.attributes.size(); ++k) {
    attributes[node.op->attributes[k].name] = node.attributes[k];
  }
  return attributes;
}

// The whole command line, with every back end that is registered. Returns the exit status.
inline int Main(int argc, const char* const* argv) {
  // The CMake target regraft::library defines it.
#ifdef REGRAFT_RESOURCE_FOLDER
  AddResourceFolder(REGRAFT_RESOURCE_FOLDER);
#endif
  return cli::Main(argc, argv);
}

}  // namespace regraft

#endif  // REGRAFT_REGRAFT_H_
