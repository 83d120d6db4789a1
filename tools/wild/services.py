"""Each function starts one service, and returns the variables that lead its provider there."""

from __future__ import annotations

import json
import os
import pwd
import secrets
import signal
import sys

from programs import HERE, program
from servers import HOST, Servers, listens, succeeds


def postgres(servers: Servers) -> dict[str, str]:
    folder, user = program("postgres", "postgres").resolve().parent, None
    if os.geteuid() == 0:
        # PostgreSQL refuses to run as root.
        user = pwd.getpwnam("nobody").pw_uid
        os.chown(servers.folder, user, -1)
    # A superuser can run commands, so the machine's other users must not get in.
    port, password = servers.port(), secrets.token_hex()
    (servers.folder / "password").write_text(password)
    cluster = ["--username=postgres", "--auth=password", "--pwfile=password", "--encoding=UTF8", "--locale=C"]
    servers.run(folder / "initdb", *cluster, "--no-sync", "data", user=user)
    # SIGQUIT is the quickest stop that frees the shared memory.
    servers.start(
        folder / "postgres", "-F", "-D", "data", "-h", HOST, "-p", port, "-k", "", user=user, stop=signal.SIGQUIT
    )
    servers.wait_until(lambda: succeeds(folder / "pg_isready", "-h", HOST, "-p", port))
    return {"PGHOST": HOST, "PGPORT": str(port), "PGUSER": "postgres", "PGPASSWORD": password, "PGSSLMODE": "disable"}


def kubernetes(servers: Servers) -> dict[str, str]:
    """An API server with no node, so no pod ever runs."""
    port, store, peer = servers.port(), f"http://{HOST}:{servers.port()}", f"http://{HOST}:{servers.port()}"
    token, config = secrets.token_hex(), servers.folder / "kubeconfig"
    (servers.folder / "tokens").write_text(f"{token},admin,admin,system:masters\n")
    cluster = {"server": f"https://{HOST}:{port}", "insecure-skip-tls-verify": True}
    entries = {"cluster": cluster, "user": {"token": token}, "context": {"cluster": "local", "user": "local"}}
    lists = {f"{kind}s": [{"name": "local", kind: entry}] for kind, entry in entries.items()}
    config.write_text(json.dumps({"apiVersion": "v1", "kind": "Config", "current-context": "local", **lists}))

    servers.start(
        program("clouds", "etcd"),
        f"--listen-client-urls={store}",
        f"--advertise-client-urls={store}",
        f"--listen-peer-urls={peer}",
    )
    servers.run(program("postgres", "openssl"), "genrsa", "-out", "accounts.key")
    servers.start(
        program("clouds", "kube-apiserver"),
        f"--etcd-servers={store}",
        f"--bind-address={HOST}",
        f"--advertise-address={HOST}",
        f"--secure-port={port}",
        "--endpoint-reconciler-type=none",  # It would refuse a loopback address.
        "--cert-dir=certificates",
        "--token-auth-file=tokens",
        "--service-cluster-ip-range=10.96.0.0/16",
        "--service-account-issuer=local",
        "--service-account-key-file=accounts.key",
        "--service-account-signing-key-file=accounts.key",
        # Each of these waits for a controller, and none is running.
        "--disable-admission-plugins=ServiceAccount,StorageObjectInUseProtection",
    )
    kubectl = [program("clouds", "kubectl"), f"--kubeconfig={config}"]
    servers.wait_until(lambda: succeeds(*kubectl, "get", "--raw=/readyz"))
    return {"KUBECONFIG": str(config)}


def aws(servers: Servers) -> dict[str, str]:
    port = servers.port()
    servers.start(program("moto", "moto_server"), "--host", HOST, "--port", port)
    servers.wait_until(lambda: listens(port))
    return {
        "AWS_ENDPOINT_URL": f"http://{HOST}:{port}",
        "AWS_REGION": "us-east-1",
        "AWS_ACCESS_KEY_ID": "local",
        "AWS_SECRET_ACCESS_KEY": "local",
        "AWS_CONFIG_FILE": os.devnull,
        "AWS_SHARED_CREDENTIALS_FILE": os.devnull,
        "AWS_EC2_METADATA_DISABLED": "true",
    }


def google(servers: Servers) -> dict[str, str]:
    port = servers.port()
    servers.start(sys.executable, "-B", HERE / "pubsub.py", port)
    servers.wait_until(lambda: listens(port))
    return {
        "GOOGLE_PUBSUB_CUSTOM_ENDPOINT": f"http://{HOST}:{port}/v1/",
        "GOOGLE_PROJECT": "local",
        "GOOGLE_OAUTH_ACCESS_TOKEN": "local",
        "GCE_METADATA_HOST": f"{HOST}:{servers.port()}",
    }


SERVICES = {service.__name__: service for service in (postgres, kubernetes, aws, google)}


def start(name: str, servers: Servers) -> dict[str, str]:
    """Start a service. Under the variables returned, a request for any other host meets a closed port."""
    closed = f"http://{HOST}:{servers.port()}"
    proxies = {"HTTP_PROXY": closed, "HTTPS_PROXY": closed, "NO_PROXY": f"{HOST},localhost"}
    return {**SERVICES[name](servers), **proxies, **{key.lower(): value for key, value in proxies.items()}}
