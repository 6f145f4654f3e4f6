"""Runs the real gcloud's code without its slow start: a server loads it once, and forks for each call.

`warm_gcloud.py SOCKET --serve LIB` is the server, under gcloud's Python. `warm_gcloud.py SOCKET ARGUMENTS` is
a call. The only change to gcloud is that its sleeps are cut short.
"""

import json
import os
import socket
import sys


def call(address, arguments):
    with socket.socket(socket.AF_UNIX) as connection:
        connection.connect(address)
        socket.send_fds(connection, [b"."], [0, 1, 2])
        connection.sendall(json.dumps([arguments, dict(os.environ), os.path.realpath(".")]).encode() + b"\n")
        sys.exit(int(connection.recv(16) or 1))


def serve(address, library):
    import functools
    import gc
    import importlib
    import runpy
    import signal
    import time

    sys.path[:1] = [library, f"{library}/third_party"]
    runpy.run_path(f"{library}/gcloud.py")["_fix_google_module"]()
    from googlecloudsdk import gcloud_main

    cli = gcloud_main.CreateCLI([])
    for command in (
        *(f"compute tpus tpu-vm {verb}" for verb in ("list", "create", "delete", "ssh", "scp")),
        *(f"compute tpus queued-resources {verb}" for verb in ("list", "create", "delete")),
        "storage buckets describe",
    ):
        functools.reduce(lambda group, name: group.LoadSubElement(name), command.split(), cli.top_element)
    for api in ("compute.v1.compute_v1", "tpu.v2.tpu_v2", "storage.v1.storage_v1"):
        importlib.import_module(f"googlecloudsdk.generated_clients.apis.{api}_client")
    # What gcloud imports only when a command runs.
    for command in ("compute tpus tpu-vm list --zone=z", "storage buckets describe gs://bucket"):
        cli.Execute([*command.split(), "--format=none"])
    sleep = time.sleep
    time.sleep = lambda seconds: sleep(min(seconds, 0.002))
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    gc.freeze()
    with socket.create_server(address, family=socket.AF_UNIX) as server:
        print("ready", flush=True)
        while True:
            with server.accept()[0] as connection:
                if os.fork() == 0:
                    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
                    answer(connection, lambda: gcloud_main.main(cli))


def answer(connection, main):
    status = 1
    try:
        for number, descriptor in enumerate(socket.recv_fds(connection, 1, 3)[1]):
            os.dup2(descriptor, number)
            os.close(descriptor)
        sys.argv[1:], environment, folder = json.loads(connection.makefile().readline())
        os.environ.clear()
        os.environ.update(environment)
        os.chdir(folder)
        main()
        status = 0
    except SystemExit as ending:
        status = ending.code or 0
    finally:
        try:
            sys.stdout.flush()
            sys.stderr.flush()
            connection.sendall(str(status).encode())
        finally:
            os._exit(0)


if sys.argv[2] == "--serve":
    serve(sys.argv[1], sys.argv[3])
else:
    call(sys.argv[1], sys.argv[2:])
