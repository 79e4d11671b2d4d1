"""Secrets that only their program marks as such: `-p` is a password to mysql and a port to ssh."""

import re
from collections.abc import Iterator

from core.redaction import values
from core.redaction.finders import Finder, Span
from core.redaction.shapes import PASSWORD_LIKE

# Between arguments: spaces, or the punctuation of a printed list.
_GAP = r"""(?:["'], ?| ++)"""
_WORD = r"""(?:"[^"]{0,200}+"|'[^']{0,200}+'|[^ ]{1,300}+)"""
_NO_FLAG = r"""(?!["']?(?:--?[A-Za-z][A-Za-z-]*+(?:[ ="']|$)|/[A-Za-z]++(?:[ :]|$)|[|<>]|&&|\*(?: |$)))"""
_NO_PORTS = r"(?![\d.]++:[\d:]++(?:/\w++)?(?: |$))"
# Text often loses its quotes, so `;` and `|` may be inside an argument. Only another program surely ends a command.
_OTHER_PROGRAM = r"(?P<other>(?:ssh|scp|sftp|rsync|mkdir|cp|ps|psql|grep|tar|nc|tee|ls|sort|xargs|gzip|wc|tail) (?=-)"
_OTHER_PROGRAM += r"|(?:docker|podman) (?:run|compose) )"


def _spaced(flags: str) -> str:
    return rf"(?:{flags})(?:{_GAP}|=){_NO_FLAG}"


def _joined(flags: str) -> str:
    return rf"""(?:{flags})(?![ ]|["'](?:[ ,\]]|$))"""


def _either(flags: str) -> str:
    return f"{_spaced(flags)}|{_joined(flags)}"


def _after_user(flags: str, separator: str = ":") -> str:
    return rf"""(?:{flags})(?:{_GAP}|=)?(?P<quote>["'])?[^ "'{separator}]{{0,200}}+{separator}(?!//)"""


def _program(names: str, *leads: str, subcommand: str = "") -> Finder:
    """Each of `leads` matches from an argument's start to the start of its secret, or has it as the group `secret`."""
    alternatives = "|".join(map(re.escape, names.split()))
    called = re.compile(
        rf"""(?<![\w.-])(?:{alternatives})(?:\.exe|\.cmd|\.bat|\.sh|\.py)?(?=[ "'])"""
        + (rf"""["']?(?: {_WORD}){{0,4}}? (?:{subcommand})(?= )""" if subcommand else ""),
        re.I,
    )
    lead = re.compile(rf"""(?<=[ "'])(?:{"|".join(leads)}|{_OTHER_PROGRAM})""")

    def find(text: str) -> Iterator[Span]:
        position = 0
        while program := called.search(text, position):
            position = program.end()
            while (found := lead.search(text, position)) and not found["other"]:
                span = _secret(text, found)
                yield span
                position = max(span[1], found.end())
            if not found:
                return
            position = found.start()

    return Finder(find, words=[max(re.split("[^a-z0-9]", name.lower()), key=len) for name in names.split()])


def _secret(text: str, lead: re.Match[str]) -> Span:
    if "secret" in lead.re.groupindex:
        return lead.span("secret")
    if quote := lead.groupdict().get("quote"):
        return values.rest_of_quote(text, lead.end(), quote)
    quote = text[lead.start() - 1].strip()
    if quote and quote not in lead[0][-3:]:
        return values.field(text, lead.end(), quote)
    return values.argument(text, lead.end())


def _positional(names: str, lead: str, hint: str = "") -> Finder:
    """`lead` matches all that stands between the program's name and its secret."""
    pattern = re.compile(rf"""(?<![\w.-])(?i:{"|".join(names.split())})(?i:\.exe)?["']?,? ++{lead}""")

    def find(text: str) -> Iterator[Span]:
        position = 0
        while found := pattern.search(text, position):
            span = values.argument(text, found.end())
            yield span
            position = span[1]

    return Finder(find, words=(hint or names).lower().split())


_SWITCHES = r"(?:/[\w:\\.@-]{1,100}+ ++){0,6}+"
_OPTIONS = r"(?:-[\w-]++ ++){0,6}+"

