#include "engine/base/byte_count.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "engine/base/error.h"

namespace regraft {
namespace {

void ExpectRefused(const std::string& text, const std::string& reason) {
  EXPECT_THAT([&] { ParseByteCount(text); },
              testing::ThrowsMessage<Error>(testing::HasSubstr(reason)))
      << text;
}

TEST(ByteCount, CountsIn1024s) {
  EXPECT_EQ(ParseByteCount("0"), 0);
  EXPECT_EQ(ParseByteCount("0100"), 100);
  EXPECT_EQ(ParseByteCount("512K"), 524'288);
  EXPECT_EQ(ParseByteCount("128 KiB"), 131'072);
  EXPECT_EQ(ParseByteCount("1M"), 1'048'576);
  EXPECT_EQ(ParseByteCount("3GiB"), 3'221'225'472);
}

TEST(ByteCount, DoesNotGuess) {
  for (const char* text : {"512KB", "512kB", "512k", "512 Kb"}) ExpectRefused(text, "512KiB");
  for (const char* text : {"", "K", "-1", "1.5M", "0x400", "1e3", "1Kib", "1T", "1 2"})
    ExpectRefused(text, "is not a size");
}

TEST(ByteCount, DoesNotOverflow) {
  EXPECT_EQ(ParseByteCount("8589934591G"), 9'223'372'035'781'033'984);
  for (const char* text : {"8589934592G", "9223372036854775808"}) ExpectRefused(text, "too large");
}

}  // namespace
}  // namespace regraft
