"""What some LaTeX prints. A macro that is not known here stays in the text, so that no number is read around it."""

import re
from collections import deque
from functools import cache
from itertools import islice
from typing import Any, TypeAlias

from pylatexenc.latex2text import LatexNodes2Text, get_default_latex_context_db

from upliftstudy.tables.documents.printing import LEVEL, LOWERED, RAISED, SEAM
from upliftstudy.tables.documents.tex_tokens import Tree, tokens_of, tree_of

Unread: TypeAlias = deque["str | Tree"]

# Macros that print nothing of their own, by the arguments to drop: { is needed, and *, [ and ( are optional. Any
# argument after those is printed, as that of \textbf is.
_BY_ARGUMENTS = {
    "": """textbf textit textsc texttt textrm textsf textsl textup textmd textnormal text emph underline uline uuline
        underbar mathbf mathit mathrm mathsf mathtt mathcal mathbb mathnormal boldsymbol bm pmb bf it rm sc sf tt em sl
        bfseries itshape scshape ttfamily rmfamily sffamily mdseries upshape normalfont boldmath unboldmath tiny
        scriptsize footnotesize small normalsize large Large LARGE huge Huge scriptstyle scriptscriptstyle textstyle
        displaystyle ensuremath mbox hbox fbox boxed hl centering raggedright raggedleft arraybackslash xspace relax
        protect left right big Big bigl bigr Bigl Bigr strut mathstrut hfill hfil noindent selectfont operatorname url
        smash llap rlap clap mathclap ifmmode fi ! / - nobreak unskip ignorespaces robustify begin:center
        ul morecmidrules botrule colrule tableline thickhline smallskip medskip bigskip""",
    "{": """label phantom hphantom vphantom href fontseries fontshape noalign Xhline Xcline cline hhline
        thanks tnote index hypertarget hyperlink mathversion hlineB hlinewd""",
    "[": """makecell thead shortstack num tablenum si unit SI qty footnotemark hyperref toprule midrule bottomrule
        addlinespace hdashline bigstrut linebreak pagebreak nopagebreak numprint""",
    "*{": "hspace vspace ref cref Cref eqref autoref",
    "[{": """cellcolor color textcolor colorbox mathcolor arrayrulecolor footnote tablefootnote rotatebox cdashline
        SetCell SetRow rowfont""",
    "[{[[": "rowcolor",
    "*[[{": "cite citep citet citealp citealt citeyear citeyearpar citeauthor parencite textcite autocite",
    "*[{": "caption",
    "[({": "cmidrule",
    "{[": "scalebox",
    "{[[": "raisebox",
    "[[": "makebox framebox",
    "[[[{": "parbox begin:minipage",
    "{{": "fontsize setlength addtolength resizebox",
    "{{{": "specialrule",
    "[{{": "rule",
}
DROPPED = {f"\\{name}": kinds for kinds, names in _BY_ARGUMENTS.items() for name in names.split()}
DROPPED |= dict.fromkeys(("\\begin:tabular", "\\begin:array"), "[{") | {"\\hline": "", "\\adjustbox": "{"}
_PRINTS = {"$": SEAM, "--": "–", "---": "—", "``": "“", "''": "”", "\\,": "\u2009", "\\%": "%", "\\percent": "%"}
_PRINTS |= {"\\textminus": "-", "\\checkmark": "✓", "\\sqrt": "√", "\\dag": "†", "\\ddag": "‡", "\\ddagger": "‡"}
_PRINTS |= {"\\textdagger": "†", "\\textdaggerdbl": "‡", "\\textasteriskcentered": "*", "\\$": "$", "\\#": "#"}
_PRINTS |= {"\\textless": "<", "\\textgreater": ">", "\\textbackslash": "\\", "\\textbar": "|", "\\{": "{", "\\}": "}"}
_PRINTS |= dict.fromkeys(("~", "&", "\\ ", "\\\n", "\\;", "\\:", "\\newline", "\\par", "\\enspace", "\\quad"), " ")
_PRINTS |= {"\\S": "§", "\\P": "¶"}
_SCRIPTS = {"^": RAISED, "\\textsuperscript": RAISED, "_": LOWERED, "\\textsubscript": LOWERED}
_ACCENTS = {"\\hat", "\\widehat", "\\bar", "\\tilde", "\\c", "\\v", "\\H", *(f"\\{mark}" for mark in "'`^\"~=.")}
_CLOSING = {"[": "]", "(": ")"}


