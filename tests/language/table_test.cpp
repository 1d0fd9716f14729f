#include "language/data/table.hpp"

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "support/error.hpp"

namespace spikevote::language {
namespace {

/// Such as "a b: 1 2; 3 nan".
std::string shown(const Table& table) {
  std::string text;
  for (const std::string& heading : table.headings) text += (text.empty() ? "" : " ") + heading;
  for (std::size_t k = 0; k < table.values.size(); ++k) {
    if (k % table.columns == 0) text += k == 0 ? ":" : ";";
    text += fmt::format(" {}", table.values[k]);
  }
  return text;
}

using TableCases = std::vector<std::pair<std::string, std::string>>;

void expect_tables(const TableCases& cases) {
  for (const auto& [text, expected] : cases)
    EXPECT_EQ(shown(read_table("t.csv", text)), expected) << text;
}

TEST(ModelTables, ReadAsPeopleSaveThem) {
  for (const char* text :
       {"a,b\n1,2.5\n-3,4\n", "Title\r\n\r\na;b\r\n1;2,5\r\n-3;4", "\uFEFFa\tb\n1\t2.5\n-3\t4\n",
        "# a b\n1.0e+00 2.5\n-3 4\n", "# a,b\n1,2.5\n-3,4\n", "sep=;\na;b\n1;2.5\n-3;4\n",
        "a,b\r\r\n1,2.5\r\r\n-3,4\r\r\n", "a,b,,\n1,2.5,,\n-3,4,,\n,,,\n\n",
        ",a,b\nx,1,2.5\ny,-3,4\n", "\"a\" \"b\"\n\"1\" 1 2.5\n\"2\" -3 4\n",
        "\"a\",\"b\"\n\"u\",1,2.5\n\"v\",-3,4\n", " a b\n0 1 2.5\n1 -3 4\n",
        "   a    b\n   1  2.5\n  -3    4\n", "Rates, by side\na,b\n1,2.5\n-3,4",
        "Date,2020-01-02\n\na,b\n1,2.5\n-3,4", "# columns = ['a', 'b']\n1\t2.5\n-3\t4\n"})
    expect_tables({{text, "a b: 1 2.5; -3 4"}});
}

TEST(ModelTables, NeedNoHeader) {
  for (const char* text :
       {"1,2.5\n-3,4\n", "   1.0000000e+00   2.5000000e+00\n  -3.0000000e+00   4.0000000e+00\n",
        "\n1,2.5,\n-3,4,\n", "Title\n1,2.5\n-3,4", "Title,\n,\n1,2.5\n-3,4",
        "# made by a script\n1 2.5\n-3 4\n", "the rates of run 3\n1 2.5\n-3 4\n"})
    expect_tables({{text, ": 1 2.5; -3 4"}});
  expect_tables({{"time,10,20\n1,2,3\n", "time 10 20: 1 2 3"},
                 {"10ms,20ms\n1,2\n", "10ms 20ms: 1 2"},
                 {",0,1\n0,5,6\n1,7,8\n", "0 1: 5 6; 7 8"},
                 {",0,1\n5,6,7\n", ": nan 0 1; 5 6 7"},
                 {"Rates of cell 3\nrate\n1\n", "rate: 1"}});
}

TEST(ModelTables, KeepMissingCellsInTheirPlaces) {
  expect_tables({{"isi,time\n,5\n7,12\n", "isi time: nan 5; 7 12"},
                 {"\"rate\"\nNA\n1\n2\n", "rate: nan; 1; 2"},
                 {"rate\n\n1\n\"\"\n2\n\n", "rate: nan; 1; nan; 2"},
                 {"a,b\n1,10\n,\n3,30\n", "a b: 1 10; nan nan; 3 30"},
                 {"a\tb\n1\t\n#N/A\t30\n", "a b: 1 nan; nan 30"},
                 {"nan nan\n1 2\n", ": nan nan; 1 2"},
                 {",\n1,2\n", ": nan nan; 1 2"}});
}

TEST(ModelTables, RefuseWhatCouldBeMisread) {
  for (const auto& [text, message] :
       TableCases{{"rate\n5 Hz\n1\n3\n", "row 2, column 1 (\"rate\")"},
                  {"5 Hz\n1\n3\n", "row 1, column 1"},
                  {"rate\nunknown\n1\n", "row 2, column 1"},
                  {"a b\n5 Hz 10\n1 2\n", "row 2"},
                  {"a,b\n1,x\n3,4\n", "row 2, column 2"},
                  {"a,b\n#DIV/0!,1\n3,4\n", "row 2, column 1"},
                  {"a,b\r\n1,2\r\n3,x\r\n", "row 3, column 2"},
                  {"a,b\n1,2\n3\n", "row 3: it has 1 cell,"},
                  {"rate\n1,5\n2,5\n", "decimal comma"},
                  {"a,b\ncat,1\n", "row 2, column 1"},
                  {"a,b\ncat,dog\n", "can't hold text"}}) {
    EXPECT_THAT([&text = text] { read_table("t.csv", text); },
                ::testing::ThrowsMessage<InputError>(::testing::HasSubstr(message)))
        << text;
  }
}

TEST(ModelTables, StoredUnderNumerics1KeepTheirNumbers) {
  EXPECT_EQ(shown(read_numerics_1_table("t.csv", "a,b\n1,10\n,\n3,30\n")), ": 1 10; 3 30");
  EXPECT_EQ(shown(read_numerics_1_table("t.csv", "a,b,c\n,5,1\n7,12,0\n")), ": 12 0");
  EXPECT_EQ(shown(read_numerics_1_table("t.csv", " a b\n0 1 2\n")), ": 1 2");
}

}  // namespace
}  // namespace spikevote::language
