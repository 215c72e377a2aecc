"""What stands between a name and its value, in the languages and settings files that people use."""

import re
from enum import Enum, auto


class Bare(Enum):
    """What a value without quotes must be, to count as a secret."""

    NEVER = auto()
    LIKE_A_PASSWORD = auto()
    NOT_CODE = auto()
    ANYTHING = auto()


_CLOSE = r"""(?:\\?["'`]|\*\*)?[\])]?"""  # the end of a name in quotes, in bold or in brackets
_ASSIGN = r"[ \t]*(?::=|=>|[?+|]{1,2}=|<-|=(?!=)|:(?![:=-]))[ \t]*"
_TYPE = r"(?:\[\d*\]|\??: ?[&\w.\[\]|' ]{1,40}?| string| As String| \{ get;[ a-z;]* \})?"
_WRAPPER = r"(?:new |\[\])?[\w.:]{0,30}(?:[Ss]tr|[Bb]yte|from|decode|Secret|Some|atob)\w{0,9}\("
_LOOK_UP = r"(?:[ \t]*[=:][ \t]*[\w.$:]{1,60}(?:[(\[][^()\n]{0,80}[)\]])?)?"
_OR_ELSE = r"\s*(?:or|\|\||\?\?|\?:|\.unwrap_or\(|\.orElse\()\s*"
_LINE_BREAK = r"""(?:[(\[\\]|"{3}|'{3})?[ \t]*\n[ \t]*"""

# Each link by an example of it, with its pattern and what it takes without quotes.
_LINKS = {
    "name = value": (rf"{_CLOSE}{_ASSIGN}(?:\*\* *)?", Bare.NOT_CODE),
    "name: str = Secret('value')": (
        rf"{_CLOSE}{_TYPE}{_ASSIGN}(?:{_WRAPPER}|[(\[{{])?",
        Bare.NEVER,
    ),
    "name = (⏎ value": (rf"{_CLOSE}{_TYPE}{_ASSIGN}{_LINE_BREAK}(?:- )?", Bare.LIKE_A_PASSWORD),
    "name == 'value'": (rf"{_CLOSE}[ \t]*[=!]==?[ \t]*", Bare.NEVER),
    "name.equals('value')": (r"\.(?:equals|send_keys|fill|type)\(", Bare.NEVER),
    "setName('value')": (r"\(\s*|\{", Bare.NEVER),
    "get('name', 'value')": (r"""\\?["'],\s*(?:default ?= ?)?""", Bare.NEVER),
    "get('name') or 'value'": (rf"{_CLOSE}{_LOOK_UP}{_OR_ELSE}", Bare.NEVER),
    "add('name', default='value')": (r"[^\n]{0,80}?[(, ]default[ \t]*=[ \t]*", Bare.NEVER),
    'variable "name" { default = "value"': (r'" \{[^{}]{0,200}?default[ \t]*=[ \t]*', Bare.NEVER),
    "{{ name | default('value')": (r" *\| *default[ (]", Bare.NEVER),
    "def name():⏎ return 'value'": (r"\(\w*\)[^\n]{0,20}\s+return ", Bare.NEVER),
    "${name:-value}": (r":[-=]", Bare.ANYTHING),
    "name=${OTHER:-value}": (rf"""{_ASSIGN}["']?\$\{{[\w.]+:[-=]?""", Bare.ANYTHING),
    "name: |⏎ value": (r": *[|>][-+]?\n[ \t]*", Bare.ANYTHING),
    "name: &anchor value": (r": &\w+ +", Bare.ANYTHING),
    "- --name⏎- value": (r"\n[ \t]*- (?!-)", Bare.LIKE_A_PASSWORD),
    "key: name⏎value: value": (rf"""["']?[,\s]\s*["']?[Vv]alue["']?{_ASSIGN}""", Bare.NOT_CODE),
    "<name>value</name>": (
        r"""["']?>\s*(?:<value>|<!\[CDATA\[)?(?=[^<]{1,200}</)""",
        Bare.ANYTHING,
    ),
    "<key>name</key><string>value": (r"</\w+>\s*<(?:string|value)>", Bare.ANYTHING),
    "| name | value |": (r"`? +\| +", Bare.LIKE_A_PASSWORD),
    "the name for it is value": (
        r"(?: for(?: [\w.@-]+){1,4})?(?: is| was| to| ->?|:):?[ \t]+",
        Bare.LIKE_A_PASSWORD,
    ),
    "name value": (r"[ \t]+", Bare.LIKE_A_PASSWORD),
}
LINKS = [(re.compile(pattern), bare) for pattern, bare in _LINKS.values()]

# With one of these before a name, the next word is its value: ENV NAME value, --name value
TAKES_A_WORD = re.compile(r"(?:\b(?:ENV|ARG|setx?|setenv|SetEnv|set -\w+|login \S+) +| --?)$")

QUOTED = re.compile(
    r"""[bfruL@]{0,2}(?:
          \\(["']) (?P<escaped>[^\n]{1,2000}?) \\\1   # inside another string, as in a notebook
        | ("{3}|'{3}|["'`]) (?P<plain>(?:\\.|[^\\\n]){0,2000}?) \3
    )""",
    re.VERBOSE,
)
BETWEEN_JOINED_STRINGS = re.compile(r"[ \t]*[+\\]?\s*\+?[ \t]*")

# Punctuation ends a bare value only before a space, a quote or the next `name=`.
BARE = re.compile(r"""(?:[^\s"'`\\;&,<}]|[;&,<}](?![\s"'/]|$|[\w ]{1,30}=)){1,2000}+""")

# An option, a collection, a call, a look-up, or a YAML tag, anchor or alias.
NOT_A_LITERAL = re.compile(r"[-{\[]|[\w.]+[(\[]|\$\{|[!&*][A-Za-z_-]+$")
EXPRESSION = re.compile(
    r"""[-*&!@$:(\[{]*                                        # an operator or a bracket, and then
        (?: [A-Za-z_][\w$]*+ (?:(?:[?!]?\.|::|->)[\w$]++)*+   # a name and its attributes,
            [!?]? (?:[(\[<)\]}:,|].*)?                        # with whatever punctuation follows
          | \d{1,3}\W*                                        # or a small number
        )?""",
    re.VERBOSE,
)
