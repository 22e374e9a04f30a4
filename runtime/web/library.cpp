// libhf_web.so: the routes of --serve, and the connector that ties them to a run.
#include "hf/formats/reader.h"
#include "hf/formats/text/unicode.h"
#include "hf/program/web_library.h"
#include "web/listener.h"
#include "web/measures.h"
#include "web/tick_requests.h"
#include "web/view_query.h"

namespace hf::web {

extern const char* const kPage;  // page.html, by way of CMake.

namespace {

using httplib::Request;
using httplib::Response;

std::string read_body(const Request& request, const httplib::ContentReader& content) {
  constexpr size_t kMostBytes = 64 << 20;
  if (request.is_multipart_form_data())
    throw Refusal{415, "send the rows as the body itself, and not in a form"};
  std::string body;
  const bool is_whole = content([&](const char* bytes, size_t size) {
    return body.append(bytes, size).size() <= kMostBytes;
  });
  if (body.size() > kMostBytes) throw Refusal{413, "a request may have 64 MiB of rows"};
  if (!is_whole) throw Refusal{400, "the body is cut short"};
  return body;
}

io::Block parse_rows(const TickRequests::Table& table, const std::string& body,
                     const std::string& content_type) try {
  io::ReadSettings settings = table.settings;
  const auto is = [&](const char* word) {
    return io::lowercase(content_type).find(word) != std::string::npos;
  };
  settings.format = is("csv")                                 ? io::Format::Csv
                    : is("tab-separated")                     ? io::Format::Tsv
                    : settings.format == io::Format::Debezium ? settings.format
                    : is("json")                              ? io::Format::JsonLines
                                                              : io::Format::Unknown;
  settings.use_cells = false;
  if (settings.format == io::Format::Unknown && io::trim(body).starts_with('['))
    settings.format = io::Format::JsonLines;
  // Only a file of that name may be one array.
  io::Reader reader(io::read_memory(body),
                    settings.format == io::Format::JsonLines ? "body.json" : "body", *table.shape,
                    settings);
  io::Block rows;
  for (io::Block block; reader.next(block) != io::Reader::Status::End;) rows.append(block);
  return rows;
} catch (const Error& error) {
  throw Refusal{400, error.what()};
}

class WebConnector final : public host::Connector {
 public:
  WebConnector(host::ConnectorContext run, const Definition& definition,
               const host::Options& options, std::function<host::RunStats()> stats)
      : run_(std::move(run)),
        definition_(definition),
        outline_(host::Outline::parse(definition.outline)),
        requests_(std::move(stats)),
        listener_(options) {
    for (const host::ViewChanges& view : options.view_changes)
      view_outputs_.emplace_back(view.name, view.output);
    add_routes();
  }
  ~WebConnector() override { stop(); }

  std::unique_ptr<host::Feed> make_feed(host::FeedContext& context,
                                        const Definition::Stream& stream, host::Feed::Pace /*pace*/,
                                        const host::InputOptions& options) override {
    const std::string name = stream.name.substr(0, stream.name.find(' '));
    const Definition::Stream& table =
        *std::ranges::find(definition_.inputs, name, &Definition::Stream::name);
    auto feed = std::make_unique<host::QueuedFeed>(context, stream);
    requests_.tables[name] = {&table.shape, options.read, feed.get()};
    return feed;
  }
  Sink& make_sink(const Definition::Stream& stream,
                  const host::OutputOptions& /*options*/) override {
    return views_.add(stream);
  }

  void start() override {
    for (ServedViews::View& view : views_.all()) {
      const bool is_whole =
          run_.logged_rows(view.stream, [&](io::Change row) { view.rows.apply(row); });
      if (!is_whole && !run_.state.empty())
        throw Error("error: --serve: the state in " + run_.state +
                    " has lost the log of the view " + view.stream.name);
    }
    run_.say("note: serving on " + listener_.url());
  }
  int descriptor() const override { return requests_.descriptor(); }
  bool poll() override { return requests_.poll(), false; }
  // No request is answered from a state that is still being recovered.
  void commit() override {
    views_.commit();
    requests_.commit();
    if (!run_.is_repeating()) listener_.start();
  }
  void answered() override { listener_.start(); }
  void close() override { stop(); }

