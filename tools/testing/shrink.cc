#include "tools/testing/shrink.h"

#include <algorithm>
#include <cmath>
#include <set>

namespace regraft::testing {
namespace {

class Shrinker {
 public:
  Shrinker(Example example, const std::function<bool(const Example&)>& fails, int budget)
      : best_(std::move(example)), fails_(fails), budget_(budget) {}

  Example Run() && {
    Try([](Example& example) { example.Close(); });
    do {
      has_shrunk_ = false;
      DropParts();
      ReduceSizes();
    } while (has_shrunk_);
    for (size_t k = 0; k < best_.leaves.size(); ++k) SimplifyValues(k);
    return std::move(best_);
  }

 private:
  // Keeps the edit if the example still fails.
  bool Try(const std::function<void(Example&)>& edit) {
    if (budget_ <= 0) return false;
    Example candidate = best_;
    try {
      edit(candidate);
      candidate.Build();
    } catch (const Error&) {
      return false;
    }
    if (candidate == best_) return false;
    --budget_;
    if (!fails_(candidate)) return false;
    best_ = std::move(candidate);
    has_shrunk_ = true;
    return true;
  }

  void DropParts() {
    for (size_t k = best_.outputs.size(); k > 0 && best_.outputs.size() > 1; --k)
      Try([&](Example& example) { example.outputs.erase(example.outputs.begin() + k - 1); });
    for (size_t call = 0; call < best_.calls.size(); ++call) {
      for (size_t k = 0; k < best_.calls[call].attributes.size(); ++k)
        Try([&](Example& example) { example.calls[call].attributes[k] = {}; });
      for (size_t k = 0; k < best_.calls[call].operands.size(); ++k)
        Try([&](Example& example) { example.calls[call].operands[k].reset(); });
    }
  }

  // Tries the smallest first. What fails may be in the second half.
  void ReduceSize(int64_t size, const std::function<void(Example&, int64_t, bool)>& resize) {
    const int64_t half = (size + 1) / 2;
    for (const int64_t smaller : std::set<int64_t>{1, 2, half, size - size / 8, size - 1}) {
      if (smaller < 1 || smaller >= size) continue;
      if (Try([&](Example& example) { resize(example, smaller, false); })) return;
      if (smaller == half && Try([&](Example& example) { resize(example, half, true); })) return;
    }
  }

  void ReduceSizes() {
    for (const int64_t size : best_.Sizes())
      ReduceSize(size, [&](Example& example, int64_t to, bool keeps_last) {
        example.ReplaceSize(size, to, keeps_last);
      });
    for (size_t k = 0; k < best_.leaves.size(); ++k) {
      for (size_t axis = 0; axis < best_.leaves[k].shape.size(); ++axis) {
        ReduceSize(best_.leaves[k].shape[axis].size,
                   [&](Example& example, int64_t to, bool keeps_last) {
                     std::vector<int64_t> sizes = example.leaves[k].data.type().Sizes();
                     sizes[axis] = to;
                     example.leaves[k].Resize(sizes, keeps_last);
                   });
      }
    }
  }

  void SimplifyValues(size_t leaf) {
    const auto try_each = [&](const std::function<double(double)>& simplify) {
      return Try([&](Example& example) {
        std::vector<double> elements = example.leaves[leaf].Elements();
        std::ranges::transform(elements, elements.begin(), simplify);
        example.leaves[leaf].Fill(elements);
      });
    };
    const ir::DType dtype = best_.leaves[leaf].data.dtype();
    if (dtype == ir::kBipolar || try_each([](double) { return 0.0; })) return;
    if (dtype.bits > 1 && try_each([](double) { return 1.0; })) return;
    if (const ir::Tensor data = best_.leaves[leaf].data;
        data.size() > 1 && try_each([&](double) { return data.NumberAt(0); }))
      return;
    if (!dtype.is_float() || try_each([](double x) { return std::round(x) + 0.0; })) return;
    try_each([](double x) { return std::round(x * 8) / 8 + 0.0; });
  }

  Example best_;
  const std::function<bool(const Example&)>& fails_;
  int budget_;
  bool has_shrunk_ = false;
};

}  // namespace

Example Shrink(Example example, const std::function<bool(const Example&)>& fails, int budget) {
  return Shrinker(std::move(example), fails, budget).Run();
}

}  // namespace regraft::testing
