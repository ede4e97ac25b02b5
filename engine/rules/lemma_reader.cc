#include "engine/rules/reader.h"

namespace regraft::rules {
namespace {

// The type of an argument that has this dtype or range.
lang::Type ArgumentType(const Yaml& given) {
  const std::optional<ir::DType> dtype = ir::DType::Parse(given.text);
  if (!dtype) return given.kind == Yaml::Kind::kList ? lang::kIntType : lang::kAnyType;
  return dtype->is_float() ? lang::kFloatType : lang::kIntType;
}

}  // namespace

void ReadLemma(Reader& reader, Lemma& lemma) {
  const Yaml& document = *lemma.document;
  reader.CheckKeys(document,
                   {"format", "lemma", "doc", "cases", "takes", "let", "assume", "holds"});
  lang::Checker checker(reader.library());
  for (const YamlEntry& entry : document.EntriesOf("cases")) {
    lemma.cases.push_back({NameOf(entry.key), reader.Code(&entry.value, checker, lang::kListType)});
    checker.Declare(entry.key.text, lang::kAnyType);
  }
  for (const YamlEntry& entry : document.EntriesOf("takes"))
    lemma.takes.push_back({NameOf(entry.key), reader.Code(&entry.value, checker, lang::kAnyType)});
  for (const YamlEntry& entry : document.EntriesOf("takes"))
    checker.Declare(entry.key.text, ArgumentType(entry.value));
  lemma.lets = reader.Lets(document, checker);
  lemma.assume = reader.Code(document.Find("assume"), checker, lang::kBoolType);
  lemma.holds = reader.Code(&document.Get("holds"), checker, lang::kBoolType);
}

}  // namespace regraft::rules
