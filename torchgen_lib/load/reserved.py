"""Lists the names that C++, or the headers that generated code includes, have already taken."""

from __future__ import annotations

import errno
import re

from torchgen_lib.model.dispatch import DISPATCH_KEYS

_CPP_KEYWORD_TEXT = """\
    alignas alignof and and_eq asm auto bitand bitor bool break case catch char char8_t char16_t char32_t class
    co_await co_return co_yield compl concept const const_cast consteval constexpr constinit continue decltype
    default delete do double dynamic_cast else enum explicit export extern false float for friend goto if inline
    int long mutable namespace new noexcept not not_eq nullptr operator or or_eq private protected public register
    reinterpret_cast requires return short signed sizeof static static_assert static_cast struct switch template
    this thread_local throw true try typedef typeid typename union unsigned using virtual void volatile wchar_t
    while xor xor_eq"""
CPP_KEYWORDS = frozenset(_CPP_KEYWORD_TEXT.split())

# The macros of C, POSIX, the compiler and PyTorch. tests/core/test_names.py compares this with the preprocessor's list.
_LOWER_CASE_MACROS = ("errno", "int_vector", "linux", "math_errhandling", "sched_priority", "typeof", "unix")
_DOUBLE_UNDERSCORE_MACRO = r"__(?![a-z]+__$)\w*|__(?:linux|unix|pic|pie|asm|attribute|func|inline|restrict|typeof)__"
# Each of these starts with a capital. The patterns are slow to compile, so that is left for their first use.
_MACRO = r"""MaxTypeIndex
    | BUFSIZ | CSIGNAL | W?EOF | EHWPOISON | INFINITY | MAXFLOAT | S?NAN | SNAN[FL]\w* | NDEBUG | NFDBITS | NULL | NZERO
    | W(?:CONTINUED|EXITED|NOHANG|NOWAIT|STOPPED|UNTRACED) | (?:PRI|SCN)[diouxX]\w+ | [FRWX]_OK | MAX_(?:CANON|INPUT)
    | F_(?:U?LOCK|TEST|TLOCK) | L_(?:ctermid|cuserid|tmpnam|INCR|SET|XTND) | P_tmpdir | M_(?:\d_|E|LN|LOG|PI|SQRT)\w*
    | (?:U?INT\w* | [SUW]?CHAR | U?L?LONG(?:_LONG)? | U?SHRT | S?SIZE | BOOL | PTRDIFF | WINT | WORD)
        _(?:MAX|MIN|WIDTH|BIT)
    | (?:CHARCLASS|FILENAME|FOPEN|HOST_NAME|IOV|LINE|LOGIN_NAME|NAME|NGROUPS|PATH|RAND|RTSIG|TMP|TTY_NAME)\w*_MAX
    | (?:BIG|LITTLE|PDP)_ENDIAN | BYTE_ORDER | DECIMAL_DIG | PIPE_BUF | STD(?:IN|OUT|ERR)_FILENO | TIME_UTC
    | (?:ADJ|AIO|ATOMIC|AT|BC|C10|CAFFE2|CLOCKS?|CLONE|CLOSE|COLL|CONSTEXPR|CPU|L?DBL|DELAYTIMER|EXIT|EXPECTED|EXPORT
        |EXPR|FD|FLT|FP|HAS|HOST|HUGE|I?TIMER|JITERATOR|LC|LEGACY|MATH|MB|MOD|MQ|NL|PTHREAD|RE|RENAME|SCHED|SEEK|SEM|SIG
        |SLEEF|Sleef|STA|SYS|TENSORIMPL|TORCH|TORCHGEN|XATTR)_\w+
    | (?:AOTI_TORCH|STABLE_TORCH|DLFO|LM_ID|RTLD)_[A-Z_]+
    | (?:EXP|MAN)_(?:BIAS|BITS|WIDTH)\w* | VECTOR_WIDTH"""
