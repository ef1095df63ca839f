#include "CatalogueFile.hpp"
#include "Numbers.hpp"

#ifdef GRAMSCI_HAS_CFITSIO
#include <fitsio.h>
#endif

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <memory>

namespace gramsci {

bool is_fits(const std::string& path) {
  // To look into a pipe would use up its start.
  std::error_code unknown;
  if (!std::filesystem::is_regular_file(path, unknown)) return false;
  std::string start(9, ' ');
  std::ifstream(path, std::ios::binary).read(start.data(), std::ssize(start));
  return start == "SIMPLE  =" || path.ends_with(".fits.gz");
}

#ifdef GRAMSCI_HAS_CFITSIO

namespace {

/// The first table of a FITS file.
class FitsTable {
 public:
  explicit FitsTable(const std::string& path) {
    // This call knows no URLs or filters, and an absolute path starts with no ~ or blank.
    fitsfile* opened = nullptr;
    fits_open_diskfile(&opened, std::filesystem::absolute(path).c_str(), READONLY, &status_);
    file_.reset(opened);
    check();
    for (int type = IMAGE_HDU; type == IMAGE_HDU;) {
      if (fits_movrel_hdu(file_.get(), 1, &type, &status_) == END_OF_FILE) fail("it has no table");
      check();
    }
  }

  Index rows() {
    LONGLONG count = 0;
    fits_get_num_rowsll(file_.get(), &count, &status_);
    check();
    return count;
  }

  /// As many as CFITSIO's buffers hold, so that the file is read once for all columns.
  Index rows_at_once() {
    long count = 0;
    fits_get_rowsize(file_.get(), &count, &status_);
    check();
    return count;
  }

  std::vector<std::string> names() {
    int count = 0;
    fits_get_num_cols(file_.get(), &count, &status_);
    std::vector<std::string> all;
    for (int column = 1; column <= count; ++column) {
      std::array<char, FLEN_VALUE> name{};
      fits_read_key_str(file_.get(), join("TTYPE", column).c_str(), name.data(), nullptr, &status_);
      if (status_ == KEY_NO_EXIST) status_ = 0;  // a column need not have a name
      all.emplace_back(name.data());
    }
    check();
    return all;
  }

  bool holds_scalars(std::size_t column) {
    int type = 0;
    long repeat = 0;
    fits_get_coltype(file_.get(), static_cast<int>(column) + 1, &type, &repeat, nullptr, &status_);
    check();
    constexpr std::array numbers{TBYTE, TSHORT, TLONG, TLONGLONG, TFLOAT, TDOUBLE};
    return repeat == 1 && std::ranges::count(numbers, type) > 0;
  }

  /// A null becomes NaN.
  void read(std::size_t column, Index first, std::vector<double>& values) {
    int has_null = 0;
    fits_read_col_dbl(file_.get(), static_cast<int>(column) + 1, first + 1, 1, std::ssize(values),
                      NAN, values.data(), &has_null, &status_);
    check();
  }

 private:
  struct Close {
    void operator()(fitsfile* file) const {
      int ignored = 0;
      fits_close_file(file, &ignored);
    }
  };

  void check() const {
    if (status_ == 0) return;
    std::array<char, FLEN_STATUS> text{};
    fits_get_errstatus(status_, text.data());
    fail("it is a damaged or incomplete FITS file; CFITSIO says: ", text.data());
  }

  std::unique_ptr<fitsfile, Close> file_;
  int status_ = 0;
};

void read_fits_rows(FitsTable& table, const std::vector<std::string>& names, CatalogueFile& file) {
  std::vector<std::size_t> used = file.columns.factors;
  used.insert(used.end(), file.columns.position.begin(), file.columns.position.end());
  for (const std::size_t column : used) {
    if (!table.holds_scalars(column))
      fail("its column ", printable(names[column]), " must hold one number in each row");
  }
  const Index rows = table.rows();
  const Index at_once = table.rows_at_once();
  if (rows == 0) fail("its table has no rows");
  file.resize(rows);
  std::vector<std::vector<double>> values(names.size());
  for (Index first = 0; first < rows; first += at_once) {
    const Index count = std::min(at_once, rows - first);
    for (const std::size_t column : used) {
      values[column].resize(count);
      table.read(column, first, values[column]);
    }
    for (Index k = 0; k < count; ++k) {
      const auto value = [&](std::size_t column) {
        if (!std::isfinite(values[column][k]))
          fail(printable(names[column]), " is null, but must be a finite number");
        return values[column][k];
      };
      try {
        file.set(first + k, value);
      } catch (const PascalTDMA::Error& error) {
        fail("row ", first + k + 1, ": ", error.what());
      }
    }
  }
}

}  // namespace

void read_fits(const std::string& path, const ColumnRequest& request, CatalogueFile& file) {
  in_file(printable(path), [&] {
    FitsTable table(path);
    const std::vector<std::string> names = table.names();
    if (names.size() < 3) fail("its table has ", names.size(), " columns but needs 3 or more");
    file.columns = choose_columns(names, names.size(), request);
    read_fits_rows(table, names, file);
  });
}

#else

void read_fits(const std::string& path, const ColumnRequest& /*request*/, CatalogueFile& /*file*/) {
  fail(printable(path), " is a FITS file, but this program was built without CFITSIO; install ",
       "that and build again, or save the table as text");
}

#endif

}  // namespace gramsci
