"""Recognizes the sentences that make no claim: refusals, questions and courtesies."""

import re
from typing import Literal, NamedTuple, TypeAlias

from attrspec.claims.english.parsing import auxiliary, parse, tokens_of
from attrspec.text import english_words as en

Reason: TypeAlias = Literal[
    "reasoning", "heading", "code", "table header", "references", "lead-in", "question", "courtesy", "refusal"
]

_PROVIDED = r"(?:provided|given|available|retrieved|supplied|above|search|attached)"
# "The material does not contain lead" is a claim, and "The material provided does not contain that" is none.
_SOURCES = (
    rf"(?:(?:{_PROVIDED} ){{0,2}}(?:documents?|sources?|context|passages?|excerpts?|documentation)"
    rf"|(?:{_PROVIDED} ){{1,2}}(?:texts?|information|results|materials?)"
    r"|(?:texts?|information|results|materials?|manuals?)(?= (?:you )?(?:provided|given|i have)|\W*$"
    r"| do(?:es)?(?: not|n't) (?:say|mention|specify|state)))"
    r"(?: (?:you )?(?:provided|given|above|i have))?"
)
_CANNOT = (
    r"(?:cannot|can ?not|can't|could not|couldn't|won't|will not|(?:am |was )?(?:unable|not able) to|wasn't able to)"
)
_SAYING = r"(?:say|state|mention|specify|contain|provide|include|address|cover|answer|give|discuss|indicate|offer|have)"
# A refusal is about the answer. "I cannot provide refunds" and "I will not share your data" are claims.
_CLAUSE_ENDS = r"\W*$|[,;:—–]| (?:but|because|since|as|based|without) "
_ANSWER = (
    rf"(?: you)?(?: with| on| about| to)?(?: (?:that|this|it)(?: for you)?)?(?={_CLAUSE_ENDS})"
    r"| (?:you (?:with )?)?(?:(?:an?|any|the|that|this|such|more|further|specific|definitive|accurate|exact"
    r"|detailed|enough|relevant|medical|legal|financial) ){0,4}"
    r"(?:information|answers?|response|advice|details|opinions?|instructions)"
    rf"(?={_CLAUSE_ENDS}| (?:on|about|regarding|for|in|to (?:that|this|your|the) question)\b)"
    rf"| (?:that|this|it) in the {_SOURCES}"
    r"|(?: you)?(?: with| on)? (?:that|this|your|the) (?:question|request|topic)\b"
)
_ABOUT_THE_ANSWER = (
    r"(?:information|details?|instructions|guidance|answers?|mention|anything|data|context|steps|method|question)\b"
)
_REFUSAL = re.compile(
    r"(?:(?:(?:i'm |i am )?(?:so |very |really )?(?:sorry|afraid)|i apologi[sz]e|unfortunately|however|apologies"
    r"|without [\w ]{1,100}"
    rf"|as an? (?:ai|language model)[\w ]{{0,24}}|(?:based on|from|according to) the {_SOURCES})[,.]? (?:but )?){{0,3}}"
    r"(?:i(?: really| simply)? (?:do not|don't|did not|didn't) (?:know|(?:have|find|see) (?:(?!your)\w+ ){0,3}?"
    r"(?:information|answer|data|details|context|opinions?|knowledge|mention|anything))"
    r"|i have no (?:\w+ )?(?:idea|information|way of knowing|answer)|i(?:'m| am) (?:not (?:sure|certain)|unsure)"
    rf"|i (?:must|have to) (?:decline|refuse)(?={_ANSWER})|i found (?:nothing|no (?:\w+ )?(?:information|mention))"
    rf"|(?:i|i'm) {_CANNOT} (?:\w+ly )?(?:answer|determine|be (?:sure|certain)"
    r"|(?:say|tell|confirm|verify)(?: you)? (?:whether|if|what|which|who|when|where|why|how|for (?:sure|certain)))"
    rf"|(?:i|i'm|we|we're|we are) {_CANNOT} (?:\w+ly )?(?:help|assist|answer|provide|find|say|tell|determine|confirm"
    rf"|verify|comply|share|give|do|discuss|fulfil+|locate|access|comment|advise)(?={_ANSWER})"
    rf"|(?:the|these|this|your) {_SOURCES} (?:(?:do|does|did)(?: not|n't) (?:\w+ly )?"
    rf"(?:say|state|mention|specify|address|answer|discuss|indicate"
    rf"|{_SAYING}(?= (?:\w+ ){{0,3}}{_ABOUT_THE_ANSWER}|{_ANSWER}))"
    r"|(?:says?|contains?|provides?|gives?|makes?|has|have) (?:nothing|no (?:\w+ )?(?:information|mention|details)))"
    rf"|none of the {_SOURCES} {_SAYING}s?"
    r"|(?:there(?: is|'s) )?(?:no|not enough|insufficient) (?:relevant |specific )?(?:information|mention|answer)"
    rf"(?=\W*$| (?:is |was )?(?:available|provided|found|given|to answer)| .{{0,100}}\bin the {_SOURCES})"
    r"|(?:this|that|it|the answer|(?:this|that|the) (?:information|question)) (?:is not|isn't|cannot be|can't be) "
    rf"(?:\w+ ){{1,2}}(?:in|from|by) the {_SOURCES}"
    r"|(?:unknown|unanswerable|n/a|no idea|not sure|not (?:found|stated|specified|mentioned))(?=\W*$))\b"
    r"|(?:很?抱歉|对不起)?[，,]?(?:我(?:不知道|不清楚|不确定|(?:无法|不能)(?:回答|确定|提供[^，。]{0,8}(?:信息|答案|建议)|帮助?[你您]?(?=\W*$)))"
    r"|(?:所?提供的)?(?:文档|资料|上下文)中?(?:没有|并?未)(?:提[到及供]|说明|相关))"
    r"|ich wei(?:ß|ss) (?:es |das )?nicht|(?:das )?wei(?:ß|ss) ich nicht|je ne sais pas|no lo sé|non lo so",
    re.IGNORECASE,
)
_AFTER_REFUSAL = re.compile(
    r"(?:[,;—–] ?| )(?=(?:but|however|although|though|because|since|aber|mais|pero|ma) )|[;:] |，|— ?| [-–] "
    r"|, (?=(?:so|yet|which|it|they|you) )|,? (?=and (?:it|they|you|we) )|, (?=(?:and )?the \w+ (?:is|are|was|has) )",
    re.IGNORECASE,
)
_COURTESY = re.compile(
    r"(?:sure(?: thing)?|certainly|of course|okay|hello|hi(?: there)?|(?:that's a |what a )?(?:great|good) question"
    r"|(?:i'm |i am )?sorry(?: about that)?|i apologi[sz]e(?: for (?:the|any) \w+)?|you're welcome|good luck"
    r"|thanks?(?: you)?(?: for (?:asking|your question))?|(?:i )?hope (?:this|that) helps"
    r"|(?:(?:sure|certainly|of course), )?(?:(?:i'd be |i'm )?(?:happy|glad) to|i can) help(?: you)?(?: with that)?"
    r"|(?:please )?(?:let me know|feel free to ask) if you (?:have|need|want|would like) [a-z ]{1,50}"
    r"|希望(?:这|以上)?(?:些信息)?对[你您]有所?帮助)[.!,。！ ]*",
    re.IGNORECASE,
)
_QUESTION = re.compile(r"[?？؟][!?)]{0,3}$")
_RHETORICAL = re.compile(r"did you know\b|.{10,200}, (?:right|\w+n't (?:it|they|he|she))\?", re.IGNORECASE)
_CLAUSE_BREAK = re.compile(r"[,;] |— ?| [-–] ")


