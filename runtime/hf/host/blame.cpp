#include "hf/host/blame.h"

#include <string>

#include "hf/io/json.h"

namespace hf {

void Blame::operator()() const { throw ErrorInInputRow(error.what()); }

void Blame::show(std::string_view pattern, std::initializer_list<Column> columns) const {
  std::string item;
  const Column* next = columns.begin();
  for (const char c : pattern) {
    if (c != '%') {
      item += c;
      continue;
    }
    Bytes encoded;
    next->encode(encoded, next->value);
    item += to_json(next++->shape(), encoded.view());
  }
  fail_on_item(error, item);
}

void fail_on_encoded(const ProgramError& error, const Shape& shape, std::string_view item) {
  fail_on_item(error, to_json(shape, item));
}

}  // namespace hf
