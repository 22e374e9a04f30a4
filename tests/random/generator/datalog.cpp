// A Datalog program: relations that are sets, and rules between them, joined as they are written.
#include <fmt/format.h>

#include <algorithm>

#include "tests/random/generator/builder.h"

namespace hfc::random {
namespace {

// How small integers stand in columns, so that relations number their values in every way.
struct Coding {
  TypeKind kind;
  const char *encode, *decode;
};
constexpr Coding kCodings[] = {
    {TypeKind::I64, "{}", "{}"},
    {TypeKind::I64, "({} - 2) * 3000000000", "({} / 3000000000 + 2)"},
    {TypeKind::I32, "({} * 37 - 74) as i32", "(({} as i64 + 74) / 37)"},
    {TypeKind::String, "\"0123456789abcdef\".repeat({})", "({}.len() / 16)"}};

using Variables = std::vector<std::string>;

std::string row(const Variables& columns) {
  return columns.size() == 1 ? columns[0] : fmt::format("({})", fmt::join(columns, ", "));
}

bool has(const Variables& all, const std::string& one) { return std::ranges::count(all, one) != 0; }

}  // namespace

class Builder::Datalog {
 public:
  explicit Datalog(Builder& builder)
      : b_(builder), dice_(builder.dice_), coding_(kCodings[dice_.below(std::size(kCodings))]) {}

  Stream write(const Stream& in) {
    give(in);
    for (int more = dice_.below(3); more > 0; --more) give(b_.pick());
    for (int strata = dice_.between(1, std::min(b_.options_.max_steps, 2)); strata > 0; --strata)
      add_stratum();
    if (dice_.percent(40)) b_.pool_.push_back(decoded(dice_.pick(relations_)));
    return decoded(relations_.back());
  }

 private:
  struct Relation {
    Stream stream;
    size_t arity;
  };
  // Rows whose columns are the values of these variables.
  struct Matches {
    Stream stream;
    Variables variables;
  };

  Ty type_of(size_t arity) const {
    const Ty column = {coding_.kind};
    return arity == 1 ? column : tuple(std::vector(arity, column));
  }
  std::string encode(const std::string& integer) const {
    return fmt::format(fmt::runtime(coding_.encode), "(" + integer + ")");
  }
  std::string decode(const std::string& column) const {
    return fmt::format(fmt::runtime(coding_.decode), column);
  }
  Stream map(const Stream& in, const std::string& from, const std::string& to, const Ty& type) {
    return b_.then(in, fmt::format("map(|{}| {})", from, to), type, Order::None);
  }

  void give(const Stream& in) {
    const Stream pairs = b_.as(in, integer_pair());
    Variables columns = {encode("a.abs() % 6"), encode("b.abs() % 6"), encode("(a + b).abs() % 3")};
    columns.resize(dice_.pick<size_t>({1, 2, 2, 2, 3}));
    const bool as_it_is = columns.size() == 2 && &coding_ == &kCodings[0];
    relations_.push_back(
        {as_it_is ? pairs : map(pairs, "(a, b)", row(columns), type_of(columns.size())),
         columns.size()});
  }

  Stream decoded(const Relation& relation) {
    const Variables columns = new_variables(relation.arity);
    std::string rest = "0";
    for (size_t i = 1; i < columns.size(); ++i) rest = "(" + rest + ") * 7 + " + decode(columns[i]);
    return map(relation.stream, row(columns), row({decode(columns[0]), rest}), integer_pair());
  }

  // Relations that may read each other, and negate those before them.
  void add_stratum() {
    const std::vector<Relation> lower = relations_;
    std::vector<Stream> unions;
    for (int count = dice_.between(1, std::min(b_.options_.max_steps + 1, 3)); count > 0; --count) {
      const auto arity = dice_.pick<size_t>({1, 2, 2, 2, 3});
      unions.push_back(b_.open_union(rule(arity, lower, lower)));
      relations_.push_back({b_.unique(unions.back()), arity});
    }
    std::vector<Relation> readable = relations_;
    readable.insert(readable.end(), relations_.begin() + std::ssize(lower), relations_.end());
    for (size_t i = 0; i < unions.size(); ++i) {
      for (int count = dice_.between(1, 2); count > 0; --count)
        b_.feed(rule(relations_[lower.size() + i].arity, readable, lower), unions[i]);
    }
  }

  Variables new_variables(size_t count) {
    Variables made;
    while (made.size() < count) made.push_back(fmt::format("v{}", variables_++));
    return made;
  }

