"""Sets up curl for a request: its headers, TLS, proxy and the addresses that it may connect to."""

import socket
import ssl
from functools import partial
from typing import Any
from urllib.parse import quote, urlsplit

import pycurl

from danica import __version__
from danica.archive.http import ACCEPT_ENCODING
from danica.crawl.addresses import Addresses, AddressRule
from danica.crawl.messages import Request
from danica.crawl.proxy import Proxy
from danica.crawl.transfer import Transfer
from danica.settings import CrawlSettings

_PRINTABLE = "".join(map(chr, range(32, 127)))


def user_agent(contact: str) -> str:
    about = f"+{contact.strip()}" if contact.strip() else "web archiving crawler"
    return f"Mozilla/5.0 (compatible; Danica/{__version__}; {about})"


class _Lent(socket.socket):
    """curl makes its own copy and drops this one, which would warn that it was left open."""

    def __del__(self) -> None:
        self.close()


class Handles:
    """Each request gets a new handle, so none inherits cookies."""

    def __init__(self, settings: CrawlSettings, proxy: Proxy | None, rule: AddressRule) -> None:
        self._rule = rule
        self._proxy = proxy
        self._user_agent = user_agent(settings.contact)
        self._tls_options = _tls_options(bool(settings.verify_tls))
        self._options = {
            pycurl.HTTP_VERSION: pycurl.CURL_HTTP_VERSION_1_1,
            pycurl.PROTOCOLS: pycurl.PROTO_HTTP | pycurl.PROTO_HTTPS,
            pycurl.HTTP_CONTENT_DECODING: False,
            pycurl.HTTP_TRANSFER_DECODING: False,
            pycurl.PATH_AS_IS: True,
            pycurl.NOSIGNAL: True,
            **proxy_options(proxy),
        }

    def make(self, transfer: Transfer, addresses: Addresses) -> pycurl.Curl:
        request = transfer.request
        curl = pycurl.Curl()
        options = self._options
        if request.url.startswith("https:"):
            is_bad = transfer.concessions.bad_certificate
            options = options | (_tls_options(verify=False) if is_bad else self._tls_options)
        if transfer.concessions.resend:
            options = options | {pycurl.CONNECT_ONLY: True}
        if request.proxy:
            options = options | proxy_options(request.proxy)
        for option, value in options.items():
            curl.setopt(option, value)
        curl.setopt(pycurl.URL, request.url)
        if target := _target(request, bool(self._proxy or request.proxy)):
            curl.setopt(pycurl.REQUEST_TARGET, target)
        headers = [
            _header("User-Agent", request.user_agent or self._user_agent),
            _header("Accept", request.accept),
            _header("Accept-Encoding", ACCEPT_ENCODING),
        ]
        if request.language:
            headers.append(_header("Accept-Language", request.language))
        curl.setopt(pycurl.HTTPHEADER, headers)
        if not self._proxy:
            peer = f"{request.proxy}/" if request.proxy else request.url
            curl.setopt(pycurl.RESOLVE, _pinned(peer, addresses))
            curl.setopt(pycurl.OPENSOCKETFUNCTION, partial(self._open_socket, transfer))
        transfer.attach(curl)
        return curl

    def _open_socket(self, transfer: Transfer, purpose: int, to: Any) -> socket.socket | int:
        """Checks the address that curl is about to connect to, and refuses a forbidden one."""
        if not self._rule.permits(to.addr[0]):
            return pycurl.SOCKET_BAD
        try:
            return _Lent(to.family, to.socktype, to.protocol)
        except OSError as error:
            transfer.errno = error.errno or 0
            return pycurl.SOCKET_BAD


def _target(request: Request, is_proxied: bool) -> str:
    """The request line's target as Chromium spells it, or "" where curl spells it the same."""
    url = request.wire_url
    if "%" not in url and "|" not in url and url[-1] != "?":
        return ""
    path, mark, query = url.partition("?")
    url = path.replace("|", "%7C") + mark + query
    return url if is_proxied and url.startswith("http:") else url[url.index("/", 8) :]


def _header(name: str, value: str) -> str:
    if not (value.isascii() and value.isprintable()):
        value = quote(value, _PRINTABLE)
    return f"{name}: {value}"


def _pinned(url: str, addresses: Addresses) -> list[str]:
    """An entry for curl's name cache, so that it does no look-up of its own."""
    parts = urlsplit(url[: url.index("/", 8)])
    if parts.hostname in addresses:
        return []
    port = parts.port or (443 if parts.scheme == "https" else 80)
    listed = ",".join(f"[{address}]" if ":" in address else address for address in addresses)
    return [f"{parts.hostname}:{port}:{listed}"]


def _tls_options(verify: bool) -> dict[int, Any]:
    if not verify:
        return {pycurl.SSL_VERIFYPEER: 0, pycurl.SSL_VERIFYHOST: 0}
    authorities = ssl.get_default_verify_paths().cafile
    # Only with a file and no folder does curl parse the authorities once for all connections.
    return {pycurl.CAINFO: authorities, pycurl.CAPATH: None} if authorities else {}


def proxy_options(proxy: Proxy | None) -> dict[int, Any]:
    """curl's options for a proxy. Empty values keep it from using the environment's proxy."""
    options: dict[int, Any] = {pycurl.PROXY: str(proxy or "")}
    if proxy:
        options[pycurl.NOPROXY] = ""
        if proxy.scheme == "https" and (authorities := ssl.get_default_verify_paths().cafile):
            options |= {pycurl.PROXY_CAINFO: authorities, pycurl.PROXY_CAPATH: None}
        if proxy.user or proxy.password:
            options |= {pycurl.PROXYUSERNAME: proxy.user, pycurl.PROXYPASSWORD: proxy.password}
    return options
