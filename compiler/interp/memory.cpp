#include "compiler/interp/memory.h"

#include <fmt/core.h>

#include <string>

#include "compiler/interp/encoding.h"
#include "hf/formats/schema.h"
#include "hf/state/stores.h"

namespace hfc::interp {
namespace {

// The types of what a node keeps in each field of its Memory. None for a field that it leaves
// alone.
struct MemoryTypes {
  std::vector<TypeId> ports;
  TypeId key = {}, value = {};
  TypeId mark = {};
  bool count = false;
};

// Follows what each operator says of its use of the fields. It adds types to `types`.
class MemoryTyper {
 public:
  MemoryTyper(const Program& program, const Node& node, Types& types)
      : program_(program),
        node_(node),
        types_(types),
        kept_{std::vector<TypeId>(node.inputs.size())} {}

  MemoryTypes run() && {
    for (size_t port = 0; port < node_.inputs.size(); ++port) {
      if (persists(node_, port)) kept_.ports[port] = input(port);
    }
    if (info(node_.op).static_means != StaticMeans::Remember || remembers(node_)) add_own();
    return kept_;
  }

 private:
  TypeId input(size_t port = 0) const { return program_[node_.inputs[port].from].type; }
  TypeId input_part(size_t index) const { return types_.part(input(), index); }
  TypeId result(size_t function) const {
    return program_.functions[node_.functions[function]].result;
  }
  TypeId plain(TypeKind kind) { return types_.get(kind); }
  void table(TypeId key, TypeId value) { kept_.key = key, kept_.value = value; }
  void history(TypeId time, TypeId item) {
    table(types_.tuple({time, item}), plain(TypeKind::I64));
  }

  // An Option for each aggregate call.
  TypeId measured() {
    std::vector<TypeId> arguments;
    for (const AggregateCall& call : node_.aggregation->calls) {
      const TypeId type = call.argument ? program_.functions[call.argument].result : types_.unit();
      arguments.push_back(
          types_.kind(type) == TypeKind::Option ? type : types_.get(TypeKind::Option, {type}));
    }
    return types_.tuple(arguments);
  }

  void add_own() {
    switch (family(node_.op)) {
      case Family::Source:
      case Family::Sink:
      case Family::Stateless:
      case Family::Chain:
      case Family::Join:
      case Family::Sieve:
      case Family::Reduction:
      case Family::Grow:
      case Family::Sort:
      case Family::Zip:
      case Family::AsofJoin:
        return;
      case Family::Difference:
        if (const TypeId time = program_[node_.inputs[0].from].time) return history(time, input());
        [[fallthrough]];
      case Family::Persist:
      case Family::Defer:
        kept_.ports[0] = input();
        return;
      case Family::Unique:
        return table(input(), types_.unit());
      case Family::Delta:
        kept_.mark = input();
        return;
      case Family::Running:
        return add_running();
      case Family::Replay:
        kept_.count = true;
        return;
      case Family::Integrate:
        return table(input_part(0), plain(TypeKind::I64));
      case Family::Upsert:
        return table(input_part(0), types_.part(input_part(1), 0));
      case Family::Expire:
        kept_.ports[0] = types_.tuple({input(1), input()});
        kept_.mark = input(1);
        return;
      case Family::Window:
        return add_window();
      case Family::Align:
        kept_.ports.assign(2, types_.tuple({result(0), input()}));
        return;
      case Family::Timeline:
        if (node_.inputs[1].from) kept_.mark = input(1);
        [[fallthrough]];
      case Family::AsOf:
        return history(input_part(1), input_part(0));
    }
  }

  void add_running() {
    if (node_.op == Op::Enumerate) {
      kept_.count = true;
    } else if (node_.aggregation) {
      table(input_part(0), types_.get(TypeKind::Vec, {measured()}));
    } else {
      table(info(node_.op).has(kKeyed) ? input_part(0) : types_.unit(), result(0));
    }
  }

  void add_window() {
    const TypeId time = plain(TypeKind::Timestamp), arrival = plain(TypeKind::I64);
    kept_.ports[0] = arrival;
    table(types_.tuple({time, input_part(0), time}),
          types_.get(TypeKind::Vec, {types_.tuple({arrival, measured()})}));
    kept_.mark = time;
    kept_.count = true;
  }

  const Program& program_;
  const Node& node_;
  Types& types_;
  MemoryTypes kept_;
};

// Saves `rows`, or replaces them. Each is a list with a value for each column.
void checkpoint_rows(hf::Stores& stores, const std::string& part, Types& types,
                     const std::vector<std::string>& names, const std::vector<TypeId>& columns,
                     Items& rows) {
  const TypeId row_type = types.intern({TypeKind::Struct, columns, "", names});
  const hf::Shape shape = shape_of(types, row_type);
  stores.open(part.c_str(), shape);
  if (stores.loading()) {
    rows.clear();
    while (stores.next_row()) {
      std::string_view bytes = hf::io::take_value(shape, stores.in());
      rows.push_back(decode(types, row_type, bytes));
    }
    return;
  }
  for (const Value& row : rows) {
    stores.out().append(encode(types, row_type, row));
    stores.end_row();
  }
}

void checkpoint_values(hf::Stores& stores, const std::string& part, Types& types, TypeId type,
                       Items& values) {
  Items rows;
  for (const Value& value : values) rows.push_back(Value::list({value}));
  checkpoint_rows(stores, part, types, {"item"}, {type}, rows);
  values.clear();
  for (const Value& row : rows) values.push_back(row[0]);
}

// Aggregates count on a group having rows, and on a value for each argument that is no Option.
void check_measured(const Program& program, const Node& node, const Table& groups) {
  const std::vector<AggregateCall>& calls = node.aggregation->calls;
  for (const auto& [key, rows] : groups) {
    if (rows.empty()) hf::fail_decoding("a group has no rows");
    for (const Value& row : rows.items()) {
      const Value& measured = family(node.op) == Family::Window ? row[1] : row;
      for (size_t i = 0; i < calls.size(); ++i) {
        const FunctionId argument = calls[i].argument;
        const bool optional =
            argument && program.types.kind(program.functions[argument].result) == TypeKind::Option;
        if (!optional && measured[i].empty()) hf::fail_decoding("a row lacks a value");
      }
    }
  }
}

}  // namespace

void checkpoint_memory(hf::Stores& stores, const Program& program, Types& types, const Node& node,
                       Memory& memory) {
  const MemoryTypes kept = MemoryTyper(program, node, types).run();
  for (size_t port = 0; port < kept.ports.size(); ++port) {
    if (kept.ports[port])
      checkpoint_values(stores, fmt::format("port{}", port), types, kept.ports[port],
                        memory.ports[port]);
  }
  if (kept.key) {
    Items rows;
    for (const auto& [key, value] : memory.table) rows.push_back(Value::pair(key, value));
    checkpoint_rows(stores, "table", types, {"key", "value"}, {kept.key, kept.value}, rows);
    for (const Value& row : rows) memory.table.insert_or_assign(memory.table.end(), row[0], row[1]);
    if (node.aggregation) check_measured(program, node, memory.table);
  }
  if (kept.mark) {
    Items mark = memory.mark ? Items{*memory.mark} : Items{};
    checkpoint_values(stores, "mark", types, kept.mark, mark);
    if (!mark.empty()) memory.mark = mark[0];
  }
  if (!kept.count) return;
  stores.value("count", memory.count);
  if (memory.count < 0 || memory.count > INT64_MAX / 2)
    hf::fail_decoding("a count is out of range");
}

}  // namespace hfc::interp