class Skipped(NamedTuple):
    """A span of an output that makes no claim, and so is not attributed."""

    record: str
    start: int
    end: int
    text: str
    reason: Reason


def reason_to_skip(sentence: str) -> Reason | None:
    """Return why a sentence makes no claim, or None if it makes one. It must have no markers or Markdown."""
    sentence = sentence.replace("’", "'")
    if _REFUSAL.match(sentence):
        return "refusal"
    if _QUESTION.search(sentence[-4:]) and not _RHETORICAL.match(sentence) and not _opens_with_statement(sentence):
        return "question"
    return "courtesy" if _COURTESY.fullmatch(sentence) else None


def _opens_with_statement(question: str) -> bool:
    """Return whether a question starts with a claim, as "The fee is $50, shall I charge it?" does."""
    clause, *rest = _CLAUSE_BREAK.split(question, maxsplit=1)
    tokens = tokens_of(clause) if rest else []
    if not tokens or auxiliary(tokens[0].word) or tokens[0].word in en.SUBORDINATORS | en.CONDITIONS:
        return False
    return parse(tokens) is not None


def end_of_refusal(sentence: str) -> int | None:
    """Return the offset at which a claim follows a refusal, as in "I don't know, but it may be 5", or None."""
    refusal = _REFUSAL.match(sentence.replace("’", "'"))
    separator = refusal and _AFTER_REFUSAL.search(sentence, refusal.end())
    return separator.end() if separator else None
