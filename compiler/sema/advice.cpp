#include "compiler/sema/advice.h"

namespace hfc::sema {
namespace {

// Names from Rust, Hydroflow and SQL, each between spaces.
constexpr std::pair<std::string_view, std::string_view> kForeignNames[] = {
    {" f32 float double ", "the float type is `f64`"},
    {" int i128 u128 ", "the widest integer is `i64`"},
    {" Result Ok Err ", "use an `Option`, as `parse` does, or an enum of your own"},
    {" Box Rc ", "everything is a value: write the inner type"},
    {" mem ", "everything is a value: copy it, or swap with `(a, b) = (b, a)`"},
    {" Ordering ", "`cmp` gives -1, 0 or 1"},
    {" desc descending ", "for descending order, wrap the key in `Reverse(...)`"},
    {" iter ", "write the items as a Vec: `[x]`, `[x; n]` or `0..n`"},
    {" avg average ", "the aggregate is called `mean`"},
    {" distinct dedup ", "the operator is called `unique`"},
    {" source_stdin source_file source_json ",
     "declare an `input`, and give it a file with `--in NAME=PATH`"},
    {" dest_file ", "declare an `output`, and give it a file with `--out NAME=PATH`"},
};

}  // namespace

std::string advise(const Module& from, std::string_view name,
                   const std::vector<std::string>& candidates) {
  const std::string module =
      from.standard != nullptr ? from.standard->home_of(std::string(name)) : "";
  if (!module.empty() && find_module(from, module) == nullptr)
    return fmt::format("it is in the standard library: add `use std::{};`", module);
  const std::string word = fmt::format(" {} ", name);
  for (const auto& [names, advice] : kForeignNames) {
    if (names.find(word) != std::string_view::npos) return std::string(advice);
  }
  return suggest(name, candidates);
}

}  // namespace hfc::sema
