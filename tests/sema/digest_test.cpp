// Which edits leave a program the same, as far as its checkpoints are concerned.
#include "compiler/syntax/digest.h"

#include <gtest/gtest.h>

namespace hfc {
namespace {

std::string digest_of(const std::string& main, const std::vector<SourceFile>& others = {}) {
  Sources sources;
  sources.add({"/folder/main.hf", main});
  for (const SourceFile& other : others) sources.add(other);
  return source_digest(sources);
}

struct Edit {
  const char* before;
  const char* after;
};

TEST(SourceDigest, IsBlindToWhatCannotMatter) {
  const Edit edits[] = {
      {"a -> map(|x| x + 1) -> b;", "// Why.\na\n  -> map(|x| /* so */ x+1)\n  -> b;"},
      {"input a: i64; output b; a -> b;", "a -> b; output b; input a: i64;"},
      {"flow f() [i] -> [o] { i -> m; m = null(); }",
       "flow f() [i] -> [o] { m = null(); i -> m; }"},
      {"part p { a -> b; c -> d; }", "part p { c -> d; a -> b; }"},
      {"a -> map(|x| x) -> map(|x| x.x);", "a -> map(|y| y) -> map(|r#z| z.x);"},
      {"fn f(a: i64) { let a = a + 1; a }", "fn f(b: i64) { let mut_c = b + 1; mut_c }"},
      {"fn f(a: i64) { S { a, b: 1 } }", "fn f(n: i64) { S { a: n, b: 1 } }"},
      {"fn f(S { a, mut b }) { a + b }", "fn f(S { a: x, b: mut y }) { x + y }"},
      {"fn f(a) { match a { A(x) | B(x) if x > 0 => { x }, y @ _ => y, } }",
       "fn f(b) { match b { A(y) | B(y) if y > 0 => { y } x @ _ => x } }"},
      {"fn f(a) { if let Some(a) = a { a } else { a } }",
       "fn f(a) { if let Some(b) = a { b } else { a } }"},
      {"fn f(a) { for a in a { a; } a }", "fn f(a) { for b in a { b; } a }"},
      {"fn f(a) { let b = a.map(|b| b); b }", "fn f(a) { let c = a.map(|d| d); c }"},
      {"fn f(a) { matches!(a, Some(n) if n > 0) }", "fn f(a) { matches!(a, Some(m) if m > 0) }"},
      {R"(fn f(a) { format!("{{a}} {a:>3} {}", a) })",
       R"(fn f(b) { format!("{{a}} {b:>3} {}", b) })"},
      {R"(fn f(a) { assert!(a, "{a}") })", R"(fn f(b) { assert!(b, "{b}") })"},
      {"struct S { a: i64 } fn f(a) { g(a, (a, a), [a], h(a)) }",
       "struct S { a: i64, } fn f(a,) { g(a, (a, a,), [a,], h(a,),) }"},
  };
  for (const Edit& edit : edits)
    EXPECT_EQ(digest_of(edit.before), digest_of(edit.after)) << edit.after;
}

TEST(SourceDigest, SeesWhatCan) {
  const Edit edits[] = {
      {"a -> map(|x| x + 1) -> b;", "a -> map(|x| x + 2) -> b;"},
      {"a -> map(|(x, y)| x);", "a -> map(|(y, x)| x);"},
      {"a -> map(|x| (x));", "a -> map(|x| (x,));"},
      {"a -> map(|x| x.x);", "a -> map(|y| y.y);"},
      {"a -> map(|x| S { x });", "a -> map(|y| S { y });"},
      {"a -> map(|S { x, .. }| x);", "a -> map(|S { y, .. }| y);"},
      {"a -> aggregate(|max| max(max));", "a -> aggregate(|min| min(min));"},
      {"fn f(a) { let b = a; a }", "fn f(a) { let a = a; a }"},
      {"fn f(a) { { let b = 1; } b }", "fn f(a) { { let c = 1; } c }"},
      {"fn f(a) { if let Some(b) = a { 0 } else { b } }",
       "fn f(a) { if let Some(c) = a { 0 } else { c } }"},
      {"fn f(a) { match a { (b, 0) => { 0 } _ => b } }",
       "fn f(a) { match a { (c, 0) => { 0 } _ => c } }"},
      {"fn f(a) { match a { A => 0, _ => 1 } }", "fn f(a) { match a { B => 0, _ => 1 } }"},
      {"param k = 1; fn f(a) { match a { k => 0, _ => 1 } }",
       "param k = 1; fn f(a) { match a { j => 0, _ => 1 } }"},
      {R"(fn f(a, b) { format!("{a}") })", R"(fn f(b, a) { format!("{a}") })"},
      {R"(fn f(a) { format!("{}", "{a}") })", R"(fn f(b) { format!("{}", "{b}") })"},
      {R"(fn f(a) { vec!["{a}"] })", R"(fn f(b) { vec!["{b}"] })"},
      {"flow f() { a -> b; } c -> d;", "flow f() { c -> d; } a -> b;"},
      {"fn f() { g(); h(); }", "fn f() { h(); g(); }"},
  };
  for (const Edit& edit : edits)
    EXPECT_NE(digest_of(edit.before), digest_of(edit.after)) << edit.after;
}

TEST(SourceDigest, CoversTheUsersFilesAndNotTheLibrary) {
  const std::string main = R"(use "a.hf"; use "sub/b.hf"; use std::graph;)";
  const SourceFile a = {"/folder/a.hf", "const A = 1;"}, b = {"/folder/sub/b.hf", "const B = 1;"};
  const std::string digest = digest_of(main, {a, b, {"/std/graph.hf", "const C = 1;"}});
  EXPECT_EQ(digest, digest_of(main, {{"/std/graph.hf", "const C = 2;"}, b, a}));
  EXPECT_NE(digest, digest_of(main, {a, {b.path, "const B = 2;"}}));
  EXPECT_NE(digest, digest_of(main, {{a.path, b.text}, {b.path, a.text}}));
}

// Stored checkpoints hold this digest. If it changes, their programs are no longer recognised.
TEST(SourceDigest, NeverChanges) {
  EXPECT_EQ(
      digest_of(
          R"(use std::graph; param k: i64 = 1_0; #[ordered] input xs: (i64, Vec<f64>); output ys;
      struct S<T> { a: T, b: char } enum E { A, B(i64), C { d: bool } } type T = Option<S<u8>>;
      extern "f.h" { fn g(x: i64) -> i64; }
      fn f(e: E) -> i64 { let mut n = 0; while n < k { n += 1; } match e { E::C { d } if d => n >> 1, _ => -1 } }
      flow twice(h) [i] -> [o] { i -> map(h) -> o; }
      part p[2] { m = xs -> twice(|(a, _)| format!("{a:?}\n")) -> unique::<'static>(); }
      m -> [0]j; j = chain() -> ys; source_interval(1.5s) -> map(|t| S { a: t, b: 'c' }) -> null();)"),
      "7553d93dacf90e5b894a50b52b9f1af8");
}

}  // namespace
}  // namespace hfc
