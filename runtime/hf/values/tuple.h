// Tuples: plain aggregates with the members _0, _1 and so on, up to 32 of them.
#pragma once

#include "hf/values/generic.h"

namespace hf {

template <class... Ts>
struct Tuple;

using Unit = Tuple<>;
template <class A, class B>
using Pair = Tuple<A, B>;

// Makes a struct a record of the members named.
#define HF_FIELDS(...)                         \
  template <class Visit>                       \
  decltype(auto) fields(Visit&& visit) {       \
    return visit(__VA_ARGS__);                 \
  }                                            \
  template <class Visit>                       \
  decltype(auto) fields(Visit&& visit) const { \
    return visit(__VA_ARGS__);                 \
  }

template <class... Ts>
Shape tuple_shape() {
  return make_shape(Shape::Kind::Tuple, {&shape_of<Ts>...});
}

template <>
struct Tuple<> {
  HF_FIELDS()
  static Shape shape() { return tuple_shape<>(); }
};

// The empty half of a pair takes no space: keys and values are often (). Only empty members get the
// attribute, since on others it would let a neighbour live in padding that memcpy overwrites.
template <class A, class B>
requires(std::is_empty_v<A> && !std::is_empty_v<B>) struct Tuple<A, B> {
  [[no_unique_address]] A _0;
  B _1;
  HF_FIELDS(_0, _1)
  static Shape shape() { return tuple_shape<A, B>(); }
};

template <class A, class B>
requires(std::is_empty_v<B> && !std::is_empty_v<A>) struct Tuple<A, B> {
  A _0;
  [[no_unique_address]] B _1;
  HF_FIELDS(_0, _1)
  static Shape shape() { return tuple_shape<A, B>(); }
};

// HF_AFTER_n(M) is M(1) ... M(n).
// clang-format off
#define HF_AFTER_0(M)
#define HF_AFTER_1(M) HF_AFTER_0(M) M(1)
#define HF_AFTER_2(M) HF_AFTER_1(M) M(2)
#define HF_AFTER_3(M) HF_AFTER_2(M) M(3)
#define HF_AFTER_4(M) HF_AFTER_3(M) M(4)
#define HF_AFTER_5(M) HF_AFTER_4(M) M(5)
#define HF_AFTER_6(M) HF_AFTER_5(M) M(6)
#define HF_AFTER_7(M) HF_AFTER_6(M) M(7)
#define HF_AFTER_8(M) HF_AFTER_7(M) M(8)
#define HF_AFTER_9(M) HF_AFTER_8(M) M(9)
#define HF_AFTER_10(M) HF_AFTER_9(M) M(10)
#define HF_AFTER_11(M) HF_AFTER_10(M) M(11)
#define HF_AFTER_12(M) HF_AFTER_11(M) M(12)
#define HF_AFTER_13(M) HF_AFTER_12(M) M(13)
#define HF_AFTER_14(M) HF_AFTER_13(M) M(14)
#define HF_AFTER_15(M) HF_AFTER_14(M) M(15)
#define HF_AFTER_16(M) HF_AFTER_15(M) M(16)
#define HF_AFTER_17(M) HF_AFTER_16(M) M(17)
#define HF_AFTER_18(M) HF_AFTER_17(M) M(18)
#define HF_AFTER_19(M) HF_AFTER_18(M) M(19)
#define HF_AFTER_20(M) HF_AFTER_19(M) M(20)
#define HF_AFTER_21(M) HF_AFTER_20(M) M(21)
#define HF_AFTER_22(M) HF_AFTER_21(M) M(22)
#define HF_AFTER_23(M) HF_AFTER_22(M) M(23)
#define HF_AFTER_24(M) HF_AFTER_23(M) M(24)
#define HF_AFTER_25(M) HF_AFTER_24(M) M(25)
#define HF_AFTER_26(M) HF_AFTER_25(M) M(26)
#define HF_AFTER_27(M) HF_AFTER_26(M) M(27)
#define HF_AFTER_28(M) HF_AFTER_27(M) M(28)
#define HF_AFTER_29(M) HF_AFTER_28(M) M(29)
#define HF_AFTER_30(M) HF_AFTER_29(M) M(30)
#define HF_AFTER_31(M) HF_AFTER_30(M) M(31)

#define HF_PARAMETER(i) , class T##i
#define HF_TYPE(i) , T##i
#define HF_MEMBER(i) T##i _##i;
#define HF_NAME(i) , _##i
#define HF_TUPLE(last)                                                            \
  template <class T0 HF_AFTER_##last(HF_PARAMETER)>                               \
  struct Tuple<T0 HF_AFTER_##last(HF_TYPE)> {                                     \
    T0 _0;                                                                        \
    HF_AFTER_##last(HF_MEMBER)                                                    \
    HF_FIELDS(_0 HF_AFTER_##last(HF_NAME))                                        \
    static Shape shape() { return tuple_shape<T0 HF_AFTER_##last(HF_TYPE)>(); }   \
  };

HF_TUPLE(0) HF_TUPLE(1) HF_TUPLE(2) HF_TUPLE(3) HF_TUPLE(4) HF_TUPLE(5) HF_TUPLE(6)
HF_TUPLE(7) HF_TUPLE(8) HF_TUPLE(9) HF_TUPLE(10) HF_TUPLE(11) HF_TUPLE(12) HF_TUPLE(13)
HF_TUPLE(14) HF_TUPLE(15) HF_TUPLE(16) HF_TUPLE(17) HF_TUPLE(18) HF_TUPLE(19) HF_TUPLE(20)
HF_TUPLE(21) HF_TUPLE(22) HF_TUPLE(23) HF_TUPLE(24) HF_TUPLE(25) HF_TUPLE(26) HF_TUPLE(27)
HF_TUPLE(28) HF_TUPLE(29) HF_TUPLE(30) HF_TUPLE(31)

#undef HF_PARAMETER
#undef HF_TYPE
#undef HF_MEMBER
#undef HF_NAME
#undef HF_TUPLE
    // clang-format on

    template <class... Ts>
    Tuple(Ts...) -> Tuple<Ts...>;

}  // namespace hf
