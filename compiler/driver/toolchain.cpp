#include "compiler/driver/toolchain.h"

#include <fmt/core.h>
#include <llvm/ADT/SmallString.h>
#include <llvm/ADT/SmallVector.h>
#include <llvm/Support/Allocator.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/Program.h>
#include <llvm/Support/StringSaver.h>

#include <algorithm>
#include <optional>
#include <set>
#include <utility>
#include <vector>

#include "compiler/driver/command.h"
#include "compiler/driver/compile.h"
#include "compiler/driver/files.h"
#include "compiler/driver/subprocess.h"

namespace hfc {
namespace {

using Words = std::vector<std::string>;

Words operator+(Words first, const Words& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

// As a shell would split them, quotes included. No shell is ever run.
Words split_words(const std::string& text) {
  llvm::BumpPtrAllocator arena;
  llvm::StringSaver saver(arena);
  llvm::SmallVector<const char*> words;
  llvm::cl::TokenizeGNUCommandLine(text, saver, words);
  return {words.begin(), words.end()};
}

std::optional<std::string> find_tool(const std::string& name) {
  const auto path = llvm::sys::findProgramByName(name);
  if (!path || !llvm::sys::fs::can_execute(*path)) return std::nullopt;
  return *path;
}

bool is_clang(const std::string& word) {
  llvm::SmallString<256> target(word);
  llvm::sys::fs::real_path(word, target);
  return llvm::sys::path::filename(word).contains("clang") ||
         llvm::sys::path::filename(target).contains("clang");
}

Words with_flags(const Words& compiler, const Installation& installation, bool optimize) {
  Words flags = {"-std=c++20", optimize ? "-O2" : "-O0",       "-pthread", "-pipe",
                 "-w",         "-I" + installation.include_dir};
  // Comparing the deepest type that the language allows takes several templates for each level.
  flags.emplace_back("-ftemplate-depth=8192");
  if (std::ranges::any_of(compiler, is_clang)) flags.emplace_back("-fbracket-depth=4096");
  return compiler + flags + split_words(HFC_PROGRAM_FLAGS) +
         split_words(environment("HFC_CXXFLAGS"));
}

Words fast_linker_flags() {
  for (const std::string name : {"mold", "lld", "gold"}) {
    if (find_tool("ld." + name)) return {"-fuse-ld=" + name};
  }
  return {};
}

// So that a program finds libhf_cluster.so, should its options ask for it.
Words library_path_flags(const Installation& installation) {
  return {"-Xlinker", "-rpath", "-Xlinker",
          llvm::sys::path::parent_path(installation.runtime_library).str()};
}

Words runtime_headers(const Installation& installation) {
  Words paths;
  std::error_code error;
  for (llvm::sys::fs::recursive_directory_iterator at(installation.include_dir + "/hf", error), end;
       at != end && !error; at.increment(error)) {
    if (at->path().ends_with(".h")) paths.push_back(at->path());
  }
  if (paths.empty() || !llvm::sys::fs::exists(installation.runtime_library)) {
    throw CommandError(fmt::format("the runtime is missing: hfc needs '{}/hf' and '{}'",
                                   installation.include_dir, installation.runtime_library));
  }
  std::ranges::sort(paths);
  return paths;
}

// The user's headers, and where to look for them: beside the files that name them.
struct Externs {
  std::set<std::string> headers;
  Words flags;
};

void add_externs(const Program& program, Externs& externs) {
  for (const Function& function : program.functions) {
    if (function.header.empty() || !externs.headers.insert(function.header).second) continue;
    llvm::SmallString<256> source(program.sources[function.range.file].path);
    llvm::sys::fs::make_absolute(source);
    externs.flags.push_back("-iquote" + llvm::sys::path::parent_path(source).str());
  }
}

class Toolchain {
 public:
  Toolchain(bool optimize, bool reads_format1, Product product)
      : installation_(find_installation()),
        compiler_(
            with_flags(find_compiler(), installation_, optimize) +
            (product == Product::SharedLibrary ? Words{"-fPIC", "-fvisibility=hidden"} : Words{})),
        libraries_((product == Product::SharedLibrary
                        ? Words{"-shared", "-Wl,--exclude-libs,ALL,-z,defs"}
                        : Words{}) +
                   split_words(environment("HFC_LDFLAGS")) +
                   Words(reads_format1 ? 1 : 0, installation_.format1_library) +
                   Words{installation_.runtime_library} + split_words(HFC_RUNTIME_LINK_FLAGS) +
                   library_path_flags(installation_)),
        headers_(runtime_headers(installation_)) {}

  Executable build(const std::string& source, const Externs& externs) const {
    CacheEntry entry = cache_.get(program_key(source, externs), "program",
                                  [&](const CacheEntry& made, const std::string& path) {
                                    compile(made, source, externs, path);
                                  });
    std::string path = entry.path("program");
    return {std::move(entry), std::move(path)};
  }

 private:
  CacheKey compiler_key() const {
    CacheKey key;
    for (const std::string& word : compiler_) key.add(word);
    return key.add_stamp(compiler_.front());
  }

  CacheKey program_key(const std::string& source, const Externs& externs) const {
    CacheKey key = compiler_key().add(source);
    for (const std::string& header : headers_) key.add_contents(header);
    for (const std::string& word : libraries_) {
      key.add(word);
      if (llvm::sys::fs::is_regular_file(word)) key.add_contents(word);
    }
    if (!externs.headers.empty()) key.add(preprocess(externs));
    return key;
  }

  // The user's headers with all that they include.
  std::string preprocess(const Externs& externs) const {
    std::string includes;
    for (const std::string& header : externs.headers) includes += "#include \"" + header + "\"\n";
    const CacheEntry entry =
        cache_.get(CacheKey().add(includes), "externs.h",
                   [&](const CacheEntry&, const std::string& path) { write_file(path, includes); });
    const Outcome outcome =
        run_subprocess(compiler_ + externs.flags + Words{"-E", "-xc++", entry.path("externs.h")});
    if (!outcome.succeeded) {
      throw CommandError("the headers of the extern blocks cannot be read:\n" + outcome.messages);
    }
    return outcome.output;
  }

  // An entry whose prelude.h is precompiled. It is keyed by stamps, as clang checks those.
  CacheEntry precompile() const {
    CacheKey key = compiler_key();
    for (const std::string& header : headers_) key.add_stamp(header);
    return cache_.get(key, "prelude.h.gch", [&](const CacheEntry& made, const std::string& path) {
      write_file(made.path("prelude.h"), "#include \"hf/runtime.h\"\n");
      const Outcome outcome =
          run_subprocess(compiler_ + Words{"-xc++-header", made.path("prelude.h"), "-o", path});
      if (!outcome.succeeded) {
        throw CommandError(fmt::format("'{}' cannot compile the runtime, which needs C++20:\n{}",
                                       compiler_.front(), outcome.messages));
      }
    });
  }

  void compile(const CacheEntry& entry, const std::string& source, const Externs& externs,
               const std::string& path) const {
    write_file(entry.path("program.cpp"), source);
    const Words plain =
        compiler_ + externs.flags + Words{entry.path("program.cpp"), "-o", path} + libraries_;
    const CacheEntry prelude = precompile();
    if (run_subprocess(plain + fast_linker_flags() + Words{"-include", prelude.path("prelude.h")})
            .succeeded) {
      return;
    }
    // The fault may lie with the short cuts: a linker that this compiler does not know, say.
    const Outcome outcome = run_subprocess(plain);
    if (outcome.succeeded) return;
    if (outcome.messages.find("__gxx_personality_v0") != std::string::npos) {
      throw CommandError(fmt::format(
          "'{}' does not link the C++ library; CXX should name g++ or clang++, not gcc or clang",
          compiler_.front()));
    }
    throw CommandError(fmt::format(
        "'{}' failed on {}\n{}\n{}", compiler_.front(), entry.path("program.cpp"), outcome.messages,
        externs.headers.empty()
            ? "Unless the machine or HFC_CXXFLAGS is at fault, this is a bug in hfc."
            : "Check that the extern declarations match their C++, and that HFC_LDFLAGS names "
              "what defines them."));
  }

  Installation installation_;
  Words compiler_;  // With its flags.
  Words libraries_;
  Words headers_;
  Cache cache_;
};

}  // namespace

// $CXX may be a path with spaces in it, or several words such as "ccache g++".
Words find_compiler() {
  const std::string chosen = environment("CXX");
  Words words = split_words(chosen);
  if (words.empty()) {
    for (const char* name : {"c++", "g++", "clang++"}) {
      if (const auto path = find_tool(name)) return {*path};
    }
  } else if (const auto whole = find_tool(chosen)) {
    return {*whole};
  } else if (const auto first = find_tool(words.front())) {
    words.front() = *first;
    return words;
  }
  throw CommandError(
      fmt::format("no C++ compiler: {}\n"
                  "  Install g++ or clang++, or name one in CXX. 'hfc run --interpret' needs none.",
                  words.empty() ? "none of c++, g++ and clang++ is on PATH"
                                : fmt::format("CXX is '{}', which cannot be run", chosen)));
}

Executable build_executable(const Plans& plans, bool optimize, Product product) {
  Externs externs;
  add_externs(plans.process.declarations, externs);
  if (plans.cluster) add_externs(plans.cluster->declarations, externs);
  return Toolchain(optimize, !plans.format1_guide.empty(), product)
      .build(emit_program(plans, product), externs);
}

}  // namespace hfc
