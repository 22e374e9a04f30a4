// Writes an input of the jobs in wider/ to stdout as CSV: feed KIND SIZE. Always the same rows.
#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <map>
#include <string>

namespace {

// Row `index` of column `column`, at random; so a later row can name an earlier one again.
long draw(long column, long index, long bound) {
  uint64_t z = static_cast<uint64_t>(index * 64 + column + 1) * 0x9e3779b97f4a7c15;
  z = (z ^ (z >> 30)) * 0xbf58476d1ce4e5b9;
  z = (z ^ (z >> 27)) * 0x94d049bb133111eb;
  return static_cast<long>((z ^ (z >> 31)) % static_cast<uint64_t>(std::max(bound, 1L)));
}

double fraction(long column, long index) {
  return static_cast<double>(draw(column, index, 1L << 40)) / (1L << 40);
}

template <class... Rest>
void row(long first, Rest... rest) {
  std::printf("%ld", first);
  (std::printf(",%ld", static_cast<long>(rest)), ...);
  std::putchar('\n');
}

struct Feed {
  const char* header;
  void (*write_row)(long index, long size);
  long (*rows)(long size) = [](long size) { return size; };
};

// Insertions of `size` rows, then their deletions in another order.
void fill_and_drain(long index, long size, bool one_key) {
  const long value = index < size ? index : (index - size) * 1'000'003 % size;
  row(one_key ? 0 : value, value, index < size ? 1 : -1);
}

// After the first 100,000 rows, each insertion is followed by the deletion of the oldest row.
void steady(long index, long /*size*/) {
  constexpr long kLive = 100'000;
  const bool deletes = index >= kLive && index % 2 == 1;
  const long id = index < kLive ? index : (index + kLive) / 2 - (deletes ? kLive : 0);
  row(id / 4, draw(0, id, 1000), deletes ? -1 : 1);
}

// Ten rows per system time, up to four event times late. Each is deleted 100 system times on.
void revisions(long index, long /*size*/) {
  constexpr long kLifetime = 100;
  const long system = index / 10;
  const bool deletes = system >= kLifetime && index % 2 == 1;
  const long id = index - index % 2 - (deletes ? 10 * kLifetime : 0);
  row(draw(0, id, 1000), system, std::max(0L, system / 10 - draw(1, index, 5)), deletes ? -1 : 1);
}

// Edges stay within a cluster of nodes, so results grow in step with the size.
void clustered(long index, long nodes, long edges) {
  const long base = index / edges * nodes;
  row(base + draw(0, index, nodes), base + draw(1, index, nodes));
}

void statements(long index, long /*size*/) {
  const long base = index / 300 * 200;
  const long kind = std::max(0L, draw(2, index, 8) / 2 - draw(3, index, 2));
  row(kind, base + draw(0, index, 200), base + draw(1, index, 200));
}

long zipf(long index, long size) {
  return static_cast<long>(std::pow(static_cast<double>(size), fraction(0, index))) - 1;
}

// Nine in ten are 0.
long mostly_one(long index, long keys) {
  return draw(4, index, 10) == 0 ? draw(5, index, keys) : 0;
}

long hub(long column, long index, long size) {
  return static_cast<long>(std::pow(fraction(column, index), 2) * static_cast<double>(size) / 10);
}

void named(long key, long value) { std::printf("customer-%ld@example.org,%ld\n", key, value); }

const std::map<std::string, Feed>& feeds() {
  constexpr auto kTwice = [](long size) { return 2 * size; };
  // clang-format off
  static const std::map<std::string, Feed> kFeeds = {
    {"facts", {"key,value", [](long i, long n) { row(draw(0, i, n), i); }}},
    {"keys", {"key,value", [](long i, long n) { row(i * 1'000'003 % n, i); }}},
    {"zipf-facts", {"key,value", [](long i, long n) { row(zipf(i, n), i); }}},
    {"hot-facts", {"key,value", [](long i, long n) { row(mostly_one(i, n / 100), i); }}},
    {"few-keys", {"key,value", [](long i, long) { row(i, i); }, [](long n) { return n / 100 + 1; }}},
    {"strided-facts", {"key,value", [](long i, long n) { row(draw(0, i, n) << 32, i); }}},
    {"strided-keys", {"key,value", [](long i, long n) { row(i * 1'000'003 % n << 32, i); }}},
    {"named-facts", {"key,value", [](long i, long n) { named(draw(0, i, n), i); }}},
    {"named-keys", {"key,value", [](long i, long n) { named(i * 1'000'003 % n, i); }}},
    {"store", {"key,version,value", [](long i, long) { row(i, 0, i); }}},
    {"writes", {"key,version,value", [](long i, long n) { row(draw(0, i, n), draw(1, i, 9), i); },
                [](long n) { return std::min(n, 100'000L); }}},
    {"steady", {"key,value,diff", steady}},
    {"one-key", {"key,value,diff", [](long i, long n) { fill_and_drain(i, n, true); }, kTwice}},
    {"many-keys", {"key,value,diff", [](long i, long n) { fill_and_drain(i, n, false); }, kTwice}},
    {"revisions", {"key,system,event,diff", revisions, [](long n) { return 10 * n; }}},
    {"clusters", {"src,dst", [](long i, long) { clustered(i, 200, 400); }}},
    {"hubs", {"src,dst", [](long i, long n) { row(hub(0, i, n), hub(1, i, n)); }}},
    {"statements", {"kind,to,from", statements}},
    {"bids", {"auction,price,millis", [](long i, long) { row(i / 100 + draw(0, i, 1000), draw(1, i, 1000), i / 10); }}},
    {"hot-bids", {"auction,price,millis", [](long i, long) { row(mostly_one(i, 1000), draw(1, i, 1'000'000), i / 10); }}},
    {"quotes", {"auction,price,millis", [](long i, long) { row(mostly_one(i, 1000), draw(1, i, 1000), i * 4); },
                [](long n) { return n / 40 + 1; }}},
    {"one-hub", {"src,dst", [](long i, long n) { row(i % 4 == 0 ? 0 : hub(0, i, n), i % 4 == 1 ? 0 : hub(1, i, n)); }}},
    {"persons", {"id,millis", [](long i, long) { row(i, i); }}},
    {"auctions", {"id,millis", [](long i, long) { row(i / 3 - draw(0, i, 20'000), i / 3); },
                  [](long n) { return 3 * n; }}},
  };
  // clang-format on
  return kFeeds;
}

}  // namespace

int main(int argc, char** argv) {
  const long size = argc == 3 ? std::atol(argv[2]) : 0;
  if (size < 1 || !feeds().contains(argv[1])) {
    std::fprintf(stderr, "usage: feed KIND SIZE\n");
    return 2;
  }
  const Feed& feed = feeds().at(argv[1]);
  std::puts(feed.header);
  for (long index = 0; index < feed.rows(size); ++index) feed.write_row(index, size);
  return std::fflush(stdout) == 0 && std::ferror(stdout) == 0 ? 0 : 1;
}
