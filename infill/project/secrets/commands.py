"""Credentials that stand where a protocol or a command has one, or that a shell feeds to a command."""

import re
from collections.abc import Iterator, Sequence

from infill.project.secrets.scanning import MAX_STATEMENT, Evidence, Offsets, Word, evidence_of, line_around

# Each starts with a literal, which is quick to look for.
_IN_PROTOCOLS = tuple(
    map(
        re.compile,
        (
            r"""://[^\s/:@'"]{0,80}:([^\s/'"{$%<][^\s/'"]{0,200})@""",
            r""":([^\s:@'"%]{3,80})@(?:tcp|unix)\(""",  # Go's MySQL driver
            r"""jdbc:oracle:\w+:\w+/([^\s@'"]+)@""",
            r""" on(?: [+~&]\S+){0,8} >([^\s'"]{3,})""",  # Redis's access lists
            r"""uthorization: (?:[Tt]oken|Api-?Key) ([\w.~+/=-]{6,})""",
            r"""B(?:earer|asic) (?![A-Za-z][a-z]*\b(?!['"_.-]))([\w.~+/=-]{6,})""",
        ),
    )
)

# A command's words are parted by spaces or, in a list of arguments, by quotes and commas.
_NEXT = r"""(?:['"],\s*+|[ \t]*\\\s++|[ \t]++)"""
_VALUE = r"""(?:\\?"([^"\n]*?)\\?(?:"|$)|'([^'\n]*)|([^\s'"`|&;<>-][^\s'"`]*))"""
_ARGUMENTS = r"""(?:\\[ ]?\n|,[ ]?\n|[^\n|;&])*?(?<=[\s'"])"""
_USER = r"""['"]?[\w.@\\-]*"""
_DRIVE, _WORD = rf"""(?:{_NEXT}['"]?(?:\w:|\*))""", r"""(?:"[^"\n]*",?|\S+)"""
_OPTIONS = {
    r"mysql\w*|mariadb[\w-]*|7z[ar]?": rf"-p{_VALUE}",
    r"sshpass|mongo(?:sh|dump|restore|import|export)?|login|(?i:psexec\S*)": rf"-p{_NEXT}?{_VALUE}",
    r"redis-(?:cli|benchmark)": rf"(?:-a|(?i:auth)){_NEXT}{_VALUE}",
    r"sqlcmd|[io]sql|(?:un)?zip|ipmitool|mosquitto_[ps]ub": rf"-P{_NEXT}?{_VALUE}",
    r"ldap[a-z]+": rf"-w{_NEXT}?{_VALUE}",
    r"openssl": rf"(?:pass:|-k{_NEXT}){_VALUE}",
    r"curl|lftp": rf"(?:-[a-zA-Z]*[uU]|--(?:proxy-)?user)(?:=|{_NEXT})?{_USER}[:,]{_VALUE}",
    r"smbclient": rf"-U{_NEXT}?{_USER}%{_VALUE}",
    r"sqlplus": r"""\w+/([^\s@'"]+)""",
    r"vault": rf"login{_NEXT}(?![\w-]+=){_VALUE}",
    r"rabbitmqctl": rf"(?:add_user|change_password|authenticate_user){_NEXT}{_USER}{_NEXT}{_VALUE}",
    r"secrets?": rf"(?:--body|--value|--secret-string|-b)(?:=|{_NEXT}){_VALUE}",  # gh's and az's
    r"(?i:schtasks\S*)": rf"(?i:/r?p){_NEXT}{_VALUE}",
    r"(?i:net(?:\.exe)?)": rf"""['"]?(?i:user?){_DRIVE}?{_NEXT}{_WORD}(?: +/\S+)* +(?!/){_VALUE}""",
    r"htpasswd": rf"-\w*b\w* (?:\S+ ){{1,2}}{_VALUE}",
}
"""For each command, the argument that has its password."""
_COMMANDS = [(re.compile(name), re.compile(_ARGUMENTS + each, re.M)) for name, each in _OPTIONS.items()]
_ANY_COMMAND = re.compile("|".join(_OPTIONS))
_READS_ONE = re.compile(r"sudo -\w*S|(?:ch)?passwd\b|kinit\b|--password-stdin|--with-token")
# What a line pipes, redirects or substitutes: `echo ... |`, `$(echo ...)`, `printf -v`, `<<< ...`, `<<EOF`.
_INPUT = re.compile(
    r"""\b(?:echo|printf)(?: -\w+| ['"]?%s\S*)* (?=((?:"[^"\n]*+"|'[^'\n]*+'|[^|>;`)\n'"])+?)"""
    r" *(?:\|(?!\|)|>(?!&)|[)`]))"
    rf"|\bprintf -v \w+ (.*)|<<< ?{_VALUE}"
    r"""|<<-? ?['"]?(?P<end>[A-Z_]+)\b.*\n((?s:.*?))\n\s*(?P=end)\b"""
)


def values(text: str, words: Sequence[Word]) -> Iterator[Offsets]:
    for pattern in _IN_PROTOCOLS:
        yield from (match.span(1) for match in pattern.finditer(text))
    for word in words:
        for match in filter(None, _arguments(text, word)):
            if Evidence.SURE.admits(match[match.lastindex or 0].strip("'\"")):
                yield match.span(match.lastindex or 0)


def _arguments(text: str, word: Word) -> Iterator[re.Match[str] | None]:
    stop = word.end + MAX_STATEMENT
    if _ANY_COMMAND.fullmatch(name := word.text.lstrip("-")):
        yield from (each.match(text, word.end, stop) for known, each in _COMMANDS if known.fullmatch(name))
    if evidence_of(word.text) or _READS_ONE.match(text, word.start):
        start, end = line_around(text, word)
        for fed in _INPUT.finditer(text, start, stop if "<<" in text[start:end] else end):
            # In `echo "Enter the password" > /dev/tty` the word is itself part of the input.
            if fed.start() < end and word.start not in range(*fed.span(fed.lastindex or 0)):
                yield fed
