"""check.py NGINX FOLDER COMMAND...: each HDF5 file below FOLDER gives the same dump over HTTP as from disk."""

import getpass
import grp
import json
import os
import socket
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path
from urllib.parse import quote

import h5py

MAX_ELEMENTS = 1_100_000
CONFIGURATION = """
daemon off; master_process off; user {user} {group}; error_log stderr crit; pid nginx.pid; events {{}}
http {{
  access_log off; client_body_temp_path t; proxy_temp_path t; fastcgi_temp_path t; uwsgi_temp_path t; scgi_temp_path t;
  server {{ listen 127.0.0.1:{port}; root "{root}"; }}
}}
"""


def dump(command: list[str], names: list[str]) -> list[list[dict[str, object]]]:
    """The lines of each file, with its name left out."""
    run = subprocess.run([*command, "--max-elements", str(MAX_ELEMENTS), *names], stdout=subprocess.PIPE, timeout=300)
    if run.returncode not in (0, 3):
        sys.exit(f"dump ended with the status {run.returncode}")
    lines = defaultdict(list)
    for text in run.stdout.splitlines():
        line = json.loads(text, parse_float=str, parse_constant=str)
        lines[line.pop("file")].append(line)
    return [lines[name] for name in names]


def wait_for(server: subprocess.Popen[bytes], port: int) -> None:
    for _ in range(300):
        with socket.socket() as probe:
            if server.poll() is not None:
                break
            if probe.connect_ex(("127.0.0.1", port)) == 0:
                return
        time.sleep(0.1)
    sys.exit("nginx did not start")


def main(nginx: str, root: Path, command: list[str]) -> None:
    files = [path for path in sorted(root.rglob("*")) if path.is_file() and h5py.is_hdf5(path)]
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    with tempfile.TemporaryDirectory() as work:
        user, group = getpass.getuser(), grp.getgrgid(os.getgid()).gr_name
        Path(work, "nginx.conf").write_text(CONFIGURATION.format(port=port, root=root, user=user, group=group))
        with subprocess.Popen([nginx, "-p", work, "-e", "stderr", "-c", "nginx.conf"]) as server:
            try:
                wait_for(server, port)
                urls = [f"http://127.0.0.1:{port}/{quote(os.fsencode(path.relative_to(root)))}" for path in files]
                remote = dump(command, urls)
            finally:
                server.terminate()
    local = dump(command, [str(path) for path in files])
    differing = 0
    for path, ours, theirs in zip(files, local, remote):
        if not ours or ours != theirs:
            differing += 1
            first = next((pair for pair in zip(ours, theirs) if pair[0] != pair[1]), (len(ours), len(theirs)))
            print(f"{path}\n  from disk: {str(first[0])[-400:]}\n  over HTTP: {str(first[1])[-400:]}")
    print(f"{len(files) - differing} of {len(files)} files give the same dump over HTTP")
    sys.exit(1 if differing or not files else 0)


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]).resolve(), sys.argv[3:])
