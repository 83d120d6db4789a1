"""Runs OpenStack's own code, inside the virtual environment and in a server's folder.

serve.py serve SERVICE SOCKET_FD    one service in one process
serve.py manage SERVICE ARGUMENT... that service's management command

Imports come late, because eventlet must patch the standard library first.
"""

import gc
import importlib
import os
import sys
from collections.abc import Callable
from typing import Any

Application = Callable[[Any, Any], Any]
GREEN = ("neutron", "nova", "cinder")


def keystone() -> Any:
    os.environ["OS_KEYSTONE_CONFIG_FILES"] = os.path.abspath("keystone.conf")
    from keystone.server import wsgi

    return wsgi.initialize_public_application()


def neutron() -> Any:
    from neutron.common import config

    config.register_common_config_options()
    config.init(["--config-file", os.path.abspath("neutron.conf")])
    config.setup_logging()
    config.set_config_defaults()

    from neutron import objects
    from neutron.db.migration.models import head
    from neutron_lib import context
    from neutron_lib.db import api
    from neutron_lib.plugins import directory

    # Neutron's migrations do not run on SQLite, but its models do.
    head.get_metadata().create_all(api.get_context_manager().writer.get_engine())
    objects.register_objects()
    application = config.load_paste_app("neutron")

    # No agent runs. A row for one lets ML2 bind the ports of Nova's host.
    agent = {
        "agent_type": "Open vSwitch agent",
        "binary": "neutron-openvswitch-agent",
        "host": "localhost",
        "topic": "N/A",
        "configurations": {"tunnel_types": ["vxlan"], "bridge_mappings": {"physnet1": "br-ex"}},
    }
    directory.get_plugin().create_or_update_agent(context.get_admin_context(), agent)
    return one_at_a_time(application)


def glance() -> Any:
    os.environ["OS_GLANCE_CONFIG_DIR"] = os.getcwd()
    from glance.common import wsgi_app

    return wsgi_app.init_app()


def placement() -> Any:
    os.environ["OS_PLACEMENT_CONFIG_DIR"] = os.getcwd()
    from placement import wsgi

    return wsgi.init_application()


def nova() -> Any:
    """API, conductor, scheduler and compute share a process, because their message bus is in memory."""
    os.environ["OS_NOVA_CONFIG_DIR"] = os.getcwd()
    importlib.import_module("nova.monkey_patch")
    from nova.api.openstack import wsgi_app

    application = wsgi_app.init_application("osapi_compute")

    from nova import context, service
    from nova.objects import host_mapping

    for name in ("conductor", "scheduler", "compute"):
        service.Service.create(binary=f"nova-{name}", topic=name).start()
    host_mapping.discover_hosts(context.get_admin_context())
    return application


def cinder() -> Any:
    """API, scheduler and volume share a process, because their message bus is in memory."""
    sys.argv += ["--config-file", os.path.abspath("cinder.conf")]
    from cinder import objects

    objects.register_all()
    from cinder.wsgi import wsgi

    application = wsgi.initialize_application()

    from cinder import service
    from cinder.tests import fake_driver

    # Cinder's fake driver cannot grow a volume.
    fake_driver.FakeLoggingVolumeDriver.extend_volume = lambda *arguments: None
    service.Service.create(binary="cinder-scheduler").start()
    service.Service.create(binary="cinder-volume", host="localhost@fake", service_name="fake").start()
    return application


def one_at_a_time(application: Application) -> Application:
    """SQLite has one writer, and Neutron yields in the middle of its transactions."""
    from eventlet.semaphore import Semaphore

    turn = Semaphore()

    def in_turn(environ: Any, start_response: Any) -> Any:
        with turn:
            return application(environ, start_response)

    return in_turn


def exit_when_abandoned() -> None:
    """Once the state is deleted, nothing could find this process, and it would hold its port for ever."""
    import time

    while os.path.exists("pid"):
        time.sleep(2)
    os._exit(0)


def serve(name: str, descriptor: int) -> None:
    import socket
    import threading

    with open("pid", "w") as pid:
        pid.write(str(os.getpid()))
    threading.Thread(target=exit_when_abandoned, daemon=True).start()

    listener = socket.socket(socket.AF_INET, socket.SOCK_STREAM, 0, descriptor)
    sys.argv = [name]
    application = {load.__name__: load for load in (keystone, neutron, glance, placement, nova, cinder)}[name]()
    gc.freeze()
    gc.enable()
    if name in GREEN:
        import eventlet.wsgi

        eventlet.wsgi.server(listener, application)
    else:
        import waitress.adjustments

        # Even with a socket in hand, waitress would look up its default address, 0.0.0.0.
        waitress.adjustments.Adjustments.listen = []
        waitress.serve(application, sockets=[listener], threads=1, connection_limit=500)


def manage(name: str, arguments: tuple[str, ...]) -> None:
    sys.argv = [f"{name}-manage", *arguments]
    command = importlib.import_module(f"{name}.cmd.manage")
    if name == "keystone" and "db_sync" in arguments:
        from keystone.common.sql import upgrades

        # Alembic splits this path at spaces, and then finds no migration and says nothing.
        os.symlink(upgrades.VERSIONS_PATH, "migrations")
        upgrades.VERSIONS_PATH = "migrations"
    sys.exit(command.main())


def main(mode: str, name: str, *arguments: str) -> None:
    # Start-up is nearly all imports, whose objects live for ever: collecting them is wasted time.
    gc.disable()
    if name in GREEN:
        import eventlet

        eventlet.monkey_patch()
    import loopback

    loopback.confine()
    if mode == "serve":
        serve(name, int(arguments[0]))
    else:
        manage(name, arguments)


if __name__ == "__main__":
    main(*sys.argv[1:])
