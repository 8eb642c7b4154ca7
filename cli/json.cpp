#include "json.hpp"

#include <cstdlib>
#include <nlohmann/json.hpp>
#include <sstream>

#include <gridloom/context.hpp>

#include "support/settings.hpp"
#include "tune/space.hpp"

namespace gridloom::cli {
namespace {

using Json = nlohmann::ordered_json;

/// Text from the environment need not be UTF-8.
std::string dump(const Json& json) {
  return json.dump(2, ' ', false, Json::error_handler_t::replace);
}

template <class T>
Json json_of(const AxisList<T>& list) {
  return std::vector<T>(list.begin(), list.end());
}

Json json_of(const Machine& machine) {
  Json json{{"cpu", machine.cpu},     {"simd", machine.simd},   {"mpi", machine.mpi},
            {"ranks", machine.ranks}, {"nodes", machine.nodes}, {"gpu", nullptr}};
  if (const auto& gpu = machine.gpu) {
    json["gpu"] = {{"name", gpu->name}, {"ranks_per_gpu", gpu->ranks_per_gpu}, {"mps", gpu->mps}};
  }
  json["caveats"] = machine.caveats;
  return json;
}

const char* name_of(Role role) {
  if (role == Role::library) return "library";
  return role == Role::copy_limit ? "copy_limit" : "baseline";
}

Json json_of(const Timing& timing, const Result& result) {
  return {{"name", timing.name},
          {"role", name_of(timing.role)},
          {"median", timing.median()},
          {"min", timing.quantile(0)},
          {"lower_quartile", timing.quantile(0.25)},
          {"upper_quartile", timing.quantile(0.75)},
          {"max", timing.quantile(1)},
          {"gb_per_s", result.gigabytes_per_second(timing)},
          {"samples", timing.seconds.size()},
          {"batch", timing.batch}};
}

Json json_of(const Case& which, Operation operation) {
  Json json{{"size", json_of(which.size)},
            {"grid", json_of(which.grid)},
            {"element_bytes", which.element_bytes},
            {"buffers", to_string(which.buffers)}};
  if (operation == Operation::transpose) {
    json["order"] = to_string(which.order);
  } else if (operation == Operation::fft) {
    json["type"] = which.fft_type.name;
    json["strategy"] = tuning::name_of(which.strategy);
    json["direction"] = which.forward_only ? "forward" : "both";
    json["modes"] = std::vector(which.modes.begin(), which.modes.end());
    json["axes"] = which.skips_last_axis ? "xy" : "xyz";
    json["multiplier"] = to_string(which.multiplier);
    json["variant"] = which.is_adjoint ? "adjoint" : "plain";
  } else if (operation == Operation::reduce) {
    json["axes"] = which.summed_axes;
    json["width"] = which.width;
  } else {
    json["width"] = which.width;
    json["fields"] = which.fields;
    json["variant"] = to_string(which.halo_variant);
  }
  json["delay_microseconds"] = which.delay_microseconds;
  json["memory"] = to_string(which.context.memory);
  for (const Setting& setting : settings()) {
    const std::string text = setting.write(which.context);
    json[setting.option] = Json::accept(text) ? Json::parse(text) : Json(text);
  }
  return json;
}

Json json_of(const Result& result, Operation operation) {
  Json json = json_of(result.which, operation);
  json["bytes"] = result.bytes;
  json["direct_peers"] = result.routes.direct_peers;
  json["network_peers"] = result.routes.network_peers;
  json["staging_bytes"] = result.routes.staging_bytes;
  json["workspace_bytes"] = result.workspace_bytes;
  json["notes"] = result.notes;

  const double library = result.fastest(Role::library)->median();
  const Timing* baseline = result.fastest(Role::baseline);
  json["library_over_limit"] = library / result.fastest(Role::copy_limit)->median();
  json["baseline_over_library"] = baseline ? Json(baseline->median() / library) : Json();
  for (const Timing& timing : result.timings) json["contenders"].push_back(json_of(timing, result));
  return json;
}

Json json_of(const Box& box) { return {{"lo", json_of(box.lo)}, {"hi", json_of(box.hi)}}; }

Json json_of(const Traffic& traffic) {
  return {{"peers", traffic.peers},
          {"sent_bytes", traffic.sent_bytes},
          {"received_bytes", traffic.received_bytes}};
}

/// Boxes are in the rank's own coordinates.
Json json_of(const RoutedLink& routed) {
  Json json{{"peer", routed.link.peer},
            {"route", routed.route},
            {"sends", Json::array()},
            {"receives", Json::array()}};
  for (const auto& piece : routed.link.sends) json["sends"].push_back(json_of(piece.from));
  for (const auto& piece : routed.link.receives) json["receives"].push_back(json_of(piece.to));
  return json;
}

}  // namespace

std::string info_as_json(const std::vector<detail::Component>& components) {
  Json json{{"version", version()}};
  for (const detail::Component& component : components) {
    json["components"].push_back({{"name", component.name},
                                  {"built", component.built},
                                  {"usable", component.usable},
                                  {"detail", component.detail}});
  }
  for (const Setting& setting : settings()) {
    const char* value = std::getenv(setting.variable);
    json["settings"].push_back({{"variable", setting.variable},
                                {"value", value ? Json(value) : Json()},
                                {"default", setting.fallback},
                                {"values", setting.values},
                                {"meaning", setting.meaning}});
  }
  return dump(json);
}

std::string benchmark_as_json(Operation operation, const Machine& machine,
                              const std::vector<Result>& results) {
  Json json{
      {"version", version()}, {"benchmark", to_string(operation)}, {"machine", json_of(machine)}};
  for (const Result& result : results) json["cases"].push_back(json_of(result, operation));
  return dump(json);
}

std::string plan_as_json(const Job& job, const Forecast& plan) {
  const PlanOptions& options = job.options();
  Json json{{"version", version()},
            {"operation", to_string(options.operation)},
            {"size", json_of(job.extents())},
            {"grid", json_of(job.grid())},
            {"rank", options.rank},
            {"ranks_per_node", *options.context.ranks_per_node},
            {"element_bytes", options.element_bytes},
            {"memory", to_string(options.context.memory)},
            {"transport", to_string(*options.context.transport)},
            {"sync", to_string(*options.context.sync)},
            {"input", json_of(job.input(options.rank).box())},
            {"output", json_of(plan.output)},
            {"own_bytes", plan.own_bytes},
            {"direct", json_of(plan.direct)},
            {"network", json_of(plan.network)},
            {"fields_per_round", plan.fields_per_round},
            {"chunks_sent", plan.chunks_sent},
            {"launches", plan.launches},
            {"predicted_seconds", plan.predicted_seconds},
            {"signal_words", plan.signal_words},
            {"remote_keys", plan.remote_keys},
            {"staging_bytes", plan.staging_bytes},
            {"workspace_bytes", plan.workspace_bytes},
            {"schedule", Json::array()},
            {"omitted_links", plan.omitted_links}};
  if (options.operation == Operation::fft) {
    json["type"] = options.fft_type;
    json["exchanges"] = plan.exchanges;
    json["fused_exchanges"] = plan.fused_exchanges;
    std::istringstream steps(plan.steps);
    for (std::string line; std::getline(steps, line);) json["schedule"].push_back(line);
  }
  for (const RoutedLink& link : plan.links) json["schedule"].push_back(json_of(link));
  return dump(json);
}

}  // namespace gridloom::cli
