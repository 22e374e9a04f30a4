// generate DIR SCALE: writes eight CSV files with the schema and the proportions of TPC-H. Scale 1
// has six million line items. The rows are not those of the official generator.
#include <algorithm>
#include <chrono>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <initializer_list>
#include <string>
#include <string_view>

namespace {

using Words = std::initializer_list<std::string_view>;

// From `low` to `high`, both included.
int64_t between(int64_t low, int64_t high) {
  static uint64_t state = 0;
  uint64_t bits = state += 0x9e3779b97f4a7c15;
  bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
  bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
  return low + static_cast<int64_t>((bits ^ bits >> 31) % static_cast<uint64_t>(high - low + 1));
}

std::string one_of(Words words) {
  return std::string(words.begin()[between(0, std::ssize(words) - 1)]);
}

// A word from each list.
std::string phrase(std::initializer_list<Words> lists) {
  std::string text;
  for (const Words words : lists) text.append(text.empty() ? "" : " ").append(one_of(words));
  return text;
}

std::string number(int64_t value, size_t width = 0) {
  const std::string digits = std::to_string(value);
  return std::string(std::max(width, digits.size()) - digits.size(), '0') + digits;
}

std::string money(int64_t cents) {
  return (cents < 0 ? "-" : "") + number(std::abs(cents) / 100) + "." +
         number(std::abs(cents) % 100, 2);
}

// Days count from 1 January 1992.
std::string date(int64_t day) {
  const std::chrono::year_month_day civil(std::chrono::sys_days(std::chrono::year(1992) / 1 / 1) +
                                          std::chrono::days(day));
  return number(static_cast<int>(civil.year())) + "-" +
         number(static_cast<unsigned>(civil.month()), 2) + "-" +
         number(static_cast<unsigned>(civil.day()), 2);
}

std::string comment(int64_t shortest, int64_t longest) {
  const auto size = static_cast<size_t>(between(shortest, longest));
  std::string text;
  while (text.size() < size) {
    text += one_of({"special",  "requests", "crates",  "arrive", "before",  "noon",
                    "handle",   "with",     "care",    "the",    "usual",   "dock",
                    "invoice",  "follows",  "pallets", "wait",   "outside", "signed",
                    "for",      "by",       "night",   "staff",  "fragile", "stack",
                    "upright",  "call",     "ahead",   "gate",   "closed",  "on",
                    "holidays", "labels",   "missing", "second", "attempt", "weighed"}) +
            " ";
  }
  return text.substr(0, size - 1) + ".";
}

std::string phone(int64_t nation) {
  std::string text = number(nation + 10);
  for (const int64_t least : {100, 100, 1000})
    text.append("-").append(number(between(least, 10 * least - 1)));
  return text;
}

// 93 of them, so that a name has a given one about as often as in the standard.
std::string colour() {
  constexpr int64_t kOthers = 91;
  const int64_t which = between(0, kOthers + 1);
  return which < kOthers ? "hue" + number(which, 2) : which == kOthers ? "green" : "forest";
}

class Table {
 public:
  Table(const std::string& path, const char* header) : file_(path + ".csv") {
    file_.exceptions(std::ios::failbit | std::ios::badbit);
    file_ << header << '\n';
  }

  // A braced list, since its items are made in order.
  void add(std::initializer_list<std::string> cells) {
    std::string line;
    for (const std::string& cell : cells) line.append(cell) += ',';
    line.back() = '\n';
    file_ << line;
  }

 private:
  std::ofstream file_;
};

class Generator {
 public:
  Generator(const std::string& folder, double scale) : folder_(folder + "/"), scale_(scale) {}

  void write_places() const {
    Table regions(folder_ + "region", "r_regionkey,r_name,r_comment");
    int64_t key = 0;
    for (const char* name : {"AFRICA", "AMERICA", "ASIA", "EUROPE", "MIDDLE EAST"})
      regions.add({number(key++), name, comment(31, 115)});
    Table nations(folder_ + "nation", "n_nationkey,n_name,n_regionkey,n_comment");
    constexpr std::string_view kRegions = "0111403322442400012342331";
    key = 0;
    for (const char* name :
         {"ALGERIA",      "ARGENTINA",  "BRAZIL",  "CANADA",         "EGYPT",
          "ETHIOPIA",     "FRANCE",     "GERMANY", "INDIA",          "INDONESIA",
          "IRAN",         "IRAQ",       "JAPAN",   "JORDAN",         "KENYA",
          "MOROCCO",      "MOZAMBIQUE", "PERU",    "CHINA",          "ROMANIA",
          "SAUDI ARABIA", "VIETNAM",    "RUSSIA",  "UNITED KINGDOM", "UNITED STATES"}) {
      nations.add({number(key), name, std::string(1, kRegions[key]), comment(31, 114)});
      ++key;
    }
  }

  void write_people() const {
    Table suppliers(folder_ + "supplier",
                    "s_suppkey,s_name,s_address,s_nationkey,s_phone,s_acctbal,s_comment");
    for (int64_t key = 1; key <= suppliers_; ++key) {
      // At first in turn, so that every nation has some at any scale.
      const int64_t nation = key <= 25 ? key - 1 : between(0, 24);
      suppliers.add({number(key), "Supplier#" + number(key, 9), comment(10, 40), number(nation),
                     phone(nation), money(between(-99999, 999999)),
                     key % 2000 == 7 ? "Customer had Complaints." : comment(25, 100)});
    }
    Table customers(
        folder_ + "customer",
        "c_custkey,c_name,c_address,c_nationkey,c_phone,c_acctbal,c_mktsegment,c_comment");
    for (int64_t key = 1; key <= customers_; ++key) {
      const int64_t nation = between(0, 24);
      customers.add({number(key), "Customer#" + number(key, 9), comment(10, 40), number(nation),
                     phone(nation), money(between(-99999, 999999)),
                     one_of({"AUTOMOBILE", "BUILDING", "FURNITURE", "HOUSEHOLD", "MACHINERY"}),
                     comment(29, 116)});
    }
  }

