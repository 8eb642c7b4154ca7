// What replacing a file keeps, and what it clears away.
#include "support/replacement.hpp"

#include <fcntl.h>
#include <gtest/gtest.h>
#include <linux/filter.h>
#include <linux/posix_acl.h>
#include <linux/posix_acl_xattr.h>
#include <linux/seccomp.h>
#include <sched.h>
#include <sys/fsuid.h>
#include <sys/mount.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <sys/xattr.h>

#include <array>
#include <chrono>
#include <csignal>
#include <cstddef>
#include <thread>

#include <gridloom/error.hpp>

#include "../tune/scratch.hpp"

namespace gridloom::testing {
namespace {

namespace fs = std::filesystem;

constexpr const char* access_acl = "system.posix_acl_access";
constexpr uid_t colleague = 4321;
constexpr gid_t project = 8765;
constexpr const char* needs_root = "needs root, to give files to other users";

struct Replacements : ::testing::Test, TuningFolder {
  Replacements() { write("old"); }

  static void replace(const std::string& path) {
    Replacement replacement(path);
    std::ofstream(replacement.path()) << "new";
    replacement.commit();
  }

  /// Leaves the partial file of a process that is killed.
  static void kill_while_replacing(const std::string& path) {
    const pid_t child = fork();
    if (child == 0) {
      const Replacement replacement(path);
      std::raise(SIGKILL);
    }
    waitpid(child, nullptr, 0);
  }

  [[nodiscard]] struct stat status() const {
    struct stat found {};
    stat(file.c_str(), &found);
    return found;
  }

  [[nodiscard]] std::string acl() const {
    std::string bytes(256, '\0');
    bytes.resize(std::max<ssize_t>(0, getxattr(file.c_str(), access_acl, bytes.data(), 256)));
    return bytes;
  }

  [[nodiscard]] auto entries() const { return std::distance(fs::directory_iterator(folder), {}); }
};

/// Lets the owner and a colleague write, and nobody else read.
bool share_with_colleague(const std::string& path, const char* attribute) {
  constexpr auto nobody = static_cast<std::uint32_t>(ACL_UNDEFINED_ID);
  constexpr struct {
    posix_acl_xattr_header header{POSIX_ACL_XATTR_VERSION};
    posix_acl_xattr_entry entries[5]{{ACL_USER_OBJ, 6, nobody},
                                     {ACL_USER, 6, colleague},
                                     {ACL_GROUP_OBJ, 0, nobody},
                                     {ACL_MASK, 6, nobody},
                                     {ACL_OTHER, 0, nobody}};
  } acl;
  return setxattr(path.c_str(), attribute, &acl, sizeof acl, 0) == 0;
}

/// From now on, this thread's `fcntl` fails as locks do on some file systems.
bool fail_locks() {
  std::array<sock_filter, 6> steps{{
      BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, nr)),
      BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_fcntl, 0, 3),
      BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, args[1])),
      BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, F_OFD_SETLK, 0, 1),
      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | ENOSYS),
      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
  }};
  const sock_fprog program{steps.size(), steps.data()};
  return prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
         prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program) == 0;
}

TEST_F(Replacements, KeepTheOwnerAndTheGroup) {
  if (chown(file.c_str(), colleague, project) != 0) GTEST_SKIP() << needs_root;
  chmod(file.c_str(), 0660);
  replace(file);
  EXPECT_EQ(read(), "new");
  EXPECT_EQ(status().st_uid, colleague);
  EXPECT_EQ(status().st_gid, project);
  EXPECT_EQ(status().st_mode & 0777, 0660U);
}

TEST_F(Replacements, GiveAnotherGroupNothing) {
  if (chown(file.c_str(), colleague, project) != 0) GTEST_SKIP() << needs_root;
  chmod(file.c_str(), 0664);
  chmod(folder.c_str(), 0777);
  std::jthread([&] {
    setfsuid(colleague);  // Who is not in the project. It holds for this thread alone.
    EXPECT_NO_THROW(replace(file));
  }).join();
  EXPECT_EQ(read(), "new");
  EXPECT_NE(status().st_gid, project);
  EXPECT_EQ(status().st_mode & 0777, 0604U);
}

TEST_F(Replacements, KeepTheAclOrItsAbsence) {
  chmod(file.c_str(), 0640);
  if (!share_with_colleague(folder, "system.posix_acl_default")) {
    GTEST_SKIP() << "the temporary folder has no ACLs";
  }
  replace(file);
  EXPECT_EQ(acl(), "");
  EXPECT_EQ(status().st_mode & 0777, 0640U);

  removexattr(folder.c_str(), "system.posix_acl_default");
  ASSERT_TRUE(share_with_colleague(file, access_acl));
  const std::string before = acl();
  replace(file);
  EXPECT_EQ(acl(), before);
}

// The mount option stands for fs.protected_symlinks, which a test cannot set for itself.
TEST_F(Replacements, FollowOnlyLinksThatTheKernelWould) {
  constexpr unsigned long no_symfollow = 256;
  const std::string links = folder + "/links";
  fs::create_directory(links);
  bool is_guarded = false;
  std::jthread([&] {
    if (unshare(CLONE_NEWNS) != 0 || mount("", "/", "", MS_REC | MS_PRIVATE, nullptr) != 0 ||
        mount("", links.c_str(), "tmpfs", no_symfollow, nullptr) != 0) {
      return;
    }
    fs::create_symlink(file, links + "/old");
    fs::create_symlink(folder + "/absent", links + "/dangling");
    is_guarded = !std::ifstream(links + "/old");
    if (is_guarded) {
      EXPECT_THROW(replace(links + "/old"), Error);
      EXPECT_THROW(replace(links + "/dangling"), Error);
    }
    umount(links.c_str());
  }).join();
  if (!is_guarded) GTEST_SKIP() << "needs a mount of its own, with nosymfollow";
  EXPECT_EQ(read(), "old");
  EXPECT_EQ(entries(), 2);
}

TEST_F(Replacements, RemoveOnlyTheAbandonedFilesOfTheirTarget) {
  for (const std::string& target : {file, folder + "/" + std::string(255, 'n')}) {
    const auto before = entries() + (fs::exists(target) ? 0 : 1);
    Replacement running(target);
    kill_while_replacing(target);
    kill_while_replacing(target);
    kill_while_replacing(target.substr(0, target.size() - 1));
    replace(target);
    EXPECT_EQ(entries(), before + 2);  // The running one's, and the other target's.
    running.commit();
    EXPECT_EQ(read_file(target), "");
  }
}

TEST_F(Replacements, WithoutLocksRemoveOnlyWhatIsLongIdle) {
  bool has_mock = false;
  std::jthread([&] {
    has_mock = fail_locks();
    if (!has_mock) return;
    const Replacement running(file);
    const Replacement idle(file);
    fs::last_write_time(idle.path(), fs::file_time_type::clock::now() - std::chrono::hours(2));
    replace(file);
    EXPECT_TRUE(fs::exists(running.path()));
    EXPECT_FALSE(fs::exists(idle.path()));
    EXPECT_EQ(read(), "new");
  }).join();
  if (!has_mock) GTEST_SKIP() << "needs seccomp, to make locks fail";
}

}  // namespace
}  // namespace gridloom::testing
