// The C functions that hf/_native.py declares. One that fails gives null, and hf_error() the cause.
#include <cerrno>

#include "arrow_data/batch_builder.h"
#include "compiler/infer/infer.h"
#include "hf/io/json.h"
#include "hf/system/system.h"
#include "python/native/session.h"

namespace hf::python {
namespace {

thread_local std::string last_text;

template <class Work>
auto guarded(const Work& work) -> decltype(work()) try {
  return work();
} catch (const io::ClosedPipe&) {
  last_text = "error: stdout is closed";
  return nullptr;
} catch (const std::exception& error) {
  last_text = error.what();
  return nullptr;
}

template <class Work>
void* done(Session* session, const Work& work) {
  return guarded([&] { return work(), session; });
}

// It lasts until this thread's next call.
const char* text_result(std::string text) { return (last_text = std::move(text)).c_str(); }

class RowsStream {
 public:
  static ArrowArrayStream of(const Rows& rows) {
    return {[](ArrowArrayStream* stream, ArrowSchema* schema) {
              return self(stream).builder_.export_schema(*schema), 0;
            },
            [](ArrowArrayStream* stream, ArrowArray* array) {
              return guarded([&] { return self(stream).next(*array), array; }) != nullptr ? 0 : EIO;
            },
            [](ArrowArrayStream*) { return last_text.c_str(); },
            [](ArrowArrayStream* stream) {
              delete &self(stream);
              stream->release = nullptr;
            },
            new RowsStream(rows)};
  }

 private:
  explicit RowsStream(const Rows& rows)
      : items_(rows.items), in_(items_.bytes), builder_(rows.shape) {}
  static RowsStream& self(ArrowArrayStream* stream) {
    return *static_cast<RowsStream*>(stream->private_data);
  }

  void next(ArrowArray& array) {
    constexpr size_t kBatchBytes = 64 << 20;
    array = {};
    // Some readers take the types from the first batch, so there is always one.
    if (items_.count == 0 && std::exchange(has_given_, true)) return;
    has_given_ = true;
    for (const size_t before = in_.rest().size();
         items_.count > 0 && before - in_.rest().size() < kBatchBytes; --items_.count)
      builder_.add(in_);
    builder_.export_rows(array);
  }

  host::HeldItems items_;
  io::ByteReader in_;
  arrow_data::BatchBuilder builder_;
  bool has_given_ = false;
};

}  // namespace

extern "C" {

const char* hf_error() { return last_text.c_str(); }

void* hf_frame(ArrowArrayStream* stream) {
  return guarded([&] { return new Frame(*stream); });
}
void hf_free_frame(Frame* frame) { delete frame; }
const char* hf_declare_frame(const char* name, const Frame* frame) {
  return guarded(
      [&] { return text_result(io::declare_table(frame->type.shape().value_or(Shape{}), name)); });
}
const char* hf_declare_json(const char* name, const char* lines) {
  return guarded([&] { return text_result(io::infer_table(io::read_memory(lines), name)); });
}

void* hf_open(const char* library, const char* const* params, size_t count) {
  return guarded([&] { return new Session(library, {params, params + count}); });
}
void hf_free_session(Session* session) { delete session; }
void* hf_add_frame(Session* session, const char* input, const Frame* frame, bool removes) {
  return done(session, [&] { session->add(input, *frame, removes); });
}
void* hf_add_json(Session* session, const char* input, const char* lines, bool removes) {
  return done(session, [&] { session->add(input, lines, removes); });
}
void* hf_tick(Session* session, int64_t now, bool finishes) {
  return done(session, [&] { finishes ? session->finish(now) : session->tick(now); });
}
void* hf_save(Session* session, const char* folder) {
  return done(session, [&] { session->save(folder); });
}
void* hf_load(Session* session, const char* folder) {
  return done(session, [&] { session->load(folder); });
}

void* hf_rows(const Session* session, const char* name, bool only_changes) {
  return guarded(
      [&] { return new Rows(only_changes ? session->changes(name) : session->view(name)); });
}
void hf_free_rows(Rows* rows) { delete rows; }
size_t hf_count_rows(const Rows* rows) { return rows->items.count; }
const char* hf_rows_json(const Rows* rows) {
  return guarded([&] {
    std::string json = "[";
    io::ByteReader in(rows->items.bytes);
    for (size_t i = 0; i < rows->items.count; ++i)
      io::append_json(json.append(i == 0 ? 0 : 1, ','), rows->shape, in);
    return text_result(json + "]");
  });
}
void* hf_rows_stream(const Rows* rows) {
  return guarded([&] { return new ArrowArrayStream(RowsStream::of(*rows)); });
}
void hf_free_stream(ArrowArrayStream* stream) {
  if (stream->release != nullptr) stream->release(stream);
  delete stream;
}

}  // extern "C"
}  // namespace hf::python