FINDERS = (
    _program(
        "mysql mysqldump mysqladmin mysqlimport mysqlshow mysqlcheck mysqlpump mysqlbinlog mysqlslap mysqlsh"
        " mysql_upgrade mariadb mariadb-dump mariadb-admin mariadb-backup mariabackup xtrabackup innobackupex mycli"
        " obclient taos",
        # After a space comes the name of a database, but people do put the password there.
        rf"-p (?={PASSWORD_LIKE})",
        _joined(r"-p(?!(?:rint0?|rintf|erm|rune|ath|id)\b)") + _NO_PORTS,
    ),
    _program("mysqladmin mariadb-admin", _spaced("password")),
    _program("7z 7za 7zr 7zz rar unrar winrar", _joined("-h?p")),
    _program(
        "mongo mongosh mongodump mongorestore mongoexport mongoimport mongostat mongotop mongofiles cqlsh mydumper"
        " myloader cypher-shell couchbase-cli cbbackupmgr beeline rabbitmqadmin useradd usermod groupadd"
        " wfreerdp rdesktop crackmapexec netexec evil-winrm ovftool",
        _either("-p(?!ort|ass)") + _NO_PORTS,
    ),
    _program("docker podman nerdctl buildah skopeo helm oras crane az oc cf", _either("-p"), subcommand="login|auth"),
    _program(
        "sqlcmd osql bcp isql tsql mssql-cli mosquitto_pub mosquitto_sub mosquitto_rr zip unzip zipcloak ipmitool",
        _either("-P(?!assword)"),
    ),
    _program("ipmitool", _spaced("-k|-y")),
    _program("redis-cli valkey-cli keydb-cli redis-benchmark", _either("-a"), _spaced("(?i:auth)")),
    _program(
        "ldapsearch ldapadd ldapmodify ldapdelete ldappasswd ldapwhoami ldapmodrdn ldapcompare dsconf", _either("-w")
    ),
    _program("ldappasswd slappasswd", _spaced("-s|-a")),
    _program(
        "snmpwalk snmpget snmpgetnext snmpset snmpbulkwalk snmpbulkget snmptable snmptrap snmpinform snmpstatus",
        _either("-c|-A|-X"),
    ),
    _program("dig nsupdate delv", _spaced("-y")),
    _program("consul nomad serf", _spaced("-encrypt")),
    _program("influx frpc frps", _spaced("-t")),
    _program("ss-server ss-local ss-redir ssserver sslocal", _spaced("-k")),
    _program("ssh-keygen", _spaced("-N|-P")),
    _program("openssl", _spaced("-k|-K|-hmac"), "pass:"),
    _program("security", _spaced("-w|-p|-P"), subcommand=r"add-\w+-password|\w+-keychain|import"),
    _program("curl", _after_user("-[a-zA-Z]{0,5}[uU]|--user|--proxy-user|-E|--cert") + "(?! )"),
    # An API key is given as a user without a password.
    _program("curl", r"""(?:-u|--user)[ =]["']?(?P<secret>(?=[\w-]{0,200}\d)[\w-]{8,200}+):(?=["' ]|$)"""),
    _program("curl", _spaced("--oauth2-bearer")),
    _program("curl", _spaced("-b") + r"(?=[^ ]{1,100}=)"),
    _program("http https xh ab", _after_user("-a|--auth|-A|-P")),
    _program("lftp", _after_user("-u", ",")),
    _program("etcdctl", _after_user("--user")),
    _program("smbclient rpcclient smbget smbcacls winexe wmic net samba-tool", _after_user("-U|--user", "%")),
    _program("plink pscp psftp putty", _spaced("-pw")),
    _program("psexec psexec64 paexec psloggedon pslist pskill racadm", _spaced("(?i:[-/]p)")),
    _program("winrs", _joined("(?i:[-/]p:)")),
    _program(
        "schtasks taskkill tasklist systeminfo getmac driverquery gpresult signtool certutil bitsadmin",
        _spaced("(?i:[-/]r?p)"),
    ),
    _program("cmdkey xfreerdp wlfreerdp netdom vaultcmd", _joined("(?i:/(?:p|pd|po|gp|passwordd|passwordo):)")),
    _program("sqlpackage", _joined("(?i:/[st]p:)")),
    _program("sc", r"(?i:password)= ++"),
    _program("dotnet nuget choco", _spaced("-k"), subcommand="push|apikey"),
    _program("wevtutil", _joined("(?i:/p:)")),
    _program("powershell pwsh", _spaced("(?i:-e|-ec|-enc|-encodedcommand)") + r"(?=[\w+/]{16})"),
    _program(
        "sqlplus sqlldr rman exp imp expdp impdp dgmgrl",
        r"""(?:(?i:userid)=)?["']?[A-Za-z][\w$#]*+/(?![^ @]{0,200}\.(?:sql|dmp|log|ctl|par)\b)"""
        r"""(?P<secret>\\?"[^"]{1,200}+"|[^ @/"'][^ @"']*+)""",
    ),
    _positional("sshpass", r"""(?:-[ve] ++|-P ++\S++ ++){0,3}["']?-p(?:["'], ?| *+)"""),
    _positional(
        "net net1", rf"(?i:use) ++(?:(?:[A-Za-z]:|\*) ++)?{_SWITCHES}(?=[\"\\]){_WORD} ++{_SWITCHES}{_NO_FLAG}"
    ),
    _positional("net net1", rf"(?i:user) ++{_SWITCHES}{_WORD} ++{_NO_FLAG}"),
    _positional("ConvertTo-SecureString", rf"{_OPTIONS}(?![-$])", hint="securestring"),
    _positional("htpasswd", rf"-[a-zA-Z]{{0,5}}n[a-zA-Z]{{0,5}}+ ++{_WORD} ++{_NO_FLAG}"),
    _positional("htpasswd", rf"(?=(?:-\w++ ){{0,3}}-\w{{0,5}}b){_OPTIONS}{_WORD} ++{_WORD} ++{_NO_FLAG}"),
    _positional("rabbitmqctl", rf"{_OPTIONS}(?:add_user|change_password|authenticate_user) ++{_WORD} ++"),
    _program("db2", _spaced("(?i:using)"), subcommand="connect|attach"),
    _positional("nssm", rf"(?i:set) ++{_WORD} ++(?i:ObjectName) ++{_WORD} ++"),
    _positional("isql iusql", rf"(?:-v ++)?(?!-){_WORD} ++(?!-){_WORD} ++{_NO_FLAG}"),
    _positional("vault", r"(?:login|operator unseal) ++(?!-)(?![a-z]++=)"),
    _positional("wpa_passphrase", rf"{_WORD} ++{_NO_FLAG}", hint="wpa"),
    _positional("mc", rf"(?:alias set|config host add)(?: ++{_WORD}){{3}} ++"),
)
