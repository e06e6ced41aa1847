-- The system's headers that a module's NAME.h would hide, once its folder is on the include path.

local tables = require("viewfold.support.tables")

return {
  -- The runtime's headers include these, so no module can have their names.
  needed = tables.set([[
    features float limits math stdarg stdbool stddef stdint stdio stdlib string
    immintrin arm_neon
  ]]),
  -- The rest of ISO C and POSIX, and what common C libraries add. A module's header of such a name
  -- includes the system's first.
  others = tables.set([[
    aio alloca ar argp assert byteswap complex cpio crypt ctype devctl dirent dlfcn elf endian err
    errno error execinfo fcntl fenv fmtmsg fnmatch fts ftw getopt glob grp iconv ifaddrs inttypes
    iso646 langinfo libgen libintl link locale malloc memory monetary mqueue ndbm netdb nl_types
    omp paths poll printf pthread pty pwd regex resolv sched search semaphore setjmp shadow signal
    spawn stdalign stdatomic stdbit stdckdint stdnoreturn strings syscall syslog tar termios tgmath
    threads time uchar ucontext ulimit unistd utime utmp utmpx values wait wchar wctype wordexp
  ]]),
}
