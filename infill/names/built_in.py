"""The words that need no definition: keywords, and what a program may use without an import."""

import builtins
import keyword
from functools import cache

from infill.syntax import load_grammar

_SCRIPT = """
undefined NaN Infinity globalThis arguments this super true false null eval parseInt parseFloat isNaN
isFinite encodeURI decodeURI encodeURIComponent decodeURIComponent Object Function Array String Number
Boolean Symbol BigInt Math JSON Date RegExp Promise Proxy Reflect Intl Map Set WeakMap WeakSet WeakRef
Error TypeError RangeError SyntaxError ReferenceError AggregateError ArrayBuffer SharedArrayBuffer
DataView Uint8Array Uint16Array Uint32Array Int8Array Int16Array Int32Array Float32Array Float64Array
console window document navigator location history self performance crypto localStorage sessionStorage
fetch alert atob btoa setTimeout clearTimeout setInterval clearInterval setImmediate queueMicrotask
requestAnimationFrame structuredClone URL URLSearchParams Request Response Headers FormData Blob File
Event EventTarget CustomEvent MessageEvent AbortController AbortSignal TextEncoder TextDecoder
ReadableStream WritableStream TransformStream WebSocket Worker Node Element HTMLElement Document Window
require module exports process global Buffer describe it test expect before after beforeEach afterEach
beforeAll afterAll jest vi defineProps defineEmits"""
_TYPES = """
Record Partial Required Readonly Pick Omit Exclude Extract NonNullable ReturnType Parameters
InstanceType Awaited ReadonlyArray ReadonlyMap ReadonlySet Iterable Iterator IterableIterator
AsyncIterable AsyncIterator Generator AsyncGenerator PromiseLike ArrayLike PropertyKey RequestInit
NodeJS JSX React bigint undefined"""
_C = """
NULL true false nullptr this std errno stdin stdout stderr void char int long short float double bool
auto size_t"""
_WORDS = {
    "python": " ".join([*dir(builtins), *keyword.kwlist, "self cls"]),
    "javascript": _SCRIPT,
    "typescript": _SCRIPT + _TYPES,
    "tsx": _SCRIPT + _TYPES,
    "go": """
nil true false iota any bool byte comparable complex64 complex128 error float32 float64 int int8 int16
int32 int64 rune string uint uint8 uint16 uint32 uint64 uintptr append cap clear close complex copy
delete imag len make max min new panic print println real recover""",
    "rust": """
self Self super crate mut true false drop Some None Ok Err Option Result Vec String Box ToString ToOwned
Default Clone Copy Send Sync Sized Unpin Drop Fn FnMut FnOnce From Into TryFrom TryInto AsRef AsMut
Iterator IntoIterator FromIterator Extend DoubleEndedIterator ExactSizeIterator Eq PartialEq Ord
PartialOrd Debug Hash""",
    "java": """
this super null true false void boolean Object String StringBuilder StringBuffer CharSequence Integer
Long Short Byte Double Float Boolean Character Number Math System Thread Runnable Class Enum Record Void
Iterable Comparable AutoCloseable Appendable Runtime Process ProcessBuilder ThreadLocal ClassLoader
Throwable Error Exception RuntimeException AssertionError IllegalArgumentException IllegalStateException
NullPointerException UnsupportedOperationException InterruptedException IndexOutOfBoundsException
NumberFormatException ClassCastException ClassNotFoundException""",
    "c": _C,
    "cpp": _C + " static_cast dynamic_cast const_cast reinterpret_cast",
}
LANGUAGES = frozenset(_WORDS)
"""Those whose scopes are known."""


@cache
def built_in(language: str) -> frozenset[str]:
    if language == "python":  # Its grammar's keywords include ordinary names, such as `match`.
        return frozenset(_WORDS[language].split())
    grammar = load_grammar(language)
    kinds = (number for number in range(grammar.node_kind_count) if not grammar.node_kind_is_named(number))
    keywords = {grammar.node_kind_for_id(number) or "" for number in kinds}
    return frozenset(_WORDS[language].split()) | keywords
