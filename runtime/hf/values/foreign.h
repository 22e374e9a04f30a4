// How values pass to and from a user's extern C++ functions.
#pragma once

#include <exception>
#include <optional>
#include <string>
#include <vector>

#include "hf/values/builtins.h"
#include "hf/values/text.h"

namespace hf::foreign {

// An argument is passed as a standard type where there is one: std::string (which serves for
// std::string_view too), std::vector or std::optional. Anything else is passed as it is.
template <class T>
auto to_standard(const T& value) {
  if constexpr (std::is_same_v<T, f64>) {
    return canonical(value);
  } else if constexpr (std::is_same_v<T, String>) {
    return value.str();
  } else if constexpr (detail::kIsOption<T>) {
    using Standard = std::optional<decltype(to_standard(*value))>;
    return value.has_value() ? Standard(to_standard(*value)) : Standard();
  } else if constexpr (requires { value[0]; }) {
    std::vector<decltype(to_standard(value[0]))> items;
    for (const auto& item : value) items.push_back(to_standard(item));
    return items;
  } else {
    return value;
  }
}

// A result may be the hf type itself or anything standard that resembles it. It is checked, since
// nothing else keeps a number in range or text valid.
template <class T, class Result>
T from_standard(const Result& result, Site site) {
  if constexpr (std::is_same_v<T, String>) {
    if constexpr (std::is_pointer_v<Result>) {
      if (result == nullptr) fail(site, "the extern function gave a null pointer for a String");
    }
    const std::string_view bytes = result;
    if (!text::is_utf8(bytes)) fail(site, "the extern function gave text that is not UTF-8");
    return bytes;
  } else if constexpr (Integer<T> || std::is_same_v<T, char32_t>) {
    return hf::cast<T>(result, site);
  } else if constexpr (std::is_arithmetic_v<T> || std::is_same_v<T, Result>) {
    return static_cast<T>(result);
  } else if constexpr (detail::kIsOption<T>) {
    using Item = std::remove_cvref_t<decltype(*T())>;
    return result.has_value() ? T(from_standard<Item>(*result, site)) : T();
  } else if constexpr (requires(T items) { items.pop(); }) {
    T items;
    for (const auto& item : result) items.push(from_standard<typename T::Item>(item, site));
    return items;
  } else {
    // A std::pair, std::tuple or std::array, for a tuple or struct.
    T record{};
    record.fields([&]<class... Fields>(Fields&... fields) {
      [&]<size_t... at>(std::index_sequence<at...>) {
        using std::get;
        ((fields = from_standard<Fields>(get<at>(result), site)), ...);
      }
      (std::index_sequence_for<Fields...>());
    });
    return record;
  }
}

// Whatever the function throws becomes an error at its declaration.
template <class T, class Function, class... Arguments>
T call(Site site, const Function& function, const Arguments&... arguments) {
  try {
    if constexpr (std::is_same_v<T, Unit>) {
      function(to_standard(arguments)...);
      return {};
    } else {
      // In one expression, so that a view of an argument is still valid when it is copied.
      return from_standard<T>(function(to_standard(arguments)...), site);
    }
  } catch (const Error&) {
    throw;
  } catch (const std::exception& error) {
    fail(site, std::string("the extern function threw an exception: ") + error.what());
  } catch (...) {
    fail(site, "the extern function threw an exception");
  }
}

}  // namespace hf::foreign
