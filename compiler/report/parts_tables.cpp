#include "compiler/report/parts_tables.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "compiler/analysis/naming.h"
#include "compiler/ir/printer.h"

namespace hfc {
namespace {

// `home` is a Home or a Fragment.
size_t instances_of(const Program& program, const auto& home) {
  return home.sharded ? program.parts[home.part].instances : 1;
}

std::string home_name(const Program& program, const auto& home) {
  std::string name = part_name(program, home.part);
  if (!home.part || program.parts[home.part].instances == 1) return name;
  return home.sharded ? fmt::format("{}/*", name) : name + "/0";
}

void sort_by_line(Table& table) {
  std::ranges::stable_sort(table.rows, {},
                           [](const std::vector<Cell>& row) { return std::get<size_t>(row[0]); });
}

Table placement_table(const Split& split) {
  const Program& program = split.program;
  Table table{"placement",
              "Placement, on a cluster",
              {{"line", "line"},
               {"operator", "operator"},
               {"part", "part"},
               {"instances", "instances"},
               {"reason", "because"}}};
  for (const NodeId id : program.nodes.ids()) {
    const Node& node = program.nodes[id];
    const Home& home = split.placement.homes[id];
    const std::string& reason = split.placement.reasons[id];
    if (!is_placed(node) || (!node.part && !home.part)) continue;
    table.rows.push_back(
        {size_t{written_at(node).line}, mention(program, node), part_name(program, home.part),
         instances_of(program, Home{home.part, home.sharded || split.placement.teamed[id]}),
         reason.empty() ? Cell() : reason});
  }
  sort_by_line(table);
  return table;
}

std::string routing_of(const Program& program, const Split::Channel& channel) {
  if (channel.crossing.route == Route::Gather) return "gather";
  if (channel.crossing.route == Route::Deal) return "round robin";
  const TypeId item = program[channel.edge].type;
  if (channel.crossing.key == all_columns(program.types, item)) return "by item";
  Types types = program.types;
  return "by key " + types.spell(type_of_columns(types, item, channel.crossing.key));
}

std::string cost_of(const Split& split, const Split::Channel& channel) {
  const size_t senders = instances_of(split.program, split.fragments[channel.from]);
  const size_t seals = senders * instances_of(split.program, split.fragments[channel.to]);
  std::string cost = channel.crossing.sealed
                         ? fmt::format("{} seal{} a tick", seals, seals == 1 ? "" : "s")
                         : "no waiting";
  if (channel.crossing.metadata == Metadata::Numbers) cost += "; batch numbers kept for a tick";
  if (channel.crossing.metadata == Metadata::Positions) {
    cost += "; a number and a position per batch";
    if (senders > 1) cost += fmt::format("; a {}-way merge", senders);
  }
  return cost;
}

Table crossings_table(const Split& split) {
  constexpr std::array kMetadata = {"none", "numbered batches", "source positions"};
  const Program& program = split.program;
  Table table{"crossings",
              "Edges between instances",
              {{"line", "line"},
               {"operator", "into"},
               {"from", "from"},
               {"to", "to"},
               {"delivery", "carries"},
               {"routing", "routing"},
               {"sealed", "sealed"},
               {"metadata", "metadata"},
               {"cost", "cost"}}};
  for (const Split::Channel& channel : split.channels) {
    if (channel.crossing.route == Route::Stay) continue;
    const Node& reader = program.nodes[channel.reader.node];
    table.rows.push_back({size_t{written_at(reader).line},
                          port_label(reader, channel.reader.index) + mention(program, reader),
                          home_name(program, split.fragments[channel.from]),
                          home_name(program, split.fragments[channel.to]),
                          std::string(delivery_name(program[channel.edge].delivery)),
                          routing_of(program, channel), channel.crossing.sealed,
                          std::string(kMetadata[static_cast<size_t>(channel.crossing.metadata)]),
                          cost_of(split, channel)});
  }
  sort_by_line(table);
  return table;
}

}  // namespace

std::vector<Table> parts_tables(const Split& split) {
  return {placement_table(split), crossings_table(split)};
}

}  // namespace hfc
