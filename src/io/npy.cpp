#include "io/npy.hpp"

#include <strings.h>

#include <cstring>
#include <filesystem>
#include <vector>

#include "io/conversion.hpp"
#include "io/header.hpp"

namespace gridloom::io {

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

NpyWriter::NpyWriter(const Context& context, const Operand& operand, std::optional<FileOrder> order,
                     group::Shared& shared)
    : operand_(operand) {
  operand.check(context, shared);
  const Layout& layout = operand.layout;
  info_ = {layout.extents(), operand.type, order.value_or(nearest_order(layout.order()))};
  if (info_.order != FileOrder::c && info_.order != FileOrder::fortran) {
    refuse("order = {} is not a FileOrder", static_cast<int>(info_.order));
  }
  shared.add("order", info_.order == FileOrder::c ? "c" : "fortran");
}

void NpyWriter::write(const Call& call, const std::string& absolute_path) const {
  Transfer transfer(call, operand_, info_);
  std::optional<File> file;
  call.on_storage([&] {
    if (transfer.uses_file()) file = open_shared(absolute_path, File::writing);
  });

  const std::string header = format_header(info_);
  transfer.write(file ? &*file : nullptr, std::ssize(header));
  // The header comes last, so that what a killed job leaves cannot pass for an array.
  call.on_storage([&] {
    if (call.world().rank() == 0) file->write(0, std::as_bytes(std::span(header)));
    if (file) file->flush();
    file.reset();
  });
}

void NpyReader::check(const Context& context, const Operand& operand, const LoadOptions& options,
                      group::Shared& shared) {
  operand.check(context, shared);
  shared.add("index", options.index ? std::to_string(*options.index) : "none");
  shared.add("convert", options.convert);
}

NpyReader::NpyReader(const Call& call, const std::string& path, const Operand& operand,
                     const LoadOptions& options)
    : call_(call), operand_(operand), source_(call, path), info_(source_.header().info) {
  call.on_all([&] { select(options); });
  const Stripes stripes = operand.stripes(info_, call.world().size());
  const int rank = call.world().rank();
  source_.open_everywhere(!stripes.box(rank, 0).empty());

  const Element& element = element_of(info_.type);
  if (!may_overflow(element_of(source_.header().info.type), element)) return;
  for (std::int64_t round = 0; round < stripes.rounds(); ++round) {
    call.on_storage([&] {
      const Box stripe = stripes.box(rank, round);
      std::vector<std::byte> cells(stripe.volume() * element.bytes);
      if (!cells.empty()) fetch(stripes.offset(stripe), cells);
    });
  }
}

void NpyReader::select(const LoadOptions& options) {
  const Extents shape = info_.extents;
  const Extents& extents = operand_.layout.extents();
  const bool has_records = Extents(std::span(shape.begin() + 1, shape.end())) == extents;
  if (options.index ? !has_records : shape != extents) {
    refuse("the file has shape {}, but the layout has extents {}{}", to_string(shape),
           to_string(extents),
           options.index ? ", and index needs one more axis before those"
           : has_records ? "; index picks one record"
                         : "");
  }
  if (options.index) {
    const std::int64_t index = *options.index;
    if (index < -shape[0] || index >= shape[0]) {
      refuse("index = {} is out of range: the file has {} records", index, shape[0]);
    }
    const bool is_interleaved = info_.order == FileOrder::fortran;
    start_ =
        (index + shape[0]) % shape[0] * (is_interleaved ? 1 : geometry::whole(extents).volume());
    stride_ = is_interleaved ? shape[0] : 1;
  }
  if (info_.type != operand_.type) {
    const Element& stored = element_of(info_.type);
    const Element& wanted = element_of(operand_.type);
    check_conversion(stored, wanted);
    if (!options.convert) {
      refuse("the file holds {}, but the span holds {}; convert allows that", stored.name,
             wanted.name);
    }
  }
  info_ = {extents, operand_.type, info_.order};
}

void NpyReader::read() const {
  Transfer(call_, operand_, info_).read([&](std::int64_t first, std::span<std::byte> cells) {
    fetch(first, cells);
  });
}

void NpyReader::fetch(std::int64_t first, std::span<std::byte> cells) const {
  const Header& header = source_.header();
  const Element& stored = element_of(header.info.type);
  const Element& wanted = element_of(info_.type);
  const std::int64_t pitch = stride_ * stored.bytes;
  const std::int64_t offset = header.data_offset + start_ * stored.bytes + first * pitch;
  if (stride_ == 1 && stored.type == wanted.type) {
    source_.file().read(offset, cells);
    return decode(cells, stored, header.swapped);
  }

  const std::int64_t total = std::ssize(cells) / wanted.bytes;
  const std::int64_t at_once = std::max<std::int64_t>(1, 256 * kib / pitch);
  std::vector<std::byte> buffer;
  for (std::int64_t done = 0; done < total; done += at_once) {
    const std::int64_t count = std::min(at_once, total - done);
    buffer.resize((count - 1) * pitch + stored.bytes);
    source_.file().read(offset + done * pitch, buffer);
    for (std::int64_t i = 1; i < count && stride_ > 1; ++i) {
      std::memcpy(&buffer[i * stored.bytes], &buffer[i * pitch], stored.bytes);
    }
    decode(std::span(buffer).first(count * stored.bytes), stored, header.swapped);
    const std::span out = cells.subspan(done * wanted.bytes, count * wanted.bytes);
    if (stored.type == wanted.type) {
      std::memcpy(out.data(), buffer.data(), out.size());
    } else {
      convert(buffer.data(), stored, out, wanted);
    }
  }
}

}  // namespace gridloom::io
