"""Secrets that show by their own shape or by the syntax around them."""

import re
from collections.abc import Iterator

from core.redaction.finders import Finder, Span
from core.redaction.values import QUOTE


def _shape(pattern: str, words: str = "", fragments: str = "") -> Finder:
    """The secret is the last group that matched, or else the whole match."""
    compiled = re.compile(pattern)

    def find(text: str) -> Iterator[Span]:
        return (match.span(match.lastindex or 0) for match in compiled.finditer(text))

    return Finder(find, words.split(), fragments.split())


_SCHEMES = "basic|bearer|token|digest|negotiate|ntlm|apikey|api-key|splunk|ssws|bot|oauth|key|aws4-hmac-sha256"
_PARAMETER = r"""[\w.-]++=(?:\\?"[^" ][^"]{0,500}+"|[^ ,;"']*+)"""
_CREDENTIALS = rf"""{_PARAMETER}(?:[,;] ?{_PARAMETER}|;[\w;-]++)++|[^ "'\\,]++"""
_NOT_PROSE = r"(?!(?:failed|denied|required|missing|invalid|header|error|no|not|none|user)\b)"
_MIXED = r"[A-Za-z]{0,50}+\d{1,50}+[A-Za-z!#$%^*]"
PASSWORD_LIKE = r"""(?=[^ ]{0,50}[A-Za-z])(?=[^ ]{0,50}[\d!@#])([^ "'/:=,_-]{6,200}+)(?=["' ]|$)"""

