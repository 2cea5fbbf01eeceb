"""The demo's result in the web app."""

import re
import shlex
import subprocess

import pytest
import requests

from tests.support.api import Server
from tests.support.command import EXECUTABLE, wait_until
from tests.support.linked import DEMO_FINDS, listed

pytestmark = pytest.mark.sqlite_only
SEED = "http://tidevand-pumps.example/contact.html"


@pytest.mark.slow
def test_the_printed_command_serves_an_app_whose_runs_reach_the_bundled_sites(danica, home):
    demo = [EXECUTABLE, "demo", "--into", home]
    printed = subprocess.check_output(demo, env={"PATH": ""}, text=True)
    command = shlex.split(printed.rpartition("doubtful sites: ")[2])
    assert command == [str(EXECUTABLE), "--home", str(home), "serve", "--demo"]
    assert listed(danica) == DEMO_FINDS
    danica.load(SEED)
    with Server(home, "--demo") as server, requests.Session() as visitor:
        visitor.trust_env = False
        page = visitor.get(server.process.stdout.readline().split()[-1]).text
        assert "This is the demo" in page
        csrf = re.search(r'name="csrf" value="(\w+)"', page)[1]
        visitor.post(f"{server.address}/runs", {"csrf": csrf})
        wait_until(
            lambda: "Finished" in visitor.get(f"{server.address}/runs").text.split("Ended")[0]
        )
    assert danica.states()[SEED] == ("DONE", "YES")


def test_the_demo_takes_no_other_proxy(danica):
    refusal = danica("serve", "--demo", "--proxy", "http://127.0.0.1:1", exit_code=2)
    assert "its own network" in refusal.stderr


@pytest.mark.sqlite_only
def test_the_demos_web_is_refused_for_a_home_with_real_seeds(danica):
    danica.load("example.org")
    assert "this home holds others" in danica("run", "--demo", exit_code=1).stderr
    assert danica.seeds()["http://example.org/"]["status"] == "NEW"
