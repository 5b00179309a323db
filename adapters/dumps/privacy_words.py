"""This module knows the headings and values that trackers use, in many languages, to say who may see a report."""

import re
import unicodedata
from functools import lru_cache
from typing import Literal

from adapters.dumps.headings import normalise

Kind = Literal["private", "public", "visibility", "audience"]
"""A yes hides a report in a `private` column, and shows it in a `public` one. A `visibility` column holds words such
as public and private. An `audience` column names the only people who may see the report."""

_CLEAR: dict[Kind, str] = {
    "private": "private, confidential, restricted, secret, embargoed, confidentiel, confidentielle, privé, "
    "privado, privadas, confidencial, restringido, restrito, restreint, riservato, confidenziale, privatno, "
    "privaatne, privatus, privāts, pribatua, prevaat, prevez, vertraulich, geheim, vertrouwelijk, fortrolig, "
    "konfidentiell, yksityinen, luottamuksellinen, prywatne, poufne, soukromý, súkromné, důvěrné, zaseben, zasebno, "
    "bizalmas, gizli, частная, частен, приватная, прыватны, конфиденциально, конфіденційно, секретно, поверително, "
    "ιδιωτική, ιδιωτικός, εμπιστευτικό, פרטי, خصوصی, محرمانه, निजी, தனியார், ส่วนตัว, riêng tư, pribadi, rahasia, "
    "pansarili/pribado, プライベート, 機密, 机密, 私有, 私密, 私人, 保密, 비공개, 기밀, "
    "社外秘, 部外秘, 대외비",
    "public": "public, publicly, visible, everyone, publique, pubblico, publik, publiek, publisks, publiczny, "
    "öffentlich, offentlig, offentleg, ëffentlech, effentlig, öffentlesh, sichtbar, openbaar, julkinen, avalik, "
    "viešas, vieša, veřejný, javno, nyilvános, herkese açık, публичная, публичен, публічний, общедоступный, јавна, "
    "јавен, δημόσια, ציבורי, פומבי, علني, عمومی, सार्वजनिक, საჯარო, สาธารณะ, công cộng, công khai, pangmadla/publiko, "
    "公開, 公开, 공개",
    "visibility": "visibility, privacy, confidentiality, visibilité, visibilitat, visibilidad, confidentialité, "
    "privacidad, confidencialidad, sichtbarkeit, vertraulichkeit, zichtbaarheid, sigbaarheid, synlighet, synlighed, "
    "näkyvyys, nähtavus, widoczność, prywatność, viditelnost, vidljivost, zasebnost, láthatóság, vizibilitate, "
    "görünürlük, gizlilik, видимость, видимість, видливост, приватность, конфиденциальность, ορατότητα, 可见性, 可見性",
}
"""These words are about privacy wherever they stand."""
_HEADINGS: dict[Kind, str] = {
    "private": "hidden, sensitive, internal, intern, interne, özel, şəxsi, лична, внутренняя, скрытая, خاص, 内部",
    "visibility": "view, view state, information type, sensitivity, visningsstatus, stav zobrazení, zobraziť status, "
    "visualização, mod de afișare, durumu gör, pieejas status, sjá stöðu, рівень доступу, уровень доступа, "
    "визуален статус, הרשאת צפייה, 查看权限, 查看状态, 檢視狀態, 公開設定, 公開範囲, visible to, "
    "access, access level, zugriff, accès, acceso, accesso, acesso, toegang, dostęp, доступ, アクセス, 访问权限",
    "audience": "security level, groups, sicherheitsstufe, sicherheitsebene, niveau de sécurité, "
    "nivel de seguridad, nível de segurança, livello di sicurezza, nivel de securitate, beveiligingsniveau, "
    "säkerhetsnivå, sikkerhetsnivå, sikkerhedsniveau, öryggisstig, turvataso, turvallisuustaso, suojaustaso, "
    "turvatase, poziom bezpieczeństwa, poziom zabezpieczeń, úroveň zabezpečení, úroveň bezpečnosti, biztonsági szint, "
    "güvenlik seviyesi, güvenlik düzeyi, уровень безопасности, рівень безпеки, セキュリティレベル, 安全级别, 安全等级, "
    "安全性層級, 보안 수준, 보안 레벨, 보안 등급",
}
"""These words are about privacy when they are a whole heading, or stand under one."""
_VALUES: dict[Kind, str] = {
    "private": "proprietary, uždaras, læst, lična, xısusi, закрита, закрытая, מוגבל, კერძო",
    "public": "all users, visible to all, visible to everyone, visible to public, foran, almennt, aleni, спільна, آزاد",
}
"""These words have other meanings too, such as closed or free, so they never make a heading."""
_FILLERS = (
    "is issue bug ticket report task flag only nur solo seulement только "
    "custom field cf fields security status y n de du di la le ist est es "
    "vorgang benutzerdefinierte benutzerdefiniertes feld felder demande champ champs personnalise personnalises "
    "campo personalizado tarea peticion tarefa задача заявка пользовательское поле 是否 여부"
)
_NEGATION = re.compile("^(?:not|non|no|nao|nicht|niet|nie|nem|ne|ikke|inte|ei|не|非|不|未|غیر)")


