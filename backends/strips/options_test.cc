#include "backends/strips/options.h"

#include <gtest/gtest.h>

namespace regraft::backends::strips {
namespace {

struct Priced : Option {
  double price = 0;
};

// Two nodes, each alone or both as a chain.
Options<Priced> TwoNodes() {
  return {{{{0, 0, 100}, 1}, {{0, 0, 80}, 2}, {{0, 1, 50}, 9}}, {{{1, 1, 70}, 1}}};
}

TEST(CheapestCover, PaysMoreUnderALowerLimit) {
  const auto first_price = [](int64_t limit) {
    const auto add = [](double price, const Priced& next) { return price + next.price; };
    return CheapestCover(TwoNodes(), limit, add).front().price;
  };
  EXPECT_EQ(first_price(100), 1);
  EXPECT_EQ(first_price(99), 2);
  EXPECT_EQ(first_price(79), 9);
  EXPECT_EQ(LeastPeak(TwoNodes()), 50);
}

TEST(CheapestCover, FollowsADearerWayThatPaysLater) {
  struct Debt {
    double paid = 0;
    double owed = 0;

    bool operator<(const Debt& other) const { return paid < other.paid; }
    bool operator<=(const Debt& other) const { return paid <= other.paid && owed <= other.owed; }
  };
  const auto add = [](Debt debt, const Priced& next) {
    return Debt{debt.paid + debt.owed + next.price, next.peak_bytes == 100 ? 5.0 : 0.0};
  };
  EXPECT_EQ(CheapestCover<Debt>(TwoNodes(), 100, add).front().peak_bytes, 80);
}

}  // namespace
}  // namespace regraft::backends::strips
