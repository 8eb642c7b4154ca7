// Saving and loading, as steps that each end with all ranks agreeing on whether they failed.
#include <gridloom/io.hpp>

#include <strings.h>

#include <filesystem>

#include "api/access.hpp"
#include "api/arguments.hpp"
#include "group/progress.hpp"
#include "io/call.hpp"
#include "io/elements.hpp"
#include "io/header.hpp"
#include "io/shuffle.hpp"
#include "io/source.hpp"
#include "support/replacement.hpp"

namespace gridloom::io {
namespace {

using detail::Access;

/// The arguments that `save` and `load` share.
struct Operand {
  const Layout& layout;
  ElementType type;
  detail::Field field;
  bool is_written;
  std::int64_t staging_bytes;
  Stream stream;

  void check(const Context& context, group::Shared& shared) const {
    detail::Runtime& runtime = *Access::runtime(context);
    const Element& element = element_of(type);
    detail::check_layout(runtime, "layout", Access::placement(layout), element.bytes, shared);
    if (staging_bytes < Shuffle::buffers * element.bytes) {
      refuse("staging_bytes = {} must be at least {}", staging_bytes,
             Shuffle::buffers * element.bytes);
    }

    if (runtime.resources().on_device() && device::capture_id(stream) != 0) {
      fail(ErrorKind::unsupported, "a call that waits for a file cannot be captured in a graph");
    }
    detail::check_field(runtime, Access::placement(layout), element.bytes, field, is_written,
                        stream);
    shared.add("type", element.name);
    shared.add("staging_bytes", staging_bytes);
  }
};

/// This rank's share in moving an array to or from a file.
struct Transfer {
  /// Collective. Returns after the work in the operand's stream.
  Transfer(const Call& call, const Operand& operand, const FileInfo& info)
      : rank(call.world().rank()),
        element(element_of(info.type)),
        stripes(info, std::min(operand.staging_bytes / Shuffle::buffers, gib) / element.bytes,
                call.world().size()) {
    const auto messengers = call.world().split(0);
    call.on_all([&] {
      executor::Resources& resources = call.runtime().resources();
      // Freeing a GPU's memory waits for the device, which may be waiting for this thread.
      if (resources.on_device()) group::complete_all();
      call.runtime().synchronize(operand.stream);
      shuffle.emplace(resources, messengers, Access::placement(operand.layout), stripes,
                      element.bytes, operand.stream);
    });
  }

  /// Rank 0 always does.
  [[nodiscard]] bool uses_file() const { return !stripes.box(rank, 0).empty(); }

  /// Where this rank's stripe starts, in bytes from the first cell.
  [[nodiscard]] std::int64_t offset(std::int64_t round) const {
    return stripes.offset(stripes.box(rank, round)) * element.bytes;
  }

  int rank;
  const Element& element;
  Stripes stripes;
  std::optional<Shuffle> shuffle;
};

/// Refuses a name that promises another format.
void check_suffix(const std::string& path) {
  constexpr const char* foreign[] = {
      ".h5",          ".hdf5",  ".hdf",  ".he5",     ".h4",  ".hdf4",   ".h5part", ".nc",
      ".nc3",         ".nc4",   ".cdf",  ".netcdf",  ".npz", ".zarr",   ".bp",     ".bp4",
      ".bp5",         ".vtk",   ".vti",  ".vtr",     ".vts", ".vtu",    ".vtp",    ".vtm",
      ".pvti",        ".pvtr",  ".pvts", ".pvtu",    ".pvd", ".vtkhdf", ".xdmf",   ".xmf",
      ".cgns",        ".silo",  ".exo",  ".plt",     ".mat", ".jld",    ".jld2",   ".fits",
      ".grib",        ".grib2", ".grb",  ".grb2",    ".nii", ".nrrd",   ".mrc",    ".tif",
      ".tiff",        ".png",   ".jpg",  ".jpeg",    ".csv", ".tsv",    ".txt",    ".json",
      ".xml",         ".yaml",  ".xlsx", ".parquet", ".pkl", ".pickle", ".pt",     ".pth",
      ".safetensors", ".zip",   ".tar",  ".tgz",     ".gz",  ".bz2",    ".xz",     ".zst"};
  const std::string suffix = std::filesystem::path(path).extension();
  for (const char* other : foreign) {
    if (strcasecmp(suffix.c_str(), other) != 0) continue;
    refuse("path \"{}\" ends in {}, but only NumPy's format is written; end it in .npy", path,
           suffix);
  }
}

void require_match(const FileInfo& info, const Operand& operand) {
  if (info.extents != operand.layout.extents()) {
    refuse("the file has shape {}, but the layout has extents {}", to_string(info.extents),
           to_string(operand.layout.extents()));
  }
  if (info.type != operand.type) {
    refuse("the file holds {}, but the span holds {}", element_of(info.type).name,
           element_of(operand.type).name);
  }
}

FileOrder nearest_order(const Order& order) {
  return order[0] < order[order.size() - 1] ? FileOrder::fortran : FileOrder::c;
}

}  // namespace
}  // namespace gridloom::io

