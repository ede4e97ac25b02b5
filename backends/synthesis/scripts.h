// The scripts that take a design through an FPGA's tools. The target's setting `flows` has their
// templates, and all that is known of those tools' families.

#ifndef REGRAFT_BACKENDS_SYNTHESIS_SCRIPTS_H_
#define REGRAFT_BACKENDS_SYNTHESIS_SCRIPTS_H_

#include <string>

#include "backends/backend.h"
#include "engine/rules/setting_value.h"

namespace regraft::backends::synthesis {

// The entry of `flows` for the family of the job's part. Throws if there is none.
rules::SettingValue FlowOf(const Job& job);

// Where a design has the file that is made from a template.
std::string ScriptPath(const rules::SettingValue& script);

// The files of all flows. One for another family than the part's is written for its own `part`.
FileSet PrintScripts(const Job& job, double clock_mhz);

}  // namespace regraft::backends::synthesis

#endif  // REGRAFT_BACKENDS_SYNTHESIS_SCRIPTS_H_
