// The functions that the language has without a rule file. None of them knows an operator.

#ifndef REGRAFT_ENGINE_LANG_BUILTINS_H_
#define REGRAFT_ENGINE_LANG_BUILTINS_H_

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "engine/lang/stage.h"
#include "engine/lang/type.h"

namespace regraft::lang {

struct Builtin {
  struct Call {
    Stage& stage;
    const List& arguments;
    // What stands between `<` and `>`.
    ir::DType dtype;

    const Value& operator[](size_t k) const { return arguments[k]; }
  };

  std::string name;
  std::vector<Type> parameters;
  std::function<Type(const std::vector<Type>& arguments)> result;
  std::function<Value(const Call& call)> evaluate;
  size_t least_arguments = parameters.size();
  // The last parameter may be repeated.
  bool is_variadic = false;
  // Each parameter may be a list of what it says.
  bool maps_lists = false;
  bool takes_dtype = false;

  size_t MostArguments() const { return is_variadic ? SIZE_MAX : parameters.size(); }
};

// Null if there is none.
const Builtin* FindBuiltin(const std::string& name);
std::vector<std::string> BuiltinNames();

}  // namespace regraft::lang

#endif  // REGRAFT_ENGINE_LANG_BUILTINS_H_
