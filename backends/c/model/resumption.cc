#include "backends/c/model/resumption.h"

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/substitute.h"
#include "backends/c/model/layer_reports.h"

namespace regraft::backends::c {
namespace {

constexpr const char* kJobDeclarations = R"(
// A run that goes on while you do other work. Its fields are private.
typedef struct {
  void *arena, *driver;
  uint64_t regions[3];
  uint32_t turns;
  int place, status;
} $name_job;

#define $NAME_RUNNING 3

// Begins a run, and returns once the NPU is at work. Until the run has ended, the job must stay
// where it is, and you must neither read nor write the arena.
void $name_start($name_job *job, void *arena);

// Returns $NAME_RUNNING, or once the run has ended what $name_run() would. If the NPU is done, it
// first computes the processor's next nodes, and starts the NPU on those after them.
int $name_poll($name_job *job);

// Does the rest of the run, and returns what $name_run() would.
int $name_wait($name_job *job);
)";

constexpr const char* kResume = R"(
// Goes on from where the job is. Unless it `waits`, it stops again where the NPU is busy.
static REGRAFT_CODE int rg_resume($name_job *job, int waits$AND_PARAMETER) {
  void *const arena = job->arena;
$ENTRY$BODY  return 0;
}

REGRAFT_CODE int $name_poll($name_job *job) {
  if (job->status == $NAME_RUNNING) job->status = rg_resume(job, 0$AND_NULL);
  return job->status;
}

REGRAFT_CODE int $name_wait($name_job *job) {
  if (job->status == $NAME_RUNNING) job->status = rg_resume(job, 1$AND_NULL);
  return job->status;
}

REGRAFT_CODE void $name_start($name_job *job, void *arena) {
  *job = ($name_job){.arena = arena, .status = $NAME_RUNNING};
  $name_poll(job);
}

REGRAFT_CODE int $name_run(void *arena) {
  $name_job job;
  $name_start(&job, arena);
  return $name_wait(&job);
}
)";

constexpr const char* kReportingJob = R"(
int $0$1(void *arena, $2);
REGRAFT_CODE int $0$1(void *arena, $2) {
  $0_job job = {.arena = arena};
  return rg_resume(&job, 1, $3);
}
)";

constexpr const char* kResumableCall = R"(  job->place = $0;
place_$0:
  if ((status = $1(job, waits)) != 0) return status;
)";

}  // namespace

std::string Resumption::Call(const std::string& function, SourceFile& file) {
  file.Append(absl::StrCat("\nint ", function, "(", name_, "_job *job, int waits);\n"));
  return absl::Substitute(kResumableCall, ++calls_, function);
}

std::string Resumption::Definitions(const std::string& body, bool reports_layers) const {
  std::string entry = calls_ == 0 ? "  (void)waits;\n" : "  int status;\n";
  if (reports_layers) absl::StrAppend(&entry, "  (void)", kReportArgument, ";\n");
  for (int k = 1; k <= calls_; ++k)
    absl::StrAppend(&entry, "  if (job->place == ", k, ") goto place_", k, ";\n");
  std::string text = absl::StrReplaceAll(
      Fill(kResume),
      {{"$AND_PARAMETER", reports_layers ? absl::StrCat(", ", kReportParameter) : ""},
       {"$AND_NULL", reports_layers ? ", NULL" : ""},
       {"$ENTRY", entry},
       {"$BODY", body}});
  if (reports_layers)
    text +=
        absl::Substitute(kReportingJob, name_, kReportingSuffix, kReportParameter, kReportArgument);
  return text;
}

std::string Resumption::Declarations() const { return Fill(kJobDeclarations); }

std::string Resumption::Fill(const char* form) const {
  return absl::StrReplaceAll(form, {{"$name", name_}, {"$NAME", absl::AsciiStrToUpper(name_)}});
}

}  // namespace regraft::backends::c
