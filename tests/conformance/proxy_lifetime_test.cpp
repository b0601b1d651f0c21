// A proxy only borrows its array, yet must keep it alive as a handle would.

#include <memory>
#include <thread>

#include "support/checks.hpp"

namespace twin_test {
namespace {

using int_vector = twin::vector<int>;
using proxy = twin::element<int, 1>;

/// Made in place, so it holds the original loan and is no copy.
std::unique_ptr<proxy> proxy_of(const int_vector& x, index i) {
  return std::unique_ptr<proxy>(new proxy(x[i]));  // NOLINT(modernize-make-unique)
}

TEST(proxy_lifetime, the_last_proxy_frees_an_array_whose_handles_are_gone) {
  const twin::device device = fresh_sims(1)[0];
  for (const index count : {1, 2, 20}) {
    std::vector<std::unique_ptr<proxy>> proxies;
    {
      const int_vector x = counted_at(device, 100);
      for (index i = 0; i < count; ++i) {
        proxies.push_back(proxy_of(i % 2 == 0 ? x : x.slice(twin::range{0, 50}), i));
      }
    }
    proxies.push_back(std::make_unique<proxy>(*proxies.front()));
    for (index i = 0; !proxies.empty(); ++i) {
      EXPECT_GT(twin::memory_in_use(device), 0);
      EXPECT_EQ(proxies.front()->get(), i % count);
      proxies.erase(proxies.begin());
    }
    EXPECT_EQ(twin::memory_in_use(device), 0);
  }
}

TEST(proxy_lifetime, a_proxy_may_outlive_its_thread_and_end_as_the_last_handle_does) {
  const twin::device device = fresh_sims(1)[0];
  for (int round = 0; round < 200; ++round) {
    std::optional<int_vector> x = counted_at(device, 4);
    std::unique_ptr<proxy> borrowed;
    std::jthread([&] { borrowed = proxy_of(*x, 3); }).join();
    {
      const std::jthread reader([&] {
        EXPECT_EQ(borrowed->get(), 3);
        borrowed.reset();
      });
      x.reset();
    }
    ASSERT_EQ(twin::memory_in_use(device), 0);
  }
}

}  // namespace
}  // namespace twin_test
