#include "store/store.hpp"

#include <gmock/gmock.h>

#include <fstream>

#include "store/identity.hpp"
#include "study/read.hpp"
#include "support/error.hpp"
#include "support/files.hpp"

namespace spikevote {
namespace {

namespace fs = std::filesystem;

class StoreTest : public ::testing::Test {
 protected:
  StoreTest() { fs::create_directory(folder); }
  ~StoreTest() override {
    std::error_code ignored;
    fs::remove_all(folder, ignored);
  }

  void save(int block, bool finished = false) const {
    Store store(folder, Store::Access::write);
    const auto part = store.new_part();
    part->add(network,
              {.position = Position::after_test(block),
               .measures = {{"reward", {0.5, 1e-300}}},
               .state = {.floats = {{"w", {1, 2, 3}}}}},
              finished);
    store.commit(*part);
  }

  [[nodiscard]] std::vector<fs::path> files() const { return {fs::directory_iterator(folder), {}}; }
  [[nodiscard]] std::optional<History> read() const {
    return Store(folder, Store::Access::read).read(network);
  }

  fs::path folder = fs::temp_directory_path() / ("spikevote-" + unique_name());
  NetworkId network{"point", 3};
};

TEST_F(StoreTest, KeepsOnlyTheFurthestHistory) {
  for (const int block : {1, 4, 2}) save(block);
  const History history = read().value_or(History());
  EXPECT_EQ(history.position.block, 4);
  EXPECT_THAT(history.measures.at("reward"), ::testing::ElementsAre(0.5, 1e-300));
  EXPECT_THAT(history.state.floats.at("w"), ::testing::ElementsAre(1, 2, 3));
  EXPECT_EQ(files().size(), 1);
}

TEST_F(StoreTest, KeepsTheEndOfAShorterStudyButTakesNoCheckpointForOne) {
  save(2, true);
  save(4);
  const auto block_for = [&](int blocks) {
    return Store(folder, Store::Access::write, blocks)
        .read(network)
        .value_or(History())
        .position.block;
  };
  EXPECT_EQ(block_for(2), 2);
  EXPECT_EQ(block_for(4), 2);
  EXPECT_EQ(block_for(5), 4);
}

TEST_F(StoreTest, StopsAtAPartThatCannotBeReadAndKeepsIt) {
  const fs::path loop = folder / (unique_name() + ".part");
  fs::create_symlink(loop, loop);
  EXPECT_THROW(Store(folder, Store::Access::write), std::system_error);
  EXPECT_EQ(files().size(), 1);
}

TEST_F(StoreTest, NoticesEveryChangedByteAndEveryCut) {
  save(1);
  const fs::path path = files().front();
  const std::string sound = read_file(path, 10'000);
  const auto replace_with = [&](const std::string& bytes) {
    std::ofstream(path, std::ios::binary) << bytes;
  };
  for (std::size_t k = 0; k < sound.size(); ++k) {
    std::string changed = sound;
    ++changed[k];
    replace_with(changed);
    ASSERT_FALSE(read()) << "byte " << k;
    replace_with(sound.substr(0, k));
    ASSERT_FALSE(read()) << "length " << k;
  }
  replace_with(sound);
  EXPECT_TRUE(read());
}

TEST_F(StoreTest, RefusesALaterFormatAndLeavesItAlone) {
  const std::string line = "Spikevote part, format 0004 ";
  write_file(folder / "later.part", line + digest(line) + "\n");
  EXPECT_THROW(Store(folder, Store::Access::write), InputError);
  EXPECT_EQ(files().size(), 1);
}

TEST(Identity, ALargerStudyContainsASmallerOne) {
  const Study stored = parse_study("runs = 2\nprotocol.blocks = 2\nlearning.rate = 0.5");
  EXPECT_THAT(
      differences(stored, parse_study("plot.title = 'x'\n[sweep]\nlearning.rate = [0.1, 0.5]")),
      ::testing::IsEmpty());
  EXPECT_THAT(differences(stored, parse_study("runs = 1\nlearning.rate = 0.25")),
              ::testing::ElementsAre("runs: 2, now 1", "learning.rate: 0.5, now 0.25"));
}

}  // namespace
}  // namespace spikevote