namespace gridloom {

FileInfo inspect_file(const Context& context, const std::string& path) {
  const io::Call call(context, "inspect_file", path, [](group::Shared&) {});
  return io::Source(call, path).header().info;
}

void detail::save_field(const Context& context, const std::string& path, const Layout& layout,
                        ElementType type, Field field, const SaveOptions& options, Stream stream) {
  const io::Operand operand{layout, type, field, false, options.staging_bytes, stream};
  FileInfo info;
  const io::Call call(context, "save", path, [&](group::Shared& shared) {
    io::check_suffix(path);
    operand.check(context, shared);
    info = {layout.extents(), type, options.order.value_or(io::nearest_order(layout.order()))};
    if (info.order != FileOrder::c && info.order != FileOrder::fortran) {
      refuse("order = {} is not a FileOrder", static_cast<int>(info.order));
    }
    shared.add("order", info.order == FileOrder::c ? "c" : "fortran");
  });
  io::Transfer transfer(call, operand, info);

  std::optional<Replacement> replacement;
  call.on_root([&] { replacement.emplace(path); });
  const std::string partial = call.world().broadcast(replacement ? replacement->path() : "", 0);
  std::optional<File> file;
  call.on_storage([&] {
    if (transfer.uses_file()) file = io::open_shared(partial, File::writing);
  });

  const std::string header = io::format_header(info);
  for (std::int64_t round = 0; round < transfer.stripes.rounds(); ++round) {
    call.on_all(
        [&] { transfer.shuffle->gather(round, static_cast<const std::byte*>(field.data)); });
    call.on_storage([&] {
      if (transfer.stripes.box(transfer.rank, round).empty()) return;
      file->write(std::ssize(header) + transfer.offset(round), transfer.shuffle->stripe(round));
    });
  }
  // The header comes last, so that what a killed job leaves cannot pass for an array.
  call.on_storage([&] {
    if (transfer.rank == 0) file->write(0, std::as_bytes(std::span(header)));
    if (file) file->flush();
    file.reset();
  });
  call.on_root([&] { replacement->commit(); });
}

void detail::load_field(const Context& context, const std::string& path, const Layout& layout,
                        ElementType type, Field field, const LoadOptions& options, Stream stream) {
  const io::Operand operand{layout, type, field, true, options.staging_bytes, stream};
  const io::Call call(context, "load", path,
                      [&](group::Shared& shared) { operand.check(context, shared); });
  io::Source source(call, path);
  const io::Header& header = source.header();
  call.on_all([&] { io::require_match(header.info, operand); });
  io::Transfer transfer(call, operand, header.info);
  source.open_everywhere(transfer.uses_file());

  auto* const cells = static_cast<std::byte*>(const_cast<void*>(field.data));
  for (std::int64_t round = 0; round < transfer.stripes.rounds(); ++round) {
    call.on_storage([&] {
      const std::span<std::byte> stripe = transfer.shuffle->stripe(round);
      if (stripe.empty()) return;
      source.file().read(header.data_offset + transfer.offset(round), stripe);
      io::decode(stripe, transfer.element, header.swapped);
    });
    call.on_all([&] { transfer.shuffle->scatter(round, cells); });
  }
}

}  // namespace gridloom
