// A table, view or query. Until types are decided it is one node of the graph, which
// reads some streams and gives one. Then it writes the operators that it stands for.
#pragma once

#include <string>
#include <vector>

#include "compiler/sema/exprs/checker.h"
#include "compiler/sema/relational/pipelines.h"

namespace hfc::sema {

class Sugar;

// A stream that it reads. All but the item's type is filled in once the graph is wired.
struct Feed {
  Stream stream;
  Sugar* maker = nullptr;  // If the stream is what other sugar gives.
  bool is_sorted = false;  // If it is what a pipeline's sort gives.
};

// The rows of a query that has a `sort by`, before they are sorted.
struct Ordering {
  Rows rows;
  Variables keys;
  TypedExpr* result;
};

class Sugar {
 public:
  explicit Sugar(Checker& checker) : item(checker.exprs().solver().unknown()) {}
  Sugar(const Sugar&) = delete;
  Sugar& operator=(const Sugar&) = delete;
  virtual ~Sugar() = default;

  // Gives the solver its constraints.
  virtual void check() = 0;
  // The stream that it gives, in no order.
  virtual Stream write(PipelineWriter& out) = 0;
  // After write(). Null if its rows have no order.
  virtual const Ordering* ordering() const { return nullptr; }

  std::vector<Feed> feeds;
  Ty item;            // Of the stream that it gives.
  uint64_t bulk = 0;  // Likewise.
};

// The results of `rows`, which are some of an ordering's, in its order.
Stream write_sorted(const Ordering& ordering, const Rows& rows, PipelineWriter& out);

}  // namespace hfc::sema
