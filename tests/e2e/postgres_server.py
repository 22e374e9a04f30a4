"""A PostgreSQL server of its own, on a free loopback port."""

import os
import shutil
import subprocess
import tempfile
from pathlib import Path

from servers import LOOPBACK, free_port

PROGRAMS = max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=Path("missing/initdb")).parent
IS_INSTALLED = (PROGRAMS / "initdb").exists()


class Postgres:
    def __init__(self) -> None:
        self.folder, self.port = tempfile.mkdtemp(), free_port()
        self.url = f"postgres://postgres@{LOOPBACK}:{self.port}/postgres"
        self.user = "postgres" if os.geteuid() == 0 else None  # It will not run as root.
        if self.user:
            shutil.chown(self.folder, self.user)
        self.control("initdb", "--no-sync", "--auth=trust", "--username=postgres", "--encoding=UTF8", "--locale=C")
        settings = f"port = {self.port}\nlisten_addresses = '{LOOPBACK}'\nunix_socket_directories = ''\nwal_level = logical\nfsync = off\n"
        with open(f"{self.folder}/postgresql.conf", "a") as file:
            file.write(settings)
        self.restart()

    def control(self, program: str, *words: str) -> None:
        command: list[Path | str] = [PROGRAMS / program, "-D", self.folder, *words]
        subprocess.run(command, user=self.user, cwd=self.folder, stdout=subprocess.DEVNULL, check=True, timeout=60)

    def restart(self, mode: str = "fast") -> None:
        self.control(
            "pg_ctl", "restart" if Path(self.folder, "postmaster.pid").exists() else "start", "-m", mode, "-l", "log"
        )

    def close(self) -> None:
        self.control("pg_ctl", "stop", "-m", "immediate")
        shutil.rmtree(self.folder)

    def sql(self, text: str) -> list[str]:
        """The rows, with | between their values."""
        done = subprocess.run(
            [PROGRAMS / "psql", "-XqAt", "-v", "ON_ERROR_STOP=1", self.url], input=text, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stderr
        return done.stdout.splitlines()
