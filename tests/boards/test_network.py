"""The system's proxy and certificates, and cookies across a restart."""

import ssl
import sys
from datetime import UTC, datetime, timedelta

import pytest
import trustme
from aiohttp import web

from pbp.boards import network
from pbp.boards.address import Address
from pbp.boards.client import Client
from pbp.boards.dialect import Unreachable

DAT = "名<><>2027/01/02(土) 03:04:05.67 ID:abc<> 本文 <>題\n".encode("cp932")
FAR = "http://{}board.invalid/test/read.cgi/anka/1/"
"""No test looks this host up: only the proxy on loopback is ever asked for it."""


def app_that_notes(requests):
    async def answer(request):
        requests.append(request)
        response = web.Response(body=DAT)
        if request.method == "POST" and "Cookie" not in request.headers:
            response.set_cookie("site", "1", domain="board.invalid")
            response.set_cookie("host", "2")
        return response

    app = web.Application()
    app.router.add_route("*", "/{path:.*}", answer)
    return app


@pytest.fixture
async def proxied(aiohttp_server, monkeypatch):
    requests = []
    proxy = await aiohttp_server(app_that_notes(requests))
    monkeypatch.setenv("http_proxy", f"http://gm:secret@127.0.0.1:{proxy.port}")
    monkeypatch.setenv("no_proxy", "direct.invalid")
    return proxy, requests


async def test_a_board_is_reached_through_the_systems_proxy(proxied, client):
    proxy, requests = proxied
    assert (await client.thread(Address.parse(FAR.format("")))).title == "題"
    assert [(each.host, "Proxy-Authorization" in each.headers) for each in requests] == [
        ("board.invalid", True)
    ]
    await proxy.close()
    with pytest.raises(Unreachable, match=r"proxy, 127\.0\.0\.1:") as error:
        await client.thread(Address.parse(FAR.format("")))
    assert "secret" not in str(error.value)


@pytest.mark.parametrize("url", ["http://127.0.0.1:1/", "http://direct.invalid/"])
async def test_loopback_and_the_systems_exceptions_go_past_the_proxy(proxied, url):
    assert network.proxy_for(url) is None


async def test_a_cookie_for_a_domain_reaches_its_subdomains_after_a_restart(proxied, tmp_path):
    _, requests = proxied
    for host in ("", "egg.", ""):
        async with Client(tmp_path / "cookies.json") as client:
            await client.post(Address.parse(FAR.format(host)), "", "x")
    assert [dict(each.cookies) for each in requests] == [
        {},
        {"site": "1"},
        {"site": "1", "host": "2"},
    ]


@pytest.mark.skipif(
    sys.platform != "linux", reason="only there is SSL_CERT_FILE the system's store"
)
@pytest.mark.parametrize(
    ("name", "days", "is_trusted", "cause"),
    [
        ("127.0.0.1", 1, True, None),
        ("127.0.0.1", 1, False, "an issuer that this computer does not trust"),
        ("127.0.0.1", -1, True, "has expired"),
        ("other.invalid", 1, True, "for another host name"),
    ],
)
async def test_a_certificate_is_judged_by_the_systems_store(
    aiohttp_server, client, tmp_path, monkeypatch, name, days, is_trusted, cause
):
    issuer, served = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    issuer.issue_cert(name, not_after=datetime.now(UTC) + timedelta(days)).configure_cert(served)
    (issuer if is_trusted else trustme.CA()).cert_pem.write_to_path(tmp_path / "store.pem")
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "store.pem"))
    network.system_certificates.cache_clear()
    server = await aiohttp_server(app_that_notes([]), ssl=served)
    address = Address.parse(f"https://127.0.0.1:{server.port}/test/read.cgi/anka/1/")
    if cause is None:
        assert (await client.thread(address)).title == "題"
    else:
        with pytest.raises(Unreachable, match=cause):
            await client.thread(address)
