// What a GET asks of a view: which rows, in which order and format.
#pragma once

#include <map>
#include <string>

#include "web/served_views.h"

namespace hf::web {

// Ends a request with that status and text.
struct Refusal {
  int status;
  std::string cause;
};

struct Page {
  std::string text, content_type;
  uint64_t total = 0;  // Of the rows that pass the filters.
};

// Throws Refusal.
Page query_view(ServedViews& views, const ServedViews::View& view,
                const std::multimap<std::string, std::string>& settings, bool wants_csv);

}  // namespace hf::web
