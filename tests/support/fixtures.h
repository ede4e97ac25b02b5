// What the unit tests share.

#ifndef REGRAFT_TESTS_SUPPORT_FIXTURES_H_
#define REGRAFT_TESTS_SUPPORT_FIXTURES_H_

#include <functional>
#include <string>
#include <vector>

#include "engine/rewrite/session.h"

namespace regraft::fixtures {

// What `action` throws, or "no error".
std::string ErrorOf(const std::function<void()>& action);

// The built-in rules, and the YAML documents of one test as the user's file "test.yaml". Only the
// user's rules fire.
class Workbench {
 public:
  explicit Workbench(const std::string& documents = "");

  const rules::Library& library() const { return library_; }

  // `given` is a YAML mapping and `code` is an expression, both as in a rule's test.
  ir::Graph Build(const std::string& given, const std::string& code) const;
  void Lower(ir::Graph& graph, const std::string& target,
             const rewrite::Listener& listener = nullptr) const;
  // Builds and lowers, and gives the operators that are left, in order, with spaces between them.
  std::string OperatorsAfter(const std::string& given, const std::string& code,
                             const std::string& target = "c") const;

 private:
  rules::Library library_;
};

// Values for a graph's inputs. The same graph gets the same ones.
std::vector<ir::Tensor> SeededInputs(const ir::Graph& graph);

}  // namespace regraft::fixtures

#endif  // REGRAFT_TESTS_SUPPORT_FIXTURES_H_