  Stream rule(size_t arity, const std::vector<Relation>& readable,
              const std::vector<Relation>& negatable) {
    const Relation first = dice_.pick(readable);
    Matches body = {first.stream, new_variables(first.arity)};
    for (int more = dice_.pick<int>({0, 1, 1, 1, 2, 2, 3, 5}); more > 0; --more) {
      dice_.percent(15) ? negate(body, dice_.pick(negatable)) : join(body, dice_.pick(readable));
      if (dice_.percent(25)) filter(body);
      if (dice_.percent(6)) compute(body);
    }
    if (dice_.percent(10)) compute(body);
    Variables head;
    while (head.size() < arity) head.push_back(dice_.pick(body.variables));
    if (dice_.percent(60)) head.back() = body.variables.back();
    return map(body.stream, row(body.variables), row(head), type_of(arity));
  }

  // Some columns of a relation, and as many variables for them to equal.
  std::pair<Variables, Variables> keys(const Variables& columns, const Variables& bound) {
    std::pair<Variables, Variables> both;
    for (int count = dice_.pick<int>({0, 1, 1, 1, 1, 1, 1, 2, 2, 3}); count > 0; --count) {
      both.first.push_back(dice_.pick(columns));
      both.second.push_back(dice_.pick(bound));
    }
    return both;
  }

  Stream keyed(const Matches& rows, const Variables& key, const Variables& value) {
    return map(rows.stream, row(rows.variables), row({row(key), row(value)}),
               tuple({type_of(key.size()), type_of(value.size())}));
  }

  void join(Matches& body, const Relation& relation) {
    const Matches atom = {relation.stream, new_variables(relation.arity)};
    const auto [own, bound] = keys(atom.variables, body.variables);
    Variables kept = body.variables, added = atom.variables;
    std::erase_if(added, [&key = own](const std::string& each) { return has(key, each); });
    while (kept.size() > 3 || (kept.size() > 1 && dice_.percent(25)))
      kept.erase(kept.begin() + dice_.below(kept.size()));
    const Stream left = keyed(body, bound, kept), right = keyed(atom, own, added);
    const std::string op = dice_.text({"join", "join", "join", "join_multiset"});
    const Stream pairs = b_.stage(
        op + b_.lifetimes(2) + "()", {{"[0]", left.name}, {"[1]", right.name}},
        tuple({left.type.parts[0], tuple({left.type.parts[1], right.type.parts[1]})}), Order::None);
    body.variables = kept;
    body.variables.insert(body.variables.end(), added.begin(), added.end());
    body.stream = map(pairs, row({"_", row({row(kept), row(added)})}), row(body.variables),
                      type_of(body.variables.size()));
  }

  void negate(Matches& body, const Relation& relation) {
    const Variables columns = new_variables(relation.arity);
    const auto [own, bound] = keys(columns, body.variables);
    const Stream pos = keyed(body, bound, body.variables);
    const Stream neg = map(relation.stream, row(columns), row(own), type_of(own.size()));
    const Stream left = b_.stage("anti_join" + b_.lifetimes(2) + "()",
                                 {{"[pos]", pos.name}, {"[neg]", neg.name}}, pos.type, Order::None);
    body.stream = map(left, "(_, kept)", "kept", body.stream.type);
  }

  void filter(Matches& body) {
    if (dice_.percent(25) && coding_.kind == TypeKind::I64) {
      body.stream = b_.guard(body.stream);
      return;
    }
    const std::string a = dice_.pick(body.variables), b = dice_.pick(body.variables);
    const std::string test =
        dice_.pick<std::string>({a + " != " + b, a + " <= " + b, a + " != " + encode("1"),
                                 fmt::format("{0} != 0 && 5 / {0} > {1}", decode(a), decode(b))});
    body.stream =
        b_.keeping(body.stream, fmt::format("filter(|{}| {})", row(body.variables), test));
  }

  void compute(Matches& body) {
    const std::string from = row(body.variables), old = dice_.pick(body.variables);
    Variables changed = body.variables;
    changed[dice_.below(changed.size())] = encode(fmt::format("({} + 1) % 4", decode(old)));
    const std::string to = row(changed);
    body.stream = b_.keeping(
        body.stream, dice_.pick<std::string>(
                         {fmt::format("map(|{}| {})", from, to),
                          fmt::format("flat_map(|{0}| [{0}, {1}])", from, to),
                          fmt::format("filter_map(|{}| if {} < 3 {{ Some({}) }} else {{ None }})",
                                      from, decode(old), to)}));
  }

  Builder& b_;
  Dice& dice_;
  const Coding& coding_;
  std::vector<Relation> relations_;
  int variables_ = 0;
};

Stream Builder::datalog(Stream in) { return Datalog(*this).write(in); }

}  // namespace hfc::random
