// What every lattice can do: merge_into, delta and for_each_atom.
//
// A lattice is an Option or a record of lattices, or a class (lattices.h, union_find.h) with:
//
//   bool merge(const L& other)                Whether it grew.
//   bool keep_beyond(const L& old)            Becomes Δ(this ⊔ old, old); whether that is growth.
//   bool clear()                              Drops all that it can; whether it is now a bottom.
//   bool split(visit) const                   Visits its atoms above clear(); whether it has any.
//
// The last three treat a part with no bottom alike: it stays whole.
#pragma once

#include "hf/values/generic.h"
#include "hf/values/option.h"

namespace hf {

template <class L>
concept LatticeClass = requires(L value) {
  value.keep_beyond(value);
};

namespace detail {

template <class T>
inline constexpr bool kIsOption = false;
template <class T>
inline constexpr bool kIsOption<Option<T>> = true;

// Whether f(field of a, field of b) was true for any field. It is called for all of them.
template <class A, class B, class F>
bool any_field(A& a, B& b, const F& f) {
  bool any = false;
  a.fields([&](auto&... xs) { b.fields([&](auto&... ys) { HF_FOR_EACH(any |= f(xs, ys)); }); });
  return any;
}

}  // namespace detail

// into = into ⊔ other; true if that is more than it was. The cost follows the smaller side.
template <class L>
bool merge_into(L& into, const L& other) {
  if constexpr (detail::kIsOption<L>) {
    if (!other.has_value()) return false;
    if (into.has_value()) return hf::merge_into(*into, *other);
    into = other;
    return true;
  } else if constexpr (LatticeClass<L>) {
    return into.merge(other);
  } else {
    return detail::any_field(into, other, [](auto& x, auto& y) { return hf::merge_into(x, y); });
  }
}

template <class L>
L merge(L a, const L& b) {
  hf::merge_into(a, b);
  return a;
}

namespace detail {

template <class L>
bool keep_beyond(L& value, const L& old) {
  if constexpr (kIsOption<L>) {
    if (value.has_value() && (!old.has_value() || keep_beyond(*value, *old))) return true;
    value = L();
    return false;
  } else if constexpr (LatticeClass<L>) {
    return value.keep_beyond(old);
  } else {
    return any_field(value, old, [](auto& x, auto& y) { return detail::keep_beyond(x, y); });
  }
}

template <class L>
bool clear(L& value) {
  if constexpr (kIsOption<L>) {
    value = L();
    return true;
  } else if constexpr (LatticeClass<L>) {
    return value.clear();
  } else {
    return !any_field(value, value, [](auto& x, auto&) { return !detail::clear(x); });
  }
}

template <class L, class Visit>
bool split(const L& value, const Visit& visit);

// For the contents of Some or the value of a key, whose mere presence counts.
template <class L, class Visit>
void split_or_keep(const L& value, const Visit& visit) {
  if (!detail::split(value, visit)) visit(value);
}

template <class L, class Visit>
bool split(const L& value, const Visit& visit) {
  if constexpr (kIsOption<L>) {
    if (value.has_value()) split_or_keep(*value, [&](const auto& atom) { visit(L(atom)); });
    return value.has_value();
  } else if constexpr (LatticeClass<L>) {
    return value.split(visit);
  } else {
    L atom = value;
    detail::clear(atom);
    return any_field(atom, value, [&]<class Field>(Field& slot, const Field& field) {
      const Field cleared = slot;
      const bool any = detail::split(field, [&](const Field& part) {
        slot = part;
        visit(std::as_const(atom));
      });
      slot = cleared;
      return any;
    });
  }
}

}  // namespace detail

// Δ(p ⊔ q, q): the least value that lifts q to p ⊔ q; None if q is there already. So p may be the
// new whole, or only what was added.
template <class L>
Option<L> delta(const L& p, const L& q) {
  L growth = p;
  return detail::keep_beyond(growth, q) ? Option<L>(std::move(growth)) : Option<L>();
}

// Calls visit(atom) for parts that cannot be split further and merge to `value`. A bottom has none.
template <class L, class Visit>
void for_each_atom(const L& value, const Visit& visit) {
  if (detail::split(value, visit)) return;
  if (L cleared = value; !detail::clear(cleared)) visit(value);
}

}  // namespace hf
