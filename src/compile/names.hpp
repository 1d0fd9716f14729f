#pragma once

// The compiler uses the typed form's names as its own.

#include "language/ir/setting.hpp"
#include "language/ir/walk.hpp"

namespace spikevote::compile {

using language::Assignment;
using language::Fold;
using language::Graph;
using language::Group;
using language::Node;
using language::NodeId;
using language::none;
using language::Offset;
using language::Op;
using language::Operation;
using language::Program;
using language::Reach;
using language::Rewriter;
using language::Rule;
using language::Statement;
using language::Statements;
using language::Variable;
namespace on = language::on;

}  // namespace spikevote::compile
