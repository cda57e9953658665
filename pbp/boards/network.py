"""The way out of this computer: its proxy, its certificates, and why a connection failed."""

import ssl
import urllib.request
from functools import cache

import aiohttp
from yarl import URL

from pbp.boards.links import is_loopback
from pbp.messages import Message

_OUT_OF_DATE = Message("board.certificate.out_of_date")
_OTHER_NAME = Message("board.certificate.other_name")
_UNKNOWN_ISSUER = Message("board.certificate.unknown_issuer")
# The small numbers are OpenSSL's, and the large ones Windows'.
_CERTIFICATE_FAULTS = {
    **dict.fromkeys((9, 10, 0x800B0101), _OUT_OF_DATE),
    **dict.fromkeys((62, 64, 0x800B010F), _OTHER_NAME),
    **dict.fromkeys((2, 18, 19, 20, 21, 0x800B0109, 0x800B010A), _UNKNOWN_ISSUER),
}


@cache
def system_certificates() -> ssl.SSLContext:
    import truststore

    return truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)


def proxy_for(url: str) -> str | None:
    """Give the system's proxy. aiohttp's `trust_env` would also send a board what .netrc holds."""
    target, proxy = URL(url), urllib.request.getproxies().get(URL(url).scheme)
    if not proxy or is_loopback(url) or urllib.request.proxy_bypass(target.host or ""):
        return None
    return proxy if "://" in proxy else f"http://{proxy}"


def why_unreachable(error: aiohttp.ClientError, proxy: str | None) -> Message:
    shown = (proxy or "").rpartition("@")[2]  # without its password
    match error:
        case aiohttp.ClientConnectorCertificateError(certificate_error=fault):
            said = getattr(fault, "verify_message", None) or fault
            code = getattr(fault, "verify_code", 0) & 0xFFFFFFFF
            return _CERTIFICATE_FAULTS.get(code) or Message("board.certificate.other", said=said)
        case aiohttp.ClientSSLError():
            return Message("board.network.encryption")
        case aiohttp.ClientHttpProxyError(status=status):
            return Message("board.network.proxy_refused", proxy=shown, status=status)
        case aiohttp.ClientConnectorError() | aiohttp.InvalidURL() if proxy:
            return Message("board.network.proxy", proxy=shown)
        case aiohttp.ClientConnectorDNSError() | aiohttp.InvalidURL():
            return Message("board.network.unknown_name")
        case aiohttp.ClientConnectorError(os_error=ConnectionRefusedError()):
            return Message("board.network.refused")
        case aiohttp.ClientConnectorError():
            return Message("board.network.no_route")
        case aiohttp.ClientResponseError():
            return Message("board.network.garbled")
    return Message("board.network.cut")
