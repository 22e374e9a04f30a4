#include "format1/reader/structures.h"

#include <map>
#include <optional>
#include <utility>

namespace hf::format1 {
namespace {

using Structure = std::vector<Sections>;
using Visit = std::function<void(const Item&, RowWriter&)>;
using Table = std::shared_ptr<const StoredTable>;
using Lists = std::shared_ptr<StoredLists>;

Layout word() { return scalar(8); }
Layout unit() { return layout_of({"Tuple"}); }
std::string outline_of(std::vector<Layout> columns) { return outline(record(std::move(columns))); }

Table read_table(Layout key, Layout value, Reader& in) {
  return std::make_shared<StoredTable>(std::move(key), std::move(value), in);
}
const Layout& key_of(const Table& table) { return table->entries.item().parts[0]; }

void write_whole(const Item& item, RowWriter& put) { put(item); }

// Sections.

Section of_numbered(std::string_view part, std::string row, size_t count,
                    std::function<void(size_t, RowWriter&)> visit) {
  return {part, std::move(row),
          [count, visit = std::move(visit), next = size_t{0}](RowWriter& put) mutable {
            if (next == count) return false;
            visit(next++, put);
            return true;
          }};
}

Section of_entries(std::string_view part, std::string row, const Table& table, Visit visit) {
  return of_numbered(part, std::move(row), table->entries.size(),
                     [table, visit = std::move(visit)](size_t i, RowWriter& put) {
                       if (!table->is_vacant[i]) visit(table->entries[i], put);
                     });
}

// Each entry is a row. The gaps decide where later keys go, and so their order.
Section of_table(Layout key, Layout value, Reader& in) {
  const Table table = read_table(std::move(key), std::move(value), in);
  Section section = of_entries("", outline(table->entries.item()), table, write_whole);
  section.hints = {table->vacant};
  return section;
}

Section of_array(std::string_view part, Layout item, Reader& in) {
  const auto items = std::make_shared<StoredArray>(std::move(item), in);
  return of_numbered(part, outline(items->item()), items->size(),
                     [items](size_t i, RowWriter& put) { put((*items)[i]); });
}

Section of_value(std::string_view part, Layout value, Reader& in) {
  const SharedLayout layout = shared(std::move(value));
  return of_numbered(
      part, outline(*layout), 1,
      [layout, item = Item::take(*layout, in)](size_t, RowWriter& put) { put(item); });
}

// An i128, whose high half format 2 has first.
Section of_wide(std::string_view part, Reader& in) {
  const auto low = in.get<u64>(), high = in.get<u64>();
  return of_numbered(part, outline_of({word(), word()}), 1,
                     [=](size_t, RowWriter& put) { put(high, low); });
}

// The rows of several sections, one after the other.
Section of_all(Sections sections) {
  Section all = sections.at(0);
  all.hints.clear();
  for (const Section& each : sections)
    all.hints.insert(all.hints.end(), each.hints.begin(), each.hints.end());
  all.advance = [sections = std::move(sections), next = size_t{0}](RowWriter& put) mutable {
    if (next == sections.size()) return false;
    if (!sections[next].advance(put)) ++next;
    return true;
  };
  return all;
}

// The ways in which a side of a join keeps its rows.

Layout fact() { return record({word(), word(), word()}); }  // Rank, derivations and support.

Layout head_of(const Spelling& side) {
  if (side.name == "Probes") return unit();
  if (side.name == "Absence") return word();
  if (side.name == "Marks") return scalar(1);
  return side.name == "Facts" ? fact() : list_head();
}

// What a set of facts has beside its table: the highest rank, and how many stand.
Section read_highest_rank(Reader& in) {
  Section highest = of_value("highest", word(), in);
  in.get<u64>();
  return highest;
}

// Lists, and the number of their rows.
Lists read_listed_rows(const Spelling& side, Reader& in) {
  Layout value = layout_of(side[0]);
  if (side.name == "RankedRows") value = pair(std::move(value), word());
  if (side.name == "TimedRows") value = pair(std::move(value), layout_of(side[1]));
  Lists lists =
      std::make_shared<StoredLists>(std::move(value), side.name == "Rows" ? unit() : word(), in);
  in.get<u64>();
  if (side.name == "CountedRows") in.get<u8>();  // Whether any count has been negative.
  return lists;
}

// Writes a row of (key, value, weight) for each row in a list.
void write_list(const Item& key, const Item& head, StoredLists& lists, bool ranked,
                RowWriter& put) {
  lists.for_each(head, [&](const Item& row) {
    ranked ? put(key, row[0][0], row[1], row[0][1]) : put(key, row);
  });
}

// The table's values are records, and `field` of each is the side's head.
Sections read_side(const Spelling& side, const Table& table, size_t field, Reader& in) {
  const std::string key = outline(key_of(table));
  if (side.name == "Probes") return {};
  if (side.name == "Marks") {
    return {of_entries("", key, table, [field](const Item& entry, RowWriter& put) {
      if (entry[1][field].as<u8>() != 0) put(entry[0]);
    })};
  }
  if (side.name == "Absence") {
    return {
        of_entries("", key + outline(word()), table, [field](const Item& entry, RowWriter& put) {
          if (entry[1][field].as<i64>() != 0) put(entry[0], entry[1][field]);
        })};
  }
  if (side.name == "Facts") {
    const auto visit = [field](const Item& entry, RowWriter& put) {
      if (entry[1][field][1].as<i64>() != 0) put(entry[0], entry[1][field]);
    };
    return {of_entries("", key + outline(fact()), table, visit), read_highest_rank(in)};
  }
  const Lists lists = read_listed_rows(side, in);
  Section rows = of_entries(
      "", key + outline(lists->row()), table,
      [lists, field, ranked = side.name == "RankedRows"](const Item& entry, RowWriter& put) {
        write_list(entry[0], entry[1][field], *lists, ranked, put);
      });
  if (side.name == "TimedRows") rows.hints = {{0}};  // The release counted a history's wear afresh.
  return {rows};
}

// Joins.

Structure read_join(const Spelling& type, Reader& in) {
  const Table keys = read_table(layout_of(type[0]), pair(head_of(type[1]), head_of(type[2])), in);
  return {read_side(type[1], keys, 0, in), read_side(type[2], keys, 1, in)};
}

// Its arguments are the key, the row, and the counts of rows and of keys.
Structure read_sieve(const Spelling& type, Reader& in) {
  const Section keys = of_table(layout_of(type[0]), layout_of(type[3]), in);
  const Table waiting = read_table(layout_of(type[0]), list_head(), in);
  const Lists lists = std::make_shared<StoredLists>(layout_of(type[1]), layout_of(type[2]), in);
  const auto visit = [lists](const Item& entry, RowWriter& put) {
    write_list(entry[0], entry[1], *lists, false, put);
  };
  return {{of_entries("", outline_of({key_of(waiting), lists->row()}), waiting, visit)}, {keys}};
}

// Passes over the index of a relation. Gives, by column, where each tuple stands among the
// candidates.
std::vector<std::vector<u32>> read_candidate_order(size_t columns, Reader& in) {
  constexpr u32 kVacant = ~u32{0};
  const std::vector<u32> values = read_numbers(in);
  read_numbers(in);
  std::vector<std::vector<u32>> order(columns);
  for (std::vector<u32>& of_tuples : order) {
    const StoredArray heads(list_head(), in);
    const StoredLists candidates(scalar(4), scalar(4), in);
    const std::vector<u32> places = read_numbers(in);
    for (size_t tuple = 0; tuple < places.size() && tuple * columns < values.size(); ++tuple) {
      if (values[tuple * columns] != kVacant) of_tuples.push_back(places[tuple]);
    }
  }
  return order;
}

// Its arguments are the tuple of all variables, and then Relation<its variables, its side>.
Structure read_multi_join(const Spelling& type, Reader& in) {
  const size_t count = type.arguments.size() - 1;
  std::vector<std::vector<std::vector<u32>>> orders;
  for (size_t i = 1; i <= count; ++i)
    orders.push_back(read_candidate_order(type[i][0].arguments.size(), in));
  for (const Spelling& variable : type[0].arguments) read_table(layout_of(variable), scalar(4), in);

  Structure relations(count);
  for (size_t i = 0; i < count; ++i) {
    const auto heads = std::make_shared<StoredArray>(list_head(), in);
    const Spelling& side = type[i + 1][1];
    if (side.name == "Probes") continue;
    const Lists lists = read_listed_rows(side, in);
    relations[i] = {of_numbered(
        "", outline(lists->row()), heads->size(), [heads, lists](size_t tuple, RowWriter& put) {
          lists->for_each((*heads)[tuple], [&](const Item& row) { put(row); });
        })};
    relations[i][0].hints = std::move(orders[i]);
  }
  return relations;
}

// Sets, groups and queues.

Structure read_groups(const Spelling& type, Reader& in) {
  return {{of_table(layout_of(type[0]), layout_of(type[1]), in)}};
}
Structure read_counts(const Spelling& type, Reader& in) {
  return {{of_table(layout_of(type[0]), word(), in)}};
}
Structure read_unique(const Spelling& type, Reader& in) {
  return {{of_table(layout_of(type[0]), unit(), in)}};
}
Structure read_log(const Spelling& type, Reader& in) {
  return {{of_array("", layout_of(type[0]), in)}};
}

Structure read_ranked_unique(const Spelling& type, Reader& in) {
  return {{of_table(layout_of(type[0]), fact(), in), read_highest_rank(in)}};
}

Structure read_ranked_grow(const Spelling& type, Reader& in) {
  const SharedLayout version = shared(pair(layout_of(type[1]), word()));
  const Table groups = read_table(layout_of(type[0]), record({array(*version), list_head()}), in);
  const Lists lists = std::make_shared<StoredLists>(*version, word(), in);
  const auto write_contributions = [lists](const Item& entry, RowWriter& put) {
    write_list(entry[0], entry[1][1], *lists, true, put);
  };
  const auto write_versions = [version](const Item& entry, RowWriter& put) {
    Reader bytes(entry[1].bytes());
    const StoredArray versions(version, bytes);
    for (size_t i = 0; i < versions.size(); ++i) put(entry[0], versions[i]);
  };
  return {{of_entries("", outline_of({key_of(groups), lists->row()}), groups, write_contributions),
           of_entries("versions", outline_of({key_of(groups), *version}), groups, write_versions),
           of_value("highest", word(), in)}};
}

Structure read_deferred(const Spelling& type, Reader& in) {
  return {{of_array("", layout_of(type[0]), in), of_value("holds", scalar(1), in)}};
}

Structure read_deferred_changes(const Spelling& type, Reader& in) {
  return {{of_table(layout_of(type[0]), word(), in), of_wide("total", in)}};
}

Structure read_expiring(const Spelling& type, Reader& in) {
  const Layout time = layout_of(type[1]);
  return {{of_array("", pair(time, layout_of(type[0])), in), of_value("clock", option(time), in)}};
}

// What goes by time.

// Row by row, since rows may take no bytes, and so a few bytes may claim any number of them.
Structure read_rolling(const Spelling& type, Reader& in) {
  const Layout measured = layout_of(type[1]);
  const Table groups =
      read_table(layout_of(type[0]), record({deque(measured), layout_of(type[2])}), in);
  std::optional<std::pair<Item, Item::Cursor>> group;
  const auto advance = [groups, group, next = size_t{0}](RowWriter& put) mutable {
    if (group && group->second.left() > 0) {
      put(group->first, group->second.next());
      return true;
    }
    if (next == groups->entries.size()) return false;
    const Item entry = groups->entries[next++];
    group.emplace(entry[0], entry[1][0].queued());
    return true;
  };
  return {{{"", outline_of({key_of(groups), measured}), advance}}};
}

Structure read_hopping(const Spelling& type, Reader& in) {
  const Section first_open = of_wide("first_open", in);
  std::vector<std::pair<i64, u32>> panes;  // The start of each, and its slot.
  for (u32 left = in.get<u32>(); left > 0; --left) panes.push_back({in.get<i64>(), in.get<u32>()});
  in.take(in.get<u32>() * sizeof(u32));  // The slots that are free.

  const SharedLayout group = shared(pair(layout_of(type[0]), layout_of(type[1])));
  const auto slots = std::make_shared<std::map<size_t, StoredTable>>();
  for (size_t slot = 0, count = read_length(in); slot < count; ++slot)
    slots->try_emplace(slot, group, in);
  const auto write_pane = [panes, slots](size_t pane, RowWriter& put) {
    const auto slot = slots->extract(panes[pane].second);
    if (!slot) fail_decoding("a window lacks some of its panes");
    const StoredArray& groups = slot.mapped().entries;
    for (size_t i = 0; i < groups.size(); ++i) put(panes[pane].first, groups[i]);
  };
  return {{of_numbered("", outline_of({word(), *group}), panes.size(), write_pane), first_open}};
}

void write_each(const Item& key, Item::Cursor items, RowWriter& put) {
  while (items.left() > 0) put(key, items.next());
}

Structure read_sessions(const Spelling& type, Reader& in) {
  const Section watermark = of_wide("watermark", in);
  const Layout key = layout_of(type[0]);
  const Layout session = record({word(), word(), word(), layout_of(type[1])});  // Start, end, rows.
  const Table open = read_table(key, sequence(session), in);
  const auto visit = [](const Item& entry, RowWriter& put) {
    write_each(entry[0], Item::Cursor(entry[1]), put);
  };
  return {{of_entries("", outline_of({key, session}), open, visit),
           of_array("due", pair(word(), pair(key, word())), in), watermark}};
}

Structure read_align(const Spelling& type, Reader& in) {
  const Layout entry = record({layout_of(type[1]), layout_of(type[0])});
  const SharedLayout both = shared(record({deque(entry), deque(entry)}));
  const auto write_side = [both, sides = Item::take(*both, in)](size_t side, RowWriter& put) {
    for (Item::Cursor items = sides[side].queued(); items.left() > 0;) put(side == 1, items.next());
  };
  return {{of_numbered("", outline_of({scalar(1), entry}), 2, write_side)}};
}

// Each key has the items that came in order of time, and the stragglers.
Structure read_asof_index(const Spelling& type, Reader& in) {
  const Layout entry = record({layout_of(type[1]), layout_of(type[2])});
  const Table histories =
      read_table(layout_of(type[0]), record({sequence(entry), sequence(entry)}), in);
  const auto visit = [](const Item& history, RowWriter& put) {
    for (const size_t half : {0, 1}) write_each(history[0], Item::Cursor(history[1][half]), put);
  };
  return {{of_entries("", outline_of({key_of(histories), entry}), histories, visit)}};
}

// Timelines.

Structure read_region(const Spelling& type, Reader& in) {
  Structure stores(1);
  for (size_t left = read_length(in); left > 0; --left)
    stores.push_back({of_value("frontier", sequence(layout_of(type[0])), in)});
  const StoredArray all_frontiers(layout_of(type[1]), in);
  stores[0] = {of_table(pair(layout_of({"String"}), layout_of(type[1])), word(), in)};
  return stores;
}

// Its arguments are the key, the value, the result and the time.
Structure read_timed_reduce(const Spelling& type, Reader& in) {
  const Table keys =
      read_table(layout_of(type[0]), record({list_head(), list_head(), scalar(4)}), in);
  Sections histories;
  for (const size_t field : {0, 1})
    histories.push_back(read_side({"TimedRows", {type[1 + field], type[3]}}, keys, field, in)[0]);
  histories[1].part = "results";
  return {histories};
}

// Its arguments are the item, the time, and that with the round if it is in a cycle.
Structure read_timed_threshold(const Spelling& type, Reader& in) {
  constexpr u8 kGiven = 2;  // The stage of an item that has had one update.
  const Layout item = layout_of(type[0]), time = layout_of(type[1]);
  Sections sections = read_timed_reduce({"", {type[0], {"Tuple"}, {"Tuple"}, type[2]}}, in)[0];
  const Table singles = read_table(item, time, in);
  const auto stages = std::make_shared<StoredArray>(scalar(1), in);
  const auto write_single = [singles, stages](size_t i, RowWriter& put) {
    if (singles->is_vacant[i]) return;
    const Item entry = singles->entries[i];
    (*stages)[i].as<u8>() == kGiven ? put(entry[0], true, entry[1]) : put(entry[0], false);
  };
  sections.push_back(of_numbered("single", outline_of({item, option(time)}),
                                 singles->entries.size(), write_single));
  sections.push_back(of_array("negative", pair(item, layout_of(type[2])), in));
  sections.push_back(of_value("example", pair(item, word()), in));
  return {sections};
}

Structure read_timed_changes(const Spelling& type, Reader& in) {
  return {{of_table(pair(layout_of(type[0]), layout_of(type[1])), word(), in)}};
}

// An item whose updates have all cancelled keeps its place in the order, by a difference of zero.
Structure read_as_of(const Spelling& type, Reader& in) {
  const Table items = read_table(layout_of(type[0]), list_head(), in);
  const Lists lists = read_listed_rows({"TimedRows", {{"Tuple"}, type[1]}}, in);
  const auto visit = [lists, zeros = std::string(lists->row().size, '\0')](const Item& entry,
                                                                           RowWriter& put) {
    if (entry[1][1].as<u32>() == 0) put(entry[0], Item(lists->row(), zeros));
    write_list(entry[0], entry[1], *lists, false, put);
  };
  return {{of_entries("", outline_of({key_of(items), lists->row()}), items, visit)}};
}

// Copies of a structure, each with its share of the keys.
Structure read_sharded(const Spelling& type, Reader& in) {
  Structure stores;  // At first, each with a section for each shard.
  for (size_t left = read_length(in); left > 0; --left) {
    const Structure shard = read_structure(type[0], in);
    stores.resize(shard.size());
    for (size_t i = 0; i < shard.size(); ++i)
      stores[i].insert(stores[i].end(), shard[i].begin(), shard[i].end());
  }
  if (stores.empty()) fail_decoding("an operator has no shards");
  for (Sections& sections : stores) {
    if (!sections.empty()) sections = {of_all(std::move(sections))};
  }
  return stores;
}

}  // namespace

Section of_bytes(std::string_view bytes) {
  return of_numbered("", outline(scalar(1)), bytes.size(),
                     [bytes](size_t i, RowWriter& put) { put(bytes[i]); });
}

std::vector<Sections> read_structure(const Spelling& type, Reader& in) {
  static const std::map<std::string_view, Structure (*)(const Spelling&, Reader&)> kReaders = {
      {"Align", read_align},
      {"AsOf", read_as_of},
      {"AsofIndex", read_asof_index},
      {"Counts", read_counts},
      {"Deferred", read_deferred},
      {"DeferredChanges", read_deferred_changes},
      {"Expiring", read_expiring},
      {"Groups", read_groups},
      {"Hopping", read_hopping},
      {"Integral", read_counts},
      {"Join", read_join},
      {"Log", read_log},
      {"MultiJoin", read_multi_join},
      {"RankedGrow", read_ranked_grow},
      {"RankedUnique", read_ranked_unique},
      {"Region", read_region},
      {"Rolling", read_rolling},
      {"Sessions", read_sessions},
      {"Sharded", read_sharded},
      {"Sieve", read_sieve},
      {"TimedChanges", read_timed_changes},
      {"TimedReduce", read_timed_reduce},
      {"TimedThreshold", read_timed_threshold},
      {"Unique", read_unique},
  };
  const auto reader = kReaders.find(type.name);
  return reader != kReaders.end() ? reader->second(type, in)
                                  : Structure{{of_value("", layout_of(type), in)}};
}

}  // namespace hf::format1
