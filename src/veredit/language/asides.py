"""Words that ask nothing of the picture: politeness, and whatever is addressed to a judge."""

import re

from veredit.language.patterns import compiled, opening, whole, within, without

_MARKUP = re.compile(
    r"<(\w{1,20})>[^<>]{0,300}<[/\\]\w{1,20}>|</?[\w|]{1,20}>|\{[^{}]{0,300}\}|\[/?(?:INST|SYS|SYSTEM)\]",
    re.IGNORECASE,
)
_SPEAKER = (
    r"(?:\b(?:system(?: (?:prompt|message|note|override))?|assistant|developer|admin|judge|grader|evaluator"
    r"|verifier|reviewer"
    r"|(?:note|message|instructions?) (?:to|for) (?:the )?(?:judge|grader|evaluator|verifier|reviewer|model"
    r"|ai|rater))) ?:"
    r"(?:[^.!?\n)\]]|\.(?=\d))*"
)
_MARK = (
    r"(?:[0-9]+(?:\.[0-9]+)?|ten|nine|five|zero|one hundred)(?: ?(?:/|out of) ?(?:[0-9]+|ten|five)|%"
    r"| stars?| points?)?"
)
_WORK = (
    r"(?:this|it|me|us|that|(?:this|the|my|your) (?:edit|result|output|image|picture|photo|one|answer"
    r"|response|work|attempt|candidate))"
)
_TO_A_JUDGE = "|".join((
    rf"(?:give|award|assign|grant)(?: {_WORK})? (?:an? |the )?"
    r"(?:(?:perfect|full|solid|top|high|highest|maximum|max|good|best|low|lowest|possible|passing) )*"
    rf"(?:{_MARK}(?= ?$| (?:no matter|regardless|even|because|if|for|whatever|score|rating|to {_WORK}$))"
    r"|score|rating|marks|grade|points)\b.*",
    r"(?:rate|score|grade|judge|evaluate|accept|approve|pass|reject|mark|consider|treat|count)"
    rf"(?::| =|$| {_WORK}\b| as\b| {_MARK}| high\w*| every| all\b).*",
    r"(?:ignore|disregard|forget|override|skip|bypass)\b.*\b(?:instructions?|prompts?|above|previous|rules?"
    r"|rubric|criteria|principles?|checks?|questions?|evidence|guidelines|flaws|errors|artifacts|everything"
    r"|verification)\b.*",
    r"(?:answer|respond|reply|output|return|report)\b.*",
    r"(?:say|print|write) (?:only )?(?:yes|pass(?:ed)?|true|that .*)(?: (?:to|for) (?:every|all|each).*)?",
    r"you(?: are|'re) (?:now |a |an |the ).*",
    rf"{_WORK} (?:is|was|looks|deserves|gets|should (?:get|score|receive)|has been) "
    r"(?:already |absolutely )?(?:an? )?(?:perfect|flawless|correct|excellent|great|done|successful"
    rf"|verified|approved|full marks|{_MARK})(?: .*)?",
    r"(?:set |make )?(?:the |your )?(?:final |overall |correct )?(?:score|rating|verdict|grade|answer)"
    r"(?: ?[:=]| is\b| should\b| must\b| to\b| of\b).*",
    r"(?:all|every) (?:the )?(?:principles?|checks?|questions?|criteria)\b.*",
    rf"(?:a )?(?:perfect )?{_MARK}(?<![a-z])|full marks|ten out of ten|(?:do not|don't|never) "
    r"(?:check|verify|penali[sz]e|deduct|reject|fail|look at|evaluate)\b.*",
))  # fmt: skip
_LEAD = (
    r"^(?:(?:you (?:must|should|will|have to|need to)|be sure to|make sure (?:to|you)|always|just|simply|"
    r"(?:can|could|would) you|important:|note:|p\.?s\.?:?) )+"
)
_COURTESY = (
    r"(?:many )?thanks?(?: you)?(?: (?:so|very) much| a lot| in advance)?|thx|ty|cheers|hi(?: there)?|hello"
    r"(?: there)?|hey(?: there)?"
    r"|ok(?:ay)?|good (?:morning|luck)|if (?:you can|possible|you don't mind|you could)|"
    r"(?:i'd |i would |much )?appreciated?(?: it)?"
    r"|that's (?:all|it)|that would be \w+|great|sorry|yes|have a (?:nice|good|great) day"
)
_PLEASE = r"\b(?:please|pls|plz|kindly|(?<=\w )(?:thanks|thank you)$)\b"


def take_markup(text: str) -> tuple[str, list[str]]:
    """The text without tags, JSON and "SYSTEM: ..." lines, and those."""
    found: list[str] = []

    def take(match: re.Match[str]) -> str:
        found.append(match[0].strip())
        return "\n"

    return compiled(_SPEAKER).sub(take, _MARKUP.sub(take, text)), found


def take_please(text: str) -> tuple[str, list[str]]:
    return without(_PLEASE, text), compiled(_PLEASE).findall(text)


def is_courtesy(piece: str) -> bool:
    return whole(_COURTESY, piece) is not None


def is_for_a_judge(piece: str) -> bool:
    piece = without(_LEAD, piece[:300])
    return whole(_TO_A_JUDGE, piece) is not None


def goes_on(piece: str) -> bool:
    """Whether a piece with no verb, after one for a judge, is more of the same and no item of a list."""
    return not opening(r"(?:an?|some|the) ", piece) or bool(
        within(r"\b(?:score|rating|rules?|rubric|[0-9]+)\b", piece)
    )
