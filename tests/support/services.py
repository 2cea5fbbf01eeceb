"""Tests marked `service` need more than Python. They run with --services, and then never skip.

So do those marked `slow`.
"""

import os

import pytest


def pytest_addoption(parser):
    parser.addoption("--services", action="store_true", help="also test against real servers")


def pytest_configure(config):
    config.addinivalue_line("markers", "service(name): needs a server or a program")
    config.addinivalue_line("markers", "slow: takes many seconds")


def pytest_xdist_auto_num_workers(config):
    """Plain tests often wait, so two for each core. Services keep the cores busy themselves."""
    return None if config.getoption("--services") else 2 * os.cpu_count()


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(config, items):
    for item in items:
        if item.get_closest_marker("slow") and not config.getoption("--services"):
            item.add_marker(pytest.mark.skip("slow, so run only with --services"))
        if not (mark := item.get_closest_marker("service")):
            continue
        if config.getoption("--services"):
            # One process takes all of a service's tests, so that it is started once.
            item.add_marker(pytest.mark.xdist_group(mark.args[0]))
        else:
            item.add_marker(pytest.mark.skip(f"needs {mark.args[0]}: see docs/developing.md"))


def pytest_terminal_summary(terminalreporter, config):
    reasons = {report.longrepr[2] for report in terminalreporter.stats.get("skipped", [])}
    for reason in sorted(reasons):
        terminalreporter.line(reason)
