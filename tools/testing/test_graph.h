#ifndef REGRAFT_TOOLS_TESTING_TEST_GRAPH_H_
#define REGRAFT_TOOLS_TESTING_TEST_GRAPH_H_

#include <vector>

#include "engine/rules/test_case.h"

namespace regraft::testing {

// The graph that a test describes, and values for its inputs.
struct TestGraph {
  ir::Graph graph;
  std::vector<ir::Tensor> inputs;
  // The given tensors, by name.
  std::vector<ir::Port> given;

  // A copy whose open dimensions have the sizes of `inputs`.
  ir::Graph Closed() const;
};

// The outputs are those that the test expects, or else the operator's first.
TestGraph BuildTestGraph(const rules::Operator& op, const rules::TestCase& test);
// The outputs are the value of the test's `graph`.
TestGraph BuildTestGraph(const rules::TestCase& test);

// Names the nodes n1, n2 and so on, and their results t1, t2.
void NumberNodes(ir::Graph& graph);
// Whether every node of a lowered graph has found a target.
bool IsAllPlaced(const ir::Graph& graph);

}  // namespace regraft::testing

#endif  // REGRAFT_TOOLS_TESTING_TEST_GRAPH_H_
