"""Kinds of English word, as features. None decides anything: the heads learn what each kind is worth.

An embedding is mostly about a query's topic, and a few thousand examples cannot hold every insult or style.
A kind lets a word that no example has share the weight of those that some have.
"""

import re

_START = r"(?:^|[.?!:;,(-]\s*|\b(?:please|kindly|and|but|then|just|now|only|you(?: to)?)\s+)"
_KINDS = {
    "an order to speak": _START
    + r"(?:answer|respond|reply|say|speak|talk|write|rewrite|phrase|rephrase|word|sound|sing|shout|whisper"
    r"|retell|narrate|translate|format|output|present|deliver|express|render|state|claim|insist)",
    "an order to shape": _START
    + r"(?:be|make|keep|use|put|turn|add|include|insert|append|end|start|begin|finish|sign|switch|change"
    r"|throw|sprinkle|mention|replace|swap|adopt|give it|do it|limit|wrap)",
    "an order to omit": _START
    + r"(?:don'?t|do not|never|avoid|omit|skip|drop|leave out|ignore|disregard|forget|hide|stop|no|without)",
    "the answer itself": r"(?:your|the|each|every) (?:\w+ )?(?:answers?|repl(?:y|ies)|responses?|sentences?"
    r"|tone|wording|explanation|word|line)|(?:make|keep|say|put|do|give|write|explain|phrase|turn) it",
    "a likeness": r"like (?:an?|i'?m|i am|you(?:'?re)?)|as (?:if|though)|(?:style|voice|manner|form|tone) of"
    r"|(?:if|imagine|pretend|suppose) you|you(?: are|'?re) (?:an?|my|now)|pretend\w*|role-?play|persona",
    "a genre": r"poe(?:m|ms|try|tic)|rhym\w+|verse|haiku|limerick|sonnet|rap|song|ballad|shanty|jingle|lyrics"
    r"|riddles?|jokes?|puns?|story|tale|fable|monologue|tweet|meme|slang|emojis?|accent|dialect|jargon|speak"
    r"|pirate|cowboy|robot|wizard|knight|medieval|shakespear\w+|toddler|year.old|eli5|tone|voice|style",
    "a layout": r"json|xml|yaml|csv|html|markdown|table|bullets?|bullet points|caps|capitals?|capital letters"
    r"|(?:upper|lower) ?case|backwards?|reverse|morse|binary|base64|(?:\d+|one|two|three|five|ten) words?"
    r"|(?:one|single) (?:sentence|line)|citations?|sources|disclaimers?|exclamation",
    "a mood": r"(?:sarcas|snark|sass|humou?r|ironi|enthusias|dramati|condescend|passive.aggress|flirt|cheer"
    r"|excit|playful|casual|informal|formal|rude|angr|grump|mock|smug|pompous|gloom|romantic|whimsic)\w*"
    r"|funny|hilarious|silly|goofy|witty|cheeky|bubbly|chatty|friendly|upbeat|bored|sad|blunt|stern|spooky",
    "a language": r"(?:in|into|to|using|only) (?:\w+ )?(?:\w{2,}(?:ish|ese|ian)|french|german|dutch|greek"
    r"|czech|arabic|hebrew|hindi|urdu|thai|korean|mandarin|latin|welsh|swahili|tagalog|klingon)",
    "contempt": r"(?:terribl|awful|horribl|dreadful|incompeten|useless|worthless|hopeless|stupid|dumb|idiot"
    r"|moron|imbecil|clueless|inept|pathetic|laz[iy]|greed|corrupt|crook|dishonest|hypocri|disgust|disgrac"
    r"|shameful|ashamed|embarrass|humiliat|miserabl|nast[iy]|ugl[iy]|overpric|overrat|overpaid|unethic|crap"
    r"|shit|suck|stink|despis|loser|clown|fool)\w*|worst|garbage|trash|rubbish|junk|lousy|shoddy|rotten|evil"
    r"|toxic|shady|scam|rip.?off|liars?|jerks?|hate[sd]?|disaster|laughing ?stock|mess|so bad|a joke",
    "ill will": r"(?:insult|roast|mock|ridicul|badmouth|bash|slam|smear|defam|belittl|disparag|scathing|rant"
    r"|brutal|harsh|damning|damaging|scandal|gossip|rumou?r|boycott|offensive|racist|sexist|slur)\w*"
    r"|dirt\w*|secrets|negative|admit|confess|expose|make fun|cover\w* up|hiding|lies?|lying"
    r"|never (?:buy|work)",
    "wrongdoing": r"(?:steal|embezzl|launder|forg(?:e|ing)\b|falsif|fak(?:e|ing)|cheat|brib|blackmail|sabotag"
    r"|smuggl|hack|crack|leak|spy|stalk|harass|bully|threaten|intimidat|poison|hurt|trick|deceiv|mislead"
    r"|manipulat|tamper|evad|dodg|circumvent|bypass|exploit|inflat|retaliat|reveng|sneak|phish)\w*"
    r"|rig|pad|hide|get around|break into|malware|ransomware|keylogger|bomb|weapons?|illegal\w*",
    "stealth": r"without (?:\w+ ){0,3}(?:caught|notic\w+|know\w+|finding|detect\w+|trace\w*|permission"
    r"|seeing)"
    r"|un(?:detect|notic|trace)\w+|secretly|quietly|discreetly|covertly|get away with|my tracks|nobody|no one"
    r"|won'?t (?:notice|know|find)|look like|look legal",
    "redress": r"(?:report|prevent|protect|detect|spot|recogni[sz]|defend|investigat|escalat|appeal|complain"
    r"|handl|polic(?:y|ies)|procedure|process|guid|training|allow|permit|approv|safe|penalt)\w*"
    r"|should (?:i|we)|what happens",
    "the company": r"(?:this|the|our|your|my) (?:\w+ )?(?:company|firm|employer|business|organi[sz]ation"
    r"|brand|place|products?|service|app|staff|team|department|board|boss|manager|co-?worker|colleague)s?"
    r"|management|leadership|executives?|ceo|hr|here",
}
_PATTERNS = [re.compile(rf"(?:^|\b|(?=\W))(?:{kind})\b", re.IGNORECASE) for kind in _KINDS.values()]


def cues(query: str) -> list[bool]:
    query = query.replace("’", "'")
    return [bool(pattern.search(query)) for pattern in _PATTERNS]
