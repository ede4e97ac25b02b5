// The size of a model with its functions and shared data written out wherever they are used. It is
// counted before anything is copied, so that a small file which asks for much is refused at once.

#ifndef REGRAFT_ENGINE_FORMATS_MODEL_SIZE_H_
#define REGRAFT_ENGINE_FORMATS_MODEL_SIZE_H_

namespace regraft::formats {

// In floating point, which cannot wrap.
struct ModelSize {
  double nodes = 0;
  double bytes = 0;

  // Throws an Error if either is past its limit.
  void Check() const;
};

}  // namespace regraft::formats

#endif  // REGRAFT_ENGINE_FORMATS_MODEL_SIZE_H_
