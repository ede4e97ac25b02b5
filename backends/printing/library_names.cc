#include "backends/printing/library_names.h"

#include "re2/re2.h"

namespace regraft::backends {

bool IsLibraryPrefix(const std::string& name) {
  // Some file systems ignore case.
  static const RE2 kPrefixes(
      "(?i)"
      // The C standard's headers.
      "assert|complex|ctype|errno|fenv|float|inttypes|iso646|limits|locale|math|setjmp|signal|"
      "std(align|arg|atomic|bit|bool|ckdint|def|int|io|lib|noreturn)|string|tgmath|threads|time|"
      "uchar|wchar|wctype|"
      // What those include in glibc, newlib and picolibc, and what C++'s include.
      "alloca|endian|features|ieeefp|libintl|newlib|picolibc|pthread|reent|sched|semaphore|"
      "strings|syscall|unistd|"
      // Those of processors, drivers and HLS.
      R"(\w*intrin|mm_malloc|arm_(acle|mve|neon)|ethosu_\w+|ap_\w+|hls_(half|math|stream)|)"
      R"(rg(_\w*)?)");
  return RE2::FullMatch(name, kPrefixes);
}

bool IsLibraryObject(const std::string& name) {
  static const RE2 kObjects(
      R"(alloca|daylight|environ|fd_mask|fd_set|math_errhandling|offsetof|opt(arg|err|ind|opt)|)"
      R"(signgam|timezone|tzname|u_?(char|int|long|short)|va_[a-z]+|[bl]e\d+toh|hto[bl]e\d+|)"
      R"(BUFSIZ|EOF|FILE|INFINITY|NAN|NULL|(EXIT|FP|HUGE|M|SEEK)_[A-Z0-9_]+|[A-Z0-9]+_(MAX|MIN))");
  return RE2::FullMatch(name, kObjects);
}

}  // namespace regraft::backends