 private:
  void stop() {
    requests_.close();
    views_.end_subscriptions();
    listener_.stop();
  }

  ServedViews::View& view_in(const Request& request) {
    if (ServedViews::View* const view = views_.find(request.matches[1])) return *view;
    std::string names;
    for (const auto& [name, output] : view_outputs_) names += " " + name;
    throw Refusal{404, "there is no view " + io::excerpt(request.matches[1].str()) +
                           "; the program has" + (names.empty() ? " none" : names)};
  }

  void get_view(const Request& request, Response& response) {
    const Page page = query_view(views_, view_in(request), request.params,
                                 request.get_header_value("Accept").starts_with("text/csv"));
    response.set_header("X-Total-Count", std::to_string(page.total));
    response.set_content(page.text, page.content_type);
  }

  void stream_changes(const Request& request, Response& response) {
    const std::shared_ptr<Subscription> subscription = views_.subscribe(view_in(request));
    if (!subscription) throw Refusal{503, "too many clients are following changes"};
    response.set_chunked_content_provider(
        "text/event-stream", [subscription](size_t /*offset*/, httplib::DataSink& sink) {
          const std::optional<std::string> events = subscription->take();
          if (!events) sink.done();
          return !events || sink.write(events->data(), events->size());
        });
  }

  void post_rows(const Request& request, Response& response,
                 const httplib::ContentReader& content) {
    const std::string body = read_body(request, content);
    const auto table = requests_.tables.find(request.matches[1]);
    if (table == requests_.tables.end())
      throw Refusal{
          404, "there is no table " + io::excerpt(request.matches[1].str()) + " that takes rows"};
    io::Block rows = parse_rows(table->second, body, request.get_header_value("Content-Type"));
    const size_t count = rows.count;
    if (!requests_.post(table->second, std::move(rows)))
      throw Refusal{503, "the program has stopped, and has not taken these rows"};
    response.set_content("{\"rows\":" + std::to_string(count) + "}\n", "application/json");
  }

  void add_routes() {
    httplib::Server& routes = listener_.routes();
    routes.Get("/views/([^/]{1,256})",
               [this](const Request& request, Response& response) { get_view(request, response); });
    routes.Get("/views/([^/]{1,256})/changes", [this](const Request& request, Response& response) {
      stream_changes(request, response);
    });
    routes.Post("/tables/([^/]{1,256})", [this](const Request& request, Response& response,
                                                const httplib::ContentReader& content) {
      post_rows(request, response, content);
    });
    routes.Get("/healthz", [](const Request&, Response& response) {
      response.set_content("ok\n", "text/plain");
    });
    routes.Get("/metrics", [this](const Request&, Response& response) {
      response.set_content(prometheus_text(requests_.stats()),
                           "text/plain; version=0.0.4; charset=utf-8");
    });
    routes.Get("/plan", [this](const Request&, Response& response) {
      response.set_content(plan_json(definition_, outline_, view_outputs_, requests_.stats()),
                           "application/json");
    });
    routes.Get("/", [](const Request&, Response& response) {
      response.set_header(
          "Content-Security-Policy",
          "default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; img-src "
          "data:; connect-src 'self'; frame-ancestors 'none'");
      response.set_content(kPage, "text/html; charset=utf-8");
    });
  }

  const host::ConnectorContext run_;
  const Definition& definition_;
  const host::Outline outline_;
  std::vector<std::pair<std::string, size_t>> view_outputs_;
  ServedViews views_;
  TickRequests requests_;
  Listener listener_;
};

std::unique_ptr<host::Connector> serve(const host::ConnectorContext& context,
                                       const Definition& definition, const host::Options& options,
                                       std::function<host::RunStats()> stats) {
  return std::make_unique<WebConnector>(context, definition, options, std::move(stats));
}

}  // namespace
}  // namespace hf::web

extern "C" const hf::host::WebLibrary hf_web_library = {hf::host::WebLibrary::kStamp,
                                                        hf::web::serve};
