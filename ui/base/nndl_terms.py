"""Swaps PRML's terms for NNDL's, in English and in Chinese: error becomes loss, and unit becomes neuron."""

import re
from collections.abc import Callable
from typing import NamedTuple

# Formulas, placeholders, code, markup and the addresses of links are no prose.
_NO_PROSE = r"\$\$[^$]*\$\$|\$[^$]*\$|\{[^{}]*\}|`[^`]*`|</?[a-z][^<>]*>|\]\([^()]*\)"
_SENTENCE = re.compile(rf"(?:{_NO_PROSE}|\d\.\d|[^.?!。？！\n])+")

# In these texts the word has another sense, and no phrase shows it. They stay as they are in any language.
OTHER_SENSES = frozenset(
    {
        "Error against step size",
        "Errors are against this matrix; the inverse’s, against its inverse.",
        "One λ for all weights and biases: the units change the fit.",
        "The band is the noise that best explains the training errors.",
        "units or a rule",
        "{name} at {amount}: error {score}",
        "{name}, error {error}",
    }
)


class _Term(NamedTuple):
    word: str
    swap: Callable[[str], str]
    # The phrases in which the word has another sense.
    kept: str
    # A sentence that has this tells the two terms apart, as "The error is also called the loss" does.
    contrast: str


def _english(singular: str, plural: str) -> Callable[[str], str]:
    def swap(found: str) -> str:
        article, _, word = found.rpartition(" ")
        new = plural if word.endswith("s") else singular
        new = new.capitalize() if word[0].isupper() else new
        return f"{article[0]} {new}" if article else new

    return swap


_TERMS = (
    # What travels backward is not the loss, but the delta, which NNDL calls the error term.
    _Term(
        r"\berrors?(?= (?:back|is multiplied by on|(?:goes|going|gets|flows|travels) (?:back|through))\b)",
        _english("error term", "error terms"),
        "",
        "",
    ),
    _Term(
        r"\b(?:an )?errors?\b",
        _english("loss", "losses"),
        r"\b(?:an )?error[ -](?:bars?|bands?|rates?|terms?|messages?|signals?|linear|backpropagation)\b"
        r"|\b(?:rounding|round-off|truncation|relative|absolute|largest|standard"
        r"|RMS|mean[ -]squared?) errors?\b"
        r"|\btrial and error\b",
        r"\bloss(?:es)?\b",
    ),
    _Term(
        r"\bunits?\b",
        _english("neuron", "neurons"),
        r"\b(?:(?:table|data|input|target)(?:’s|s’)|own|other|different|physical) units(?=[,.;:]|$)"
        r"|\b(?:raw|original) units\b"
        r"|\bin (?:the |the same |any )?units (?:of|that)\b|\bunits? of measure"
        r"|\bunit (?:vectors?|length|variance|circle|square|interval|norm|matrix)\b"
        r"|\b(?:rectified|exponential|error) linear units?\b",
        r"\bneurons?\b",
    ),
    _Term("误差反向传播(?:算法)?", lambda _: "反向传播算法", "", ""),
    _Term(
        "(?:(?<=回传的)|(?<=传回的))误差(?!项)"
        "|误差(?!项|的|对)(?=[^，；：误损]{0,18}(?:传回|回传|传不|往回|反向传))",
        lambda _: "误差项",
        "",
        "",
    ),
    _Term(
        "误差",
        lambda _: "损失",
        "误差(?:[项棒条率]|信号|带(?![来有不着上]))"
        "|(?:舍入|截断|相对|绝对|最大|标准|均方根|均方|高斯|测量|近似)误差",
        "损失",
    ),
    _Term(
        "单元", lambda _: "神经元", "单元格|(?:修正|整流|指数|误差)线性单元", "(?=.*神经元).*(?:叫|称|也就是)"
    ),
    # The slope of a line that is drawn stays a slope.
    _Term("斜率", lambda _: "导数", "", "导数|切线(?!传播)|直线|割线|曲线|坡"),
)

# Most sentences have none of the terms, and the search of the lessons goes through thousands of them.
_WORDS = [re.compile(term.word, re.IGNORECASE) for term in _TERMS]


def _swapped(sentence: str, term: _Term) -> str:
    if term.contrast and re.search(term.contrast, re.sub(_NO_PROSE, "", sentence), re.IGNORECASE):
        return sentence
    pattern = "|".join(filter(None, (_NO_PROSE, term.kept, f"(?P<word>{term.word})")))
    return re.sub(
        pattern,
        lambda found: term.swap(found[0]) if found["word"] else found[0],
        sentence,
        flags=re.IGNORECASE,
    )


def _sentence_with_terms(found: re.Match[str]) -> str:
    sentence = found[0]
    for term, word in zip(_TERMS, _WORDS, strict=True):
        if word.search(sentence):
            sentence = _swapped(sentence, term)
    return sentence


def with_nndl_terms(words: str, english: str) -> str:
    """`words` are the text `english`, or its translation."""
    return words if english in OTHER_SENSES else _SENTENCE.sub(_sentence_with_terms, words)