FINDERS = (
    # URLs. People leave @, / and # unescaped in passwords, so the last @ before the host's path counts.
    _shape(
        r"""(?:://|:\\/\\/)[^ :/?#"\[]{0,200}+:(?!\d{1,5}+[?,"';])"""
        r"""(?!\d{2,5}+/(?![^ @/]{1,200}+@[\w.-]{1,200}+[:/]))"""
        r"""((?:(?!://|"[,:}\]](?!\w))[^ @])*+(?:@[^ @/?"',]*+(?=@))*+)@"""
        r"""|://(?=[\w-]*\d)([\w-]{20,}+)@"""
        r"""|(?:https?|nats|rediss?)://(?!git@)(?=[a-z]*+\d++[a-z])([\w-]{8,}+)@""",
        fragments="@",
    ),
    _shape(r"://([\w-]{8,}+):(?:x-oauth-basic)?@", fragments="@"),
    _shape(r"[?&]code=(?=[a-zA-Z]*+\d)([\w%./=-]{10,}+)", words="code"),
    _shape(r"(?i)%3A%2F%2F[\w.-]*+%3A((?:(?!%40|%3A%2F)[^ &])++)%40", fragments="%40"),
    # Connection strings without a scheme: Oracle's JDBC, Go's MySQL driver, and user:password@host:port.
    _shape(
        r"""jdbc:oracle:\w++:[\w$#]++/("[^"]{1,200}+"|[^ @]{1,200}+)@"""
        r"""|(?<![^ ="'])[\w.-]++:(?!//|[^ ]{0,200}://)"""
        r"""([^ ]{1,200})@(?:tcp6?\(|unix\(|\(|(?!sha\d++:)[\w.-]{1,200}+[:/]\w)"""
        r"""|(?<![^ ="'])[\w$#]++/([^ @/:]{1,200}+)@(?://|\(|[\w.-]{1,200}+:\d{2,5}+[/:])""",
        fragments="@",
    ),
    # With a bare host it could be an e-mail address or a package's version, so the password must look like one.
    _shape(rf"""(?<![^ ="'])[\w-]++[:/](?={_MIXED})([^ @/:]{{6,200}}+)@(?!sha\d)\w""", fragments="@"),
    # Many programs take -u and -p, and neither a port nor a database is spelled like this.
    _shape(
        rf""" [-/][uU][ :][^ ]{{1,100}}+(?: [^ ]{{1,100}}+){{0,4}}? (?:[-/][pP][ :]|-W |-p(?={_MIXED}))"""
        rf"""["']?{PASSWORD_LIKE}""",
        words="u",
    ),
    _shape(rf""" [-/][pP]:["']?{PASSWORD_LIKE}""", fragments="p:"),
    _shape(
        rf"""(?i)\bpassword (?:for|of)(?: [^ :]{{1,100}}+){{1,3}}?(?::| is| was) ["']?{PASSWORD_LIKE}""",
        words="password",
    ),
    _shape(
        r"(?i)\bauth-pass [\w.-]{1,100}+ (?!-)([^ ]++)|\baddauth digest [^ :]{1,100}+:([^ ]++)",
        words="sentinel addauth",
    ),
    _shape(rf""" [-/][pP][ :]["']?{PASSWORD_LIKE}["']? [-/][uU][ :]""", words="u"),
    _shape(
        r"""(?i)NetworkCredential(?:\]::new)? ?\(["'][^"']{0,100}+["'], ?["']([^"']{1,200}+)"""
        r"""|(?:'([^']{1,200}+)'|"([^"]{1,200}+)") ?\| ?ConvertTo-SecureString""",
        words="networkcredential securestring",
    ),
    _shape(r"\blogin [^ ]{1,100}+ password (?!(?:is|for|has|was)\b)(?=[^ ]++(?:$| machine))([^ ]++)", words="machine"),
    _shape(
        rf"(?i)authorization(?:{QUOTE})?(?:\]? ?(?:=>|[:=])|(?<=[\"']),) *+(?:\[?{QUOTE})?{_NOT_PROSE}"
        rf"(?:(?:{_SCHEMES}|[a-z]{{2,20}}+(?= [\w+/=-]{{8}})(?= [a-z]*+[\d*]))(?: ++|%20))?+({_CREDENTIALS})",
        words="authorization",
    ),
    _shape(
        r"\b(?:[Bb]earer|BEARER) ++(?![a-z]{1,15}\b(?![-.\w]\w))([\w.~+/=-]{6,}+)"
        r"|\bBasic ++(?![A-Za-z][a-z]*+\b)([A-Za-z0-9+/]{8,}+=*+)",
        words="bearer basic",
    ),
    _shape(
        rf"""(?i)cookie(?:{QUOTE})?[: ] *+(?:{QUOTE})?([\w.-]++=[^ ;"'\\]*+(?:; ?[\w.-]++=[^ ;"'\\]*+)*+)""",
        words="cookie",
    ),
    _shape(
        r"-----BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?-----(.*?)(?:-----END |$)",
        words="begin",
    ),
    _shape(
        r"""(?i)\bidentified (?:with \w++ )?(?:by|as) (?:password )?(?:\\?'((?:[^']|'')*+)|\\?"([^"]*+)|([^ ;"']++))""",
        words="identified",
    ),
    # Tokens whose issuers gave them a prefix.
    _shape(
        r"(?<![A-Za-z0-9])(?:(?:gh[pousr]_|github_pat_|glpat-|glrt-|gldt-|xox[abeprs]-|xapp-|[sr]k_(?:live|test)_|whsec_"
        r"|dckr_pat_|do[por]_v1_|shpat_|glsa_|hv[sbr]\.|ya29\.|pypi-AgE|tskey-|AGE-SECRET-KEY-)[\w.-]{10,}+"
        r"|(?:npm|hf)_[A-Za-z0-9]{30,}+|sk-(?=[\w-]{0,40}\d)[\w-]{20,}+|SG\.[\w-]{16,}+\.[\w-]{16,}+)",
        words="ghp gho ghu ghs ghr pat glpat glrt gldt xoxa xoxb xoxe xoxp xoxr xoxs xapp sk rk whsec dop doo dor"
        " shpat glsa hvs hvb hvr ya29 pypi tskey age npm hf sg",
    ),
    _shape(
        r"(?<![\w-])(?:eyJ[\w-]{8,}+(?:\.[\w-]*+){2,4}|A[KS]IA[A-Z0-9]{16}\b|AIza[\w-]{30,}+)",
        fragments="eyj akia asia aiza",
    ),
    _shape(
        r"(?:hooks\.slack\.com/(?:services|workflows)/|discord(?:app)?\.com/api/webhooks/|office\.com/webhookb2/"
        r"|/bot/v2/hook/)([\w/@-]++)|api\.telegram\.org/bot([\w:-]++)",
        words="slack webhooks webhookb2 hook telegram",
    ),
    _shape(r"""\$(?:[156y]|2[aby]|apr1|argon2id?)\$([\w./$=,+]{16,}+)""", fragments="$"),
    # A password on its way to a program's standard input.
    _shape(
        r"""\b(?:echo|printf) (?:-n |-e |["']%s(?:\\n)?["'] )?([^|]{1,200}?) ?\| ?(?:sudo -k?S\b|kinit\b"""
        r"""|(?:sudo )?(?:chpasswd|passwd|smbpasswd|cryptsetup)\b"""
        r"""|[^|]{0,200}?(?:--password-stdin|--with-token|--passphrase-fd))""",
        words="echo printf",
    ),
)
