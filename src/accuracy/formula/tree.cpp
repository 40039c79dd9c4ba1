#include "accuracy/formula/tree.hpp"

#include <algorithm>
#include <utility>

namespace assay::accuracy::formula {
namespace {

using Kind = Node::Kind;

// This keeps the result of one more operation in the range of RationalArithmetic.
constexpr std::size_t longest_folded = 2000;

bool is_leaf(const Node& node) {
  return node.first == no_node || node.kind <= Kind::literal || node.kind == Kind::held;
}

}  // namespace

NodeId Tree::add(Node node) {
  if (node.is_constant) node.registers = 0;
  nodes_.push_back(node);
  return static_cast<NodeId>(nodes_.size() - 1);
}

NodeId Tree::variable(unsigned which) { return add({Kind::variable, which}); }

NodeId Tree::literal(Rational value) {
  Node node{Kind::literal, static_cast<NodeId>(literals_.size())};
  node.is_constant = true;
  literals_.push_back(std::move(value));
  return add(node);
}

NodeId Tree::pi() {
  Node node{Kind::pi};
  node.is_constant = true;
  return add(node);
}

const mpq_class* Tree::fraction(NodeId id) const {
  if (nodes_[id].kind != Kind::literal) return nullptr;
  const mpq_class& value = literals_[nodes_[id].first].value;
  return sgn(value) != 0 ? &value : nullptr;
}

NodeId Tree::folded(Op op, NodeId first, NodeId second) {
  if (op == Op::negate && nodes_[first].kind == Kind::literal)
    return literal(RationalArithmetic::negated(literals_[nodes_[first].first]));
  if (op < Op::add || op > Op::divide) return no_node;
  const mpq_class* a = fraction(first);
  const mpq_class* b = fraction(second);
  if (a == nullptr || b == nullptr || std::max(length_of(*a), length_of(*b)) > longest_folded) return no_node;
  mpq_class value;
  auto apply = op == Op::add ? mpq_add : mpq_sub;
  if (op > Op::subtract) apply = op == Op::multiply ? mpq_mul : mpq_div;
  apply(value.get_mpq_t(), a->get_mpq_t(), b->get_mpq_t());
  return literal(RationalArithmetic::from_fraction(std::move(value)));
}

NodeId Tree::operation(Op op, NodeId first, NodeId second) {
  if (const NodeId value = folded(op, first, second); value != no_node) return value;
  // A product is several times quicker, and by a power of two it is as exact.
  if (const mpq_class* divisor = op == Op::divide ? fraction(second) : nullptr;
      divisor != nullptr && divisor->get_den() == 1 && mpz_popcount(divisor->get_num_mpz_t()) == 1) {
    op = Op::multiply;
    second = literal(RationalArithmetic::from_fraction(1 / *divisor));
  }

  const Node& a = nodes_[first];
  Node node{Kind::operation, first, second, no_node, op, Primitive::exp, a.is_constant, a.registers};
  if (second != no_node) {
    const Node& b = nodes_[second];
    const bool stores = !is_leaf(a) && !is_leaf(b) && !a.is_constant && !b.is_constant;
    node.is_constant = a.is_constant && b.is_constant;
    node.registers = std::max(a.registers, b.registers) + (stores && a.registers == b.registers ? 1 : 0);
  }
  return add(node);
}

NodeId Tree::primitive(Primitive function, NodeId argument) {
  const NodeId id = operation(Op::primitive, argument);
  nodes_[id].function = function;
  return id;
}

NodeId Tree::conditional(NodeId condition, NodeId then, NodeId otherwise) {
  Node node{Kind::conditional, condition, then, otherwise};
  node.is_constant =
      nodes_[condition].is_constant && nodes_[then].is_constant && nodes_[otherwise].is_constant;
  node.registers =
      std::max({nodes_[condition].registers, nodes_[then].registers, nodes_[otherwise].registers});
  return add(node);
}

NodeId Tree::held(NodeId value) {
  if (is_leaf(nodes_[value])) return value;
  Node node{Kind::held, value};
  node.is_constant = nodes_[value].is_constant;
  return add(node);
}

NodeId Tree::let(NodeId value, NodeId held, NodeId body) {
  if (held == value) return body;
  Node node{Kind::let, held, body};
  node.is_constant = nodes_[value].is_constant && nodes_[body].is_constant;
  const int in_body = nodes_[body].registers + (nodes_[value].is_constant ? 0 : 1);
  node.registers = static_cast<std::uint8_t>(std::min(std::max<int>(nodes_[value].registers, in_body), 200));
  return add(node);
}

}  // namespace assay::accuracy::formula