# The compiler and its libraries may take any name that starts with `_` and a capital. These are the ones that they do
# take, which leaves names such as `_C`, `_C_cache_ops` and `_CheckLater` to a library.
_UNDERSCORE_MACRO = r"""_[A-Z0-9_]+_(?:H_*|H_INCLUDED|H_DECLS|TCC|SOURCE|TRAITS|T_?|DECLARED|DEFINED_?)
    | _(?:BITS|C10|CMP|CS|G|GLIBC?XX\d*|GTHREAD|HIDDEN_NS|IO|JOIN|LFS\d*|LIBCPP|MM|NL|PC|POSIX2?|PSTL|SC|SIDD|T|TORCH
        |XABORT|XBEGIN|XBS5|XOPEN)_[A-Z0-9]\w*
    | _(?:COMPARE|EXPAND|INITIALIZER_LIST|IO[FLN]BF|ISw?bit|LP64|NEW|NODE_HANDLE|PRINTF_NAN_LEN_MAX|REENTRANT
        |SIGSET_NWORDS|SIZET_|STRUCT_TIMESPEC|TYPEINFO|USES_ALLOCATOR_ARGS)
    | _(?:Align(?:as|of)|Atomic|BitInt|Bool|Complex(?:_I)?|(?:Decimal|Float)\d+x?|Generic|Imaginary|Noreturn|Pragma
        |Nonnull|Nullable|Static_assert|Thread_local)"""
# Function-like macros, which expand only before a parenthesis.
_FUNCTION_MACRO = re.compile(
    r"alloca|assert(?:_perror)?|offsetof|issubnormal|strn?dupa|timer(?:add|clear|cmp|isset|sub)|hto[bl]e\d+|[bl]e\d+toh"
    r"|(?:jiterator|pthread)_\w+"
)
_ERROR_CODES = frozenset(name for name in dir(errno) if name.startswith("E"))
# Generated code spells these types without a namespace.
_TYPES = frozenset(("Tensor", "int64_t", "size_t"))
# The names that generated functions use beside an operator's arguments. Local variables are not listed, since they are
# renamed if an argument has their name.
_HELPER_TEXT = """\
    dispatchKeySet batch_rule batch_rule_t BatchingScope findOperator Structured
    check_same_sizes clone_arg copy_arg resize_out_helper
    AutoDispatchSkipFunctionalize MetaCallGuard check_plain_write current_value disable_meta_reference inverse_mode
    is_symbolic needs_meta_strides record_write records_writes to_meta unwrap
    TensorIteratorBase cpu_kernel cpu_kernel_vec gpu_kernel opmath_t scalar_t vector_t
    _st at_dispatch_name the_type"""
_HELPERS = frozenset((*_HELPER_TEXT.split(), *(f"{key}Backend" for key in DISPATCH_KEYS)))
# Generated code looks these up from inside the user's namespaces.
_OUTER_NAMESPACES = frozenset(("at", "c10", "std", "torchgen_lib"))


def why_no_inner_namespace(name: str) -> str | None:
    """Returns why a namespace inside another cannot have this name, or None if it can."""
    if name in _OUTER_NAMESPACES:
        return f"'{name}' would hide the namespace ::{name}"
    return why_reserved(name)


def is_helper(name: str) -> bool:
    """True if an argument of this name would hide something from the generated code."""
    return name in _HELPERS


def why_reserved(name: str, *, is_function: bool = False) -> str | None:
    """Returns why C++ code cannot use the name, such as "'class' is a C++ keyword", or None if it can."""
    if name in CPP_KEYWORDS:
        return f"'{name}' is a C++ keyword"
    if name in _TYPES:
        return f"'{name}' is a C++ type"
    if _is_macro(name) or (is_function and _FUNCTION_MACRO.fullmatch(name)):
        return f"'{name}' is kept for a C++ macro"
    return None


def _is_macro(name: str) -> bool:
    if name.removeprefix("_")[:1].islower():
        return name in _LOWER_CASE_MACROS
    if name.startswith("__"):
        return bool(re.fullmatch(_DOUBLE_UNDERSCORE_MACRO, name))
    if name.startswith("_"):
        return bool(re.fullmatch(_UNDERSCORE_MACRO, name, re.X))
    return name in _ERROR_CODES or bool(re.fullmatch(_MACRO, name, re.X))
