// The names that a model must not take, since the libraries around generated code have them.

#ifndef REGRAFT_BACKENDS_PRINTING_LIBRARY_NAMES_H_
#define REGRAFT_BACKENDS_PRINTING_LIBRARY_NAMES_H_

#include <string>

namespace regraft::backends {

// Whether NAME.h would hide a library's header, or NAME_run could be a name of regraft's own.
bool IsLibraryPrefix(const std::string& name);

// Whether the C library has it for a type, a variable or a macro, so that no function can have it.
bool IsLibraryObject(const std::string& name);

}  // namespace regraft::backends

#endif  // REGRAFT_BACKENDS_PRINTING_LIBRARY_NAMES_H_
