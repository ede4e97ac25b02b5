// What the rule files say that a target supports, in words.

#ifndef REGRAFT_TOOLS_CATALOG_CATALOG_H_
#define REGRAFT_TOOLS_CATALOG_CATALOG_H_

#include <string>
#include <vector>

#include "engine/rules/library.h"
#include "tools/catalog/words.h"

namespace regraft::catalog {

// What holds of an operator on every target.
struct OperatorFacts {
  std::string name;
  std::string doc;
  // As in "Relu 6+" and "CONV_2D".
  Texts onnx;
  Texts tflite;
  // As in "x: float".
  Texts inputs;
  Texts attributes;
  Texts outputs;
  Texts limits;
};

struct Support {
  OperatorFacts op;
  // Whether the target takes it as it is. If not, it has `rewrites`.
  bool is_accepted = false;
  // The rules that turn it into operators which the target has.
  Texts rewrites;
  Texts kernels;
  // Of the target, for this operator but not for all.
  Texts constraints;
};

struct Catalog {
  std::string target;
  std::string doc;
  // Empty if there is none.
  std::string fallback;
  // For all operators.
  Texts constraints;
  // By name.
  std::vector<Support> operators;
};

Catalog CatalogOf(const rules::Library& library, const rules::Target& target);

std::string CatalogText(const Catalog& catalog);
// One table of all their operators, and a section on each target.
std::string CatalogMarkdown(const std::vector<Catalog>& catalogs);

}  // namespace regraft::catalog

#endif  // REGRAFT_TOOLS_CATALOG_CATALOG_H_
