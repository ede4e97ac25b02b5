#include "backends/ethos_u/disassembly/offsets.h"

#include <algorithm>
#include <deque>
#include <nlohmann/json.hpp>

#include "absl/strings/str_cat.h"
#include "backends/ethos_u/stream/decoder.h"
#include "backends/ethos_u/stream/geometry.h"
#include "backends/ethos_u/stream/operation_text.h"
#include "engine/base/error.h"
#include "engine/base/text.h"
#include "engine/base/text_layout.h"

namespace regraft::backends::ethos_u {
namespace {

std::vector<size_t> UnfinishedBefore(size_t end, const CommandStream& stream) {
  // Each entry is a DMA, a kernel operation or a whole chain.
  std::deque<std::vector<size_t>> kernels;
  std::deque<std::vector<size_t>> dmas;
  const auto keep = [](std::deque<std::vector<size_t>>& queue, int most) {
    while (std::ssize(queue) > most) queue.pop_front();
  };
  for (size_t k = 0; k < end; ++k) {
    const Operation& operation = stream.operations[k];
    if (const auto* wait = std::get_if<Wait>(&operation)) {
      keep(wait->queue == Wait::Queue::kDma ? dmas : kernels, wait->in_flight);
    } else if (const auto* kernel = std::get_if<KernelOperation>(&operation)) {
      if (kernels.empty() || !geometry::ContinuesChain(*kernel)) kernels.emplace_back();
      kernels.back().push_back(k);
      keep(kernels, kKernelsInFlight);
    } else {
      dmas.push_back({k});
      keep(dmas, stream.payload.chip.dmas_in_flight);
    }
  }
  std::vector<size_t> all;
  for (const auto* queue : {&kernels, &dmas}) {
    for (const std::vector<size_t>& entry : *queue)
      all.insert(all.end(), entry.begin(), entry.end());
  }
  std::ranges::sort(all);
  return all;
}

Whereabouts WhereaboutsIn(const CommandStream& stream, int64_t offset) {
  const Chip& chip = stream.payload.chip;
  const std::vector<uint32_t>& words = stream.payload.words;
  Whereabouts place{&stream};
  for (const Instruction& instruction : SplitInstructions(words, chip)) {
    if (instruction.offset <= offset && offset < 4 * std::ssize(words))
      place.command = CommandSet::Of(chip.product()).NameOf(instruction.code);
  }
  const size_t next = std::ranges::lower_bound(stream.offsets, offset) - stream.offsets.begin();
  if (next < stream.offsets.size()) place.operation = next;
  place.in_flight = UnfinishedBefore(next, stream);
  return place;
}

std::string OperationTitle(const CommandStream& stream, size_t k) {
  return absl::StrCat("operation ", k, ", ", NameOf(stream.operations[k]),
                      stream.nodes[k].empty() ? "" : ", of the node " + Quoted(stream.nodes[k]));
}

}  // namespace

std::vector<Whereabouts> WhereaboutsAt(int64_t offset, const Disassembly& disassembly) {
  std::vector<Whereabouts> places;
  int64_t longest = 0;
  for (const CommandStream& stream : disassembly.streams) {
    const int64_t bytes = 4 * std::ssize(stream.payload.words);
    longest = std::max(longest, bytes);
    if (offset <= bytes) places.push_back(WhereaboutsIn(stream, offset));
  }
  if (!places.empty()) return places;
  throw Error(absl::StrCat("the offset ", offset, " is past the end of the commands, at ", longest,
                           ". Give the file that the firmware was built from."));
}

std::string WhereaboutsText(int64_t offset, const std::vector<Whereabouts>& places) {
  std::string text = places.size() == 1 ? ""
                                        : absl::StrCat("The offset is in ", places.size(),
                                                       " streams, and may be of any of them.\n");
  for (const auto& [stream, command, operation, in_flight] : places) {
    std::vector<std::vector<std::string>> rows = {
        {"command", command.empty() ? "none, as all have been read" : command}};
    if (operation) rows.push_back({"part of", OperationTitle(*stream, *operation)});
    for (const size_t k : in_flight)
      rows.push_back({"may be unfinished", OperationTitle(*stream, k)});
    text += Section(absl::StrCat(stream->title, ", at offset ", offset), Table(rows));
  }
  return text.substr(text.starts_with('\n') ? 1 : 0);
}

std::string WhereaboutsJson(int64_t offset, const std::vector<Whereabouts>& places) {
  using nlohmann::ordered_json;
  ordered_json streams = ordered_json::array();
  for (const Whereabouts& place : places) {
    const CommandStream& stream = *place.stream;
    const auto describe = [&](size_t k) {
      ordered_json json = {{"number", k}, {"op", NameOf(stream.operations[k])}};
      if (!stream.nodes[k].empty()) json["node"] = stream.nodes[k];
      return json;
    };
    ordered_json in_flight = ordered_json::array();
    for (const size_t k : place.in_flight) in_flight.push_back(describe(k));
    streams.push_back(
        {{"operator", stream.position},
         {"command", place.command.empty() ? ordered_json() : ordered_json(place.command)},
         {"operation", place.operation ? describe(*place.operation) : ordered_json()},
         {"in_flight", std::move(in_flight)}});
  }
  const ordered_json json = {{"offset", offset}, {"streams", std::move(streams)}};
  return json.dump(2, ' ', false, ordered_json::error_handler_t::replace) + "\n";
}

}  // namespace regraft::backends::ethos_u
