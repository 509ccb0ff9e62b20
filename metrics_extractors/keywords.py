"""The words that Halstead's counts take for operators. Literals such as `true` and `this` are operands."""

from functools import cache

_COMMON = "if else for while return break continue "
_C = _COMMON + (
    "auto case char const default do double enum extern float goto inline int long register restrict short "
    "signed sizeof static struct switch typedef union unsigned void volatile "
    "define elif endif ifdef ifndef include pragma undef "
)
_EXCEPTIONS = "try catch finally throw "
_JAVASCRIPT = (
    _COMMON + _EXCEPTIONS + "async await case class const debugger default delete do export extends from "
    "function import in instanceof let new of static switch typeof var void with yield "
)
_TYPESCRIPT = _JAVASCRIPT + (
    "abstract as declare enum implements infer interface keyof namespace private protected public readonly "
    "satisfies"
)
_KEYWORDS = {
    "c": _C,
    "cpp": _C + "alignas alignof and bool catch class co_await co_return co_yield concept const_cast "
    "consteval constexpr decltype delete dynamic_cast explicit final friend mutable namespace new noexcept "
    "not operator or override private protected public reinterpret_cast requires static_assert static_cast "
    "template throw try typeid typename using virtual xor",
    "csharp": _COMMON + _EXCEPTIONS + "abstract and as async await bool byte case char checked class const "
    "decimal default delegate do double enum event explicit extern fixed float foreach goto implicit in int "
    "interface internal is lock long namespace new not object operator or out override params partial "
    "private protected public readonly ref sbyte sealed short sizeof stackalloc static string struct switch "
    "typeof uint ulong unchecked unsafe ushort using var virtual void volatile when where yield",
    "go": "break case chan const continue default defer else fallthrough for func go goto if import "
    "interface map package range return select struct switch type var",
    "java": _COMMON + _EXCEPTIONS + "abstract assert boolean byte case char class default do double enum "
    "extends final float implements import instanceof int interface long native new package private "
    "protected public short static switch synchronized throws transient var void volatile yield",
    "javascript": _JAVASCRIPT,
    "kotlin": _COMMON + _EXCEPTIONS + "abstract as by class companion const constructor do enum fun import "
    "in init inline interface internal is lateinit object operator override package private protected "
    "public sealed suspend typealias val var when",
    "php": _COMMON + _EXCEPTIONS + "abstract and as case class clone const declare default do echo elseif "
    "endfor endforeach endif endswitch endwhile enum extends final fn foreach function global goto "
    "implements include include_once instanceof interface match namespace new or print private protected "
    "public readonly require require_once static switch trait use xor yield",
    "python": _COMMON + "and as assert async await class def del elif except finally from global import in "
    "is lambda nonlocal not or pass raise try with yield",
    "ruby": "alias and begin break case class def do else elsif end ensure for if in module next not or redo "
    "rescue retry return then undef unless until when while yield",
    "rust": _COMMON + "as async await const dyn enum extern fn impl in let loop match mod move mut pub ref "
    "static struct trait type unsafe use where",
    "svelte": _TYPESCRIPT,
    "swift": _COMMON + "as associatedtype async await case catch class default defer deinit do enum "
    "extension fallthrough fileprivate final func guard import in init inout internal is let mutating "
    "operator override private protocol public repeat rethrows static struct subscript switch throw throws "
    "try typealias var where",
    "tsx": _TYPESCRIPT,
    "typescript": _TYPESCRIPT,
    "vue": _TYPESCRIPT,
}
_ANY_OTHER_LANGUAGE = (
    _COMMON + _EXCEPTIONS + "and begin call case class const def do elif elseif elsif end fn foreach fun "
    "func function import in let local loop match module my new not of or private public repeat static sub "
    "subroutine switch then unless until use val var when with"
)


@cache
def keywords_of(language: str) -> frozenset[bytes]:
    words = _KEYWORDS.get(language) or f"{_ANY_OTHER_LANGUAGE} {_ANY_OTHER_LANGUAGE.upper()}"
    return frozenset(words.encode().split())
