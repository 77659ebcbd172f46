"""Puts a question in a passage's own words. Small models know few of the words that mean the same at work."""

import re
from collections.abc import Sequence
from functools import lru_cache

# Model-written. A word with two meanings, such as "holiday" or "leave", stands only in a phrase.
_WORKPLACE = """
work from home, work at home, work remotely, telework, telecommute, wfh
working from home, working remotely, home working, teleworking
vacation, annual leave, paid time off, pto, holiday allowance, holiday entitlement
sick leave, sick time, sick day, sickness absence
maternity leave, parental leave
paternity leave, parental leave
bereavement leave, compassionate leave
unpaid leave, leave without pay
public holiday, bank holiday, federal holiday
carry over, roll over, carry forward
jury duty, jury service
resign, quit, hand in my notice
fired, dismissed, sacked
laid off, made redundant
severance, redundancy pay
probation, probationary period, trial period
salary, paycheck, wage
payslip, pay stub, paystub
pay rise, pay raise, salary increase
pension, retirement plan
performance review, appraisal, performance evaluation
timesheet, time sheet, timecard
manager, supervisor, boss
colleague, coworker, co-worker
hr, human resources, people team
new hire, new starter, new joiner, new employee
reimbursed, paid back, repaid
per diem, daily allowance
abroad, overseas
rental car, hire car
taxi, cab
badge, id card, access card
cell phone, mobile phone
laptop, computer
wifi, wi-fi, wireless network
help desk, helpdesk, service desk
password, passphrase
log in, sign in, log on
two-factor, multi-factor, 2fa, mfa
"""
_GROUPS = [line.split(", ") for line in _WORKPLACE.strip().splitlines()]


def terms_in(question: str, synonyms: Sequence[Sequence[str]]) -> list[tuple[str, Sequence[str]]]:
    """Each of the question's terms that has synonyms, with them. An operator's `synonyms` come first."""
    return [
        (term, group) for group in (*synonyms, *_GROUPS) for term in group if _pattern(term).search(question)
    ]


def is_unambiguous(group: Sequence[str]) -> bool:
    """Not if a term is in another group too: "parental leave" may be either maternity or paternity leave."""
    return group not in _GROUPS or all(other == group or {*group}.isdisjoint(other) for other in _GROUPS)


def in_words_of(
    text: str, question: str, terms: Sequence[tuple[str, Sequence[str]]]
) -> tuple[str, list[str]]:
    """The question with the words that the text has for its `terms`, and the terms that gave way."""
    replaced = []
    for term, group in terms:
        used = next((other for other in (term, *group) if _pattern(other).search(text)), term)
        if used != term:
            question = used.join(_pattern(term).split(question, maxsplit=1))
            replaced.append(term)
    return question, replaced


@lru_cache(maxsize=4096)
def _pattern(term: str) -> re.Pattern[str]:
    return re.compile(rf"(?<!\w){re.escape(term)}(?=s?(?!\w))", re.IGNORECASE)