def take(unread: Unread, kinds: str) -> list[Tree]:
    """A macro's arguments, of which those that are absent are empty."""
    arguments: list[Tree] = []
    for kind in kinds:
        while unread and unread[0] == " " and (kind == "{" or (len(unread) > 1 and unread[1] == kind)):
            unread.popleft()
        argument: Tree = []
        if unread and kind == "{":
            argument = first if isinstance(first := unread.popleft(), list) else [first]
        elif unread and unread[0] == kind:
            unread.popleft()
            while kind in _CLOSING and unread and (token := unread.popleft()) != _CLOSING[kind]:
                argument.append(token)
        arguments.append(argument)
    return arguments


def end_line(unread: Unread) -> None:
    """After \\\\, [2pt] is a space. But the next line may also open with a citation or an interval."""
    take(unread, "*")
    if re.match(r" ?\[[-+\d. ]*(pt|bp|ex|em|[mc]m|in|\\)", "".join(map(str, islice(unread, 12)))):
        take(unread, "[")


def printed(tree: Tree) -> str:
    """With the markers of `printing`."""
    unread, pieces = deque(tree), []
    while unread:
        token = unread.popleft()
        if isinstance(token, list):
            pieces += [SEAM, printed(token), SEAM]
        elif token in _PRINTS:
            pieces.append(_PRINTS[token])
        elif token in _SCRIPTS:
            (script,) = take(unread, "{")
            # In x_\text{a}, the macro brings its argument.
            if script and script[0] in ("\\text", "\\mathrm", "\\textrm", "\\mathit", "\\mathbf") and not script[1:]:
                (script,) = take(unread, "{")
            pieces += [_SCRIPTS[token], printed(script), LEVEL]
        elif token[0] != "\\":
            pieces.append(token)
        else:
            pieces.append(_of_macro(token, unread))
    return "".join(pieces)


def _of_macro(macro: str, unread: Unread) -> str:
    if macro in DROPPED:
        take(unread, DROPPED[macro])
        return SEAM
    if macro == "\\\\":
        end_line(unread)
        return f" {SEAM}"
    if macro == "\\else":  # Of \ifmmode, whose two branches print the same.
        while unread and unread.popleft() != "\\fi":
            pass
        return SEAM
    if macro in _ACCENTS:
        letter = printed(take(unread, "{")[0]).replace(SEAM, "")
        if letter.isdigit():  # A bar makes a decimal recur.
            return f"{macro}{{{letter}}}"
        return _library_text(f"{macro}{{{letter}}}") if letter.isalpha() and len(letter) == 1 else letter
    if symbol := _symbol(macro):
        return symbol
    groups = []
    while unread and isinstance(group := unread[0], list):
        groups.append(f"{{{printed(group)}}}")
        unread.popleft()
    return macro + ("".join(groups) or " ")


@cache
def _context() -> Any:
    return get_default_latex_context_db()


@cache
def _library_text(source: str) -> str:
    return str(LatexNodes2Text(_context()).latex_to_text(source))


@cache
def _symbol(macro: str) -> str:
    """Only a macro that prints a fixed text. For the rest, pylatexenc would run the arguments together."""
    known = _context().get_macro_spec(macro[1:])
    text = known and known.simplify_repl
    return text if isinstance(text, str) and "%" not in text else ""


def formula(source: str) -> str:
    """Of mathematics in Markdown or HTML, where a percent sign seldom starts a comment."""
    source = source.replace("%\n", "").replace("\\%", "%").replace("%", "\\%")
    # Text recognition writes 8 3 . 0 6, and a formula prints no such spaces.
    source = re.sub(r"(?<![\d.])[\d.]( [\d.])+(?![\d.])", lambda spaced: spaced[0].replace(" ", ""), source)
    return SEAM + printed(tree_of(tokens_of(source))) + SEAM
