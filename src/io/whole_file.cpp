// Writes output to a temporary file and renames it, so that a failure leaves the old file intact.
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <cstring>
#include <fstream>
#include <optional>
#include <random>
#include <tenon/check/error.hpp>
#include <tenon/io/detail/whole_file.hpp>

namespace tenon::detail {
namespace {

namespace fs = std::filesystem;

constexpr int most_links = 40;

std::atomic<const char*> unfinished_file = nullptr;

[[noreturn]] void fail_to_write(const fs::path& path, const std::string& cause) {
  fail(path.string(), ": cannot be written: ", cause);
}

/// A file that is removed unless it is given its name. A device or a pipe is written directly.
class Draft {
 public:
  explicit Draft(const fs::path& path) : name_(path) {
    std::error_code error;
    status_ = fs::status(path, error);
    if (fs::is_directory(status_)) fail_to_write(path, "it is a folder");
    if (fs::is_other(status_)) return;
    // Renaming would replace a file that is protected.
    if (fs::exists(status_) && access(path.c_str(), W_OK) != 0)
      fail_to_write(path, std::strerror(errno));
    target_ = fs::weakly_canonical(path, error);  // A link stays a link, even one to no file yet.
    std::error_code absent;
    for (int links = 0; links < most_links && !error && fs::is_symlink(target_, absent); ++links)
      target_ = fs::weakly_canonical(target_.parent_path() / fs::read_symlink(target_), error);
    if (error) fail_to_write(path, error.message());
    draft_ = target_.parent_path() / concatenate("tenon-", std::random_device()(), ".part");
    unfinished_file = draft_.c_str();
    open(draft_);
  }
  Draft(const Draft&) = delete;
  Draft& operator=(const Draft&) = delete;
  ~Draft() {
    std::error_code ignored;
    fs::remove(draft_, ignored);
    unfinished_file = nullptr;
  }

  void write(const std::function<void(std::ostream&)>& contents) {
    if (draft_.empty()) open(name_);
    contents(stream_);
    stream_.close();
    if (!stream_) fail_to_write(name_, std::strerror(errno));
  }

  void make(const std::function<void(const fs::path&)>& contents) {
    if (draft_.empty()) fail_to_write(name_, "this format needs a regular file");
    stream_.close();
    contents(draft_);
  }

  void give_name() const {
    if (draft_.empty()) return;
    std::error_code error;
    if (fs::exists(status_)) fs::permissions(draft_, status_.permissions(), error);
    fs::rename(draft_, target_, error);
    if (error) fail_to_write(name_, error.message());
  }

 private:
  void open(const fs::path& path) {
    stream_.imbue(std::locale::classic());
    stream_.open(path, std::ios::binary);
    if (stream_) return;
    unfinished_file = nullptr;
    fail_to_write(name_, std::strerror(errno));
  }

  fs::path name_;
  fs::file_status status_;
  fs::path target_;
  fs::path draft_;
  std::ofstream stream_;
};

}  // namespace

void write_whole_file(const fs::path& path, const std::function<void(std::ostream&)>& write) {
  write_whole_files({}, path, write);
}

void make_whole_file(const fs::path& path, const std::function<void(const fs::path&)>& make) {
  Draft draft(path);
  draft.make(make);
  draft.give_name();
}

void write_whole_files(const Ranks& ranks, const fs::path& path,
                       const std::function<void(std::ostream&)>& write) {
  std::optional<Draft> draft;
  ranks.together([&] { draft.emplace(path).write(write); });
  ranks.together([&] { draft->give_name(); });
}

void require_writable(const fs::path& path) { const Draft draft(path); }

void remove_draft() {
  if (const char* const path = unfinished_file) unlink(path);
}

}  // namespace tenon::detail
