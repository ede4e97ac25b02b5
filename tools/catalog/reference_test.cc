#include "tools/catalog/reference.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "engine/base/text.h"
#include "engine/lang/builtins.h"
#include "engine/lang/members.h"
#include "tools/catalog/entries.h"

namespace regraft::catalog {
namespace {

using testing::IsEmpty;

TEST(Reference, DescribesEveryFunction) {
  const rules::Library library;
  const std::vector<Entry> functions = AllFunctions(library);
  EXPECT_THAT(NamesOf(functions), testing::IsSupersetOf(lang::BuiltinNames()));
  for (const Entry& function : functions) EXPECT_NE(function.doc, "") << function.name;
}

TEST(Reference, DescribesEveryMember) {
  EXPECT_THAT(NamesOf(AllMembers()),
              testing::UnorderedElementsAreArray(lang::MemberNames(lang::kAnyType)));
}

TEST(Reference, DescribesEveryTag) {
  const rules::Library library;
  for (const std::string& tag : library.Tags()) EXPECT_NE(TagEntry(library, tag).doc, "") << tag;
}

TEST(Reference, DescribesEveryAttribute) {
  const rules::Library library;
  for (const rules::Operator& op : library.operators()) {
    for (const Item& attribute : AttributeItems(op))
      EXPECT_NE(attribute.doc, "") << "Put a comment above " << attribute.name << " of " << op.name;
  }
}

TEST(Reference, DescribesEverySet) {
  const rules::Library library;
  for (const rules::Target& target : library.targets()) {
    for (const Item& set : OwnSets(target))
      EXPECT_NE(SetEntry(library, set.name).doc, "") << "Put a comment above " << set.name;
  }
}

TEST(Reference, ShowsWhatCouldBeReadOfAFaultyFile) {
  const rules::Library library(std::vector<SourceFile>{{"faulty.yaml", R"(format: 1
op: Faulty
inputs: [x]
attrs: {a: [int]}
where: [{require: nothing, because: "{"}]
onnx: 3
---
rule: Faulty
match: Unknown(
---
target: Faulty
sets: 1
constraints: [{require: 1 +, because: Broken.}]
---
functions: |
  fn Faulty(a: int) { missing }
)"}});
  ASSERT_THAT(library.mistakes(), testing::Not(IsEmpty()));
  const std::vector<Entry> entries = LookUp(library, "Faulty");
  ASSERT_EQ(entries.size(), 4);
  for (const Entry& entry : entries)
    EXPECT_THAT(EntryMarkdown(entry), testing::HasSubstr("Faulty"));
}

}  // namespace
}  // namespace regraft::catalog
