#include <crosswave/result_file.hpp>

#include <fmt/format.h>
#include <nlohmann/json.hpp>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <fstream>
#include <sstream>

namespace crosswave {

using json = nlohmann::ordered_json;

namespace {

// Each record's keys are listed once, in a fields() function that serves writing and reading.
struct writer {
  json& object;

  template <class T>
  void required(const char* key, const T& value) const {
    object[key] = value;
  }
  void required(const char* key, const std::optional<double>& value) const {
    object[key] = value ? json(*value) : json(nullptr);
  }
  void required(const char* key, status value) const { object[key] = name_of(value); }

  template <class T>
  void optional(const char* key, const T& value) const {
    if (value != T{}) {
      required(key, value);
    }
  }
};

struct reader {
  const json& object;

  template <class T>
  void required(const char* key, T& value) const {
    object.at(key).get_to(value);
  }
  void required(const char* key, std::optional<double>& value) const {
    value = object.at(key).is_null() ? std::nullopt : std::optional{object.at(key).get<double>()};
  }
  void required(const char* key, status& value) const {
    const auto name = object.at(key).get<std::string>();
    for (const status known : {status::skipped, status::passed, status::not_run, status::slow,
                               status::timed_out, status::wrong}) {
      if (name == name_of(known)) {
        value = known;
        return;
      }
    }
    throw error{failure::bad_input, fmt::format("'{}' is not a status", name)};
  }

  template <class T>
  void optional(const char* key, T& value) const {
    if (object.contains(key)) {
      required(key, value);
    }
  }
};

template <class T, class Record>
concept is = std::same_as<std::remove_const_t<T>, Record>;

void fields(auto key, is<cell> auto& record) {
  key.required("source", record.source);
  key.required("destination", record.destination);
  key.required("initiator", record.initiator);
  key.required("bytes", record.bytes);
  key.required("value", record.value);
  key.required("unit", record.unit);
  key.required("status", record.outcome);
  key.optional("reason", record.reason);
  key.optional("samples", record.samples);
  key.optional("labels", record.labels);
  key.optional("notes", record.notes);
  key.optional("figures", record.figures);
}

void fields(auto key, is<result> auto& record) {
  key.required("name", record.name);
  key.required("status", record.outcome);
  key.required("reason", record.reason);
  key.optional("tags", record.tags);
  key.optional("seconds", record.wall_seconds);
  key.required("cells", record.cells);
}

void fields(auto key, is<finding> auto& record) {
  key.required("suspects", record.suspects);
  key.required("text", record.text);
}

void fields(auto key, is<device_record> auto& record) {
  key.required("id", record.id);
  key.required("name", record.name);
  key.required("uuid", record.uuid);
  key.required("pci", record.pci);
  key.required("host", record.host);
  key.required("index", record.index);
  key.optional("architecture", record.architecture);
  key.optional("memory_bytes", record.memory_bytes);
}

void fields(auto key, is<environment> auto& record) {
  key.required("backend", record.build.backend);
  key.required("simulated", record.build.simulated);
  key.required("aliased", record.aliased);
  key.optional("version", record.version);
  key.optional("compiler", record.build.compiler);
  key.optional("architectures", record.build.architectures);
  key.optional("runtime", record.versions.runtime);
  key.optional("driver", record.versions.driver);
  key.optional("seed", record.seed);
  key.required("devices", record.devices);
}

void fields(auto key, is<report> auto& record) {
  key.required("environment", record.environment);
  key.required("results", record.results);
  key.required("findings", record.findings);
}

template <class T>
concept stored_record = requires(reader key, T record) { fields(key, record); };

}  // namespace

// Found by nlohmann::json through the records' namespace.
template <stored_record Record>
static void to_json(json& object, const Record& record) {
  fields(writer{object}, record);
}

template <stored_record Record>
static void from_json(const json& object, Record& record) {
  fields(reader{object}, record);
}

std::string to_json(const report& contents) {
  json document{{"format", result_format}};
  fields(writer{document}, contents);
  return document.dump(2, ' ', false, json::error_handler_t::replace) + '\n';
}

report report_from_json(std::string_view text) {
  try {
    const json document = json::parse(text);
    if (document.at("format") != result_format) {
      throw error{failure::bad_input,
                  fmt::format("it has format {}, and this crosswave reads format {}",
                              document.at("format").dump(), result_format)};
    }
    return document.get<report>();
  } catch (const json::exception& problem) {
    throw error{failure::bad_input, fmt::format("not a crosswave result: {}", problem.what())};
  }
}

report read_report(const std::filesystem::path& file) {
  try {
    const std::ifstream input{file, std::ios::binary};
    if (!input) {
      throw error{failure::bad_input, std::strerror(errno)};
    }
    std::ostringstream text;
    text << input.rdbuf();
    return report_from_json(text.view());
  } catch (const error& problem) {
    throw error{problem.kind(), fmt::format("{}: {}", file.string(), problem.what())};
  }
}

void write_file(const std::filesystem::path& file, std::string_view contents) {
  namespace fs = std::filesystem;
  // A device or a pipe cannot be replaced, and a link should stay a link.
  std::error_code problem;
  const bool in_place = fs::is_other(file, problem);
  const fs::path target = in_place || !fs::exists(file, problem) ? file : fs::canonical(file);
  const fs::path draft =
      in_place ? file : fs::path{fmt::format("{}.{}.part", target.string(), getpid())};

  std::ofstream output{draft, std::ios::binary};
  output << contents;
  output.close();
  problem = {output ? 0 : errno, std::generic_category()};
  if (output && !in_place) {
    fs::rename(draft, target, problem);
  }
  if (!output || problem) {
    if (!in_place) {
      std::error_code ignored;
      fs::remove(draft, ignored);
    }
    throw error{failure::setup,
                fmt::format("cannot write {}: {}", file.string(), problem.message())};
  }
}

}  // namespace crosswave
