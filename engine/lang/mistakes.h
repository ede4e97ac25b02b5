#ifndef REGRAFT_ENGINE_LANG_MISTAKES_H_
#define REGRAFT_ENGINE_LANG_MISTAKES_H_

#include <utility>
#include <vector>

#include "engine/base/error.h"

namespace regraft::lang {

// One or more mistakes in one piece of code. As an Error, it is the first.
class Mistakes : public Error {
 public:
  explicit Mistakes(std::vector<Diagnostic> all)
      : Error(all[0].where, all[0].code, all[0].message, all[0].fix), all_(std::move(all)) {}

  // Runs `step`, adds what it throws to `found`, and returns whether that was nothing.
  template <typename Step>
  static bool Collect(std::vector<Diagnostic>& found, const Step& step) {
    try {
      step();
      return true;
    } catch (const Mistakes& mistakes) {
      found.insert(found.end(), mistakes.all_.begin(), mistakes.all_.end());
    } catch (const Error& error) {
      found.push_back(error.diagnostic());
    }
    return false;
  }

 private:
  std::vector<Diagnostic> all_;
};

}  // namespace regraft::lang

#endif  // REGRAFT_ENGINE_LANG_MISTAKES_H_
