// What needs to know the values behind a relation's numbers.
#pragma once

#include <span>

#include "hf/datalog/database.h"
#include "hf/datalog/relation.h"

namespace hf::datalog {

// Null for a column that is its own number.
using Columns = std::vector<Numbering*>;

// Visits a batch of tuples in an order that does not depend on how their values are numbered.
void visit_in_order(const SetsByKey& batch, const Columns& columns, i64 weight, TupleVisitor visit);

// Marks the places of the values that a relation has.
void mark_values(const Relation& relation, const Columns& columns, const Numbering& numbering,
                 bool* used);

}  // namespace hf::datalog
