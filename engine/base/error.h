// How regraft fails: it throws an Error whose text names the place, the cause and the way out.

#ifndef REGRAFT_ENGINE_BASE_ERROR_H_
#define REGRAFT_ENGINE_BASE_ERROR_H_

#include <cstddef>
#include <exception>
#include <memory>
#include <string>

namespace regraft {

struct SourceFile {
  std::string path;
  std::string text;
};

// A place in a rule file. It is empty when `file` is null.
struct Location {
  std::shared_ptr<const SourceFile> file;
  size_t offset = 0;

  int Line() const;
  int Column() const;
  // "FILE:LINE:COLUMN".
  std::string ToString() const;
  // The source line, and under it a caret.
  std::string Excerpt() const;
};

struct Diagnostic {
  Location where;
  // A stable name for the kind of mistake in a rule file, such as "unknown-key".
  std::string code;
  std::string message;
  std::string fix;

  std::string ToString() const;
};

class Error : public std::exception {
 public:
  explicit Error(std::string message);
  Error(Location where, std::string code, std::string message, std::string fix = "");

  const char* what() const noexcept override { return text_.c_str(); }
  const Diagnostic& diagnostic() const { return diagnostic_; }

  // Puts "context: " before the message.
  void AddContext(const std::string& context);
  // Sets the location and code, unless it has a location.
  void Locate(const Location& where, const std::string& code);

 private:
  Diagnostic diagnostic_;
  std::string text_;
};

// A `require` in a rule file does not hold. The fault is in the model, not in the rule.
class Refusal : public Error {
 public:
  using Error::Error;
};

// A value was needed at compile time, but depends on an open dimension or on data.
class Undecided : public Refusal {
 public:
  using Refusal::Refusal;
};

// Runs `action`, and puts what `describe` returns before the message of any Error.
template <typename Describe, typename Action>
decltype(auto) WithContext(const Describe& describe, const Action& action) {
  try {
    return action();
  } catch (Error& error) {
    error.AddContext(describe());
    throw;
  }
}

}  // namespace regraft

#endif  // REGRAFT_ENGINE_BASE_ERROR_H_
