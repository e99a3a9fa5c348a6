"""The page in Chromium and Firefox. Each is started once, offline, on a local file that frames every view."""

import json
import os
import re
import signal
import subprocess
import time
from pathlib import Path
from urllib.parse import unquote

import pytest
from support.tools import tool

A4, A4_HEIGHT = (round(mm / 25.4 * 96) for mm in (180, 267))  # the pixels between the margins
VIEWS = ["phone", "desk", "paper", "author's phone", "author's paper"]
FIREFOX = {
    "browser.dom.window.dump.enabled": True,
    "network.dns.disabled": True,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "datareporting.policy.dataSubmissionEnabled": False,
    "app.normandy.enabled": False,
    "browser.aboutwelcome.enabled": False,
    "browser.newtabpage.enabled": False,
    "browser.startup.homepage_override.mstone": "ignore",
    "dom.ipc.processPrelaunch.enabled": False,
}


def view(folder, width, scheme="light", printed=False, used=False, style=""):
    html = (folder / "index.html").read_text("utf-8").replace("</style>", f"{style}</style>")
    html = html.replace("<details>", "<details open>")
    html = html.replace("<head>", f'<head><base href="{folder.as_uri()}/index.html">')
    if printed:  # a frame is a screen, so the two media change places
        html = re.sub("@media (screen|print)", lambda m: "@media print" if m[1] == "screen" else "@media screen", html)
    return {"html": html, "width": width, "scheme": scheme, "used": used}


def chromium(profile):
    flags = "headless disable-gpu disable-quic no-first-run disable-background-networking"
    flags += " disable-component-update disable-sync enable-logging=stderr"
    flags += " no-sandbox" * (hasattr(os, "geteuid") and os.geteuid() == 0)
    offline = "--host-resolver-rules=MAP * ~NOTFOUND"
    return [tool("chromium"), *(f"--{flag}" for flag in flags.split()), offline, f"--user-data-dir={profile}"]


def firefox(profile):
    (profile / "user.js").write_text("".join(f'user_pref("{k}", {json.dumps(v)});\n' for k, v in FIREFOX.items()))
    return [tool("firefox-esr", "firefox"), "--headless", "--offline", "--no-remote", "--profile", str(profile)]


@pytest.fixture(scope="module", params=[chromium, firefox])
def seen(request, report, hostile, tmp_path_factory):
    home = tmp_path_factory.mktemp(request.param.__name__)
    command = request.param(tmp_path_factory.mktemp("profile"))
    pages = {
        "phone": view(report[1], 390, used=True),
        "desk": view(report[1], 1280, "dark"),
        "paper": view(report[1], A4, "dark", printed=True),
        "author's phone": view(hostile, 390),
        "author's paper": view(hostile, A4, printed=True),
        "spoilt": view(hostile, 390, style=".math { white-space: nowrap } .math svg { height: 1em }"),
    }
    script = "const PAGES = " + json.dumps(pages).replace("<", r"\u003c") + ";\n"
    script += Path(__file__).with_name("probe.js").read_text("utf-8")
    (home / "frames.html").write_text(f'<!doctype html><meta charset="utf-8"><body><script>{script}</script>', "utf-8")
    log, deadline = home / "log", time.monotonic() + 240
    with log.open("wb") as output:
        browser = subprocess.Popen(
            [*command, (home / "frames.html").as_uri()],
            stdout=output,
            stderr=output,
            env={**os.environ, "HOME": str(home)},
            start_new_session=True,
        )
    try:
        while not (found := re.search(r"RESULT (\S+) END", log.read_text(errors="replace"))):
            assert browser.poll() is None and time.monotonic() < deadline, log.read_text(errors="replace")
            time.sleep(0.2)
    finally:
        if browser.poll() is None:
            os.killpg(browser.pid, signal.SIGKILL)
        browser.wait()
    results = json.loads(unquote(found[1]))
    assert "error" not in results, results
    return results


@pytest.mark.parametrize("name", VIEWS)
def test_nothing_is_clipped(seen, name):
    assert (seen[name]["overflow"], seen[name]["clipped"], seen[name]["overflowingBrackets"]) == (0, [], [])


def test_each_formula_fits_on_one_sheet(seen):
    assert seen["paper"]["tallestLine"] < A4_HEIGHT


def test_no_link_is_dead_and_every_picture_loads(seen):
    assert [seen[name]["deadLinks"] + seen[name]["brokenImages"] for name in VIEWS] == [[]] * len(VIEWS)


def test_braces_span_their_cases_and_fractions_are_stacked(seen):
    for name in VIEWS:
        assert seen[name]["braces"] > 0
        assert seen[name]["shortBraces"] + seen[name]["flatFractions"] == []


def test_the_probe_notices_a_spoilt_page(seen):
    assert seen["spoilt"]["overflow"] > 0 and seen["spoilt"]["clipped"] and seen["spoilt"]["shortBraces"]


def test_graph_labels_can_be_read_on_a_phone(seen):
    assert seen["phone"]["smallestLabel"] >= 12


def test_the_page_follows_dark_mode_but_prints_on_white(seen):
    assert seen["desk"]["paper"] < 50 and seen["desk"]["ink"] > 200
    assert all(seen[name]["paper"] > 200 and seen[name]["ink"] < 50 for name in ("phone", "paper"))


def test_the_filter_hides_cards_until_a_link_leads_to_one(seen, findings):
    assert set(seen["phone"]["refuted"]) == {f.id for f in findings if f.verdict == "refuted"}
    assert "append" in seen["phone"]["words"] and "threshold" not in seen["phone"]["words"]
    assert seen["phone"]["afterLink"] == len(findings)
