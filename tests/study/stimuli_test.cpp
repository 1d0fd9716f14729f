#include <gmock/gmock.h>

#include "builtin/stimuli_file.hpp"
#include "support/csv.hpp"
#include "support/error.hpp"

namespace spikevote {
namespace {

Stimuli stimuli_from(std::string_view text) { return read_stimuli({"t.csv", text}, std::nullopt); }

TEST(Stimuli, FilesAsPeopleSaveThemReadAlike) {
  const Stimuli clean = stimuli_from("a,label,b\n1,10,2\n0,9,4.5\n");
  EXPECT_THAT(clean.classes, ::testing::ElementsAre("9", "10"));
  EXPECT_THAT(clean.rows, ::testing::ElementsAre(1, 1, 2, 0, 0, 4.5));
  for (const char* text :
       {"a,label,b\r\n1,10,2\r\n0,9,4.5", "a,label,b\r1,10,2\r0,9,4.5\r",
        "\xEF\xBB\xBF\"a\",\"label\",\"b\"\n\"1\",\"10\",\"2\"\n\"0\",\"9\",\"4.5\"\n",
        "\na, Label ,b\n\n 1 , 10,2\n,,\n0,9,45e-1\n\n", ",a,label,b\n0,1.0,10.0,2\n1,0,9.0,+4.5\n",
        "Unnamed: 0,a,,label,b\n0,1,,10,2\n1,0,,9,4.5\n", "a,label,b,,\n1,10,2,,\n0,9,4.5,,\n",
        "a\tlabel\tb\n1\t10\t2\n0\t9\t4.5", "a\tlabel\tb\n1\t10\t2\n0\t9\t4,5",
        "\"\";\"a\";\"label\";\"b\"\n\"1\";1;10,0;2\n\"2\";0;9;4,500",
        "sep=|\r\na|label|b\r\n1|10|2\r\n0|9|4.5",
        "My \"best\" set, by label;\n;;\na;label;b\n1;10;2\n0;9;4.5",
        "# a,label,b\n1,10,2\n0,9,4.5", "# label,a,b\n1.0e+01,1,2\n9.0e+00,0,4.5",
        "# label a b\n1.0e+01 1 2\n9.0e+00 0 4.5"}) {
    EXPECT_EQ(stimuli_from(text).digest, clean.digest) << text;
  }
}

TEST(Stimuli, RefusalsNameTheRowAndColumn) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"label,a\r\n\r\nx,1\r\ny,oops", R"(t.csv: row 4, column 2 ("a"): "oops" is not a number)"},
      {"label,,a\nx,5,1", "is not under a heading"},
      {"label,a\nx,-1", "row 2, column 2"},
      {"label,a\nx,nan", "row 2, column 2"},
      {"label,a\nx,", "row 2, column 2"},
      {"label,a\n,1", "is not a label"},
      {"target_rad,a\nnorth,1", "is not an angle"},
      {"label,a\nx,\"0,5\"", "decimal point"},
      {"label,a\nx,0,5", "decimal comma"},
      {"label;a\nx;0,5\ny;1.000", "one mark may be for thousands"},
      {"label\ta\nx\t1,000", "could mark decimals or thousands"},
      {"Title\n\nlabel;a\nx;y", "row 4, column 2"},
      {"label,a\n" + std::string(200'000, ',') + "1", "limit of 100000 columns"},
      {"label,a,b\nx,1", "row 2: it has 2 cells"},
      {"a,b\n1,2", R"("label" or "target_rad")"},
      {"label,a\n", "at least one stimulus"},
      {"label,a\n\"x,1\n", "quote"},
      {"label,a\ncaf\xE9,1\n", "UTF-8"},
  };
  for (const auto& [text, message] : cases) {
    EXPECT_THAT([&text = text] { stimuli_from(text); },
                ::testing::ThrowsMessage<InputError>(::testing::HasSubstr(message)))
        << text;
  }
}

TEST(Stimuli, FilesThatWouldGiveAWrongAnswerAreRefused) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"id,label,a\n1,x,5\n2,y,0\n3,x,1", R"("id" only numbers the rows)"},
      {"label,a,sample_id\nx,5,107\ny,0,103\nx,1,250", R"("sample_id" only numbers the rows)"},
      {"n,label\n3,x\n9,x\n4,x\n1,x\n0,x\n5,y\n8,y\n2,y\n7,y\n6,y", R"("n" only numbers the rows)"},
      {"label,a\ncat,1\nCat,1", R"x("Cat" (row 3) and "cat" (row 2) differ only in case)x"},
      {"label,a\ncat,1\n\"cat \",1", "differ only in case or spaces"},
      {"label,a\n1,1\n1.00,1", R"x("1" (row 2) and "1.00" (row 3))x"},
      {"label,a\ncat,1\nNaN,1\nNaN,2", R"x("NaN" (rows 3, 4) looks like a missing label)x"},
      {"label,a\ncat,1\ndog,1\nTotal,2", "looks like a sum"},
      {"target_rad,a\n90,1\n270,1", "look like degrees"}};
  for (const auto& [text, message] : cases)
    EXPECT_THAT(stimuli_from(text).objections,
                ::testing::ElementsAre(::testing::HasSubstr(message)));
  EXPECT_THAT(stimuli_from("target_rad,a\n0,0\n6.3,1").objections, ::testing::IsEmpty());
}

TEST(Stimuli, ChanceIsTheShareOfTheCommonestClass) {
  EXPECT_EQ(stimuli_from("label,a\nx,1\nx,1\nx,1\ny,0").commonest_share, 0.75);
}

TEST(Stimuli, ATestFileSharesTheClassesAndColumns) {
  const StimuliFile learning{"a.csv", "label,p\ncat,1\ndog,2"};
  const Stimuli both = read_stimuli(learning, StimuliFile{"b.csv", "label,p\ndog,3"});
  EXPECT_THAT(both.rows, ::testing::ElementsAre(0, 1, 1, 2, 1, 3));
  EXPECT_EQ(both.first_test_row, 2);
  EXPECT_EQ(both.test_rows, 1);
  EXPECT_THROW(read_stimuli(learning, StimuliFile{"b.csv", "label,p\nfox,3"}), InputError);
  EXPECT_THROW(read_stimuli(learning, StimuliFile{"b.csv", "label,q\ndog,3"}), InputError);
}

TEST(Csv, UsersTextStaysText) {
  EXPECT_EQ(csv_text("plain_name"), "plain_name");
  EXPECT_EQ(csv_text("a, \"b\""), "\"a, \"\"b\"\"\"");
  EXPECT_EQ(csv_text("=1+1"), "'=1+1");
}

}  // namespace
}  // namespace spikevote
