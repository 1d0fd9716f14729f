// bench/rules.model in Auryn, on one core. It prints steps a second over five simulated seconds,
// and the excitatory cells' rate in the last 100 ms.

#include <auryn.h>

#include <algorithm>
#include <chrono>
#include <iostream>

namespace {

using auryn::AurynWeight;
using auryn::NeuronID;

struct Rule {
  float tau_pre_ms, tau_post_ms, alpha, beta, gamma, kappa;
};

class Plastic : public auryn::DuplexConnection {
 public:
  Plastic(auryn::NeuronGroup* from, auryn::NeuronGroup* to, auryn::TransmitterType kind, Rule rule)
      : DuplexConnection(from, to, kind == auryn::GLUT ? 0.1F : 1, 0.1F, kind),
        rule_(rule),
        pre_(from->get_pre_trace(rule.tau_pre_ms / 1000)),
        post_(to->get_post_trace(rule.tau_post_ms / 1000)) {}

  void propagate() override {
    for (const NeuronID cell : *src->get_spikes()) {
      const NeuronID* end = w->get_row_end(cell);
      for (const NeuronID* to = w->get_row_begin(cell); to != end; ++to) {
        AurynWeight& weight = *w->get_data_ptr(to);
        transmit(*to, weight);
        learn(weight, rule_.alpha + rule_.kappa * post_->data[*to]);
      }
    }
    for (const NeuronID cell : *dst->get_spikes_immediate()) {
      const NeuronID* end = bkw->get_row_end(cell);
      for (const NeuronID* from = bkw->get_row_begin(cell); from != end; ++from)
        learn(*bkw->get_data(from), rule_.beta + rule_.gamma * pre_->data[*from]);
    }
  }

 private:
  static void learn(AurynWeight& weight, float change) {
    weight = std::clamp(weight + 0.01F * change, 0.0F, 20.0F);
  }

  Rule rule_;
  auryn::Trace* pre_;
  auryn::Trace* post_;
};

}  // namespace

// Auryn owns and deletes whatever is made with new.
int main(int argc, char** argv) {
  auryn::auryn_init(argc, argv);
  auryn::sys->quiet = true;
  auto* drive = new auryn::PoissonGroup(5000, 10);
  auto* e = new auryn::IFGroup(4096);
  auto* h = new auryn::IFGroup(1024);
  for (auryn::IFGroup* cells : {e, h}) {
    cells->set_ampa_nmda_ratio(0.3F);
    new auryn::SparseConnection(drive, cells, 0.075F, 0.05F);
  }
  new Plastic(e, e, auryn::GLUT, {40.4F, 12.4F, 0.9172F, -0.8791F, -1.8134F, 0.3571F});
  new Plastic(e, h, auryn::GLUT, {90.6F, 82, 1.0055F, -1.3331F, 1.5633F, -0.1967F});
  new Plastic(h, e, auryn::GABA, {91.9F, 39.7F, -1.1429F, 1.3102F, 1.7692F, -1.7237F});
  new Plastic(h, h, auryn::GABA, {33.2F, 25.6F, -0.303F, 0.573F, -0.1083F, 1.6724F});
  auto* rate = new auryn::RateChecker(e, -1, 1000, 0.1F);

  const auto began = std::chrono::steady_clock::now();
  auryn::sys->run(5, true);
  const std::chrono::duration<double> took = std::chrono::steady_clock::now() - began;
  std::cout << 50000 / took.count() << ' ' << rate->get_property() << '\n';
  auryn::auryn_free();
}
