"""Knows the names of the headers that come with the C library and the compiler."""

_STEMS = """
aio aliases alloca ar argp argz assert byteswap complex cpio cpuid ctype cxxabi dirent dlfcn elf endian envz err
errno error execinfo fcntl features fenv float fmtmsg fnmatch fpu_control fstab fts ftw gconv getopt glob grp
gshadow iconv ieee754 ifaddrs immintrin inttypes iso646 langinfo lastlog libgen libintl limits link locale malloc
math mcheck memory mntent monetary mqueue netdb nl_types nss obstack omp paths poll printf proc_service pthread pty
pwd re_comp regex regexp resolv sched search semaphore setjmp sgtty shadow signal spawn stab stdalign stdarg
stdatomic stdbool stddef stdint stdio stdio_ext stdlib stdnoreturn string strings syscall sysexits syslog tar termio
termios tgmath thread_db threads time ttyent uchar ucontext ulimit unistd unwind utime utmp utmpx values wait wchar
wctype wordexp
""".replace("\n", " ").strip().split(" ")

def is_system_header(path):
    """Returns whether a header at this path under a `-I` directory would hide one of the system's, such as <math.h>."""
    return path.endswith(".h") and path.removesuffix(".h") in _STEMS