  void write_parts() const {
    Table parts(
        folder_ + "part",
        "p_partkey,p_name,p_mfgr,p_brand,p_type,p_size,p_container,p_retailprice,p_comment");
    Table offers(folder_ + "partsupp",
                 "ps_partkey,ps_suppkey,ps_availqty,ps_supplycost,ps_comment");
    for (int64_t key = 1; key <= parts_; ++key) {
      std::string name = colour();
      for (int i = 1; i < 5; ++i) name.append(" ").append(colour());
      const int64_t maker = between(1, 5);
      parts.add({number(key), name, "Manufacturer#" + number(maker),
                 "Brand#" + number(10 * maker + between(1, 5)),
                 phrase({{"STANDARD", "SMALL", "MEDIUM", "LARGE", "ECONOMY", "PROMO"},
                         {"ANODIZED", "BURNISHED", "PLATED", "POLISHED", "BRUSHED"},
                         {"TIN", "NICKEL", "BRASS", "STEEL", "COPPER"}}),
                 number(between(1, 50)),
                 phrase({{"SM", "LG", "MED", "JUMBO", "WRAP"},
                         {"CASE", "BOX", "BAG", "JAR", "PKG", "PACK", "CAN", "DRUM"}}),
                 money(price_of(key)), comment(5, 22)});
      for (int64_t i = 0; i < 4; ++i) {
        offers.add({number(key), number(supplier_of(key, i)), number(between(1, 9999)),
                    money(between(100, 100000)), comment(49, 198)});
      }
    }
  }

  void write_orders() const {
    Table orders(
        folder_ + "orders",
        "o_orderkey,o_custkey,o_orderstatus,o_totalprice,o_orderdate,o_orderpriority,o_clerk,"
        "o_shippriority,o_comment");
    Table items(
        folder_ + "lineitem",
        "l_orderkey,l_partkey,l_suppkey,l_linenumber,l_quantity,l_extendedprice,l_discount,l_tax,"
        "l_returnflag,l_linestatus,l_shipdate,l_commitdate,l_receiptdate,l_shipinstruct,l_shipmode,"
        "l_comment");
    constexpr int64_t kLastOrderDay = 2405, kToday = 1263;
    for (int64_t i = 0; i < 10 * customers_; ++i) {
      // A quarter of the keys are used, and a third of the customers never order.
      const int64_t key = i / 8 * 32 + i % 8 + 1;
      const int64_t buyer = between(0, customers_ / 3 * 2 - 1);
      const int64_t day = between(0, kLastOrderDay), count = between(1, 7);
      int64_t total = 0, open = 0;
      for (int64_t line = 1; line <= count; ++line) {
        const int64_t part = between(1, parts_), quantity = between(1, 50),
                      discount = between(0, 10), tax = between(0, 8),
                      shipped = day + between(1, 121), received = shipped + between(1, 30);
        total += quantity * price_of(part) * (100 - discount) * (100 + tax) / 10000;
        open += shipped > kToday ? 1 : 0;
        items.add(
            {number(key), number(part), number(supplier_of(part, between(0, 3))), number(line),
             money(100 * quantity), money(quantity * price_of(part)), money(discount), money(tax),
             received > kToday ? "N" : one_of({"R", "A"}), shipped > kToday ? "O" : "F",
             date(shipped), date(day + between(30, 90)), date(received),
             one_of({"DELIVER IN PERSON", "COLLECT COD", "NONE", "TAKE BACK RETURN"}),
             one_of({"REG AIR", "AIR", "RAIL", "SHIP", "TRUCK", "MAIL", "FOB"}), comment(10, 43)});
      }
      orders.add({number(key), number(buyer / 2 * 3 + buyer % 2 + 1),
                  open == 0       ? "F"
                  : open == count ? "O"
                                  : "P",
                  money(total), date(day),
                  one_of({"1-URGENT", "2-HIGH", "3-MEDIUM", "4-NOT SPECIFIED", "5-LOW"}),
                  "Clerk#" + number(between(1, 1000), 9), "0", comment(19, 78)});
    }
  }

 private:
  int64_t scaled(double rows) const {
    return std::max<int64_t>(static_cast<int64_t>(rows * scale_), 25);
  }
  static int64_t price_of(int64_t part) { return 90000 + part * 7919 % 120000; }
  // Each part has four.
  int64_t supplier_of(int64_t part, int64_t which) const {
    return (part + part / suppliers_ + which * (suppliers_ / 4)) % suppliers_ + 1;
  }

  std::string folder_;
  double scale_;
  int64_t suppliers_ = scaled(10'000), customers_ = scaled(150'000), parts_ = scaled(200'000);
};

}  // namespace

int main(int argc, char** argv) try {
  if (argc != 3) {
    std::fputs("usage: tpch_generate DIR SCALE\n", stderr);
    return 2;
  }
  const Generator generator(argv[1], std::stod(argv[2]));
  generator.write_places();
  generator.write_people();
  generator.write_parts();
  generator.write_orders();
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "tpch_generate: %s\n", error.what());
  return 1;
}
