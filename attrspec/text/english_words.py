"""English function words, and the verbs by which a sentence is split into clauses."""


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


BE = _words("am is are was were")
HAVE = _words("has have had")
DO = _words("do does did")
MODALS = _words("can cannot could may might must shall should will would")
AUXILIARIES = BE | HAVE | DO | MODALS
ARTICLES = _words("a an the")
POSSESSIVES = _words("my your his her its our their")
QUANTIFIERS = _words(
    "no none nobody nothing neither either few some any anyone someone something many most several each every everyone "
    "all both only one another other others not such more less"
)
DETERMINERS = ARTICLES | POSSESSIVES | _words("this these those no some any each every several many both all another")
SUBJECT_PRONOUNS = _words("i you he she it we they there")
OBJECT_PRONOUNS = _words("me you him her it us them")
PREPOSITIONS = _words(
    "about above across after against along among around as at before behind below between beyond by despite during "
    "for from in inside into like near of off on onto out outside over per since than through throughout to toward "
    "towards under until up upon via with within without"
)
CONJUNCTIONS = _words("and or but nor")
CONDITIONS = _words("if unless when whenever provided providing assuming once until except otherwise suppose")
SUBORDINATORS = _words("that which who whom whose where because although though whether why how what while whereas")
NEGATIONS = _words("not never no cannot neither nor hardly")
"""Words that negate what follows them."""
NEGATIVE_WORDS = NEGATIONS | _words("none nobody nothing without")
"""The negations, and the pronouns and prepositions that contain one."""
ADVERBS = _words(
    "also then later now still often always never not already soon first just even thus therefore sometimes once again"
)
NUMBERS = _words(
    "one two three four five six seven eight nine ten eleven twelve twenty thirty forty fifty hundred thousand million "
    "billion half twice hundreds thousands millions billions"
)
CONNECTIVES = _words(
    "however additionally moreover furthermore also therefore thus finally first second third then later today overall "
    "meanwhile consequently nevertheless instead still currently notably similarly lastly importantly yes no"
)
PLURALS = _words("people children men women police teeth feet mice bacteria criteria data they we you i")

# Base form, past tense, participle.
_IRREGULAR = [
    forms.split("/")
    for forms in _words(
        "arise/arose/arisen bear/bore/born become/became/become begin/began/begun break/broke/broken "
        "bring/brought/brought build/built/built buy/bought/bought catch/caught/caught choose/chose/chosen "
        "come/came/come draw/drew/drawn drink/drank/drunk drive/drove/driven eat/ate/eaten fall/fell/fallen "
        "feed/fed/fed feel/felt/felt fight/fought/fought find/found/found flee/fled/fled fly/flew/flown "
        "forget/forgot/forgotten freeze/froze/frozen get/got/gotten give/gave/given go/went/gone grow/grew/grown "
        "hear/heard/heard hide/hid/hidden hold/held/held keep/kept/kept know/knew/known lead/led/led leave/left/left "
        "lose/lost/lost make/made/made mean/meant/meant meet/met/met pay/paid/paid rise/rose/risen run/ran/run "
        "say/said/said see/saw/seen seek/sought/sought sell/sold/sold send/sent/sent show/showed/shown sing/sang/sung "
        "sink/sank/sunk sit/sat/sat sleep/slept/slept speak/spoke/spoken spend/spent/spent stand/stood/stood "
        "steal/stole/stolen strike/struck/struck swim/swam/swum take/took/taken teach/taught/taught tell/told/told "
        "think/thought/thought throw/threw/thrown understand/understood/understood wear/wore/worn win/won/won "
        "write/wrote/written"
    )
]
PASTS = frozenset(past for _, past, _ in _IRREGULAR)
PARTICIPLES = frozenset(participle for _, _, participle in _IRREGULAR)
PLAIN_VERBS = _words(
    "absorb accept achieve add affect agree allow appear apply arrive ask attract avoid be become begin believe belong "
    "bring carry choose come connect consist consume contain continue contribute convert create decide define deliver "
    "depend describe destroy determine develop die differ discover eat emit enable encourage enhance ensure enter "
    "establish exceed exist expand expire explain follow generate get give go grow happen have hear identify improve "
    "include indicate inhibit introduce invent involve keep kill know learn lie live lose maintain make marry meet "
    "occur operate originate own perform prefer prevent produce promote protect prove provide publish raise reach "
    "receive recommend reduce refer reflect regulate rely remain remove replace represent require resist say see seem "
    "sell send serve sit speak spend suggest survive take teach tell tend think treat understand vary weigh write"
)
"""Verbs that are hardly ever nouns."""
VERBS = (
    PLAIN_VERBS
    | {base for base, _, _ in _IRREGULAR}
    | _words(
        "act aim attack benefit block boil border call cause change charge check claim close cost count cover cross "
        "cure cut damage decrease drop end face feature fit float flow focus form glow handle harm help host house "
        "hunt "
        "increase last launch lay let lift like limit link look love lower match matter measure melt move need offer "
        "open orbit pass play pour press put rain range rank read release report result return rotate save set share "
        "ship span spread start state stay stop store study supply support switch test track travel trigger turn use "
        "visit want wash watch work"
    )
)
REPORTING = _words(
    "say says said show shows showed shown suggest suggests suggested claim claims claimed believe believes believed "
    "think thinks thought report reports reported argue argues argued indicate indicates indicated mean means meant "
    "found know knows knew deny denies denied doubt doubts hope hopes ensure ensures state states stated according"
)
"""Verbs of reported speech and belief: what follows them is not asserted as a fact."""
INTRANSITIVE = _words(
    "appeared arrived closed collapsed competed continued died emigrated ended failed fought graduated happened lasted "
    "lived moved occurred opened remained resigned retired returned served settled slept started stayed stood studied "
    "traveled travelled worked"
)
NAMING = _words("appointed awarded called considered crowned declared elected named nicknamed renamed")
"""Participles that may be passive though an object follows."""
