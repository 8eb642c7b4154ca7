#pragma once

#include <gridloom/array.hpp>
#include <gridloom/axes.hpp>
#include <gridloom/box.hpp>
#include <gridloom/context.hpp>
#include <gridloom/error.hpp>
#include <gridloom/halo.hpp>
#include <gridloom/io.hpp>
#include <gridloom/layout.hpp>
#include <gridloom/options.hpp>
#include <gridloom/pencils.hpp>
#include <gridloom/plan.hpp>
#include <gridloom/stream.hpp>
#include <gridloom/transpose.hpp>
#include <gridloom/window.hpp>
#include <gridloom/workspace.hpp>
