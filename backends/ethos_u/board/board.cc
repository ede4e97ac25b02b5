#include "backends/ethos_u/board/board.h"

#include <algorithm>
#include <array>
#include <filesystem>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "backends/backend.h"
#include "backends/ethos_u/board/config_files.h"
#include "engine/base/text.h"
#include "engine/base/usage_error.h"
#include "re2/re2.h"

namespace regraft::backends::ethos_u {
namespace {

using Kind = Board::Kind;
// What is behind Axi0 and Axi1.
using PortKinds = std::array<Kind, 2>;

constexpr const char* kSystemPrefix = "System_Config.";
constexpr const char* kModePrefix = "Memory_Mode.";
constexpr int64_t kMostInConfig = 100'000;

const std::vector<std::string>& KindNames() {
  static const std::vector<std::string> kNames = {"Sram", "Dram", "OnChipFlash", "OffChipFlash"};
  return kNames;
}

const std::string& NameOf(Kind kind) { return KindNames()[static_cast<size_t>(kind)]; }

ConfigFiles FilesOf(const Settings& settings) {
  const std::vector<std::string> paths = settings.Texts(kConfigOption);
  if (paths.empty() && settings.Has(kSystemOption))
    throw UsageError("--system-config needs --config, with the .ini file that has that system.");
  for (const std::string& path : paths) {
    std::error_code ignored;
    if (!path.starts_with("Arm/") || std::filesystem::exists(path, ignored)) continue;
    throw Error(absl::StrCat(path, ": there is no such file. Vela looks for it in the folder ",
                             "ethosu/config_files of its Python package. Give the whole path."));
  }
  return ConfigFiles(paths);
}

ConfigSection SystemSection(const ConfigFiles& files, const Settings& settings) {
  const std::string paths = absl::StrJoin(settings.Texts(kConfigOption), " or ");
  const std::vector<std::string> names = files.NamesAfter(kSystemPrefix);
  if (names.empty()) throw Error(absl::StrCat(paths, " has no section [", kSystemPrefix, "NAME]."));
  const std::optional<std::string> name = settings.Text(kSystemOption);
  if (!name) {
    throw UsageError(absl::StrCat(
        "--config needs --system-config, with one of: ", absl::StrJoin(names, ", "), "."));
  }
  if (std::optional<ConfigSection> section = files.Find(kSystemPrefix + *name)) return *section;
  throw UsageError(absl::StrCat("--system-config cannot be ", Quoted(*name), ", since ", paths,
                                " has no such section. ", SuggestOneOf(*name, names)));
}

std::vector<std::string> SystemKeys() {
  std::vector<std::string> keys = {"inherit", "core_clock", "axi0_port", "axi1_port"};
  for (const std::string& kind : KindNames()) {
    for (const char* property : {"clock_scale", "ports_used", "burst_length", "read_latency",
                                 "write_latency", "max_reads", "max_writes"})
      keys.push_back(absl::StrCat(kind, "_", property));
  }
  return keys;
}

// The estimate lets writes wait for nothing but their port, so it has no use for their keys.
Board::Memory MemoryIn(const ConfigSection& system, Kind kind) {
  const auto count = [&](const char* property) {
    return system.Count(absl::StrCat(NameOf(kind), "_", property), 0, kMostInConfig);
  };
  Board::Memory memory{kind};
  memory.clock_scale = system.Number(NameOf(kind) + "_clock_scale", 1e-4, 100).value_or(1);
  memory.ports = std::max<int64_t>(count("ports_used").value_or(memory.ports), 1);
  memory.burst_bytes = std::max<int64_t>(count("burst_length").value_or(memory.burst_bytes), 1);
  memory.read_latency = count("read_latency").value_or(memory.read_latency);
  if (const auto reads = count("max_reads")) memory.most_reads = std::max<int64_t>(*reads, 1);
  count("write_latency");
  count("max_writes");
  return memory;
}

PortKinds PortsIn(const ConfigSection& system) {
  const auto kind = [&](const char* key) {
    return static_cast<Kind>(system.Choice(key, KindNames()).value_or(0));
  };
  const PortKinds ports = {kind("axi0_port"), kind("axi1_port")};
  if (ports[0] != Kind::kSram && ports[1] != Kind::kSram)
    throw system.Find("axi0_port")->Wrong("One of the two ports must be Sram.");
  return ports;
}

void ReadMode(const ConfigSection& mode, const ConfigSection& system, Board& board) {
  mode.RequireKeysAmong(
      {"inherit", "const_mem_area", "arena_mem_area", "cache_mem_area", "arena_cache_size"});
  const PortKinds ports = PortsIn(system);
  const auto area = [&](const char* key, const std::vector<Kind>& allowed) {
    const size_t port = mode.Choice(key, {"Axi0", "Axi1"}).value_or(0);
    if (std::ranges::count(allowed, ports[port]) > 0) return ports[port];
    const ConfigEntry absent{mode.path, mode.name, key, "Axi0"};
    throw(mode.Find(key) != nullptr ? *mode.Find(key) : absent)
        .Wrong(absl::StrCat("That port of [", Printable(system.name), "] is ", NameOf(ports[port]),
                            ", and this area needs ", Join(allowed, " or ", NameOf), "."));
  };
  area("cache_mem_area", {Kind::kSram});
  if (area("arena_mem_area", {Kind::kSram, Kind::kDram}) == Kind::kDram) {
    area("const_mem_area", {Kind::kDram});
    board.mode = MemoryMode::kDedicatedSram;
  } else {
    const bool is_in_sram = area("const_mem_area", {ports[0], ports[1]}) == Kind::kSram;
    board.mode = is_in_sram ? MemoryMode::kSramOnly : MemoryMode::kSharedSram;
  }
  board.sram_bytes = mode.Count("arena_cache_size", 0, int64_t{1} << 40);
}

// One that needs no file. Arm's own file gives sizes to the dedicated mode in this way.
void TakeBuiltInMode(const std::string& name, const ConfigFiles& files, Board& board) {
  std::vector<std::string> names = MemoryModeNames();
  if (int kibibytes = 0; RE2::FullMatch(name, R"(Dedicated_Sram_(\d{1,7})KB)", &kibibytes)) {
    board.mode = MemoryMode::kDedicatedSram;
    board.sram_bytes = int64_t{1024} * kibibytes;
  } else if (const auto found = std::ranges::find(names, name); found != names.end()) {
    board.mode = static_cast<MemoryMode>(found - names.begin());
  } else {
    names.emplace_back("Dedicated_Sram_384KB");
    for (const std::string& own : files.NamesAfter(kModePrefix)) {
      if (std::ranges::count(names, own) == 0) names.push_back(own);
    }
    throw UsageError(
        absl::StrCat("--memory-mode cannot be ", Quoted(name), ". ", SuggestOneOf(name, names)));
  }
  if (board.mode != MemoryMode::kDedicatedSram || !board.system) return;
  if (const Kind kind = board.system->external.kind; kind != Kind::kDram) {
    throw UsageError(absl::StrCat("--memory-mode ", name, " keeps the arena in Dram, but the ",
                                  "system has ", NameOf(kind), " in its place. Give Shared_Sram."));
  }
}

MemoryTiming TimingOf(const Board::Memory& memory, Product product) {
  // By Kind. A transfer takes at least this part of a burst, as in the built-in memories.
  constexpr std::array<int64_t, 4> kPartsOfBurst = {4, 2, 8, 8};
  const int64_t port_bytes = product == Product::kU55 ? 8 : 16;
  MemoryTiming timing{
      memory.clock_scale * static_cast<double>(port_bytes * memory.ports),
      std::max(memory.burst_bytes / kPartsOfBurst[static_cast<size_t>(memory.kind)], port_bytes),
      static_cast<double>(memory.read_latency)};
  // As in Vela, a fifth of the reads that a memory allows are not under way.
  if (memory.most_reads)
    timing.bytes_in_flight = 0.8 * *memory.most_reads * memory.ports * memory.burst_bytes;
  return timing;
}

}  // namespace

Chip Board::Around(Chip chip) const {
  if (!system) return chip;
  chip.sram = TimingOf(system->sram, chip.product());
  chip.external = TimingOf(system->external, chip.product());
  chip.clock_hertz = system->clock_hertz;
  return chip;
}

Board BoardOf(const Settings& settings) {
  const ConfigFiles files = FilesOf(settings);
  Board board;
  ConfigSection system;
  if (settings.Has(kConfigOption)) {
    system = SystemSection(files, settings);
    system.RequireKeysAmong(SystemKeys());
    const PortKinds ports = PortsIn(system);
    board.system = {system.Number("core_clock", 1, 1e12), MemoryIn(system, Kind::kSram),
                    MemoryIn(system, ports[ports[0] == Kind::kSram ? 1 : 0])};
  }
  if (const std::optional<std::string> name = settings.Text(kMemoryModeOption)) {
    const std::optional<ConfigSection> mode = files.Find(kModePrefix + *name);
    mode ? ReadMode(*mode, system, board) : TakeBuiltInMode(*name, files, board);
  }
  return board;
}

}  // namespace regraft::backends::ethos_u