def _plain_words(text: str) -> list[str]:
    letters = unicodedata.normalize("NFKD", text.replace("ı", "i"))
    words = normalise("".join(letter for letter in letters if not unicodedata.combining(letter)))
    return words.replace("security level", "securitylevel").replace("yes no", "").replace("是否", "是否 ").split()


_FILLER_WORDS = set(_plain_words(_FILLERS))


def _stem(text: str) -> str:
    """A stem has no case, accents, spaces, filler words or final vowels, so `Tarea privada` and `privado` share one."""
    return "".join(word for word in _plain_words(text) if word not in _FILLER_WORDS).rstrip("aeiouyаеиіоыяьαηο")


def _by_stem(words: dict[Kind, str]) -> dict[str, Kind]:
    return {_stem(word): kind for kind, listed in words.items() for word in listed.split(", ")}


_CLEAR_STEMS = _by_stem(_CLEAR)
_HEADING_STEMS = _CLEAR_STEMS | _by_stem(_HEADINGS)
_VALUE_STEMS = _HEADING_STEMS | _by_stem(_VALUES)
_UNSPACED_STEMS = [stem for stem in _CLEAR_STEMS if unicodedata.east_asian_width(stem[0]) == "W"]


@lru_cache(4096)
def kind_of_heading(heading: str) -> Kind | None:
    return _look_up(heading, _HEADING_STEMS)


def kinds_mentioned(text: str) -> set[Kind]:
    """The result is not empty for a heading such as `Visible to customer`, which says more than a privacy word."""
    words = _plain_words(text)
    stems = [*map(_stem, words), *(stem for stem in _UNSPACED_STEMS if stem in "".join(words))]
    kinds = {_CLEAR_STEMS[stem] for stem in stems if stem in _CLEAR_STEMS}
    return {"visibility"} if kinds and any(map(_NEGATION.fullmatch, words)) else kinds


@lru_cache(4096)
def means_private(value: str) -> bool | None:
    """The result is None unless the whole value is a word for private or for public."""
    return {"private": True, "public": False}.get(_look_up(value, _VALUE_STEMS) or "")


def is_clear(value: str) -> bool:
    """`Confidential` is clear without a heading. `Internal` is not, since it could name a team."""
    return _look_up(value, _CLEAR_STEMS) in ("private", "public")


def _look_up(text: str, stems: dict[str, Kind]) -> Kind | None:
    stem = _stem(text[:100])
    if stem in stems:
        return stems[stem]
    if (negated := stems.get(_NEGATION.sub("", stem))) in ("private", "public"):
        return "public" if negated == "private" else "private"
    kinds = {stems.get(_stem(word)) for word in _plain_words(text[:100]) if word not in _FILLER_WORDS}
    if len(kinds) == 1:
        return kinds.pop()
    return "visibility" if kinds == {"private", "public"} else None
