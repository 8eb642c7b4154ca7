// A tuning file on disk, which any number of jobs may read and update at once.
#pragma once

#include <string>

#include "tune/records.hpp"

namespace gridloom::tuning {

/// The records in the file, or none if it does not exist. An error names the cause.
std::vector<Record> load(const std::string& path);

/// Adds `record` to what the file holds by now, in one atomic step. After an error, the file holds
/// what it did before.
void store(const std::string& path, const Record& record);

}  // namespace gridloom::tuning
