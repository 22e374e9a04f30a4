// --watch: the current rows of the views, as tables that are drawn again in place.
#pragma once

#include <deque>
#include <string>

#include "hf/formats/columns.h"

namespace hf::host {

class Watch {
 public:
  // One view. In a tick in which it changes, it gets all of its rows, if it has any.
  class Panel {
   public:
    Panel(std::string name, const Shape& row)
        : name_(std::move(name)), columns_(io::columns_of(row)) {}

    void note_change() { has_changed_ = true; }
    void add_rows(std::string_view encoded, size_t count);

   private:
    friend Watch;
    struct Rows {
      std::string encoded;
      size_t count = 0;
    };

    std::string table(size_t most_rows) const;

    std::string name_;
    std::vector<io::Column> columns_;
    Rows shown_, arriving_;
    bool has_changed_ = false;
  };

  Panel& add_panel(const std::string& name, const Shape& row) {
    return panels_.emplace_back(name, row);
  }
  // At the end of a tick.
  void commit();
  bool is_stale() const { return is_stale_ && !panels_.empty(); }
  // What to write to stdout. On a terminal it replaces the frame before it.
  std::string next_frame();

 private:
  std::deque<Panel> panels_;
  bool is_stale_ = true;
  size_t lines_drawn_ = 0;
};

}  // namespace hf::host
