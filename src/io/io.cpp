// Saving and loading, as steps that each end with all ranks agreeing on whether they failed.
#include <gridloom/io.hpp>

#include <strings.h>

#include <filesystem>

#include "io/header.hpp"
#include "io/source.hpp"
#include "io/transfer.hpp"
#include "support/replacement.hpp"

namespace gridloom::io {
namespace {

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
  transfer.write(file ? &*file : nullptr, std::ssize(header));
  // The header comes last, so that what a killed job leaves cannot pass for an array.
  call.on_storage([&] {
    if (context.rank() == 0) file->write(0, std::as_bytes(std::span(header)));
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
  transfer.read(transfer.uses_file() ? &source.file() : nullptr, header.data_offset,
                header.swapped);
}

}  // namespace gridloom
