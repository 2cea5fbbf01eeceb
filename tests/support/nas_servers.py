"""Starts PostgreSQL and a Derby network server on loopback, from Debian's packages."""

import os
import shutil
import signal
import socket
import subprocess
import tempfile
from contextlib import closing, contextmanager
from dataclasses import replace
from pathlib import Path

from danica.nas.database.base import ConnectionLost
from danica.nas.database.connection import open_database
from danica.nas.installation import DatabaseAddress
from danica.settings import CONF, load_settings
from tests.support.command import wait_until
from tests.support.nas_schema import create_tables

PASSWORD = "s3cret-word"
_JARS = "/usr/share/java/derby.jar:/usr/share/java/derbynet.jar"


@contextmanager
def running(kind):
    """Gives a connection to a new database that has NetarchiveSuite's tables."""
    start = {"postgresql": _postgres, "derby": _derby}[kind]
    with tempfile.TemporaryDirectory(prefix="danica-nas-") as name:
        folder = Path(name)
        with (folder / "log").open("w") as log:
            server, address = start(folder, _free_port(), log)
        try:
            with closing(_first_connection(server, address, folder)) as database:
                create_tables(database)
                yield database
        finally:
            server.send_signal(signal.SIGINT if kind == "postgresql" else signal.SIGKILL)
            server.wait()


@contextmanager
def another_database(first, name):
    """Gives a connection to one more such database on the same server."""
    address = replace(first.address, name=name)
    if address.kind == "postgresql":
        import psycopg  # only the tests with services have it

        login = {"user": address.user, "password": PASSWORD, "dbname": first.address.name}
        with psycopg.connect(host=address.host, port=address.port, autocommit=True, **login) as own:
            own.execute(f"CREATE DATABASE {name}")
    with closing(open_database(address, load_settings(CONF))) as database:
        create_tables(database)
        yield database


def _postgres(folder, port, log):
    programs = max(Path("/usr/lib/postgresql").glob("*/bin"))
    options = {"cwd": folder, "stdout": log, "stderr": log}
    (folder / "password").write_text(PASSWORD)
    if os.geteuid() == 0:  # PostgreSQL refuses to run as root
        for path in (folder, folder / "password"):
            shutil.chown(path, "nobody")
        options["user"] = "nobody"
    setup = "-D data -U netarchive --pwfile password -A scram-sha-256 -E UTF8 --no-locale -N"
    subprocess.run([programs / "initdb", *setup.split()], check=True, **options)
    serve = f"-D data -F -h 127.0.0.1 -p {port} -k {folder}"
    server = subprocess.Popen([programs / "postgres", *serve.split()], **options)
    return server, DatabaseAddress(
        "postgresql", "127.0.0.1", port, "postgres", "netarchive", PASSWORD
    )


def _derby(folder, port, log):
    command = (
        f"java -XX:TieredStopAtLevel=1 -XX:+UseSerialGC -Dderby.system.durability=test "
        f"-Dderby.locks.deadlockTimeout=1 -cp {_JARS} org.apache.derby.drda.NetworkServerControl "
        f"start -h 127.0.0.1 -p {port} -noSecurityManager"
    )
    server = subprocess.Popen(command.split(), cwd=folder, stdout=log, stderr=log)
    return server, DatabaseAddress("derby", "127.0.0.1", port, "fullhddb")


def _first_connection(server, address, folder):
    if address.kind == "derby":
        address = replace(address, options=";create=true")
    opened = []

    def answers():
        assert server.poll() is None, (folder / "log").read_text()
        try:
            opened.append(open_database(address, load_settings(folder)))
        except ConnectionLost:
            return False
        return True

    wait_until(answers)
    return opened[0]


def _free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]
